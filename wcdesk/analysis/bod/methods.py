"""Any of the methods, asked for some rows of the samples."""

from dataclasses import dataclass

import numpy as np

from wcdesk.analysis.bod import paper
from wcdesk.analysis.bod.samples import Samples
from wcdesk.analysis.bod.tracking import track
from wcdesk.analysis.stats import neural
from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal, refusal
from wcdesk.model.value import Floats, Ints

LEARNERS = {"stepwise": paper.stepwise, "pca": paper.principal_components, "dnn": paper.network}
RECENT_DAYS, RECENT_RESULTS = 14, 4


@dataclass(frozen=True)
class EstimationJob:
    method: str
    samples: Samples
    training: Ints
    wanted: Ints
    target: str
    cod: str
    """Names, as the user reads them."""


def recent_mean(samples: Samples) -> Floats:
    """For each row, the mean of the last two weeks of known results, and of no fewer than four."""
    rows = samples.results
    days, sums = samples.days[rows], np.r_[0, np.cumsum(samples.credible[rows])]
    ends = np.arange(1, len(rows) + 1)
    starts = np.minimum(np.searchsorted(days, days - RECENT_DAYS, side="right"), ends - RECENT_RESULTS).clip(
        0
    )
    means = (sums[ends] - sums[starts]) / (ends - starts)
    return samples.as_known(rows, means[:, None], sums[1])[:, 0]


RUNNING = {"auto": track, "recent_mean": recent_mean}
"""These learn from each result as it arrives. The paper's learn once, from the training rows."""


def fit(job: EstimationJob) -> paper.RegressionFit:
    if not job.samples.keys and job.method != "recent_mean":
        message = N_("No input is left to estimate from. Add a quick measurement such as COD. {reasons}")
        raise refusal("bod-no-inputs", message, reasons=" ".join(map(str, job.samples.problems)))
    if job.method in RUNNING:
        predictors = len(job.samples.keys) if job.method == "auto" else 0
        return paper.RegressionFit(RUNNING[job.method](job.samples)[job.wanted], predictors)
    kind = job.method.removesuffix("_lags")
    if kind == "dnn" and not neural.available():
        raise Refusal(neural.NO_TORCH)
    split = paper.split_of(job.samples, job.target, job.training, job.wanted, kind != job.method)
    if kind == "ratio" and job.cod not in split.names:
        raise refusal("bod-no-cod", N_("The fixed ratio needs COD or TOC among the inputs."))
    if not split.names:
        message = N_("Regressions and networks need an input that varies in the training samples.")
        raise refusal("bod-late-inputs", message)
    return paper.ratio(split, job.cod) if kind == "ratio" else LEARNERS[kind](split)
