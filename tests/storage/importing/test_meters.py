from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from wcdesk.analysis.meters.filled import filled_usage
from wcdesk.analysis.meters.filling import fill
from wcdesk.analysis.work import Work
from wcdesk.model.node import Correction, Node
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.meters import MeterStudy
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.importing.records.meter_days import feed_node
from wcdesk.storage.importing.records.meters import read_groups, read_meters, read_weather

HOURS = np.arange(240)
USAGE = (10 + 4 * np.sin(HOURS * np.pi / 12) + np.random.default_rng(0).random(240)).round(2)


@pytest.fixture
def file(tmp_path):
    def write(columns, start="2024-03-04", step="h", name="meters.csv"):
        table = pd.DataFrame(columns)
        table.set_axis(pd.date_range(start, periods=len(table), freq=step, name="일시")).to_csv(
            tmp_path / name
        )
        return tmp_path / name

    return write


def read(path):
    return read_meters(MeterStudy(method="regression"), path)


@pytest.mark.parametrize(("start", "first_hour"), [("2024-03-04 00:00", 0), ("2024-03-04 00:15", 1)])
def test_quarter_hours_are_summed_averaged_or_sampled(file, start, first_hour):
    quarters = USAGE.repeat(4) / 4
    short = np.where(np.arange(960) == 41, np.nan, quarters)
    study = read(
        file({"사용량(kWh)": short, "부하(kW)": 4 * short, "지침": quarters.cumsum() * 3}, start, "15min")
    )[0]
    amount, rate, counter = study.meters
    assert study.start == datetime(2024, 3, 4, first_hour)
    assert amount.values == pytest.approx(np.where(HOURS == 10, np.nan, USAGE), nan_ok=True)
    assert rate.values == pytest.approx(USAGE)
    assert counter.values == pytest.approx(3 * quarters.cumsum()[3 * first_hour :: 4])
    assert amount.read_as("rate").values[0] == pytest.approx(USAGE[0] / 4)


def test_absent_rows_of_a_long_list_are_gaps(tmp_path):
    times = pd.date_range("2024-03-04", periods=240, freq="h")
    rows = pd.concat(pd.DataFrame({"계량기": name, "일시": times, "사용량": USAGE}) for name in "가나")
    rows.iloc[np.r_[:100, 103:478]].to_csv(tmp_path / "long.csv", index=False, encoding="cp949")
    blanks = [np.flatnonzero(np.isnan(m.values)).tolist() for m in read(tmp_path / "long.csv")[0].meters]
    assert blanks == [[100, 101, 102], [238, 239]]


@pytest.mark.parametrize("every", [1, 24])
def test_a_running_total_beside_the_amounts_fixes_the_sum_of_the_fills(file, every):
    gap = (HOURS >= 100) & (HOURS < 106)
    totals = np.where(gap | (HOURS % every != every - 1), np.nan, 700 + USAGE.cumsum())
    study, problems = read(file({"적산차": np.where(gap, np.nan, USAGE), "적산": totals}))
    (meter,) = study.meters
    assert [found.code for found in problems] == ["meter-total"]
    assert filled_usage(meter, fill(study, Work()).fills["적산차"])[gap].sum() == pytest.approx(
        USAGE[gap].sum()
    )


def test_weather_comes_from_the_same_file_or_a_daily_one(file):
    study = read(file({"Temple": USAGE, "기온(°C)": HOURS % 7, "습도(%)": HOURS % 5}))[0]
    assert [meter.name for meter in study.meters] == ["Temple"]
    assert (study.hourly("humidity") == HOURS % 5).all()
    study = read_weather(study, file({"평균기온": np.arange(12) % 5}, "2024-03-03", "D"))[0]
    assert (study.hourly("temperature") == (HOURS // 24 + 1) % 5).all()
    with pytest.raises(Refusal, match="cover none"):
        read_weather(study, file({"temp": USAGE}, "2020-01-01"))


def test_groups_are_read_in_korean_and_the_ungrouped_are_named(file, tmp_path):
    study = read(file({"A(㎥)": USAGE, "B": USAGE}))[0]
    (tmp_path / "groups.csv").write_text("계량기,업종\na,약국\nZ,세탁소\n", encoding="cp949")
    grouped, problems = read_groups(study, tmp_path / "groups.csv")
    assert grouped.groups == {study.meters[0].name: "약국"}
    assert str(problems[0]).endswith(": B")


@pytest.mark.parametrize("step", ["D", "3h"])
def test_readings_that_are_not_hourly_are_refused(file, step):
    with pytest.raises(Refusal, match="no readings by the hour"):
        read(file({"A": USAGE}, step=step))


def test_a_record_past_the_limit_is_refused_before_anything_is_filled(file):
    path = file({"A": USAGE})
    path.write_text(path.read_text("utf-8").replace("2024-03-0", "2004-03-0"), "utf-8")
    with pytest.raises(Refusal, match="mistyped date"):
        read(path)


def test_filled_days_enter_a_point_as_estimates_and_replace_nothing(file):
    study = read(file({"A(L/s)": np.where((HOURS >= 50) & (HOURS < 100), np.nan, USAGE)}))[0]
    meter, days = study.meters[0], USAGE.reshape(10, 24).mean(axis=1) * 86.4
    found = fill(study, Work()).fills[meter.name]
    raw = DailySeries(
        start=date(2024, 3, 4), values=np.where(np.isin(np.arange(10), [2, 3, 4]), np.nan, days)
    )
    typed = Correction(day=date(2024, 3, 8), kind="typed", old=None, new=5)
    node = Node(name="A", role="discharge", raw=raw, corrections=[typed])
    fed, added = feed_node(study, meter, found, node)
    assert added == [date(2024, 3, 6), date(2024, 3, 7)] and fed.raw == raw
    assert {each.kind for each in fed.corrections[1:]} == {"estimate"}
    assert fed.series.values == pytest.approx([*days[:4], 5, *days[5:]], rel=0.03)
    assert feed_node(study, meter, found, fed)[1] == []
    with pytest.raises(Refusal, match="unit"):
        feed_node(study, meter.but(unit="㎥/h"), found, node)

    measured = file({"A": days + 1000 * (np.arange(10) == 2)}, step="D")
    later = import_files(Project(nodes=[fed]), [measured], {"A": "discharge"}).project.nodes[0]
    assert later.series.on(date(2024, 3, 6)) == pytest.approx(days[2] + 1000)
