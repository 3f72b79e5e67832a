"""The meters' part of the report."""

from wcdesk.analysis.meters.reviews import is_open, ranked
from wcdesk.model.language import _
from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.meter_results import current_comparison, current_result
from wcdesk.reports.document.blocks import Block, Heading, Text
from wcdesk.reports.document.long_lists import warnings
from wcdesk.reports.meters.alerts import MAX_NAMED, alert_table, conclusion, coverage, evidence
from wcdesk.reports.meters.comparison import comparison_blocks
from wcdesk.reports.meters.filling import filling_conclusion, gap_blocks, gaps_of, meter_chart, usual_meter
from wcdesk.reports.meters.totals import breakdown, monthly_table, usual_month

MAX_ROWS = 30


def appendix(file: ProjectFile) -> list[Block]:
    study = file.project.meters
    if not (result := current_result(study, file.results.meters)):
        return []
    listed = ranked(study, result.alerts)
    blocks = [Text(conclusion(listed), "conclusion"), *alert_table(listed, MAX_ROWS), coverage(result)]
    for alert, state in listed[:MAX_NAMED]:
        blocks += evidence(result, alert)[:1] if is_open(alert, state) else []
    blocks.append(Heading(_("Usage totals"), 2))
    for total in (total for total in result.totals if total.level == "all"):
        blocks += [monthly_table(result, total), *breakdown(result, total.unit, usual_month(result))]
    meter = usual_meter(result)
    blocks += [
        Heading(_("Meter gaps"), 2),
        Text(filling_conclusion(result, signed=True)),
        *warnings(result.problems),
        *(meter_chart(study, result, meter, gap) for gap in gaps_of(result, meter)[:1]),
        *gap_blocks(study, result, MAX_ROWS),
    ]
    if comparison := current_comparison(study, file.results.meter_comparison):
        blocks += comparison_blocks(comparison, signed=True)
    return blocks
