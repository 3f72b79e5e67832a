"""A mistake in a weekly file is held with its remedy; a real event gets through; the right file repairs."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.storage.importing.county import begun, county, shown, values_of, write
from wcdesk.model.node import Node
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.reports.return_flow.questions import open_questions, week_notes
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.importing.records.draft import draft_of
from wcdesk.storage.importing.records.history import decided, withdrawn
from wcdesk.storage.importing.records.inbox import inbox_of

TABLE = county()
PAST, WEEK, NEXT = TABLE[:-14], TABLE[-14:-7], TABLE[-7:]
RIGHT = values_of(TABLE[:-7])
MONTH = pd.DateOffset(months=1)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return begun(tmp_path_factory.mktemp("first"), PAST)


@pytest.fixture
def send(tmp_path):
    return lambda project, table, name="주간.csv": (
        import_files(project, [write(tmp_path / name, table)]).project
    )


MISTAKES = {
    "a late month": (
        WEEK.rename({WEEK.index[2]: WEEK.index[2] + MONTH}),
        "2024-10-25 is out of sequence. It is probably 2024-09-25.",
    ),
    "an early month": (WEEK.rename({WEEK.index[-1]: WEEK.index[-1] - MONTH}), "It is probably 2024-09-29."),
    "a week in the next month": (WEEK.set_axis(WEEK.index + MONTH), "It is probably 2024-09-23."),
    "a week in the last month": (WEEK.set_axis(WEEK.index - MONTH), "It is probably 2024-09-23."),
    "swapped columns": (WEEK.assign(동부=WEEK.남부, 남부=WEEK.동부), "of 남부 seem to be swapped"),
    "thousands": (WEEK.assign(서부=WEEK.서부 / 1000), "×1,000 fits"),
    "hourly rates": (WEEK.assign(서부=WEEK.서부 / 24), "×24 fits"),
    "litres on three days": (WEEK.assign(서부=WEEK.서부 * [1, 1, 1, 1, 1000, 1000, 1000]), "÷1,000 fits"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_held_and_either_its_remedy_or_the_right_file_repairs_it(project, send, mistake):
    wrong, cause = MISTAKES[mistake]
    misled = send(project, wrong)
    assert all(RIGHT[name].items() >= own.items() for name, own in shown(misled).items())
    assert cause in str(misled.held[0][1].cause)
    remedied = shown(decided(misled, misled.held, "remedy"))
    assert all(remedied[name] == pytest.approx(RIGHT[name]) for name in ("동부", "서부", "남부"))
    repaired = send(misled, WEEK)
    assert shown(repaired) == RIGHT and not repaired.held
    assert withdrawn(repaired, 3).held == misled.held


@pytest.mark.parametrize("months", [1, -1])
def test_a_week_across_a_months_end_under_wrong_months_is_put_back_on_its_own_days(tmp_path, send, months):
    table = county(last="2024-05-05")
    week = table[-7:].set_axis(table.index[-7:] + pd.DateOffset(months=months))
    misled = send(begun(tmp_path, table[:-7]), week.assign(**{"비(mm)": [1, 2, 3, 4, 5, 6, 7]}))
    remedied = shown(decided(misled, misled.held, "remedy"))
    assert all(remedied[name] == values_of(table)[name] for name in ("동부", "서부", "남부"))
    assert list(remedied["비(mm)"].values())[-7:] == [1, 2, 3, 4, 5, 6, 7]


def test_values_whose_date_is_put_right_are_still_checked_for_their_unit(project, send):
    misled = send(project, (WEEK[["서부"]] / 1000).set_axis(WEEK.index + MONTH))
    dated = decided(misled, misled.held, "remedy")
    assert dated.nodes == project.nodes and dated.held[0][1].cause.code == "unit"
    assert shown(decided(dated, dated.held, "remedy"))["서부"] == pytest.approx(RIGHT["서부"])


def test_only_the_wrong_column_waits_and_the_signed_page_says_so(project, send):
    misled = send(project, WEEK.assign(남부=WEEK.서부).drop(columns="서부"))
    assert shown(misled)["동부"] == RIGHT["동부"] and shown(misled)["남부"] == values_of(PAST)["남부"]
    (question,) = open_questions(misled, {})
    assert question.text.endswith("look like those of 서부.")
    assert week_notes(misled, {})[0].startswith("남부: the values sent for")
    assert shown(decided(misled, misled.held, "remedy"))["서부"] == RIGHT["서부"]


def test_a_flow_in_the_rain_column_and_the_reverse_are_both_held(project, send):
    rain = [0, 0, 12, 3, 0, 0, 0]
    misled = send(project, WEEK.assign(**{"비(mm)": WEEK.남부, "남부": rain}))
    assert {misled.node(held.node).name for _number, held in misled.held} == {"비(mm)", "남부"}


def test_days_to_come_are_held_even_in_a_first_import_but_their_zeros_are_dropped(tmp_path):
    table = county(40, date.today() + timedelta(4))[["동부", "서부"]]
    table.iloc[-4:, 1] = 0
    first = begun(tmp_path, table)
    assert [node.raw.end for node in first.nodes] == [date.today()] * 2
    assert [(first.node(held.node).name, held.cause.code) for _number, held in first.held] == [
        ("동부", "future")
    ]


STORM = np.array([1.1, 2.5, 3.2, 2.8, 2.4, 2.1, 1.9])


def test_a_storm_gets_through_on_its_rain_or_its_neighbours(project, send):
    wet = WEEK.assign(**{"남부": WEEK.남부 * STORM, "비(mm)": [20, 85, 40, 0, 0, 0, 0]})
    assert not send(project, wet).held
    assert not send(project, WEEK.mul(STORM, axis=0).drop(columns="비(mm)")).held


def test_a_storm_is_let_in_when_its_rain_arrives_later(project, send):
    early = send(project, WEEK[["남부"]].mul(STORM, axis=0))
    assert early.held
    later = send(early, pd.DataFrame({"비(mm)": [20, 85, 40, 0, 0, 0, 0]}, WEEK.index), "기상.csv")
    assert not later.held and later.nodes[2].raw.end == WEEK.index[-1].date()
    assert shown(withdrawn(later, 2))["남부"] == values_of(PAST)["남부"]


def test_one_answer_lets_a_lasting_change_in_with_the_weeks_after_it(project, send):
    for week in (WEEK, NEXT):
        project = send(project, week.assign(남부=week.남부 * 1.6))
    assert [number for number, _held in project.held] == [2, 3]
    project = decided(project, project.held[:1], "lasting")
    (change,) = project.nodes[2].changes
    assert (change.day, change.factor) == (date(2024, 9, 23), pytest.approx(1.6, 0.05))
    assert not project.held and project.nodes[2].raw.end == date(2024, 10, 6)
    plant = withdrawn(project, 2).nodes[2]
    assert not plant.changes and not plant.corrections and plant.series.on(change.day) is None


def test_a_month_that_comes_before_the_one_it_follows_waits_for_it(tmp_path, send):
    table = county(200, "2024-08-31")
    early = send(begun(tmp_path, table[:"2024-06"]), table["2024-08":], "8월.csv")
    assert early.latest_discharge == date(2024, 6, 30)
    assert shown(send(early, table["2024-07":"2024-07"], "7월.csv")) == values_of(table)


def test_a_growing_form_does_not_smuggle_held_days_in_among_good_ones(project, send):
    wrong = WEEK.assign(남부=WEEK.남부 * 2)
    grown = send(send(project, wrong), pd.concat([wrong, NEXT]))
    assert shown(grown)["남부"] == values_of(TABLE.drop(WEEK.index))["남부"] and len(grown.held) == 1
    discarded = decided(grown, grown.held, "discard")
    assert not send(discarded, pd.concat([wrong, NEXT])[1:]).held


def test_the_right_file_repairs_a_mistake_that_was_accepted(project, send):
    misled = send(project, WEEK.assign(동부=WEEK.남부, 남부=WEEK.동부))
    assert shown(send(decided(misled, misled.held, "accept"), WEEK)) == RIGHT


@pytest.mark.parametrize(
    ("name", "age"), [("주간(수정).csv", 1.5), ("주간_v2.csv", 1.2), ("a 다시.csv", 0), ("새로/주간.csv", 0)]
)
@pytest.mark.parametrize("error", [1.1, 0.001])
def test_in_a_folder_the_corrected_or_newer_file_wins(project, tmp_path, name, age, error):
    write(tmp_path / "주간.csv", WEEK.assign(서부=WEEK.서부 * error), age_days=1)
    write(tmp_path / name, WEEK, age)
    done = import_files(project, [tmp_path]).project
    assert shown(done) == RIGHT and not done.held


def test_a_folders_files_are_taken_once_and_an_older_one_replaces_nothing(project, tmp_path):
    write(tmp_path / "주간(수정).csv", WEEK)
    project = import_files(project, [tmp_path]).project
    write(tmp_path / "주간.csv", TABLE[-14:-6].assign(서부=TABLE.서부 * 1.05), age_days=3)
    project = import_files(project, [tmp_path]).project
    assert shown(project)["서부"] == RIGHT["서부"] | {NEXT.index[0]: NEXT.서부.iloc[0] * 1.05}
    project = withdrawn(project, 3)
    assert import_files(project, [tmp_path]).project == project
    assert import_files(project, [tmp_path / "주간.csv"]).changed == 7


def test_a_word_that_was_accepted_once_opens_no_dialog_again(project, tmp_path):
    def drafted(project, last, words):
        form = TABLE[-14:last].astype(object)
        form.iloc[: len(words), 1] = words
        return draft_of(project, inbox_of(project, [write(tmp_path / "자료.csv", form)]))

    first = drafted(project, -7, ["점검"])
    assert not first.needs_no_review
    assert drafted(first.outcome.project, None, ["점검"]).needs_no_review
    assert not drafted(first.outcome.project, None, ["점검", "9,1OO"]).needs_no_review


def test_withdrawing_a_first_import_leaves_nothing_but_its_line_in_the_history(project):
    left = withdrawn(project, 1)
    assert left.but(imports=()) == Project() and left.imports[0].withdrawn


def test_a_plants_whole_log_becomes_one_plant_named_for_its_place(tmp_path):
    headings = (
        "일자,기온(℃),유입수BOD(mg/L),유입수대장균수(개/ml),유입량(㎥/일),방류수BOD(mg/L),방류량(㎥/일)"
    )
    rows = [f"2024-03-{day:02},5,{200 + day},9000,{4000 + day},3,{3800 + day}" for day in range(1, 29)]
    (path := tmp_path / "북면 월보 2024년 3월.csv").write_text("\n".join([headings, *rows]), encoding="cp949")
    project = draft_of(Project(), inbox_of(Project(), [path])).outcome.project
    (plant,) = project.included("discharge")
    last = {key: record.series.values[-1] for key, record in plant.records.items()}
    assert plant.name == "북면" and plant.record("유입수대장균수").unit == "개/ml"
    assert last == {
        "discharge": 3828,
        "influent": 4028,
        "influent_bod": 228,
        "effluent_bod": 3,
        "유입수대장균수": 9000,
    }


def test_a_log_joins_the_plant_whose_name_holds_its_place(tmp_path):
    project = Project(nodes=[Node(name="라온하수처리장", role="discharge")])
    log = pd.DataFrame({"유입수BOD(mg/L)": 200, "방류량(㎥/일)": 900}, WEEK.index)
    (plant,) = import_files(project, [write(tmp_path / "라온 월보 9월.csv", log)]).project.nodes
    assert set(plant.records) == {"discharge", "influent_bod"}


def test_a_month_sheets_filler_is_dropped_whole_but_a_long_stop_is_not(tmp_path, send):
    today = date.today()
    table = county(100, today + timedelta(20))
    table.iloc[-25:] = 0
    table.iloc[-35:, 2] = 0
    project = send(begun(tmp_path, table[:-40]), table[-40:])
    assert [node.raw.end for node in project.nodes] == [today - timedelta(5)] * 4
    assert project.nodes[2].raw.values[-10:].tolist() == [0] * 10 and not project.held


def test_the_rain_of_an_old_month_sheet_ends_with_its_flows(project, send):
    sheet = TABLE[-14:-6].copy()
    sheet.iloc[-3:] = 0
    assert send(project, sheet).nodes[3].raw.end == date(2024, 9, 27)


def test_the_true_days_of_a_discarded_wrong_date_come_in(tmp_path, send):
    table = county(150, "2024-11-03")
    misled = send(begun(tmp_path, table[:"2024-09-22"]), table["2024-09-23":"2024-09-29"].shift(30, "D"))
    project = decided(misled, misled.held, "discard")
    for days in (table["2024-09-23":"2024-10-10"], table["2024-10-11":]):
        project = send(project, days)
    assert shown(project) == values_of(table)


def test_held_values_that_were_sent_again_outlive_their_first_import(project, send):
    high = WEEK[["남부"]] * 2
    project = withdrawn(send(send(project, high[:3]), high), 2)
    assert (
        shown(decided(project, project.held, "accept"))["남부"] == values_of(pd.concat([PAST, high]))["남부"]
    )


def test_a_week_that_continues_an_unlabelled_register_is_one_too(tmp_path):
    flows = county(97)[["동부"]]
    project = begun(tmp_path, flows.cumsum()[:90])
    week = import_files(project, [write(tmp_path / "자료.csv", flows.cumsum()[90:])])
    assert not week.held and shown(week.project) == values_of(flows[1:])


@pytest.mark.parametrize(("cell", "cause"), [("-", "all-blank"), ("점검", "not-a-number")])
def test_a_new_file_with_no_values_says_why(tmp_path, cell, cause):
    with pytest.raises(Refusal) as refused:
        import_files(Project(), [write(tmp_path / "a.csv", county(5)[[]].assign(방류량=cell))], creating=True)
    assert refused.value.problem.code == cause


def test_only_the_days_rain_of_a_download_becomes_a_gauge(tmp_path):
    table = county(5)[[]].assign(**{"9-9강수(mm)": 7, "강수유무(유무)": 10, "일강수량(mm)": 9})
    (gauge,) = import_files(Project(), [write(tmp_path / "서울.csv", table)], creating=True).project.nodes
    assert gauge.raw.values.tolist() == [9] * 5
