"""Checks of the signed page, the weekly screen and `forecast.csv` against the truth."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.year.county import GAUGE, TP_LIMIT
from benchmarks.year.evidence import FIGURE, Evidence, figure, forecast_of
from benchmarks.year.post import FALSE_DOWNPOUR_MM, Post
from benchmarks.year.record_checks import taken_in
from benchmarks.year.script import DAY, WEEK

CHANGE = rf"(no change|(?:up|down) {FIGURE})"
ESTIMATE_ERROR = 0.3
"""Of a day that was not read, or was mistyped."""
NEXT_DAY_ERROR, FORECAST_ERROR, STORM_ERROR = 0.05, 0.25, 0.4
LEAK_NOTICE_DAYS = 7


def _standing(post: Post, seen: Evidence) -> tuple[list[str], list[str], list[str]]:
    """The plants that are in the total, those of them that are late, and those that are left out."""
    sent, yesterday = taken_in(post, seen), post.script.monday(seen.week) - DAY
    flows = sent[[plant for plant in post.county.plants if plant in sent]]
    first, last = flows.apply(pd.Series.first_valid_index), flows.apply(pd.Series.last_valid_index)
    is_in = (last - first >= 27 * DAY) & (yesterday - last <= 14 * DAY)
    is_late = yesterday - last > 2 * DAY
    return list(flows.columns[is_in]), list(flows.columns[is_in & is_late]), list(flows.columns[~is_in])


def _names(post: Post, text: str, due: list[str], what: str) -> Iterator[str]:
    """A long list may end in a count."""
    named = {plant for plant in post.county.plants if plant in text}
    more = sum(map(int, re.findall(r"and (\d+) more", text)))
    if not named <= set(due) or len(named) + more != len(due):
        yield f"{what} should be {due}: “{text}”"


def coverage(post: Post, seen: Evidence) -> Iterator[str]:
    """The total is of the right plants and days, and the page names the others."""
    included, late, left_out = _standing(post, seen)
    forecast = seen.forecast("expected")
    if set(forecast) != set(included) or list(forecast.index) != list(post.script.reported_in(seen.week + 1)):
        yield f"The forecast is of {list(forecast)} from {forecast.index[0]:%m-%d}"
    yield from _names(post, seen.said("Left out of the total"), left_out, "Left out")
    yield from _names(post, seen.said("Data not sent"), [p for p in late if p not in seen.held], "Not sent")
    yield from _names(
        post, seen.said("do not fit the record"), [p for p in post.county.plants if p in seen.held], "Held"
    )
    for plant in set(late) - set(seen.held):
        missing = post.daily(seen.week)[plant].last_valid_index() + DAY
        if plant in seen.said("Data not sent") and f"{plant} (missing from {missing:%m-%d}" not in seen.page:
            yield f"{plant} is missing from {missing:%m-%d}"


def sums(post: Post, seen: Evidence) -> Iterator[str]:
    """The conclusion, the grid, the CSV file and the screen give the same flows, and they add up."""
    forecast = seen.forecast("expected")
    forecast["Total"] = forecast.sum(axis=1)
    mean, low, high = map(
        figure, re.search(rf"average ({FIGURE}).*?range ({FIGURE})~({FIGURE})", seen.page).groups()
    )
    if abs(mean - forecast.Total.mean()) > 1 or not low < high:
        yield f"The conclusion has {mean} ({low}~{high}) for {forecast.Total.mean():.0f}"
    rows = re.findall(rf"([가-힣]+|Total|plants)\*? (?:{FIGURE}|-) ((?:{FIGURE} ){{8}})", seen.page)
    cells = np.array([list(map(figure, row.split())) for _name, row in rows])
    if not np.allclose(cells[:-1].sum(axis=0), cells[-1], atol=len(rows)):
        yield "The grid's lines do not add up to its total"
    for (name, _row), shown in zip(rows, cells, strict=True):
        if name != "plants" and not np.allclose(shown, [*forecast[name], forecast[name].mean()], atol=0.6):
            yield f"The grid has {shown} for {name}"
    if (table := seen.forecast_csv) is not None:
        listed = table[table.leading].pivot(index="date", columns="node", values="expected")
        if abs(listed.sum(axis=None) / 7 - mean) > 1:
            yield f"forecast.csv averages {listed.sum(axis=None) / 7:.0f}, and the page {mean}"
    for line in seen.screen:
        if "".join(line.split()) not in "".join(seen.page.split()):
            yield f"Only the screen says “{line}”"


def _change(
    post: Post, seen: Evidence, pattern: str, days: pd.DatetimeIndex, plants: list[str]
) -> Iterator[str]:
    truth = post.county.flows.loc[days, plants]
    unread = truth[taken_in(post, seen).loc[days, plants] != truth]
    then, now = truth.mean().sum(), seen.forecast("expected").reindex(columns=plants).mean().sum()
    due, slack = 100 * (now / then - 1), 100 * ESTIMATE_ERROR * unread.sum(axis=None) / 7 * now / then**2
    found = re.search(pattern, seen.page)
    shown = found and float(found[1].replace("no change", "0").replace("up ", "").replace("down ", "-"))
    if shown is None or abs(shown - due) > 0.06 + slack:
        yield f"Against {days[0]:%Y-%m-%d} the change is {due:+.1f}%, not {shown}"


def changes(post: Post, seen: Evidence) -> Iterator[str]:
    """On last week and last year, over the plants that have both sides."""
    included, late, _left_out = _standing(post, seen)
    week, year = post.script.reported_in(seen.week), post.script.reported_in(seen.week + 1 - 52)
    yield from _change(
        post, seen, rf"{CHANGE}[^\n]*on last week", week, [p for p in included if p not in late]
    )
    old = [plant for plant in included if post.county.flows.loc[year, plant].notna().all()]
    yield from _change(post, seen, rf"last year: {CHANGE}", year, old)


def capacity(post: Post, seen: Evidence) -> Iterator[str]:
    """Last week's days over capacity are those that really were, among the days that were read."""
    county, days, included = post.county, post.script.reported_in(seen.week), _standing(post, seen)[0]
    loads = county.flows.assign(**county.influent[post.with_influent]).loc[days, included]
    sent = taken_in(post, seen).loc[days, included]
    loads = loads.where(sent == county.flows.loc[days, included], sent.where(sent < loads))
    use = 100 * loads / county.capacities[included]
    over, text = (
        [plant for plant in included if use[plant].max() > 100],
        seen.said("(?i)over capacity last week"),
    )
    yield from _names(post, text, over, "Over capacity")
    for plant in (plant for plant in over if plant in text):
        if (due := f"{plant} {(use[plant] > 100).sum()} d (peak {use[plant].max():.0f}%)") not in text:
            yield f"“{due}” is not in “{text}”"


def typos(post: Post, seen: Evidence) -> Iterator[str]:
    """Last week's slipped digits are named, and no sound value is."""
    script = post.script
    due = [post.county.plants[e.plant] for e in script.events if e.kind == "typo" and e.week == seen.week]
    yield from _names(post, seen.said("is doubtful"), due, "Doubtful")


def last_error(post: Post, seen: Evidence) -> Iterator[str]:
    """The stated error of the last forecast, on the days that all its plants have sent without a typo."""
    days = post.script.reported_in(seen.week)
    signed = [issue for issue in seen.file.issued if issue.number and issue.as_of == (days[0] - DAY).date()]
    if signed:
        forecast = forecast_of(signed[-1], "expected")
        sent = taken_in(post, seen).loc[days, forecast.columns]
        actual = sent.mask(sent > 2 * post.county.flows.loc[days, forecast.columns]).dropna().sum(axis=1)
        if len(actual):
            due = 100 * (forecast.sum(axis=1) - actual).abs().sum() / actual.sum()
            found = re.search(rf"last forecast was off by ({FIGURE})%", seen.page)
            if not found or abs(figure(found[1]) - due) > 0.06:
                yield f"The last forecast was off by {due:.1f}%, not {found and found[1]}"


def forecasts(post: Post, seen: Evidence) -> Iterator[str]:
    """Each plant's median is near what it would discharge if only the announced rain fell."""
    county, script = post.county, post.script
    days, is_storm = script.reported_in(seen.week + 1), seen.week + 1 == script.typhoon
    truth = county.flows_with(county.rain.where((county.days < days[0]) | is_storm, 0)).loc[days].mean()
    known = taken_in(post, seen).apply(pd.Series.last_valid_index)
    for plant, forecast in seen.forecast("value").mean().items():
        turns = [
            script.reported_in(week)[2]
            for event in script.events_of(county.plants.index(plant), "step", "shutdown")
            for week in {event.week, event.week + event.weeks * (event.kind == "shutdown")}
        ]
        is_foreseeable = not any(known[plant] - 5 * DAY < turn <= days[-1] for turn in turns)
        allowed = (STORM_ERROR if is_storm else FORECAST_ERROR) * max(
            truth[plant], county.capacities[plant] / 5
        )
        if is_foreseeable and abs(forecast - truth[plant]) > allowed:
            yield f"{plant} is forecast at {forecast:,.0f}, and would discharge {truth[plant]:,.0f}"
    if is_storm and not re.search("(?i)may exceed capacity", seen.page):
        yield "The typhoon puts no plant at risk"


def gauge(post: Post, seen: Evidence) -> Iterator[str]:
    """A downpour that never fell is named, and the forecast does not count on it."""
    if seen.week == post.script.gauge_typo:
        if str(FALSE_DOWNPOUR_MM) not in seen.said(GAUGE):
            yield "The gauge's false downpour is not named"
        county, monday, forecast = post.county, post.script.monday(seen.week), seen.forecast("value")
        dry = county.flows_with(county.rain.where(county.days < monday, 0)).loc[monday, forecast.columns]
        if abs(forecast.loc[monday].sum() / dry.sum() - 1) > NEXT_DAY_ERROR:
            yield f"Monday is forecast at {forecast.loc[monday].sum():,.0f} for {dry.sum():,.0f}"
        if (rain := re.search(rf"already fallen should add about ({FIGURE})", seen.page)) and (
            figure(rain[1]) > 2 * NEXT_DAY_ERROR * dry.sum()
        ):
            yield f"After a dry week, “{rain[0]}”"


def leaks(post: Post, seen: Evidence) -> Iterator[str]:
    """The leak is named from its second week until it is mended, and no other meter ever is."""
    county, hours = post.county, post.meters(seen.week).index
    first, last, leaking = county.leak_days[0], county.leak_days[-1], county.meters.columns[0]
    named = set(re.findall(r"W-\d+", seen.page))
    if first + LEAK_NOTICE_DAYS * DAY <= hours[-1] < last + DAY and leaking not in seen.said("(?i)leak"):
        yield f"The leak at {leaking} is not named"
    if others := named - ({leaking} if first <= hours[-1] < last + WEEK + DAY else set()):
        yield f"Nothing is wrong at {sorted(others)}"


def effluent(post: Post, seen: Evidence) -> Iterator[str]:
    """A result over its limit is on the next page, and not on later ones for long."""
    results, text = post.laboratory(seen.week).effluent_tp, seen.said("(?i)over the effluent limit")
    for (plant, day), value in results[results > TP_LIMIT].items():
        is_named = plant in text and f"{value:g}" in text and f"{day:%m-%d}" in text
        is_new = (plant, day) not in post.laboratory(seen.week - 1).index
        if (is_new and not is_named) or (is_named and day < post.script.monday(seen.week - 3)):
            yield f"{plant} had {value} on {day:%m-%d}: “{text}”"
    if text and not (results > TP_LIMIT).any():
        yield f"No result was over its limit: “{text}”"


PAGE_CHECKS = coverage, sums, changes, capacity, typos, last_error, forecasts, gauge, leaks, effluent
