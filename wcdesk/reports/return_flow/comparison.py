"""How the forecasters did in the backtest: the paper's Tables 3 and 4, verdicts, skill and coverage."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from wcdesk.analysis.return_flow.measured import Studied, studies
from wcdesk.model.language import N_, _, long_date
from wcdesk.model.project import Project
from wcdesk.model.results import NodeResults
from wcdesk.model.series import after
from wcdesk.model.settings import Thresholds
from wcdesk.model.studies.forecast import CRITERIA_NAMES, PlantStudy, Score
from wcdesk.reports.document.blocks import (
    Block,
    Cell,
    Chart,
    Column,
    Details,
    Ink,
    Layer,
    Level,
    Line,
    Points,
    Table,
    Text,
)
from wcdesk.reports.return_flow.words import caveats, model_name, p_cell

LEADS_ACROSS = 7
BY_LEAD = {"auto": N_("Automatic"), "tfm": "TFM", "ridge": "Ridge"}
"""The paper follows these two from lead to lead, and `auto` stands beside them."""
MARKS = {"usable": "●", "trend": "○", "unusable": "×"}
INKS: tuple[Ink, ...] = ("estimate", "second", "third", "fourth", "fifth")


def chosen(study: PlantStudy) -> list[str]:
    """The forecasters that matter most, the one in use first."""
    names = dict.fromkeys((study.leading, "auto", study.primary, study.secondary))
    return [name for name in names if name and name in study.models]


def ranked(study: PlantStudy) -> list[str]:
    """The one in use, and then the rest from the smallest error."""

    def error(name: str) -> float:
        return float(np.mean([np.inf if s.wmape is None else s.wmape for s in study.models[name].scores]))

    return sorted(study.models, key=lambda name: (name != study.leading, error(name)))


def _marked(study: PlantStudy, name: str) -> str:
    return _("▶ {model}: in use", model=model_name(name)) if name == study.leading else model_name(name)


def role(study: PlantStudy, name: str) -> str:
    roles = (study.leading, _("In use")), (study.primary, _("Primary")), (study.secondary, _("Secondary"))
    return ", ".join(text for holder, text in roles if holder == name)


def _by_plant(
    title: str, columns: list[Column], rows: list[tuple[str, bool, list[Cell]]], named: bool
) -> Table:
    """Each row comes with its plant, and whether it is in bold."""
    table = Table(
        title, [Column(_("Discharge point")), *columns], [[name, *cells] for name, _bold, cells in rows]
    )
    return table.stressing(bold for _name, bold, _cells in rows).only(slice(0 if named else 1, None))


def _accuracy_columns(model: str = "") -> list[Column]:
    above = model and f"{model}\n"
    return [Column(f"{above}KGE", 3), Column(f"{above}NRMSE", 3), Column(f"{above}WMAPE (%)", 2)]


def _accuracy(score: Score) -> list[Cell]:
    return [_("undefined") if value is None else value for value in (score.kge, score.nrmse, score.wmape)]


def choice_table(plants: Sequence[Studied]) -> Table:
    headings = _("Discharge point"), _("Model in use"), _("Primary model"), _("Secondary model")
    rows: list[list[Cell]] = [
        [plant.name, *map(model_name, (study.leading, study.primary, study.secondary)), first.days]
        for plant, study in plants
        for first in study.models[study.leading].scores[:1]
    ]
    return Table(_("Models chosen"), list(map(Column, (*headings, _("Scored days")))), rows)


def first_lead_table(plants: Sequence[Studied]) -> Table:
    """The paper's Table 3."""
    columns = [Column(_("Model")), Column(_("Chosen as")), *_accuracy_columns()]
    columns += [Column("Ljung-Box\np", 3), Column("Jarque-Bera\np", 3)]
    rows = []
    for plant, study in plants:
        for name in ranked(study):
            model = study.models[name]
            tests = p_cell(model.ljung_box_p), p_cell(model.jarque_bera_p)
            cells = [model_name(name), role(study, name), *_accuracy(model.scores[0]), *tests]
            rows.append((plant.name, name == study.leading, cells))
    return _by_plant(_("Accuracy one day ahead"), columns, rows, len(plants) > 1)


def lead_table(plants: Sequence[Studied]) -> Table:
    """The paper's Table 4. Without its models, the ones in use take their place."""
    names = [name for name in BY_LEAD if any(name in study.models for plant, study in plants)]
    names = names or list(dict.fromkeys(study.leading for plant, study in plants))[: len(BY_LEAD)]
    columns = [Column(_("Days\nahead"))]
    columns += [
        column for name in names for column in _accuracy_columns(_(BY_LEAD.get(name, model_name(name))))
    ]
    rows = []
    for plant, study in plants:
        for at in range(len(study.models[study.leading].scores)):
            cells: list[Cell] = [at + 1]
            for name in names:
                scores = study.models[name].scores if name in study.models else ()
                cells += _accuracy(scores[at]) if at < len(scores) else [None] * 3
            rows.append((plant.name, False, cells))
    return _by_plant(_("Accuracy by lead time"), columns, rows, len(plants) > 1)


def verdict_tables(plants: Sequence[Studied], full: bool = False, with_kge: bool = False) -> list[Table]:
    """Models by leads, a week to a table. `full` has every model."""

    def cell(score: Score) -> str:
        verdict = score.verdict if with_kge else score.grade
        error = "" if score.wmape is None else f" {score.wmape:.1f}%"
        return f"{MARKS[verdict]} {_(CRITERIA_NAMES[verdict])}{error}"

    grid = [
        (plant.name, study, name, list(map(cell, study.models[name].scores)))
        for plant, study in plants
        for name in (ranked if full else chosen)(study)
    ]
    leads, tables = max(len(cells) for *rest, cells in grid), []
    for first in range(0, leads, LEADS_ACROSS):
        week = range(first, min(first + LEADS_ACROSS, leads))
        columns = [Column(_("Model")), *(Column(_("{lead} d ahead", lead=at + 1)) for at in week)]
        rows: list[tuple[str, bool, list[Cell]]] = []
        for plant, study, name, cells in grid:
            if shown := cells[first : week.stop]:
                blanks = [None] * (len(week) - len(shown))
                rows.append((plant, name == study.leading, [_marked(study, name), *shown, *blanks]))
        title = _("Error criteria and average error by lead time")
        tables.append(_by_plant(title, columns, rows, len(plants) > 1))
    return tables


def coverage_table(plants: Sequence[Studied], full: bool = False) -> Table:
    """Over all leads. `full` has every model, not only the one in use."""
    columns = [Column(_("Model")), Column(_("Inside the\n80% range (%)"), 1)]
    columns.append(Column(_("Inside the\n95% range (%)"), 1))
    rows = []
    for plant, study in plants:
        for name in ranked(study) if full else [study.leading]:
            scored = [score for score in study.models[name].scores if score.coverage80 is not None]
            inside = np.array([(score.coverage80, score.coverage95) for score in scored], float)
            shares = np.average(inside, 0, [score.days for score in scored]) if scored else [None, None]
            rows.append((plant.name, full and name == study.leading, [model_name(name), *shares]))
    return _by_plant(_("How often the ranges held"), columns, rows, len(plants) > 1)


def score_table(study: PlantStudy, name: str) -> Table:
    """All that is known of one forecaster, by lead."""
    shares = _("Bias (%)"), _("Skill (%)"), _("Inside the\n80% range (%)"), _("Inside the\n95% range (%)")
    columns = [Column(_("Days\nahead")), Column(_("Scored days")), *_accuracy_columns()]
    columns += [Column(heading, 1) for heading in shares]
    columns += [Column(_("Error criteria")), Column(_("Criteria with KGE"))]
    rows = [
        [
            *(score.lead, score.days, *_accuracy(score)),
            *(score.bias, score.skill, score.coverage80, score.coverage95),
            *(_(CRITERIA_NAMES[word]) for word in (score.grade, score.verdict)),
        ]
        for score in study.models[name].scores
    ]
    return Table(model_name(name), columns, rows)


def _by_lead(study: PlantStudy, part: str) -> list[Layer]:
    layers: list[Layer] = []
    for name, ink in zip(chosen(study), cycle(INKS)):
        values = np.array([getattr(score, part) for score in study.models[name].scores], float)
        leads = np.arange(1, len(values) + 1)
        layers += [Line(leads, values, "", ink), Points(leads, values, model_name(name), ink)]
    return layers


def error_chart(study: PlantStudy, limits: Thresholds) -> Chart:
    layers = [*_by_lead(study, "wmape"), Level(limits.wmape, _("Error criterion"))]
    return Chart(_("Average error (WMAPE): lower is better"), layers, _("Lead time (days)"), "%")


def skill_chart(study: PlantStudy) -> Chart:
    layers = [*_by_lead(study, "skill"), Level(0, model_name("persistence"), "faint")]
    return Chart(
        _("Error saved against repeating the last day: higher is better"), layers, _("Lead time (days)"), "%"
    )


def undefined_notes(plants: Sequence[Studied]) -> list[Block]:
    notes: list[Block] = []
    for plant, study in plants:
        whose: dict[str, dict[str, None]] = {}
        for name, model in study.models.items():
            for why in (score.why for score in model.scores if score.why):
                whose.setdefault(str(why), {})[model_name(name)] = None
        for reason, names in whose.items():
            fields = {"plant": plant.name, "models": ", ".join(names), "reason": reason}
            notes.append(Text(_("Undefined scores at {plant} ({models}): {reason}", **fields), "note"))
    return notes


def threshold_notes(limits: Thresholds) -> list[Block]:
    notes = (
        N_(
            "Meets: an average error of at most {wmape}%, NRMSE below {nrmse}, "
            "and no worse than repeating the last day."
        ),
        N_(
            "Nearly: an error of at most {trend_wmape}%, or {trend_skill}% smaller than that of "
            "repeating the last day."
        ),
        N_(
            "Five statistical and machine-learning models are ranked. The primary one has the lowest "
            "error one day ahead. The secondary one has the highest KGE of the other four."
        ),
    )
    return [Text(_(note, **{name: f"{value:g}" for name, value in limits}), "note") for note in notes]


def kge_details(plants: Sequence[Studied], limits: Thresholds) -> Details:
    """The paper's own criteria, one click away, as they can favour a less accurate model."""
    note = _(
        "These criteria also need a KGE of {kge:g} or more. KGE is high when a forecast varies as "
        "much as the flow, even on the wrong days, so it does not show which model is more "
        "accurate.",
        kge=limits.kge,
    )
    tables = [replace(table, title="") for table in verdict_tables(plants, full=True, with_kge=True)]
    return Details(_("Criteria with KGE"), [Text(note), *tables])


def choice_note(study: PlantStudy) -> Text:
    names = {"primary": model_name(study.primary), "secondary": model_name(study.secondary)}
    return Text(_("Primary model: {primary}. Secondary model: {secondary}.", **names))


def period_note(study: PlantStudy) -> Text:
    days = {"first": long_date(after(study.last_training_day, 1)), "last": long_date(study.compared_to)}
    note = _("Last compared on {first} ~ {last}. Each test forecast saw only earlier discharge.", **days)
    return Text(note, "note")


def appendix(project: Project, results: NodeResults) -> list[Block]:
    """Tables alone, which print quickly."""
    if not (plants := studies(project, results)):
        return []
    return [
        *caveats(project, results),
        choice_table(plants),
        *verdict_tables(plants),
        *threshold_notes(project.settings.thresholds),
        first_lead_table(plants),
        lead_table(plants),
        *undefined_notes(plants),
        coverage_table(plants),
    ]
