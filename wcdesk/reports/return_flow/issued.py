"""The record of issued forecasts and how they did."""

from collections.abc import Sequence

from wcdesk.analysis.return_flow.issuing import Scorer, standing
from wcdesk.model.issued import Issue
from wcdesk.model.language import _, date_span, short_date
from wcdesk.reports.document.blocks import Column, Table, tabulate


def history_table(issued: Sequence[Issue], scorer: Scorer) -> Table:
    """Newest first. The scores are the total's."""
    in_force = {id(issue) for issue in standing(issued)}

    def remark(issue: Issue) -> str:
        if id(issue) not in in_force:
            return _("Replaced by another for these days")
        return "" if issue.number else _("Not printed or saved")

    scores = {id(issue): scorer.total(issue) for issue in issued}
    return tabulate(
        _("Issued forecasts"),
        reversed(issued),
        (_("No."), lambda issue: issue.number),
        (_("Issued on"), lambda issue: issue.issued_on),
        (_("Forecast period"), lambda issue: date_span(issue.total[0].day, issue.total[-1].day, short_date)),
        (_("Mean total (㎥/d)"), lambda issue: sum(day.expected for day in issue.total) / len(issue.total)),
        (_("Days measured"), lambda issue: scores[id(issue)].days),
        (Column(_("Mean error (%)"), 1), lambda issue: scores[id(issue)].wmape),
        (_("Days within range"), lambda issue: scores[id(issue)].inside if scores[id(issue)].days else None),
        (_("Remark"), remark),
    )


def scores_table(issue: Issue, scorer: Scorer) -> Table:
    scores = {plant.id: scorer.plant(plant) for plant in issue.plants}
    return tabulate(
        "",
        issue.plants,
        (_("Plant"), lambda plant: plant.name),
        (_("Data cut-off"), lambda plant: plant.cutoff),
        (_("Days measured"), lambda plant: scores[plant.id].days),
        (Column(_("Mean error (%)"), 1), lambda plant: scores[plant.id].wmape),
        (Column(_("Error in the backtest (%)"), 1), lambda plant: plant.backtest_wmape),
        (_("Days within range"), lambda plant: scores[plant.id].inside if scores[plant.id].days else None),
    )
