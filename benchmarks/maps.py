"""Kriging on simulated stations and against PyKrige; with a folder, against gstat and on held-out stations.

`python -m benchmarks.maps [FOLDER [--accuracy]]`. docs/maps.md describes the folder.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from benchmarks.timing import command, show, timed
from wcdesk.analysis.maps.kriging import Kriging
from wcdesk.analysis.maps.rain import rain_at
from wcdesk.analysis.maps.readings import readings_of
from wcdesk.analysis.maps.variogram import fit_variogram, sample_variogram
from wcdesk.model.project import Project
from wcdesk.model.studies.maps import SumMetric, Variogram
from wcdesk.storage.importing.records.arrival import import_files


def network(stations: int, days: int, seed: int = 0) -> pd.DataFrame:
    """Stations on 40 km of inland Korea in UTM-K, with a smooth `level` and patchy `rain` each day."""
    random = np.random.default_rng(seed)
    xy = (random.random((stations, 2)) * 40_000 + [1_000_000, 1_800_000]).round(1)
    root = np.linalg.cholesky(np.exp(-cdist(xy, xy) / 15_000) + 0.02 * np.eye(stations))
    lasting, *passing = random.normal(size=(days + 1, stations)) @ root.T
    weather = random.normal(size=(days, 1))
    table = {
        "station": np.tile([f"S{index}" for index in range(stations)], days),
        "date": np.repeat(pd.date_range("2023-01-01", periods=days), stations),
        "x": np.tile(xy[:, 0], days),
        "y": np.tile(xy[:, 1], days),
        "level": (30 + 4 * lasting + 3 * np.array(passing) + 5 * weather).ravel().round(3),
        "rain": np.maximum(8 * np.array(passing) + 12 * weather - 3, 0).ravel().round(1),
    }
    return pd.DataFrame(table)


def quickest(function: Callable[[], object]) -> float:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def against_pykrige() -> None:
    from pykrige.ok import OrdinaryKriging

    table = network(155, 1)
    xy, values = table[["x", "y"]].to_numpy(), table.level.to_numpy()
    model = Variogram(nugget=1, sill=20, range=20_000)
    east, north = (np.linspace(axis.min(), axis.max(), 100) for axis in xy.T)
    cells = np.stack(np.meshgrid(east, north), axis=-1).reshape(-1, 2)

    def theirs(rows: np.ndarray | slice) -> OrdinaryKriging:
        settings = {"psill": model.sill, "range": model.range, "nugget": model.nugget}
        return OrdinaryKriging(*xy[rows].T, values[rows], "spherical", settings)

    every = np.arange(len(xy))
    races = {
        "leave-one-out, 155 stations": (
            lambda: values + Kriging(model, xy).leave_one_out(values)[0],
            lambda: np.ravel([theirs(every != row).execute("points", *xy[row])[0] for row in every]),
        ),
        "100 x 100 grid, 155 stations": (
            lambda: Kriging(model, xy).predict(values, cells)[0],
            lambda: theirs(every).execute("grid", east, north)[0].ravel(),
        ),
    }
    for name, (ours, peer) in races.items():
        gap = np.abs(ours() - peer()).max()
        show(name, f"{quickest(peer) / quickest(ours):8.1f} x PyKrige's speed, differing by {gap:.0e}")


def against_gstat(folder: Path) -> None:
    def gap(name: str, ours: object, theirs: object) -> None:
        show(
            f"largest difference from gstat: {name}",
            f"{np.abs(np.array(ours) - np.array(theirs)).max():8.0e}",
        )

    meuse, points, loo = (
        pd.read_csv(folder / "meuse" / f"{name}.csv")
        for name in ("meuse", "reference_points", "reference_loocv")
    )
    xy, targets = (table[["x", "y"]].to_numpy(float) for table in (meuse, points))
    values, spherical = meuse.log_zinc.to_numpy(), Variogram(nugget=0.05, sill=0.59, range=900)
    models = {
        "ok": spherical,
        "uk": spherical,
        "exp": spherical.but(shape="exponential", range=300),
        "gau": spherical.but(shape="gaussian", range=450),
    }
    for key, model in models.items():
        here, there = (
            np.c_[np.ones(len(at)), at - xy.mean(axis=0)] if key == "uk" else None for at in (xy, targets)
        )
        gap(
            f"Meuse, {key}",
            Kriging(model, xy, here).predict(values, targets, there),
            points[[f"{key}_pred", f"{key}_var"]].T,
        )
    errors, variances = Kriging(spherical, xy).leave_one_out(values)
    gap("Meuse, leave-one-out", [values + errors, variances], loo[["loo_pred", "loo_var"]].T)
    fitted = fit_variogram(sample_variogram(xy, values[None]), "spherical")
    show(
        "Meuse variogram (gstat: 0.0507, 0.5906, 897)",
        f"  {fitted.nugget:.4f}, {fitted.sill:.4f}, {fitted.range:.0f}",
    )

    seoul = folder / "seoul"
    given = json.loads((seoul / "reference_st.json").read_text(encoding="utf-8"))["model"]
    space, lasting, joint = (Variogram(sill=given[f"{k}_sill"], range=given[f"{k}_range"]) for k in "stj")
    model = SumMetric(
        space=space, time=lasting, joint=joint, nugget=given["nugget"], metres_per_day=given["stAni"]
    )
    data, points, loo = (
        pd.read_csv(seoul / f"reference_st_{name}.csv") for name in ("input", "points", "loocv")
    )
    known, wanted = (np.c_[t.x, t.y, t.date.to_numpy("datetime64[D]").astype(float)] for t in (data, points))
    kriging, values = Kriging(model, known), data.z.to_numpy()
    gap("Seoul, space-time", kriging.predict(values, wanted), points[["pred", "var"]].T)
    rows = (
        data.reset_index()
        .set_index(["station", "date"])
        .loc[list(zip(loo.station, loo.date, strict=True)), "index"]
    )
    gap("Seoul, one value out", (values + kriging.leave_one_out(values)[0])[rows], loo.leave_value_out)
    blocks = [np.flatnonzero(data.station == station) for station in loo.station]
    out = [
        kriging.leave_out(values, block)[0][block == row][0] for block, row in zip(blocks, rows, strict=True)
    ]
    gap("Seoul, one station out", out, loo.leave_station_out)


def held_out(file: Path) -> None:
    """The default command, on every date, at stations that it was never shown."""
    table = pd.read_csv(file)[["station", "date", "x", "y", "no2"]]
    stations = np.random.default_rng(0).permutation(table.station.unique())
    designs = {
        "10 stations, the other 50 held out": np.split(stations, 6),
        "60 stations, 6 held out at a time": [np.setdiff1d(stations, out) for out in np.split(stations, 10)],
    }
    for name, networks in designs.items():
        errors, sds = [], []
        for chosen in networks:
            shown = table.station.isin(chosen)
            with tempfile.TemporaryDirectory() as folder:
                known, unseen = Path(folder, "known.csv"), Path(folder, "unseen.csv")
                table[shown].to_csv(known, index=False)
                table[~shown].drop(columns="no2").to_csv(unseen, index=False)
                words = "map", known, "--value", "no2", "--at", unseen, "--out", folder
                subprocess.run(
                    [sys.executable, "-m", "wcdesk", *map(str, words)], check=True, capture_output=True
                )
                found = pd.read_csv(Path(folder, "estimates.csv"))
            errors += list(found.estimate - table.no2[~shown].to_numpy())
            sds += list(found.sd)
        covered = np.mean(np.abs(errors) <= 1.96 * np.array(sds))
        show(
            f"Seoul, {name}",
            f"RMSE {np.sqrt(np.mean(np.square(errors))):.3f}, 95% range covers {covered:.1%}",
        )


def main() -> None:
    if sys.argv[1:]:
        against_gstat(Path(sys.argv[1]))
    if "--accuracy" in sys.argv:
        held_out(Path(sys.argv[1], "seoul", "seoul_no2_daily.csv"))
        return
    if find_spec("pykrige"):
        against_pykrige()
    else:
        show("against PyKrige", "not run: pip install pykrige")
    with tempfile.TemporaryDirectory() as name:
        file = Path(name) / "stations.csv"
        for stations in (70, 700):
            network(stations, 365).to_csv(file, index=False)
            words = "map", file, "--value", "level", "--out", name
            command(f"wcdesk map --method ostk, a year at {stations} stations", *words, "--method", "ostk")
            command(f"wcdesk map, all methods validated, a year at {stations} stations", *words)
            readings = readings_of(import_files(Project(), [file]).project, "rain")[0]
            with timed(f"a year of rain for 20 plants from {stations} gauges"):
                rain_at(readings, readings.stations.xy[:20] + 500)


if __name__ == "__main__":
    main()
