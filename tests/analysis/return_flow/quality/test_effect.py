"""What screening and people's decisions do to the forecast itself."""

import numpy as np
import pytest

from tests.analysis.return_flow.quality.plants import DAYS, county, day, results, steady
from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.node_study import study_node
from wcdesk.analysis.return_flow.quality.doubts import answered, open_doubts
from wcdesk.model.changes import ChangeDecision
from wcdesk.model.settings import Settings


@pytest.fixture
def flow():
    return steady()


def study(project):
    return study_node(cases(project.but(settings=Settings(models=("auto",))))["plant"]).study


def week(project):
    return [coming.expected for coming in study(project).scenarios["expected"].days]


@pytest.mark.parametrize("factor", [0, 0.1, 10])
def test_a_doubtful_last_day_is_forecast_as_if_unreadable_but_counts_as_an_error(flow, factor):
    unreadable, slipped = (county(np.r_[flow[:-1], last]) for last in (-1, factor * flow[-1]))
    found = study(slipped)
    assert found.scenarios["expected"].days == study(unreadable).scenarios["expected"].days
    assert week(slipped) == pytest.approx(week(county(flow)), rel=0.02)
    auto, actual = found.models["auto"], slipped.node("plant").series.values[140:]
    true = 100 * np.abs(auto.backtest.forecast[: len(actual), 0] - actual).sum() / actual.sum()
    assert found.cutoff == day(-1) and auto.scores[0].wmape == pytest.approx(true)


def test_announced_changes_reach_the_forecast_and_not_the_backtest(flow):
    changes = [
        ChangeDecision(kind="stop", day=day(DAYS + 1)),
        ChangeDecision(kind="restart", day=day(DAYS + 3)),
        ChangeDecision(kind="step", day=day(DAYS + 5), factor=1.4),
    ]
    announced = county(flow, changes=changes)
    assert week(announced) == pytest.approx([5000, 0, 0, 5000, 5000, 7000, 7000], rel=0.03)
    assert study(announced).models["auto"].backtest == study(county(flow)).models["auto"].backtest


@pytest.mark.parametrize(
    ("factor", "accept", "level"), [(1.5, True, 7500), (1.5, False, 5000), (0, True, 0), (0, False, 5000)]
)
def test_an_answer_sets_the_level(flow, factor, accept, level):
    flow[-6:] *= factor
    project = county(flow)
    [doubt] = open_doubts(project, results(project))
    assert week(project.with_node(answered(doubt.node, doubt, accept))) == pytest.approx(
        [level] * 7, rel=0.03
    )


def test_four_weeks_are_forecast_without_diagnostics_and_fewer_are_refused(flow):
    young, younger = (study_node(cases(county(flow[:days]))["plant"]) for days in (28, 27))
    assert young.study.last_training_day == day(18) and young.diagnostics is None
    assert younger.failure.code == "short" and younger.quality.gaps.count == 0
