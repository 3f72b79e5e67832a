"""The joint distribution of log values over whole years of months, learned from incomplete rows by EM.

A regression gives the means. Around them, sites follow a mixture of multivariate t distributions, from
steady to erratic, each with its own covariance. One component with thin tails is the plain normal.
"""

from dataclasses import dataclass, replace

import numpy as np

from wcdesk.analysis.stats.joint.normal import ConditionalNormal, MissingPatterns, square_root
from wcdesk.analysis.stats.joint.structure import VarianceComponents
from wcdesk.model.value import Bools, Floats

HEAVY_TAILS, THIN_TAILS = 4.0, 1e6  # Degrees of freedom.
MIXTURE_RIDGE, NORMAL_RIDGE = 3.0, 0.1
MAX_COMPONENTS, SITES_PER_COMPONENT = 6, 40
MAX_TRAINING_SITES = 4000
SHRINKAGE = 400  # The covariance that is shrunk towards counts as this many sites.
OFFSET_SHRINKAGE = 30
SINGLE_ROUNDS, MIXTURE_ROUNDS = 4, 9


@dataclass(frozen=True)
class Component:
    share: float
    offset: Floats
    covariance: Floats
    variances: Floats
    """Of the parts of its `VarianceComponents`."""


@dataclass(frozen=True)
class JointDistribution:
    coefficients: Floats
    """Of the regression: a row for each column of the design, and a column for each month."""
    components: list[Component]
    freedom: float
    common: Floats
    """The part of every covariance by which all sites move together in months that none has recorded."""
    inflation: float = 1.0
    """Widens standard deviations, since a fit flatters the rows it was made from."""


class MixturePosterior:
    """The E step. Arrays have the components along their first axis."""

    def __init__(
        self, joint: JointDistribution, logs: Floats, design: Floats, blanks: MissingPatterns
    ) -> None:
        self.centres = [design @ joint.coefficients + each.offset for each in joint.components]
        self.normals = [
            ConditionalNormal(each.covariance, logs - centre, blanks)
            for each, centre in zip(joint.components, self.centres, strict=True)
        ]
        self.freedom = joint.freedom + blanks.recorded
        self.distance = joint.freedom + np.array([each.distance for each in self.normals])
        """Divided by `freedom`, this scales the conditional variances."""
        determinants = np.array([each.log_determinant for each in self.normals])
        log_shares = np.log([[each.share] for each in joint.components])
        log_density = log_shares - (determinants + self.freedom * np.log(self.distance)) / 2
        density = np.exp(log_density - log_density.max(axis=0))
        self.responsibilities: Floats = density / density.sum(axis=0)


def logarithms(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def fit(values: Floats, design: Floats | None = None, normal: bool = False) -> JointDistribution:
    """`values` are sites by whole years of months from a January, NaN where unknown, some above zero.

    `design` has a row for each site and ones in its first column. `normal` fits one normal distribution.
    """
    design = np.ones((len(values), 1)) if design is None else design
    rows = np.flatnonzero((values > 0).any(axis=1))
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MAX_TRAINING_SITES])
    logs = logarithms(values[rows])
    if normal:
        joint = _expectation_maximisation(logs, design[rows], 1, THIN_TAILS, NORMAL_RIDGE)
    else:
        count = int(np.clip(len(rows) // SITES_PER_COMPONENT, 1, MAX_COMPONENTS))
        joint = _expectation_maximisation(logs, design[rows], count, HEAVY_TAILS, MIXTURE_RIDGE)
    # Set so that 95% ranges hold on simulated studies of one site to thousands.
    inflation = 1 + 2 * values.shape[1] / (len(rows) + SHRINKAGE) + 0.8 / len(rows) ** 0.5
    return replace(joint, inflation=inflation)


def _expectation_maximisation(
    logs: Floats, design: Floats, count: int, freedom: float, ridge: float
) -> JointDistribution:
    known, level = np.isfinite(logs).sum(axis=0) > 0, np.nanmean(logs)
    logs = logs[:, known] - level
    blanks, structure = MissingPatterns(np.isnan(logs)), VarianceComponents(np.flatnonzero(known))
    joint = _starting_values(logs, design, structure, freedom, ridge)
    for _ in range(SINGLE_ROUNDS):
        joint = _maximised(joint, MixturePosterior(joint, logs, design, blanks), design, structure, ridge)
    if count > 1:
        joint = replace(joint, components=joint.components * count)
        for turn in range(MIXTURE_ROUNDS):
            posterior = MixturePosterior(joint, logs, design, blanks)
            if turn == 0:  # The sites are first shared out from the steadiest to the most erratic.
                rank = np.argsort(np.argsort(posterior.distance[0] / posterior.freedom))
                posterior.responsibilities = 0.9 * np.eye(count)[:, rank * count // len(logs)] + 0.1 / count
            joint = _maximised(joint, posterior, design, structure, ridge)
    if not known.all():
        joint = _extended(joint, design, known)
    return replace(joint, coefficients=joint.coefficients + level * np.eye(design.shape[1], 1))


def _ridge_regression(design: Floats, targets: Floats, weights: Floats, ridge: float) -> np.ndarray:
    weighted = design.T * weights
    return np.linalg.solve(weighted @ design + ridge * np.eye(design.shape[1]), weighted @ targets)


def _starting_values(
    logs: Floats, design: Floats, structure: VarianceComponents, freedom: float, ridge: float
) -> JointDistribution:
    sites, months = logs.shape
    levels = np.nanmean(logs, axis=1, keepdims=True)
    seasons = np.nansum(logs - levels, axis=0) / (np.isfinite(logs).sum(axis=0) + 1)
    filled = np.where(np.isnan(logs), levels + seasons, logs)
    coefficients = _ridge_regression(design, filled, np.ones(sites), ridge)
    residuals = filled - design @ coefficients
    variances = structure.fitted(residuals.T @ residuals / sites, sites, structure.prior)
    only = Component(1, np.zeros(months), structure.covariance(variances), variances)
    return JointDistribution(coefficients, [only], freedom, np.zeros((months, months)))


def _maximised(
    joint: JointDistribution,
    posterior: MixturePosterior,
    design: Floats,
    structure: VarianceComponents,
    ridge: float,
) -> JointDistribution:
    """The M step. A covariance is shrunk towards its structure, as corrected by all components together."""
    sites, months = len(design), joint.coefficients.shape[1]
    counts = posterior.responsibilities.sum(axis=1) + 1e-3
    weights = posterior.responsibilities * posterior.freedom / posterior.distance
    residuals = np.array([each.means for each in posterior.normals])
    precisions = np.exp([-np.linalg.slogdet(each.covariance)[1] / months for each in joint.components])
    pooled = weights * (precisions * sites / (precisions @ counts))[:, None]
    targets = design @ joint.coefficients + np.einsum("kn,knd->nd", pooled / pooled.sum(axis=0), residuals)
    coefficients = _ridge_regression(design, targets, pooled.sum(axis=0), ridge)

    components, roots, whitened = [], [], []
    for index, component in enumerate(joint.components):
        own, weight = residuals[index] + posterior.centres[index] - design @ coefficients, weights[index]
        scatter = posterior.normals[index].summed_covariance(posterior.responsibilities[index])
        if len(joint.components) > 1:
            offset = weight @ own / (weight.sum() + OFFSET_SHRINKAGE)
        else:
            offset = np.zeros(months)
            # With few sites the regression takes up variation that is really theirs.
            scatter += ridge * coefficients.T @ coefficients
        scatter = (scatter + ((own - offset).T * weight) @ (own - offset)) / (weight.sum() + 1e-9)
        variances = structure.fitted(scatter, counts[index], component.variances, rounds=3)
        roots.append(square_root(structure.covariance(variances)))
        inverse_root = np.linalg.inv(roots[-1])
        whitened.append(inverse_root @ scatter @ inverse_root * counts[index])
        components.append(Component(counts[index] / counts.sum(), offset, component.covariance, variances))
    target = (sum(whitened) + SHRINKAGE * np.eye(months)) / (sites + SHRINKAGE)
    for index, root in enumerate(roots):
        shrunk = (whitened[index] + SHRINKAGE * target) / (counts[index] + SHRINKAGE)
        components[index] = replace(components[index], covariance=root @ shrunk @ root)
    return replace(joint, coefficients=coefficients, components=components)


def _extended(joint: JointDistribution, design: Floats, known: Bools) -> JointDistribution:
    """On to the months that no site has recorded."""
    recorded, whole = VarianceComponents(np.flatnonzero(known)), VarianceComponents(np.arange(len(known)))
    course = design.mean(axis=0) @ joint.coefficients
    carry_means, common = whole.extrapolation(
        recorded.fitted(np.outer(course, course), 1, recorded.prior), known
    )
    # The few sites of a small study are themselves that common course, and their variance is counted below.
    common *= 1 - 1 / len(design)
    components = []
    for each in joint.components:
        carry, unexplained = whole.extrapolation(each.variances, known)
        covariance = carry.T @ each.covariance @ carry + unexplained + common
        components.append(replace(each, offset=each.offset @ carry, covariance=covariance))
    return JointDistribution(joint.coefficients @ carry_means, components, joint.freedom, common)
