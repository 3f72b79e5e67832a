"""All the plants at a glance, and the appendix."""

import pandas as pd

from wcdesk.analysis.bod.days import day_table
from wcdesk.analysis.bod.effluent import effluent_results
from wcdesk.analysis.bod.log import PlantLog, log_of, sampled_plants
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.model.results import Results
from wcdesk.reports.bod.alerts import alerts
from wcdesk.reports.bod.comparison import comparison_blocks
from wcdesk.reports.bod.effluent import STATUS_NAMES, effluent_blocks, worst_status
from wcdesk.reports.bod.estimates import estimate_blocks, percent, span
from wcdesk.reports.bod.record import record_blocks
from wcdesk.reports.document.blocks import Block, Cell, Column, Details, Heading, Table, Text


def _row(log: PlantLog, results: Results) -> list[Cell]:
    effluent, estimates = effluent_results(log), log.current_estimates(results)
    status = _(STATUS_NAMES[worst_status(effluent)]) if effluent else None
    if not (estimates and estimates.skill):
        missing = _("No estimate") if estimates else _("Not run")
        return [log.plant.name, None, missing, None, None, None, status]
    day = day_table(log, estimates).iloc[-1]
    return [
        *(log.plant.name, day.date.date(), day.estimate if estimates.skill.useful else _("Range only")),
        *(span(day.lower95, day.upper95), span(day.load_lower95, day.load_upper95)),
        *(percent(day.chance_above_design_load), status),
    ]


def overview(file: ProjectFile) -> list[Block]:
    headings = [_("Plant"), _("Date"), _("Estimated\nBOD"), _("95% range"), _("Load, 95% range\n(kg/d)")]
    headings += [_("Chance over\ndesign load (%)"), _("Effluent,\nlast 30 days")]
    rows = [_row(log_of(file.project, plant), file.results) for plant in sampled_plants(file.project)]
    table = Table(_("Latest estimates by plant"), list(map(Column, headings)), rows, "mg/L")
    return [*(Text(text, "warning") for text in alerts(file)), table]


def estimates_table(file: ProjectFile) -> pd.DataFrame | None:
    """Every day's estimate at every plant, as it would have been given on the day."""
    tables = []
    for plant in sampled_plants(file.project):
        log = log_of(file.project, plant)
        if (estimates := log.current_estimates(file.results)) and estimates.skill:
            tables.append(day_table(log, estimates).assign(useful=estimates.skill.useful, plant=plant.name))
    return pd.concat(tables) if tables else None


def plant_blocks(log: PlantLog, results: Results) -> list[Block]:
    """A stale result is left out. The statistics of the record come with a comparison of the methods."""
    estimates = log.current_estimates(results)
    blocks = estimate_blocks(log, estimates) if estimates and len(log.target) else []
    blocks += effluent_blocks(log)
    if comparison := log.current_comparison(results):
        blocks += comparison_blocks(comparison, signed=True)
        blocks.append(Details(_("Statistics of the samples"), record_blocks(log)))
    return blocks


def appendix(file: ProjectFile) -> list[Block]:
    plants = sampled_plants(file.project)
    blocks = overview(file) if len(plants) > 1 else []
    for plant in plants:
        if section := plant_blocks(log_of(file.project, plant), file.results):
            blocks += [Heading(plant.name), *section]
    return blocks
