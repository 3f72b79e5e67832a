"""One forecaster up close: its past forecasts, its errors and what it learned."""

from collections.abc import Sequence

import numpy as np

from wcdesk.model.language import _
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import PAPER_MODELS
from wcdesk.model.studies.diagnostics import SEASON, SIGNIFICANCE
from wcdesk.model.studies.forecast import Backtest, Insight, ModelResult, PlantStudy, Term
from wcdesk.reports.document.blocks import (
    Band,
    Bars,
    Block,
    Chart,
    Column,
    Layer,
    Line,
    Row,
    Table,
    Text,
    histogram,
    in_pairs,
)
from wcdesk.reports.return_flow.comparison import INKS
from wcdesk.reports.return_flow.diagnostics import correlogram
from wcdesk.reports.return_flow.words import model_name, node_name, p_cell

CHARTED_IMPORTANCES = 8
CLOSE_UP_DAYS = 60


def _aligned(backtest: Backtest, observed: DailySeries, lead: int) -> DailySeries:
    """What was then measured, for each origin whose target day has passed."""
    first, origins = after(backtest.first_origin, lead), len(backtest.forecast)
    return DailySeries(start=first, values=observed.window(first, origins - lead))


def backtest_blocks(backtest: Backtest, observed: DailySeries, lead: int) -> list[Block]:
    seen = _aligned(backtest, observed, lead)
    days, scored = seen.days, slice(len(seen))
    layers: list[Layer] = [
        Line(days, seen.values, _("Observed")),
        Line(days, backtest.forecast[scored, lead - 1], _("Forecast value"), "estimate"),
    ]
    title = _("Observed against the forecast made {lead} d earlier", lead=lead)
    if backtest.bounds is None:
        note = _(
            "A weekly run or a saved project keeps only the last 90 days of test forecasts, without "
            "their ranges. The scores still cover the whole test."
        )
        return [Chart(title, layers, y_label=_("㎥/d")), Text(note, "note")]
    lower, upper = backtest.bounds[:2, scored, lead - 1]
    return [Chart(title, [*layers, Band(days, lower, upper, _("80% range"))], y_label=_("㎥/d"))]


def all_models_blocks(study: PlantStudy, observed: DailySeries) -> list[Block]:
    """The five compared models one day ahead. A plant that was too new for them shows those it has."""
    names = [name for name in PAPER_MODELS if name in study.models] or list(study.models)
    forecasts = {name: study.models[name].backtest.day_ahead for name in names}
    first = min(series.start for series in forecasts.values())
    length = max(len(series) for series in forecasts.values()) - 1  # The last is for a day still to come.

    def chart(title: str, days: int) -> Chart:
        start = after(first, length - days)
        seen = DailySeries(start=start, values=observed.window(start, days))
        layers = [
            Line(seen.days, series.window(start, days), model_name(name), ink)
            for (name, series), ink in zip(forecasts.items(), INKS, strict=False)
        ]
        return Chart(title, [*layers, Line(seen.days, seen.values, _("Observed"))], y_label=_("㎥/d"))

    blocks: list[Block] = [chart(_("Observed against each model's forecast of the day before"), length)]
    if length > 2 * CLOSE_UP_DAYS:
        blocks.append(chart(_("The last {days} days of the test", days=CLOSE_UP_DAYS), CLOSE_UP_DAYS))
    return blocks


def _residual_tests(model: ModelResult) -> Table:
    related = _("No pattern is left in the errors."), _("One day's error is related to the next.")
    shaped = (
        _("The errors are bell-shaped."),
        _("The errors are not bell-shaped. The ranges allow for that."),
    )
    tests = ("Ljung-Box", model.ljung_box_p, *related), ("Jarque-Bera", model.jarque_bera_p, *shaped)
    undefined = _("Undefined: too few errors, or they never vary.")
    rows = [
        (name, p_cell(p), undefined if p is None else passed if p >= SIGNIFICANCE else failed)
        for name, p, passed, failed in tests
    ]
    columns = [Column(_("Statistical test")), Column(_("p-value"), 3), Column(_("Meaning"))]
    return Table(_("Tests of the errors one day ahead"), columns, rows)


def residual_blocks(model: ModelResult, observed: DailySeries) -> list[Block]:
    """At lead 1 only, because errors further ahead overlap."""
    seen = _aligned(model.backtest, observed, 1)
    errors = model.backtest.forecast[: len(seen), 0] - seen.values
    known = errors[~np.isnan(errors)]
    if len(known) <= 2 * SEASON or not np.ptp(known):
        return [_residual_tests(model)]
    centred = np.nan_to_num(errors - known.mean())
    products = np.array([centred[lag:] @ centred[: len(centred) - lag] for lag in range(2 * SEASON + 1)])
    charts = [
        Chart(_("Forecast minus observed"), [Line(seen.days, errors)], y_label=_("㎥/d"), height=0.85),
        Chart(_("Spread of the errors"), [histogram(known, 30)], _("㎥/d"), _("Number of days"), height=0.85),
        correlogram(_("Autocorrelation of the errors"), products / products[0], len(known)),
    ]
    return [_residual_tests(model), Row(charts)]


def _named(project: Project, terms: Sequence[Term]) -> list[tuple[str, float]]:
    return [(_(term.name, node=node_name(project, term.node), lag=term.lag), term.value) for term in terms]


def _impulse_chart(project: Project, node_id: str, response: Sequence[float]) -> Chart:
    rain = any(node.id == node_id and node.role == "rain" for node in project.nodes)
    return Chart(
        _("Impulse response: {node}", node=node_name(project, node_id)),
        [Bars(np.arange(len(response)), np.array(response), ink="rain" if rain else "estimate")],
        _("Days later"),
        _("㎥ discharged per mm of rain") if rain else _("㎥ discharged per ㎥ supplied"),
        height=0.8,
    )


def insight_blocks(project: Project, insight: Insight) -> list[Block]:
    impulses = [_impulse_chart(project, *pair) for pair in insight.impulses.items()]
    blocks: list[Block] = [*in_pairs(impulses)]
    if insight.coefficients:
        columns = [Column(_("Term")), Column(_("Coefficient"), 3)]
        blocks.append(Table(_("Coefficients"), columns, _named(project, insight.coefficients)))
    if insight.importances:
        shares = [(name, 100 * share) for name, share in _named(project, insight.importances)]
        shares.sort(key=lambda pair: -pair[1])
        names, values = zip(*shares[:CHARTED_IMPORTANCES], strict=True)
        bars = Bars(np.arange(len(names)), np.array(values), ink="estimate")
        blocks.append(
            Chart(_("What the model relies on most"), [bars], y_label="%", x_names=names, height=0.8)
        )
        blocks.append(Table("", [Column(_("Term")), Column(_("Importance (%)"), 1)], shares))
    return blocks or [Text(_("This model has no coefficients or importances to show."), "note")]
