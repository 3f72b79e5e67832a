from datetime import date

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.bod import KEYS, log_from, plant
from wcdesk.analysis.bod import paper
from wcdesk.analysis.bod.comparison import compare
from wcdesk.analysis.bod.samples import samples_of
from wcdesk.analysis.stats import neural
from wcdesk.analysis.work import Work
from wcdesk.model.quantities import quantity_name

TABLE = plant(400, seed=6)
TRAINING, SCORED = TABLE[:276], TABLE[280:]  # The last four results are not in on the first scored day.
INPUTS = list(TABLE.columns[1:])


def score(model, table=TABLE, **settings):
    return compare(log_from(table, **settings), Work(), [model]).scores[0]


def split(table, lags, **settings):
    samples = samples_of(log_from(table, **settings))
    return paper.split_of(samples, "BOD", samples.training, samples.scored, lags)


def test_stepwise_equals_the_same_search_by_statsmodels():
    def fitted(columns):
        return sm.OLS(TRAINING.BOD, sm.add_constant(TRAINING[columns])).fit()

    kept = []
    while True:
        best = max(set(INPUTS) - set(kept), key=lambda name: abs(fitted([*kept, name]).tvalues[name]))
        if fitted([*kept, best]).pvalues[best] >= 0.05:
            break
        kept.append(best)
        kept = [name for name in kept if fitted(kept).pvalues[name] <= 0.1]
    found = score("stepwise")
    assert found.terms == tuple(quantity_name(KEYS.get(name, name)) for name in kept) and 1 < len(kept) < len(
        INPUTS
    )
    assert found.estimates == pytest.approx(fitted(kept).predict(sm.add_constant(SCORED[kept])).to_numpy())
    assert found.coefficients == pytest.approx(tuple(fitted(kept).params))
    r2 = r2_score(SCORED.BOD, found.estimates)
    assert (found.r2, found.adjusted_r2) == pytest.approx((r2, 1 - (1 - r2) * 119 / (119 - len(kept))))


def test_principal_components_equal_scikit_learn():
    theirs = make_pipeline(StandardScaler(), PCA(0.95), LinearRegression()).fit(
        TRAINING[INPUTS], TRAINING.BOD
    )
    found = score("pca")
    assert found.sizes == (theirs[1].n_components_,)
    assert found.explained[: int(found.sizes[0])] == pytest.approx(tuple(theirs[1].explained_variance_ratio_))
    assert found.estimates == pytest.approx(theirs.predict(SCORED[INPUTS]))


def test_the_fixed_ratio_is_that_of_the_training_means():
    expected = SCORED.COD * TRAINING.BOD.mean() / TRAINING.COD.mean()
    assert score("ratio").estimates == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("lab_days", [1, 5])
def test_earlier_bod_is_as_old_as_the_laboratory_makes_it(lab_days):
    found = split(TABLE, True, lab_days=lab_days)
    columns = dict(zip(found.names, found.scored_inputs.T, strict=True))
    assert [name for name in columns if "BOD" in name] == [f"BOD (t-{lab_days})", f"BOD (t-{lab_days + 1})"]
    assert columns[f"BOD (t-{lab_days})"] == pytest.approx(TABLE.BOD.shift(lab_days)[280:].to_numpy())
    assert columns["Influent COD (t-2)"] == pytest.approx(TABLE.COD.shift(2)[280:].to_numpy())


def test_the_papers_random_split_flatters_a_drifting_plant():
    table = plant(400, drift=-0.5)
    assert score("stepwise_lags", table, protocol="paper").rmse < 0.9 * score("stepwise", table).rmse
    days = compare(log_from(table, protocol="paper"), Work(), ["ratio"]).days
    assert len(days) == 120 and days[0] < date(2015, 2, 1)


def test_the_network_beats_the_linear_models_on_a_nonlinear_plant():
    pytest.importorskip("torch")
    table = plant(600, bend=0.4, seed=7)[["BOD", "COD", "temperature"]]
    parts = split(table, False)
    fits = paper.network(parts, epochs=120), paper.stepwise(parts), paper.principal_components(parts)
    network, *linear = (np.sqrt(np.mean((fit.estimates - table.BOD[420:]) ** 2)) for fit in fits)
    assert network < 0.7 * min(linear)


def test_without_pytorch_or_cod_the_rest_are_still_compared(monkeypatch):
    monkeypatch.setattr(neural, "available", lambda: False)
    found = compare(log_from(TABLE.drop(columns="COD")), Work())
    assert [s.model for s in found.scores] == [
        "auto",
        "recent_mean",
        "stepwise",
        "pca",
        "stepwise_lags",
        "pca_lags",
    ]
    assert [problem.code for problem in found.problems] == ["no-torch", "bod-no-cod"]


def test_typing_todays_inputs_leaves_the_comparison_current():
    digests = []
    for column in ("COD", "BOD"):
        typed = TABLE.copy()
        typed.loc[pd.Timestamp(2016, 3, 1), column] = 90
        digests.append(log_from(typed).comparison_digest)
    assert digests[0] == log_from(TABLE).comparison_digest != digests[1]
