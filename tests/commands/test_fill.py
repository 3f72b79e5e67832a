import numpy as np
import pandas as pd
import pytest

from wcdesk.model.project import ProjectFile
from wcdesk.model.studies.meter_results import current_result
from wcdesk.storage.project.project_file import load, save


def test_every_hour_is_written_with_how_it_came_about(wcdesk, tmp_path):
    times = pd.date_range("2024-03-04", periods=200, freq="h", name="time")
    truth = 10 + 4 * np.sin(np.arange(200) * np.pi / 12)
    usage = pd.DataFrame({"=A": truth, "counter": 900 + (3 * truth).cumsum(), "dead": np.nan}, times)
    usage.iloc[70:73] = np.nan
    usage.to_csv(tmp_path / "usage.csv")
    done = wcdesk("fill", tmp_path / "usage.csv", "--out", tmp_path / "out")
    assert done.exit_code == 0 and "no readings: dead" in done.stderr
    rows = pd.read_csv(tmp_path / "out" / "filled.csv", parse_dates=["time"])
    assert list(rows)[:4] == ["series", "time", "value", "method"]
    plain, counter = (rows[rows.series == name] for name in ("'=A", "counter"))
    assert list(plain.time) == list(times) == list(counter.time)
    assert np.flatnonzero(plain.method != "measured").tolist() == [70, 71, 72]
    assert plain.value.to_numpy() == pytest.approx(truth, abs=0.2)
    assert counter.usage.iloc[70:74].sum() == pytest.approx(3 * truth[70:74].sum())
    assert counter.value.to_numpy() == pytest.approx(900 + (3 * truth).cumsum(), abs=0.5)


def test_a_monthly_file_is_refused_in_korean(wcdesk, tmp_path):
    (tmp_path / "days.csv").write_text("date,A\n2024-01-01,1\n2024-02-01,2\n2024-03-01,1\n", "utf-8")
    done = wcdesk("fill", tmp_path / "days.csv", "--out", tmp_path / "out", lang="ko")
    assert done.exit_code == 2 and "원격검침 자료" in done.stderr


def test_a_project_takes_a_week_and_writes_its_alerts_and_totals(wcdesk, tmp_path):
    times = pd.date_range("2024-03-01", "2024-04-01", freq="h")
    usage = np.tile(np.where((times.hour > 7) & (times.hour < 18), 0.05, 0), (2, 1))
    usage[1, times > "2024-03-22"] += 0.02
    rows = pd.concat(
        pd.DataFrame(
            {"수용가번호": name, "업종": "가정용", "검침일시": times, "지침": (70 + own.cumsum()).round(2)}
        )
        for name, own in zip(["0101", "0102"], usage, strict=True)
    )
    project = tmp_path / "county.json"
    save(ProjectFile(), project)
    for name, part in rows.groupby(rows.검침일시 > "2024-03-24"):
        part.to_csv(tmp_path / f"{name}.csv", index=False)
        options = "--method", "usual", "--since", "2024-03-30", "--out", tmp_path / "out"
        assert wcdesk("fill", project, tmp_path / f"{name}.csv", *options).exit_code == 0
    alerts, daily, monthly, filled = (
        pd.read_csv(tmp_path / "out" / f"{name}.csv", dtype={"series": str})
        for name in ("alerts", "daily", "monthly", "filled")
    )
    assert alerts.iloc[:, :3].to_numpy().tolist() == [["0102", "leak", "2024-03-22"]]
    assert alerts.volume_per_day[0] == pytest.approx(0.48)
    assert monthly.level.tolist() == ["all", "category", "meter", "meter"]
    assert monthly.volume.tolist() == pytest.approx([35.8, 35.8, 15.5, 20.3])
    assert set(daily.day) == {"2024-03-30", "2024-03-31"} and filled.time.min() == "2024-03-30 00:00"
    saved = load(project)
    assert current_result(saved.project.meters, saved.results.meters)
