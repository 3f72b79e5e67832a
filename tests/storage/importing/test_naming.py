import pytest

from wcdesk.model.quantities import QUANTITIES, Quantity, Wording
from wcdesk.storage.importing.records.naming import place_of, quantity_named, quantity_of


def table(*headings):
    return [",".join(["일자", *headings]), *(f"2026-07-0{day}" + ",5" * len(headings) for day in (1, 2, 3))]


def named(found):
    return [(place_of(series), quantity_of(series, found)) for series in found]


def test_one_plants_sheet_gives_each_of_its_quantities(series_in):
    expected = {
        "유입량(반류수 포함)(㎥/일)": "유입량(반류수 포함)",
        "실제 유입량(㎥/일)": "influent",
        "처리시설 유입전 우수토실 방류량(㎥)/일": "처리시설 유입전 우수토실 방류량",
        "방류량(㎥)/일": "discharge",
        "최대 방류량": "최대 방류량",
        "유입수BOD(mg/L)": "influent_bod",
        "유입 BOD부하량(kg/일)": "유입 BOD부하량",
        "방류수 T-N": "effluent_tn",
        "방류 총인": "effluent_tp",
        "방류수 화학적산소요구량": "effluent_cod",
        "방류수 생물화학적산소요구량": "effluent_bod",
        "방류수 수온": "방류수 수온",
        "평균기온(℃)": "temperature",
        "최고기온(℃)": "최고기온",
        "일강수량": "rain",
        "전력사용량(kWh)": "전력사용량",
    }
    found = series_in(*table(*expected), name="서면 월보 2026년 7월.csv")
    assert named(found) == [("서면", key) for key in expected.values()]


@pytest.mark.parametrize(
    ("lines", "file", "place"),
    [
        (["일자,처리량", ",방류량", *table("")[1:]], "북면 월보 2026년 7월", "북면"),
        (table("방류량"), "2026.07_북면월보(수정)_최종", "북면"),
        (["가평군 북면 공공하수처리시설 운영월보", *table("방류량")], "Book1", "북면"),
        (["북면하수처리장 2026년 7월 운전일지", *table("방류량")], "자료", "북면"),
        (["하수처리시설 운영 현황", *table("방류량")], "북면 2026-07", "북면"),
        (["붙임 서식", *table("방류량")], "북면 월보", "북면"),
        (["시설명: 율촌 하수처리장", *table("방류량")], "월보", "율촌"),
        (["가평군 방류량 현황", *table("설악")], "월보", "설악"),
        (table("청평2 방류량(㎥/일)"), "월보", "청평2"),
        (table("1계열 방류량"), "북면 월보", "북면 1계열"),
        (table("방류량"), "제2하수처리장 월보", "제2"),
        (table("방류량"), "안산 2처리장 월보", "안산 2"),
        (["지점: 대구", "지점,일자,방류량", "143,2026-07-01,5", "143,2026-07-02,6"], "a", "대구"),
        (["지점,일자,방류량", "143,2026-07-01,5", "143,2026-07-02,6"], "a", "143"),
        (["나래하수처리장 주간 운영현황", *table("방류량")], "자료", "나래"),
        (table("방류량"), "나래_주간 실적(재제출)", "나래"),
        (table("방류량"), "금주하수처리장 주간", "금주"),
        (table("방류량"), "방류량 2026-07", ""),
    ],
)
def test_a_plant_is_named_by_its_heading_title_or_file(series_in, lines, file, place):
    assert named(series_in(*lines, name=f"{file}.csv")) == [(place, "discharge")]


def test_a_long_list_names_both_in_its_columns(series_in):
    keys = [
        f"{plant},{item}" for plant in ("가람처리장", "나루처리장") for item in ("유입,BOD", "방류,대장균")
    ]
    found = series_in(
        "일자,시설명,구분,항목,결과", *(f"2026-07-0{d},{key},5" for d in (1, 2, 3) for key in keys)
    )
    assert named(found) == [
        (plant, key) for plant in ("가람", "나루") for key in ("influent_bod", "방류 대장균")
    ]


@pytest.mark.parametrize(
    ("heading", "context", "key"),
    [
        ("유입량", "가람정수장", None),
        ("유입량", "가람 하수처리장 방류량 현황", "influent"),
        ("BOD", "유입수 BOD 분석", "influent_bod"),
        ("BOD", "유입 및 방류 수질", None),
        ("pH", "방류량 현황", None),
        ("약품투입량", "방류량 현황", None),
        ("가람", "정수 공급량", "supply"),
        ("Windsor effluent", "", "discharge"),
    ],
)
def test_a_title_settles_only_what_the_heading_leaves_open(heading, context, key):
    assert quantity_named(heading, context) == key


def test_a_new_quantity_is_one_row(series_in, monkeypatch):
    monkeypatch.setitem(QUANTITIES, "snow", Quantity("Snow", "mm", wording=Wording("신적설")))
    assert quantity_of(*series_in(*table("신적설(cm)"))) == "snow"
