"""PyTorch is optional: whether it is here, how to get it, and the training loop that all networks share."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from importlib.util import find_spec
from time import process_time
from typing import TYPE_CHECKING

import numpy as np

from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, problem
from wcdesk.model.value import Floats

if TYPE_CHECKING:
    import torch

NO_TORCH = problem(
    "no-torch",
    N_(
        "Neural networks need PyTorch, which is not installed. Run the setup program with “neural” in its "
        'name, or pip install ".[neural]" in the source folder. The other methods work without it.'
    ),
)
ROWS_AT_ONCE = 4096

Examples = tuple[np.ndarray, np.ndarray]
"""Inputs and targets, one example a row. The targets have the shape of the network's output."""


def available() -> bool:
    """Answers without importing PyTorch, so the window may ask."""
    return find_spec("torch") is not None


def require() -> None:
    if not available():
        raise Refusal(NO_TORCH)


@dataclass(frozen=True)
class Trained:
    network: "torch.nn.Module"
    """With the weights of its best epoch."""
    epochs: int
    seconds: float = 0.0
    """Of processor time, without the loading of PyTorch."""

    def predict(self, inputs: np.ndarray) -> Floats:
        import torch

        self.network.eval()
        with torch.no_grad():
            parts = torch.tensor(inputs, dtype=torch.float32).split(ROWS_AT_ONCE)
            return np.concatenate([self.network(part).numpy() for part in parts], dtype=float)


def train(
    build: "Callable[[], torch.nn.Module]",
    training: Examples,
    validation: Examples,
    *,
    seed: int = 0,
    epochs: int = 100,
    patience: int = 10,
    batch: int = 64,
    rate: float = 1e-3,
    least_gain: float = 0.0,
) -> Trained:
    """Adam on the mean squared error, until `patience` epochs have not lowered it on the validation set.

    `least_gain` is the share by which it must fall to count. The seed covers weights, order and dropout.
    """
    import torch

    torch.manual_seed(seed)
    network = build()
    inputs, targets = (torch.tensor(part, dtype=torch.float32) for part in training)
    optimiser = torch.optim.Adam(network.parameters(), lr=rate, fused=True)
    start = process_time()
    lowest, best, weights, epoch = np.inf, 0, deepcopy(network.state_dict()), 0
    while epoch < min(epochs, best + patience):
        epoch += 1
        network.train()
        for rows in torch.randperm(len(inputs)).split(batch):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(network(inputs[rows]), targets[rows]).backward()
            optimiser.step()
        error = float(np.mean((Trained(network, epoch).predict(validation[0]) - validation[1]) ** 2))
        if error < lowest * (1 - least_gain):
            lowest, best, weights = error, epoch, deepcopy(network.state_dict())
    network.load_state_dict(weights)
    return Trained(network, epoch, process_time() - start)
