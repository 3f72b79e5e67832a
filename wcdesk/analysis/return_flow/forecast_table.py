"""The forecasts and their scores as flat tables, for the CSV files and both workbooks."""

from collections.abc import Iterator
from math import nan
from typing import Any, NamedTuple

from wcdesk.analysis.return_flow.capacity import CapacityUse
from wcdesk.analysis.return_flow.grade import grade
from wcdesk.analysis.return_flow.issuing import last_outcomes
from wcdesk.analysis.return_flow.measured import measured, studies
from wcdesk.model.language import N_, _
from wcdesk.model.project import ProjectFile
from wcdesk.model.settings import FORECASTER_NAMES
from wcdesk.model.studies.forecast import CRITERIA_NAMES, SCENARIO_NAMES, VERDICT_NAMES

Row = dict[str, Any]


class TableField(NamedTuple):
    heading: str
    decimals: int = 0
    names: dict[Any, str] | None = None
    """For a column of codes."""

    def shown(self, value: Any) -> Any:
        if value != value:
            return None
        if self.names:
            return _(self.names.get(value, value))
        return round(value, self.decimals + 1) if isinstance(value, float) else value


FORECAST_FIELDS = {
    "node": TableField(N_("Plant")),
    "scenario": TableField(N_("Scenario"), names=SCENARIO_NAMES),
    "cutoff": TableField(N_("Data cut-off")),
    "date": TableField(N_("Date")),
    "lead": TableField(N_("Lead (days)")),
    "expected": TableField(N_("Expected flow")),
    "forecast": TableField(N_("Median")),
    "lower80": TableField(N_("80% lower")),
    "upper80": TableField(N_("80% upper")),
    "lower95": TableField(N_("95% lower")),
    "upper95": TableField(N_("95% upper")),
    "chance_over_capacity": TableField(N_("Chance over capacity (%)")),
    "verdict": TableField(N_("Grade"), names=VERDICT_NAMES),
}
SCORE_FIELDS = {
    "node": TableField(N_("Plant")),
    "model": TableField(N_("Model"), names=FORECASTER_NAMES),
    "lead": TableField(N_("Lead (days)")),
    "kge": TableField("KGE", 3),
    "nrmse": TableField("NRMSE", 3),
    "wmape": TableField(N_("WMAPE (%)"), 2),
    "bias": TableField(N_("Bias (%)"), 1),
    "skill": TableField(N_("Skill (%)"), 1),
    "verdict": TableField(N_("Criteria with KGE"), names=CRITERIA_NAMES),
    "observed_rain": TableField(N_("Score with the rain that then fell")),
}
"""What a person reads, by the name of its column in the CSV file."""


def forecast_rows(file: ProjectFile, every_model: bool = False) -> Iterator[Row]:
    """A row for each plant, scenario and day. The models that are not in use have the expected one alone."""
    project, results = file.project, file.results.nodes
    outcomes = last_outcomes(file)
    for plant, study in studies(project, results):
        if not study.scenarios:
            continue
        use = CapacityUse(plant, study, measured(plant, results)) if plant.capacity else None
        for model, result in study.models.items():
            leading = model == study.leading
            if leading:
                scenarios = {kind: scenario.days for kind, scenario in study.scenarios.items()}
            else:
                scenarios = {"expected": result.forecast} if every_model else {}
            for kind, days in scenarios.items():
                chances = (
                    use.chances.tolist() if use and leading and kind == "expected" else [nan] * len(days)
                )
                about = {"node": plant.name, "model": model, "scenario": kind, "cutoff": study.cutoff}
                about |= {
                    "leading": leading,
                    "verdict": grade(days, project.settings.thresholds, outcomes[plant.id]),
                }
                for day, chance in zip(days, chances, strict=True):
                    own = {"date": day.day, "forecast": day.value, "chance_over_capacity": chance}
                    yield about | own | day.model_dump(exclude={"day", "value"})


def score_rows(file: ProjectFile) -> Iterator[Row]:
    """A row for each plant, model and lead."""
    for plant, study in studies(file.project, file.results.nodes):
        for name, model in study.models.items():
            for score in model.scores:
                yield {
                    "node": plant.name,
                    "model": name,
                    **score.model_dump(exclude={"why"}),
                    "choice": {study.primary: "primary", study.secondary: "secondary"}.get(name),
                    "ljung_box_p": model.ljung_box_p if score.lead == 1 else None,
                    "jarque_bera_p": model.jarque_bera_p if score.lead == 1 else None,
                    "undefined_because": score.why and str(score.why),
                    "observed_rain": study.observed_rain,
                }


def readable(rows: Iterator[Row], fields: dict[str, TableField]) -> Iterator[list[Any]]:
    return ([field.shown(row[key]) for key, field in fields.items()] for row in rows)
