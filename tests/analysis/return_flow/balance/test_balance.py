from datetime import date

import numpy as np
import pytest

from wcdesk.analysis.return_flow.balance.ledger import Ledger
from wcdesk.analysis.return_flow.balance.rain_part import dry_days, rain_derived
from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.settings import Settings


def node(role, values, **more):
    return Node(name=role, role=role, raw=DailySeries(start=date(2024, 1, 1), values=values), **more)


def test_the_county_s_known_ratio_and_rain_share_are_recovered_despite_its_faults():
    county = simulate(seed=11)
    project = county.project().but(settings=Settings(models=("persistence",)))
    ledger = Ledger(project, dict(run_study(project, {}, Work())))
    always = ledger.since(START)
    supplied = np.nanmean(np.sum(county.supplies, axis=0))
    dry = sum(truth.dry_flow.mean() for truth in county.truth)
    wet = sum(truth.rain_flow.mean() for truth in county.truth)
    assert ledger.period(always).ratio == pytest.approx(100 * (dry + wet) / supplied, abs=0.3)
    assert ledger.period(always).dry_ratio == pytest.approx(100 * dry / supplied, abs=1)
    for plant, truth in zip(ledger.plants, county.truth, strict=True):
        share = 100 * truth.rain_flow.sum() / (truth.rain_flow + truth.dry_flow).sum()
        assert ledger.plant_balance(plant, always).rain_share == pytest.approx(share, abs=2)


def test_a_plant_that_ignores_rain_gets_no_rain_share():
    county = simulate(seed=12)
    for truth in county.truth:
        assert rain_derived(truth.dry_flow, county.rain).sum() < 0.01 * truth.dry_flow.sum()


def test_too_little_rain_gives_no_split():
    assert rain_derived(np.full(400, 100.0), np.zeros(400)) is None


def test_a_day_is_dry_only_when_three_days_are_known_to_be():
    rain = np.array([0, 0, 2.9, 3, 0, 0, 0, np.nan, 0, 0, 0])
    assert np.flatnonzero(dry_days(rain)).tolist() == [2, 6, 10]


def test_only_days_with_every_point_count_and_a_shared_supply_counts_in_part():
    plant = node("discharge", [60, 80, np.nan, 130, -5, 500], capacity=100)
    supply = node("supply", [200, 200, 200, 200, 200, np.nan], supply_share=0.5)
    ledger = Ledger(Project(nodes=[plant, supply]), {})
    period, own = ledger.period(ledger.since(START)), ledger.plant_balance(plant, ledger.since(START))
    assert (period.days, period.ratio, period.dry_ratio) == (3, 90, None)
    assert (own.days, own.utilisation, own.days_over, own.rain_share) == (4, 192.5, 2, None)


def test_the_river_s_figures_are_per_second_and_the_bound_is_of_dry_days():
    flow, rain = np.full(100, 43_200.0), np.zeros(100)
    flow[50:60], rain[50:60] = 8_640, 20
    ledger = Ledger(Project(nodes=[node("discharge", flow), node("rain", rain)]), {})
    river = ledger.river(ledger.since(START))
    assert (river.mean, river.dry_low) == pytest.approx((0.46, 0.5))
