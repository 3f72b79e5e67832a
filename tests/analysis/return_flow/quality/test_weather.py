import numpy as np
import pytest

from tests.analysis.return_flow.quality.plants import START, county, day, steady
from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.quality.doubts import decided
from wcdesk.analysis.return_flow.quality.weather import contradicted_rain, usable_weather, weather_quality
from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.model.settings import Settings

DAYS = 800


@pytest.fixture
def rain():
    """Wet every third day, with a storm every twelfth."""
    return np.resize([30.0, 0, 0, 2, 0, 0, 2, 0, 0, 2, 0, 0], DAYS)


def flagged(project):
    flags = weather_quality(cases(project)["gauge"]).flags
    return {(flag.day - START).days: (*flag.rules, flag.outcome) for flag in flags}


def withheld(project):
    return np.flatnonzero(np.isnan(usable_weather(cases(project)["plant"].rain).values)).tolist()


def test_a_typhoon_is_used_and_an_incredible_reading_waits_for_a_person(rain):
    rain[[48, 60, 72, 600]] = 300, 1016, -99, 320
    project = county(steady(0, DAYS), rain)
    assert flagged(project) == {60: ("downpour", "doubtful"), 72: ("negative", "replaced")}
    assert withheld(project) == [60, 72]
    assert withheld(project.with_node(decided(project.node("gauge"), "rain", [day(60)], "keep"))) == [72]
    assert not weather_quality(cases(project)["gauge"]).fills


def test_zeros_through_a_wet_season_are_withheld_and_a_dry_season_is_not(rain):
    rain[500:600] = 0
    days = withheld(county(steady(0, DAYS), rain))
    assert days[0] == pytest.approx(545, abs=3) and days[-1] == 599
    rain[135:235] = 0
    assert max(withheld(county(steady(0, DAYS), rain)), default=0) < 500


def test_plants_show_up_a_stuck_gauge_and_a_slipped_digit_in_the_first_year(rain):
    flow = steady(0, DAYS) * (1 + rain / 30)
    rain[100:140], rain[201] = 0, 120
    found = flagged(county(flow, rain))
    assert found.pop(201) == ("unanswered_rain", "review")
    assert set(found.values()) == {("unmeasured_rain", "review")} and min(found) == 108 and max(found) < 142


@pytest.mark.parametrize(("days_ago", "is_false"), [(0, False), (1, True), (7, True), (40, False)])
def test_recent_rain_is_contradicted_once_the_next_day_has_stayed_dry_too(rain, days_ago, is_false):
    flow, at = steady(0, DAYS) * (1 + rain / 30), DAYS - 1 - days_ago
    flow[at : at + 2], rain[at] = 5000, 120
    project = county(flow, rain)
    assert contradicted_rain(cases(project)["plant"]) == ([day(at)] if is_false else [])
    kept = project.with_node(decided(project.node("gauge"), "rain", [day(at)], "keep"))
    assert not contradicted_rain(cases(kept)["plant"])
    flow[at] = 20_000
    assert not contradicted_rain(cases(county(flow, rain))["plant"])


@pytest.mark.parametrize(
    ("mm_to_double", "rise", "is_false"), [(300, 1, True), (300, 1.13, False), (3000, 1, False)]
)
def test_a_tight_sewer_contradicts_only_rain_that_it_would_have_shown(rain, mm_to_double, rise, is_false):
    flow = steady(0, DAYS) * (1 + rain / mm_to_double)
    flow[-3], rain[-3] = 5000 * rise, 120
    assert bool(contradicted_rain(cases(county(flow, rain))["plant"])) == is_false


def test_every_plant_leaves_out_just_the_rain_that_its_gauge_is_asked_about(rain):
    calm = steady(0, DAYS) * (1 + rain / 30)
    risen, rain[-3] = np.where(np.arange(DAYS) == DAYS - 3, 20_000, calm), 120
    for first, rest, days in [(calm, risen, [day(DAYS - 3)]), (risen, calm, [])]:
        project = county(first, rain, [first, first, *[rest] * 5])
        assert (DAYS - 3 in flagged(project)) == bool(days)
        assert contradicted_rain(cases(project)["other6"]) == days


def test_contradicted_rain_does_not_move_the_forecast(rain):
    flow = steady(0, DAYS) * (1 + np.convolve(rain, [1, 0.6, 0.3])[:DAYS] / 30)

    def forecast():
        project = county(flow, rain.copy()).but(settings=Settings(models=("auto",)))
        return [
            day.expected
            for day in dict(run_study(project, {}, Work()))["plant"].study.scenarios["expected"].days
        ]

    right = forecast()
    rain[-3] = 120
    assert forecast() == pytest.approx(right, rel=0.01)
