import numpy as np
import pandas as pd
import pytest

from benchmarks.bod import plant, project_of
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project.project_file import load, save


def estimates(wcdesk, out, *words):
    done = wcdesk("bod", *words, "--model", "auto", "--out", out)
    assert done.exit_code == 0, done.stderr
    return pd.read_csv(out / "estimates.csv"), done


def test_a_log_with_two_plants_duplicates_and_a_load_column(wcdesk, tmp_path):
    table = plant(60)[["BOD", "COD", "flow"]].set_axis(["BOD(mg/L)", "COD(mg/L)", "유입량(㎥/일)"], axis=1)
    small = table.assign(**{"유입량(㎥/일)": table["유입량(㎥/일)"] / 10})
    small.to_csv(tmp_path / "clean.csv")
    twice = [small.assign(처리장명="나래", **{"BOD(mg/L)": small["BOD(mg/L)"] + error}) for error in (-4, 4)]
    log = pd.concat([table.assign(처리장명="가온"), *twice]).sort_index()
    log.assign(부하=log["BOD(mg/L)"] * log["유입량(㎥/일)"]).to_csv(tmp_path / "log.csv")
    clean, _done = estimates(wcdesk, tmp_path, tmp_path / "clean.csv")
    both, done = estimates(wcdesk, tmp_path, tmp_path / "log.csv")
    one, _done = estimates(wcdesk, tmp_path, tmp_path / "log.csv", "--target", "나래 / BOD(mg/L)")
    assert set(both.plant) == {"가온", "나래"} and "부하" in done.stderr
    for found in (one, both[both.plant == "나래"]):
        assert list(found.estimated_load_kg_d) == pytest.approx(list(clean.estimated_load_kg_d), rel=1e-4)


def test_a_project_takes_new_results_and_keeps_its_settings(wcdesk, tmp_path):
    table = plant(70)[["BOD", "COD", "flow"]].assign(effluent_tp=2.5)
    project = project_of(table[:60], design_load=4000)
    save(ProjectFile(project=project.with_node(project.nodes[0].but(name="가온"))), tmp_path / "county.json")
    table[60:].rename(columns={"effluent_tp": "Effluent TP"}).assign(처리장명="가온").to_csv(
        tmp_path / "new.csv"
    )
    words = tmp_path / "county.json", tmp_path / "new.csv", "--limit", "Effluent TP", 2
    found, done = estimates(wcdesk, tmp_path, *words)
    assert found.date.iloc[-1] == "2015-03-11" and found.chance_above_design_load.between(0, 1).all()
    assert "가온: Over the effluent limit" in done.stdout
    saved = load(tmp_path / "county.json").project
    assert len(saved.nodes[0].record("influent_bod").raw) == 70 and not saved.bod.plants["plant"].limits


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
