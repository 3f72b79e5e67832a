"""What is exceptional about this week's forecast, each thing said once."""

from datetime import date

from wcdesk.model.language import N_, _, short_date
from wcdesk.model.series import after
from wcdesk.reports.return_flow.briefing import Briefing, PlantWeek
from wcdesk.reports.return_flow.questions import week_notes
from wcdesk.reports.return_flow.words import naming

YOUNG_DAYS = 120


def cautions(briefing: Briefing) -> list[str]:
    """The gravest first."""
    young = [p.name for p in briefing.plants if p.node.series.start > after(p.cutoff, -YOUNG_DAYS)]
    drifting = [
        f"{briefing.brief[drift.name]} ({drift.backtest_wmape:.1f}% → {drift.outcome.wmape:.1f}%)"
        for drift in briefing.scorer.drifts(briefing.file.issued)
    ]
    notes = week_notes(briefing.project, briefing.results)
    unnoted = [name for name in briefing.questioned if not any(name in note for note in notes)]
    return [
        *_left_out(briefing),
        *not_sent([(plant.name, plant.cutoff) for plant in yet_to_send(briefing)]),
        *naming({N_("The latest rain is missing from the data: {names}"): _late_gauges(briefing)}),
        *notes,
        *naming({N_("Odd readings of the last four weeks are still unchecked: {names}"): unnoted}),
        *naming({N_("New, with under four months of record: {names}"): young}),
        *naming({N_("Errors have grown even in dry weather, so check the meter: {names}"): drifting}),
    ]


def _since(name: str, cutoff: date) -> str:
    return _("{name} (missing from {day})", name=name, day=short_date(after(cutoff, 1)))


def _left_out(briefing: Briefing) -> list[str]:
    stale, old, new, failed = (list[str]() for _reason in range(4))
    for plant in briefing.project.included("discharge"):
        name = briefing.brief[plant.name]
        if plant.id not in briefing.results:
            stale.append(name)
        elif (study := briefing.results[plant.id].study) is None:
            is_new = any(found.code == "short" for found in briefing.results[plant.id].problems(name))
            (new if is_new else failed).append(name)
        elif not study.scenarios:
            old.append(_since(name, study.cutoff))
    return naming(
        {
            N_("Left out of the total, as the data changed after the last run: {names}"): stale,
            N_("Left out of the total, as the data are over 14 days late: {names}"): old,
            N_("Left out of the total until it has four weeks of record: {names}"): new,
            N_("Left out of the total, as no forecast could be made: {names}"): failed,
        }
    )


def yet_to_send(briefing: Briefing) -> list[PlantWeek]:
    """The late plants, but for those whose file has come and is held."""
    held = [(held.node, held.waiting.end) for _number, held in briefing.project.held if not held.quantity]
    late = (plant for plant in briefing.plants if plant.late)
    return [p for p in late if not any(node == p.node.id and end > p.cutoff for node, end in held)]


def not_sent(cutoffs: list[tuple[str, date]]) -> list[str]:
    """Of late plants, each with the last day that it has."""
    late = [_since(name, cutoff) for name, cutoff in cutoffs]
    return naming({N_("Data not sent, so forecast from earlier days: {names}"): late})


def _late_gauges(briefing: Briefing) -> list[str]:
    gauges = (briefing.project.rain_of(plant.node) for plant in briefing.plants)
    ends = {briefing.brief[gauge.name]: gauge.series.end for gauge in gauges if gauge}
    return [_since(name, end) for name, end in ends.items() if end < briefing.cutoff]
