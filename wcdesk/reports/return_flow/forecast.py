"""The coming days of a plant or of the whole system: the fan chart, the tables and the scenarios."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.calendar import holiday_names
from wcdesk.analysis.return_flow.total import chance_above, total_forecast
from wcdesk.model.language import _, short_date
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.rain_entry import rain_text
from wcdesk.model.results import NodeResults
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import Assumptions
from wcdesk.model.studies.forecast import (
    SCENARIO_NAMES,
    VERDICT_NAMES,
    ForecastDay,
    Reason,
    Scenario,
    ScenarioKind,
)
from wcdesk.model.value import Bools, Floats
from wcdesk.reports.document.blocks import (
    Band,
    Bars,
    Block,
    Cell,
    Chart,
    Column,
    Heading,
    Ink,
    Layer,
    Level,
    Line,
    Points,
    Table,
    Text,
)
from wcdesk.reports.return_flow.reasons import in_one_line, rain_sentence, reason_sentences, what_if_sentences
from wcdesk.reports.return_flow.words import Studied, caveats, model_name, studies

HISTORY_DAYS = 35
DAYS_ACROSS = 7
SCENARIO_INKS: dict[ScenarioKind, Ink] = {"expected": "estimate", "dry": "second", "what_if": "third"}


@dataclass(frozen=True)
class Forecast:
    """One plant's, or the sum of several."""

    name: str
    plants: list[Studied]
    scenarios: dict[ScenarioKind, Scenario]
    history: DailySeries
    """The corrected record of the last weeks. A late plant leaves its last days blank."""
    filled: Bools
    """The days of `history` that hold an estimate."""
    rain: DailySeries | None
    holidays: dict[date, str]
    assumptions: Assumptions | None
    """None if they are no longer known, as for a stale result."""
    left_out: tuple[str, ...] = ()
    """The names of the plants that the sum lacks."""

    @property
    def days(self) -> tuple[ForecastDay, ...]:
        return self.scenarios["expected"].days

    @property
    def compared(self) -> dict[ScenarioKind, Scenario]:
        """Without a gauge the dry case only repeats the expected one."""
        return {kind: it for kind, it in self.scenarios.items() if kind != "dry" or self.rain is not None}

    @property
    def capacity(self) -> float | None:
        capacities = [plant.capacity or 0 for plant, study in self.plants]
        return sum(capacities) if all(capacities) else None

    @property
    def chances(self) -> Floats | None:
        """By day, the percent chance that any of its plants passes its own capacity."""
        over = [
            study.scenarios["expected"].samples > plant.capacity
            for plant, study in self.plants
            if plant.capacity
        ]
        return 100 * np.any(over, axis=0).mean(axis=0) if over else None

    @property
    def reasons(self) -> dict[date, Reason]:
        """Empty unless every plant has its own."""
        by_day = zip(self.days, *(study.reasons for plant, study in self.plants), strict=False)
        return {
            day.day: Reason(**{part: sum(getattr(r, part) for r in own) for part in Reason.model_fields})
            for day, *own in by_day
        }

    @property
    def explanation(self) -> list[str]:
        return reason_sentences(self.reasons, self.holidays, self.rain is not None)

    @property
    def peaks(self) -> list[tuple[Node, float, date]]:
        """Each plant's highest percent chance of passing its capacity, and the day. The likeliest first."""
        found = []
        for plant, study in self.plants:
            if plant.capacity:
                chances = chance_above(study.scenarios["expected"], plant.capacity)
                found.append((plant, float(chances.max()), self.days[int(chances.argmax())].day))
        return sorted(found, key=lambda peak: -peak[1])


def _gathered(
    project: Project,
    results: NodeResults,
    name: str,
    plants: list[Studied],
    scenarios: dict[ScenarioKind, Scenario],
    left_out: tuple[str, ...] = (),
) -> Forecast:
    days = scenarios["expected"].days
    start = after(days[0].day, -HISTORY_DAYS)
    flow, filled = np.zeros(HISTORY_DAYS), np.zeros(HISTORY_DAYS, dtype=bool)
    for plant, study in plants:
        quality = results[plant.id].quality
        fills = quality.corrected_days if quality else {}
        flow += plant.series.with_values(fills).until(study.cutoff).window(start, HISTORY_DAYS)
        filled |= [after(start, day) in fills for day in range(HISTORY_DAYS)]
    gauges = {gauge.id: gauge for plant, study in plants if (gauge := project.rain_of(plant))}
    fallen = np.ma.masked_invalid([gauge.series.window(start, HISTORY_DAYS) for gauge in gauges.values()])
    rain = np.ma.masked_less(fallen, 0).mean(axis=0).filled(np.nan) if gauges else None
    return Forecast(
        name,
        plants,
        scenarios,
        DailySeries(start=start, values=flow),
        filled,
        None if rain is None else DailySeries(start=start, values=rain),
        holiday_names(project.settings, days[0].day, days[-1].day),
        project.assumptions,
        left_out,
    )


def plant_forecast(project: Project, results: NodeResults, plant: Node) -> Forecast | None:
    """None for a plant that has not been studied, failed, or is too far behind."""
    study = results[plant.id].study if plant.id in results else None
    if study is None or not study.scenarios:
        return None
    return _gathered(project, results, plant.name, [(plant, study)], study.scenarios)


def system_forecast(project: Project, results: NodeResults) -> Forecast | None:
    # Finding the date reads every record, so it is done once and not for each scenario.
    project = project.but(settings=project.settings.but(as_of=project.as_of))
    totals = {kind: total for kind in SCENARIO_NAMES if (total := total_forecast(project, results, kind))}
    if (expected := totals.get("expected")) is None:
        return None
    # Midway through a run only some plants have a new scenario, and their sum is not the system's.
    scenarios = {
        kind: total.scenario for kind, total in totals.items() if total.included == expected.included
    }
    plants = [(plant, study) for plant, study in studies(project, results) if plant.id in expected.included]
    left_out = tuple(plant.name for plant in project.nodes if plant.id in expected.left_out)
    name = _("Total of the plants with a forecast") if left_out else _("All plants together")
    return _gathered(project, results, name, plants, scenarios, left_out)


def _along(scenario: Scenario, part: str) -> np.ndarray:
    return np.array([getattr(day, part) for day in scenario.days], "M8[D]" if part == "day" else float)


def _capacity_line(forecast: Forecast) -> list[Layer]:
    name = _("Capacity") if len(forecast.plants) == 1 else _("Sum of capacities")
    return [Level(forecast.capacity, name)] if forecast.capacity else []


def fan_chart(forecast: Forecast, height: float = 1.0) -> Chart:
    history, expected = forecast.history, forecast.scenarios["expected"]
    ahead = _along(expected, "day")

    def joined(part: str) -> Floats:
        """From the last known day, so that the fan opens out of the record."""
        return np.r_[history.values[-1], _along(expected, part)]

    days = np.r_[history.days[-1], ahead]
    layers: list[Layer] = [
        Line(history.days, history.values, _("Observed")),
        Line(days, joined("value"), "", "estimate"),
        Points(ahead, _along(expected, "value"), _("Forecast value"), "estimate"),
        Band(days, joined("lower95"), joined("upper95"), _("95% range"), "faint"),
        Band(days, joined("lower80"), joined("upper80"), _("80% range")),
        *_capacity_line(forecast),
    ]
    if (filled := forecast.filled & ~np.isnan(history.values)).any():
        layers.append(Points(history.days[filled], history.values[filled], _("With an estimate"), "second"))
    if forecast.rain is not None:
        layers.append(Bars(history.days, forecast.rain.values, _("Rainfall (mm)"), "rain", hanging=True))
        typed = [
            entry for entry in (forecast.assumptions or Assumptions()).rain if entry.kind != "probability"
        ]
        amounts = {entry.day: (entry.value + (entry.high or entry.value)) / 2 for entry in typed}
        coming = np.array([amounts.get(day.day, np.nan) for day in forecast.days])
        if (coming > 0).any():
            layers.append(Bars(ahead, coming, _("Rain outlook (mm)"), "faint", hanging=True))
    return Chart("", layers, y_label=_("㎥/d"), height=height)


def day_table(forecast: Forecast, with_dry: bool = False) -> Table:
    days = forecast.days
    columns: dict[str, list[Cell]] = {
        _("Date"): [day.day for day in days],
        _("Forecast value"): [day.value for day in days],
        _("80% range\nlow"): [day.lower80 for day in days],
        _("80% range\nhigh"): [day.upper80 for day in days],
        _("95% range\nlow"): [day.lower95 for day in days],
        _("95% range\nhigh"): [day.upper95 for day in days],
        _("Grade"): [_(VERDICT_NAMES[day.grade]) for day in days],
    }
    if with_dry and (dry := forecast.compared.get("dry")):
        columns[_("If it\nstays dry")] = [day.value for day in dry.days]
    if (chances := forecast.chances) is not None:
        alone = len(forecast.plants) == 1
        heading = _("Chance over\ncapacity (%)") if alone else _("Chance of a plant\nover capacity (%)")
        columns[heading] = chances.tolist()
    if forecast.holidays:
        columns[_("Holiday")] = [forecast.holidays.get(day.day, "") for day in days]
    return Table("", list(map(Column, columns)), list(zip(*columns.values(), strict=True)), _("㎥/d"))


def scenario_chart(forecast: Forecast, height: float = 1.0) -> Chart:
    layers: list[Layer] = []
    for kind, scenario in forecast.compared.items():
        days, values, ink = _along(scenario, "day"), _along(scenario, "value"), SCENARIO_INKS[kind]
        layers += [Line(days, values, "", ink), Points(days, values, _(SCENARIO_NAMES[kind]), ink)]
    return Chart("", layers + _capacity_line(forecast), y_label=_("㎥/d"), height=height)


def scenario_table(forecast: Forecast) -> Table:
    headings: list[str] = [_("Date")]
    cells: list[list[Cell]] = [[day.day for day in forecast.days]]
    if forecast.assumptions and forecast.rain is not None:
        typed = {entry.day: rain_text(entry) for entry in forecast.assumptions.rain}
        headings.append(_("Rain outlook"))
        cells.append([typed.get(day.day, _("Unknown")) for day in forecast.days])
    for kind, scenario in forecast.compared.items():
        headings += [_(SCENARIO_NAMES[kind]), _("80% range")]
        cells.append([day.value for day in scenario.days])
        cells.append([f"{day.lower80:,.0f}~{day.upper80:,.0f}" for day in scenario.days])
    return Table(_("Scenarios"), list(map(Column, headings)), list(zip(*cells, strict=True)), _("㎥/d"))


def plant_tables(forecast: Forecast) -> list[Table]:
    """Plants by days, a week to a table."""
    tables = []
    for first in range(0, len(forecast.days), DAYS_ACROSS):
        week = slice(first, first + DAYS_ACROSS)
        headings = [_("Discharge point"), *(short_date(day.day) for day in forecast.days[week])]
        rows: list[list[Cell]] = []
        named = [(plant.name, study.scenarios["expected"].days) for plant, study in forecast.plants]
        for name, days in [*named, (_("Total"), forecast.days)]:
            lowest = max((day.grade for day in days[week]), key=list(VERDICT_NAMES).index)
            rows.append([name, *(day.expected for day in days[week]), _(VERDICT_NAMES[lowest])])
        columns = list(map(Column, [*headings, _("Lowest grade")]))
        tables.append(Table(_("Forecast by plant"), columns, rows, _("㎥/d"), frozenset({len(named)})))
    return tables


def capacity_tables(forecast: Forecast) -> list[Table]:
    """None if no plant has a capacity."""
    rows = [
        (plant.name, plant.capacity, chance, day if chance else None) for plant, chance, day in forecast.peaks
    ]
    headings = _("Discharge point"), _("Capacity (㎥/d)"), _("Highest chance (%)"), _("Date")
    return [Table(_("Chance of passing capacity"), list(map(Column, headings)), rows)] if rows else []


def _section(project: Project, forecast: Forecast) -> list[Block]:
    """Half a page, unless a supply change is asked about."""
    model = _("Model: {model}", model=model_name(forecast.plants[0][1].leading))
    changes = what_if_sentences(project, forecast.plants)
    return [
        fan_chart(forecast, 0.7),
        day_table(forecast, with_dry=not changes),
        Text(in_one_line([*forecast.explanation, model]), "note"),
        *([scenario_table(forecast)] if changes else []),
        *(Text(sentence, "note") for sentence in changes),
    ]


def appendix(project: Project, results: NodeResults) -> list[Block]:
    """Every plant's forecast, or why it has none."""
    blocks: list[Block] = []
    for plant in project.included("discharge"):
        if plant.id not in results:
            continue
        blocks.append(Heading(plant.name, 2))
        if forecast := plant_forecast(project, results, plant):
            blocks += _section(project, forecast)
        blocks += [Text(str(found), "note") for found in results[plant.id].problems("")]
    if not blocks:
        return []
    return [*caveats(project, results), Text(rain_sentence(project), "note"), *blocks]
