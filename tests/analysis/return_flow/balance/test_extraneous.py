import numpy as np
import pytest

from wcdesk.analysis.return_flow.balance.extraneous import extraneous, rain_parts
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.stats.smoothing import linear_reservoir

DAYS = 1461
LATE = np.arange(DAYS) >= 730


@pytest.fixture(scope="module")
def county():
    return simulate(1, DAYS, seed=21)


@pytest.fixture
def plant(node, ledger, county):
    """With the county's dry-weather flow and this much from rain."""

    def make(from_rain, rain=county.rain):
        made = ledger(node("discharge", county.truth[0].dry_flow + from_rain), node("rain", rain))
        return made, made.plants[0]

    return make


def runoff(rain):
    return 60 * (0.6 * rain + 0.4 * linear_reservoir(rain, 1.5))


@pytest.mark.parametrize(("factor", "trend"), [(1, "no_evidence"), (1.3, "worse"), (0.7, "better")])
def test_a_change_in_the_response_to_rain_is_found(plant, county, factor, trend):
    found = extraneous(*plant(runoff(county.rain) * np.where(LATE, factor, 1)))
    assert found.trend == trend
    assert found.per_mm == pytest.approx(60 * factor, rel=0.15)
    assert found.by_year[2024].value / found.by_year[2021].value == pytest.approx(factor, rel=0.12)


def test_a_wet_year_is_not_called_worse(plant, county):
    rain = county.rain * np.where(np.arange(DAYS) >= 1095, 1.6, 1)
    found = extraneous(*plant(runoff(rain), rain))
    assert found.trend == "no_evidence"
    assert found.by_year[2024].value == pytest.approx(found.by_year[2022].value, rel=0.12)


def test_slow_infiltration_is_told_from_storm_inflow(plant, county):
    storm, slow = runoff(county.rain), 150 * linear_reservoir(county.rain, 25)
    found = rain_parts(*plant(storm + slow)).sum(axis=1)
    assert found == pytest.approx([storm.sum(), slow.sum()], rel=0.3)
    assert rain_parts(*plant(storm))[1].sum() < 0.2 * slow.sum()


def test_a_plant_that_ignores_rain_gets_no_share(plant):
    ledger, flow = plant(0)
    assert rain_parts(ledger, flow).sum() < 0.01 * flow.values.sum()


def test_too_little_rain_gives_no_split(plant):
    assert extraneous(*plant(0, np.zeros(DAYS))) is None
