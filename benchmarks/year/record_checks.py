"""Checks that nothing was lost or changed. Like all checks, each yields its faults in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pypdfium2

from benchmarks.year.evidence import Evidence, records_of
from benchmarks.year.post import Post
from wcdesk.model.issued import Issue


def differences(label: str, found: pd.Series, due: pd.Series, tolerance: float = 1e-6) -> Iterator[str]:
    both = pd.concat({"found": found, "due": due}, axis=1, sort=True)
    wrong = both[~np.isclose(both.found, both.due, rtol=tolerance, equal_nan=True)]
    if len(wrong):
        first = wrong.iloc[0]
        yield f"{label}: {len(wrong)} differ, first {first.name}: {first.found} for {first.due}"


def taken_in(post: Post, seen: Evidence) -> pd.DataFrame:
    """What was sent, less what waits for the officer: held values and the new plant."""
    sent = post.daily(seen.week).copy()
    script, new = post.script, post.county.plants[-1]
    for name in seen.held:
        misdated = [e for e in script.events if e.kind == "misdated" and e.week == seen.week]
        days = (
            script.reported_in(seen.week) if name in (post.county.plants[e.plant] for e in misdated) else []
        )
        sent.loc[sent.index.isin([*seen.held[name], *days]), name] = np.nan
    if seen.week == script.new_plant[1] and new not in records_of(seen.file.project):
        sent[new] = np.nan
    return sent.dropna(axis=1, how="all")


def records(post: Post, seen: Evidence) -> Iterator[str]:
    """The project holds every value that was sent, and no other."""
    due = {name: {"": values.dropna()} for name, values in taken_in(post, seen).items()}
    for name in post.with_influent:
        due[name]["influent"] = post.county.influent[name][due[name][""].index]
    for name, samples in post.laboratory(seen.week).groupby(level=0):
        due[name] |= dict(samples.droplevel(0).items())
    found, nothing = records_of(seen.file.project), pd.Series(index=pd.DatetimeIndex([]), dtype=float)
    for name in {*found, *due}:
        has, should = found.get(name, {}), due.get(name, {})
        for key in {*has, *should}:
            yield from differences(f"{name} {key}", has.get(key, nothing), should.get(key, nothing))


def old_issues(before: tuple[Issue, ...], seen: Evidence) -> Iterator[str]:
    issued, old = ([issue for issue in each if issue.number] for each in (seen.file.issued, before))
    if issued[:-1] != old or seen.issue.number != len(old) + 1:
        yield f"Reports 1 to {len(old)} should be as they were, with one more after them"
    for original, again in seen.reprinted.items():
        if _pixels(original) != _pixels(again):
            yield f"{original.name} does not print as it did"


def _pixels(pdf) -> list[bytes]:
    return [bytes(page.render().buffer) for page in pypdfium2.PdfDocument(pdf)]
