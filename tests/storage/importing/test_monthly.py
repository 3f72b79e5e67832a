import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.records.arrival import import_files

NAMES = ["가람", "나래"]
ENGLISH = [f"m{month:02}" for month in range(1, 13)]


def wide(values, site="id", year="year", months=ENGLISH, years=(2022, 2023)):
    table = pd.DataFrame({site: np.repeat(NAMES, 2), year: list(years) * 2})
    return table.join(pd.DataFrame(values, columns=months))


def long(values):
    return wide(values, months=range(1, 13)).melt(["id", "year"], var_name="month")


def dated(values):
    rows = long(values)
    return rows.assign(year=[f"{y}-{m:02}" for y, m in zip(rows.year, rows.month, strict=True)]).drop(
        columns="month"
    )


FORMS = {
    "english": wide,
    "korean": lambda v: wide(v, "시설명", "연도", [f"{m}월" for m in range(1, 13)], ("2022년", "2023년")),
    "names": lambda v: wide(v, "Works", "YEAR", pd.date_range("2020", periods=12, freq="MS").strftime("%b")),
    "name once": lambda v: wide(v).assign(id=[NAMES[0], "", NAMES[1], ""]),
    "long": long,
    "long, dated": lambda v: dated(v).set_axis(["시설명", "연월", "사용량"], axis=1),
    "sites across": lambda v: (
        dated(v).pivot(index="year", columns="id", values="value").rename_axis("month").reset_index()
    ),
    "months across": lambda v: dated(v).pivot(index="id", columns="year", values="value").reset_index(),
}


def test_a_fiscal_year_runs_on_into_the_next_and_a_code_is_no_volume(tmp_path):
    months = ",".join(f"{month}월" for month in (*range(7, 13), *range(1, 7)))
    text = f"2023년 방류량\n시설명,{months}\n가람,{'5,' * 11}6\n나래,99999999{',7' * 11}\n"
    (tmp_path / "usage.csv").write_text(text, "utf-8")
    imported = import_files(Project(), [tmp_path / "usage.csv"], expected="monthly")
    sites = imported.project.monthly.sites
    assert (sites.first_year, sites.volumes.array[0, 17]) == (2023, 6) and np.isnan(sites.volumes.array[1, 6])
    assert [found.code for found in imported.problems] == ["monthly-coded"]


@pytest.mark.parametrize("other", ["요금(원)\n1.250.000", "요금(원)\n12.750", "당월지침\n1.250.000"])
def test_a_ledger_with_dots_between_thousands_has_no_decimals(tmp_path, other):
    heading, figure = other.split()
    lines = [f"가;2024-0{month};{used};{figure}" for month, used in enumerate(("998", "1.046", "1.100"), 1)]
    (tmp_path / "bills.csv").write_text("\n".join([f"수용가번호;고지년월;사용량;{heading}", *lines]), "utf-8")
    bills = import_files(Project(), [tmp_path / "bills.csv"], expected="monthly").project.monthly.bills
    assert bills.volumes.array[0, :3].tolist() == [998, 1046, 1100]


@pytest.mark.parametrize(("small", "factor"), [("998", 1000), ("998.000", 1), ("0.998", 1)])
def test_dots_group_thousands_only_beside_whole_figures(tmp_path, small, factor):
    lines = [f"가,2024-0{month},{used}" for month, used in enumerate([small] * 3 + ["1.046"] * 3, 1)]
    (tmp_path / "bills.csv").write_text("\n".join(["수용가번호,고지년월,사용량", *lines]), "utf-8")
    bills = import_files(Project(), [tmp_path / "bills.csv"], expected="monthly").project.monthly.bills
    assert bills.volumes.array[0, 3] == pytest.approx(1.046 * factor)


def test_a_remotely_read_customers_decimals_are_not_thousands(tmp_path):
    used = {"가": ("15", "22", "940"), "나": ("1.230", "17.230", "18.230")}
    lines = [f"{name},2024-0{month},{own[month - 1]}" for name, own in used.items() for month in (1, 2, 3)]
    (tmp_path / "bills.csv").write_text("\n".join(["수용가번호,고지년월,사용량", *lines]), "utf-8")
    bills = import_files(Project(), [tmp_path / "bills.csv"], expected="monthly").project.monthly.bills
    assert bills.volumes.array[:, :3].tolist() == [[15, 22, 940], [1.23, 17.23, 18.23]]


def read(table, folder, suffix=".csv", project=None, expected="monthly", **answers):
    path = folder / f"usage{suffix}"
    if isinstance(table, str):
        path.write_text(table, "utf-8")
    else:
        table.to_csv(path, index=False) if suffix == ".csv" else table.to_excel(path, index=False)
    imported = import_files(project or Project(), [path], expected=expected, answers=answers)
    return imported.project.monthly.sites, imported


@given(st.sampled_from(list(FORMS)), st.sampled_from([".csv", ".xlsx"]), st.integers(0, 1000))
def test_every_layout_gives_the_same_records(tmp_path, form, suffix, seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 900, (4, 12)) * random.choice([1, 0, np.nan], (4, 12), p=[0.8, 0.1, 0.1])
    records, imported = read(FORMS[form](values), tmp_path, suffix)
    assert list(records.names) == NAMES and not imported.problems and records.first_year == 2022
    assert records.volumes.array == pytest.approx(values.reshape(2, 24), nan_ok=True)


@pytest.mark.parametrize("form", ["korean", "long", "long, dated", "months across"])
def test_monthly_tables_are_recognised_among_other_files(tmp_path, form):
    assert list(read(FORMS[form](np.full((4, 12), 7)), tmp_path, expected="")[0].names) == NAMES


def test_a_new_file_adds_to_what_is_there_and_corrects_it(tmp_path):
    first = read(wide(np.full((4, 12), 7.0)), tmp_path)[1].project
    later = "시설명,연월,방류량(천㎥)\n나래,2023-12,0.009\n나래,2024-01,0.008\n다솜,2024-01,0.003\n"
    records = read(later, tmp_path, project=first)[0]
    assert records.names == (*NAMES, "다솜")
    np.testing.assert_allclose(
        records.volumes.array[:, 22:25], [[7, 7, np.nan], [7, 9, 8], [np.nan, np.nan, 3]]
    )
    assert str(records.spans[2].astype("datetime64[M]")[0]) == "2024-01"


def test_size_type_and_unit_are_read_and_a_total_column_is_not_a_month(tmp_path):
    table = wide(np.ones((4, 12)), months=[f"{month}월(㎥/일)" for month in range(1, 13)])
    table = table.assign(합계=12, 용도=["a", "", "b", "b"], **{"시설용량(㎥/일)": [40, 50, None, None]})
    records = read(table, tmp_path)[0]
    assert records.daily_means and records.groups == ("a", "b")
    assert records.volumes.array[0, :2].tolist() == [31, 28]
    np.testing.assert_array_equal(records.sizes, [50, np.nan])


def test_duplicates_and_empty_sites_are_named_and_the_rest_is_kept(tmp_path):
    table = wide(np.full((4, 12), 7.0))
    table.loc[4] = ["빈터", 2023, *[np.nan] * 12]
    table.loc[5] = ["나래", 2023, 8, 7, *[np.nan] * 10]
    records, imported = read(table, tmp_path)
    assert {found.code: found.details["places"] for found in imported.problems} == {
        "monthly-duplicate": "나래 2023-01",
        "monthly-repeated": "나래 2023-02",
        "monthly-no-data": "빈터",
    }
    assert list(records.names) == NAMES
    assert np.flatnonzero(np.isnan(records.volumes.array)).tolist() == [36]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (wide(np.full((4, 12), -1)), "above zero"),
        (wide(np.ones((4, 12)), years=(1923, 2023)), "mistyped year"),
        (dated(np.ones((4, 12))).set_axis(["시설명", "연월", "사용량(배럴)"], axis=1), "not a known unit"),
    ],
)
def test_unusable_tables_are_refused(tmp_path, table, cause):
    with pytest.raises(Refusal, match=cause):
        read(table, tmp_path)


def test_daily_records_give_each_month_that_is_nearly_whole_and_a_long_blank_is_no_zero(tmp_path):
    values = np.r_[
        np.nan, np.full(30, 10.0), np.full(28, 20.0), np.full(10, 30.0), np.full(265, np.nan), [5] * 31
    ]
    records = read(pd.DataFrame({"일자": pd.date_range("2023", periods=365), "가람": values}), tmp_path)[0]
    assert records.daily_means
    np.testing.assert_allclose(records.volumes.array, [[310, 560, *[np.nan] * 9, 155]])


def test_a_year_in_the_title_a_noted_unit_and_bare_month_numbers_are_understood(tmp_path):
    table = wide(np.full((4, 12), 2.5), months=range(1, 13))[::2].drop(columns="year")
    records = read("2022년 소규모 시설\n(단위: 천㎥/일)\n" + table.to_csv(index=False), tmp_path)[0]
    assert (records.daily_means, records.first_year, list(records.names)) == (True, 2022, NAMES)
    assert (records.volumes.array[:, 3] == 75_000).all()
