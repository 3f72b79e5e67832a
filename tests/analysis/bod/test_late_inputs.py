import numpy as np
import pandas as pd
import pytest

from benchmarks.bod import log_from, plant, project_of
from wcdesk.analysis.bod.log import log_of
from wcdesk.analysis.bod.samples import samples_of

TABLE = plant(120)[["BOD", "COD", "SS", "flow"]].assign(
    effluent_bod=np.random.default_rng(1).lognormal(1.2, 0.3, 120).round(1),
    mlss=np.random.default_rng(2).lognormal(8, 0.2, 120).round(),
)
QUICK = ("influent", "influent_cod", "influent_ss")
FORMULAS = {
    "load": lambda t: (t.BOD * t.flow / 1000).round(),
    "a village's load": lambda t: (t.BOD * t.flow / 300_000).round(),
    "ratio": lambda t: (t.BOD / t.COD).round(2),
    "difference": lambda t: t.COD - t.BOD,
    "removal": lambda t: (100 * (1 - t.effluent_bod / t.BOD)).round(1),
    "removed load": lambda t: ((t.BOD - t.effluent_bod) * t.flow / 1000).round(),
    "food to mass": lambda t: (t.BOD * t.flow / t.mlss / 5000).round(2),
    "only of late": lambda t: (t.BOD * t.flow)[-30:],
    "not recomputed after corrections": lambda t: t.BOD * t.flow * np.where(np.arange(120) % 15, 1, 3),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_column_computed_from_the_result_is_no_input_even_if_chosen(name):
    table = TABLE.assign(x=FORMULAS[name])
    for chosen in (None, (*QUICK, "x")):
        samples = samples_of(log_from(table, inputs=chosen))
        assert "x" not in samples.keys and set(QUICK) <= set(samples.keys)
        assert [problem.code for problem in samples.problems] == ["bod-late"]


def test_two_loads_do_not_cover_for_each_other_and_a_known_name_is_no_excuse():
    load = FORMULAS["load"]
    table = TABLE.assign(x=load, y=lambda t: (t.x / 1000).round(2), TOC=load)
    assert samples_of(log_from(table)).keys == (*QUICK, "mlss")


def test_good_measurements_and_formulas_of_them_stay():
    table = TABLE.rename(columns={"COD": "DQO"}).assign(x=lambda t: t.DQO * t.flow / 1000)
    assert {"DQO", "x"} <= set(samples_of(log_from(table)).keys)


@pytest.mark.parametrize("waiting", [np.nan, 0])
def test_a_column_that_waits_with_the_result_is_no_input(waiting):
    table = TABLE.assign(soluble=TABLE.BOD * np.random.default_rng(3).lognormal(-1, 0.2, 120))
    assert "soluble" in samples_of(log_from(table)).keys
    table.loc[table.index[-4:], ["BOD", "soluble"]] = np.nan, waiting
    assert samples_of(log_from(table)).keys == (*QUICK, "mlss")


def test_flows_that_run_on_past_the_log_make_nothing_late():
    table = TABLE.reindex(pd.date_range(TABLE.index[0], periods=127)).fillna({"flow": 30_000})
    assert samples_of(log_from(table)).keys == (*QUICK, "mlss")


def test_a_load_is_no_input_when_its_flow_is_elsewhere():
    project = project_of(TABLE.assign(x=TABLE.BOD * TABLE.mlss).drop(columns="mlss"))
    node = project.nodes[0].with_record("x", project.nodes[0].record("x").but(unit="kg/일"))
    assert samples_of(log_of(project, node)).keys == QUICK
