"""Meter, weather and group files, brought to hours."""

import re
from pathlib import Path

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.mapping import Measure
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.studies.meters import Element, Meter, MeterStudy, Weather
from wcdesk.model.value import Floats
from wcdesk.storage.importing.cells.words import bare, folded, near_names
from wcdesk.storage.importing.layout.plain_table import read_table
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.conversion import guess_measure

HOUR = 3600
CLOCK_SLACK = 300  # Seconds by which a logger may stamp the hour early.
MAX_HOURS, MAX_CELLS = 10 * 8784, 20_000_000
ELEMENTS: dict[Element, str] = {
    "temperature": r"기온|온도|(?<![a-z])(?:air)?temp(?:erature)?(?![a-z])|°[cf]",
    "rain": r"강수량|강우량|(?<![a-z])(?:rain(?:fall)?|precip(?:itation)?)(?![a-z])",
    "humidity": r"습도|humidity",
}


def _element(series: Series) -> Element | None:
    words = folded(f"{series.name}|{series.unit}".replace("_", "|").replace(" ", "|"))
    return next((element for element, pattern in ELEMENTS.items() if re.search(pattern, words)), None)


def _interval(series: Series) -> int:
    """In seconds. The short steps count, since a dropped reading is often a dropped row."""
    steps = np.diff(series.times).astype(int)
    return int(np.quantile(steps, 0.25, method="lower")) if steps.size else HOUR


def _measure(series: Series) -> Measure:
    steps = np.diff(series.values[np.isfinite(series.values)])
    if len(steps) >= 48 and (steps >= 0).mean() > 0.98 and (steps > 0).mean() > 0.5:
        return "counter"
    return guess_measure(series, "metered")


def _to_hours(series: Series, measure: Measure) -> tuple[np.ndarray, Floats, int]:
    """Hours since 1970, their values, and how many readings make one."""
    seconds, values = series.times.astype(int), series.values
    parts = max(round(HOUR / _interval(series)), 1)
    if measure == "counter" and parts > 1:
        on_the_hour = (seconds + HOUR // parts // 2) % HOUR < HOUR // parts
        seconds, values, parts = seconds[on_the_hour] + HOUR // parts // 2, values[on_the_hour], 1
    late = parts > 1 and _ends_intervals(series)
    hours, index = np.unique(
        (seconds + (CLOCK_SLACK if parts == 1 else (HOUR - 1) * late)) // HOUR, return_inverse=True
    )
    counts, sums = np.bincount(index, np.isfinite(values)), np.bincount(index, np.nan_to_num(values))
    means = sums / np.where(counts, counts, np.nan)
    if measure == "amount" and parts > 1:
        return hours, np.where(counts >= parts, sums, np.nan), parts
    return hours, np.where(2 * counts >= parts, means, np.nan), parts


def _ends_intervals(series: Series) -> bool:
    first, last = series.times[[0, -1]].astype(int) % (24 * HOUR)
    return series.ending or (first == _interval(series) and last == 0)


def _laid_out(hours: np.ndarray, values: Floats, first: int, count: int) -> Floats:
    laid, inside = np.full(count, np.nan), (hours >= first) & (hours < first + count)
    laid[hours[inside] - first] = values[inside]
    return laid


def _span(hours: list[np.ndarray], file: str) -> tuple[int, int]:
    first, last = min(int(each[0]) for each in hours), max(int(each[-1]) for each in hours)
    if last - first >= MAX_HOURS or (last - first) * len(hours) > MAX_CELLS:
        message = N_(
            "The readings run from {first} to {last}, which is over the limit of 10 years or 20 million "
            "meter-hours. Look for a mistyped date, or split the file."
        )
        days = {"first": np.datetime64(first // 24, "D"), "last": np.datetime64(last // 24, "D")}
        raise refusal("meters-too-long", message, file=file, **days)
    return first, last - first + 1


def read_meters(
    study: MeterStudy, path: Path, measure: Measure | None = None
) -> tuple[MeterStudy, list[Problem]]:
    """The study with this file's meters in place of its own. Weather columns are taken as weather."""
    reading = read_file(path)
    problems = doubtful(reading.skipped)
    weather = {series: element for series in reading.series if (element := _element(series))}
    if len(weather) == len(reading.series):
        weather = {}
    message = N_("{name} was taken as weather, not as a meter.")
    problems += [problem("meter-weather", message, name=series.name) for series in weather]
    kinds = {series: measure or _measure(series) for series in reading.series if series not in weather}
    hours = {series: _to_hours(series, kind) for series, kind in kinds.items()}
    hours = {series: found for series, found in hours.items() if len(found[0])}
    hourly = [series for series in hours if _interval(series) <= HOUR + CLOCK_SLACK]
    if not hourly:
        message = N_("The file has no readings by the hour or the quarter hour. Load an hourly meter file.")
        raise refusal("not-hourly", message, file=path.name)
    first, count = _span([hours[series][0] for series in hourly], path.name)
    meters = {
        series: Meter(
            name=series.name,
            unit=series.unit,
            measure=kinds[series],
            values=_laid_out(*hours[series][:2], first, count),
            parts=hours[series][2],
            ending=_ends_intervals(series),
        )
        for series in hours
    }
    problems += _pair_totals(meters)
    message = N_("{meter} was left out: it is not read every hour.")
    problems += [problem("not-hourly", message, meter=s.name) for s in meters if s not in hourly]
    study = study.but(
        source=path.name,
        start=np.datetime64(first * HOUR, "s").item(),
        meters=[meter for series, meter in meters.items() if series in hourly],
        weather=study.weather | _weather(weather),
        result=None,
        comparison=None,
    )
    return study, problems


def _pair_totals(meters: dict[Series, Meter]) -> list[Problem]:
    """Give each column of amounts the running total that counts it, which then is no meter of its own."""
    problems = []
    amounts = {
        s: np.nanmean(m.values) for s, m in meters.items() if m.measure != "counter" and not s.is_blank
    }
    for source, counter in [(s, m) for s, m in meters.items() if m.measure == "counter"]:
        running = counter.running
        read = np.flatnonzero(np.isfinite(running))
        rises = np.diff(running[read])
        pace = rises[rises >= 0].sum() / max(np.diff(read)[rises >= 0].sum(), 1)
        # A total may be stamped at the end of its hour or the start, and a daily one likewise.
        for series, shift in (
            (s, n) for s in amounts if 0.7 * pace < amounts[s] < 1.4 * pace for n in (0, 1, -23)
        ):
            totals = _laid_out(read, running[read], shift, len(running))
            if _counts(totals, meters[series].values):
                meters[series] = meters[series].but(totals=totals)
                message = N_("{total} is used as the running total of {meter}.")
                problems.append(problem("meter-total", message, total=counter.name, meter=series.name))
                del meters[source], amounts[series]
                break
    return problems


def _counts(totals: Floats, amounts: Floats) -> bool:
    read = np.flatnonzero(np.isfinite(totals))
    whole = np.diff(np.isnan(amounts).cumsum()[read]) == 0
    agree = np.isclose(np.diff(np.nancumsum(amounts)[read]), np.diff(totals[read]), rtol=0.005)
    return bool(whole.sum() >= 5 and agree[whole].mean() > 0.9)


def _weather(elements: dict[Series, Element]) -> dict[Element, Weather]:
    found = {}
    for series, element in reversed(elements.items()):
        if series.is_blank or series.step in ("month", "year"):
            continue
        hours, values = _to_hours(series, "rate")[:2]
        if series.step == "day":
            hours, values = (hours[:, None] // 24 * 24 + np.arange(24)).ravel(), values.repeat(24)
        hours, values = hours[hours > hours[-1] - MAX_HOURS], values[hours > hours[-1] - MAX_HOURS]
        start = np.datetime64(int(hours[0]) * HOUR, "s").item()
        found[element] = Weather(start=start, values=_laid_out(hours, values, hours[0], np.ptp(hours) + 1))
    return found


def read_weather(study: MeterStudy, path: Path) -> tuple[MeterStudy, list[Problem]]:
    reading = read_file(path)
    elements = {series: element for series in reading.series if (element := _element(series))}
    weather = _weather(
        {reading.series[0]: "temperature"} if len(reading.series) == 1 and not elements else elements
    )
    if "temperature" not in weather:
        message = N_("No hourly or daily temperature was found. Head its column “temperature” or “기온”.")
        raise refusal("no-temperature", message, file=path.name)
    study = study.but(weather=weather)
    if np.isnan(study.hourly("temperature")).all():
        message = N_("The temperatures cover none of the meters' hours. Load the file for the same period.")
        raise refusal("temperature-elsewhen", message, file=path.name)
    return study, doubtful(reading.skipped)


def read_groups(study: MeterStudy, path: Path) -> tuple[MeterStudy, list[Problem]]:
    table = read_table(path)
    names = table.texts(
        table.require("meter", "계량기", "계량기명", "계량기번호", "계기", "미터", "지점", "name", "id")
    )
    groups = table.texts(table.require("group", "그룹", "업종", "용도", "구분", "유형", "분류", "type"))
    listed = {folded(name): group for name, group in zip(names, groups, strict=True) if group}
    known = {
        m.name: group for m in study.meters if (group := listed.get(folded(m.name), listed.get(bare(m.name))))
    }
    if not known:
        message = N_("None of the listed meters is in the data, which has: {names}")
        raise refusal(
            "no-such-meters", message, names=near_names("", [m.name for m in study.meters]), file=path.name
        )
    message = N_("These meters have no group, and form one together: {names}")
    others = [meter.name for meter in study.meters if meter.name not in known]
    return study.but(groups=known), [problem("no-group", message, names=near_names("", others))] * bool(
        others
    )
