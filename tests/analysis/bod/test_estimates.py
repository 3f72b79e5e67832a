import numpy as np
import pandas as pd
import pytest
from scipy.stats import logistic

from benchmarks.bod import log_from, plant, project_of
from wcdesk.analysis.bod.comparison import compare
from wcdesk.analysis.bod.days import day_table
from wcdesk.analysis.bod.estimates import estimate, renewed
from wcdesk.analysis.bod.intervals import chance_above
from wcdesk.analysis.bod.log import log_of
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node
from wcdesk.model.project import ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries
from wcdesk.reports.bod.estimates import conclusion, skill_sentence

TABLE = plant(200)[["BOD", "COD", "flow"]]


def test_the_chance_is_that_of_a_logistic_with_the_same_range():
    law = logistic(np.log(200), 0.1)
    lower, upper = np.exp(law.interval(0.95))
    thresholds = np.array([120, 200, 230, 400])
    assert chance_above(thresholds, lower, upper) == pytest.approx(law.sf(np.log(thresholds)))


def test_chances_of_passing_the_design_load_come_true_as_often_as_they_say():
    table = plant(1200, seed=8)[["BOD", "SS", "flow"]]
    loads = table.BOD * table.flow / 1000
    log = log_from(table, design_load=loads.quantile(0.75))
    days = day_table(log, estimate(log)).set_index("date")[200:]
    passed, chance = loads[days.index] > log.design_load, days.chance_above_design_load
    for low, high in ((0, 0.15), (0.15, 0.4), (0.4, 1)):
        group = chance.between(low, high)
        assert passed[group].mean() == pytest.approx(chance[group].mean(), abs=0.07)
    assert 0.93 < loads[days.index].between(days.load_lower95, days.load_upper95).mean() < 0.97


def test_the_design_load_is_the_design_bod_at_capacity_unless_entered():
    project = project_of(TABLE, design_bod=180)
    assert log_of(project, project.nodes[0]).design_load is None
    assert log_of(project, project.nodes[0].but(capacity=5000)).design_load == 900


def test_skill_is_against_the_last_two_weeks_of_known_results():
    log = log_from(TABLE)
    found = estimate(log)
    errors = (TABLE.BOD.rolling(14).mean().shift(5) - TABLE.BOD)[140:]
    assert found.skill.recent_rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert "estimated BOD" in conclusion(log, found) and "% less than" in skill_sentence(log, found.skill)


@pytest.mark.parametrize("every", [1, 7])
def test_where_the_inputs_say_nothing_there_is_only_a_range(every):
    table = plant(200 * every)[::every][["COD", "SS", "flow"]].assign(BOD=plant(200, seed=9).BOD.to_numpy())
    log = log_from(table)
    found = estimate(log)
    assert "only as a range" in conclusion(log, found)
    assert "not clearly better" in skill_sentence(log, found.skill)


def test_a_compared_method_gives_the_same_estimates_and_is_refitted_for_today():
    table = TABLE.copy()
    table.iloc[-5:, 0] = np.nan
    log = log_from(table, method="ratio")
    days = day_table(log, estimate(log))
    scored = compare(log, Work(), ["ratio"]).scores[0].estimates
    assert days.estimate[:-5].to_numpy() == pytest.approx(scored[5 - len(days) :], rel=1e-5)
    known = table[:191]  # On the first day without a result.
    assert days.estimate.iloc[-1] == pytest.approx(
        table.COD.iloc[-1] * known.BOD.sum() / known.COD.sum(), 1e-5
    )
    assert (days.lower95 < days.estimate).all() and (days.estimate < days.upper95).all()


def test_the_recent_mean_needs_no_input():
    log = log_from(TABLE[["BOD"]], method="recent_mean")
    assert estimate(log).estimate.values[-1] == pytest.approx(TABLE.BOD[-19:-5].mean(), rel=1e-5)


def test_each_plant_has_its_own_flow_and_gauge_and_only_stale_ones_run_again():
    def gauge(name, seed):
        rain = DailySeries(start=TABLE.index[0].date(), values=plant(260, seed=seed).rain)
        return Node(id=name, name=name, role="rain", raw=rain)

    tables = {"large": TABLE, "small": TABLE.assign(flow=TABLE.flow / 10), "new": TABLE[:20]}
    nodes = [project_of(t).nodes[0].but(id=name, name=name, rain_gauge=name) for name, t in tables.items()]
    project = project_of(TABLE).but(nodes=[*nodes, gauge("large", 1), gauge("small", 2)])
    results = Results(**renewed(ProjectFile(project=project), Work()))
    small = log_of(project, nodes[1])
    last = day_table(small, results.bod_estimates["small"]).iloc[-1]
    assert last.date == pd.Timestamp(TABLE.index[-1])
    assert last.estimated_load_kg_d == pytest.approx(last.estimate * TABLE.flow.iloc[-1] / 10_000)
    assert list(small.series["rain"].values) == list(plant(260, seed=2).rain[:200])
    assert results.bod_estimates["new"].problems[0].code == "bod-few"

    changed = project.but(
        bod=project.bod.with_settings("small", lab_days=7).with_settings("large", design_bod=99)
    )
    again = renewed(ProjectFile(project=changed, results=results), Work())["bod_estimates"]
    assert [again[name] is results.bod_estimates[name] for name in tables] == [True, False, True]


def test_zeros_for_the_days_still_to_come_are_no_results():
    sheet = TABLE.reindex(pd.date_range(TABLE.index[0], periods=215), fill_value=0)
    assert log_from(sheet).series == log_from(TABLE).series
