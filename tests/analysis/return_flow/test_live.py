"""What is printed for the coming days is what the backtest scored."""

from dataclasses import replace

import numpy as np
import pytest

from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.node_study import study_node
from wcdesk.analysis.return_flow.plant_study import study_plant
from wcdesk.analysis.return_flow.quality.records import judge_record
from wcdesk.analysis.return_flow.quality.screening import screen
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.return_flow.total import volume_of
from wcdesk.model.settings import PAPER_MODELS, Settings
from wcdesk.model.studies.forecast import BOUNDS


def case_of(days, **settings):
    return cases(simulate(plants=1, days=days).project().but(settings=Settings(**settings)))["discharge1"]


@pytest.fixture(scope="module")
def study():
    return study_node(case_of(600, models=("auto", "persistence", "tfm"))).study


def printed(days):
    return np.array([[getattr(day, name) for day in days] for name in ("value", "expected", *BOUNDS)])


@pytest.mark.parametrize("name", ["auto", "persistence"])
def test_the_printed_days_are_the_backtests_last_origin(study, name):
    model = study.models[name]
    last = np.array([model.backtest.forecast, model.backtest.expected, *model.backtest.bounds])[:, -1]
    np.testing.assert_allclose(printed(model.forecast), last, rtol=1e-9)
    if name == study.leading:
        np.testing.assert_allclose(printed(study.scenarios["expected"].days), last, rtol=1e-9)


def test_a_refitted_model_prints_ranges_as_wide_as_its_backtests(study):
    model = study.models["tfm"]
    widths = [day.upper80 - day.lower80 for day in model.forecast]
    assert sum(widths) == pytest.approx(np.diff(model.backtest.bounds[:2, -1], axis=0).sum(), rel=0.1)


@pytest.mark.parametrize("kind", ["expected", "dry"])
def test_the_samples_agree_with_the_printed_days(study, kind):
    scenario = study.scenarios[kind]
    sampled = np.quantile(scenario.samples, [0.5, *BOUNDS.values()], axis=0, method="hazen")
    np.testing.assert_allclose(
        np.insert(sampled, 1, scenario.samples.mean(axis=0), 0), printed(scenario.days), rtol=0.003
    )
    week, widths = volume_of(scenario), [day.upper80 - day.lower80 for day in scenario.days]
    assert week.expected == pytest.approx(scenario.samples.sum(axis=1).mean())
    assert np.linalg.norm(widths) < week.upper80 - week.lower80 < sum(widths)


def test_28_days_are_forecast_and_the_papers_models_say_what_they_need():
    case = case_of(300, models=PAPER_MODELS)
    young = replace(
        case,
        record=replace(case.record, series=case.record.series.but(values=case.record.series.values[:28])),
    )
    result = study_node(replace(young, as_of=young.record.series.end))
    auto = result.study.models["auto"]
    assert list(result.study.models) == ["auto"]
    assert "needs-a-year" in [note.code for note in result.notes]
    assert auto.backtest.forecast.shape == (10, 7)
    assert auto.scores[6].wmape < 10
    assert auto.forecast[0].value == pytest.approx(np.median(young.record.series.values), rel=0.1)


def test_a_settled_change_scales_the_coming_days_and_not_the_backtest():
    case = case_of(300, models=("auto",))
    screened = screen(judge_record(case), 210)

    def studied(factor, stepped=1.0):
        changed = replace(screened, measured=screened.measured * stepped, filled=screened.filled * stepped)
        return study_plant(case, replace(changed, level_factor=factor), 210, None)[0]

    days = np.arange(len(screened.level_factor))
    plain, announced = studied(np.ones(len(days))), studied(np.select([days < 302, days < 305], [1, 1.5], 0))
    usual = printed(plain.scenarios["expected"].days)
    np.testing.assert_allclose(
        printed(announced.scenarios["expected"].days), usual * [1, 1, 1.5, 1.5, 1.5, 0, 0]
    )
    assert announced.models["auto"].backtest == plain.models["auto"].backtest
    yesterday = np.where(days < 299, 1, 2.0)
    confirmed = studied(yesterday, yesterday[:300])
    np.testing.assert_allclose(printed(confirmed.scenarios["expected"].days), 2 * usual)
