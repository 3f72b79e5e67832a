from datetime import date

import numpy as np
import pytest

from wcdesk.analysis.return_flow.balance.headroom import headroom
from wcdesk.analysis.return_flow.balance.ledger import ledger_of, screened
from wcdesk.analysis.return_flow.balance.outlook import VolumeOutlook
from wcdesk.analysis.return_flow.balance.periods import whole_year
from wcdesk.analysis.return_flow.balance.volumes import volume
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.work import Work
from wcdesk.model.changes import ChangeDecision
from wcdesk.model.project import Project

DAYS = 1295
"""From 2021 to 2024-07-18."""
AGE = np.arange(DAYS)[::-1]


@pytest.fixture(scope="module")
def steady():
    return 1500 * np.random.default_rng(3).lognormal(0, 0.03, DAYS)


def next_year(ledger):
    """The first plant's, in m3/d."""
    return np.array(VolumeOutlook(ledger).of_year(ledger.plants[:1], 2025)) / 365


def test_months_add_up_to_years_and_plants_to_the_county(node, ledger):
    county = simulate(3, DAYS, seed=5)
    flows = [truth.dry_flow + truth.rain_flow for truth in county.truth]
    plants = [node("discharge", flow, name=f"p{at}") for at, flow in enumerate(flows)]
    every, fewer = (VolumeOutlook(ledger(*some, node("rain", county.rain))) for some in (plants, plants[1:]))
    flows = every.ledger.plants
    months = np.array([[month.expected for month in every.by_month([flow])] for flow in flows])
    assert months.shape == (3, 18)
    assert months.sum(axis=0) == pytest.approx([month.expected for month in every.by_month(flows)])
    ended = volume(flows, whole_year(2024)._replace(last=date(2024, 6, 30))).amount
    assert every.of_year(flows, 2024).expected == pytest.approx(ended + months[:, :6].sum())
    assert fewer.of_year(fewer.ledger.plants, 2025).expected == pytest.approx(months[1:, 6:].sum())

    county_range, own = every.of_year(flows, 2025), np.array([every.of_year([flow], 2025) for flow in flows])
    widths = own[:, 2] - own[:, 1]
    assert np.linalg.norm(widths) < county_range.upper80 - county_range.lower80 < widths.sum()
    dry, normal, wet = (every.of_year(flows, 2025, weather).expected for weather in ("dry", "normal", "wet"))
    assert dry < normal < wet and normal == pytest.approx(county_range.expected, rel=0.01)


@pytest.mark.parametrize(("days", "factor"), [(27, 1.4), (100, 0.8), (500, 1.3)])
def test_a_lasting_change_of_level_is_followed(node, ledger, steady, days, factor):
    expected, lower, upper = next_year(ledger(node("discharge", steady * np.where(days > AGE, factor, 1))))
    assert expected == pytest.approx(1500 * factor, rel=0.04) and lower < 1500 * factor < upper


def test_a_rise_that_has_passed_or_comes_every_summer_is_not_followed(node, ledger, steady):
    for raised in ((AGE > 12) & (AGE < 45), AGE % 365 < 45):
        flow = steady * np.where(raised, 1.3, 1)
        assert next_year(ledger(node("discharge", flow)))[0] == pytest.approx(flow.mean(), rel=0.04)


def test_announced_changes_count_from_their_day(node, ledger, steady):
    changes = [
        ChangeDecision(kind="step", day=date(2025, 1, 1), factor=1.5),
        ChangeDecision(kind="stop", day=date(2025, 3, 1)),
        ChangeDecision(kind="restart", day=date(2025, 4, 1)),
    ]
    made = ledger(node("discharge", steady, changes=changes))
    months = [month.expected for month in VolumeOutlook(made).by_month(made.plants)]
    assert months[5:10] == pytest.approx([31 * 1500, 31 * 2250, 28 * 2250, 0, 30 * 2250], rel=0.03)


def test_a_closed_plant_has_no_outlook_but_a_past_shutdown_does_not_come_again(node, ledger, steady):
    assert not next_year(ledger(node("discharge", steady[:1000]), node("discharge", steady, name="b"))).any()
    project = Project(nodes=[node("discharge", steady * ((AGE < 200) | (AGE > 260)))])
    assert next_year(ledger_of(project, screened(project, Work())))[0] == pytest.approx(1500, rel=0.02)


def test_a_few_weeks_give_a_wide_outlook(node, ledger, steady):
    expected, lower, upper = next_year(ledger(node("discharge", steady[:30], date(2024, 6, 1))))
    assert lower < 1350 < 1650 < upper and expected == pytest.approx(1500, rel=0.1)


def test_steady_growth_gives_the_year_of_reaching_capacity(node, ledger, steady):
    def room(values):
        made = ledger(node("discharge", values, capacity=2000))
        return headroom(VolumeOutlook(made), made.plants[0])

    growing = room(steady * 1.06 ** (-AGE / 365))  # 2,000 m3/d is 4.9 years off, in mid 2029.
    assert growing.growth == pytest.approx(6, abs=0.7)
    assert growing.years[1] <= 2029 <= growing.years[2] and growing.years[0] in (2029, 2030)
    assert [room(values).prospect for values in (steady, steady[:500], 2 * steady)] == [
        "steady",
        "too_short",
        "full",
    ]
