"""From what a file says to days in the units of the table of quantities."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from wcdesk.commands.read import command
from wcdesk.model.problem import Refusal
from wcdesk.storage.importing.cells.units import cubic_metres, unit_in
from wcdesk.storage.importing.layout.reading import read_file
from wcdesk.storage.importing.records.conversion import left_over, to_daily, to_step
from wcdesk.storage.importing.records.naming import quantity_of

GALLON = 0.003785411784
START = datetime(2025, 1, 1)


def rows(values, step=timedelta(1), first=0, lead=""):
    return [f"{lead}{START + step * n},{'' if v is None else v}" for n, v in enumerate(values, first)]


def hours(values, first=0, lead=""):
    return rows(values, timedelta(hours=1), first, lead)


def days_of(series):
    return to_daily(series, quantity_of(series))[0]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (['date,"Plant Flow MGD (daily average)"'], 2e6 * GALLON),
        (["date,flow_mgd_avg"], 2e6 * GALLON),
        (["date,Avg gpm at outfall"], 2 * 1440 * GALLON),
        (["date,Flow in million gallons per day"], 2e6 * GALLON),
        (["date,Flow (1000 gal)"], 2000 * GALLON),
        (["date,Flow (imperial gallons)"], 2 * 0.00454609),
        (["date,flow_m3_per_hour"], 48),
        (["date,flow_l_s"], 172.8),
        (["date,Discharge m3 s-1"], 172_800),
        (["date,Effluent L/s mean"], 172.8),
        (["date,Flow (m3/d x1000)"], 2000),
        (["date,Flow (×10³ ㎥/d)"], 2000),
        (["일자,방류량천톤"], 2000),
        (["일자,춘천㎥/일"], 2),
        (["일자,방류량 만㎥/일 평균"], 20_000),
        (['일자,"방류량(단위: 천㎥)"'], 2000),
        (["일자,천㎥/일", ",방류량"], 2000),
        (["일자,방류량", "단위,백톤/일"], 200),
        (["date,Production", ",kgal"], 2000 * GALLON),
        (["단위 천㎥/일", "일자,방류량"], 2000),
        (["All flows in MLD", "date,flow"], 2000),
        (['"(단위: 유입량(㎥/일), 방류량(천㎥/일))"', "일자,방류량"], 2000),
        (["일자,방류량,,(단위: 천톤)"], 2000),
        (["가람 처리장(1000㎥/일) 월보", "일자,방류량"], 2),
        (["시설용량(천㎥/일) 5", "일자,방류량"], 2),
        (["시설용량 5천㎥/일", "일자,방류량"], 2),
        (["(단위: mg/L)", "일자,방류량"], 2),
        (["일자,Plant (A) flow"], 2),
        (["일자,방류량(반류수 제외)"], 2),
        (["date,Rain (inches)"], 50.8),
        (["date,Rainfall (in)"], 50.8),
        (["date,precip_in"], 50.8),
        (["date,rain cm total"], 20),
        (["일자,강수량(0.1mm)"], 0.2),
        (['"(단위: 천㎥/일, cm)"', "일자,강수량"], 20),
        (["(단위: 천㎥/일)", "일자,강수량"], 2),
        (["date,Temperature (°F)"], -30 / 1.8),
        (["date,temp_f"], -30 / 1.8),
        (["date,Temp (F)"], -30 / 1.8),
        (["일자,방류수 T-P(㎍/L)"], 0.002),
        (["일자,유입 BOD(ppm)"], 2),
        (["일자,유입 BOD(㎎/ℓ)"], 2),
    ],
)
def test_a_unit_counts_wherever_it_stands(series_in, lines, expected):
    (series,) = series_in(*lines, *rows([2, 2, 2]))
    np.testing.assert_allclose(days_of(series).values, [expected] * 3)


def test_a_unit_in_a_footnote_or_in_a_column_of_its_own(series_in):
    (series,) = series_in("일자,방류량", *rows([2, 3, 4]), "※ 단위: 천㎥/일")
    assert days_of(series).values.tolist() == [2000, 3000, 4000]
    (series,) = series_in("일자,방류량,단위", *rows(["2,천톤", "3,천톤", "4,천톤"]))
    assert days_of(series).values.tolist() == [2000, 3000, 4000]


@pytest.mark.parametrize(
    "lines",
    [
        ["date,Flow (acre-ft)"],
        ['date,"Effluent Flow, bbl/d Daily Avg"'],
        ["date,Flow MG"],
        ["date,Flow (kg/d)"],
        ["date,Flow (10^5 m3/d)"],
        ["date,Production", ",barrels"],
        ["date,Production", "unit,hogsheads"],
        ["일자,방류량", ",드럼/일"],
        ["일자,방류량 말/일 평균"],
        ["(단위: 말)", "일자,방류량"],
        ["Units: acre-feet", "date,flow"],
        ["일자,방류량(㎥/주)"],
        ["일자,강수량(단위: 치)"],
        ["(단위: 치)", "일자,강수량"],
    ],
)
def test_an_unknown_unit_is_refused_wherever_it_stands(series_in, lines):
    (series,) = series_in(*lines, *rows([2, 2, 2]))
    with pytest.raises(Refusal) as caught:
        to_daily(series, "rain" if "강수" in series.name else "discharge")
    assert caught.value.problem.code == "unknown-unit"


def test_an_unknown_word_in_a_row_of_units_is_a_unit(series_in):
    flow, _bod = series_in("일자,방류량,BOD", ",말,mg/L", *rows(["2,1"] * 3))
    with pytest.raises(Refusal, match="말"):
        days_of(flow)


def winter_rain():
    """By the hour that it ends, from 01:00, and by the day. Only every third hour has a total."""
    rain = np.zeros((20, 24))
    rain[[1, 4, 5, 12, 19], 2::3] = np.random.default_rng(0).integers(0, 3, (5, 8)) * 1.5
    rain[[1, 19], 23] = 19.5
    return [amount or None for amount in rain.ravel()], rain.sum(axis=1)


@pytest.mark.parametrize("name", ["OBS_ASOS_TIM_20250121.csv", "비.csv"])
def test_the_weather_services_hours_give_its_own_days(series_in, name):
    hourly, daily = winter_rain()
    lines = [f"{line},5" for line in hours([None, *hourly, None], lead="143,대구,")]
    rain, _temperature = series_in("지점,지점명,일시,강수량(mm),기온(°C)", *lines, name=name)
    np.testing.assert_allclose(days_of(rain).window(START.date(), 20), daily)


def test_a_download_of_rain_alone_has_only_the_wet_hours_or_days(series_in):
    hourly, daily = winter_rain()
    for lines in (hours(hourly, 1, "143,대구,"), rows([day or None for day in daily], lead="143,대구,")):
        (rain,) = series_in("지점,지점명,일시,강수량(mm)", *(line for line in lines if line[-1] != ","))
        np.testing.assert_allclose(days_of(rain).window(date(2025, 1, 2), 19), daily[1:])


def test_the_month_between_two_downloads_is_not_dry(series_in, tmp_path):
    for month in (3, 5):
        lines = (f"143,대구,2025-0{month}-{day},4" for day in (10, 11, 20))
        series_in("지점,지점명,일시,일강수량(MM)", *lines, name=f"비 {month}월.csv")
    days = days_of(*read_file(tmp_path).series)
    assert [days.on(date(2025, month, 15)) for month in (3, 4, 5)] == [0, None, 0]


def test_a_days_rain_so_far_is_not_added_up(series_in):
    days = [[0] * 5 + [4] * 19, [0] * 24, [0] * 9 + [7] * 15, [0] * 24]
    found = days_of(*series_in("일시,일강수량(mm)", *hours(np.ravel(days).tolist(), 1)))
    assert found.values.tolist() == [4, 0, 7, 0]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([("MGD", 1e6 * GALLON), ("천㎥/일", 1000), ("L/s", 0.001), ("백 톤", 100), ("m³/h", 1)]),
    st.sampled_from(["{}", "({})", "[{}]", "（{}）", "(단위: {})"]),
    st.lists(
        st.sampled_from(["방류량", "Flow,", "(반류수 포함)", "일평균", "Plant A", "1호기 /"]), max_size=4
    ),
    st.integers(0, 4),
)
def test_a_unit_is_found_among_any_words(unit, wrapped, words, at):
    heading = " ".join([*words[:at], wrapped.format(unit[0]), *words[at:]])
    assert cubic_metres(unit_in(heading)).volume == pytest.approx(unit[1])


def test_a_weeks_volume_is_shared_among_its_days(series_in):
    found = series_in("기간,방류량(㎥)", "2025-01-06~2025-01-12,70", "2025-01-13~2025-01-19,140")
    assert days_of(*found).values.tolist() == [10] * 7 + [20] * 7


def test_an_automatic_stations_blank_or_absent_row_is_unknown(series_in):
    lines = hours([1] * 30 + [None] + [1] * 65, 1, "706,담양,")
    (rain,) = series_in("지점,지점명,일시,강수량(mm)", *lines[:60], *lines[61:], name="OBS_AWS_TIM.csv")
    np.testing.assert_array_equal(days_of(rain).values, [24, np.nan, np.nan, 24])


@pytest.mark.parametrize(("week", "dry"), [([None] * 5 + [4, 12], 50), ([None] * 4 + [0, 4, 12], 10)])
def test_blanks_are_dry_days_only_where_no_zero_is_ever_written(series_in, week, dry):
    values = days_of(*series_in("date,rain", *rows(week * 10))).values
    assert ((values == 0).sum(), np.nansum(values)) == (dry, 160)


@pytest.mark.parametrize("heading", ["가람", "방류량", "강수량"])
def test_a_long_blank_never_becomes_zeros(series_in, heading):
    (series,) = series_in(f"일자,{heading}", *rows([5] * 31 + [None] * 150 + [5] * 31))
    assert np.isnan(to_step(series, quantity_of(series), "month").values[1:6]).all()


def test_a_months_volume_becomes_its_mean_day(series_in):
    (series,) = series_in("월,방류량(천톤)", "2025-01,31", "2025-02,56", "2025-04,90")
    np.testing.assert_allclose(to_step(series, "discharge", "month").values, [1000, 2000, np.nan, 3000])
    np.testing.assert_allclose(to_step(series, "billed", "month").values, [31e3, 56e3, np.nan, 90e3])


@pytest.mark.parametrize(("heading", "fine"), [("Q", 120), ("유입", 120), ("Q", 20), ("유량(㎥)", 20)])
def test_a_logger_that_changes_pace_loses_no_day(series_in, heading, fine):
    lines = rows([fine] * 288, timedelta(minutes=10)) + hours([120] * 72, 48)
    np.testing.assert_allclose(days_of(*series_in(f"time,{heading}", *lines)).values, [2880] * 5)


@pytest.mark.parametrize("late", [-3, -60])
def test_stamps_just_before_the_hour_close_that_hour(series_in, late):
    lines = [f"{START + timedelta(hours=hour + 1, seconds=late)},{1 + hour // 24}" for hour in range(72)]
    days = days_of(*series_in("일시,적산차(㎥)", *lines))
    assert (days.start, days.values.tolist()) == (START.date(), [24, 48, 72])


def test_a_days_total_that_restarts_at_nine_carries_over_to_the_next_file(series_in):
    lines = hours([10 * (1 + (hour - 10) % 24) for hour in range(24 * 8)])
    (first,), (second,) = (series_in("일시,금일 적산(㎥)", *part) for part in (lines[:96], lines[96:]))
    days, problems = to_daily(second, "discharge", earlier=left_over(first))
    assert (days.start, days.values.tolist()) == (date(2025, 1, 4), [240] * 4)
    assert [found.details["date"] for found in problems] == ["2025-01-08"]


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (["일시,유량(㎥)", *hours([1, 5, 2, None] * 18)], "no-whole-day"),
        (["일시,기온", *hours([285] * 48)], "no-whole-day"),
        (["일자,적산", *rows([500])], "no-whole-day"),
        (["일자,방류량,기온", *rows([",5"] * 3)], "all-blank"),
    ],
)
def test_a_series_that_ends_up_blank_says_why(series_in, lines, code):
    series = series_in(*lines)[0]
    days, problems = to_daily(series, quantity_of(series))
    assert not len(days) and [found.code for found in problems] == [code]


def test_read_daily_converts_each_column_as_what_it_is(series_in, tmp_path):
    series_in("일시,유량(L/s),강수량(cm),수위(m),pH,Flow (bbl)", *hours(["10,0.1,2,7,1"] * 24))
    done = CliRunner().invoke(command, [str(tmp_path / "자료.csv"), "--daily"])
    assert [line.split(",", 1)[1] for line in done.stdout.splitlines()[1:]] == [
        f"2025-01-01,{value}" for value in (864, 24, 2, 7)
    ]
    assert "bbl" in done.stderr


@pytest.mark.parametrize(
    ("heading", "rises", "count", "first"),
    [
        ("방류량(㎥/일)", [1, 2], 90, 5001),
        ("일방류량(㎥)", [1, 2], 90, 5001),
        ("방류량(㎥)", [1], 90, 5001),
        ("방류 적산(㎥/일)", [1, 2], 7, 5001),
        ("방류 적산(㎥)", [1, 2], 7, 2),
        ("방류(㎥)", [1, 2], 90, 2),
    ],
)
def test_a_daily_flow_that_keeps_rising_is_no_register(series_in, heading, rises, count, first):
    (series,) = series_in(f"일자,{heading}", *rows((5000 + np.resize(rises, count).cumsum()).tolist()))
    assert days_of(series).values[0] == first
