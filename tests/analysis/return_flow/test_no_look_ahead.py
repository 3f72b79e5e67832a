"""Nothing dated after an origin reaches its forecast or its range."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.node_study import study_node
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.model.settings import FORECASTER_NAMES, Settings

DAYS, TRAINING = 400, 280


def backtests(project, change):
    nodes = [
        node.but(raw=node.raw.but(values=change(node, node.raw.values.copy()))) for node in project.nodes
    ]
    study = study_node(cases(project.but(nodes=nodes))["discharge1"]).study
    assert list(study.models) == list(FORECASTER_NAMES)
    return np.array(
        [[m.backtest.forecast, m.backtest.expected, *m.backtest.bounds] for m in study.models.values()]
    )[..., :7]


@pytest.mark.parametrize("observed_rain", [False, True])
@settings(max_examples=4, phases=[Phase.generate])
@given(
    cut=st.integers(TRAINING - 1, DAYS - 10),
    seed=st.integers(0, 99),
    replace_all=st.booleans(),
    trouble=st.sampled_from([np.nan, 0.0, 6543.0, 3e4]),
)
def test_later_values_change_no_earlier_forecast(observed_rain, cut, seed, replace_all, trouble):
    project = simulate(plants=2, days=DAYS, seed=seed).project()
    project = project.but(settings=Settings(observed_rain=observed_rain, replace_all_flags=replace_all))
    random = np.random.default_rng(seed)

    def troubled(node, values):
        """A gap, a dead meter, a stuck one or a surge that is still going on at the cut."""
        if node.role in ("supply", "discharge"):
            values[cut - 2 : cut + 6] = trouble
        return values

    def scrambled(node, values):
        later = troubled(node, values)[cut + 1 :]
        if not (observed_rain and node.role == "rain"):
            later[:] = np.nan_to_num(later) * random.uniform(0.3, 3, len(later)) + random.uniform(
                0, 9, len(later)
            )
            later[:-1][random.random(len(later) - 1) < 0.1] = np.nan
        return values

    before, after = backtests(project, troubled), backtests(project, scrambled)
    known = cut - TRAINING + 2
    np.testing.assert_allclose(after[:, :, :known], before[:, :, :known], rtol=1e-9)
    assert all(not np.allclose(*pair) for pair in zip(before[:, 0, known:], after[:, 0, known:], strict=True))
