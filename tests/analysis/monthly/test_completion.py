from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.analysis.monthly.completion import complete
from wcdesk.analysis.monthly.records import periods_of_months
from wcdesk.analysis.monthly.study import completed as completed_in
from wcdesk.analysis.monthly.study import small_plants
from wcdesk.analysis.monthly.validation import validate
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node
from wcdesk.model.packed import Packed
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.studies.monthly import MonthlyRecords, MonthlyStudy, months_of
from wcdesk.reports.monthly.page import monthly_blocks

MONTHS = np.arange(12)


def records_of(values, **facts):
    """Sites by months, from January 2020."""
    sites = len(values)
    usual = {
        "names": [f"site{site}" for site in range(sites)],
        "groups": [""] * sites,
        "sizes": np.full(sites, np.nan),
        "spans": np.tile(months_of(2020, values.shape[1])[[0, -1]], (sites, 1)),
    }
    return MonthlyRecords(first_year=2020, volumes=Packed.of(values), **usual | facts)


def simulated(sites, years, seed=0):
    """Each site has its own level, seasons and drift."""
    random, months = np.random.default_rng(seed), np.arange(12 * years)
    seasons = 0.3 * np.cos(months * np.pi / 6) + np.tile(random.normal(0, 0.15, (sites, 12)), years)
    steps, noise = random.normal(0, 0.04, (2, sites, len(months)))
    return np.exp(random.normal(6, 1, (sites, 1)) + seasons + steps.cumsum(axis=1) / 2 + noise)


def completed(values, method="history", outlook=False, **facts):
    records = records_of(values, **facts)
    result = complete(records, periods_of_months(records, outlook), method, Work())
    return result, result.volumes, result.lower, result.upper, result.estimated


@pytest.fixture(scope="module")
def year_of_a_known_distribution():
    random = np.random.default_rng(0)
    covariance = 0.2 + 0.1 * 0.7 ** np.abs(MONTHS[:, None] - MONTHS)
    sizes, kinds = np.exp(random.normal(5, 1, 3000)), random.integers(2, size=3000)
    means = np.log(sizes)[:, None] + np.cos(MONTHS * np.pi / 6 + kinds[:, None])
    values = np.exp(means + random.multivariate_normal(np.zeros(12), covariance, 3000))
    values[random.random(values.shape) < 0.25] = np.nan
    return (
        values,
        completed(values, "normal", sizes=sizes, groups=list(map(str, kinds)))[0],
        means,
        covariance,
    )


def test_means_and_covariance_are_learned_from_incomplete_rows(year_of_a_known_distribution):
    result, means, covariance = year_of_a_known_distribution[1:]
    assert np.abs(result.profile.means - means).mean() < 0.02
    assert result.profile.covariance == pytest.approx(covariance, abs=0.025)


def test_an_estimate_is_the_median_of_the_conditional_log_normal(year_of_a_known_distribution):
    values, result = year_of_a_known_distribution[:2]
    logs, covariance = np.log(values[0]), result.profile.covariance
    gone, mean = np.isnan(logs), result.profile.means[0]
    gain = covariance[np.ix_(gone, ~gone)] @ np.linalg.inv(covariance[np.ix_(~gone, ~gone)])
    centre = mean[gone] + gain @ (logs - mean)[~gone]
    spread = np.sqrt(np.diag(covariance[np.ix_(gone, gone)] - gain @ covariance[np.ix_(~gone, gone)]))
    assert gone.any()
    assert result.volumes[0, gone] == pytest.approx(np.exp(centre), rel=1e-3)
    assert np.log(result.upper[0, gone]) - centre == pytest.approx(1.96 * spread, rel=0.03)


@pytest.mark.parametrize("years", [3, 7])
def test_other_years_help_and_the_ranges_hold(years):
    truth = simulated(300, years)
    hidden = np.random.default_rng(1).random(truth.shape) < 0.2
    result, values, lower, upper, estimated = completed(np.where(hidden, np.nan, truth))
    one_year = completed(np.where(hidden, np.nan, truth), method="normal")[1]
    assert ((estimated > 0) == hidden).all() and (values[~hidden] == truth[~hidden]).all()
    assert np.abs(np.log(values / truth)).mean() < 0.6 * np.abs(np.log(one_year / truth)).mean()
    assert 0.92 < ((lower <= truth) & (truth <= upper))[hidden].mean() < 0.99
    totals, open_years = truth.reshape(300, -1, 12).sum(axis=2), hidden.reshape(300, -1, 12).any(axis=2)
    assert 0.92 < ((result.years[1] <= totals) & (totals <= result.years[2]))[open_years].mean() < 0.99
    assert result.years[0] == pytest.approx(values.reshape(300, -1, 12).sum(axis=2), rel=0.01)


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
    assert lower[9, 25] > 0 and not len(result.outliers)


def test_a_slipped_digit_is_doubted_but_kept_and_hardly_moves_the_estimates():
    truth = simulated(100, 3)
    typed = truth.copy()
    typed[7, 28], typed[7, 29] = 10 * truth[7, 28], np.nan
    result, values = completed(typed)[:2]
    assert result.outliers.tolist() == [[7, 28, pytest.approx(truth[7, 28], rel=0.2)]]
    assert values[7, 28] == typed[7, 28]
    assert values[7, 29] == pytest.approx(truth[7, 29], rel=0.2)


def test_a_year_far_from_every_record_is_named_and_left_out():
    values = simulated(120, 9)
    values[0, 12:] = np.nan
    result = completed(values)[0]
    assert np.isnan(result.volumes[0, -12:]).all() and "site0 2028" in str(result.problems[-1])


@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(1, 8), st.sampled_from(["history", "normal"]))
def test_however_little_is_known_the_answers_are_finite_and_in_order(seed, sites, years, method):
    random = np.random.default_rng(seed)
    values = simulated(sites, years, seed) if seed % 3 else np.full((sites, 12 * years), 18.0)
    values[random.random(values.shape) < random.random() / 2] = 0
    values[random.random(values.shape) < random.random()] = np.nan
    values[:, random.integers(12 * years)] = 18
    result = completed(values, method, outlook=bool(seed % 2))[0]
    for low, middle, high in ((result.lower, result.volumes, result.upper), result.years[[1, 0, 2]]):
        assert ((low >= 0) & (low <= middle) & (middle <= high) & np.isfinite(high))[~np.isnan(middle)].all()


def test_nothing_is_estimated_before_a_site_is_first_listed():
    values = simulated(3, 2)
    values[0, :17] = np.nan
    result = completed(values, spans=[[617, 623], [600, 623], [600, 623]])[0]
    assert np.isnan(result.volumes[0, :17]).all() and not result.estimated.any()


def with_result(study, **parts):
    file = ProjectFile(project=Project(monthly=study, **parts))
    return file.but(results=Results(monthly=completed_in(file, "sites", None, Work())))


def test_small_plants_are_those_marked_and_not_already_daily_points():
    study = MonthlyStudy(
        sites=records_of(np.full((3, 12), 366.0) * [[1], [2], [4]]), plants=["site0", "site1"]
    )
    file, end = with_result(study), date(2021, 3, 1)
    assert small_plants(file.but(results=Results()), end) is None
    assert small_plants(file, end).discharge == pytest.approx(36)
    assert small_plants(file, date(2020, 1, 31)).discharge == pytest.approx(3 * 366 / 31)
    assert small_plants(with_result(study, nodes=[Node(name="site1", role="discharge")]), end).names == [
        "site0"
    ]
    assert small_plants(file.but(project=Project(monthly=study.but(outlook=True))), end) is None
    assert small_plants(ProjectFile.model_validate_json(file.model_dump_json()), end).discharge == 36


def test_the_small_plants_sum_stops_where_a_late_plant_stops():
    values = np.full((2, 24), 183.0)
    values[1, 12:] = np.nan
    study = MonthlyStudy(sites=records_of(values, spans=[[600, 623], [600, 611]]), plants=["site0", "site1"])
    plants = small_plants(with_result(study), date(2022, 1, 1))
    assert (str(plants.months[-1]), plants.discharge) == ("2020-12", 12)


def test_a_late_site_is_named_in_the_total_and_is_no_fall():
    values = np.full((2, 24), 100.0)
    values[1, 12:] = np.nan
    file = with_result(MonthlyStudy(sites=records_of(values, spans=[[600, 623], [600, 611]])))
    assert monthly_blocks(file, "sites", 2021, None)[0].text == "Total for 2021: 1,200 (only 1 of 2 sites)."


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


def test_a_total_is_the_sum_of_means_which_medians_fall_short_of():
    random = np.random.default_rng(0)
    truth = np.exp(random.normal(5, 0.6, (2000, 12)))
    hidden = random.random(truth.shape) < 0.3
    result, medians = completed(np.where(hidden, np.nan, truth), "normal")[:2]
    total, lower, upper = result.totals[0].years[:, 0]
    assert medians.sum() < 0.96 * truth.sum() and total == pytest.approx(truth.sum(), rel=0.01)
    assert lower < truth.sum() < upper and total == pytest.approx(result.years[0].sum())


def test_a_site_with_garbled_records_does_not_swamp_the_total():
    truth = simulated(200, 3)
    values = truth.copy()
    values[0, [3, 5, 8, 9, 10, 11]] /= 3000
    values[:, 33:] = np.nan
    total, lower, upper = completed(values)[0].totals[0].years[:, 2]
    assert total == pytest.approx(truth[:, 24:].sum(), rel=0.02) and upper < 1.1 * lower


def test_the_trees_learn_a_lasting_step_that_the_distribution_takes_for_noise(monkeypatch):
    random = np.random.default_rng(0)
    steps = random.normal(0, 0.8, (1500, 24)) * (random.random((1500, 24)) < 0.08)
    truth = np.exp(6 + steps.cumsum(axis=1) + random.normal(0, 0.02, steps.shape))
    values = truth.copy()
    values[::5, [14, 17, 20]] = np.nan

    def error():
        return np.median(np.abs(np.log(completed(values)[1] / truth))[np.isnan(values)])

    boosted = error()
    monkeypatch.setattr("wcdesk.analysis.monthly.window.learn_correction", lambda *inputs: None)
    assert boosted < 0.9 * error()


def test_hiding_known_months_scores_each_method_on_what_it_never_saw():
    records = records_of(values := simulated(20, 3))
    validation = validate(records, periods_of_months(records, False), Work())
    scores = {(score.pattern, score.method): score for score in validation.scores}
    last_year = np.median(np.abs(values[:, 21:24] / values[:, 33:] - 1))
    assert validation.year == 2022 and {score.cases for score in scores.values()} == {60}
    assert scores["year_end", "last_year"].median_error == pytest.approx(last_year)
    assert 0.02 < scores["scattered", "history"].median_error < scores["scattered", "normal"].median_error
    assert np.flatnonzero(np.isfinite(scores["scattered", "history"].example)).tolist() == [1, 6, 9]
