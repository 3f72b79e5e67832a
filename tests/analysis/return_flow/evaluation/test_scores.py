"""The reference numbers are Tables 3 and 4 of Lee and Lee (2025)."""

import numpy as np
import pytest

from wcdesk.analysis.return_flow.evaluation.scores import choose, judged, score
from wcdesk.model.settings import PAPER_MODELS, Thresholds
from wcdesk.model.studies.forecast import Score


@pytest.mark.parametrize(
    ("kges", "wmapes", "picks"),
    [
        ([0.906, 0.891, 0.878, 0.837, 0.874], [3.67, 3.54, 3.82, 4.04, 3.44], ("ridge", "tfm")),
        ([0.419, -0.643, 0.510, 0.517, 0.550], [8.39, 23.98, 7.46, 7.56, 7.34], ("ridge", "rf")),
        ([0.748, 0.734, 0.668, 0.674, 0.687], [6.89, 5.60, 6.63, 6.79, 6.15], ("drm", "tfm")),
        ([0.727, 0.762, 0.784, 0.760, 0.832], [4.60, 4.48, 3.38, 3.63, 3.32], ("ridge", "gbr")),
        ([None, 0.1, None, None, None], [None, 9, 8, None, None], ("gbr", "drm")),
    ],
)
def test_the_papers_picks(kges, wmapes, picks):
    scores = {
        name: Score(lead=1, days=484, kge=k, wmape=w)
        for name, k, w in zip(PAPER_MODELS, kges, wmapes, strict=True)
    }
    assert choose(scores | {"auto": Score(lead=1, days=484, kge=1, wmape=0)}) == picks


@pytest.mark.parametrize(
    ("kges", "worst_nrmse", "worst_wmape", "usable_through"),
    [
        ([0.906, 0.880, 0.867, 0.853, 0.843, 0.835, 0.820], 0.070, 5.24, 7),
        ([0.874, 0.802, 0.742, 0.688, 0.637, 0.591, 0.549], 0.094, 7.38, 7),
        ([0.419, 0.316, 0.260, 0.227, 0.218, 0.210, 0.200], 0.132, 9.71, 0),
        ([0.550, 0.355, 0.268, 0.175, 0.097, 0.068, 0.047], 0.128, 9.60, 1),
        ([0.748, 0.718, 0.709, 0.704, 0.704, 0.704, 0.704], 0.095, 7.33, 7),
        ([0.687, 0.576, 0.503, 0.415, 0.347, 0.293, 0.252], 0.128, 10.67, 3),
        ([0.727, 0.648, 0.599, 0.581, 0.572, 0.573, 0.576], 0.079, 5.59, 7),
        ([0.832, 0.748, 0.678, 0.609, 0.564, 0.535, 0.532], 0.084, 5.88, 7),
    ],
)
def test_the_papers_verdicts(kges, worst_nrmse, worst_wmape, usable_through):
    scores = [Score(lead=1, days=484, kge=kge, nrmse=worst_nrmse, wmape=worst_wmape) for kge in kges]
    verdicts = [judged(found, Thresholds()).verdict for found in scores]
    assert verdicts == ["usable"] * usable_through + ["trend"] * (7 - usable_through)


@pytest.mark.parametrize(
    ("kge", "wmape", "skill", "verdict", "grade"),
    [
        (0.2, 8, 5, "trend", "usable"),
        (0.8, 8, -1, "usable", "trend"),
        (0.8, 25, 10, "trend", "trend"),
        (0.8, 25, 9, "unusable", "unusable"),
    ],
)
def test_the_grade_asks_for_skill_instead_of_kge(kge, wmape, skill, verdict, grade):
    found = judged(Score(lead=1, days=99, kge=kge, nrmse=0.2, wmape=wmape, skill=skill), Thresholds())
    assert (found.verdict, found.grade) == (verdict, grade)


def test_scores_by_hand_and_blank_days_left_out():
    observed = np.array([100.0, 300, np.nan] * 6)
    forecast = np.array([110.0, 330, 9999] * 6)
    bounds = forecast + np.array([[-20], [20], [-40], [40]])
    found = score(1, observed, forecast, bounds, persistence=observed + 40)
    assert found.days == 12
    assert found.kge == pytest.approx(1 - 0.02**0.5)
    assert found.nrmse == pytest.approx(500**0.5 / 200)
    assert (found.wmape, found.bias, found.skill, found.coverage80, found.coverage95) == (10, 10, 50, 50, 100)


def test_an_undefined_score_has_its_reason():
    flat, varied = np.full(20, 5.0), np.arange(20.0)
    for observed, forecast, code in (
        (varied, flat, "flat"),
        (0 * flat, flat, "no-flow"),
        (flat[:3], flat[:3], "few-scored"),
    ):
        found = score(1, observed, forecast, np.tile(forecast, (4, 1)), forecast)
        assert (found.kge, found.why.code) == (None, code)
