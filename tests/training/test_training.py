import numpy as np
import pytest

from training.draws import Draws
from training.examples import plant_examples
from training.town import simulate_holidays
from training.weather import simulate_weather
from wcdesk.analysis.return_flow.forecasters.network.layers import Backend, Layers
from wcdesk.analysis.return_flow.forecasters.network.predictor import trained_weights
from wcdesk.model.runs import spans


def test_examples_are_finite_and_repeat_with_their_seed():
    for seed in range(5):
        assert all(np.isfinite(part).all() for part in plant_examples(np.random.default_rng(seed)))
    one, other = (plant_examples(np.random.default_rng(0)) for _ in range(2))
    assert all(np.array_equal(*pair) for pair in zip(one, other, strict=True))


def test_a_korean_year_has_a_monsoon_and_two_moving_festivals():
    draws = Draws(np.random.default_rng(0), 3653)
    day_of_year = draws.day % 365.25
    climates = (simulate_weather(draws, day_of_year) for _ in range(20))
    rain = np.mean([weather.gauge for weather in climates if weather.climate == "monsoon"], axis=0)
    assert 900 < rain.mean() * 365 < 1700
    assert 0.5 < rain[(day_of_year > 170) & (day_of_year < 265)].sum() / rain.sum() < 0.75
    festivals = spans(simulate_holidays(draws, day_of_year, draws.day % 7, korean=True)[1] > 0)
    assert len(festivals) == 20 and {end - first for first, end in festivals} <= {3, 4, 5}
    assert np.ptp([day_of_year[first] for first, end in festivals[::2]]) > 10


def test_pytorch_and_numpy_give_the_same_answers():
    torch = pytest.importorskip("torch")
    inputs = [part.astype(float) for part in plant_examples(np.random.default_rng(0))[:3]]
    tensors = {name: torch.as_tensor(values) for name, values in trained_weights().items()}
    network = Layers(tensors, Backend(torch.relu, torch.exp, torch.as_tensor))
    answers = network.quantiles(*map(torch.as_tensor, inputs))
    np.testing.assert_allclose(answers.numpy(), Layers(trained_weights()).quantiles(*inputs), atol=1e-8)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from training import train

    for name, value in {"FIRST_PLANTS": 1, "POOL_PLANTS": 3, "BATCH": 32, "CHECKPOINT_STEPS": 1}.items():
        monkeypatch.setattr(train, name, value)

    def run(name):
        train.train(tmp_path / f"{name}.npz", tmp_path / f"{name}.pt", steps=3, seed=0, device="cpu")
        return dict(np.load(tmp_path / f"{name}.npz"))

    def interrupt(message):
        raise InterruptedError

    whole = run("whole")
    with monkeypatch.context() as patched, pytest.raises(InterruptedError):
        patched.setattr(train.click, "echo", interrupt)
        run("parts")
    np.testing.assert_equal(run("parts"), whole)
    assert {name: values.shape for name, values in whole.items()} == {
        name: values.shape for name, values in trained_weights().items()
    }
    assert whole["answer"].any()
