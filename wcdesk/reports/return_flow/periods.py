"""Naming periods, and saying which points a period's figures cover."""

from collections.abc import Sequence
from datetime import date

from wcdesk.analysis.return_flow.balance.flows import Flow
from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.periods import Period, whole_month, whole_year
from wcdesk.analysis.return_flow.balance.volumes import present
from wcdesk.model.language import N_, date_span, language, long_date, plain_date
from wcdesk.reports.document.blocks import Text
from wcdesk.reports.return_flow.words import naming

NAMES_IN_A_NOTE = 8


def span_text(period: Period) -> str:
    return date_span(*period, plain_date)


def month_name(day: date) -> str:
    return f"{day.year}년 {day.month}월" if language() == "ko" else f"{day:%Y-%m}"


def month_heading(month: int) -> str:
    names = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
    return f"{month}월" if language() == "ko" else names.split()[month - 1]


def year_name(year: int) -> str:
    return f"{year}년" if language() == "ko" else str(year)


def period_name(period: Period) -> str:
    """A whole month or year goes by its name, and anything else by its days."""
    first = period.first
    if period == whole_month(first.year, first.month):
        return month_name(first)
    return year_name(first.year) if period == whole_year(first.year) else span_text(period)


def years_of(span: Period) -> list[Period]:
    return [whole_year(year) for year in range(span.first.year, span.last.year + 1)]


def months_of(span: Period) -> list[Period]:
    months = (whole_month(year.first.year, month) for year in years_of(span) for month in range(1, 13))
    return [month for month in months if month.within(span).days > 0]


def coverage_notes(ledger: Ledger, flows: Sequence[Flow], period: Period) -> list[Text]:
    """Names the points that count for only a part of the period."""
    period, flows = period.within(ledger.span), present(flows, period)
    begun = [f"{f.node.name} {long_date(f.span.first)}" for f in flows if f.span.first > period.first]
    ended = [f"{f.node.name} {long_date(f.span.last)}" for f in flows if f.span.last < period.last]
    notes = {
        N_("Counted from the first day on record: {names}"): begun,
        N_("Taken as closed after the last day on record: {names}"): ended,
    }
    return [Text(note, "note") for note in naming(notes, NAMES_IN_A_NOTE)]
