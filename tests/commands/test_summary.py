from datetime import date

import numpy as np
import pandas as pd
import pypdfium2
import pytest

from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.series import DailySeries
from wcdesk.storage.project.project_file import save

DAYS = pd.date_range("2023-01-10", "2024-05-14")


@pytest.fixture
def flows():
    table = pd.DataFrame(
        np.random.default_rng(0).normal([900, 300], 9, (len(DAYS), 2)), DAYS, ["North", "South"]
    )
    table.loc["2024-03-05":"2024-03-07", "North"] = np.nan
    return table.round(1)


@pytest.fixture
def project(flows, tmp_path):
    """One that has never been run, with a slipped digit."""
    typed = flows.copy()
    typed.loc["2024-02-10", "South"] *= 10
    nodes = [
        Node(name=name, role="discharge", raw=DailySeries(start=date(2023, 1, 10), values=typed[name]))
        for name in typed
    ]
    save(ProjectFile(project=Project(nodes=nodes)), tmp_path / "county.json")
    return tmp_path / "county.json"


def test_measured_months_add_up_exactly_and_the_rest_are_marked(wcdesk, project, flows, tmp_path):
    before, out = project.read_bytes(), tmp_path / "out"
    out.mkdir()
    (out / "summary.hwpx").write_text("Last month's, edited")
    assert wcdesk("summary", project, "--month", "2024-03", "--out", out).exit_code == 0
    assert [path.name for path in out.glob("*.hwpx")] == ["summary.previous.hwpx"]
    assert project.read_bytes() == before
    rows = pd.read_csv(out / "volumes.csv").set_index(["node", "year", "month"])
    true = flows.groupby([DAYS.year, DAYS.month]).sum().unstack([0, 1])
    measured = rows.query("kind == 'measured'")
    assert len(measured) == 28 and measured.volume.tolist() == pytest.approx(true[measured.index].tolist())
    estimated = rows.query("kind == 'estimated'").volume
    assert list(estimated.index) == [
        ("North", 2023, 1),
        ("North", 2024, 3),
        ("South", 2023, 1),
        ("South", 2024, 2),
    ]
    assert estimated.tolist() == pytest.approx([22 * 900, 31 * 900, 22 * 300, 29 * 300], rel=0.02)
    assert (rows.kind == "outlook").sum() == 2 * 20 and rows.volume.between(rows.lower80, rows.upper80).all()

    years = pd.read_csv(out / "outlook.csv").query("year == 2025 and weather == 'any'")
    assert years.volume.tolist() == pytest.approx(365 * np.array([1200, 900, 300]), rel=0.02)
    page = pypdfium2.PdfDocument(out / "summary.pdf")[0].get_textpage().get_text_range()
    assert f"Discharge, 2024-03: {rows.volume[:, 2024, 3].round().sum():,.0f}" in page
    assert "is estimated: North" in page and (out / "handover.pdf").exists()


def test_a_month_without_data_is_refused(wcdesk, project, tmp_path):
    result = wcdesk("summary", project, "--month", "2024-06", "--out", tmp_path / "out")
    assert result.exit_code and "2023-01-10 ~ 2024-05-14" in result.output and not (tmp_path / "out").exists()
