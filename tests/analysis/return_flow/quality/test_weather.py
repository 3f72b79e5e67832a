import numpy as np
import pytest

from tests.analysis.return_flow.quality.plants import START, county, day, steady
from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.quality.doubts import decided
from wcdesk.analysis.return_flow.quality.weather import usable_weather, weather_quality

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
