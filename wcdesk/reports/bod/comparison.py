"""The methods side by side, and what each has learnt."""

import numpy as np
import pandas as pd

from wcdesk.analysis.stats.neural import NO_TORCH
from wcdesk.model.language import _, long_date
from wcdesk.model.studies.bod import ESTIMATOR_NAMES, PROTOCOL_NAMES, BodComparison, EstimatorScore
from wcdesk.reports.document.blocks import Block, Chart, Column, Details, Line, Points, Table, Text, in_pairs
from wcdesk.reports.document.figures import number


def _learnt(score: EstimatorScore) -> str:
    match score.model.removesuffix("_lags"), score.sizes:
        case "ratio", (ratio,):
            return f"{ratio:.3f} × {score.terms[0]}"
        case "pca", (count,):
            return _("{count} components", count=int(count))
        case "dnn", (layers, width, epochs):
            sizes = {"layers": int(layers), "width": int(width), "epochs": int(epochs)}
            return _("hidden layers {layers}, width {width}, epochs {epochs}", **sizes)
    return ", ".join(score.terms)


def comparison_blocks(comparison: BodComparison, signed: bool = False) -> list[Block]:
    scores = comparison.scores
    columns = [Column(_("Method")), Column("RMSE (mg/L)", 1), Column("R²", 3), Column(_("Adjusted R²"), 3)]
    rows = [(_(ESTIMATOR_NAMES[s.model]), s.rmse, s.r2, s.adjusted_r2) for s in scores]
    best = frozenset({int(np.argmin([score.rmse for score in scores]))})
    title = _("Methods compared: {protocol}", protocol=_(PROTOCOL_NAMES[comparison.protocol]))
    ends = np.array([comparison.observed.min(), comparison.observed.max()])
    charts = [
        Chart(
            _(ESTIMATOR_NAMES[score.model]),
            [Points(comparison.observed, score.estimates, ink="estimate"), Line(ends, ends)],
            _("Laboratory BOD"),
            _("Estimated BOD"),
            height=0.8,
        )
        for score in scores
    ]
    learnt = [Text(f"{_(ESTIMATOR_NAMES[s.model])}: {_learnt(s)}", "subpoint") for s in scores if _learnt(s)]
    plots = in_pairs(charts)
    regressions = [score for score in scores if score.coefficients]
    equations = [_coefficients(regressions)] if regressions else []
    equations += [_explained(score) for score in scores if score.explained]
    return [
        Table(title, columns, rows, strong_rows=best),
        Text(_protocol_note(comparison), "note"),
        *(Text(str(found), "warning") for found in comparison.problems if not signed or found != NO_TORCH),
        Details(_("Each method against the laboratory"), plots),
        Details(_("What each method has learnt"), [*learnt, *equations]),
    ]


def _protocol_note(comparison: BodComparison) -> str:
    if comparison.protocol == "paper":
        return _(
            "Scored on {count} samples drawn at random, with yesterday's BOD taken as known. "
            "Daily use is less accurate than this.",
            count=len(comparison.days),
        )
    return _(
        "Scored on the last {count} samples, from {day}. Only auto and the two-week mean keep "
        "learning from new results.",
        count=len(comparison.days),
        day=long_date(comparison.days[0]),
    )


def _coefficients(scores: list[EstimatorScore]) -> Table:
    slopes = [dict(zip(score.terms, score.coefficients[1:], strict=True)) for score in scores]
    terms = dict.fromkeys(term for own in slopes for term in own)

    def text(figure: float | None) -> str | None:
        """One column holds the slopes of flows, near 0.0001, and of phosphorus, near 10."""
        return None if figure is None else number(figure)

    rows = [[_("Intercept"), *(text(score.coefficients[0]) for score in scores)]]
    rows += [[term, *(text(own.get(term)) for own in slopes)] for term in terms]
    columns = [Column(_("Measurement")), *(Column(_(ESTIMATOR_NAMES[score.model])) for score in scores)]
    return Table(_("Regression coefficients: mg/L of BOD for one unit of each input"), columns, rows)


def _explained(score: EstimatorScore) -> Table:
    shares = 100 * np.array(score.explained[: int(score.sizes[0])])
    columns = [Column(_("Component")), Column(_("Share of variance"), 1), Column(_("Cumulative share"), 1)]
    rows = [(f"PC{at + 1}", share, shares[: at + 1].sum()) for at, share in enumerate(shares)]
    return Table(
        _("Explained variance: {method}", method=_(ESTIMATOR_NAMES[score.model])), columns, rows, "%"
    )


def score_table(comparison: BodComparison) -> pd.DataFrame:
    rows = [
        (s.model, s.rmse, s.adjusted_r2, s.r2, len(comparison.days), comparison.protocol, _learnt(s))
        for s in comparison.scores
    ]
    return pd.DataFrame(rows, columns=["model", "rmse", "adjusted_r2", "r2", "samples", "protocol", "learnt"])


def backtest_table(comparison: BodComparison) -> pd.DataFrame:
    shared = {"observed": comparison.observed, "protocol": comparison.protocol}
    return pd.concat(
        pd.DataFrame({"model": score.model, "date": comparison.days, "estimate": score.estimates, **shared})
        for score in comparison.scores
    )
