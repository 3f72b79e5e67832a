import re
from dataclasses import replace
from datetime import date

import numpy as np
import pypdfium2
import pytest

from wcdesk.analysis.monthly.study import SmallPlants
from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.simulation import simulate
from wcdesk.analysis.return_flow.study import run_study
from wcdesk.analysis.work import Work
from wcdesk.controllers.catalogue import APPENDICES
from wcdesk.model.imports import Held, Import
from wcdesk.model.language import set_language
from wcdesk.model.node import Correction
from wcdesk.model.office import Office
from wcdesk.model.problem import problem
from wcdesk.model.project import ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries, after
from wcdesk.model.settings import Assumptions, RainDay, Settings
from wcdesk.model.studies.forecast import Reason
from wcdesk.reports.document.blocks import Chart, Line, PageBreak, Table, Text
from wcdesk.reports.document.frozen import unpack
from wcdesk.reports.report import Report
from wcdesk.reports.return_flow import balance, river
from wcdesk.reports.return_flow.briefing import Briefing
from wcdesk.reports.return_flow.cautions import cautions
from wcdesk.reports.return_flow.grid import GridLine, every_line, for_paper, grid_table
from wcdesk.views.printing.devices import pdf_bytes

CUTOFF = date(2021, 5, 14)
OFFICE = Office(
    plan_for=CUTOFF,
    name="가람군 상하수도사업소",
    approvers=["주무관", "과장"],
    action_plan="비상근무 편성\n- 유량계 점검",
)
LONG = "경상북도 가람군 아주긴이름면 공공하수처리시설 제{}단계 증설분 최종 방류구 유량계 Supercalifragilistic"


def studied(project):
    return ProjectFile(project=project, results=Results(nodes=dict(run_study(project, {}, Work()))))


@pytest.fixture(scope="module")
def file():
    project = simulate(plants=2, days=500).project()
    project = project.with_node(project.node("discharge1").but(capacity=5000))
    return studied(project.but(office=OFFICE, settings=Settings(models=("auto",), instream_target=0.05)))


def edited(file, **changes):
    return file.but(project=file.project.but(**changes))


def with_plants(file, names):
    """Copies of the first plant, with its result passed off as each one's."""
    first, others = file.project.node("discharge1"), file.project.included("supply", "rain", "temperature")
    project = file.project.but(nodes=[*others, *(first.but(id=name, name=name) for name in names)])
    results = {
        node: file.results.nodes.get(node, file.results.nodes[first.id]).but(inputs=case.inputs_digest)
        for node, case in cases(project).items()
    }
    return ProjectFile(project=project, results=Results(nodes=results))


def pages(blocks):
    document = pypdfium2.PdfDocument(pdf_bytes(blocks))
    return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def test_page_one_stands_alone_in_korean(file):
    set_language("ko")
    first = pages(Report(file, APPENDICES).draft())[0]
    for words in (
        "요약",
        "조치계획",
        "㎥/일",
        "주무관",
        "상하수도사업소",
        "유량계 점검",
        "시설용량 초과 우려",
        "전년 동기",
    ):
        assert words in first
    assert first.count("등급") == 1


@pytest.mark.parametrize("language", ["ko", "en"])
def test_a_metropolis_s_grid_stays_whole_in_thousands(file, language):
    set_language(language)
    file = with_plants(file, ["A", "B"])
    grid = grid_table(every_line(Briefing(file)))
    vast = replace(grid, rows=[[row[0], *(400 * flow for flow in row[1:10]), *row[10:]] for row in grid.rows])
    assert [pages([table])[0].count(grid.rows[-1][0]) for table in (vast, for_paper(vast))] == [2, 1]
    assert for_paper(vast).texts()[-1][1] == "4,000.0"
    assert for_paper(vast).unit.startswith(("1,000", "천"))
    assert for_paper(grid) == grid


def test_an_earlier_week_s_plan_gives_way_to_the_suggested_one(file):
    first = pages(Report(edited(file, office=OFFICE.but(plan_for=after(CUTOFF, -7))), APPENDICES).draft())[0]
    assert "유량계 점검" not in first and "discharge 1: have wet-weather staff" in first


@pytest.mark.parametrize(("plants", "most"), [(4, 3), (35, 5)])
def test_the_report_is_short_and_page_one_names_every_plant_at_risk(file, plants, most):
    names = [f"Works{number:02}" for number in range(plants)]
    printed = pages(Report(with_plants(file, names), APPENDICES).draft())
    assert len(printed) <= most and all(name in printed[0] for name in names) and "Action plan" in printed[0]


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize(
    "names", [["A"], list("ABCD"), [f"P{n}" for n in range(30)], [*map(LONG.format, range(4))]]
)
def test_the_action_plan_stays_on_page_one_and_nothing_leaves_the_margins(file, names, language):
    set_language(language)
    file = edited(with_plants(file, names), office=OFFICE.but(appendices=("days", "balance", "method")))
    document = pypdfium2.PdfDocument(pdf_bytes(Report(file, APPENDICES).draft()))
    texts = [page.get_textpage() for page in document]
    assert "유량계 점검" in texts[0].get_text_range()
    whole = "".join("".join(text.get_text_range().split()) for text in texts)
    assert all("".join(name.split()) in whole for name in names)
    for text in texts:
        for left, bottom, right, top in map(text.get_rect, range(text.count_rects())):
            assert left > 45 and right < 551 and bottom > 24 and top < 803


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize("name", ["가람군 아라면 하수도시설", LONG])
@pytest.mark.parametrize("flow", [8_000, 88_000, 880_000])
def test_the_week_stays_in_one_table_whatever_the_size_of_the_flow(file, flow, name, language):
    set_language(language)
    plant = Briefing(file).plants[0]
    days = [day.but(expected=flow) for day in plant.days]
    table = grid_table([GridLine(name[:24], [replace(plant, days=days, last_week=flow / 1.25)])])
    assert pages([table])[0].count(table.columns[0].heading + " ") == 1


def test_a_plant_s_chart_and_table_share_a_page_with_another_s(file):
    file = edited(
        with_plants(file, [f"Works{n}" for n in range(6)]), office=OFFICE.but(appendices=["plants"])
    )
    counts = [
        (page.count("Works"), page.count("stays dry")) for page in pages(Report(file, APPENDICES).draft())[1:]
    ]
    assert counts == [(2, 2)] * 3


def test_a_few_lines_do_not_take_a_page_of_their_own():
    assert [len(pages([Text("Signed"), PageBreak(), *[Text("Line")] * lines])) for lines in (46, 70)] == [
        2,
        3,
    ]


def test_every_appendix_prints_and_prints_the_same_when_frozen(file):
    file = edited(file, office=OFFICE.but(appendices=[each.id for each in APPENDICES]))
    printed = pages(Report(file, APPENDICES).draft())
    assert "Appendix 7. Method and settings" in " ".join(printed)
    assert all("Simulated data" in page for page in printed)
    after, blocks = Report(file, APPENDICES).issued()
    assert pages(unpack(after.issued[0].report)) == pages(blocks)


def test_a_backtest_that_saw_the_rain_is_named_on_every_page(file):
    file = studied(file.project.but(settings=Settings(models=("persistence",), observed_rain=True)))
    assert all("observed rain" in page for page in pages(Report(file, APPENDICES).draft()))
    assert "observed rain" in Report(file, APPENDICES).workbook(())[0].footer


def test_a_stale_result_is_never_printed(file):
    plant = file.project.node("discharge2")
    wrong = Correction(day=plant.raw.end, kind="typed", old=None, new=1234)
    stale = file.but(project=file.project.with_node(plant.but(corrections=[wrong])))
    text = " ".join(pages(Report(stale, APPENDICES).draft()))
    day = file.results.nodes[plant.id].study.scenarios["expected"].days[0]
    assert f"{day.lower80:,.0f}~{day.upper80:,.0f}" not in text
    assert re.search("the data changed after the last run: [^※]*discharge 2", text)
    assert "Water balance" not in text


def test_without_results_nothing_is_forecast_or_issued(file):
    bare = ProjectFile(project=file.project)
    assert "There is no current forecast" in pages(Report(bare, APPENDICES).draft())[0]
    assert Report(bare, APPENDICES).issued()[0] is bare


@pytest.mark.parametrize(
    ("days_since", "lead", "old"), [(0, 1, False), (1, 1, False), (3, 3, False), (8, 1, True)]
)
def test_fresh_data_is_forecast_from_today_and_old_data_says_so(file, monkeypatch, days_since, lead, old):
    monkeypatch.setattr("wcdesk.model.project.today", lambda: after(CUTOFF, days_since))
    report = Report(file if lead == 1 else studied(file.project), APPENDICES)
    assert report.briefing.forecast.days[0].day == after(CUTOFF, lead)
    text = " ".join(block.text for block in report.draft() if isinstance(block, Text))
    assert ("not a forecast for the week ahead" in text, "Data not sent" in text) == (old, False)
    assert file.project.unmeasured_rain_days == [after(CUTOFF, days) for days in range(1, lead + 7)]


def test_rain_between_the_data_and_today_is_named_as_the_reason(file, monkeypatch):
    monkeypatch.setattr("wcdesk.model.project.today", lambda: after(CUTOFF, 3))
    gauge = file.project.node("rain1")
    soaked = gauge.but(raw=gauge.raw.with_values({after(CUTOFF, 1): 0, after(CUTOFF, 2): 100}))
    dry = Assumptions(rain=[RainDay(day=after(CUTOFF, 3), days=7, kind="amount", value=0)])
    project = file.project.with_node(soaked).but(assumptions=dry)
    assert "Rain that has already fallen should add" in pages(Report(studied(project), ()).draft())[0]


def test_a_report_keeps_its_number_until_anything_in_it_differs(file):
    once, blocks = Report(file, APPENDICES).issued()
    assert all("No. 1" in page for page in pages(blocks))
    reopened = ProjectFile.model_validate_json(once.model_dump_json())
    assert Report(reopened, APPENDICES).issued()[0] is reopened
    twice, blocks = Report(edited(once, office=OFFICE.but(action_plan="None")), APPENDICES).issued()
    assert [issue.number for issue in twice.issued] == [1, 2] and "No. 2" in pages(blocks)[0]
    set_language("ko")
    assert Report(once, APPENDICES).issued()[0].issued[:-1] == once.issued


def test_a_range_typed_in_hangul_word_prints(file):
    assert "3~5" in pages([Text("3∼5")])[0]


def test_the_workbook_has_one_figure_to_a_cell(file):
    table = next(block for block in Report(file, APPENDICES).workbook(()) if isinstance(block, Table))
    day = file.results.nodes["discharge1"].study.scenarios["dry"].days[2]
    row = ["discharge 1", "If it stays dry", CUTOFF, day.day, 3, round(day.expected, 1)]
    assert row in [row[:6] for row in table.rows]


def test_small_plants_are_added_to_the_river_s_flow_as_an_estimate(file, monkeypatch):
    small = SmallPlants(["Village"], np.array(["2021-04"], "datetime64[M]"), 864)
    monkeypatch.setattr(river, "small_plants", lambda file, end: small)
    table = balance.appendix(file)[1]
    flows = {name: flow for name, flow, _share in table.rows}
    assert flows[
        "Small plants, estimated from monthly records (2021-04 ~ 2021-04): Village"
    ] == pytest.approx(0.01)
    assert flows["Mean with the small plants (estimate)"] == pytest.approx(table.rows[0][1] + 0.01)


def test_a_plant_whose_week_is_held_is_not_said_to_have_sent_nothing(file):
    plant = file.project.node("discharge1")
    week = DailySeries(start=after(CUTOFF, -6), values=plant.raw.values[-7:] / 1000)
    held = Held(node=plant.id, values=week, cause=problem("unit", "Wrong unit"))
    late = studied(file.project.with_node(plant.but(raw=plant.raw.until(after(CUTOFF, -7)))))
    late = late.but(project=late.project.but(office=Office()))
    waiting = late.but(project=late.project.but(imports=[Import(file="a.csv", digest="", held=[held])]))
    for each, is_asked in [(late, True), (waiting, False)]:
        text = " ".join(block.text for block in Report(each, ()).draft() if isinstance(block, Text))
        assert ("Data not sent" in text, "ask for the missing" in text) == (is_asked, is_asked)
        assert ("do not fit the record" in text) != is_asked


def test_the_page_says_why_it_names_a_new_plant_and_one_with_an_older_doubt(file):
    plant, other = file.project.included("discharge")
    typo = plant.raw.with_values({after(CUTOFF, -12): 60_000})
    new = DailySeries(start=after(CUTOFF, -19), values=other.raw.values[-20:])
    said = cautions(
        Briefing(studied(file.project.with_node(plant.but(raw=typo)).with_node(other.but(raw=new))))
    )
    assert f"Odd readings of the last four weeks are still unchecked: {plant.name}" in said
    assert f"Left out of the total until it has four weeks of record: {other.name}" in said


def test_fallen_rain_is_given_without_the_rain_that_is_only_assumed(file):
    forecast = Briefing(file).forecast
    ((plant, study),) = forecast.plants[:1]
    fallen, assumed = [900, 800, 700, 600, 500, 400, 300], [0, 0, 0, 0, 0, 0, 1000]
    parts = {"usual": 5000, "calendar": 0, "supply": 0, "other": 0}
    study = study.but(reasons=[Reason(rain=rain, **parts) for rain in np.add(fallen, assumed)])
    wet = forecast.scenarios["expected"]
    dry = wet.but(days=[d.but(expected=d.expected - more) for d, more in zip(wet.days, assumed, strict=True)])
    said = replace(forecast, plants=[(plant, study)], scenarios={"expected": wet, "dry": dry}).main_reason
    assert said.startswith("Rain that has already fallen") and " 900 " in said and "05-15" in said


def test_the_first_print_is_drawn_from_the_figures_that_are_kept(file):
    kept, blocks = Report(file, ()).issued()
    charts = (
        next(b for b in each if isinstance(b, Chart)) for each in (blocks, unpack(kept.issued[0].report))
    )
    first, again = ([layer.y for layer in chart.layers if isinstance(layer, Line)] for chart in charts)
    assert first
    np.testing.assert_equal(first, again)
