"""Accuracy and coverage on real plants, by lead and beside the peers.

Usage: python -m benchmarks.accuracy DATA. It has flow-peers.csv (file, node, setting, peer, stride, wmape),
released.csv (node, setting, quantile_loss) and flows/*.csv, whose columns start with flow_, supply_, rain_
or temp_.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from wcdesk.model.studies.forecast import BOUNDS

OPTIONS = {"flow": "--discharge", "supply": "--supply", "rain": "--rain", "temp": "--temperature"}
COUNTRIES = {"gumi": "KR", "dunedin": "NZ"}


def backtest(file: Path, setting: str) -> pd.DataFrame:
    """Beside the raw observations, faults included, as the peers were scored."""
    table = pd.read_csv(file, index_col=0, parse_dates=True)
    words = [word for name in table for word in (OPTIONS[name.split("_")[0]], name)]
    words += [
        "--holidays",
        COUNTRIES.get(file.stem, "US"),
        *["--observed-rain"] * (setting == "observed-rain"),
    ]
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(
            [sys.executable, "-m", "wcdesk", "forecast", file, *words, "--out", out],
            check=True,
            capture_output=True,
        )
        rows = pd.read_csv(Path(out) / "backtest.csv", parse_dates=["origin"])
    days = rows.origin + pd.to_timedelta(rows.lead, "D")
    rows["actual"] = table.stack().reindex(list(zip(days, rows.node, strict=True))).to_numpy()
    rows["number"] = (rows.origin - rows.groupby("node").origin.transform("min")).dt.days
    return rows.dropna(subset="actual").assign(error=lambda rows: (rows.actual - rows.forecast).abs())


def wmape(rows: pd.DataFrame, *keys: str) -> pd.Series:
    sums = rows.groupby([*keys, "node"], sort=False)[["error", "actual"]].sum()
    return 100 * sums.error / sums.actual


def quantile_loss(rows: pd.DataFrame) -> pd.Series:
    """By plant: the pinball loss of the median and the four bounds, in percent of the flow."""
    misses = {share: rows.actual - rows[name] for name, share in (BOUNDS | {"forecast": 0.5}).items()}
    loss = sum(np.maximum(share * miss, (share - 1) * miss) for share, miss in misses.items())
    return 100 * loss.groupby(rows.node).sum() / rows.groupby("node").actual.sum()


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def main(data: Path) -> None:
    for setting, peers in pd.read_csv(data / "flow-peers.csv").groupby("setting"):
        rows = pd.concat(backtest(data / "flows" / f"{name}.csv", setting) for name in peers.file.unique())
        table = wmape(rows, "model", "lead").groupby(["model", "lead"]).agg(geometric_mean).unstack()
        table["all"] = wmape(rows, "model").groupby("model").agg(geometric_mean)
        for level in (80, 95):
            inside = rows.actual.between(rows[f"lower{level}"], rows[f"upper{level}"])
            table[f"in {level}%"] = 100 * inside.groupby(rows.model).mean()
        volumes = rows.groupby(["model", "node"])[["expected", "actual"]].sum()
        table["volume %"] = 100 * (volumes.expected / volumes.actual - 1).groupby("model").mean()
        print(f"{setting}: WMAPE by lead, geometric mean over plants")
        print(table.sort_values("all").round(1).to_string())
        released = pd.read_csv(data / "released.csv", index_col=["setting", "node"]).quantile_loss[setting]
        ratios = quantile_loss(rows[rows.model == "auto"]) / released
        print(f"auto's quantile loss / release 1.0.0's: {geometric_mean(ratios):.3f}")
        for (peer, stride), theirs in peers.groupby(["peer", "stride"]):
            ours = wmape(rows[(rows.model == "auto") & (rows.number % stride == 0)])
            ratios = ours / theirs.set_index("node").wmape
            print(
                f"auto / {peer}: {geometric_mean(ratios):.3f}, better on {sum(ratios < 1)} of {len(ratios)}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
