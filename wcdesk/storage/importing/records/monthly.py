"""Monthly records from site-by-month tables, long lists, dated series or the project's daily nodes."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from wcdesk.analysis.return_flow.measured import measured
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, Refusal, problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.studies.monthly import MonthlyStudy, flow_nodes, nodes_fingerprint
from wcdesk.model.value import Floats, Ints
from wcdesk.storage.importing.cells.stamps import UNKNOWN, stamp_of
from wcdesk.storage.importing.cells.units import DAY, Flow, cubic_metres, noted_unit, unit_in
from wcdesk.storage.importing.cells.words import bare, is_summary
from wcdesk.storage.importing.layout.plain_table import PlainTable, read_table
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.conversion import to_daily
from wcdesk.storage.importing.records.monthly_records import Entries, records_of

SITE = (
    "id site name facility building plant "
    "시설명 처리장명 처리시설명 건물명 정수장명 지점명 명칭 이름 시설 처리장 지점 건물 코드"
)
YEAR = "year 연도 년도 년 연 기준연도 기준년도"
MONTH = "month 월 기준월"
VALUE = "value usage discharge volume flow 사용량 방류량 처리량 유입량 공급량 값"
GROUP = "group type 유형 용도 종류 그룹 업종 분류 공법"
SIZE = "size capacity area population 규모 시설용량 용량 연면적 면적 인구"
ENOUGH_OF_A_MONTH = 0.8


def read_monthly(study: MonthlyStudy, path: Path) -> MonthlyStudy:
    """The study with this file's records in place of its own."""
    found = _from_table(path) if path.is_file() else None
    entries, flow, problems = found or _from_series(path)
    records = records_of(entries, problems)
    return study.but(
        records=records,
        source=path.name,
        nodes="",
        daily_means=flow.seconds is not None,
        volume=flow.volume * DAY / (flow.seconds or DAY),
        plants=sorted(set(study.plants) & set(records.names)),
        result=None,
    )


def _month_of(text: str) -> int:
    """`m01`, `1월`, `Jan` or `1`; zero for anything else."""
    found = re.fullmatch(r"(?:m|month)?(\d\d?)(?:월\D*|\.0+)?", bare(text))
    stamp = stamp_of(bare(text))
    month = int(found[1]) if found else stamp.month if stamp.year == stamp.day == UNKNOWN else 0
    return month if 1 <= month <= 12 else 0


def _year_of(text: str) -> int:
    stamp = stamp_of(re.sub(r"\.0+$", "", text))
    return stamp.year if stamp.year > 0 and stamp.month == UNKNOWN else 0


def _each(read: Callable[[str], int], texts: list[str]) -> Ints:
    known = {text: read(text) for text in set(texts)}
    return np.array([known[text] for text in texts])


def _flow(*labels: str) -> Flow:
    """What a value is, from the first heading or note that has a unit: by default a month's ㎥."""
    flows = (cubic_metres(noted_unit(label) or unit_in(label) or label) for label in labels)
    flow = next(filter(None, flows), Flow(1, None))
    return Flow(flow.volume, flow.seconds or (DAY if any("일평균" in label for label in labels) else None))


def _notes(table: PlainTable) -> list[str]:
    above = np.argwhere(table.grid.kinds[: table.rows[0]])
    return [text for row, column in above if noted_unit(text := table.grid.text(row, column))]


def _from_table(path: Path) -> tuple[Entries, Flow, list[Problem]] | None:
    """None if the table is neither a row for each site and year nor one for each site and month."""
    try:
        table = read_table(path)
    except Refusal:
        return None
    site, year, group, size = (table.find(*words.split()) for words in (SITE, YEAR, GROUP, SIZE))
    across = {heading: _month_of(heading) for heading in table.headings if _month_of(heading)}
    month, value = table.find(*MONTH.split()), table.find(*VALUE.split())
    if year and len(across) > 1 and len(set(across.values())) == len(across) and not month:
        columns, years = list(across), _each(_year_of, table.texts(year))
        months = np.tile(list(across.values()), (len(table), 1))
    elif site and value and year and month and not table.find("day", "일", "date", "일자", "날짜"):
        columns, years = [value], _each(_year_of, table.texts(year))
        months = _each(_month_of, table.texts(month))[:, None]
    elif site and value and (year := table.date_heading()) and _is_monthly(dates := table.dates(year)):
        counted = np.where(np.isnat(dates), -1970 * 12, dates.astype("datetime64[M]").astype(int))
        columns, years, months = [value], counted // 12 + 1970, counted[:, None] % 12 + 1
    else:
        return None
    values = np.column_stack([table.numbers(heading) for heading in columns])
    site = site or _unnamed_site(table, {year, group, size, *columns})
    names = _carried_down(table.texts(site), years * 12 + months[:, 0]) if site else [path.stem] * len(table)
    placed = (years > 0) & (months[:, 0] > 0) & (np.array(names) != "")
    problems = [found for found in table.skipped if found.code != "summary"]
    problems += [found for heading in columns for found in table.unreadable(heading)]
    message = N_("Rows without a site, a year or a month were left out ({count} in all).")
    if (lost := np.flatnonzero(~placed & ~np.isnan(values).all(axis=1))).size:
        problems.append(problem("monthly-unplaced", message, count=len(lost), **table.place(lost[0], year)))
    if lost.size and not placed.any():
        raise Refusal(problems[-1])
    entries = Entries(
        names=np.array(names, object)[placed],
        months=((years * 12)[:, None] + months - 1)[placed],
        values=values[placed],
        groups=np.array(table.texts(group), object)[placed] if group else None,
        sizes=table.numbers(size)[placed] if size else None,
    )
    return entries, _flow(*columns, *_notes(table)), problems


def _is_monthly(dates: np.ndarray) -> bool:
    days = np.unique(dates[~np.isnat(dates)])
    return len(days) < 1.5 * len(np.unique(days.astype("datetime64[M]")))


def _unnamed_site(table: PlainTable, used: set[str | None]) -> str | None:
    """Under a heading that is not a known one, the column of words with the most different entries."""
    worded = [
        h
        for h in table.headings
        if h not in used and np.isnan(table.numbers(h)).all() and any(table.texts(h))
    ]
    return max(worded, key=lambda heading: len(set(table.texts(heading))), default=None)


def _carried_down(names: list[str], periods: Ints) -> list[str]:
    """A name is often written only on the first of its rows."""
    for row in range(1, len(names)):
        if not names[row] and periods[row] > periods[row - 1]:
            names[row] = names[row - 1]
    return names


def _monthly_means(days: np.ndarray, values: Floats) -> tuple[Ints, Floats]:
    """Months since year zero, and the mean day of each that is recorded well enough."""
    months, index = np.unique(days.astype("datetime64[M]"), return_inverse=True)
    counts, sums = np.bincount(index, values >= 0), np.bincount(index, np.where(values >= 0, values, 0))
    lengths = ((months + 1).astype("datetime64[D]") - months.astype("datetime64[D]")).astype(int)
    return months.astype(int) + 1970 * 12, sums / np.where(
        counts >= ENOUGH_OF_A_MONTH * lengths, counts, np.nan
    )


def _entries(
    names: Sequence[str], series: Sequence[tuple[Ints, Floats]], groups: Sequence[str] = ()
) -> Entries:
    lengths = [len(months) for months, values in series]
    months, values = (np.concatenate(parts)[:, None] for parts in zip(*series, strict=True))
    kinds = np.repeat(np.array(groups, object), lengths) if groups else None
    return Entries(np.repeat(np.array(names, object), lengths), months, values, kinds)


def _from_series(path: Path) -> tuple[Entries, Flow, list[Problem]]:
    no_months = N_("No monthly figures were found. The table needs a site, a year and months (m01 or 1월).")
    try:
        reading = read_file(path)
    except Refusal as refused:
        if refused.problem.code in ("no-dates", "no-figures"):
            raise refusal("not-monthly", no_months, file=path.name) from refused
        raise
    problems = doubtful(reading.skipped)
    if monthly := [
        series for series in reading.series if series.step == "month" and not is_summary(series.name)
    ]:
        used, flow = monthly, _flow(monthly[0].unit, monthly[0].name, monthly[0].sheet)
        months = [(s.times.astype("datetime64[M]").astype(int) + 1970 * 12, s.values) for s in monthly]
    else:
        used, flow = [series for series in reading.series if series.step != "year"], Flow(1, DAY)
        days = [to_daily(s, s.name)[0] for s in used]
        months = [_monthly_means(each.days, each.values) for each in days]
    if not used:
        raise refusal("not-monthly", no_months, file=path.name)
    message = N_("{name} was left out: it is not by the month.")
    problems += [
        problem("not-monthly", message, name=s.name)
        for s in reading.series
        if s.step != used[0].step and s not in used
    ]
    return _entries([series.name for series in used], months), flow, problems


def from_nodes(study: MonthlyStudy, project: Project, results: NodeResults) -> MonthlyStudy:
    """Each supply and discharge point's mean measured day, month by month."""
    nodes = flow_nodes(project.nodes)
    if not nodes:
        raise refusal(
            "no-nodes", N_("The project has no supply or discharge point. Import daily records first.")
        )
    months = [_monthly_means((days := measured(node, results)).days, days.values) for node in nodes]
    entries = _entries([node.name for node in nodes], months, groups=[node.role for node in nodes])
    return study.but(
        records=records_of(entries, []),
        source="",
        nodes=nodes_fingerprint(project.nodes),
        daily_means=True,
        volume=1,
        plants=(),
    )
