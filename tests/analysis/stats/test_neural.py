import sys

import numpy as np
import pytest

from wcdesk.analysis.stats import neural
from wcdesk.model.problem import Refusal


def test_without_pytorch_the_refusal_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(Refusal) as refused:
        neural.require()
    assert 'pip install ".[neural]"' in str(refused.value.problem)


def line(seed=0, slope=2.0, **options):
    torch = pytest.importorskip("torch")
    x = np.linspace(-1, 1, 64)[:, None]
    return neural.train(
        lambda: torch.nn.Linear(1, 1), (x, 2 * x), (x, slope * x), seed=seed, rate=0.05, batch=16, **options
    )


def test_training_finds_a_line_and_repeats_with_its_seed():
    at = np.array([[0.5]])
    assert line(epochs=40).predict(at) == pytest.approx(1.0, abs=0.01)
    assert line(epochs=2).predict(at) == line(epochs=2).predict(at) != line(1, epochs=2).predict(at)


def test_training_stops_early_and_keeps_the_best_epoch():
    stopped, first = line(slope=-2.0), line(slope=-2.0, epochs=1)
    assert stopped.epochs == 11
    assert stopped.predict(np.ones((1, 1))) == first.predict(np.ones((1, 1)))
