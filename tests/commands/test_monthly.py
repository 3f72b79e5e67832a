import pandas as pd
import pytest

from benchmarks.monthly import ledger
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.model.project import ProjectFile
from wcdesk.storage.project.project_file import save


def test_months_and_years_are_written_and_bad_input_is_named(wcdesk, tmp_path):
    lines = ["id,year," + ",".join(f"m{month:02}" for month in range(1, 13))]
    lines += ["A,2022" + ",100.123456789" * 12, "A,2023" + ",100" * 10 + ",-4,", "B,2023" + "," * 12]
    (tmp_path / "sites.csv").write_text("\n".join(lines), "utf-8")
    done = wcdesk("monthly", tmp_path / "sites.csv", "--out", tmp_path / "out")
    assert done.exit_code == 0 and "A 2023-11" in done.stderr and ": B" in done.stderr
    rows = pd.read_csv(tmp_path / "out" / "monthly.csv")
    assert list(rows)[:7] == ["id", "year", "month", "value", "lower95", "upper95", "estimated"]
    assert rows.estimated.tolist() == [False] * 22 + [True] * 2 and rows.value[0] == 100.123456789
    assert 0 < rows.lower95[23] < rows.value[23] == pytest.approx(100, rel=0.01)
    total = pd.read_csv(tmp_path / "out" / "yearly.csv").iloc[1]
    assert 1000 < total.lower95 < 1200 < total.upper95


def test_a_project_gives_each_point_at_least_twelve_months_ahead(wcdesk, tmp_path):
    project = simulate(plants=1, days=900).project()
    save(ProjectFile(project=project), tmp_path / "county.json")
    assert wcdesk("monthly", tmp_path / "county.json", "--out", tmp_path).exit_code == 0
    plant, rows = project.included("discharge")[0], pd.read_csv(tmp_path / "monthly.csv")
    ahead = rows[(rows.id == plant.name) & (rows.year == plant.series.end.year + 1)]
    assert len(ahead) == 12 and ahead.estimated.all()
    assert ahead.value.mean() == pytest.approx(pd.Series(plant.series.values).median(), rel=0.2)


def test_a_table_without_a_year_is_told_what_it_needs(wcdesk, tmp_path):
    (tmp_path / "sites.csv").write_text("id,m01,m02,m03\na,4,5,6\nb,7,8,9\n", "utf-8")
    done = wcdesk("monthly", tmp_path / "sites.csv", "--out", tmp_path / "out")
    assert done.exit_code == 2 and "needs a site, a year and months" in done.stderr


def test_a_ledger_and_a_supply_file_give_totals_revenue_water_and_scores(wcdesk, tmp_path):
    rows = ledger(30, 2, two_monthly=0).drop(columns=["전월지침", "당월지침"])
    rows.to_csv(tmp_path / "bills.csv", index=False)
    supply = {"연월": rows.고지년월.unique(), "가람정수장(천㎥)": 1.5, "북부정수장(천㎥)": 0.5}
    pd.DataFrame(supply).to_csv(tmp_path / "supply.csv", index=False)
    options = "--supply", tmp_path / "supply.csv", "--score", "--out", tmp_path
    assert wcdesk("monthly", tmp_path / "bills.csv", *options).exit_code == 0
    months, totals, revenue = (
        pd.read_csv(tmp_path / f"{name}.csv").query("year == 2022")
        for name in ("monthly", "totals", "revenue")
    )
    assert len(months) == 30 * 12 and months.value.notna().all()
    years = totals[totals.month.isna()].groupby("by").total.sum()
    assert years.tolist() == pytest.approx([months["mean"].sum()] * 3, abs=0.1)
    assert revenue.percent.iloc[-1] == pytest.approx(100 * years["all"] / 24_000, abs=0.01)
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 6
    assert pd.read_csv(tmp_path / "profile.csv").query("figure == 'covariance'").shape == (12, 14)
