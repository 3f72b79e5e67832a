"""Checks of what `summary`, `fill` and `monthly` have written into a week's folder."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.year.county import LEAK_M3_H, WORKS
from benchmarks.year.evidence import FIGURE, figure, text_of
from benchmarks.year.page_checks import ESTIMATE_ERROR
from benchmarks.year.post import Post
from benchmarks.year.record_checks import differences
from benchmarks.year.script import DAY


def _by_month(table: pd.DataFrame) -> pd.DataFrame:
    table = table.dropna(subset="month")
    return table.set_axis(
        pd.PeriodIndex.from_fields(year=table.year, month=table.month.astype(int), freq="M")
    )


def _monthly(days: pd.DataFrame) -> pd.DataFrame:
    return days.groupby(days.index.to_period("M")).sum()


def volumes(post: Post, week: int, out: Path) -> Iterator[str]:
    """A month is `measured` just if all its days came, and is exact but for the days that did not."""
    county, sent = post.county, post.daily(week)
    last = post.script.monday(week).to_period("M") - 1
    truth = pd.concat([county.flows, county.supplies], axis=1).loc[: last.end_time]
    sent = sent.loc[truth.index, truth.columns].dropna(axis=1, how="all")
    read = sent.mask(sent > 2 * truth[sent.columns])
    due, unread = _monthly(read.fillna(truth)), _monthly(truth[sent.columns].where(read.isna()))
    table = _by_month(pd.read_csv(out / "summary" / "volumes.csv"))
    for name in due:
        rows = table[table.node == name]
        for month in pd.period_range(sent[name].first_valid_index(), last, freq="M")[1:]:
            volume, kind = rows.loc[month, ["volume", "kind"]]
            slack = ESTIMATE_ERROR * unread.loc[month, name]
            if abs(volume - due.loc[month, name]) > 0.5 + slack or (kind == "measured") != (slack == 0):
                yield f"{name} {month}: {volume:,.0f} ({kind}) for {due.loc[month, name]:,.0f}"
    page, plants = text_of(out / "summary" / "summary.pdf"), due.columns.difference(WORKS)
    shown = figure(re.search(rf"Discharge, [^:]*: ({FIGURE})", page)[1])
    if (
        abs(shown - due.loc[last, plants].sum())
        > len(plants) + ESTIMATE_ERROR * unread.loc[last, plants].sum()
    ):
        yield f"The summary has {shown:,.0f} for {due.loc[last, plants].sum():,.0f} in {last}"


def meter_use(post: Post, week: int, out: Path) -> Iterator[str]:
    """Every day of every meter, and the size of the leak."""
    table = pd.read_csv(out / "fill" / "daily.csv", parse_dates=["day"])
    found = table[(table.level == "meter") & (table.hours == 24)].set_index(["day", "name"]).volume
    hours = post.meters(week)[1:].resample("D")  # The first reading ends the first hour.
    due = hours.sum()[hours.count() == 24].stack().dropna()
    yield from differences("Meter days", found, due, tolerance=0.005)
    alerts, days = pd.read_csv(out / "fill" / "alerts.csv", parse_dates=["start"]), post.county.leak_days
    if post.meters(week).index[-1] > days[7]:
        sized = (alerts.volume_per_day / (24 * LEAK_M3_H)).between(0.75, 1.25)
        if not (sized & (alerts.kind == "leak") & ((alerts.start - days[0]).abs() <= 2 * DAY)).any():
            yield f"No alert has the leak's start and size: {alerts.to_dict('records')}"


def billed(post: Post, week: int, out: Path) -> Iterator[str]:
    """Each billed month's total and supply. A month without bills is not passed off as billed."""
    due = post.bills(week).sum(axis=1)
    totals = _by_month(pd.read_csv(out / "monthly" / "totals.csv").query("by == 'all'"))
    yield from differences("Billed", totals.total[totals.estimated == 0], due)
    supplied = _monthly(post.county.supplies).sum(axis=1)[due.index]
    found = _by_month(pd.read_csv(out / "monthly" / "revenue.csv"))
    yield from differences("Supplied", found.supplied.reindex(due.index), supplied)


MONTH_CHECKS = volumes, meter_use, billed
