"""The SARIMA core against statsmodels, and Box and Jenkins's transfer functions.

Usage: python -m benchmarks.arima DATA, where DATA has flows/*.csv and box-jenkins/series_{j,m}.csv.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.tsa.statespace.sarimax import SARIMAX
from threadpoolctl import threadpool_limits

from benchmarks.timing import show
from wcdesk.analysis.stats.arima.fitting import Input, fit
from wcdesk.model.studies.diagnostics import Order

# The orders of the paper's Table 1, and one without a daily difference.
ORDERS = [
    (1, 1, 2, 0, 1, 1),
    (1, 1, 2, 1, 1, 1),
    (0, 1, 2, 1, 1, 1),
    (1, 1, 1, 1, 1, 0),
    (2, 1, 1, 1, 1, 0),
    (2, 0, 2, 0, 1, 1),
]


def compare(values: np.ndarray, order: Order) -> dict[str, float]:
    start = time.process_time()
    ours = fit(values, order)
    seconds, row = time.process_time() - start, {}
    for name, simple in (("default", False), ("differenced", True)):
        start = time.process_time()
        with warnings.catch_warnings(record=True):
            model = SARIMAX(
                values, order=order[:3], seasonal_order=(*order[3:], 7), simple_differencing=simple
            )
            theirs = model.fit(disp=False)
        row[name] = (time.process_time() - start) / seconds
    # Only the likelihood of the differenced data is the same quantity as ours.
    return row | {"seconds": seconds, "gain": ours.log_likelihood - theirs.llf}


def main(data: Path) -> None:
    tables = (
        pd.read_csv(file).filter(regex="^(flow|supply)_").ffill() for file in sorted(data.glob("flows/*.csv"))
    )
    series = [column.to_numpy()[: int(0.7 * len(column))] for table in tables for _, column in table.items()]
    rows = pd.DataFrame(
        compare(values / values.std(), Order(*order)) for values in series for order in ORDERS
    )
    show(f"median of {len(rows)} fits", f"{1000 * rows.seconds.median():.0f} ms")
    show("times faster than SARIMAX, as it comes", f"{rows.default.median():.0f}")
    show("times faster than SARIMAX with simple_differencing", f"{rows.differenced.median():.0f}")
    show("log-likelihood above statsmodels', worst and best", f"{rows.gain.min():.3f}, {rows.gain.max():.1f}")
    for name, order, terms in (("j", Order(2, 0, 0), 3), ("m", Order(0, 0, 1), 1)):
        pair = pd.read_csv(data / "box-jenkins" / f"series_{name}.csv", index_col=0)
        x, y = (pair - pair.mean() if name == "j" else pair.diff().dropna()).to_numpy().T
        fits = {delay: fit(y, order, [Input(x, delay, terms, decays=True)]) for delay in range(7)}
        delay, best = min(fits.items(), key=lambda item: item[1].residuals.var())
        found = f"ω {best.numerators[0].round(2)}, δ {best.decays[0]:.3f}, AR {np.round(best.process.ar, 2)}"
        show(f"series {name.upper()}", f"delay {delay}, {found}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
