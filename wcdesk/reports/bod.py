"""Estimated BOD: the latest days, how far the estimates can be trusted, and the data behind them."""

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.estimates import DayEstimate, current_estimates, day_of, estimated_days, loads
from wcdesk.analysis.bod.log import PlantLog, log_of, name_of, sampled_plants
from wcdesk.analysis.stats.neural import NO_TORCH
from wcdesk.model.language import N_, _, long_date
from wcdesk.model.project import ProjectFile
from wcdesk.model.staleness import current
from wcdesk.model.studies.bod import (
    ESTIMATOR_NAMES,
    PROTOCOL_NAMES,
    BodComparison,
    BodEstimates,
    EstimatorScore,
)
from wcdesk.reports.document.blocks import (
    Band,
    Bars,
    Block,
    Cell,
    Chart,
    Column,
    Details,
    Heading,
    Layer,
    Level,
    Line,
    Points,
    Row,
    Table,
    Text,
)
from wcdesk.reports.document.long_lists import warnings

DAYS_LISTED, DAYS_DRAWN = 7, 60


def appendix(file: ProjectFile) -> list[Block]:
    logs = [log_of(file.project, plant) for plant in sampled_plants(file.project)]
    sections = [(Heading(log.plant.name), blocks(file, log, signed=True)) for log in logs]
    return [block for heading, section in sections if section for block in (heading, *section)]


def blocks(file: ProjectFile, log: PlantLog, signed: bool = False) -> list[Block]:
    """A stale result is left out."""
    if not (estimates := current_estimates(file, log)):
        return []
    if not len(estimates.estimate):
        return warnings(estimates.problems)
    found = _latest(log, estimates, signed)
    if comparison := current(file.results.bod_comparisons.get(log.plant.id), log.comparison_digest):
        found += _comparison(comparison, signed)
    return [*found, _description(log)]


def conclusion(day: DayEstimate, signed: bool = False) -> str:
    """Korean ends a sentence one way on screen and another in a `signed` report."""
    figure = Column("", 0 if day.estimate >= 20 else 1).text
    figures = {key: figure(getattr(day, key)) for key in ("estimate", "lower", "upper", "load")}
    if signed:
        bod = N_("{day}: estimated BOD {estimate} mg/L (95% range {lower} to {upper}).")
        load = N_("Estimated load {load} kg/d.")
    else:
        bod = N_("On {day} the estimated BOD is {estimate} mg/L (95% range {lower} to {upper}).")
        load = N_("The estimated load is {load} kg/d.")
    said = [bod] if day.load is None else [bod, load]
    return " ".join(_(message, day=long_date(day.day), **figures) for message in said)


def _latest(log: PlantLog, estimates: BodEstimates, signed: bool) -> list[Block]:
    dates = estimated_days(estimates)
    days = [day_of(log, estimates, day) for day in reversed(dates[-DAYS_LISTED:])]
    drawn = np.array(dates[-DAYS_DRAWN:], dtype="datetime64[D]")
    rows = (drawn - np.datetime64(estimates.estimate.start)).astype(int)
    measured = log.target.window(estimates.estimate.start, len(estimates.estimate))
    layers: list[Layer] = [
        Band(drawn, estimates.lower.values[rows], estimates.upper.values[rows], _("95% range")),
        Line(drawn, estimates.estimate.values[rows], _("Estimated BOD"), "estimate"),
        Points(drawn, measured[rows], _("Laboratory BOD")),
    ]
    if design := log.settings.design_bod:
        layers.append(Level(design, _("Design value")))
    return [
        Text(conclusion(days[0], signed), "conclusion"),
        *(Text(str(caution), "warning") for caution in (*days[0].cautions, *estimates.problems)),
        Chart(_("Estimated and laboratory BOD"), layers, y_label="mg/L", height=0.85),
        _day_table(days, bool(log.flow)),
        Text(_accuracy(log, estimates, measured), "note"),
    ]


def _day_table(days: list[DayEstimate], with_load: bool) -> Table:
    headings = _("Estimated BOD"), _("95% low"), _("95% high"), _("Laboratory BOD")
    columns = [Column(_("Date")), *(Column(heading, 1) for heading in headings)]
    columns += [Column(_("Estimated load (kg/d)"))] * with_load + [Column(_("Caution"))]
    words = {
        "bod-above-design": _("Above design"),
        "bod-near-design": _("Near design"),
        "bod-outside": _("Unusual input"),
        "bod-absent": _("Input missing"),
        "bod-old": _("No recent result"),
    }
    rows: list[list[Cell]] = [
        [
            *(day.day, day.estimate, day.lower, day.upper, day.measured),
            *[day.load] * with_load,
            ", ".join(dict.fromkeys(words[caution.code] for caution in day.cautions)),
        ]
        for day in days
    ]
    return Table(_("The latest days"), columns, rows, "mg/L", frozenset({0}))


def _accuracy(log: PlantLog, estimates: BodEstimates, measured: np.ndarray) -> str:
    error = estimates.estimate.values - measured
    scored = (estimates.estimate.days >= np.datetime64(estimates.scored_from)) & ~np.isnan(error)
    inside = (estimates.lower.values <= measured) & (measured <= estimates.upper.values)
    return _(
        "These are estimates, not laboratory results, and use only results at least {days} days old. "
        "On the last {count} samples their RMSE was {rmse} mg/L and the range held {share}% of the results.",
        days=log.settings.lab_days,
        count=f"{scored.sum():,}",
        rmse=f"{np.sqrt(np.mean(error[scored] ** 2)):,.1f}",
        share=f"{100 * inside[scored].mean():.0f}",
    )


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


def _comparison(comparison: BodComparison, signed: bool) -> list[Block]:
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
    plots = [Row(charts[start : start + 2]) for start in range(0, len(charts), 2)]
    return [
        Table(title, columns, rows, strong_rows=best),
        Text(_protocol_note(comparison), "note"),
        *(Text(str(found), "warning") for found in comparison.problems if not signed or found != NO_TORCH),
        Details(_("Each method against the laboratory"), [*plots, *learnt]),
    ]


def _protocol_note(comparison: BodComparison) -> str:
    if comparison.protocol == "paper":
        return _(
            "Scored on {count} samples drawn at random, with yesterday's BOD taken as known. "
            "Daily use is less accurate than this.",
            count=len(comparison.days),
        )
    return _(
        "Scored on the last {count} samples, from {day}. Only auto goes on learning from new results.",
        count=len(comparison.days),
        day=long_date(comparison.days[0]),
    )


def _description(log: PlantLog) -> Details:
    target, keys = name_of(log.settings.target), (log.settings.target, *log.inputs)
    data = pd.DataFrame({name_of(k): log.series[k].window(log.target.start, len(log.target)) for k in keys})
    summary = data.describe().loc[["count", "mean", "std", "min", "50%", "max"]].T
    headings = _("Mean"), _("Standard deviation"), _("Minimum"), _("Median"), _("Maximum")
    columns = [Column(_("Measurement")), Column(_("Samples")), *(Column(heading, 2) for heading in headings)]
    counts, edges = np.histogram(data[target].dropna(), bins=20)
    bars = Bars((edges[:-1] + edges[1:]) / 2, counts, ink="estimate")
    correlations = data.corr()
    # Beyond the columns that fit on a page, the inputs closest to BOD come first.
    closest = set(correlations[target].abs().nlargest(9).index)
    across = [name for name in data if name in closest]
    return Details(
        _("Statistics of the samples"),
        [
            Table(_("Summary statistics"), columns, list(summary.itertuples())),
            Chart(_("Histogram of laboratory BOD"), [bars], "mg/L", _("Samples"), height=0.7),
            Table(
                _("Pearson correlation"),
                [Column(_("Measurement")), *(Column(name, 2) for name in across)],
                list(correlations[across].itertuples()),
            ),
        ],
    )


def estimate_table(log: PlantLog, estimates: BodEstimates) -> pd.DataFrame:
    """Every day's estimate, as it would have been given on the day."""
    start, length = estimates.estimate.start, len(estimates.estimate)
    table = {
        "date": estimates.estimate.days,
        "estimate": estimates.estimate.values,
        "lower95": estimates.lower.values,
        "upper95": estimates.upper.values,
        "estimated_load_kg_d": loads(log, estimates).values,
        "measured": log.target.window(start, length),
    }
    return pd.DataFrame(table).dropna(subset="estimate")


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
