"""A kriged map with its uncertainty, its variogram, and the validation that chose its method."""

from datetime import date

import numpy as np

from wcdesk.analysis.maps.readings import map_digest
from wcdesk.model.language import N_, _, long_date
from wcdesk.model.project import ProjectFile
from wcdesk.model.staleness import current
from wcdesk.model.studies.maps import (
    METHOD_NAMES,
    CrossValidation,
    KrigedMap,
    SumMetric,
    Validation,
    plain_rmse,
)
from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import Block, Cell, Column, Details, Heading, Row, Table, Text
from wcdesk.reports.document.figures import decimals_for, number
from wcdesk.reports.maps import charts
from wcdesk.reports.maps.charts import figure

STEADY = 0.5
"""A lower correlation with the day before means that the pattern has changed."""
TUNING_NAMES = {
    "degree": N_("degree"),
    "leaf": N_("leaf size"),
    "share": N_("share of inputs"),
    "depth": N_("depth"),
    "trees": N_("trees"),
}


def appendix(file: ProjectFile) -> list[Block]:
    if (found := file.results.map) is None:
        return []
    if not current(found, map_digest(file.project)):
        return [Text(_("The map is out of date and is left out. Press Run on the Maps page."), "warning")]
    return blocks(found, file.results.map_methods, file.project.maps.limits.get(found.quantity), signed=True)


def blocks(
    found: KrigedMap, compared: CrossValidation | None, limit: float | None = None, signed: bool = False
) -> list[Block]:
    """Korean ends a sentence one way on screen and another in a `signed` report."""
    height = charts.FULL_PAGE if signed else charts.LARGE
    parts: list[Block] = [Text(conclusion(found, signed), "conclusion"), charts.estimate_map(found, height)]
    daily = [charts.daily_mean_chart(found)] if np.isfinite(found.daily_mean.values).sum() > 1 else []
    if not np.ptp(found.values):
        return [*parts, *daily]
    parts[1:1] = [Text(str(problem), "warning") for problem in found.problems]
    parts += daily
    if limit is not None:
        parts += [charts.chance_map(found, limit), Text(_limit_text(found, limit))]
    parts += [charts.uncertainty_map(found), Text(_accuracy_text(found), "note")]
    variogram = charts.variogram_chart(found)
    statistics: list[Block] = [variogram]
    if (local := found.local_correlation) is not None:
        statistics = [Row([variogram, charts.correlation_map(found, local)]), _correlation_note(local)]
    if compared and compared.validations:
        parts += _comparison(compared, found)
        statistics += [
            _parameters(compared, day) for day in dict.fromkeys(v.day for v in compared.validations)
        ]
    return [*parts, Details(_("Variogram and its parameters"), statistics)]


def conclusion(found: KrigedMap, signed: bool = False) -> str:
    estimates = found.grid.estimate[found.grid.inside]
    if not np.ptp(found.values):
        message = N_("{quantity} is {low} at all {count} stations.")
    elif signed:
        message = N_(
            "{quantity} from {count} stations: {low} to {high}, mean {mean}. Typical error away from "
            "the stations: {rmse}."
        )
    else:
        message = N_(
            "From {count} stations, {quantity} is estimated at {low} to {high}, with a mean of {mean}. "
            "Between stations the map is usually off by about {rmse}."
        )
    sizes = {"low": estimates.min(), "high": estimates.max(), "mean": estimates.mean()}
    sizes["rmse"] = found.validation.rmse
    figures = {name: figure(size, found.values) for name, size in sizes.items()}
    text = _(message, quantity=charts.quantity_label(found), count=len(found.values), **figures)
    return f"{charts.when(found)}: {text}" if found.day else text


def validation_text(values: Floats, validation: Validation) -> str:
    return _(
        "{method}: estimating each of {count} stations from the others gave a typical error (RMSE) "
        "of {rmse}. Their plain mean gives {plain}.",
        method=_(METHOD_NAMES[validation.method]),
        rmse=number(validation.rmse),
        count=validation.stations,
        plain=number(plain_rmse(values, validation)),
    )


def _accuracy_text(found: KrigedMap) -> str:
    validation = found.validation
    sentences = [validation_text(found.values, validation)]
    if validation.stations < len(found.values):
        sentences.append(_("Only the stations inside the boundary are scored."))
    if validation.coverage is not None:
        share = f"{100 * validation.coverage:.0f}"
        sentences.append(_("{share}% of the stations were within twice the uncertainty shown.", share=share))
    return " ".join(sentences)


def _limit_text(found: KrigedMap, limit: float) -> str:
    chances = charts.chance_above(found.grid.estimate, found.grid.sd, limit)[found.grid.inside]
    return _(
        "Above {limit}: {count} of {stations} stations, and about {share}% of the mapped area.",
        limit=f"{limit:,g}",
        count=int((found.values > limit).sum()),
        stations=len(found.values),
        share=f"{chances.mean():.0f}",
    )


def _correlation_note(local: Floats) -> Text:
    text = _(
        "Likeness to the day before's pattern: {overall} (1 is the same). {count} stations moved to"
        " the other side of the mean (lowest {lowest}).",
        overall=f"{np.nanmean(local):z.2f}",
        count=int((local < 0).sum()),
        lowest=f"{np.nanmin(local):z.2f}",
    )
    if np.nanmean(local) < STEADY:
        return Text(text + " " + _("The pattern has changed, so space-time kriging may mislead."), "warning")
    return Text(text, "note")


def _side_by_side(found: KrigedMap, compared: CrossValidation, day: date | None) -> list[Block]:
    """A column for each trend: in space above, and in space and time below."""
    rows = [at for at, each in enumerate(compared.validations) if each.day == day and each.method != "mean"]
    if len(rows) < 2:
        return []
    maps, levels = charts.method_maps(found, compared, rows)
    spatial = sum(not compared.validations[at].method.endswith("stk") for at in rows)
    note = _(
        "Each method with its RMSE. "
        "The colours run from {low} (lightest) to {high} (darkest) in steps of {step}.",
        low=f"{levels[0]:,g}",
        high=f"{levels[-1]:,g}",
        step=f"{levels[1] - levels[0]:,g}",
    )
    heading: list[Block] = [Heading(long_date(day), 2)] if day else []
    return [*heading, *(Row(part) for part in (maps[:spatial], maps[spatial:]) if part), Text(note, "note")]


def _comparison(compared: CrossValidation, shown: KrigedMap) -> list[Block]:
    days = list(dict.fromkeys(found.day for found in compared.validations))
    rmse = {(found.method, found.day): found.rmse for found in compared.validations}
    methods = [method for method in METHOD_NAMES if any((method, day) in rmse for day in days)]
    decimals = decimals_for(min(rmse.values()))
    columns = [Column(_("Method")), *(Column(long_date(day) if day else "RMSE", decimals) for day in days)]
    rows: list[list[Cell]] = [[_(METHOD_NAMES[m]), *(rmse.get((m, day)) for day in days)] for m in methods]
    strong = frozenset(row for row, method in enumerate(methods) if method == shown.validation.method)
    note = _(
        "Each station was estimated from the other stations alone. Ordinary kriging is kept unless "
        "another method is clearly better."
    )
    previews = (
        [block for day in days for block in _side_by_side(shown, compared, day)] if compared.previews else []
    )
    return [
        Table(_("RMSE with one station left out"), columns, rows, strong_rows=strong),
        Text(note, "note"),
        *(Text(str(problem), "note") for problem in compared.problems),
        *([Details(_("The methods side by side"), previews)] if previews else []),
    ]


def _parameters(compared: CrossValidation, day: date | None) -> Table:
    rows: list[list[Cell]] = []
    validations = [found for found in compared.validations if found.day == day and found.method != "mean"]
    for found in validations:
        model, name = found.variogram, found.method.upper()
        space = model.space if isinstance(model, SumMetric) else model
        tuning = ", ".join(f"{_(TUNING_NAMES[key])} {value:g}" for key, value in found.tuning.items())
        rows.append([name, _("Space (m)"), model.nugget, space.sill, space.range, tuning])
        if isinstance(model, SumMetric):
            pace = _("1 day = {metres} m", metres=f"{model.metres_per_day:,.0f}")
            rows.append([name, _("Time (days)"), None, model.time.sill, model.time.range, ""])
            rows.append([name, _("Joint (m)"), None, model.joint.sill, model.joint.range, pace])
    decimals = decimals_for(min((found.rmse for found in validations), default=1) ** 2) + 1
    columns = [Column(_("Method")), Column(_("Component")), Column(_("Nugget"), decimals)]
    columns += [Column(_("Partial sill"), decimals), Column(_("Variogram range"), 1)]
    columns.append(Column(_("Fitted settings")))
    return Table(long_date(day) if day else "", columns, rows)
