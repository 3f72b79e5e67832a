"""What the weekly screen and the signed page must say about water quality."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.days import HIGH_CHANCE, LONG_AGO, day_table
from wcdesk.analysis.bod.effluent import effluent_results
from wcdesk.analysis.bod.log import PlantLog, log_of, sampled_plants
from wcdesk.model.language import N_, _, short_date
from wcdesk.model.project import ProjectFile
from wcdesk.model.series import after
from wcdesk.reports.bod.effluent import findings
from wcdesk.reports.bod.estimates import figure, percent

ROOM_ON_SIGNED_PAGE = 3


def alerts(file: ProjectFile, signed: bool = False) -> list[str]:
    """The gravest first. On the `signed` page, the plants for which there is no room are only named."""
    logs = [log_of(file.project, plant) for plant in sampled_plants(file.project)]
    found = sorted((rank, log.plant.name, text) for log in logs for rank, text in _alerts(file, log))
    texts = [f"{name}: {text}" for _rank, name, text in found]
    if not signed or len(found) <= ROOM_ON_SIGNED_PAGE:
        return texts
    rest = found[ROOM_ON_SIGNED_PAGE - 1 :]
    over = dict.fromkeys(name for rank, name, _text in rest if rank == 0)
    others = dict.fromkeys(name for rank, name, _text in rest if rank > 0)
    lists = {
        N_("Also over an effluent limit: {names}."): over,
        N_("Further water-quality warnings: {names}."): others,
    }
    summary = " ".join(_(message, names=", ".join(names)) for message, names in lists.items() if names)
    return [*texts[: ROOM_ON_SIGNED_PAGE - 1], summary]


def _alerts(file: ProjectFile, log: PlantLog) -> Iterator[tuple[int, str]]:
    project = file.project
    ends = [series.end for series in log.series.values()]
    today = project.settings.as_of or max(filter(None, [project.latest_discharge, *ends]))

    def start_of(last: date) -> date:
        """Every result is in one weekly report at least, however late it comes."""
        late = last if (today - last).days <= LONG_AGO else today
        return after(late, -6 - log.settings.lab_days)

    if results := effluent_results(log, today):
        start = start_of(max(each.effluent.end for each in results))
        if over := findings(log, results, start, "over"):
            yield 0, _("Over the effluent limit: {results}.", results=over)
        if near := findings(log, results, start, "near"):
            yield 3, _("Near the effluent limit: {results}.", results=near)
    if design := log.design_load:
        start = start_of(log.target.until(today).trimmed().end)
        days = (today - start).days + 1
        loads = log.target.window(start, days) * log.load_factors(start, days)
        if count := int((loads > design).sum()):
            message = N_(
                "Days over the design BOD load of {design} kg/d since {start}: {count}, "
                "up to {load} kg/d on {day}."
            )
            figures = {"design": figure(design), "load": figure(np.nanmax(loads)), "count": count}
            peak_day = short_date(after(start, np.nanargmax(loads)))
            yield 1, _(message, start=short_date(start), day=peak_day, **figures)
    if text := _high_chance(file, log, today):
        yield 2, text


def _high_chance(file: ProjectFile, log: PlantLog, today: date) -> str:
    """Of the last week's days that still wait for their result."""
    has_design = log.design_load or log.settings.design_bod
    if not (estimates := has_design and log.current_estimates(file.results)):
        return ""
    days = day_table(log, estimates)
    days = days[days.date.between(pd.Timestamp(after(today, -6)), pd.Timestamp(today)) & days.measured.isna()]
    if log.design_load and log.flow:
        chances, design = days.chance_above_design_load, log.design_load
        message = N_(
            "The BOD load on {day} has a {chance}% chance of passing the design load of {design} kg/d."
        )
    else:
        chances, design = days.chance_above_design_bod, log.settings.design_bod or np.nan
        message = N_(
            "Influent BOD on {day} has a {chance}% chance of passing the design BOD of {design} mg/L."
        )
    if not (chances >= HIGH_CHANCE).any():
        return ""
    day = days.date[chances.idxmax()].date()
    return _(message, day=short_date(day), chance=percent(chances.max()), design=figure(design))
