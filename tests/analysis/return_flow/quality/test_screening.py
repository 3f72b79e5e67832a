import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.analysis.return_flow.quality.plants import (
    DAYS,
    WEEKDAY,
    county,
    day,
    node,
    outcomes,
    results,
    screened,
    steady,
)
from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.measured import measured, scored
from wcdesk.analysis.return_flow.quality.doubts import answered, decided, open_doubts
from wcdesk.analysis.return_flow.quality.records import judge_record
from wcdesk.analysis.return_flow.quality.weather import weather_quality
from wcdesk.analysis.return_flow.supplies import fitted_supply
from wcdesk.model.settings import Settings


@pytest.fixture
def flow():
    return steady()


@pytest.mark.parametrize("at", [100, 170])
@pytest.mark.parametrize("factor", [0.5, 2])
def test_one_spike_flags_one_day_and_is_kept_for_review(flow, at, factor):
    flow[at] *= factor
    assert outcomes(county(flow)) == {at: "review"}
    assert screened(county(flow))[0].filled[at] == flow[at]


@pytest.mark.parametrize("at", [0, 3, 100, DAYS - 1])
@pytest.mark.parametrize("factor", [0.1, 10])
def test_a_slipped_digit_is_withheld_but_scored_against_and_not_late(flow, at, factor):
    flow[at] *= factor
    project = county(flow, np.zeros(DAYS))
    result = screened(project)[0]
    assert np.flatnonzero(np.isnan(result.measured)).tolist() == [at]
    assert (result.scored[at], result.origin) == (flow[at], DAYS - 1)
    assert result.filled[at] == pytest.approx(5000, abs=100)
    plant, found = project.node("plant"), results(project)
    assert (measured(plant, found).on(day(at)), scored(plant, found).on(day(at))) == (None, flow[at])


def test_a_doubt_states_its_volume_and_keeping_it_lets_it_in(flow):
    flow[50], flow[-1] = 500, 50_000
    project = county(flow)
    high, low = open_doubts(project, results(project))
    assert (high.days, low.days) == ((day(-1),), (day(50),))
    assert (high.volume, low.volume) == pytest.approx((45_000, 4500), rel=0.05)
    kept = project.with_node(answered(high.node, high, accept=True))
    assert [doubt.days for doubt in open_doubts(kept, results(project))] == [low.days]
    assert screened(kept)[0].measured[-1] == 50_000


def test_a_storm_is_kept_and_a_slip_in_its_recession_is_not(flow):
    rain = np.zeros(DAYS)
    for first in range(10, DAYS - 10, 30):
        rain[first : first + 2] = 60, 40
        flow[first : first + 6] *= 2.5, 3, 2, 1.6, 1.3, 1.1
    assert not np.isnan(screened(county(flow, rain))[0].measured).any()
    assert outcomes(county(flow, rain))[161] == "rain"
    paper = screened(county(flow, rain).but(settings=Settings(replace_all_flags=True)))[0]
    assert np.isnan(paper.measured[161]) and paper.scored[161] == flow[161]
    flow[163] *= 10
    assert outcomes(county(flow, rain))[163] == "doubtful"


def test_neighbours_bear_witness_to_a_storm_and_their_typo_does_not(flow):
    flow[100] *= 6
    other = steady(1)
    other[100] *= 3
    assert outcomes(county(flow, neighbours=[other]))[100] == "neighbours"
    other[100] = 50_000
    project = county(flow, neighbours=[other])
    assert outcomes(project)[100] == "doubtful"
    corrected = project.with_node(decided(project.node("other0"), "discharge", [day(100)], "typed", 15_000))
    assert cases(corrected)["plant"].inputs_digest != cases(project)["plant"].inputs_digest
    assert outcomes(corrected)[100] == "neighbours"


def test_a_week_in_the_wrong_unit_stays_out(flow):
    flow[-7:] *= 10
    result = screened(county(flow))[0]
    assert np.isnan(result.measured[-7:]).all() and result.origin == DAYS - 1


def test_a_supplys_zeros_wait_for_a_person_however_long_they_last(flow):
    supply = steady(1)
    supply[-20:] = 0
    case = cases(county(flow).with_node(node("works", "supply", supply)))["plant"]
    assert fitted_supply(case.supplies[0], 140, 7, case.settings).values.min() > 4800


def test_impossible_values_are_replaced_and_only_they_go_unscored(flow):
    flow[40], flow[101:107], flow[170] = -6e6, flow[100], 4e6
    result, quality = screened(county(flow))
    replaced = [flag.rules for flag in quality.flags if flag.outcome == "replaced"]
    assert replaced == [("negative",), *[("stuck",)] * 3, ("jump",)]
    assert np.flatnonzero(np.isnan(result.scored)).tolist() == [40, 170]
    assert 4800 < result.filled.min() < result.filled.max() < 5200


def test_a_batch_plants_zeros_and_a_coarse_meters_repeats_are_true(flow):
    for values in (np.where(WEEKDAY == 6, 0, flow), (flow / 150).round() * 150):
        result, quality = screened(county(values))
        assert (result.measured == values).all() and not quality.changes


def test_batch_discharge_that_begins_late_is_true(flow):
    flow[(np.random.default_rng(0).random(DAYS) < 0.4) & (np.arange(DAYS) > 145)] = 0
    project = county(flow)
    result = screened(project)[0]
    assert (result.scored == flow).all() and np.isnan(result.measured).sum() == 2
    assert not open_doubts(project, results(project))
    assert measured(project.node("plant"), results(project)).values.sum() == flow.sum()


def test_a_monday_that_holds_the_weekend_is_spread_and_the_volume_is_kept(flow):
    read = np.where(WEEKDAY == 0, np.convolve(flow, np.ones(3))[:DAYS], np.where(WEEKDAY < 5, flow, np.nan))
    read[0] = 15_000
    project = county(read)
    result, quality = screened(project)
    assert np.nanmax(result.measured) < 5100 and np.isnan(result.measured[WEEKDAY > 4]).all()
    corrected = project.node("plant").series.with_values(quality.corrected_days).values
    assert corrected[1:].sum() == pytest.approx(flow[1:].sum())
    assert not open_doubts(project, results(project))


def test_a_plant_not_read_at_weekends_is_left_alone_even_on_a_stormy_monday(flow):
    rain = np.zeros(DAYS)
    flow[WEEKDAY > 4], rain[140] = np.nan, 70
    flow[140] *= 3
    np.testing.assert_array_equal(screened(county(flow, rain))[0].measured, flow)


def test_one_reading_after_a_holiday_is_spread_unless_a_person_keeps_it(flow):
    flow[164], flow[160:164] = flow[160:165].sum(), np.nan
    project = county(flow)
    assert screened(project)[0].measured[164] == flow[164] / 5
    kept = project.with_node(decided(project.node("plant"), "discharge", [day(164)], "keep"))
    assert screened(kept)[0].measured[164] == flow[164]


def test_statistics_before_and_after_equal_scipy(flow):
    flow[100] = -1000
    result, quality = screened(county(flow))
    for moments, values in ((quality.before, flow), (quality.after, result.filled)):
        expected = values.mean(), values.std(ddof=1), stats.skew(values), stats.kurtosis(values)
        assert tuple(moments.model_dump().values()) == pytest.approx(expected)


@settings(max_examples=25)
@given(
    troubles=st.lists(
        st.tuples(st.integers(1, 70), st.integers(1, 9), st.sampled_from([np.nan, 0, 0.1, 2, 3, 10, 99, -1])),
        max_size=8,
    ),
    cut=st.integers(18, 70),
)
def test_no_day_is_judged_by_a_later_one(troubles, cut):
    flow, other, rain = steady(0, 81), steady(1, 81), 30.0 * (np.arange(81) % 11 == 0)
    for first, length, factor in troubles:
        flow[first : first + length] *= factor

    def judged(project):
        case = cases(project)["plant"]
        found = judge_record(case)
        return np.where(found.withheld, np.nan, found.daily)

    whole = county(flow, rain, [other])
    early = judged(whole.but(settings=Settings(as_of=day(cut))))
    # A record that ends in a gap is shorter than any that is forecast.
    if len(early) >= 14:
        np.testing.assert_array_equal(early, judged(whole)[: len(early)])


@settings(max_examples=40)
@given(st.lists(st.sampled_from([np.nan, 0, -1, 0.01, 90, 100, 110, 300, 1e3, 1e9]), max_size=40))
def test_any_record_can_be_screened(values):
    project = county([*values, 100], rain=[*values, 0])
    result, quality = screened(project)
    assert {flag.day for flag in quality.flags} <= set(project.node("plant").series.days.tolist())
    assert not (result.measured < 0).any() and np.isfinite(result.level_factor).all()
    assert weather_quality(cases(project)["gauge"]).fills == ()
