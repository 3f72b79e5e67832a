"""The senders' own forms. Each writes some days of its series, with a tag that goes in the file's name."""

import csv
from collections.abc import Callable, Iterable
from pathlib import Path

import openpyxl
import pandas as pd

from benchmarks.year.county import GAUGE

Form = Callable[[pd.DataFrame, Path, str], None]
WEEKDAYS = "월화수목금토일"


def _csv(path: Path, rows: Iterable[Iterable[object]], encoding: str = "cp949") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(rows)


def _workbook(path: Path, rows: Iterable[Iterable[object]], sheet: str = "Sheet1") -> None:
    book = openpyxl.Workbook()
    book.active.title = sheet
    for row in rows:
        book.active.append(list(row))
    book.save(path)


def monthly_report(days: pd.DataFrame, folder: Path, tag: str) -> None:
    """월보, of a discharge and an influent. A month's file is saved over, and has zeros for days to come."""
    plant = days.columns[0]
    for month, filled in days.groupby(days.index.to_period("M")):
        whole = filled.reindex(pd.date_range(month.start_time, month.end_time))
        whole.loc[whole.index > days.index[-1]] = 0
        rows = [
            [f"{plant} 공공하수처리시설 운영 월보 ({month.year}년 {month.month}월)"],
            [None, None, None, "(단위: ㎥/일)"],
            ["일자", "유입량", "방류량", "비고"],
            *(
                [f"{day.day}일", inflow, flow]
                for day, flow, inflow in whole.astype(object).fillna("-").itertuples()
            ),
            ["합계", *filled.sum()[::-1]],
            ["평균", *filled.mean().round(1)[::-1]],
        ]
        _workbook(folder / f"{plant} 월보 {month.year}년 {month.month}월.xlsx", rows, f"{month.month}월")


def weekly_csv(days: pd.DataFrame, folder: Path, tag: str) -> None:
    plant = days.columns[0]
    rows = [
        [f"{d.year}.{d.month}.{d.day}.", f"{flow:,.0f}" if flow > 99 else flow, ""]
        for d, flow in days[plant].items()
    ]
    head = [[f"{plant}하수처리장 주간 운영현황"], [], ["날짜", "방류량(㎥/일)", "비고"]]
    _csv(folder / f"{plant}_주간_{tag}.csv", [*head, *rows])


def in_thousands(days: pd.DataFrame, folder: Path, tag: str) -> None:
    plant = days.columns[0]
    rows = [
        [f"{d.year}년 {d.month}월 {d.day}일({WEEKDAYS[d.weekday()]})", flow / 1000]
        for d, flow in days[plant].items()
    ]
    head = [[f"{plant} 하수처리 실적"], [None, "단위: 천㎥/일"], ["일자", "방류량"]]
    _workbook(folder / f"{plant} 실적 {tag}.xlsx", [*head, *rows])


def web_page(days: pd.DataFrame, folder: Path, tag: str) -> None:
    """An HTML table saved as .xls, newest first."""
    plant = days.columns[0]
    table = pd.DataFrame({"측정일": days.index.strftime("%Y%m%d"), "방류량(톤/일)": days[plant]})[::-1]
    page = f'<html><meta charset="euc-kr"><body>{table.to_html(index=False)}</body></html>'
    (folder / f"{plant}처리장 {tag}.xls").write_text(page, encoding="cp949")


def running_total(days: pd.DataFrame, folder: Path, tag: str) -> None:
    plant = days.columns[0]
    rows = [[day.to_pydatetime(), total] for day, total in days[plant].items()]
    _workbook(folder / f"{plant} 유량계 {tag}.xlsx", [["일자", "방류량 적산(㎥)"], *rows])


def long_list(days: pd.DataFrame, folder: Path, tag: str) -> None:
    rows = [[plant, f"{day:%Y-%m-%d}", flow] for (day, plant), flow in days.stack().dropna().items()]
    _csv(folder / f"마을하수도 동부 {tag}.csv", [["시설명", "일자", "방류량(㎥/일)"], *rows], "utf-8-sig")


def plants_across(days: pd.DataFrame, folder: Path, tag: str) -> None:
    rows = [[f"'{day:%y.%m.%d}", *flows] for day, *flows in days.astype(object).fillna("-").itertuples()]
    head = [["소규모 마을하수도 방류량"], ["(단위: ㎥/일)"], ["일자", *days.columns]]
    _workbook(folder / f"마을하수도 서부 {tag}.xlsx", [*head, *rows, ["계", *days.sum()]])


def supply_list(days: pd.DataFrame, folder: Path, tag: str) -> None:
    rows = [[works, f"{day:%Y%m%d}", flow] for (day, works), flow in days.stack().items()]
    _csv(folder / f"정수공급량_{tag}.csv", [["정수장명", "공급일자", "정수공급량"], *rows])


def weather_service(days: pd.DataFrame, folder: Path, tag: str) -> None:
    """A dry day is blank."""
    rows = [[127, GAUGE, f"{day:%Y-%m-%d}", rain or ""] for day, rain in days[GAUGE].items()]
    _csv(folder / f"OBS_ASOS_DD_{tag}.csv", [["지점", "지점명", "일시", "일강수량(mm)"], *rows])


def meter_export(registers: pd.DataFrame, folder: Path, tag: str) -> None:
    rows = [
        [meter, f"{at:%Y-%m-%d %H:%M}", f"{value:.3f}", 15, 3.6]
        for (at, meter), value in registers.stack().items()
    ]
    _csv(folder / f"원격검침_{tag}.csv", [["수용가번호", "검침일시", "지침", "구경", "배터리"], *rows])


def ledger(bills: pd.DataFrame, folder: Path, tag: str) -> None:
    rows = [
        [customer, "일반용" if customer.endswith("0") else "가정용", month.strftime("%Y%m"), use, use * 730]
        for (month, customer), use in bills.stack().items()
    ]
    _csv(folder / f"부과내역_{tag}.csv", [["수용가번호", "업종", "고지년월", "사용량", "요금"], *rows])


def laboratory_log(samples: pd.DataFrame, folder: Path, tag: str) -> None:
    """Indexed by plant and day."""
    head = [["수질검사 대장"], ["시설명", "채수일자", "유입 BOD(mg/L)", "유입 COD(mg/L)", "방류 T-P(mg/L)"]]
    rows = [[plant, day.to_pydatetime(), *results] for (plant, day), *results in samples.itertuples()]
    _workbook(folder / f"수질검사 {tag}.xlsx", [*head, *rows])


def duty_roster(monday: pd.Timestamp, folder: Path) -> None:
    """Files that have no business in the folder."""
    rows = [[day.to_pydatetime(), "당직", 2] for day in pd.date_range(monday, periods=7)]
    _workbook(folder / "당직 근무표.xlsx", [["날짜", "구분", "인원"], *rows])
    (folder / "협조 공문.hwp").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))


TOWN_FORMS: tuple[Form, ...] = monthly_report, weekly_csv, in_thousands, web_page, running_total
