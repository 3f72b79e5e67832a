"""The coming days of a plant or of the whole system: the fan chart, the tables and the scenarios."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from wcdesk.analysis.calendar import holiday_names
from wcdesk.analysis.return_flow.capacity import CapacityUse
from wcdesk.analysis.return_flow.grade import grade
from wcdesk.analysis.return_flow.issuing import TOTAL, Outcome, last_outcomes
from wcdesk.analysis.return_flow.measured import Studied, corrected, measured, studies
from wcdesk.analysis.return_flow.total import total_forecast, volume_of
from wcdesk.model.language import _
from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.rain_entry import dated_rain_text, rain_text
from wcdesk.model.series import DAY, DailySeries, after
from wcdesk.model.settings import Assumptions
from wcdesk.model.studies.forecast import (
    SCENARIO_NAMES,
    VERDICT_NAMES,
    ForecastDay,
    Reason,
    Scenario,
    ScenarioKind,
    Verdict,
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
from wcdesk.reports.document.figures import range_text
from wcdesk.reports.return_flow.reasons import (
    main_reason,
    rain_sentence,
    reason_sentences,
    what_if_sentences,
)
from wcdesk.reports.return_flow.words import caveats, days_text, model_name

HISTORY_DAYS = 21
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
    uses: dict[str, CapacityUse]
    """By id, of the plants that have a capacity."""
    grades: dict[str, Verdict]
    """By plant id."""
    grade: Verdict
    last_forecast: Outcome
    left_out: tuple[str, ...] = ()
    """The names of the plants that the sum lacks."""

    @property
    def days(self) -> tuple[ForecastDay, ...]:
        return self.scenarios["expected"].days

    @property
    def daily_mean(self) -> dict[str, object]:
        """The fields of a sentence: its `days`, and their `mean` flow with its 80% range."""
        mean, low, high = np.divide(volume_of(self.scenarios["expected"])[:3], len(self.days))
        return {"days": days_text([day.day for day in self.days]), "mean": mean, "low": low, "high": high}

    @property
    def compared(self) -> dict[ScenarioKind, Scenario]:
        """Without a gauge the dry case only repeats the expected one."""
        return {kind: it for kind, it in self.scenarios.items() if kind != "dry" or self.rain is not None}

    @property
    def capacity(self) -> float | None:
        """As a discharge. None unless every plant has one."""
        if len(self.uses) < len(self.plants):
            return None
        return sum(use.discharge_at_capacity for use in self.uses.values())

    @property
    def chances(self) -> Floats | None:
        """By day, the percent chance that any of its plants passes its own capacity."""
        over = [use.over for use in self.uses.values()]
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
    def main_reason(self) -> str:
        """The rain is named by where most of its part comes from."""
        dry, reasons = self.scenarios["dry"].days, self.reasons
        coming = {day.day: day.expected - own.expected for day, own in zip(self.days, dry, strict=True)}
        if 2 * sum(coming.values()) < sum(reason.rain for reason in reasons.values()):
            fallen = {day: reason.but(rain=reason.rain - coming[day]) for day, reason in reasons.items()}
            return main_reason(fallen, self.holidays, "fallen")
        typed = self.assumptions.rain if self.assumptions else ()
        is_typed = any(entry.dates[-1] >= dry[0].day and (entry.high or entry.value) for entry in typed)
        return main_reason(reasons, self.holidays, "forecast" if is_typed else "season")

    @property
    def explanation(self) -> list[str]:
        return reason_sentences(self.reasons, self.holidays, self.rain is not None)


def _gathered(
    file: ProjectFile,
    outcomes: dict[str, Outcome],
    name: str,
    plants: list[Studied],
    scenarios: dict[ScenarioKind, Scenario],
    left_out: tuple[str, ...] = (),
) -> Forecast:
    project, results, days = file.project, file.results.nodes, scenarios["expected"].days
    limits = project.settings.thresholds
    start = after(days[0].day, -HISTORY_DAYS)
    flow, filled = np.zeros(HISTORY_DAYS), np.zeros(HISTORY_DAYS, dtype=bool)
    for plant, study in plants:
        quality = results[plant.id].quality
        fills = quality.corrected_days if quality else {}
        flow += corrected(plant, results).until(study.cutoff).window(start, HISTORY_DAYS)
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
        {p.id: CapacityUse(p, study, measured(p, results)) for p, study in plants if p.capacity},
        {p.id: grade(study.scenarios["expected"].days, limits, outcomes[p.id]) for p, study in plants},
        grade(days, limits, last := outcomes[TOTAL if len(plants) > 1 else plants[0][0].id]),
        last,
        left_out,
    )


def plant_forecast(
    file: ProjectFile, plant: Node, outcomes: dict[str, Outcome] | None = None
) -> Forecast | None:
    """None for a plant that has not been studied, failed, or is too far behind."""
    results = file.results.nodes
    study = results[plant.id].study if plant.id in results else None
    if study is None or not study.scenarios:
        return None
    outcomes = last_outcomes(file) if outcomes is None else outcomes
    return _gathered(file, outcomes, plant.name, [(plant, study)], study.scenarios)


def system_forecast(file: ProjectFile) -> Forecast | None:
    project, results = file.project, file.results.nodes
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
    return _gathered(file, last_outcomes(file), name, plants, scenarios, left_out)


def dry_bound(dry: Scenario) -> float:
    """In m3/s: the lowest that the 95% range reaches in the coming days if no rain falls."""
    return min(day.lower95 for day in dry.days) / DAY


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
        Line(days, joined("expected"), "", "estimate"),
        Points(ahead, _along(expected, "expected"), _("Expected flow"), "estimate"),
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
        amounts = {day: (e.value + (e.high or e.value)) / 2 / e.days for e in typed for day in e.dates}
        coming = np.array([amounts.get(day.day, np.nan) for day in forecast.days])
        if (coming > 0).any():
            layers.append(Bars(ahead, coming, _("Rain outlook (mm)"), "faint", hanging=True))
    return Chart("", layers, y_label=_("㎥/d"), height=height)


def day_table(forecast: Forecast, with_dry: bool = False) -> Table:
    days = forecast.days
    columns: dict[str, list[Cell]] = {
        _("Date"): [day.day for day in days],
        _("Expected flow"): [day.expected for day in days],
        _("Median"): [day.value for day in days],
        _("80% range\nlow"): [day.lower80 for day in days],
        _("80% range\nhigh"): [day.upper80 for day in days],
        _("95% range\nlow"): [day.lower95 for day in days],
        _("95% range\nhigh"): [day.upper95 for day in days],
    }
    if with_dry and (dry := forecast.compared.get("dry")):
        columns[_("If it\nstays dry")] = [day.expected for day in dry.days]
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
        days, values, ink = _along(scenario, "day"), _along(scenario, "expected"), SCENARIO_INKS[kind]
        layers += [Line(days, values, "", ink), Points(days, values, _(SCENARIO_NAMES[kind]), ink)]
    return Chart("", layers + _capacity_line(forecast), y_label=_("㎥/d"), height=height)


def scenario_table(forecast: Forecast) -> Table:
    headings: list[str] = [_("Date")]
    cells: list[list[Cell]] = [[day.day for day in forecast.days]]
    if forecast.assumptions and forecast.rain is not None:
        typed = {
            day: dated_rain_text(entry) if entry.days > 1 else rain_text(entry)
            for entry in forecast.assumptions.rain
            for day in entry.dates
        }
        headings.append(_("Rain outlook"))
        cells.append([typed.get(day.day, _("Unknown")) for day in forecast.days])
    for kind, scenario in forecast.compared.items():
        headings += [_(SCENARIO_NAMES[kind]), _("80% range")]
        cells.append([day.expected for day in scenario.days])
        cells.append([range_text(day.lower80, day.upper80) for day in scenario.days])
    return Table(_("Scenarios"), list(map(Column, headings)), list(zip(*cells, strict=True)), _("㎥/d"))


def _section(project: Project, forecast: Forecast) -> list[Block]:
    """Half a page, unless a supply change is asked about."""
    model = _("Model: {model}", model=model_name(forecast.plants[0][1].leading))
    graded = _("Grade: {grade}", grade=_(VERDICT_NAMES[forecast.grade]))
    reason = forecast.main_reason
    changes = what_if_sentences(project, forecast.plants)
    return [
        fan_chart(forecast, 0.7),
        day_table(forecast, with_dry=not changes),
        Text(" · ".join([graded, model, reason]), "note"),
        *([scenario_table(forecast)] if changes else []),
        *(Text(sentence, "note") for sentence in changes),
    ]


def appendix(file: ProjectFile) -> list[Block]:
    """Every plant's forecast, or why it has none."""
    project, results, outcomes = file.project, file.results.nodes, last_outcomes(file)
    blocks: list[Block] = []
    for plant in project.included("discharge"):
        if plant.id not in results:
            continue
        blocks.append(Heading(plant.name, 2))
        if forecast := plant_forecast(file, plant, outcomes):
            blocks += _section(project, forecast)
        blocks += [Text(str(found), "note") for found in results[plant.id].problems("")]
    if not blocks:
        return []
    return [*caveats(project, results), Text(rain_sentence(project), "note"), *blocks]
