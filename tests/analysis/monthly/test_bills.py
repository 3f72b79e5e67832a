"""Ledgers as offices keep them, against the daily usage that they were billed from."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wcdesk.analysis.monthly.records import Periods
from wcdesk.analysis.monthly.revenue import revenue_water
from wcdesk.analysis.monthly.spreading import spread
from wcdesk.analysis.monthly.study import completed
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.importing.records.history import withdrawn
from wcdesk.storage.project.project_file import load, save

DAYS = pd.date_range("2020-10-01", "2023-12-31")
NAMES = [f"21-{number:04}" for number in range(12)]
_random = np.random.default_rng(0)
_months = np.exp(_random.normal(0, 0.04, (39, 12)))[(DAYS.year - 2020) * 12 + DAYS.month - 10]
_seasons = 1 - 0.3 * np.cos(2 * np.pi * DAYS.day_of_year.to_numpy()[:, None] / 365)
DAILY = pd.DataFrame(_random.uniform(5, 30, 12) * _seasons * _months, DAYS, NAMES)
MONTHLY = DAILY.resample("MS").sum()


def ledger(every=1, day=None):
    """From January 2021. With a cycle of two, half the customers are read in odd months."""
    rows = []
    for number, name in enumerate(NAMES):
        ends = MONTHLY.index + (pd.Timedelta(day - 1, "D") if day else pd.offsets.MonthEnd())
        registers = (1000 + DAILY[name].cumsum()[ends]).round()[(2 - number % every) % every :: every]
        bills = pd.DataFrame(
            {"검침일": registers.index, "전월지침": registers.shift(), "당월지침": registers}
        )
        bills = bills.assign(
            수용가번호=name, 업종=["가정용", "일반용"][number % 3 == 0], 구역=f"{number // 6 + 1}블록"
        )
        rows.append(bills.assign(전월검침일=bills.검침일.shift())["2021":])
    rows = pd.concat(rows, ignore_index=True)
    rows["사용량(㎥)"] = rows.당월지침 - rows.전월지침
    return rows.assign(
        고지년월=rows.검침일.dt.strftime("%Y-%m"), 구경=15, **{"요금(원)": rows["사용량(㎥)"] * 850}
    )


USAGE, REGISTERS = ["수용가번호", "고지년월", "사용량(㎥)"], ["수용가번호", "고지년월", "당월지침"]


def imported(folder, rows, project=None, name="요금.csv"):
    rows.to_csv(folder / name, index=False)
    return import_files(project or Project(), [folder / name]).project


def finished(project):
    file = ProjectFile(project=project)
    return file.but(
        results=Results(monthly=completed(file, "bills", lambda node, results: node.series, Work()))
    )


def result_of(folder, rows):
    return finished(imported(folder, rows)).results.monthly["bills"]


def year_of(result, year=2022):
    """Volumes and bounds, each by month and customer."""
    order = [result.names.index(name) for name in NAMES]
    inside = result.months // 12 == year - 1970
    return np.array([each[order][:, inside].T for each in (result.volumes, result.lower, result.upper)])


def dated_periods(rows):
    starts = (rows.전월검침일 + pd.Timedelta(1, "D")).dt.strftime("%Y.%m.%d")
    return rows[USAGE].assign(사용기간=starts + " ~ " + rows.검침일.dt.strftime("%m.%d"))


def every_month_listed(rows):
    return rows.pivot(index="수용가번호", columns="고지년월", values="사용량(㎥)").fillna(0).reset_index()


LAYOUTS = {
    "two-monthly": lambda: ledger(2)[USAGE],
    "quarterly": lambda: ledger(3)[USAGE],
    "two-monthly under plain headings": lambda: ledger(2)[USAGE].set_axis(["id", "date", "value"], axis=1),
    "months across, with zeros between bills": lambda: every_month_listed(ledger(2)),
    "whole, read in mid-month": lambda: ledger(2, day=14),
    "periods in one column": lambda: dated_periods(ledger(2, day=20)),
    "registers alone": lambda: ledger(2)[REGISTERS],
    "registers under an unknown heading": lambda: ledger(2)[REGISTERS].set_axis(
        ["고객번호", "청구월", "눈금(톤)"], axis=1
    ),
    "registers and their dates": lambda: ledger(1, day=9)[["수용가번호", "검침일", "당월지침"]],
    "both registers, no usage": lambda: ledger(2)[[*REGISTERS, "전월지침", "구경", "요금(원)"]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_bills_of_any_period_give_calendar_months_and_years(tmp_path, layout):
    result, truth = result_of(tmp_path, LAYOUTS[layout]()), MONTHLY.loc["2022"].to_numpy()
    volumes, lower, upper = year_of(result)
    assert sorted(result.names) == NAMES and not result.problems
    assert volumes.sum(axis=0) == pytest.approx(truth.sum(axis=0), rel=0.015)
    assert np.abs(volumes / truth - 1).mean() < 0.04
    assert ((lower <= truth) & (truth <= upper)).mean() > 0.93
    total = result.totals[0]
    known = np.isfinite(total.months[0])
    actual = MONTHLY.sum(axis=1)[result.months[known].astype("datetime64[M]")].to_numpy()
    assert total.months[0, known] == pytest.approx(actual, rel=0.08)  # No month has only some customers.


def test_monthly_bills_are_exact_and_groups_add_up(tmp_path):
    rows = ledger().drop(columns=["검침일", "전월검침일"])
    result = result_of(tmp_path, rows)
    totals = {(total.grouping, total.name): total.years[:, 1].tolist() for total in result.totals}
    rows = rows[rows.고지년월.str.startswith("2022")]
    expected = {("all", ""): rows["사용량(㎥)"].sum()}
    for grouping, column in (("type", "업종"), ("district", "구역")):
        expected |= {
            (grouping, name): volume for name, volume in rows.groupby(column)["사용량(㎥)"].sum().items()
        }
    assert totals == {key: [volume] * 3 for key, volume in expected.items()}


def test_a_lost_bill_is_estimated_and_a_late_one_is_spread(tmp_path):
    rows = ledger()[USAGE].set_index(USAGE[:2])["사용량(㎥)"]
    rows[NAMES[1], "2022-06"] += rows[NAMES[1], "2022-05"]
    result = result_of(tmp_path, rows.drop([(NAMES[0], "2022-05"), (NAMES[1], "2022-05")]).reset_index())
    assert np.argwhere(result.estimated).tolist() == [[0, 16]]
    assert year_of(result)[0, 4:6, :2] == pytest.approx(MONTHLY.loc["2022"].to_numpy()[4:6, :2], rel=0.15)


def test_a_customer_may_change_cycle(tmp_path):
    before, after = ledger(2).query("고지년월 <= '2022-06'"), ledger()
    rows = pd.concat(
        [before, after[after.고지년월 > after.수용가번호.map(before.groupby("수용가번호").고지년월.max())]]
    )
    volumes = year_of(result_of(tmp_path, rows[USAGE]))[0]
    assert volumes.sum(axis=0) == pytest.approx(MONTHLY.loc["2022"].sum(), rel=0.02)


def test_faulty_registers_do_not_become_water(tmp_path):
    registers = ledger().pivot(index="고지년월", columns="수용가번호", values="당월지침")
    registers.loc["2022-05", NAMES[0]] = 999_999
    registers.loc["2022-05":, NAMES[1]] -= registers.loc["2022-05", NAMES[1]] - 3
    registers.loc["2022-05":, NAMES[2]] += 80_000
    registers[NAMES[3]] = (registers[NAMES[3]] - registers.loc["2022-05", NAMES[3]] + 5) % 100_000
    registers.loc["2022-05":"2022-06", NAMES[4]] = registers.loc["2022-04", NAMES[4]]
    registers.loc["2022-05":, NAMES[5]] += 3 * MONTHLY[NAMES[5]].max().round()
    rows = registers.stack().rename("지침").reset_index()
    rows["비고"] = np.where((rows.수용가번호 == NAMES[5]) & (rows.고지년월 == "2022-05"), "계량기교체", "")
    result = result_of(tmp_path, rows)
    assert year_of(result)[0] == pytest.approx(MONTHLY.loc["2022"].to_numpy(), rel=0.2)
    assert np.flatnonzero(result.estimated.any(axis=1)).tolist() == [1, 2, 5]
    assert {found.code for found in result.problems} == {"bills-garbled", "bills-replaced"}


def test_nothing_is_invented_before_a_customer_opens_or_after_it_closes(tmp_path):
    rows = ledger(2)[USAGE].query("고지년월 <= '2023-08'")
    rows = rows[~((rows.수용가번호 == NAMES[0]) & (rows.고지년월 < "2022-06"))]
    rows = rows[~((rows.수용가번호 == NAMES[2]) & (rows.고지년월 > "2022-04"))]
    result = result_of(tmp_path, rows)
    alive = np.isfinite(year_of(result)[0])
    assert alive[:, 0].tolist() == [False] * 4 + [True] * 8 and (alive[:, 2] == ~alive[:, 0]).all()
    assert np.isfinite(year_of(result, 2023)[0]).all(axis=0).tolist() == [name != NAMES[2] for name in NAMES]


def test_two_meters_of_one_customer_are_added_and_a_repeated_row_is_not(tmp_path):
    rows = ledger()[USAGE].assign(계량기번호="A")
    rows = pd.concat(
        [rows, rows[rows.수용가번호 == NAMES[0]].assign(계량기번호="B"), rows[rows.수용가번호 == NAMES[1]]]
    )
    volumes = year_of(result_of(tmp_path, rows))[0]
    assert volumes[:, :3] == pytest.approx(MONTHLY.loc["2022"].to_numpy()[:, :3] * [2, 1, 1], abs=2)


def test_a_file_a_month_adds_up_like_one_ledger_and_can_be_withdrawn(tmp_path):
    rows, project = ledger(2).query("고지년월 <= '2021-05'"), Project()
    for month, part in rows.groupby("고지년월"):
        before, name = project, f"{month[:4]}년 {int(month[5:])}월 검침대장.csv"
        project = imported(tmp_path, part[["수용가번호", "당월지침"]], project, name)
        if month == "2021-01":
            with pytest.raises(Refusal, match="two readings"):
                finished(project)
    at_once = year_of(result_of(tmp_path, rows[REGISTERS]), 2021)
    assert year_of(finished(project).results.monthly["bills"], 2021) == pytest.approx(at_once, nan_ok=True)
    assert withdrawn(project, 5).monthly == before.monthly


@pytest.mark.parametrize("dated", [True, False])
def test_revenue_water_compares_the_same_days_on_both_sides(tmp_path, dated):
    """A fifth is lost. Bills are read on the 15th, and issued in the month after."""
    rows = ledger(2, day=15)
    rows["고지년월"] = (rows.검침일 + pd.DateOffset(months=1)).dt.strftime("%Y-%m")
    supply = DAILY.sum(axis=1)[:"2023-06-30"] / 0.8
    works = Node(name="정수장", role="supply", raw=DailySeries(start=date(2020, 10, 1), values=supply))
    project = imported(tmp_path, rows[[*USAGE, "검침일"] if dated else USAGE], Project(nodes=[works]))
    revenue = revenue_water(
        finished(project.but(monthly=project.monthly.but(reading_lag=0 if dated else 45)))
    )
    assert revenue.counts[-2:].tolist() == [12, 6]
    assert revenue.by_year.ratios[-2:] == pytest.approx(0.8, abs=0.01)
    ratios, margins = revenue.by_month.ratios[-24:-6], revenue.by_month.margins[-24:-6]
    assert np.abs(ratios - 0.8).max() < 0.04 and (np.abs(ratios - 0.8) < margins).all()


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(1, 200), st.integers(0, 999)), min_size=1, max_size=9)
)
def test_spreading_keeps_every_cubic_metre_and_leaves_only_the_gaps(bills):
    gaps, lengths, volumes = np.array(bills).T
    ends = 19_000 + (gaps + lengths).cumsum()
    lives = np.array([[19_000, ends[-1]]])
    known = spread(Periods(np.zeros(len(ends), int), ends - lengths, ends, volumes.astype(float), lives, []))
    billed = known.volumes - np.nan_to_num(known.whole) * known.missing
    days = pd.period_range(f"{known.first_year}-01", periods=billed.shape[1], freq="M").days_in_month
    assert np.nansum(billed) == pytest.approx(volumes.sum(), abs=1e-6) and not (billed < -1e-9).any()
    assert known.missing[0] @ days == pytest.approx(gaps.sum())


def test_subtotal_rows_and_a_summary_sheet_are_not_customers(tmp_path):
    rows = ledger()[[*USAGE, "업종"]]
    sums = rows.groupby(["고지년월", "업종"], as_index=False)["사용량(㎥)"].sum()
    with pd.ExcelWriter(tmp_path / "요금.xlsx") as book:
        sums.pivot(index="고지년월", columns="업종", values="사용량(㎥)").to_excel(book, sheet_name="집계")
        for half, part in pd.concat([rows, sums.assign(수용가번호=sums.업종 + " 소계")]).groupby(
            lambda row: row % 2
        ):
            part.to_excel(book, sheet_name=f"대장{half}", index=False)
    bills = import_files(Project(), [tmp_path / "요금.xlsx"], expected="monthly").project.monthly.bills
    assert sorted(bills.names) == NAMES and np.nansum(bills.volumes.array) == rows["사용량(㎥)"].sum()


def test_results_are_saved_packed_and_open_as_they_were(tmp_path):
    file = finished(imported(tmp_path, ledger(2)))
    save(file, tmp_path / "county.json")
    saved = json.loads((tmp_path / "county.json").read_bytes())["results"]["monthly"]["bills"]
    assert saved["lower"]["decimals"] == 2 and load(tmp_path / "county.json").results == file.results
