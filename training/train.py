"""Train the forecaster's network on simulated plants: `python -m training.train`."""

import math
import time
from pathlib import Path

import click
import numpy as np
import torch
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from training.examples import ORIGINS, TEMPERING, Examples, plant_examples
from wcdesk.analysis.return_flow.forecasters.network import layers
from wcdesk.analysis.return_flow.forecasters.network.layers import LEVELS, MEDIAN, Backend, Layers

TRUNK_WIDTH, HEAD_WIDTH = 128, 80
BATCH = 1024
STEPS = 26_000
PLANTS_PER_STEP = 2
POOL_PLANTS = 1_000
"""Batches are drawn from the examples of the latest plants, so that they mix many plants."""
FIRST_PLANTS = 100
LEARNING_RATE = 3e-3
WARM_UP_STEPS = 100
WEIGHT_DECAY = 0.06
CHECKPOINT_STEPS = 500

Weights = dict[str, torch.Tensor]


def initial_weights(like: Examples) -> Weights:
    def matrix(inputs: int, outputs: int, gain: float = 1.0) -> torch.Tensor:
        return torch.randn(inputs, outputs) * gain / math.sqrt(inputs)

    anchors = like.anchors.shape[-1]
    weights = {
        "origin": matrix(like.of_origin.shape[-1], TRUNK_WIDTH),
        "origin_bias": torch.zeros(TRUNK_WIDTH),
        "bridge": matrix(TRUNK_WIDTH, HEAD_WIDTH, 0.7),
        "lead": matrix(like.of_lead.shape[-1], HEAD_WIDTH),
        "answer": torch.zeros(HEAD_WIDTH, anchors + 2 + layers.GAPS),
        "answer_bias": torch.zeros(anchors + 2 + layers.GAPS),
    }
    weights["answer_bias"][anchors + 1] = 1
    parts = ("trunk", layers.TRUNK_BLOCKS, TRUNK_WIDTH), ("head", layers.HEAD_BLOCKS, HEAD_WIDTH)
    for part, blocks, width in parts:
        for block in range(blocks):
            weights[f"{part}{block}_gate"] = matrix(width, width)
            weights[f"{part}{block}_gate_bias"] = torch.zeros(width)
            weights[f"{part}{block}_value"] = matrix(width, width)
            weights[f"{part}{block}_out"] = matrix(width, width, 0.2)
    return weights


def pinball_loss(network: Layers, batch: list[torch.Tensor]) -> torch.Tensor:
    """The tails are weighted up so that they learn as fast as the middle, and the median counts most."""
    *inputs, outcome, weight = batch
    emphasis = np.exp(0.25 * ndtri(LEVELS) ** 2)
    emphasis[MEDIAN] = 6
    levels, shares = (network.backend.asarray(values) for values in (LEVELS, emphasis / emphasis.sum()))
    quantiles = network.quantiles(*inputs)
    width = (quantiles[..., MEDIAN + 3] - quantiles[..., MEDIAN - 3]).detach() / 6 + 0.3
    miss = outcome[..., None] - quantiles
    return ((levels * miss + torch.relu(-miss)) @ shares * weight * width**-TEMPERING).mean()


class Muon(torch.optim.Optimizer):
    """Momentum with each update orthogonalised by Newton-Schulz (Jordan and others, 2024).

    PyTorch's own does this in bfloat16, which most processors only emulate.
    """

    def __init__(self, matrices: list[torch.Tensor]) -> None:
        super().__init__(matrices, {"lr": LEARNING_RATE})

    @torch.no_grad()
    def step(self) -> None:
        rate = self.param_groups[0]["lr"]
        for matrix in self.param_groups[0]["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
            tall = len(update) > update.shape[1]
            update = (update.T if tall else update) / (update.norm() + 1e-12)
            for _iteration in range(4):
                gram = update @ update.T
                polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.addmm(update, polynomial, update, beta=3.4445)
            matrix.mul_(1 - rate * WEIGHT_DECAY)
            matrix.add_(update.T if tall else update, alpha=-rate * 0.2 * math.sqrt(max(matrix.shape)))


class Pool:
    """The examples of the latest plants. Plant n is always the same, so a resumed run goes on exactly."""

    def __init__(self, seed: int) -> None:
        self.seed, self.plants = seed, 0
        self.like = self._simulate(0)
        self.arrays = [np.zeros((POOL_PLANTS * ORIGINS, *part.shape[1:]), np.float32) for part in self.like]

    def _simulate(self, number: int) -> Examples:
        return plant_examples(np.random.default_rng([self.seed, 0, number]))

    def batch(self, step: int) -> list[np.ndarray]:
        plants = FIRST_PLANTS + step * PLANTS_PER_STEP
        for number in range(max(self.plants, plants - POOL_PLANTS), plants):
            first = number % POOL_PLANTS * ORIGINS
            for array, part in zip(self.arrays, self._simulate(number), strict=True):
                array[first : first + ORIGINS] = part
        self.plants = plants
        rows = np.random.default_rng([self.seed, 1, step]).integers(
            min(plants, POOL_PLANTS) * ORIGINS, size=BATCH
        )
        return [array[rows] for array in self.arrays]


def train(out: Path, checkpoint: Path, steps: int, seed: int, device: str) -> None:
    def as_tensor(values: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=device)

    torch.manual_seed(seed)
    pool, first = Pool(seed), 0
    weights = {name: start.to(device).requires_grad_() for name, start in initial_weights(pool.like).items()}
    averaged = {name: values.detach().clone() for name, values in weights.items()}
    hidden = [values for name, values in weights.items() if values.ndim == 2 and name != "answer"]
    others = [values for name, values in weights.items() if values.ndim == 1 or name == "answer"]
    optimisers = Muon(hidden), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0)
    if checkpoint.exists():
        first, saved, averaged, states = torch.load(checkpoint)
        for name, values in weights.items():
            values.data.copy_(saved[name])
        for optimiser, state in zip(optimisers, states, strict=True):
            optimiser.load_state_dict(state)

    network, losses = Layers(weights, Backend(torch.relu, torch.exp, as_tensor)), []
    for step in range(first, steps):
        loss = pinball_loss(network, [as_tensor(part) for part in pool.batch(step)])
        loss.backward()
        losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(weights.values(), 0.5, error_if_nonfinite=True)
        share = min((step + 1) / WARM_UP_STEPS, 1.02 - step / steps, 1)
        for optimiser, rate in zip(optimisers, (LEARNING_RATE, LEARNING_RATE / 3), strict=True):
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
            optimiser.zero_grad()
        for name, values in averaged.items():
            values.lerp_(weights[name].detach(), min(30 / (step + 1), 1))
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            torch.save((step + 1, weights, averaged, [each.state_dict() for each in optimisers]), checkpoint)
            np.savez_compressed(
                out, **{name: values.cpu().half().numpy() for name, values in averaged.items()}
            )
            click.echo(f"step {step + 1}: loss {np.mean(losses):.4f}, {time.process_time():.0f} s of CPU")
            losses.clear()


@click.command()
@click.option("--out", type=Path, default="resources/forecaster/weights.npz", show_default=True)
@click.option("--checkpoint", type=Path, default="build/training.pt", help="Resumed from, if it exists.")
@click.option("--steps", default=STEPS, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--threads", default=1, show_default=True)
@click.option("--device", default="cpu", help="A PyTorch device, such as cuda.")
def main(out: Path, checkpoint: Path, steps: int, seed: int, threads: int, device: str) -> None:
    """Train the forecaster's network on simulated plants."""
    threadpool_limits(1, "blas")
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    train(out, checkpoint, steps, seed, device)


if __name__ == "__main__":
    main()
