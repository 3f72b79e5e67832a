"""Every day's estimate by the plant's chosen method, and how far it can be trusted."""

from typing import Any

import numpy as np

from wcdesk.analysis.bod.intervals import interval
from wcdesk.analysis.bod.log import PlantLog, log_of, sampled_plants
from wcdesk.analysis.bod.methods import RUNNING, EstimationJob, fit, recent_mean
from wcdesk.analysis.bod.samples import WARM_UP, Samples, samples_of
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import Refusal, refusal
from wcdesk.model.project import ProjectFile
from wcdesk.model.quantities import quantity_name
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.bod import BodEstimates, BodSkill
from wcdesk.model.value import Floats, Ints, rounded

MIN_GAIN = 0.1  # Of RMSE. Less than this makes no difference to an operator.
ONE_SIDED_5_PERCENT = 1.645


def renewed(file: ProjectFile, work: Work) -> dict[str, Any]:
    """Every plant's estimates, as a field of `Results`. Only the stale ones are computed."""
    logs = [log_of(file.project, plant) for plant in sampled_plants(file.project)]
    kept = {log.plant.id: found for log in logs if (found := log.current_estimates(file.results))}
    stale = [log for log in logs if log.plant.id not in kept]
    if not stale:
        return {}
    fresh = work.map(_("Estimating BOD"), estimate, stale)
    ids = [log.plant.id for log in stale]
    return {"bod_estimates": kept | dict(zip(ids, fresh, strict=True))}


def estimate(log: PlantLog) -> BodEstimates:
    """A refusal is a result too, so that the other plants go on."""
    try:
        return _estimate(log)
    except Refusal as refused:
        return BodEstimates(inputs=log.estimates_digest, problems=(refused.problem,))


def _estimate(log: PlantLog) -> BodEstimates:
    samples = samples_of(log)
    values = _point_estimates(log, samples)
    lower, upper = interval(samples, values)
    rows = np.flatnonzero(~np.isnan(upper))
    if len(np.intersect1d(rows, samples.scored)) < 2:
        message = N_(
            "Too few results are known yet to give this method's range. Choose auto, or add records."
        )
        raise refusal("bod-no-range", message)
    days = samples.dates(rows)

    def daily(figures: Floats) -> DailySeries:
        return DailySeries().with_values(dict(zip(days, rounded(figures[rows]), strict=True)))

    return BodEstimates(
        inputs=log.estimates_digest,
        estimate=daily(values),
        lower=daily(lower),
        upper=daily(upper),
        used=() if log.settings.method == "recent_mean" else samples.keys,
        scored_from=samples.dates(samples.scored)[0],
        skill=_skill(samples, values),
        problems=samples.problems,
    )


def _point_estimates(log: PlantLog, samples: Samples) -> Floats:
    """By row. None is of a sample that the method has learnt from."""
    method, values = log.settings.method, np.full(len(samples.days), np.nan)
    names = quantity_name(log.settings.target), quantity_name(log.cod)

    def fill(start: int, stop: int) -> None:
        training: Ints = samples.results[samples.results < samples.known[start]]
        job = EstimationJob(method, samples, training, np.arange(start, stop), *names)
        values[start:stop] = np.maximum(fit(job).estimates, 0)

    if method in RUNNING:
        fill(samples.results[WARM_UP], len(values))
        return values
    # The scored days are as in the comparison. The days that await their result get a fresh fit.
    pending = samples.results[-1] + 1
    fill(samples.scored[0], pending)
    if pending < len(values):
        fill(pending, len(values))
    return values


def _skill(samples: Samples, values: Floats) -> BodSkill:
    """To be useful, a method must clearly beat the recent mean, and the mean of the scored samples too."""
    rows = samples.scored
    observed = samples.credible[rows]
    own, recent = (values[rows] - observed) ** 2, (recent_mean(samples)[rows] - observed) ** 2
    rmse, recent_rmse = np.sqrt(own.mean()), np.sqrt(recent.mean())
    # The test of Diebold and Mariano (1995), without lags.
    clear = (recent - own).mean() > ONE_SIDED_5_PERCENT * (recent - own).std(ddof=1) / np.sqrt(len(rows))
    useful = clear and rmse <= (1 - MIN_GAIN) * min(recent_rmse, observed.std())
    return BodSkill(samples=len(rows), rmse=rmse, recent_rmse=recent_rmse, useful=bool(useful))
