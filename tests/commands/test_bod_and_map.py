import numpy as np
import pandas as pd
import pytest

from benchmarks.bod import plant
from benchmarks.maps import network


def test_bod_scores_the_last_three_tenths_of_the_samples(wcdesk, tmp_path):
    table = plant(280)
    table = table[table.index.day_of_week < 5]
    table.to_csv(tmp_path / "lab.csv")
    done = wcdesk(
        "bod", tmp_path / "lab.csv", "--target", "bod", "--model", "auto", "--out", tmp_path / "out"
    )
    assert done.exit_code == 0 and "estimated BOD" in done.stdout and "kg/d" in done.stdout
    backtest, scores = (pd.read_csv(tmp_path / "out" / name) for name in ("backtest.csv", "scores.csv"))
    assert list(backtest.columns[:3]) == ["model", "date", "estimate"]
    assert list(backtest.date) == list(table.index[140:].strftime("%Y-%m-%d"))
    errors = backtest.estimate - table.BOD[140:].to_numpy()
    assert scores.rmse.item() == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_bod_names_the_columns_when_the_target_is_missing(wcdesk, tmp_path):
    plant(50).to_csv(tmp_path / "lab.csv")
    done = wcdesk("bod", tmp_path / "lab.csv", "--target", "BOD5", "--out", tmp_path / "out")
    assert done.exit_code == 2 and "BOD5" in done.stderr and "has: BOD" in done.stderr


def test_map_answers_each_point_on_its_own_date_in_order(wcdesk, tmp_path):
    table = network(20, 6)
    table.to_csv(tmp_path / "stations.csv", index=False)
    points = table.iloc[[110, 3, 47, 101]]
    points[["x", "y", "date"]].to_csv(tmp_path / "at.csv", index=False)
    words = "map", tmp_path / "stations.csv", "--value", "level", "--at", tmp_path / "at.csv"
    assert wcdesk(*words, "--method", "osk", "--variogram", 1, 20, 9000, "--out", tmp_path).exit_code == 0
    found = pd.read_csv(tmp_path / "estimates.csv")
    assert list(found.columns[:4]) == ["x", "y", "estimate", "sd"]
    assert found[["x", "y", "estimate"]].to_numpy() == pytest.approx(points[["x", "y", "level"]].to_numpy())


def test_map_refuses_too_few_stations(wcdesk, tmp_path):
    network(3, 1).to_csv(tmp_path / "stations.csv", index=False)
    done = wcdesk("map", tmp_path / "stations.csv", "--value", "level", "--method", "osk", "--out", tmp_path)
    assert done.exit_code == 2 and "Only 3 stations" in done.stderr


def test_bod_takes_rows_without_dates_as_consecutive_days(wcdesk, tmp_path):
    table = plant(80).set_axis(pd.date_range("2000-01-01", periods=80, name="date")).astype(object)
    table.iloc[60, 0] = "<0.5"
    for name in ("dated", "undated"):
        table.to_csv(tmp_path / "lab.csv", index=name == "dated")
        done = wcdesk(
            "bod", tmp_path / "lab.csv", "--target", "BOD", "--model", "auto", "--out", tmp_path / name
        )
        assert done.exit_code == 0 and ("no dates" in done.stderr) == (name == "undated")
    dated, undated = (pd.read_csv(tmp_path / name / "backtest.csv") for name in ("dated", "undated"))
    assert undated.equals(dated) and undated.observed.min() == 0.25
