from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.analysis.monthly.completion import complete
from wcdesk.analysis.monthly.draws import design_of, draw_years
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node
from wcdesk.model.studies.monthly import SITE_STEP, MonthlyStudy, Records, Sheet
from wcdesk.reports.document.blocks import Table
from wcdesk.reports.monthly import MAX_ROWS, monthly_blocks

MONTHS = np.arange(12)


def study_of(values, sizes=None, groups=None, **settings):
    """Sites by months, from January 2020."""
    sites, years = len(values), values.shape[1] // 12
    keys = (np.arange(sites)[:, None] * SITE_STEP + 2020 + np.arange(years)).ravel()
    records = Records(
        names=[f"site{site}" for site in range(sites)],
        groups=groups or [""] * sites,
        sizes=np.full(sites, np.nan) if sizes is None else sizes,
        sheet=Sheet(keys=keys, values=values.reshape(-1, 12)),
    )
    return MonthlyStudy(records=records, source="sites.csv", **settings)


def simulated(sites, years, seed=0):
    """Each site has its own level, seasons and drift."""
    random, months = np.random.default_rng(seed), np.arange(12 * years)
    seasons = 0.3 * np.cos(months * np.pi / 6) + np.tile(random.normal(0, 0.15, (sites, 12)), years)
    steps, noise = random.normal(0, 0.04, (2, sites, len(months)))
    return np.exp(random.normal(6, 1, (sites, 1)) + seasons + steps.cumsum(axis=1) / 2 + noise)


def completed(values, **settings):
    result = complete(study_of(values, **settings), Work())
    return result, *(each.reshape(len(values), -1) for each in (result.sheet.values, *result.bounds()))


@pytest.fixture(scope="module")
def year_of_a_known_distribution():
    random = np.random.default_rng(0)
    covariance = 0.2 + 0.1 * 0.7 ** np.abs(MONTHS[:, None] - MONTHS)
    sizes, kinds = np.exp(random.normal(5, 1, 3000)), random.integers(2, size=3000)
    means = np.log(sizes)[:, None] + np.cos(MONTHS * np.pi / 6 + kinds[:, None])
    values = np.exp(means + random.multivariate_normal(np.zeros(12), covariance, 3000))
    values[random.random(values.shape) < 0.25] = np.nan
    study = study_of(values, sizes, list(map(str, kinds)), method="normal")
    return study, complete(study, Work()), means, covariance


def test_means_and_covariance_are_learned_from_incomplete_rows(year_of_a_known_distribution):
    study, result, means, covariance = year_of_a_known_distribution
    assert np.abs(design_of(study.records) @ result.profile.weights - means).mean() < 0.02
    assert result.profile.covariance == pytest.approx(covariance, abs=0.025)


def test_an_estimate_is_the_median_of_the_conditional_log_normal(year_of_a_known_distribution):
    study, result = year_of_a_known_distribution[:2]
    logs, covariance = np.log(study.records.sheet.values[0]), result.profile.covariance
    gone, mean = np.isnan(logs), design_of(study.records)[0] @ result.profile.weights
    gain = covariance[np.ix_(gone, ~gone)] @ np.linalg.inv(covariance[np.ix_(~gone, ~gone)])
    centre = mean[gone] + gain @ (logs - mean)[~gone]
    spread = np.sqrt(np.diag(covariance[np.ix_(gone, gone)] - gain @ covariance[np.ix_(~gone, gone)]))
    assert gone.any()
    assert result.sheet.values[0, gone] == pytest.approx(np.exp(centre))
    assert np.log(result.bounds()[1][0, gone]) - centre == pytest.approx(1.96 * spread, rel=0.03)


def test_draws_reproduce_the_covariance_unless_told_to_ignore_it(year_of_a_known_distribution):
    study, result = year_of_a_known_distribution[:2]
    design, covariance = design_of(study.records)[0], result.profile.covariance
    for together, expected in ((True, covariance), (False, np.diag(np.diag(covariance)))):
        logs = np.log(draw_years(result.profile, design, 50_000, together))
        assert np.cov(logs.T) == pytest.approx(expected, abs=0.01)
        assert logs.mean(axis=0) == pytest.approx(design @ result.profile.weights, abs=0.01)


@pytest.mark.parametrize("years", [3, 7])
def test_other_years_help_and_the_ranges_hold(years):
    truth = simulated(300, years)
    hidden = np.random.default_rng(1).random(truth.shape) < 0.2
    result, values, lower, upper, estimated = completed(np.where(hidden, np.nan, truth))
    one_year = completed(np.where(hidden, np.nan, truth), method="normal")[1]
    assert (estimated == hidden).all() and (values[~hidden] == truth[~hidden]).all()
    assert np.abs(np.log(values / truth)).mean() < 0.6 * np.abs(np.log(one_year / truth)).mean()
    assert 0.92 < ((lower <= truth) & (truth <= upper))[hidden].mean() < 0.99
    totals, open_years = truth.reshape(-1, 12).sum(axis=1), hidden.reshape(-1, 12).any(axis=1)
    assert (
        0.92 < ((result.totals[:, 1] <= totals) & (totals <= result.totals[:, 2]))[open_years].mean() < 0.99
    )
    assert result.totals[:, 0] == pytest.approx(values.reshape(-1, 12).sum(axis=1))


@pytest.mark.parametrize(("sites", "trials"), [(1, 20), (200, 1)])
def test_the_outlook_keeps_each_sites_seasons_in_months_that_nobody_has_recorded(sites, trials):
    errors, covered = [], []
    for seed in range(trials):
        truth = simulated(sites, 5, seed)
        known = np.where(np.arange(48) < 44, truth[:, :48], np.nan)
        values, lower, upper = completed(known, outlook=True)[1:4]
        errors.append(np.abs(np.log(values / truth))[:, 44:].mean())
        covered.append(((lower <= truth) & (truth <= upper))[:, 44:].mean())
    assert np.mean(errors) < 0.1  # The seasons alone are 0.2.
    assert np.mean(covered) > 0.9


def test_a_closed_season_is_estimated_as_zero_and_an_open_one_is_not():
    truth = simulated(30, 3)
    truth[:5, np.arange(36) % 12 < 3], truth[5] = 0, 0
    holed = truth.copy()
    holed[0, [25, 30]] = holed[5, 25] = holed[9, 25] = np.nan
    result, values, lower = completed(holed)[:3]
    assert values[0, 25] == lower[0, 25] == values[5, 25] == 0
    assert values[[0, 9], [30, 25]] == pytest.approx(truth[[0, 9], [30, 25]], rel=0.2)
    assert lower[9, 25] > 0 and not len(result.doubts)


def test_a_slipped_digit_is_doubted_but_kept_and_hardly_moves_the_estimates():
    truth = simulated(100, 3)
    typed = truth.copy()
    typed[7, 28], typed[7, 29] = 10 * truth[7, 28], np.nan
    result, values = completed(typed)[:2]
    assert result.doubts.tolist() == [[7 * 36 + 28, pytest.approx(truth[7, 28], rel=0.2)]]
    assert values[7, 28] == typed[7, 28]
    assert values[7, 29] == pytest.approx(truth[7, 29], rel=0.2)


def test_a_year_far_from_every_record_is_named_and_left_out():
    values = simulated(120, 9)
    values[0, 12:] = np.nan
    result = complete(study_of(values), Work())
    assert result.sheet.years[result.sheet.sites == 0].max() < 2028
    assert "site0: no record is near enough to 2028" in str(result.problems[-1])


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(1, 8), st.sampled_from(["history", "normal"]))
def test_however_little_is_known_the_answers_are_finite_and_in_order(seed, sites, years, method):
    random = np.random.default_rng(seed)
    values = simulated(sites, years, seed) if seed % 3 else np.full((sites, 12 * years), 18.0)
    values[random.random(values.shape) < random.random() / 2] = 0
    values[random.random(values.shape) < random.random()] = np.nan
    values[:, random.integers(12 * years)] = 18
    result = complete(study_of(values, method=method, outlook=bool(seed % 2)), Work())
    lower, upper = result.bounds()[:2]
    for low, middle, high in ((lower, result.sheet.values, upper), result.totals.T[[1, 0, 2]]):
        assert ((low >= 0) & (low <= middle) & (middle <= high)).all()


def test_small_plants_are_those_marked_and_not_already_daily_points():
    study = study_of(np.full((3, 12), 10.0) * [[1], [2], [4]], daily_means=True, plants=["site0", "site1"])
    assert study.small_plants([]) is None
    study = study.but(result=complete(study, Work()))
    assert study.result.totals[0, 0] == 3660
    assert study.small_plants([]).discharge[date(2020, 2, 1)] == 30 * 29
    plants = study.small_plants([Node(name="site1", role="discharge")])
    assert plants.names == ("site0",)
    assert plants.between(date(2020, 1, 30), date(2020, 2, 2)) == pytest.approx(40)
    assert plants.between(date(2020, 12, 30), date(2021, 1, 2)) is None
    assert study.but(outlook=True).small_plants([]) is None
    assert MonthlyStudy.model_validate_json(study.model_dump_json()).small_plants([]) == study.small_plants(
        []
    )


def test_the_small_plants_sum_stops_where_a_late_plant_stops():
    study = study_of(np.full((2, 24), 10.0), plants=["site0", "site1"], volume=1000)
    sheet = study.records.sheet
    study = study.but(records=study.records.but(sheet=Sheet(keys=sheet.keys[:3], values=sheet.values[:3])))
    discharge = study.but(result=complete(study, Work())).small_plants([]).discharge
    assert discharge == {date(2020, month, 1): 20_000 for month in range(1, 13)}


def test_the_ranges_hold_for_five_sites_that_are_nothing_alike():
    random, covered = np.random.default_rng(0), []
    for _ in range(12):
        steps, noise = (
            random.normal(size=(2, 5, 36))
            * random.permuted([[0.005, 0.01, 0.03, 0.1, 0.3]] * 2, axis=1)[..., None]
        )
        seasons = np.tile(random.normal(size=(5, 12)) * random.uniform(0, 0.6, (5, 1)), 3)
        truth = np.exp(random.normal(6, 2, (5, 1)) + seasons + steps.cumsum(axis=1) / 2 + noise)
        hidden = random.random(truth.shape) < 0.2
        lower, upper = completed(np.where(hidden, np.nan, truth))[2:4]
        covered.extend(((lower <= truth) & (truth <= upper))[hidden])
    assert np.mean(covered) > 0.92


def test_a_shortened_list_of_sites_keeps_those_with_an_estimate():
    values = simulated(MAX_ROWS + 5, 1)
    values[-1, 3] = np.nan
    study = study_of(values)
    blocks = monthly_blocks(study.but(result=complete(study, Work())))
    sites = [block for block in blocks if isinstance(block, Table)][-1]
    assert len(sites.rows) == MAX_ROWS and sites.rows[-1][0] == study.records.names[-1]
