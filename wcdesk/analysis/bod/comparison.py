"""All estimators scored on the same samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wcdesk.analysis.bod import paper
from wcdesk.analysis.bod.samples import TRAINING_SHARE, Samples, samples_of, target_of
from wcdesk.analysis.bod.tracking import track
from wcdesk.analysis.stats import neural
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Problem, Refusal, problem
from wcdesk.model.studies.bod import ESTIMATOR_NAMES, BodStudy, Comparison, Score
from wcdesk.model.value import Ints

LEARNERS = {"stepwise": paper.stepwise, "pca": paper.principal_components, "dnn": paper.network}


@dataclass(frozen=True)
class Trial:
    model: str
    samples: Samples
    training: Ints
    scored: Ints
    target: str
    cod: str


def compare(study: BodStudy, work: Work, models: Sequence[str] = tuple(ESTIMATOR_NAMES)) -> Comparison:
    samples = samples_of(study)
    training, scored = samples.training, samples.scored
    if study.settings.protocol == "paper":
        samples = replace(samples, lab_days=1)
        shuffled = np.random.default_rng(0).permutation(samples.results)
        cut = int(len(shuffled) * TRAINING_SHARE)
        training, scored = shuffled[:cut], np.sort(shuffled[cut:])
    cod = study.cod.name if study.cod else ""
    # The networks take longest, so they start first.
    order = sorted(set(models), key=lambda model: (not model.startswith("dnn"), model))
    trials = [Trial(model, samples, training, scored, target_of(study).name, cod) for model in order]
    outcomes = dict(zip(order, work.map(_("Comparing BOD estimators"), _score, trials), strict=True))
    scores = tuple(found for model in ESTIMATOR_NAMES if isinstance(found := outcomes.get(model), Score))
    problems = {str(found): found for found in outcomes.values() if isinstance(found, Problem)}
    if not scores:
        raise Refusal(next(iter(problems.values())))
    return Comparison(
        fingerprint=study.comparison_fingerprint,
        protocol=study.settings.protocol,
        days=samples.dates(scored),
        observed=samples.bod[scored],
        scores=scores,
        problems=tuple(problems.values()),
    )


def _fit(trial: Trial) -> paper.Fitted | Problem:
    if trial.model == "auto":
        return paper.Fitted(track(trial.samples).estimate[trial.scored], len(trial.samples.names))
    kind = trial.model.removesuffix("_lags")
    if kind == "dnn" and not neural.available():
        return neural.NO_TORCH
    split = paper.split_of(trial.samples, trial.target, trial.training, trial.scored, kind != trial.model)
    if kind == "ratio":
        message = N_("The fixed ratio was not compared: it needs COD or TOC among the inputs.")
        return paper.ratio(split, trial.cod) if trial.cod in split.names else problem("bod-no-cod", message)
    message = N_("Some estimators were not compared: no input varies in the training samples.")
    return LEARNERS[kind](split) if split.names else problem("bod-late-inputs", message)


def _score(trial: Trial) -> Score | Problem:
    if isinstance(fitted := _fit(trial), Problem):
        return fitted
    observed = trial.samples.bod[trial.scored]
    squared = np.mean((fitted.estimates - observed) ** 2)
    # The paper prints this fraction upside down.
    r2 = 1 - squared / observed.var() if np.ptp(observed) else None
    freedom = len(observed) - fitted.predictors - 1
    return Score(
        model=trial.model,
        rmse=np.sqrt(squared),
        r2=r2,
        adjusted_r2=1 - (1 - r2) * (len(observed) - 1) / freedom if r2 is not None and freedom > 0 else None,
        estimates=fitted.estimates,
        terms=fitted.terms,
        sizes=fitted.sizes,
    )
