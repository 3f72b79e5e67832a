"""Some sites' unknown months, given their recorded ones: quantiles, ranges of sums, and joint draws."""

import numpy as np
from scipy.special import ndtr, ndtri

from wcdesk.analysis.stats.joint.fitting import JointDistribution, MixturePosterior, logarithms
from wcdesk.analysis.stats.joint.normal import MissingPatterns, square_root
from wcdesk.model.value import Bools, Floats, Ints

BISECTIONS = 10
OUTLIER_DEVIATIONS = 6.0
OUTLIER_RATIO = 1.5  # However steady a site is, a smaller departure is not worth anyone's time.


class Conditional:
    """`values` and `design` are as for `fit`, for the same months and any sites.

    It describes usage above zero. `zeros.chance_of_zero` gives the rest.
    """

    def __init__(self, joint: JointDistribution, values: Floats, design: Floats | None = None) -> None:
        design = np.ones((len(values), 1)) if design is None else design
        self.joint, self.values, self._logs = joint, values, logarithms(values)
        self._posterior = posterior = MixturePosterior(
            joint, self._logs, design, MissingPatterns(np.isnan(self._logs))
        )
        moments = [each.given_the_others() for each in posterior.normals]
        # Components by sites by months. A recorded cell's are given the site's other records.
        self._means = np.array([means for means, variances in moments]) + posterior.centres
        self._variances = np.array([variances for means, variances in moments])
        self._scales = posterior.distance / posterior.freedom * joint.inflation**2

    def quantiles(self, cells: Bools, levels: Floats) -> Floats:
        """A row for each marked blank. `levels` is one list, or one for each; zero and below give zero."""
        sites = np.nonzero(cells)[0]
        deviations = np.sqrt(self._variances[:, cells] * self._scales[:, sites])
        levels = np.broadcast_to(levels, (len(sites), np.shape(levels)[-1]))
        return self._mixture_quantiles(sites, self._means[:, cells], deviations, levels)

    def sum_quantiles(self, weights: Floats, levels: Floats) -> Floats:
        """For each site, of the weighted sum of its blanks, taken as log-normal within a component."""
        amounts = np.exp(self._means) * weights
        totals = np.maximum(amounts.sum(axis=2), 1e-300)
        shares = amounts / totals[..., None]
        normals = zip(self._posterior.normals, shares, strict=True)
        variances = np.array([normal.variance_of_sum(part) for normal, part in normals]) * self._scales
        means = np.log(totals) + ((shares * self._variances).sum(axis=2) * self._scales - variances) / 2
        sites = np.flatnonzero(weights.any(axis=1))
        quantiles = np.zeros((len(weights), len(levels)))
        quantiles[sites] = self._mixture_quantiles(
            sites, means[:, sites], np.sqrt(variances[:, sites]), np.tile(levels, (len(sites), 1))
        )
        return quantiles

    def draws(self, count: int, seed: int = 0) -> Floats:
        """Draws by sites by months, with recorded cells as they are. The sites share `joint.common`.

        The tails are heavy, so summarise draws by quantiles or trimmed means.
        """
        random, posterior = np.random.default_rng(seed), self._posterior
        shape = (count, *self.values.shape)
        chosen = (random.random((*shape[:2], 1)) > posterior.responsibilities.cumsum(axis=0).T[:, :-1]).sum(2)
        common = random.standard_normal((count, 1, shape[2])) @ square_root(self.joint.common)
        tails = posterior.freedom / random.chisquare(posterior.freedom, shape[:2])
        normals, logs = random.standard_normal(shape), np.zeros(shape)
        for index, normal in enumerate(posterior.normals):
            noise = normal.noise(normals, less=self.joint.common) + common
            drawn = self._means[index] + noise * np.sqrt(tails * self._scales[index])[..., None]
            logs[chosen == index] = drawn[chosen == index]
        return np.where(np.isnan(self.values), np.exp(logs), self.values)

    def outliers(self) -> Floats:
        """What the site's other months suggest for each implausible record; NaN elsewhere."""
        posterior = self._posterior
        # A record is judged without its own part in how erratic its site seems.
        distances = posterior.distance[..., None] - (self._logs - self._means) ** 2 / self._variances
        deviations = np.sqrt(self._variances * distances.clip(1e-9) / (posterior.freedom[:, None] - 1))
        mean, deviation = (
            np.einsum("kn,knd->nd", posterior.responsibilities, each) for each in (self._means, deviations)
        )
        limit = np.maximum(OUTLIER_DEVIATIONS * self.joint.inflation * deviation, np.log(OUTLIER_RATIO))
        return np.where(np.abs(self._logs - mean) > limit, np.exp(mean), np.nan)

    def _mixture_quantiles(self, sites: Ints, means: Floats, deviations: Floats, levels: Floats) -> Floats:
        """By bisection between the components' own quantiles."""
        shares = self._posterior.responsibilities[:, sites, None]
        freedom = self._posterior.freedom[sites, None]
        means, deviations, inside = means[..., None], deviations[..., None], levels.clip(1e-6, 1 - 1e-6)
        # Wallace's formula turns a t into a normal score, for a tenth of the exact function's time.
        stretch = (8 * freedom + 1) / (8 * freedom + 3)
        scores = np.sign(inside - 0.5) * np.sqrt(freedom * np.expm1((ndtri(inside) / stretch) ** 2 / freedom))
        each = means + deviations * scores
        low, high = each.min(axis=0), each.max(axis=0)
        for _ in range(BISECTIONS if len(each) > 1 else 0):
            middle = (low + high) / 2
            scores = (middle - means) / deviations
            normal = np.copysign(stretch * np.sqrt(freedom * np.log1p(scores**2 / freedom)), scores)
            below = (shares * ndtr(normal)).sum(axis=0) < inside
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return np.where(levels > 0, np.exp((low + high) / 2), 0.0)
