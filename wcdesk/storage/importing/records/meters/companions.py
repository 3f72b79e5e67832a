"""The weather and the groups that go with the meters."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from wcdesk.analysis.resampling import resample
from wcdesk.model.language import N_
from wcdesk.model.problem import problem, refusal
from wcdesk.model.project import Project
from wcdesk.model.studies.meters import MAX_HOURS, Element
from wcdesk.storage.importing.cells.words import bare, first_few, folded
from wcdesk.storage.importing.layout.reading import reading_of
from wcdesk.storage.importing.layout.series import Series
from wcdesk.storage.importing.layout.skips import doubtful
from wcdesk.storage.importing.records.kind import Answers, Delivery, Sheet
from wcdesk.storage.importing.records.meters.columns import CATEGORY, GROUP, NAMED, headed

ELEMENTS: dict[Element, str] = {
    "temperature": r"기온|온도|(?<![a-z])(?:air)?temp(?:erature)?(?![a-z])|°[cf]",
    "rain": r"강수량|우량|(?<![a-z])(?:rain(?:fall)?|precip(?:itation)?)(?![a-z])",
    "humidity": r"습도|humidity",
}


def element_of(series: Series) -> Element | None:
    words = folded(f"{series.name}|{series.unit}".replace("_", "|").replace(" ", "|"))
    return next((element for element, pattern in ELEMENTS.items() if re.search(pattern, words)), None)


def weather_table(found: Iterable[tuple[Element, Series]]) -> pd.DataFrame:
    """Only its course matters, so it is kept in any unit."""
    rows: dict[Element, pd.Series] = {}
    for element, series in found:
        if element not in rows and not series.is_blank and series.step not in ("month", "year"):
            hourly = resample(series.times, series.values, "rate", "hour")
            rows[element] = pd.Series(hourly.values, hourly.periods.astype(int)).iloc[-MAX_HOURS:]
    return pd.DataFrame(rows).T


def read_weather(project: Project, sheets: Sequence[Sheet], answers: Answers) -> Delivery:
    reading = reading_of([sheet.reading for sheet in sheets])
    found = [(element, series) for series in reading.series if (element := element_of(series))]
    table = weather_table(
        [("temperature", reading.series[0])] if len(reading.series) == 1 and not found else found
    )
    if "temperature" not in table.index:
        message = N_("No hourly or daily temperature was found. Head its column “temperature” or “기온”.")
        raise refusal("no-temperature", message)
    if project.meters.names and not table.loc["temperature"].reindex(project.meters.hours).notna().any():
        message = N_("The temperatures cover none of the meters' hours. Load the file for the same period.")
        raise refusal("temperature-elsewhen", message)
    return Delivery({"weather": table}, problems=doubtful(reading.skipped))


def read_groups(project: Project, sheets: Sequence[Sheet], answers: Answers) -> Delivery:
    table, meters = sheets[0].table, project.meters.names

    headings = {heading: heading for heading in table.headings}
    by_fold = {form(meter): meter for form in (bare, folded) for meter in meters}
    keys = headed(headings, *NAMED, "지점|name|id") or [table.require("meter", "계량기")]
    names = max(
        ([by_fold.get(folded(n)) for n in table.texts(key)] for key in keys), key=lambda n: len(set(n))
    )
    columns = {
        "group": headed(headings, GROUP, "구분|유형|분류|type"),
        "category": headed(headings, CATEGORY),
    }
    if not any(columns.values()):
        table.require("group", "구역", "업종")
    texts = {key: table.texts(found[0]) for key, found in columns.items() if found}
    groups = (
        pd.DataFrame(texts, names, dtype=object).replace("", None).groupby(level=0).last().dropna(how="all")
    )
    if groups.empty:
        message = N_("None of the listed meters is in the data, which has: {names}")
        raise refusal("no-such-meters", message, names=first_few(list(meters)))
    others = [meter for meter in meters if meter not in groups.index and not project.meters.peers_of(meter)]
    message = N_("These meters have no group, and form one together: {names}")
    problems = [problem("no-group", message, names=first_few(others))] if others else []
    return Delivery({"groups": groups}, problems=problems)
