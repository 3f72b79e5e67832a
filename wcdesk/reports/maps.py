"""A kriged map with its uncertainty, its variogram, and the validation that chose its method."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from wcdesk.analysis.maps import geography
from wcdesk.analysis.maps.checks import Likeness, likeness, plain_rmse, usable_readings
from wcdesk.analysis.maps.covariance import semivariance
from wcdesk.model.language import N_, _, long_date
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.studies.maps import (
    METHOD_NAMES,
    Contest,
    MapStudy,
    Picture,
    Readings,
    SumMetric,
    Validation,
)
from wcdesk.model.value import Floats
from wcdesk.reports.document.blocks import (
    Block,
    Cell,
    Chart,
    Column,
    Details,
    Ink,
    Layer,
    Line,
    Points,
    Row,
    Surface,
    Table,
    Text,
)
from wcdesk.reports.document.figures import decimals_for

LAGS_DRAWN: dict[int, Ink] = {0: "estimate", 1: "second", 7: "third"}
MAX_NAMED = 12


def appendix(project: Project) -> list[Block]:
    return blocks(project.maps, project.included("discharge"), signed=True) if project.maps else []


def blocks(
    study: MapStudy, plants: Sequence[Node] = (), with_contest: bool = True, signed: bool = False
) -> list[Block]:
    """A stale result is left out."""
    picture, contest = study.current_picture, study.current_contest
    if picture is None:
        return []
    readings = usable_readings(study)[0]
    alike = likeness(readings, picture.validation.day)
    found: list[Block] = [Text(conclusion(readings, picture.validation, signed), "conclusion")]
    if not picture.validation.errors.any():
        return [*found, maps(study, picture, plants)[0]]
    found += [Text(str(problem), "warning") for problem in picture.problems]
    if not readings.system and any(plant.location for plant in plants):
        found.append(Text(str(geography.NO_SYSTEM), "warning"))
    found.append(Row(maps(study, picture, plants)))
    found.append(Row([_variogram(picture), *([_likeness_map(study, readings, alike)] if alike else [])]))
    if alike:
        found.append(_likeness_note(alike))
    if with_contest and contest and contest.validations:
        found += _contest(contest, picture.validation.method)
    return found


def _figure(value: float) -> str:
    return Column("", decimals_for(abs(value))).text(value)


def conclusion(readings: Readings, validation: Validation, signed: bool = False) -> str:
    """Korean ends a sentence one way on screen and another in a `signed` report."""
    values = readings.on(validation.day)
    if not validation.errors.any():
        message = N_("{quantity} is {value} at all {count} stations.")
    elif signed:
        message = N_(
            "{quantity} from {count} stations by {method}. "
            "RMSE at a station left out: {rmse} (plain mean: {plain})."
        )
    else:
        message = N_(
            "{quantity} from {count} stations was mapped by {method}. "
            "At a station left out it misses by {rmse} (RMSE), and the plain mean by {plain}."
        )
    text = _(
        message,
        value=_figure(np.nanmax(values)),
        quantity=readings.quantity,
        count=len(validation.errors),
        method=_(METHOD_NAMES[validation.method]),
        rmse=_figure(validation.rmse),
        plain=_figure(plain_rmse(values)),
    )
    return f"{long_date(validation.day)}: {text}" if validation.day else text


def _boundary(study: MapStudy, readings: Readings) -> list[Layer]:
    return [Line(*geography.outline_in(study.boundary, readings.system))] if study.boundary else []


def _surface(picture: Picture, values: Floats, quantity: str) -> Surface:
    """One value everywhere is named in the legend, since a colour bar would invent a range."""
    if (highest := np.nanmax(values)) == np.nanmin(values):
        return Surface(picture.x, picture.y, values * 0, classes=[f"{quantity} {_figure(highest)}"])
    return Surface(picture.x, picture.y, values, quantity)


def maps(study: MapStudy, picture: Picture, plants: Sequence[Node] = (), height: float = 1.3) -> list[Chart]:
    """The estimate, and its standard error."""
    readings, day = usable_readings(study)[0], picture.validation.day
    reporting = np.flatnonzero(~np.isnan(readings.on(day)))
    stations = readings.stations.only(reporting)
    names = [readings.names[index] for index in reporting] if len(reporting) <= MAX_NAMED else []
    marks = [*_boundary(study, readings), Points(stations.x, stations.y, _("Stations"), names=names)]
    if readings.system and (placed := [plant for plant in plants if plant.location]):
        longitude, latitude = np.array([plant.location for plant in placed]).T
        x, y = geography.projected(longitude, latitude, readings.system)
        near = np.flatnonzero(geography.near_stations(x, y, readings.stations))
        names = [placed[index].name for index in near] if len(near) <= MAX_NAMED else []
        marks.append(Points(x[near], y[near], _("Sewage plants"), "alert", names))
    titles = _("Estimate"), _("Uncertainty (standard error)")
    return [
        Chart(
            f"{title}, {long_date(day)}" if day else title,
            [_surface(picture, values, readings.quantity), *marks],
            map=True,
            height=height,
        )
        for title, values in zip(titles, (picture.estimate, picture.sd), strict=True)
    ]


def _variogram(picture: Picture) -> Chart:
    sample, model = picture.sample, picture.validation.variogram
    along = np.linspace(1e-6, 1, 80) * sample.distance.max()
    layers: list[Layer] = []
    for lag, ink in LAGS_DRAWN.items():
        if (rows := sample.lag == lag).any():
            name = _("Lag {days} d", days=lag) if isinstance(model, SumMetric) else _("Fitted model")
            layers.append(Points(sample.distance[rows] / 1000, sample.gamma[rows], ink=ink))
            layers.append(Line(along / 1000, semivariance(model, along, np.full(1, lag)), name, ink))
    return Chart(_("Variogram"), layers, _("Distance (km)"), _("Semivariance"))


def _likeness_map(study: MapStudy, readings: Readings, alike: Likeness) -> Chart:
    same, opposite = readings.stations.only(alike.local >= 0), readings.stations.only(alike.local < 0)
    layers = [
        *_boundary(study, readings),
        Points(same.x, same.y, _("Like the day before"), "estimate"),
        Points(opposite.x, opposite.y, _("Reversed"), "alert"),
    ]
    return Chart(_("Local correlation with the day before"), layers, map=True)


def _likeness_note(alike: Likeness) -> Text:
    text = _(
        "Correlation with the day before: {overall}. It is negative at {count} stations (lowest {lowest}).",
        overall=f"{alike.overall:z.2f}",
        count=int((alike.local < 0).sum()),
        lowest=f"{np.nanmin(alike.local):z.2f}",
    )
    if alike.misleading:
        return Text(text + " " + _("The pattern has changed, so space-time kriging may mislead."), "warning")
    return Text(text, "note")


def _contest(contest: Contest, mapped: str) -> list[Block]:
    days = list(dict.fromkeys(found.day for found in contest.validations))
    rmse = {(found.method, found.day): found.rmse for found in contest.validations}
    methods = [method for method in METHOD_NAMES if any((method, day) in rmse for day in days)]
    decimals = decimals_for(min(rmse.values()))
    columns = [Column(_("Method")), *(Column(long_date(day) if day else "RMSE", decimals) for day in days)]
    rows: list[list[Cell]] = [[_(METHOD_NAMES[m]), *(rmse.get((m, day)) for day in days)] for m in methods]
    strong = frozenset(row for row, method in enumerate(methods) if method == mapped)
    note = _(
        "Each station was estimated with all of its readings left out, and with the trend and the variogram "
        "fitted without it. Ordinary kriging is kept unless another method is clearly better."
    )
    return [
        Table(_("RMSE with one station left out"), columns, rows, strong_rows=strong),
        Text(note, "note"),
        *(Text(str(problem), "note") for problem in contest.problems),
        Details(_("Variogram parameters"), [_parameters(contest, day) for day in days]),
    ]


def _parameters(contest: Contest, day: date | None) -> Table:
    words = {
        "degree": _("degree"),
        "leaf": _("leaf size"),
        "share": _("share of inputs"),
        "depth": _("depth"),
        "trees": _("trees"),
    }
    rows: list[list[Cell]] = []
    validations = [found for found in contest.validations if found.day == day and found.method != "mean"]
    for found in validations:
        model, name = found.variogram, found.method.upper()
        space = model.space if isinstance(model, SumMetric) else model
        tuning = ", ".join(f"{words[key]} {value:g}" for key, value in found.tuning.items())
        rows.append([name, _("Space (m)"), model.nugget, space.sill, space.range, tuning])
        if isinstance(model, SumMetric):
            pace = _("1 day = {metres} m", metres=f"{model.metres_per_day:,.0f}")
            rows.append([name, _("Time (days)"), None, model.time.sill, model.time.range, ""])
            rows.append([name, _("Joint (m)"), None, model.joint.sill, model.joint.range, pace])
    decimals = decimals_for(min((found.rmse for found in validations), default=1) ** 2) + 1
    columns = [Column(_("Method")), Column(_("Component")), Column(_("Nugget"), decimals)]
    columns += [
        Column(_("Partial sill"), decimals),
        Column(_("Variogram range"), 1),
        Column(_("Fitted settings")),
    ]
    return Table(long_date(day) if day else "", columns, rows)


def estimate_table(
    readings: Readings, xy: Floats, estimate: Floats, sd: Floats, validation: Validation
) -> pd.DataFrame:
    table = pd.DataFrame({"x": xy[:, 0], "y": xy[:, 1], "estimate": estimate, "sd": sd})
    if readings.system:
        table["lon"], table["lat"] = np.round(geography.in_degrees(xy[:, 0], xy[:, 1], readings.system), 7)
    return table.assign(**({"date": validation.day} if validation.day else {}), method=validation.method)


def grid_table(readings: Readings, picture: Picture) -> pd.DataFrame:
    inside = ~np.isnan(picture.estimate)
    cells = np.stack(np.meshgrid(picture.x, picture.y), axis=-1)[inside]
    return estimate_table(readings, cells, picture.estimate[inside], picture.sd[inside], picture.validation)


def score_table(contest: Contest) -> pd.DataFrame:
    rows = []
    for found in contest.validations:
        model = found.variogram
        space = model.space if isinstance(model, SumMetric) else model
        row = {"method": found.method, "date": found.day, "rmse": found.rmse, "stations": len(found.errors)}
        row |= {"nugget": model.nugget, "sill": space.sill, "range": space.range}
        if isinstance(model, SumMetric):
            row |= {"time_sill": model.time.sill, "time_range": model.time.range}
            row |= {"joint_sill": model.joint.sill, "joint_range": model.joint.range}
            row |= {"metres_per_day": model.metres_per_day}
        rows.append({**row, **found.tuning})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["method", "date", "rmse"])
