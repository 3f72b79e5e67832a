from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from wcdesk.analysis.return_flow.capacity import CapacityUse
from wcdesk.analysis.return_flow.grade import grade
from wcdesk.analysis.return_flow.issuing import Outcome
from wcdesk.analysis.return_flow.rain_outlook import rain_samples
from wcdesk.model.node import Node, Record
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import RainDay, Thresholds
from wcdesk.model.studies.forecast import STORM_RAINS, ForecastDay, Scenario

TODAY = date(2027, 1, 4)


def day(flow, low, high):
    return ForecastDay(
        day=TODAY, lead=1, value=flow, expected=flow, lower80=low, upper80=high, lower95=0, upper95=9e9
    )


@pytest.mark.parametrize(
    ("low", "high", "last", "expected"),
    [
        (9_000, 11_000, Outcome(), "usable"),
        (8_000, 13_000, Outcome(), "trend"),
        (7_621, 29_244, Outcome(), "unusable"),
        (9_000, 11_000, Outcome(days=7, inside=2, wmape=42), "trend"),
        (9_000, 11_000, Outcome(days=7, inside=6, wmape=25), "usable"),
        (8_000, 13_000, Outcome(days=7, inside=2, wmape=42), "unusable"),
    ],
)
def test_the_grade_follows_this_week_s_range_and_last_week_s_miss(low, high, last, expected):
    assert grade([day(10_000, low, high)], Thresholds(), last) == expected


def capacity_use(influent_ratio=None):
    """Discharge is forecast evenly between 800 and 1,000, and rises by 5 for each mm."""
    discharge = DailySeries(start=after(TODAY, -100), values=np.linspace(700, 1000, 100))
    plant = Node(name="A", role="discharge", raw=discharge, capacity=1080)
    if influent_ratio is not None:
        plant = plant.with_record(
            "influent", Record(raw=discharge.but(values=influent_ratio * discharge.values))
        )
    scenario = Scenario(days=[day(900, 820, 980)], samples=np.linspace(800, 1000, 400)[:, None])
    peaks = tuple(880 + 5 * rain for rain in STORM_RAINS)
    study = SimpleNamespace(cutoff=discharge.end, scenarios={"expected": scenario}, storm_peaks=peaks)
    return CapacityUse(plant, study, discharge)


def test_capacity_is_judged_by_discharge_where_no_influent_is_recorded():
    use = capacity_use()
    assert (use.chances[0], use.rain_to_fill, use.exceedances(after(TODAY, -7), 7)) == (0, 40, {})


def test_capacity_is_judged_by_influent_where_it_is_recorded():
    use = capacity_use(influent_ratio=1.2)
    assert (use.chances[0], use.utilisation[0]) == pytest.approx((50, 100))
    assert (use.discharge_at_capacity, use.rain_to_fill) == pytest.approx((900, 4))
    assert use.exceedances(after(TODAY, -1), 1) == {after(TODAY, -1): 1200}


def test_an_influent_with_a_slipped_digit_is_no_day_over_capacity():
    slipped = capacity_use(influent_ratio=np.r_[np.ones(98), 10, 1.2])
    assert slipped.exceedances(after(TODAY, -7), 7) == {after(TODAY, -1): 1200}


def test_a_total_over_days_is_shared_among_them_less_what_has_fallen():
    gauge = DailySeries(start=after(TODAY, -60), values=np.zeros(60))
    total = RainDay(day=after(TODAY, 1), days=3, kind="amount", value=90)
    samples = rain_samples(gauge, [total], TODAY, after(TODAY, 6), 2000)
    assert np.median(samples.sum(axis=1)) == pytest.approx(90, rel=0.05)
    assert (samples.mean(axis=0) > 25).tolist() == [False, True, True, True, False, False, False]
    later = rain_samples(gauge.with_values({TODAY: 0, total.day: 60}), [total], TODAY, after(TODAY, 6), 2000)
    assert np.median(later[:, 2:].sum(axis=1)) == pytest.approx(30, abs=5)


def test_a_total_that_runs_past_the_horizon_leaves_its_later_share_outside():
    gauge = DailySeries(start=after(TODAY, -60), values=np.zeros(60))
    total = RainDay(day=after(TODAY, 6), days=3, kind="amount", value=90)
    mean_of_lognormal_error = np.exp(0.5**2 / 2)
    samples = rain_samples(gauge, [total], TODAY, after(TODAY, 6), 2000)
    assert samples[:, -1].mean() == pytest.approx(30 * mean_of_lognormal_error, rel=0.1)
