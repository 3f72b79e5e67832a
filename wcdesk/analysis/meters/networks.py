"""LSTM and GRU: from 24 hours of usage and temperature, the next three hours or the three before."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wcdesk.analysis.meters.baselines import profile
from wcdesk.analysis.meters.records import ScaledMeter
from wcdesk.analysis.stats import neural
from wcdesk.model.runs import runs
from wcdesk.model.studies.meters import DAY_HOURS, Method
from wcdesk.model.value import Bools, Floats, Ints

if TYPE_CHECKING:
    import torch

WINDOW, AHEAD = 24, 3
UNITS = 32
MAX_WINDOWS = 4200  # For one network. It is what keeps a large group's training to seconds.
MIN_WINDOWS = 24
TRAINING, VALIDATION, TEST = range(3)


@dataclass(frozen=True)
class TrainingJob:
    method: Method
    records: list[ScaledMeter]
    asked: list[list[Bools]]
    """For each record, the sets of hours to estimate, each with those hours hidden."""


def split_by_day(record: ScaledMeter) -> Ints:
    """Each hour's part, with whole days shuffled 7:1:2."""
    days = (np.arange(len(record.usage)) + record.first_hour % DAY_HOURS) // DAY_HOURS
    count = days[-1] + 1
    parts = np.full(count, TRAINING)
    tested, validated = max(round(0.2 * count), 1), max(round(0.1 * count), 1)
    parts[:tested], parts[tested : tested + validated] = TEST, VALIDATION
    return np.random.default_rng(0).permutation(parts)[days]


def _network(method: Method) -> "torch.nn.Module":
    import torch

    both = method == "lstm_bidirectional"

    class Recurrent(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            cell = torch.nn.GRU if method == "gru" else torch.nn.LSTM
            self.memory = cell(2, UNITS, batch_first=True, bidirectional=both)
            self.output = torch.nn.Linear(UNITS * (1 + both), AHEAD)

        def forward(self, windows: torch.Tensor) -> torch.Tensor:
            state = self.memory(windows)[1]
            return self.output(torch.cat(tuple(state if method == "gru" else state[0]), dim=1))

    return Recurrent()


def _examples(records: list[ScaledMeter], part: int, order: slice, most: int) -> neural.Examples:
    """Windows whose last three hours all lie in one part of the days."""
    windows, random = [], np.random.default_rng(0)
    for record in records:
        series = np.column_stack([profile(record.usage), record.temperature])[order]
        read = ~np.isnan(record.usage[order])
        answers = sliding_window_view((read & (split_by_day(record)[order] == part))[WINDOW:], AHEAD)
        mostly_read = sliding_window_view(read[:-AHEAD], WINDOW).mean(axis=1) >= 0.75
        starts = random.permutation(np.flatnonzero(answers.all(axis=1) & mostly_read))
        windows.append(series[starts[: -(-most // len(records)), None] + np.arange(WINDOW + AHEAD)])
    joined = np.concatenate(windows)
    return joined[:, :WINDOW], joined[:, WINDOW:, 0]


def network_estimates(job: TrainingJob) -> tuple[list[list[Floats]], float] | None:
    """With the training time; None if there is too little to learn from. Blank where it cannot reach."""
    order = slice(None, None, -1 if job.method == "lstm_backward" else 1)
    training = _examples(job.records, TRAINING, order, MAX_WINDOWS)
    validation = _examples(job.records, VALIDATION, order, MAX_WINDOWS // 7)
    if len(training[0]) < MIN_WINDOWS or not len(validation[0]):
        return None
    build = partial(_network, job.method)
    trained = neural.train(build, training, validation, batch=128, rate=0.01, least_gain=0.005)
    return [
        [_rolled(trained, record, hidden, order)[hidden] for hidden in asked]
        for record, asked in zip(job.records, job.asked, strict=True)
    ], trained.seconds


def _rolled(trained: neural.Trained, record: ScaledMeter, hidden: Bools, order: slice) -> Floats:
    """Through every gap three hours at a time, each estimate feeding the next."""
    usage = np.where(hidden, np.nan, record.usage)
    series = np.column_stack([profile(usage), record.temperature])[order]
    estimates = np.full(len(usage), np.nan)
    starts, stops = runs(np.isnan(usage[order]))
    going = starts >= WINDOW
    while going.any():
        starts, stops = starts[going], stops[going]
        hours = starts[:, None] + np.arange(AHEAD)
        inside = hours < stops[:, None]
        ahead = trained.predict(series[starts[:, None] + np.arange(-WINDOW, 0)])
        estimates[hours[inside]] = series[hours[inside], 0] = ahead[inside]
        starts = starts + AHEAD
        going = starts < stops
    return estimates[order]
