"""The record of issued forecasts and how they did."""

from collections.abc import Sequence

from wcdesk.analysis.return_flow.issuing import Scorer, standing
from wcdesk.model.issued import Issue
from wcdesk.model.language import _, short_date
from wcdesk.reports.document.blocks import Cell, Column, Table


def history_table(issued: Sequence[Issue], scorer: Scorer) -> Table:
    """Newest first. The scores are the total's."""
    columns = [
        Column(_("No.")),
        Column(_("Issued on")),
        Column(_("Forecast period")),
        Column(_("Mean total (㎥/d)")),
        Column(_("Days measured")),
        Column(_("Mean error (%)"), 1),
        Column(_("Days within range")),
        Column(_("Remark")),
    ]
    in_force = {id(issue) for issue in standing(issued)}
    rows: list[list[Cell]] = []
    for issue in issued:
        did, days = scorer.total(issue), issue.total
        period = f"{short_date(days[0].day)} ~ {short_date(days[-1].day)}"
        mean = sum(day.expected for day in days) / len(days)
        remark = "" if id(issue) in in_force else _("Replaced by another for these days")
        remark = remark or ("" if issue.number else _("Not printed or saved"))
        inside = did.inside if did.days else None
        rows.append([issue.number, issue.issued_on, period, mean, did.days, did.wmape, inside, remark])
    return Table(_("Issued forecasts"), columns, rows[::-1])


def scores_table(issue: Issue, scorer: Scorer) -> Table:
    columns = [
        Column(_("Plant")),
        Column(_("Data cut-off")),
        Column(_("Days measured")),
        Column(_("Mean error (%)"), 1),
        Column(_("Error in the backtest (%)"), 1),
        Column(_("Days within range")),
    ]
    rows: list[list[Cell]] = []
    for plant in issue.plants:
        did = scorer.plant(plant)
        inside = did.inside if did.days else None
        rows.append([plant.name, plant.cutoff, did.days, did.wmape, plant.backtest_wmape, inside])
    return Table("", columns, rows)
