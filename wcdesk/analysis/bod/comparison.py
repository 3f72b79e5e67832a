"""All estimators scored on the same samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wcdesk.analysis.bod import paper
from wcdesk.analysis.bod.log import PlantLog, name_of
from wcdesk.analysis.bod.samples import TRAINING_SHARE, Samples, samples_of
from wcdesk.analysis.bod.tracking import track
from wcdesk.analysis.stats import neural
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, Refusal, problem
from wcdesk.model.studies.bod import ESTIMATOR_NAMES, BodComparison, EstimatorScore
from wcdesk.model.value import Ints

LEARNERS = {"stepwise": paper.stepwise, "pca": paper.principal_components, "dnn": paper.network}


@dataclass(frozen=True)
class ScoringJob:
    model: str
    samples: Samples
    training: Ints
    scored: Ints
    target: str
    cod: str


def compare(log: PlantLog, work: Work, models: Sequence[str] = tuple(ESTIMATOR_NAMES)) -> BodComparison:
    samples = samples_of(log)
    training, scored = samples.training, samples.scored
    if log.settings.protocol == "paper":
        samples = replace(samples, lab_days=1)
        shuffled = np.random.default_rng(0).permutation(samples.results)
        cut = int(len(shuffled) * TRAINING_SHARE)
        training, scored = shuffled[:cut], np.sort(shuffled[cut:])
    # The networks take longest, so they start first.
    order = sorted(set(models), key=lambda model: (not model.startswith("dnn"), model))
    jobs = [
        ScoringJob(model, samples, training, scored, name_of(log.settings.target), name_of(log.cod))
        for model in order
    ]
    outcomes = dict(zip(order, work.map(_("Comparing BOD estimators"), _score, jobs), strict=True))
    scores = tuple(
        found for model in ESTIMATOR_NAMES if isinstance(found := outcomes.get(model), EstimatorScore)
    )
    problems = {str(found): found for found in outcomes.values() if isinstance(found, Problem)}
    if not scores:
        raise Refusal(next(iter(problems.values())))
    return BodComparison(
        inputs=log.comparison_digest,
        protocol=log.settings.protocol,
        days=samples.dates(scored),
        observed=samples.bod[scored],
        scores=scores,
        problems=tuple(problems.values()),
    )


def _fit(job: ScoringJob) -> paper.RegressionFit | Problem:
    if job.model == "auto":
        return paper.RegressionFit(track(job.samples).estimate[job.scored], len(job.samples.keys))
    kind = job.model.removesuffix("_lags")
    if kind == "dnn" and not neural.available():
        return neural.NO_TORCH
    split = paper.split_of(job.samples, job.target, job.training, job.scored, kind != job.model)
    if kind == "ratio":
        message = N_("The fixed ratio was not compared: it needs COD or TOC among the inputs.")
        return paper.ratio(split, job.cod) if job.cod in split.names else problem("bod-no-cod", message)
    message = N_("Some estimators were not compared: no input varies in the training samples.")
    return LEARNERS[kind](split) if split.names else problem("bod-late-inputs", message)


def _score(job: ScoringJob) -> EstimatorScore | Problem:
    if isinstance(fitted := _fit(job), Problem):
        return fitted
    observed = job.samples.bod[job.scored]
    squared = np.mean((fitted.estimates - observed) ** 2)
    # The paper prints this fraction upside down.
    r2 = 1 - squared / observed.var() if np.ptp(observed) else None
    freedom = len(observed) - fitted.predictors - 1
    return EstimatorScore(
        model=job.model,
        rmse=np.sqrt(squared),
        r2=r2,
        adjusted_r2=1 - (1 - r2) * (len(observed) - 1) / freedom if r2 is not None and freedom > 0 else None,
        estimates=fitted.estimates,
        terms=fitted.terms,
        sizes=fitted.sizes,
    )
