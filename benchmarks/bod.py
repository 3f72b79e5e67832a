"""BOD on simulated plants: `python -m benchmarks.bod`."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.timing import command, show, timed
from wcdesk.analysis.bod.comparison import compare
from wcdesk.analysis.bod.log import PlantLog, log_of
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node, Record
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.bod import BodStudy

KEYS = {name: f"influent_{name.lower()}" for name in ("BOD", "COD", "TOC", "SS", "TN", "TP")} | {
    "flow": "influent"
}


def plant(days: int, drift: float = 0.0, bend: float = 0.0, seed: int = 0) -> pd.DataFrame:
    """The paper's columns. BOD's share of COD moves by `drift` over the record and bends with temperature."""
    random = np.random.default_rng(seed)

    def noise(size: float, memory: float = 0.0) -> np.ndarray:
        return size * lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=days))

    rain = np.where(random.random(days) < 0.2, random.exponential(12, days), 0)
    strength, solids = noise(0.2, 0.6) - 0.004 * rain, noise(0.2)
    temperature = 14 + 11 * np.sin(np.arange(days) * 2 * np.pi / 365) + noise(2, 0.7)
    share = drift * np.linspace(0, 1, days) ** 2 + bend * (np.abs(temperature - 14) / 8 - 1)
    columns = {
        "BOD": 150 * np.exp(strength + share + noise(0.06)),
        "COD": 90 * np.exp(strength + 0.2 * solids + noise(0.05)),
        "SS": 140 * np.exp(0.6 * strength + solids + noise(0.1)),
        "TN": 38 * np.exp(0.5 * strength + noise(0.1)),
        "TP": 4 * np.exp(0.5 * strength + noise(0.15)),
        "flow": 30_000 * np.exp(0.006 * rain + noise(0.04, 0.8)),
        "coliforms": 1e5 * np.exp(noise(0.5, 0.5)),
        "rain": rain,
        "temperature": temperature,
    }
    return pd.DataFrame(columns, index=pd.date_range("2015-01-01", periods=days, name="date")).round(2)


def project_of(table: pd.DataFrame, **settings: object) -> Project:
    daily = table.asfreq("D")
    records = {
        KEYS.get(name, name): Record(raw=DailySeries(start=daily.index[0].date(), values=column))
        for name, column in daily.items()
    }
    node = Node(id="plant", name="Plant", role="discharge", others=records)
    return Project(nodes=[node], bod=BodStudy().with_settings(node.id, **settings))


def log_from(table: pd.DataFrame, **settings: object) -> PlantLog:
    project = project_of(table, **settings)
    return log_of(project, project.nodes[0])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for days in (2100, 21_000):
            dates = pd.date_range(end="2025-12-31", periods=days, name="date")
            plant(days, drift=-0.3).set_axis(dates).to_csv(folder / f"{days}.csv")
            words = "bod", folder / f"{days}.csv", "--target", "BOD", "--out", folder
            command(f"wcdesk bod --model auto, {days:,} days", *words, "--model", "auto")
        words = "bod", folder / "2100.csv", "--target", "BOD", "--out", folder
        command("wcdesk bod, all methods, 2,100 days", *words)
    models = "auto", "recent_mean", "ratio", "stepwise", "pca"
    for kind, shape in {"steady": {}, "drifting": {"drift": -0.3}, "nonlinear": {"bend": 0.3}}.items():
        with timed(f"five methods on a {kind} plant, 1,000 days, one core"):
            scores = compare(log_from(plant(1000, seed=1, **shape)), Work(), models).scores
        show("  RMSE, mg/L", "  ".join(f"{score.model} {score.rmse:.1f}" for score in scores))


if __name__ == "__main__":
    main()
