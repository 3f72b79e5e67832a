"""How many days a supply point leads a discharge point."""

import numpy as np
from scipy.stats import norm, rankdata
from statsmodels.tsa.stattools import ccf

from wcdesk.analysis.stats.arima.fitting import Input, regress
from wcdesk.analysis.stats.arima.process import Process, difference
from wcdesk.model.settings import MAX_LAG
from wcdesk.model.studies.diagnostics import SIGNIFICANCE, Lag
from wcdesk.model.value import Floats

TRIED = MAX_LAG + 1


def identify_lag(
    supply_id: str, supply: Floats, own_process: Process, flow: Floats, shared: list[Input], supplies: int
) -> Lag:
    """Both series go through the supply's own ARIMA filter, so a common trend or week is not taken for a lag.

    `shared` are causes that move both, such as holidays and rain; they are regressed out of both.
    The test allows for every lag of all the plant's `supplies`.
    """
    rows = np.vstack([supply, flow, *(cause.columns(0.6 * cause.decays) for cause in shared)])
    whitened = own_process.whiten(difference(rows, own_process.order))[0]
    # Ranks keep a few storms or bursts from deciding the lag.
    cause, effect = (rankdata(regress(np.vstack([row, whitened[2:]]))[1]) for row in whitened[:2])
    correlations = ccf(effect, cause, adjusted=False, nlags=TRIED)
    # Only more supply bringing more discharge is physical, so the test is one-sided.
    best = int(np.argmax(correlations))
    p_value = min(supplies * TRIED * norm.sf(correlations[best] * np.sqrt(len(cause))), 1)
    return Lag(
        supply=supply_id,
        raw=ccf(flow, supply, adjusted=False, nlags=TRIED),
        prewhitened=correlations,
        limit=norm.isf(SIGNIFICANCE / (supplies * TRIED)) / np.sqrt(len(cause)),
        best=best,
        p_value=p_value,
        chosen=None,
    )
