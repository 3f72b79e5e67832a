"""One set of records in every layout. Each function returns the book and the series it must give."""

from calendar import month_abbr, monthrange
from datetime import date, datetime, time, timedelta

DAYS = [date(2023, 12, 1) + timedelta(n) for n in range(91)]
MONTHS = [date(year, month, 1) for year in (2021, 2022, 2023) for month in range(1, 13)]
HOURS = [datetime(2024, 2, 28) + timedelta(hours=n) for n in range(72)]
PLANTS = ("가람", "나루")
BOOKS = {}


def flow(plant, when):
    seed = when.toordinal() * 24 + getattr(when, "hour", 0)
    return 2500.5 + 3000 * PLANTS.index(plant) + seed * 7919 % 997


def both(when):
    return [flow(plant, when) for plant in PLANTS]


def truth(times, names=PLANTS):
    return {
        name: {when: flow(plant, when) for when in times} for name, plant in zip(names, PLANTS, strict=False)
    }


def by_month(days=DAYS):
    return {first: [d for d in days if d.replace(day=1) == first] for first in days if first.day == 1}


def book(make):
    BOOKS[make.__name__] = make
    return make


def dated(name, write, heading="날짜", times=DAYS):
    BOOKS[name] = lambda: (
        {"자료": [[heading, *PLANTS], *([write(t), *both(t)] for t in times)]},
        truth(times),
    )


dated("date cells", lambda d: d)
dated("newest first", lambda d: d, times=DAYS[::-1])
dated("no date heading", lambda d: d, heading=None)
dated("2020.1.1.", lambda d: f"{d.year}.{d.month}.{d.day}.")
dated("2020. 1. 1.(수)", lambda d: f"{d.year}. {d.month}. {d.day}.({'월화수목금토일'[d.weekday()]})")
dated("2020년 1월 1일(수)", lambda d: f"{d.year}년 {d.month}월 {d.day}일({'월화수목금토일'[d.weekday()]})")
dated("20200101", lambda d: int(f"{d:%Y%m%d}"), heading="구분")
dated("200101", lambda d: int(f"{d:%y%m%d}"))
dated("'20.01.01", lambda d: f"'{d:%y.%m.%d}")
dated("day first", lambda d: f"{d:%d/%m/%Y}")
dated("month first", lambda d: f"{d.month}/{d.day}/{d:%y}")
dated("01-Jan-20", lambda d: f"{d.day:02}-{month_abbr[d.month]}-{d:%y}")
dated("2020.01", lambda d: f"{d:%Y.%m}", heading="시점", times=MONTHS)
dated("202001", lambda d: int(f"{d:%Y%m}"), heading="구분", times=MONTHS)
dated("2020. 01 p)", lambda d: f"{d:%Y. %m} p)", heading="시점", times=MONTHS)
dated("Jan-20", lambda d: f"{month_abbr[d.month]}-{d:%y}", times=MONTHS)
dated("20-Jan", lambda d: f"{d:%y}-{month_abbr[d.month]}", times=MONTHS)
dated("years", lambda d: d.year, heading="구분", times=MONTHS[::12])
dated("hours", lambda t: t, heading="일시", times=HOURS)
dated(
    "오후 1:00",
    lambda t: f"{t:%Y-%m-%d} {'오후' if t.hour > 11 else '오전'} {(t.hour - 1) % 12 + 1}:00",
    times=HOURS,
)
dated("2020010124", lambda t: int(f"{t - timedelta(hours=1):%Y%m%d}{(t.hour - 1) % 24 + 1:02}"), times=HOURS)
dated(
    "2020-01-01 24시", lambda t: f"{t - timedelta(hours=1):%Y-%m-%d} {(t.hour - 1) % 24 + 1}시", times=HOURS
)


@book
def year_month_and_day_columns():
    rows = [[n, d.year, d.month, d.day, *both(d), "2024-05-02"] for n, d in enumerate(DAYS, 1)]
    return {"자료": [["연번", "년", "월", "일", *PLANTS, "데이터기준일자"], *rows]}, truth(DAYS)


@book
def merged_years_and_months_with_subtotals():
    rows = [["연도", "월", "일", *PLANTS]]
    for first, days in by_month().items():
        lead = [f"{first.year}년" if first.month in (12, 1) else None, f"{first.month}월"]
        rows += [[*(lead if d.day == 1 else [None, None]), f"{d.day}일", *both(d)] for d in days]
        rows.append([None, None, "소계", 1e5, 2e5])
    return {"자료": rows}, truth(DAYS)


@book
def date_and_time_columns():
    rows = [[None if t.hour else t.date(), time(t.hour), *both(t)] for t in HOURS]
    return {"자료": [["일자", "시간", *PLANTS], *rows]}, truth(HOURS)


@book
def dates_in_the_last_column():
    return {"자료": [[*PLANTS, "date"], *([*both(d), d] for d in DAYS)]}, truth(DAYS)


@book
def upload_form():
    head = [
        ["공공하수처리시설 운영 자료"],
        ["날짜", "유입량", None, "처리시설 유입전 우수토실 방류량(㎥)/일", "비고"],
        [None, "반류수 포함", "실제", None, None],
    ]
    rows = [[d, *both(d), 0, "강우" if d.day == 9 else None] for d in DAYS]
    expected = truth(DAYS, ["유입량 / 반류수 포함", "유입량 / 실제"])
    return {"자료": [*head, *rows]}, expected | {head[1][3]: dict.fromkeys(DAYS, 0)}


@book
def preamble_units_and_totals():
    head = [["방류량 현황"], ["조회기간 : 2023-12-01 ~ 2024-02-29"], [], [None, None, "(단위: 톤)"]]
    head += [["일자", *PLANTS], [None, "㎥/일", "㎥/일"], ["평균", 3000.5, 6000.5]]
    foot = [["합 계", 1e5, 2e5], ["최대", 1e3, 2e3], [], ["※ 잠정치임"]]
    return {"자료": [*head, *([d, *both(d)] for d in DAYS), *foot]}, truth(
        DAYS, [f"{p} (㎥/일)" for p in PLANTS]
    )


@book
def headings_repeated_on_each_page():
    rows = []
    for days in by_month().values():
        rows += [["날짜", *PLANTS], *([d, *both(d)] for d in days[:9]), ["※ 계측기 교체"]]
        rows += [*([d, *both(d)] for d in days[9:]), []]
    return {"자료": rows}, truth(DAYS)


@book
def numbered_meters():
    return {"자료": [["date", 1041, 2077], *([d, *both(d)] for d in DAYS)]}, truth(DAYS, ["1041", "2077"])


@book
def long_list():
    rows = [
        [p, 7000 + n, "2001-05-04" if n else "1998-11-20", int(f"{d:%Y%m%d}"), flow(p, d)]
        for d in DAYS
        for n, p in enumerate(PLANTS)
    ]
    head = ["정수장명", "시설코드", "준공일", "공급일자", "정수공급량"]
    return {"자료": [head, *rows]}, truth(DAYS, [f"{p} / 정수공급량" for p in PLANTS])


@book
def long_list_with_merged_dates():
    rows = [[None if n else d, p, flow(p, d)] for d in DAYS for n, p in enumerate(PLANTS)]
    return {"자료": [["날짜", "구분", "값"], *rows]}, truth(DAYS)


@book
def long_list_with_merged_names():
    rows = [[None if n else p, d, flow(p, d)] for p in PLANTS for n, d in enumerate(DAYS)]
    return {"자료": [["처리장", "날짜", "값"], *rows]}, truth(DAYS)


@book
def long_list_of_station_numbers():
    rows = [[401 + n, d, flow(p, d)] for n, p in enumerate(PLANTS) for d in DAYS]
    return {"자료": [["지점", "일시", "유량"], *rows]}, truth(DAYS, ["401 / 유량", "402 / 유량"])


@book
def dates_across():
    rows = [[n, p, *(flow(p, d) for d in DAYS), 1e5] for n, p in enumerate(PLANTS, 1)]
    return {"자료": [["방류량"], ["번호", "시설명", *DAYS, "합계"], *rows]}, truth(DAYS)


@book
def years_across():
    years = MONTHS[::12]
    rows = [[p, *(flow(p, d) for d in years)] for p in PLANTS]
    return {"자료": [["통계표명:", "방류량"], [], [None, *(d.year for d in years)], *rows]}, truth(years)


@book
def months_across_under_merged_years():
    head = [
        ["구분", *(d.year if d.month == 1 else None for d in MONTHS)],
        [None, *(f"{d.month}월" for d in MONTHS)],
    ]
    return {"자료": [*head, *([p, *(flow(p, d) for d in MONTHS)] for p in PLANTS)]}, truth(MONTHS)


@book
def months_across_over_items():
    head = [["구분", *(c for d in MONTHS for c in (f"{d:%Y.%m}", None))], ["구분", *PLANTS * len(MONTHS)]]
    row = ["방류", *(value for d in MONTHS for value in both(d))]
    return {"자료": [*head, row]}, truth(MONTHS, [f"방류 / {p}" for p in PLANTS])


@book
def months_within_headings_across():
    head = ["행정구역", *(f"{d:%Y년%m월}_사용량" for d in MONTHS)]
    rows = [[p, *(flow(p, d) for d in MONTHS)] for p in PLANTS]
    return {"자료": [head, *rows]}, truth(MONTHS, [f"{p} / 사용량" for p in PLANTS])


@book
def days_across_a_table_per_month():
    rows = []
    for first, days in by_month().items():
        rows += [[f"{first.year}년 {first.month}월 방류량"], ["시설", *(d.day for d in days), "계"]]
        rows += [*([p, *(flow(p, d) for d in days), 1e5] for p in PLANTS), []]
    return {"자료": rows}, truth(DAYS)


def day_rows(plant, months, day=int):
    def cell(first, n):
        return flow(plant, first.replace(day=n)) if n <= monthrange(first.year, first.month)[1] else None

    return [[day(n), *(cell(first, n) for first in months)] for n in range(1, 32)]


def days_of(months):
    return [
        first.replace(day=n + 1) for first in months for n in range(monthrange(first.year, first.month)[1])
    ]


@book
def days_by_months_a_sheet_per_plant_and_fiscal_year():
    sheets = {}
    for plant in PLANTS:
        for months in (MONTHS[6:18], MONTHS[18:30]):
            head = ["Day", *(month_abbr[first.month] for first in months)]
            sheets[f"{plant} {months[0]:%y}-{months[-1]:%y}"] = [
                head,
                *day_rows(plant, months),
                ["Total", *[1e5] * 12],
            ]
    return sheets, truth(days_of(MONTHS[6:30]))


@book
def days_by_months_a_table_per_year():
    rows = []
    for months in (MONTHS[:12], MONTHS[12:24]):
        rows += [
            [f"가람 ({months[0].year}년)"],
            ["일\\월", *range(1, 13)],
            *day_rows("가람", months, "{}일".format),
            [],
        ]
    return {"자료": rows}, truth(days_of(MONTHS[:24]), ["가람"])


@book
def months_by_days():
    rows = [[first.year, first.month, *(flow("가람", d) for d in days)] for first, days in by_month().items()]
    return {"가람": [["연도", "월", *(f"{n}일" for n in range(1, 32))], *rows]}, truth(DAYS, ["가람"])


@book
def years_by_months_for_each_plant():
    rows = [
        [p, year, 1e5, *(flow(p, d) for d in MONTHS if d.year == year)]
        for p in PLANTS
        for year in (2021, 2022, 2023)
    ]
    return {"자료": [["시설명", "연도", "합계", *(f"{n}월" for n in range(1, 13))], *rows]}, truth(MONTHS)


@book
def months_by_years():
    rows = [[month, *(flow("가람", d) for d in MONTHS if d.month == month)] for month in range(1, 13)]
    return {"가람": [[None, 2021, 2022, 2023], *rows, ["계", 1e5, 1e5, 1e5]]}, truth(MONTHS, ["가람"])


@book
def days_by_hours():
    hours = [t + timedelta(hours=1) for t in HOURS]
    rows = [[HOURS[n].date(), *(flow("가람", t) for t in hours[n : n + 24]), 1e5] for n in (0, 24, 48)]
    return {"가람": [["날짜", *(f"{n}시" for n in range(1, 25)), "합계"], *rows]}, truth(hours, ["가람"])


@book
def hours_by_days():
    rows = [[hour, *(flow("가람", t) for t in HOURS[hour::24])] for hour in range(24)]
    return {"가람": [["구분", *(t.date() for t in HOURS[::24])], *rows]}, truth(HOURS, ["가람"])


def monthly_report(days, title, day=int):
    rows = [[day(d.day), "월화수목금토일"[d.weekday()], *both(d)] for d in days]
    rows += [[day(n), None, "-", "-"] for n in range(len(days) + 1, 32)]
    return [[title], ["작성일: 2024. 3. 4."], ["구분", "요일", *PLANTS], *rows, ["합계", None, 1e5, 2e5]]


@book
def a_sheet_per_month_dated_by_its_title():
    months = enumerate(by_month().items(), 1)
    return {
        f"Sheet{n}": monthly_report(days, f"{m.year}년 {m.month}월 운영 월보") for n, (m, days) in months
    }, truth(DAYS)


@book
def a_sheet_per_month_dated_by_its_name():
    return {
        f"{m:%y.%m}": monthly_report(days, "운영 월보", "{}일".format) for m, days in by_month().items()
    }, truth(DAYS)


@book
def the_year_in_the_title_and_the_month_in_the_name():
    return {
        f"{m.month}월": monthly_report(days, f"{m.year}년 월보") for m, days in by_month().items()
    }, truth(DAYS)


@book
def a_sheet_per_day():
    sheets = {
        f"{t:%Y%m%d}": [["시간", *PLANTS], *([f"{h.hour:02}:00", *both(h)] for h in HOURS if h.day == t.day)]
        for t in HOURS[::24]
    }
    return sheets, truth(HOURS)


@book
def months_and_days_without_a_year():
    rows = [[f"{d.month}/{d.day}", *both(d)] for d in DAYS[31:]]
    return {"2024년": [["월일", *PLANTS], *rows]}, truth(DAYS[31:])


@book
def a_month_that_opens_with_the_last_day_before():
    rows = [[d.day, *both(d)] for d in DAYS[30:62]]
    return {"2024년 1월": [["일", *PLANTS], *rows]}, truth(DAYS[30:62])


@book
def a_sheet_per_plant():
    sheets = {p: [["날짜", "방류량"], *([d, flow(p, d)] for d in DAYS)] for p in PLANTS}
    return sheets, truth(DAYS, [f"{p} / 방류량" for p in PLANTS])


@book
def a_table_per_plant():
    rows = [row for p in PLANTS for row in ([p], ["날짜", "방류량"], *([d, flow(p, d)] for d in DAYS), [])]
    return {"자료": rows}, truth(DAYS, [f"{p} / 방류량" for p in PLANTS])


@book
def tables_side_by_side():
    months = [[m.year, m.month, flow("가람", m)] for m in MONTHS] + [[None] * 3] * len(DAYS)
    rows = [[*left, None, d, flow("나루", d)] for left, d in zip(months, DAYS, strict=False)]
    expected = {"가람": truth(MONTHS)["가람"], "나루": truth(DAYS)["나루"]}
    return {"자료": [["연도", "월", "가람", None, "일시", "나루"], *rows]}, expected


@book
def a_month_in_two_halves():
    days = DAYS[:30]
    rows = [[a.day, *both(a), b.day, *both(b)] for a, b in zip(days[:15], days[15:], strict=True)]
    return {"자료": [["2023년 12월"], ["일자", *PLANTS] * 2, *rows]}, truth(days)


@book
def a_date_column_for_each_plant():
    rows = [[a, flow("가람", a), b, flow("나루", b)] for a, b in zip(DAYS[:60], DAYS[31:], strict=True)]
    expected = {"가람": truth(DAYS[:60])["가람"], "나루": truth(DAYS[31:])["나루"]}
    return {"자료": [["날짜", "가람", "날짜", "나루"], *rows]}, expected


@book
def the_time_of_each_peak_beside_the_dates():
    rows = [[d, f"{d.day % 24}:{d.day + 10}", *both(d)] for d in DAYS]
    return {"자료": [["일시", "최고유량시각", *PLANTS], *rows]}, truth(DAYS)


@book
def a_remark_across_the_figures():
    rows = [[d, *both(d)] for d in DAYS]
    return {"자료": [["날짜", *PLANTS], *rows[:9], [None, "계측기 검교정 실시"], *rows[9:]]}, truth(DAYS)


@book
def a_subtitle_for_each_plant():
    rows = [row for p in PLANTS for row in ([p], *([d, flow(p, d)] for d in DAYS))]
    return {"자료": [["방류 현황"], ["날짜", "방류량"], *rows]}, truth(
        DAYS, [f"{p} / 방류량" for p in PLANTS]
    )


@book
def numbered_hours_by_numbered_days():
    hours = [datetime(2024, 2, 1, 1) + timedelta(hours=n) for n in range(24 * 29)]
    rows = [[hour + 1, *(flow("가람", t) for t in hours[hour::24])] for hour in range(24)]
    return {"가람 2024-02": [["시간", *range(1, 30)], *rows]}, truth(hours, ["가람"])


@book
def a_list_of_plants_on_a_sheet_for_each_day():
    def sheet(day):
        rows = [[p, flow(p, day)] for p in PLANTS]
        return [
            [f"운영 일보 ({day.year}. {day.month}. {day.day}.)"],
            ["처리장", "방류량"],
            *rows,
            ["합계", 1e4],
        ]

    return {f"{day.day}일": sheet(day) for day in DAYS[:3]}, truth(
        DAYS[:3], [f"{p} / 방류량" for p in PLANTS]
    )


@book
def weekdays_under_days_across():
    days = DAYS[:31]
    head = [
        ["2023년 12월"],
        ["구분", *(d.day for d in days)],
        ["요일", *("월화수목금토일"[d.weekday()] for d in days)],
    ]
    return {"자료": [*head, *([p, *(flow(p, d) for d in days)] for p in PLANTS)]}, truth(days)


@book
def running_hours_beside_the_dates():
    rows = [[d, 24 - d.day % 3, flow("가람", d)] for d in DAYS]
    expected = {"가동시간": {d: 24 - d.day % 3 for d in DAYS}} | truth(DAYS, ["가람"])
    return {"자료": [["일자", "가동시간", "가람"], *rows]}, expected


@book
def hours_as_hhmm():
    rows = [[int(f"{t:%Y%m%d}"), t.hour * 100, *both(t)] for t in HOURS]
    return {"자료": [["측정일자", "측정시간", *PLANTS], *rows]}, truth(HOURS)


@book
def a_log_that_runs_past_midnight():
    hours = HOURS[9:33]
    return {
        "자료": [["2024년 2월 28일 일보"], ["시간", *PLANTS], *([f"{t:%H:%M}", *both(t)] for t in hours)]
    }, truth(hours)


@book
def the_month_in_labelled_cells():
    rows = [[d.day, *both(d)] for d in DAYS[:31]]
    return {"자료": [["연도", 2023, "월", 12], [], ["일", *PLANTS], *rows]}, truth(DAYS[:31])


@book
def compact_dates_across_after_codes():
    rows = [[101 + n, p, 37.5, *(flow(p, d) for d in DAYS)] for n, p in enumerate(PLANTS)]
    return {"자료": [["코드", "이름", "위도", *(int(f"{d:%Y%m%d}") for d in DAYS)], *rows]}, truth(DAYS)


dated("2020.01.01.13", lambda t: f"{t:%Y.%m.%d.%H}", times=HOURS)
dated("2020-01-01(신정)", lambda d: f"{d}(휴일)" if d.day == 25 else str(d))
