"""A plant's latest estimates, and how far they can be trusted."""

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.days import HIGH_CHANCE, cautions, day_table
from wcdesk.analysis.bod.log import PlantLog
from wcdesk.model.language import N_, _, long_date
from wcdesk.model.quantities import quantity_name
from wcdesk.model.studies.bod import ESTIMATOR_NAMES, BodEstimates, BodSkill
from wcdesk.reports.document.blocks import (
    Band,
    Block,
    Cell,
    Chart,
    Column,
    Layer,
    Level,
    Line,
    Points,
    Table,
    Text,
)
from wcdesk.reports.document.figures import number
from wcdesk.reports.document.long_lists import warnings

DAYS_LISTED, DAYS_DRAWN = 7, 60
CAUTION_NAMES = {
    "bod-outside": N_("Unusual input"),
    "bod-absent": N_("Input missing"),
    "bod-old": N_("No recent result"),
}


def figure(value: float) -> str:
    return number(value, 0 if value >= 20 else 1)


def span(lower: float, upper: float) -> str | None:
    return None if np.isnan(lower) else f"{figure(lower)}~{figure(upper)}"


def percent(chance: float) -> int | None:
    """Never certain either way."""
    return None if np.isnan(chance) else min(max(round(100 * chance), 1), 99)


def conclusion(log: PlantLog, estimates: BodEstimates) -> str:
    """Of the latest day. Where the method has no skill, there is a range and no single figure."""
    day = day_table(log, estimates).iloc[-1]
    if estimates.skill and estimates.skill.useful:
        bod = N_("{day}: estimated BOD {estimate} mg/L (95% range {lower95} to {upper95}).")
        load = N_("Estimated load {estimated_load_kg_d} kg/d ({load_lower95} to {load_upper95}).")
    else:
        bod = N_("{day}: BOD can be given only as a range, {lower95} to {upper95} mg/L (95% range).")
        load = N_("The load lies between {load_lower95} and {load_upper95} kg/d.")
    said = [bod] if np.isnan(day.estimated_load_kg_d) else [bod, load]
    chance = None
    if not np.isnan(day.measured):
        said.append(N_("Laboratory result: {measured} mg/L."))
    elif chance := percent(day.chance_above_design_load):
        said.append(N_("Chance of passing the design load: {chance}%."))
    elif chance := percent(day.chance_above_design_bod):
        said.append(N_("Chance of passing the design BOD: {chance}%."))
    figures = {str(name): figure(value) for name, value in day.drop("date").items()}
    return " ".join(_(message, day=long_date(day.date.date()), chance=chance, **figures) for message in said)


def skill_sentence(log: PlantLog, skill: BodSkill) -> str:
    if log.settings.method == "recent_mean":
        message = N_("This is the mean of the last two weeks' results. Its typical error is {own} mg/L.")
    elif skill.useful:
        message = N_(
            "The estimate's typical error is {own} mg/L. That is {gain}% less than with the mean of the"
            " last two weeks' results ({recent} mg/L)."
        )
    elif skill.rmse > 1.1 * skill.recent_rmse:
        message = N_(
            "At this plant the estimate is worse than simply taking the mean of the last two weeks' results "
            "(typical error {own} against {recent} mg/L). Choose another method."
        )
    else:
        message = N_(
            "At this plant the estimate is not clearly better than simply taking the mean of the last two "
            "weeks' results (typical error {own} against {recent} mg/L). Go by the range."
        )
    gain = round(100 * (1 - skill.rmse / skill.recent_rmse)) if skill.useful else 0
    return _(message, gain=gain, own=figure(skill.rmse), recent=figure(skill.recent_rmse))


def estimate_blocks(log: PlantLog, estimates: BodEstimates) -> list[Block]:
    if not (skill := estimates.skill):
        return warnings(estimates.problems)
    days = day_table(log, estimates)
    drawn = days[-DAYS_DRAWN:]
    dates = drawn.date.to_numpy()
    layers: list[Layer] = [
        Band(dates, drawn.lower95.to_numpy(), drawn.upper95.to_numpy(), _("95% range")),
        Points(dates, drawn.measured.to_numpy(), _("Laboratory BOD")),
    ]
    if skill.useful:
        layers.insert(1, Line(dates, drawn.estimate.to_numpy(), _("Estimated BOD"), "estimate"))
    if design := log.settings.design_bod:
        layers.append(Level(design, _("Design value")))
    return [
        Text(conclusion(log, estimates), "conclusion"),
        Text(skill_sentence(log, skill), "body" if skill.useful else "warning"),
        *warnings([*cautions(log, estimates, days.date.iloc[-1].date()), *estimates.problems]),
        Chart(_("Estimated and laboratory BOD"), layers, y_label="mg/L", height=0.85),
        _latest_days(log, estimates, days[::-1][:DAYS_LISTED]),
        *(Text(note, "note") for note in _notes(log, estimates, days)),
    ]


def _latest_days(log: PlantLog, estimates: BodEstimates, days: pd.DataFrame) -> Table:
    dates = list(days.date.dt.date)
    flags = [dict.fromkeys(_(CAUTION_NAMES[c.code]) for c in cautions(log, estimates, day)) for day in dates]
    figures: dict[Column, list[Cell]] = {Column(_("Date")): dates}
    if estimates.skill and estimates.skill.useful:
        figures[Column(_("Estimated\nBOD"), 1)] = list(days.estimate)
    figures |= {
        Column(_("95% range")): list(map(span, days.lower95, days.upper95)),
        Column(_("Laboratory\nBOD"), 1): list(days.measured),
    }
    if log.flow:
        figures[Column(_("Load, 95% range\n(kg/d)"))] = list(map(span, days.load_lower95, days.load_upper95))
    if log.flow and log.design_load:
        figures[Column(_("Chance over\ndesign load (%)"))] = list(map(percent, days.chance_above_design_load))
    if log.settings.design_bod:
        figures[Column(_("Chance over\ndesign BOD (%)"))] = list(map(percent, days.chance_above_design_bod))
    if any(flags):
        figures[Column(_("Caution"))] = ["\n".join(flag) for flag in flags]
    rows = list(zip(*figures.values(), strict=True))
    return Table(_("The latest days"), list(figures), rows, "mg/L", frozenset({0}))


def _notes(log: PlantLog, estimates: BodEstimates, days: pd.DataFrame) -> list[str]:
    scored = days[days.date >= pd.Timestamp(estimates.scored_from or days.date.iloc[0])].dropna(
        subset="measured"
    )
    notes = [
        _(
            "Method: {method}. These are estimates, made from laboratory results at least {days} days "
            "old. Of the last {count:,} results, {share:.0%} fell inside the range. The typical error "
            "is the RMSE.",
            method=_(ESTIMATOR_NAMES[log.settings.method]),
            days=log.settings.lab_days,
            share=scored.measured.between(scored.lower95, scored.upper95).mean(),
            count=len(scored),
        )
    ]
    if log.flow:
        notes.append(_("The load is BOD times the day's flow ({flow}).", flow=quantity_name(log.flow)))
    judged = scored.dropna(subset="chance_above_design_load")
    if log.design_load and len(judged):
        start, chances = judged.date.iloc[0].date(), judged.chance_above_design_load
        offsets = (judged.date - judged.date.iloc[0]).dt.days.to_numpy()
        loads = judged.measured * log.load_factors(start, offsets[-1] + 1)[offsets]
        message = N_(
            "On those days the load was over the design load of {design} kg/d {passed:.0%} of the time."
            " The estimated chance averaged {mean:.0%}, and reached {high:.0%} on {warned:.0%} of the "
            "days."
        )
        shares = {"passed": (loads > log.design_load).mean(), "warned": (chances >= HIGH_CHANCE).mean()}
        notes.append(
            _(message, design=figure(log.design_load), mean=chances.mean(), high=HIGH_CHANCE, **shares)
        )
    return notes
