"""The joint distribution of log usage over some months, learned from incomplete rows by EM.

A regression on size and type gives the means. Around them, sites are of a few kinds, from steady to
erratic, each a multivariate t with its own covariance. One kind with thin tails is the plain normal.
"""

from dataclasses import dataclass, replace

import numpy as np

from wcdesk.analysis.monthly.normal import Blanks, Conditional
from wcdesk.analysis.monthly.structure import Structure
from wcdesk.model.value import Bools, Floats

HEAVY_TAILS = 4.0
THIN_TAILS = 1e6
SHRINKAGE = 400  # The covariance that is shrunk towards counts as this many sites.
OFFSET_SHRINKAGE = 30
ROUNDS_AS_ONE, ROUNDS_AS_KINDS = 4, 9


@dataclass(frozen=True)
class Kind:
    share: float
    offset: Floats
    covariance: Floats
    variances: Floats
    """Of the parts of its `Structure`."""


@dataclass(frozen=True)
class Joint:
    weights: Floats
    kinds: list[Kind]
    freedom: float


class Posterior:
    """What some rows' recorded months say about them. Arrays have the kinds along their first axis."""

    def __init__(self, joint: Joint, logs: Floats, design: Floats, blanks: Blanks) -> None:
        self.centres = [design @ joint.weights + kind.offset for kind in joint.kinds]
        self.conditionals = [
            Conditional(kind.covariance, logs - centre, blanks)
            for kind, centre in zip(joint.kinds, self.centres, strict=True)
        ]
        self.freedom = joint.freedom + blanks.recorded
        self.spread = joint.freedom + np.array([each.distance for each in self.conditionals])
        """Divided by `freedom`, this scales the conditional variances."""
        fit = np.array([each.log_determinant for each in self.conditionals])
        fit = np.log([[kind.share] for kind in joint.kinds]) - (fit + self.freedom * np.log(self.spread)) / 2
        chances = np.exp(fit - fit.max(axis=0))
        self.chances: Floats = chances / chances.sum(axis=0)


def learn(logs: Floats, design: Floats, kinds: int, freedom: float, ridge: float) -> Joint:
    """Rows are sites and columns consecutive months. The design's first column is all ones."""
    known, level = np.isfinite(logs).sum(axis=0) > 0, np.nanmean(logs)
    logs = logs[:, known] - level
    blanks, structure = Blanks(np.isnan(logs)), Structure(np.flatnonzero(known))
    joint = _first_guess(logs, design, structure, freedom, ridge)
    for turn in range(ROUNDS_AS_ONE + ROUNDS_AS_KINDS * (kinds > 1)):
        if turn == ROUNDS_AS_ONE:
            joint = replace(joint, kinds=joint.kinds * kinds)
        posterior = Posterior(joint, logs, design, blanks)
        if turn == ROUNDS_AS_ONE:
            rank = np.argsort(np.argsort(posterior.spread[0] / posterior.freedom))
            posterior.chances = 0.9 * np.eye(kinds)[:, rank * kinds // len(logs)] + 0.1 / kinds
        joint = _improved(joint, posterior, design, structure, ridge)
    if not known.all():
        joint = _extended(joint, design, known)
    return replace(joint, weights=joint.weights + level * np.eye(design.shape[1], 1))


def _regression(design: Floats, targets: Floats, trust: Floats, ridge: float) -> np.ndarray:
    weighted = design.T * trust
    return np.linalg.solve(weighted @ design + ridge * np.eye(design.shape[1]), weighted @ targets)


def _first_guess(logs: Floats, design: Floats, structure: Structure, freedom: float, ridge: float) -> Joint:
    levels = np.nanmean(logs, axis=1, keepdims=True)
    seasons = np.nansum(logs - levels, axis=0) / (np.isfinite(logs).sum(axis=0) + 1)
    filled = np.where(np.isnan(logs), levels + seasons, logs)
    weights = _regression(design, filled, np.ones(len(logs)), ridge)
    residuals = filled - design @ weights
    variances = structure.fitted(residuals.T @ residuals / len(logs), len(logs), structure.usual)
    return Joint(
        weights, [Kind(1, np.zeros(logs.shape[1]), structure.covariance(variances), variances)], freedom
    )


def _improved(
    joint: Joint, posterior: Posterior, design: Floats, structure: Structure, ridge: float
) -> Joint:
    """One EM step. A kind's covariance is its structure, bent by what all kinds show and then by its own."""
    sites, months = len(design), joint.weights.shape[1]
    counts = posterior.chances.sum(axis=1) + 1e-3
    trust = posterior.chances * posterior.freedom / posterior.spread
    residuals = np.array([each.means for each in posterior.conditionals])
    sharpness = np.exp([-np.linalg.slogdet(kind.covariance)[1] / months for kind in joint.kinds])
    say = trust * (sharpness * sites / (sharpness @ counts))[:, None]
    targets = design @ joint.weights + np.einsum("kn,knd->nd", say / say.sum(axis=0), residuals)
    weights = _regression(design, targets, say.sum(axis=0), ridge)

    kinds, roots, bends = [], [], []
    for index, kind in enumerate(joint.kinds):
        own, trusted = residuals[index] + posterior.centres[index] - design @ weights, trust[index]
        offset = trusted @ own / (trusted.sum() + OFFSET_SHRINKAGE) * (len(joint.kinds) > 1)
        scatter = ((own - offset).T * trusted) @ (own - offset)
        scatter += posterior.conditionals[index].summed_covariance(posterior.chances[index])
        # With few sites the regression takes up variation that is really theirs.
        scatter += ridge * weights.T @ weights * (len(joint.kinds) == 1)
        scatter /= trusted.sum() + 1e-9
        variances = structure.fitted(scatter, counts[index], kind.variances, rounds=3)
        values, vectors = np.linalg.eigh(structure.covariance(variances))
        whiten = (vectors / np.sqrt(values)) @ vectors.T
        roots.append((vectors * np.sqrt(values)) @ vectors.T)
        bends.append(whiten @ scatter @ whiten * counts[index])
        kinds.append(Kind(counts[index] / counts.sum(), offset, kind.covariance, variances))
    shared = (sum(bends) + SHRINKAGE * np.eye(months)) / (sites + SHRINKAGE)
    for index, root in enumerate(roots):
        bend = (bends[index] + SHRINKAGE * shared) / (counts[index] + SHRINKAGE)
        kinds[index] = replace(kinds[index], covariance=root @ bend @ root)
    return Joint(weights, kinds, joint.freedom)


def _extended(joint: Joint, design: Floats, known: Bools) -> Joint:
    """On to the months that no site has recorded, with the doubt about what all sites will do together."""
    recorded, whole = Structure(np.flatnonzero(known)), Structure(np.arange(len(known)))
    course = design.mean(axis=0) @ joint.weights
    common = recorded.fitted(np.outer(course, course), 1, recorded.usual)
    carry_means, shared_doubt = whole.carried(common, known)
    # The few sites of a small study are themselves that common course, and their doubt is counted below.
    shared_doubt *= 1 - 1 / len(design)
    kinds = []
    for kind in joint.kinds:
        carry, doubt = whole.carried(kind.variances, known)
        covariance = carry.T @ kind.covariance @ carry + doubt + shared_doubt
        kinds.append(replace(kind, offset=kind.offset @ carry, covariance=covariance))
    return Joint(joint.weights @ carry_means, kinds, joint.freedom)
