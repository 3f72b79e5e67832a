"""The regression's inputs, and yearly profiles drawn from the joint distribution."""

from collections import Counter

import numpy as np

from wcdesk.model.studies.monthly import Profile, Records
from wcdesk.model.value import Floats

MAX_GROUPS = 30


def design_of(records: Records) -> Floats:
    """A row for each site: one, its type, and its log size if it has one."""
    groups = np.array(records.groups)
    common = [group for group, count in Counter(records.groups).most_common(MAX_GROUPS)]
    columns = [np.ones(len(groups)), *(groups == group for group in common if len(common) > 1)]
    sized = records.sizes > 0
    if len(np.unique(records.sizes[sized])) > 1:
        logs = np.log(np.where(sized, records.sizes, np.nan))
        columns += [np.nan_to_num((logs - np.nanmean(logs)) / np.nanstd(logs)), ~sized]
    return np.column_stack(columns)


def draw_years(profile: Profile, design: Floats, count: int, together: bool = True, seed: int = 0) -> Floats:
    """Years for sites like one row of the design. Unless `together`, the months ignore each other."""
    covariance = profile.covariance if together else np.diag(np.diag(profile.covariance))
    random = np.random.default_rng(seed)
    return np.exp(random.multivariate_normal(design @ profile.weights, covariance, count, method="cholesky"))
