from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.model.node import Node
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries
from wcdesk.model.studies.monthly import MonthlyStudy
from wcdesk.storage.importing.records.monthly import from_nodes, read_monthly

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


def read(table, folder, suffix=".csv"):
    path = folder / f"usage{suffix}"
    table.to_csv(path, index=False) if suffix == ".csv" else table.to_excel(path, index=False)
    return read_monthly(MonthlyStudy(), path)


@given(st.sampled_from(list(FORMS)), st.sampled_from([".csv", ".xlsx"]), st.integers(0, 1000))
def test_every_layout_gives_the_same_records(tmp_path, form, suffix, seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 900, (4, 12)) * random.choice([1, 0, np.nan], (4, 12), p=[0.8, 0.1, 0.1])
    records = read(FORMS[form](values), tmp_path, suffix).records
    assert list(records.names) == NAMES and not records.problems
    assert records.sheet.years.tolist() == [2022, 2023, 2022, 2023]
    np.testing.assert_array_equal(records.sheet.values, values)


def test_size_type_and_unit_are_read_and_a_total_column_is_not_a_month(tmp_path):
    table = wide(np.ones((4, 12)), months=[f"{month}월(㎥/일)" for month in range(1, 13)])
    study = read(
        table.assign(합계=12, 용도=["a", "", "b", "b"], **{"시설용량(㎥/일)": [40, 50, None, None]}), tmp_path
    )
    assert study.daily_means and study.records.groups == ("a", "b")
    np.testing.assert_array_equal(study.records.sizes, [50, np.nan])


def test_negatives_duplicates_and_empty_sites_are_named_and_the_rest_is_kept(tmp_path):
    table = wide(np.full((4, 12), 7.0))
    table.loc[0, "m03"] = -7
    table.loc[4] = ["빈터", 2023, *[np.nan] * 12]
    table.loc[5] = ["나래", 2023, 8, 7, *[np.nan] * 10]
    records = read(table, tmp_path).records
    assert {found.code: found.details["places"] for found in records.problems} == {
        "monthly-negative": "가람 2022-03",
        "monthly-duplicate": "나래 2023-01",
        "monthly-repeated": "나래 2023-02",
        "monthly-no-data": "빈터",
    }
    assert list(records.names) == NAMES
    assert np.flatnonzero(np.isnan(records.sheet.values)).tolist() == [2, 36]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (wide(np.full((4, 12), -1)), "above zero"),
        (wide(np.ones((4, 12)), years=(1923, 2023)), "mistyped year"),
    ],
)
def test_unusable_tables_are_refused(tmp_path, table, cause):
    with pytest.raises(Refusal, match=cause):
        read(table, tmp_path)


def test_daily_records_give_the_mean_day_of_each_month_that_is_nearly_whole(tmp_path):
    values = np.r_[np.nan, np.full(30, 10.0), np.full(28, 20.0), np.full(10, 30.0)]
    node = Node(name="가람", role="discharge", raw=DailySeries(start=date(2023, 1, 1), values=values))
    table = pd.DataFrame({"시설명": "가람", "날짜": node.raw.days, "방류량": values})
    for study in (from_nodes(MonthlyStudy(), Project(nodes=[node]), {}), read(table, tmp_path)):
        assert study.daily_means
        np.testing.assert_array_equal(study.records.sheet.values, [[10, 20, *[np.nan] * 10]])


def test_a_unit_noted_above_the_table_and_bare_month_numbers_are_understood(tmp_path):
    table = wide(np.full((4, 12), 2.5), months=range(1, 13), years=(2022.0, 2023.0))
    (tmp_path / "noted.csv").write_text("소규모 시설\n(단위: 천㎥/일)\n" + table.to_csv(index=False), "utf-8")
    study = read_monthly(MonthlyStudy(), tmp_path / "noted.csv")
    assert (study.daily_means, study.volume, list(study.records.names)) == (True, 1000, NAMES)
    assert (study.records.sheet.values == 2.5).all() and set(study.records.sheet.years) == {2022, 2023}
