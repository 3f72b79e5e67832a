"""What the commands have in common: options, progress and warnings."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.problem import Problem
from wcdesk.storage.atomic import rename
from wcdesk.storage.project.backups import previous_copy
from wcdesk.workers.cores import collect_seldom
from wcdesk.workers.pool import Pool, PoolWork

FORMATS = ("pdf", "hwpx", "docx")
PATH = click.Path(path_type=Path, readable=False)
DATE = click.DateTime(["%Y-%m-%d", "%Y.%m.%d", "%Y%m%d"])
out_option = click.option(
    "--out", type=PATH, required=True, help=_("Folder for the results; created if absent.")
)
format_option = click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(FORMATS, case_sensitive=False),
    help=_("The report's file type. Repeatable. The default is pdf."),
)


@contextmanager
def working(warm: str = "", parallel: bool = True) -> Iterator[Work]:
    """Work on every core, with a progress bar on standard error. Workers import `warm` straight away."""
    if not parallel:  # Too little work to repay the start of the workers.
        yield Work()
        return
    pool, thresholds = Pool(joining=True), gc.get_threshold()
    try:
        collect_seldom()
        if warm:
            pool.warm(warm)
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        console = Console(stderr=True)
        columns = TextColumn("{task.description}", markup=False), BarColumn()
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("")

            def show(step: str, done: int, total: int) -> None:
                bar.update(task, description=step, completed=done, total=total or None)

            yield PoolWork(pool, show)
    finally:
        pool.stop()
        gc.set_threshold(*thresholds)  # A window may follow, and it needs short collections.


def set_aside_reports(out: Path, stem: str, written: Sequence[str]) -> None:
    """One in another format must not pass for this run's, and someone may have edited it."""
    for old in (out / f"{stem}.{suffix}" for suffix in FORMATS if suffix not in written):
        if old.exists():
            rename(old, previous_copy(old))


def warn(problems: Iterable[Problem]) -> None:
    for problem in problems:
        click.echo(str(problem), err=True)
