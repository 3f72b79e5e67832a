"""The weeks in turn, each under its own date, and with all its checks."""

import os
import pickle
import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import time_machine

from benchmarks.year.evidence import Evidence
from benchmarks.year.month_checks import MONTH_CHECKS
from benchmarks.year.office import Office
from benchmarks.year.page_checks import PAGE_CHECKS
from benchmarks.year.post import Post
from benchmarks.year.record_checks import old_issues, records
from benchmarks.year.window import week_at_the_window
from wcdesk.model.clock import turn_day
from wcdesk.model.issued import Issue


@dataclass
class Diary:
    """It is kept in the folder, so that a run which was cut short can go on."""

    weeks: int = 0
    issued: tuple[Issue, ...] = ()
    faults: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    """What the officer said to each held file."""
    comparison_due: bool = False
    project: bytes = b""
    """As the last whole week left it."""


def _here(executor: ProcessPoolExecutor, function, *words) -> Future:
    done = Future()
    done.set_result(function(*words))
    return done


@contextmanager
def _monday_morning(office: Office) -> Iterator[None]:
    """Jobs run in this process, which has the week's date and its libraries loaded."""
    morning = office.post.script.monday(office.week) + pd.Timedelta(hours=9)
    user = {"LOGNAME": "successor" if office.has_moved else "officer"}
    with (
        time_machine.travel(morning.to_pydatetime().timestamp()),
        patch.dict(os.environ, user),
        patch.object(ProcessPoolExecutor, "submit", _here),
    ):
        turn_day()
        yield


def faults_of(post: Post, before: tuple[Issue, ...], seen: Evidence) -> Iterator[str]:
    for check in (records, *PAGE_CHECKS):
        yield from (f"{check.__name__}: {fault}" for fault in check(post, seen))
    yield from (f"old_issues: {fault}" for fault in old_issues(before, seen))


def month_faults_of(post: Post, week: int, out: Path) -> Iterator[str]:
    for check in MONTH_CHECKS:
        yield from (f"{check.__name__}: {fault}" for fault in check(post, week, out))


def _pages(office: Office, diary: Diary) -> Iterator[Evidence]:
    """A page that asks for something is printed again once that is done. Both must be right."""
    if office.week in office.post.script.window:
        yield week_at_the_window(office)
        return
    seen, said = office.forecast(*["--compare"] if diary.comparison_due else [])
    diary.comparison_due = "--compare" in said
    yield seen
    if office.settle(seen.file, said):
        yield office.forecast()[0]


def live(post: Post, root: Path) -> Iterator[tuple[Diary, Evidence]]:
    """After each week, with its last page."""
    kept, script = root / "diary.pickle", post.script
    diary = pickle.loads(kept.read_bytes()) if kept.exists() else Diary()
    if diary.project:
        Office(post, root, diary.weeks - 1, []).project.write_bytes(diary.project)
        shutil.rmtree(Office(post, root, diary.weeks, []).out, ignore_errors=True)
    try:
        for week in range(diary.weeks, script.weeks + 1):
            office, faults = Office(post, root, week, diary.answers), []
            with _monday_morning(office):
                office.receive()
                for seen in _pages(office, diary):
                    faults += faults_of(post, diary.issued, seen)
                    diary.issued = seen.file.issued
                if week and script.monday(week).month != script.monday(week - 1).month:
                    office.month_end()
                    faults += month_faults_of(post, week, office.out)
            diary.weeks, diary.project = week + 1, office.project.read_bytes()
            diary.faults += [f"Week {week}, {fault}" for fault in dict.fromkeys(faults)]
            kept.write_bytes(pickle.dumps(diary))
            yield diary, seen
    finally:
        turn_day()
