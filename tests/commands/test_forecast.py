from datetime import date

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from openpyxl import load_workbook

from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.analysis.return_flow.study import stale_nodes
from wcdesk.model.node import Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.storage.project.claim import Claim
from wcdesk.storage.project.project_file import load, save

QUICK = ("--model", "ridge", "--model", "persistence")


@pytest.fixture
def table():
    county = simulate(plants=2, days=434)
    columns = {"north": county.discharges[0], "=south": county.discharges[1], "works": county.supplies[0]}
    return pd.DataFrame(columns | {"rain": county.rain}, pd.date_range(START, periods=434, name="date"))


def saved(table, path):
    table.to_csv(path)
    return path


def test_the_example_goes_from_workbooks_to_a_korean_report(wcdesk, tmp_path):
    assert wcdesk("example", tmp_path, "--no-window", lang="ko").exit_code == 0
    file = load(tmp_path / "project.json")
    assert not stale_nodes(file.project, file.results.nodes)
    plant = file.project.included("discharge")[0]
    np.testing.assert_array_equal(plant.raw.values, simulate(8, start=plant.raw.start).discharges[0])
    assert (date.today() - plant.raw.end).days == 1 and {"influent", "influent_bod"} <= set(plant.others)
    forecast = pd.read_csv(tmp_path / "forecast.csv")
    assert len(forecast) == (4 * 8 + 4 * 3) * 7
    assert forecast.simulated.all()
    assert (forecast.lower95 <= forecast.lower80).all() and (forecast.upper80 <= forecast.upper95).all()
    page = pypdfium2.PdfDocument(tmp_path / "report.pdf")[0].get_textpage().get_text_range()
    first = forecast.query("model == 'auto'").iloc[0]
    assert "모의" in page and first.node in page and f"{first.expected:,.0f}" in page
    assert all(words in page for words in ("초과 우려", "마을하수도 3곳", "신규 처리장", "누수"))
    assert load_workbook(tmp_path / "results.xlsx").sheetnames


def test_scores_are_those_of_the_backtest_file_and_a_bad_plant_stops_nothing(wcdesk, table, tmp_path):
    file, out = saved(table.assign(idle=5.0), tmp_path / "flows.csv"), tmp_path / "new" / "out"
    names = "--discharge", "north", "--discharge", "=south", "--discharge", "idle", "--rain", "rain"
    done = wcdesk("forecast", file, *names, *QUICK, "--observed-rain", "--out", out)
    assert done.exit_code == 0
    assert "idle: The values are constant" in done.stderr
    assert (
        (out / "backtest.csv")
        .read_bytes()
        .startswith(b"\xef\xbb\xbfnode,model,origin,lead,forecast,lower80,")
    )
    backtest = pd.read_csv(out / "backtest.csv", parse_dates=["origin"])
    assert set(backtest.node) == {"north", "'=south"}
    assert backtest.observed_rain.all()
    rows = backtest.query("node == 'north' and model == 'ridge' and lead == 2").set_index("origin")
    assert list(rows.index) == list(table.index[int(0.7 * 434) - 1 :])
    faults = pd.to_datetime(simulate(plants=2, days=434).truth[0].faults)
    actual = table.north.mask(table.index.isin(faults)).shift(-2)[rows.index]
    score = pd.read_csv(out / "scores.csv").query("node == 'north' and model == 'ridge' and lead == 2")
    assert score.wmape.item() == pytest.approx(
        100 * (rows.forecast - actual).abs().sum() / actual.sum(), abs=1e-3
    )


@pytest.mark.parametrize(
    ("change", "name", "cause"),
    [
        (lambda table: table.assign(north=7.0), "north", "constant"),
        (lambda table: table.assign(north=np.nan), "north", "blank"),
        (lambda table: table[:20], "north", "20 days"),
        (lambda table: pd.concat([table, table * 2]), "north", "uplicate"),
        (lambda table: table, "nroth", "north"),
        (lambda table: pd.DataFrame(index=["Dear officer,", "the meter is mended."]), "north", "date"),
    ],
)
def test_unusable_input_gets_one_message_that_names_the_cause(wcdesk, table, tmp_path, change, name, cause):
    done = wcdesk(
        "forecast", saved(change(table), tmp_path / "a.csv"), "--discharge", name, "--out", tmp_path / "out"
    )
    assert done.exit_code == 2
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_weekly_run_adds_to_the_project_and_spares_other_work(wcdesk, table, tmp_path):
    project = tmp_path / "project.json"
    study = (
        "forecast",
        saved(table[:420], tmp_path / "a.csv"),
        "--discharge",
        "north",
        "--rain",
        "rain",
        *QUICK,
    )
    wcdesk(*study, "--as-of", table.index[415].date(), "--out", tmp_path)
    first = load(project).issued
    weekly = "forecast", project, saved(table[420:], tmp_path / "b.csv"), "--out", tmp_path / "week"
    window = Claim(project)
    window.take()
    assert "already open" in wcdesk(*weekly).stderr
    window.release()
    assert wcdesk(*weekly, "--outlook", "2021-03-10=30-50").exit_code == 0
    assert load(project).project.as_of == table.index[-1].date()
    assert load(project).issued[:-1] == first
    leading = pd.read_csv(tmp_path / "week" / "forecast.csv").query("leading").iloc[0]
    assert leading.date == "2021-03-10"
    assert leading.forecast > 1.1 * leading.dry_forecast
    assert not load(project).project.assumptions.rain and load(project).issued[-1].assumptions.rain
    assert "is not replaced" in wcdesk(*study, "--out", tmp_path).stderr
    wcdesk("forecast", project, "--horizon", 3, "--out", tmp_path)
    assert pd.read_csv(tmp_path / "forecast.csv").lead.max() == 3
    assert load(project).project.settings.horizon == 7 and len(load(project).issued) == 2
    assert (
        "Draft, not issued"
        in pypdfium2.PdfDocument(tmp_path / "report.pdf")[0].get_textpage().get_text_range()
    )
    assert (
        "forecast days" in wcdesk("forecast", project, "--outlook", "2021-04-01=5", "--out", tmp_path).stderr
    )
    assert "too long before" in wcdesk("forecast", project, "--as-of", "9999-12-31", "--out", tmp_path).stderr


def test_a_project_that_someone_has_worked_on_is_not_replaced_by_another(wcdesk, tmp_path):
    def project(name, **fields):
        return ProjectFile(project=Project(nodes=[Node(name=name, role="discharge", **fields)]))

    save(project("theirs", capacity=900), tmp_path / "project.json")
    save(project("ours"), tmp_path / "ours.json")
    for words in (
        ("forecast", tmp_path / "ours.json", "--out", tmp_path),
        ("example", tmp_path, "--no-window"),
    ):
        assert "is not replaced" in wcdesk(*words).stderr
    assert load(tmp_path / "project.json").project.nodes[0].name == "theirs"
