"""Every method behind one call: estimates for sets of hours, each made with those hours hidden."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from time import process_time

import numpy as np

from wcdesk.analysis.meters import blend
from wcdesk.analysis.meters.baselines import profile
from wcdesk.analysis.meters.gaps import trial
from wcdesk.analysis.meters.networks import TrainingJob, network_estimates
from wcdesk.analysis.meters.records import ScaledMeter
from wcdesk.analysis.stats import neural
from wcdesk.analysis.work import Job, Result, Work
from wcdesk.model.language import _
from wcdesk.model.studies.meters import METHOD_NAMES, Method, Scope
from wcdesk.model.value import Bools, Floats

Estimates = list[list[Floats]]
"""For each record and each of its sets of hours, on the record's scale."""
HOURS_TO_LEARN_FROM = 600_000
MAX_TRAINING_ROUNDS = 20


def _timed(library: str, function: Callable[[Job], Result], job: Job) -> tuple[Result, float]:
    import_module(library)  # Loading it is no part of the training time.
    start = process_time()
    return function(job), process_time() - start


class Estimator:
    """Remembers what it has worked out, since methods share their parts."""

    def __init__(self, records: list[ScaledMeter], asked: list[list[Bools]], work: Work) -> None:
        self.records, self.asked, self.work = records, asked, work
        self.seconds: dict[tuple[Method, Scope | None], float] = {}
        self.unlearned: set[str] = set()
        """Meters whose network had too little to learn from."""
        self._networks: dict[tuple[Method, Scope], Estimates] = {}

    def plain(self, max_rounds: int = MAX_TRAINING_ROUNDS) -> dict[Method, Estimates]:
        """The methods that need no PyTorch; with no rounds of training, not the blend.

        The blend never learns from an hour that it is asked for.
        """
        random, hours = np.random.default_rng(1), len(self.records) * len(self.records[0].usage)
        rounds = min(max(HOURS_TO_LEARN_FROM // hours, 1), max_rounds)
        jobs = []
        for record, asked in zip(self.records, self.asked, strict=True):
            free = ~np.any(asked, axis=0)
            jobs.append((record, [*asked, *(trial(record.usage, random, free) for turn in range(rounds))]))
        features, seconds = zip(
            *self.work.map(
                _("Studying each meter"), partial(_timed, "scipy.sparse", blend.gap_features), jobs
            ),
            strict=True,
        )
        count = len(self.asked[0])
        found = {
            method: [[each.candidates[:, index] for each in own[:count]] for own in features]
            for index, method in enumerate(blend.CANDIDATES)
        }
        self.seconds["regression", None] = sum(seconds) / (count + rounds)
        if rounds:
            job = (
                [each for own in features for each in own[count:]],
                [each for own in features for each in own[:count]],
            )
            step = _("Learning from hidden readings")
            flat, boosting = self.work.call(step, partial(_timed, "lightgbm", blend.blended), job)
            found["blend"] = [flat[start : start + count] for start in range(0, len(flat), count)]
            self.seconds["blend", None] = boosting + rounds * self.seconds["regression", None]
        return found

    def network(self, method: Method, scope: Scope) -> Estimates:
        """A gap that no network can reach gets the weekly profile."""
        neural.require()
        parts: tuple[Method, ...] = (
            ("lstm_forward", "lstm_backward") if method == "lstm_average" else (method,)
        )
        self._train(method, [part for part in parts if (part, scope) not in self._networks], scope)
        self.seconds[method, scope] = sum(self.seconds[part, scope] for part in parts)
        estimates: Estimates = []
        for index, (record, asked) in enumerate(zip(self.records, self.asked, strict=True)):
            estimates.append([])
            for turn, hidden in enumerate(asked):
                votes = np.array([self._networks[part, scope][index][turn] for part in parts])
                count = np.isfinite(votes).sum(axis=0)
                fallback = profile(np.where(hidden, np.nan, record.usage))[hidden]
                estimates[-1].append(
                    np.where(count, np.nansum(votes, axis=0) / np.maximum(count, 1), fallback)
                )
        return estimates

    def _train(self, method: Method, parts: list[Method], scope: Scope) -> None:
        classes: dict[str, list[int]] = {}
        for index, record in enumerate(self.records):
            classes.setdefault(record.group if scope == "group" else record.name, []).append(index)
        plan = [(part, members) for part in parts for members in classes.values()]
        jobs = [
            TrainingJob(part, [self.records[i] for i in members], [self.asked[i] for i in members])
            for part, members in plan
        ]
        for part in parts:
            self._networks[part, scope] = [[np.full(h.sum(), np.nan) for h in own] for own in self.asked]
            self.seconds[part, scope] = 0
        step = _("Training networks: {method}", method=_(METHOD_NAMES[method]))
        for job, found in self.work.as_completed(step, network_estimates, jobs):
            part, members = plan[job]
            if found is None:
                self.unlearned |= {self.records[index].name for index in members}
                continue
            self.seconds[part, scope] += found[1]
            for index, estimates in zip(members, found[0], strict=True):
                self._networks[part, scope][index] = estimates
