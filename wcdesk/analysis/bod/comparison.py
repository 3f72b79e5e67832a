"""All estimators scored on the same samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wcdesk.analysis.bod.log import PlantLog
from wcdesk.analysis.bod.methods import EstimationJob, fit
from wcdesk.analysis.bod.samples import TRAINING_SHARE, samples_of
from wcdesk.analysis.work import Work
from wcdesk.model.language import _
from wcdesk.model.problem import Problem, Refusal
from wcdesk.model.quantities import quantity_name
from wcdesk.model.studies.bod import ESTIMATOR_NAMES, BodComparison, EstimatorScore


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
        EstimationJob(
            model, samples, training, scored, quantity_name(log.settings.target), quantity_name(log.cod)
        )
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


def _score(job: EstimationJob) -> EstimatorScore | Problem:
    try:
        fitted = fit(job)
    except Refusal as refused:
        return refused.problem
    observed = job.samples.bod[job.wanted]
    squared = np.mean((fitted.estimates - observed) ** 2)
    # The paper prints this fraction upside down.
    r2 = 1 - squared / observed.var() if np.ptp(observed) else None
    freedom = len(observed) - fitted.predictors - 1
    return EstimatorScore(
        model=job.method,
        rmse=np.sqrt(squared),
        r2=r2,
        adjusted_r2=1 - (1 - r2) * (len(observed) - 1) / freedom if r2 is not None and freedom > 0 else None,
        estimates=fitted.estimates,
        terms=fitted.terms,
        sizes=fitted.sizes,
        coefficients=fitted.coefficients,
        explained=fitted.explained,
    )
