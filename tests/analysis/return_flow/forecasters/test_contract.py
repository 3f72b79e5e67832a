"""What every forecaster must do."""

from dataclasses import replace

import numpy as np
import pytest

from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.forecasters.catalogue import FORECASTERS
from wcdesk.analysis.return_flow.history import HistoryBuilder
from wcdesk.analysis.return_flow.quality.records import judge_record
from wcdesk.analysis.return_flow.quality.screening import screen
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.model.settings import FORECASTER_NAMES
from wcdesk.model.studies.diagnostics import Order

ORIGINS = np.arange(349, 500)


@pytest.fixture(scope="module")
def history():
    case = cases(simulate(plants=2, days=500).project())["discharge1"]
    screened = screen(judge_record(case), 350)
    return HistoryBuilder(case, screened, 350, late=2).build(Order(1, 1, 1, 0, 1, 1))


@pytest.fixture(scope="module", params=FORECASTERS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def forecaster(name, history):
    return FORECASTERS[name](history)


def test_every_forecaster_has_a_name():
    assert list(FORECASTERS) == list(FORECASTER_NAMES)


def test_answers_for_many_origins_as_for_each_alone_and_repeatably(name, forecaster, history):
    together = forecaster.forecast(history.outlook(ORIGINS))
    assert together.shape == (len(ORIGINS), 9)
    assert (together >= 0).all()
    again = FORECASTERS[name](replace(history))
    np.testing.assert_allclose(again.forecast(history.outlook(ORIGINS[[77]]))[0], together[77], rtol=1e-9)


def test_needs_no_input_but_the_flow(name, history):
    bare = replace(history, supplies=(), rain=None, temperature=None, gauge=np.full(500, np.nan))
    forecast = FORECASTERS[name](bare).refitted().forecast(bare.outlook_with_rain(ORIGINS[-1:]))
    np.testing.assert_allclose(forecast, np.median(history.flow[-28:]), rtol=0.4)


def test_models_use_the_rain_and_the_baselines_repeat_the_past(name, forecaster, history):
    told = forecaster.forecast(history.outlook_with_rain(ORIGINS))
    if name == "persistence":
        assert (told == history.flow[ORIGINS, None]).all()
    elif name == "last_week":
        assert (told == history.flow[ORIGINS[:, None] + [-6, -5, -4, -3, -2, -1, 0, -6, -5]]).all()
    else:
        dry, storm = (history.outlook_with_rain(ORIGINS, np.full(told.shape, mm)) for mm in (0.0, 40.0))
        assert forecaster.forecast(storm).mean() > 1.1 * forecaster.forecast(dry).mean()


def test_the_transfer_function_finds_the_planted_response(history):
    """0.8 of 6,500 m3/d follows a supply of 9,000, mostly after one day."""
    impulse = FORECASTERS["tfm"](history).refitted().insight().impulses["supply1"]
    assert (impulse[0], np.argmax(impulse)) == (0, 1)
    assert sum(impulse) == pytest.approx(0.8 * 6500 / 9000, abs=0.2)
