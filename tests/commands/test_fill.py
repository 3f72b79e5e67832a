import numpy as np
import pandas as pd
import pytest


def test_every_hour_is_written_with_how_it_came_about(wcdesk, tmp_path):
    times = pd.date_range("2024-03-04", periods=200, freq="h", name="time")
    truth = 10 + 4 * np.sin(np.arange(200) * np.pi / 12)
    usage = pd.DataFrame({"=A": truth, "counter": 900 + (3 * truth).cumsum(), "dead": np.nan}, times)
    usage.iloc[70:73] = np.nan
    usage.to_csv(tmp_path / "usage.csv")
    done = wcdesk("fill", tmp_path / "usage.csv", "--out", tmp_path / "out")
    assert done.exit_code == 0 and "dead was left unfilled" in done.stderr
    rows = pd.read_csv(tmp_path / "out" / "filled.csv", parse_dates=["time"])
    assert list(rows)[:4] == ["series", "time", "value", "method"]
    plain, counter, dead = (rows[rows.series == name] for name in ("'=A", "counter", "dead"))
    assert list(plain.time) == list(times) and set(dead.method) == {"unfilled"}
    assert np.flatnonzero(plain.method != "measured").tolist() == [70, 71, 72]
    assert plain.value.to_numpy() == pytest.approx(truth, abs=0.2)
    assert counter.usage.iloc[70:74].sum() == pytest.approx(3 * truth[70:74].sum())
    assert counter.value.to_numpy() == pytest.approx(900 + (3 * truth).cumsum(), abs=0.5)


def test_a_daily_file_is_refused_in_korean(wcdesk, tmp_path):
    (tmp_path / "days.csv").write_text("date,A\n2024-01-01,1\n2024-01-02,2\n2024-01-03,1\n", "utf-8")
    done = wcdesk("fill", tmp_path / "days.csv", "--out", tmp_path / "out", lang="ko")
    assert done.exit_code == 2 and "15분 단위 자료가 없습니다" in done.stderr
