"""What is exceptional about this week's forecast, each thing said once."""

from collections.abc import Iterator
from datetime import date

from wcdesk.model.language import _, short_date
from wcdesk.model.series import after
from wcdesk.reports.return_flow.briefing import Briefing
from wcdesk.reports.return_flow.questions import week_notes
from wcdesk.reports.return_flow.words import listed

YOUNG_DAYS = 120


def cautions(briefing: Briefing) -> list[str]:
    """The gravest first."""
    notes = week_notes(briefing.project, briefing.results)
    return [
        *_left_out(briefing),
        *_late(briefing),
        *notes,
        *_young(briefing),
        *_drift(briefing),
    ]


def _since(name: str, cutoff: date) -> str:
    return _("{name} (missing from {day})", name=name, day=short_date(after(cutoff, 1)))


def _left_out(briefing: Briefing) -> Iterator[str]:
    stale, old, failed = [], [], []
    for plant in briefing.project.included("discharge"):
        name = briefing.brief[plant.name]
        if plant.id not in briefing.results:
            stale.append(name)
        elif (study := briefing.results[plant.id].study) is None:
            failed.append(name)
        elif not study.scenarios:
            old.append(_since(name, study.cutoff))
    if stale:
        yield _(
            "Left out of the total until it is run again on the present data: {names}", names=listed(stale)
        )
    if old:
        yield _("Left out of the total, with data over 14 days behind: {names}", names=listed(old))
    if failed:
        yield _("Left out of the total, as no forecast could be made: {names}", names=listed(failed))


def not_sent(cutoffs: list[tuple[str, date]]) -> Iterator[str]:
    """Of late plants, each with the last day that it has."""
    if late := [_since(name, cutoff) for name, cutoff in cutoffs]:
        yield _("Data not sent, so forecast from earlier days: {names}", names=listed(late))


def _late(briefing: Briefing) -> Iterator[str]:
    yield from not_sent([(plant.name, plant.cutoff) for plant in briefing.plants if plant.late])
    gauges = {gauge.id: gauge for plant in briefing.plants if (gauge := briefing.project.rain_of(plant.node))}
    if behind := [
        _since(briefing.brief[gauge.name], gauge.series.end)
        for gauge in gauges.values()
        if gauge.series.end < briefing.cutoff
    ]:
        yield _("The latest rain is missing from the data: {names}", names=listed(behind))


def _young(briefing: Briefing) -> Iterator[str]:
    if young := [p.name for p in briefing.plants if p.node.series.start > after(p.cutoff, -YOUNG_DAYS)]:
        yield _("New, with under four months of record: {names}", names=listed(young))


def _drift(briefing: Briefing) -> Iterator[str]:
    if drifts := briefing.scorer.drifts(briefing.file.issued):
        names = [
            f"{briefing.brief[d.name]} ({d.backtest_wmape:.1f}% → {d.outcome.wmape:.1f}%)" for d in drifts
        ]
        yield _("Errors have grown even in dry weather, so check the meter: {names}", names=listed(names))
