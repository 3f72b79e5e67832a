from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.analysis.return_flow.balance.flows import MAX_SILENT_DAYS
from wcdesk.analysis.return_flow.balance.ledger import ledger_of, screened
from wcdesk.analysis.return_flow.balance.periods import Period, dry_days, whole_month, whole_year, year_to
from wcdesk.analysis.return_flow.balance.returns import Returns
from wcdesk.analysis.return_flow.balance.volumes import change, comparable, utilisation, volume
from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.analysis.work import Work
from wcdesk.model.changes import ChangeDecision
from wcdesk.model.node import Record
from wcdesk.model.series import DailySeries, after

FIRST, DAYS = date(2021, 1, 1), 800


@st.composite
def records(draw):
    """A start, and values with gaps and idle days, that end on or before the last of `DAYS`."""
    first, random = draw(st.integers(0, DAYS - 1)), np.random.default_rng(draw(st.integers(0, 99)))
    values = random.lognormal(draw(st.integers(1, 9)), 0.3, draw(st.integers(1, DAYS - first)))
    values[1:][random.random(len(values) - 1) < draw(st.sampled_from([0, 0.05, 0.6]))] = np.nan
    values[1:-1][random.random(len(values[1:-1])) < 0.02] = 0
    return after(FIRST, first), values


@given(st.lists(records(), min_size=1, max_size=4))
def test_plants_add_up_to_the_county_and_months_to_years(node, ledger, drawn):
    main = node("discharge", np.full(DAYS, 5000.5))
    others = [node("discharge", values, start, f"p{at}") for at, (start, values) in enumerate(drawn)]
    county, without = ledger(main, *others), ledger(main, *others[1:])
    months = [whole_month(2022, month) for month in range(1, 13)]
    by_plant = np.array([[volume([p], month).amount or 0 for month in months] for p in county.plants])
    assert by_plant.sum(axis=0).tolist() == [volume(county.plants, month).amount for month in months]
    assert by_plant.sum(axis=1).tolist() == [volume([p], whole_year(2022)).amount or 0 for p in county.plants]
    assert (by_plant.sum(axis=0) - by_plant[1]).tolist() == [volume(without.plants, m).amount for m in months]

    year = year_to(county.span.last)
    added = Returns(county).river(year).mean - Returns(without).river(year).mean
    assert added * 86_400 * 365 == pytest.approx(np.nansum(county.plants[1].values[-365:]), abs=1e-3)


def test_a_new_small_plant_leaves_last_year_s_figures_as_they_were(node, ledger):
    summer = 3000 * (np.arange(730) % 365 < 200)
    old = node("discharge", 15_000 + summer), node("supply", np.full(730, 16_000.0))
    new = node("discharge", np.full(95, 69.0), after(FIRST, 635), "new")
    before, now = Returns(ledger(*old)), Returns(ledger(*old, new))
    year, days = whole_year(2022), whole_year(2022).covers(now.ledger.days)
    assert now.ratio(days).days == 365
    assert now.ratio(days).ratio - before.ratio(days).ratio == pytest.approx(100 * 69 * 95 / 365 / 16_000)
    assert change(now.ledger.plants, year) is None
    assert change(comparable(now.ledger.plants, year), year) == 0


def test_a_silent_plant_is_late_at_first_and_closed_in_the_end(node, ledger):
    main = node("discharge", np.full(400, 100.0))
    late = node("discharge", np.full(400 - MAX_SILENT_DAYS, 10.0), name="late")
    stop = ChangeDecision(kind="stop", day=after(late.raw.end, 3))
    closed = node("discharge", np.full(399 - MAX_SILENT_DAYS, 10.0), name="closed")
    county = ledger(main, late, closed, late.but(id="stopped", changes=[stop]))
    found = [volume([plant], county.span) for plant in county.plants[1:]]
    assert [(each.amount, each.estimated_days) for each in found] == [(4000, 92), (3070, 0), (3100, 2)]


def test_the_blank_days_of_a_confirmed_shutdown_hold_no_volume(node, ledger):
    values = np.r_[np.full(30, 10.0), np.full(20, np.nan), np.full(30, 10.0), np.nan, 10]
    county = ledger(node("discharge", values, changes=[ChangeDecision(kind="stop", day=after(FIRST, 30))]))
    assert volume(county.plants, county.span).amount == 620


def test_a_leap_february_is_set_against_the_whole_of_the_last():
    assert whole_month(2025, 2).year_before == whole_month(2024, 2)
    assert whole_month(2024, 2).year_before == whole_month(2023, 2)
    assert year_to(date(2024, 2, 29)).first == date(2023, 3, 1)


@pytest.fixture(scope="module")
def county():
    """Screened, with the wettest five days of the first plant blank."""
    county = simulate(2, 800, seed=11)
    storm = int(np.convolve(county.truth[0].rain_flow, np.ones(5), "valid").argmax())
    county.discharges[0][storm : storm + 5] = np.nan
    project = county.project()
    return county, ledger_of(project, screened(project, Work())), slice(storm, storm + 5)


def test_the_known_volumes_and_ratio_are_recovered_despite_the_faults(county):
    county, ledger, storm = county
    true = [truth.dry_flow + truth.rain_flow for truth in county.truth]
    assert ledger.plants[0].values[storm].sum() == pytest.approx(true[0][storm].sum(), rel=0.1)
    assert ledger.plants[0].estimated[[(day - START).days for day in county.truth[0].faults]].all()
    ratio = 100 * np.sum(true) / 800 / np.nanmean(np.sum(county.supplies, axis=0))
    assert Returns(ledger).ratio(np.ones(800, bool)).ratio == pytest.approx(ratio, rel=0.005)


def test_a_screening_is_reused_until_its_own_inputs_change(county):
    ledger = county[1]
    supply = ledger.project.node("supply1")
    project = ledger.project.with_node(supply.but(raw=supply.raw.but(values=supply.raw.values + 1)))
    again = screened(project.but(settings=project.settings.but(horizon=3)), Work(), ledger.results)
    assert [key for key in again if again[key].quality is not ledger.results[key].quality] == ["supply1"]


def test_a_day_is_dry_only_when_three_days_are_known_to_be():
    rain = np.array([0, 0, 2.9, 3, 0, 0, 0, np.nan, 0, 0, 0])
    assert np.flatnonzero(dry_days(rain)).tolist() == [2, 6, 10]


def test_a_shared_supply_counts_in_part_and_a_short_supply_gives_no_ratio(node, ledger):
    shared = node("supply", np.full(20, 100.0), supply_share=0.5)
    later = node("supply", np.full(10, 50.0), after(FIRST, 10), "later")
    found = Returns(ledger(node("discharge", np.full(20, 90.0)), shared, later)).ratio(np.ones(20, bool))
    assert (found.days, found.ratio, found.dry_ratio) == (10, 90, None)


def test_capacity_is_judged_by_influent_without_its_slipped_digits(node, ledger):
    influent = Record(raw=DailySeries(start=FIRST, values=[88, 880, 88, 660, np.nan, 88]))
    county = ledger(
        node("discharge", [80, 80, 80, 600, 120, 80], capacity=100, others={"influent": influent})
    )
    assert county.flows["influent"][0].values == pytest.approx([88, 88, 88, 660, 132, 88])
    use = utilisation(county, county.plants[0], county.span)
    assert (use.by_influent, use.peak, use.peak_day, use.days_over) == (True, 660, date(2021, 1, 4), 1)


def test_the_river_s_figures_are_per_second_and_the_bound_is_of_dry_days(node, ledger):
    flow, rain = np.full(100, 43_200.0), np.zeros(100)
    flow[50:60], rain[50:60] = 8_640, 20
    river = Returns(ledger(node("discharge", flow), node("rain", rain))).river(whole_year(2021))
    assert river.period == Period(FIRST, after(FIRST, 99))
    assert (river.mean, river.dry_low) == pytest.approx((0.46, 0.5))
    assert (river.reached_on(0.9), river.reached_on(0.91)) == pytest.approx((0.5, 0.1))
