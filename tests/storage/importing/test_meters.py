import json
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.analysis.meters.studies import filled_usage, hourly_of
from wcdesk.analysis.meters.points import feed_node
from wcdesk.analysis.meters.study import study_meters
from wcdesk.analysis.work import Work
from wcdesk.model.mapping import Mark
from wcdesk.model.node import Correction, Node
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.meters import MeterStudy
from wcdesk.storage.importing.files import stream
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.importing.records.conversion import to_daily
from wcdesk.storage.importing.records.draft import draft_of, preview_of
from wcdesk.storage.importing.records.history import withdrawn
from wcdesk.storage.importing.records.inbox import inbox_of
from wcdesk.storage.project.project_file import load

HOURS = np.arange(240)
USAGE = (10 + 4 * np.sin(HOURS * np.pi / 12) + np.random.default_rng(0).random(240)).round(2)
REGISTER = (5000 + np.r_[0, USAGE.cumsum()]).round(2)
TIMES = pd.date_range("2024-03-04", periods=241, freq="h")
EMPTY = Project(meters=MeterStudy(method="usual"))


@pytest.fixture
def file(tmp_path):
    def write(columns, start="2024-03-04", step="h", name="meters.csv"):
        table = pd.DataFrame(columns)
        if start:
            table.insert(0, "일시", pd.date_range(start, periods=len(table), freq=step))
        table.to_csv(tmp_path / name, index=False, encoding="cp949")
        return tmp_path / name

    return write


def export(names=("0101", "0102"), **more):
    return pd.concat(
        pd.DataFrame({"수용가번호": name, "검침일시": TIMES, "지침(㎥)": REGISTER * (1 + at), **more})
        for at, name in enumerate(names)
    ).reset_index(drop=True)


def read(path, project=EMPTY, kind="meters"):
    return import_files(project, [path], expected=kind)


def usage_of(path):
    return np.array([hourly.usage[:240] for hourly in hourly_of(read(path).project.meters)])


@pytest.mark.parametrize("start", ["2024-03-04 00:00", "2024-03-04 00:15"])
def test_quarter_hours_are_summed_averaged_or_sampled(file, start):
    quarters = USAGE.repeat(4) / 4
    short = np.where(np.arange(960) == 41, np.nan, quarters)
    register = 3 * (quarters.cumsum() - quarters * start.endswith("00"))
    amount, rate, counter = usage_of(
        file({"사용량(kWh)": short, "부하(kW)": 4 * short, "지침": 100 + register}, start, "15min")
    )
    assert amount == pytest.approx(np.where(HOURS == 10, np.nan, USAGE), nan_ok=True)
    assert rate == pytest.approx(USAGE) and counter[1:-1] == pytest.approx(3 * USAGE[1:-1])


def test_absent_rows_of_a_long_list_are_gaps(file):
    rows = pd.concat(pd.DataFrame({"계량기": name, "일시": TIMES[:-1], "사용량": USAGE}) for name in "가나")
    usage = usage_of(file(rows.iloc[np.r_[:100, 103:478]], None))
    assert [np.flatnonzero(np.isnan(row)).tolist() for row in usage] == [[100, 101, 102], [238, 239]]


def test_hours_that_are_stamped_at_their_end_are_so_for_every_meter_and_file(file):
    rows = pd.concat(pd.DataFrame({"계량기": name, "일시": TIMES[1:], "사용량": USAGE}) for name in "가나다")
    first = read(file(rows[rows.index < 120].iloc[:-1], None))
    both = read(file(rows[rows.index > 120], None, name="later.csv"), first.project).project.meters
    assert first.entries[0].added == 359
    for hourly in hourly_of(both):
        assert np.delete(hourly.usage, [119, 120]) == pytest.approx(np.delete(USAGE, [119, 120]))


@pytest.mark.parametrize("streamed", [False, True])
def test_an_export_is_recognised_and_only_its_register_is_a_meter(file, monkeypatch, streamed):
    if streamed:
        for name, size in (("MIN_BYTES", 0), ("HEAD_BYTES", 3000), ("CHUNK_LINES", 100)):
            monkeypatch.setattr(stream, name, size)
    others = {"성명": "홍길동", "구경": 15, "배터리": 3.6 - REGISTER / 1e5, "요금(원)": REGISTER * 850}
    rows = export(**others, 전회지침=REGISTER - 1, 업종="가정용", 소블록="읍내", 비고="")
    rows["계량기번호"] = np.where(rows.index < 120, "A1", "B7")
    rows["검침일시"] += pd.to_timedelta(1790 + np.random.default_rng(0).integers(20, size=len(rows)), "s")
    rows.loc[120:240, "지침(㎥)"] += 60
    rows.loc[300, "지침(㎥)"] += 5
    rows.loc[[120, 300, 400], "비고"] = "계량기교체", "검침오류", "배터리교체"
    rows["지침(㎥)"] = rows["지침(㎥)"].map("{:,.2f}".format)
    imported = read(file(rows.sort_values("검침일시"), None), kind="")
    study = imported.project.meters
    assert sorted(study.names) == ["0101", "0102"] and not imported.project.nodes
    assert (study.groups["0101"], study.categories["0102"]) == ("읍내", "가정용")
    for hourly in hourly_of(study):
        right = (USAGE[1:] + USAGE[:-1]) / 2 * int(hourly.meter.name[-1])
        blank = np.isnan(hourly.usage[1:240])
        assert hourly.usage[1:240][~blank] == pytest.approx(right[~blank], rel=0.02)
        assert (np.flatnonzero(blank) + 1).tolist() in ([119, 120], [58, 59, 60])


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S", "%Y/%m/%d %H:%M", "%Y%m%d%H%M%S", "%Y%m%d%H%M", None])
def test_a_long_file_reads_as_a_short_one_however_its_times_are_written(file, monkeypatch, form):
    rows = export().sort_values("검침일시")
    times = rows.검침일시 + pd.to_timedelta(np.where(rows.수용가번호 == "0101", 1020, 2939), "s")
    mixed = times.astype(str).str.replace(r":00$", "", regex=True)
    path = file(rows.assign(검침일시=times.dt.strftime(form) if form else mixed), None)
    short = read(path).project.meters
    for name, size in (("MIN_BYTES", 0), ("HEAD_BYTES", 3000), ("CHUNK_LINES", 201)):
        monkeypatch.setattr(stream, name, size)
    assert read(path).project.meters == short


@pytest.mark.parametrize("every", [6, 24])
def test_registers_that_are_read_less_often_keep_their_total(file, every):
    study = read(file(export().query(f"검침일시.dt.hour % {every} == 0"), None)).project.meters
    days = study_meters(study, Work()).bands[0].days
    assert np.nansum(days.volume, axis=1) == pytest.approx([USAGE.sum(), 2 * USAGE.sum()])


def test_a_totaliser_reads_the_same_as_a_meter_and_as_a_plants_flow(file):
    path = file({"적산(㎥)": np.where(np.arange(241) == 100, 0, REGISTER)})
    volumes = study_meters(read(path).project.meters, Work()).days_of("적산(㎥)").volume[:10]
    assert volumes == pytest.approx(to_daily(read_file(path).series[0], "discharge")[0].values)
    assert volumes == pytest.approx(USAGE.reshape(10, 24).sum(axis=1))


def test_files_add_up_and_one_can_be_withdrawn(file):
    rows = export(("0101", "0102", "0103"))
    early = (rows.검침일시 < "2024-03-09") & (rows.수용가번호 != "0103")
    late = (rows.검침일시 >= "2024-03-09") & (rows.수용가번호 != "0101")
    paths = [file(rows[part], None, name=f"{at}.csv") for at, part in enumerate((early, late))]
    first = read(paths[0]).project
    both = read(paths[1], first).project
    assert both.meters.names == ("0101", "0102", "0103")
    assert hourly_of(both.meters)[1].usage[:240] == pytest.approx(2 * USAGE)
    assert withdrawn(both, 2).meters == first.meters
    assert withdrawn(both, 1).meters == read(paths[1]).project.meters
    with pytest.raises(Refusal, match="another unit"):
        read(file(rows.rename(columns={"지침(㎥)": "지침(L)"}), None), both)


@pytest.mark.parametrize("other", ["지침차", "누적사용량", "순시유량"])
@pytest.mark.parametrize("register", ["지침", "지시값"])
def test_a_list_gives_each_meter_once(file, register, other):
    rows = export(**{other: 3.0}).rename(columns={"지침(㎥)": register})
    assert usage_of(file(rows, None)) == pytest.approx(np.array([USAGE, 2 * USAGE]))


def test_a_reverse_register_is_not_taken_for_the_meters_own(file):
    rows = export().rename(columns={"지침(㎥)": "정방향적산"})
    rows.insert(2, "역방향적산", 3.0)
    assert usage_of(file(rows, None)) == pytest.approx(np.array([USAGE, 2 * USAGE]))


@pytest.mark.parametrize("late", [0, 600])
def test_meters_that_are_numbered_under_any_heading_are_told_apart(file, late):
    rows = export((70011, 70012), 구경=15).rename(columns={"수용가번호": "SN"})
    rows["검침일시"] += pd.to_timedelta(late * (rows.SN - 70011), "s")
    assert read(file(rows, None)).project.meters.names == ("70011", "70012")


def test_the_preview_marks_only_what_is_read(file):
    (sheet,) = inbox_of(EMPTY, [file(export(구경=15, 배터리=3.6, 업종="가정용"), None)]).files[0].sheets
    assert preview_of(sheet)[1][1].tolist() == [Mark.NAME, Mark.DATE, Mark.VALUE, 0, 0, Mark.NAME]


def test_a_long_file_is_read_once_for_answers_that_leave_its_columns(file, monkeypatch):
    monkeypatch.setattr(stream, "MIN_BYTES", 0)
    draft = draft_of(EMPTY, inbox_of(EMPTY, [file(export(), None)]))
    monkeypatch.setattr(stream.Stream, "chunks", None)
    draft = draft.with_sheet(0, lambda sheet: sheet.but(answers={"measure": "amount"}))
    assert draft.outcome.project.meters.measures == ("amount", "amount")


def test_a_file_in_litres_or_in_the_wrong_year_does_not_become_the_record(file):
    rows = export("가나다")
    project = read(file(rows[rows.검침일시 < "2024-03-09"], None)).project
    later = rows[rows.검침일시 >= "2024-03-09"]
    assert read(file(later, None), project).problems == []
    assert read(file(later.assign(**{"지침(㎥)": later["지침(㎥)"] - 6000}), None), project).problems == []
    with pytest.raises(Refusal, match="1000 times"):
        read(file(later.assign(**{"지침(㎥)": 1000 * later["지침(㎥)"]}), None), project)
    with pytest.raises(Refusal, match="run backwards"):
        read(file(later.assign(검침일시=later.검침일시 - pd.DateOffset(years=1)), None), project)
    ahead = read(file(later.assign(검침일시=later.검침일시 + pd.DateOffset(years=1)), None), project)
    assert [found.code for found in ahead.problems] == ["meters-far"]


def test_a_meter_that_a_remark_closes_is_neither_filled_nor_missed(file):
    rows = export(("0101", "0102", "0103"), 비고="").drop(np.r_[220:241, 340:482])
    rows.loc[[219, 339], "비고"] = "폐전"
    result = study_meters(read(file(rows, None)).project.meters, Work())
    assert (result.filled_hours, result.alerts) == (0, ())


@pytest.mark.parametrize("every", [1, 24])
def test_a_running_total_beside_the_amounts_fixes_the_sum_of_the_fills(file, every):
    gap = (HOURS >= 100) & (HOURS < 106)
    totals = np.where(gap | (HOURS % every != every - 1), np.nan, 700 + USAGE.cumsum())
    imported = read(file({"적산차": np.where(gap, np.nan, USAGE), "적산": totals}))
    study = imported.project.meters
    assert [found.code for found in imported.problems] == ["meter-total"]
    (usage,) = filled_usage(study, study_meters(study, Work()))
    assert usage[gap].sum() == pytest.approx(USAGE[gap].sum())


def test_weather_comes_from_the_same_file_or_a_daily_one(file):
    project = read(file({"Temple": USAGE, "기온(℃)": HOURS % 7, "습도(%)": HOURS % 5, "전압": 3.6})).project
    hours = project.meters.hours
    assert project.meters.names == ("Temple",)
    assert (project.meters.weather["humidity"].during(hours) == HOURS % 5).all()
    project = read(file({"평균기온": np.arange(12) % 5}, "2024-03-03", "D"), project, "meter-weather").project
    assert (project.meters.weather["temperature"].during(hours) == (HOURS // 24 + 1) % 5).all()
    with pytest.raises(Refusal, match="cover none"):
        read(file({"temp": USAGE}, "2020-01-01"), project, "meter-weather")


def test_groups_are_read_in_korean_and_the_ungrouped_are_named(file):
    project = read(file({"A(㎥)": USAGE, "B": USAGE})).project
    path = file({"계량기": ["a", "Z"], "업종": ["약국", "세탁소"], "구역": "읍내"}, None, name="groups.csv")
    imported = read(path, project)
    study = imported.project.meters
    assert (study.categories, study.groups) == ({"A(㎥)": "약국"}, {"A(㎥)": "읍내"})
    assert str(imported.problems[0]).endswith(": B")


def test_a_record_past_the_limit_or_an_unknown_unit_is_refused(file):
    path = file({"A": USAGE})
    path.write_text(path.read_text("cp949").replace("2024-03-0", "2004-03-0"), "cp949")
    with pytest.raises(Refusal, match="mistyped date"):
        read(path)
    with pytest.raises(Refusal, match="not a known unit"):
        read(file({"A(mg/L)": USAGE}))


def test_filled_days_enter_a_point_as_estimates_and_replace_nothing(file):
    study = read(file({"A(L/s)": np.where((HOURS >= 50) & (HOURS < 100), np.nan, USAGE)})).project.meters
    meter, days, result = (
        study.meter(0),
        USAGE.reshape(10, 24).mean(axis=1) * 86.4,
        study_meters(study, Work()),
    )
    raw = DailySeries(
        start=date(2024, 3, 4), values=np.where(np.isin(np.arange(10), [2, 3, 4]), np.nan, days)
    )
    typed = Correction(day=date(2024, 3, 8), kind="typed", old=None, new=5)
    node = Node(name="A", role="discharge", raw=raw, corrections=[typed])
    fed, added = feed_node(result, meter, node)
    assert added == [date(2024, 3, 6), date(2024, 3, 7)] and fed.raw == raw
    assert {each.kind for each in fed.corrections[1:]} == {"estimate"}
    assert fed.series.values == pytest.approx([*days[:4], 5, *days[5:]], rel=0.03)
    assert feed_node(result, meter, fed)[1] == []
    with pytest.raises(Refusal, match="unit"):
        feed_node(study_meters(study.but(cubic_metres=[1]), Work()), meter, node)

    measured = file({"A": days + 1000 * (np.arange(10) == 2)}, step="D")
    later = import_files(Project(nodes=[fed]), [measured], {"A": "discharge"}).project.nodes[0]
    assert later.series.on(date(2024, 3, 6)) == pytest.approx(days[2] + 1000)


def test_a_format_1_study_keeps_every_reading_at_its_hour(tmp_path):
    document = json.loads((Path(__file__).parents[1] / "projects" / "format-1.json").read_text("utf-8"))
    old = document["project"]["meters"]
    (meter,) = old["meters"]
    old["meters"].append(meter | {"name": "가 / 사용량", "unit": "L/s", "measure": "rate", "ending": True})
    (tmp_path / "old.json").write_text(json.dumps(document), "utf-8")
    study = load(tmp_path / "old.json").project.meters
    start = int(np.datetime64(old["start"], "h").astype(int))
    for layer, field in (("readings", "values"), ("totals", "totals")):
        cells = study.band(0).layer(layer, range(start - 1, start + 3))
        assert cells[0, 1:].tolist() == meter[field] == cells[1, :3].tolist()
    assert (study.groups, study.scope, study.cubic_metres[1]) == (old["groups"], old["scope"], 3.6)
    assert study.weather["rain"].values.tolist() == old["weather"]["rain"]["values"]


@pytest.mark.parametrize(("measure", "first_blank"), [("amount", 100), ("counter", 99)])
def test_a_format_1_study_keeps_its_fills(tmp_path, measure, first_blank):
    document = json.loads((Path(__file__).parents[1] / "projects" / "format-1.json").read_text("utf-8"))
    values = (USAGE if measure == "amount" else REGISTER[:240]).tolist()
    values[100:102] = None, None
    # A register's first hour has no rise, and a gap in it costs one hour more.
    usage = [7.5, 8.5] if measure == "amount" else [None, 5, 6, USAGE[99:102].sum() - 11]
    fill = {
        "method": "gru",
        "usage": usage,
        "errors": [0.5] * len(usage),
        "matched": [],
        "tested": {"gru": 1},
    }
    meter = {"name": "A", "unit": "", "measure": measure, "values": values, "totals": [], "parts": 1}
    old = document["project"]["meters"]
    old |= {"start": "2024-03-04T00:00:00", "meters": [meter | {"ending": False}]}
    old["result"]["fills"] = {"A": fill}
    (tmp_path / "old.json").write_text(json.dumps(document), "utf-8")
    results = load(tmp_path / "old.json").results
    fills = results.meters.fills_of("A")
    assert fills.usage == pytest.approx([each for each in usage if each])
    assert np.datetime64(int(fills.hours[0]), "h") == TIMES[first_blank]
    assert (results.meters.gaps[0].method, results.meters.tested) == ("gru", {"A": {"gru": 1}})
    assert results.meter_comparison.scores[0].method == "line"
