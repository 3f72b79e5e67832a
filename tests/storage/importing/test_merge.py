from datetime import date, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from wcdesk.model.node import Correction
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.records.arrival import import_files

START = datetime(2024, 1, 1)


@pytest.fixture
def save(tmp_path):
    def save(heading, values, first=0, step=timedelta(1), name="flows.csv", title="", stamp=str):
        rows = [f"{stamp(START + step * n)},{'' if v is None else v}" for n, v in enumerate(values, first)]
        (tmp_path / name).write_text("\n".join([title, f"일시,{heading}", *rows]), encoding="utf-8")
        return tmp_path / name

    return save


def imported(path, name="유량", role="discharge"):
    return import_files(Project(), [path], {name: role})


def assert_raw(done, values):
    np.testing.assert_allclose(done.project.nodes[0].raw.values, np.array(values, float))


@pytest.mark.parametrize(
    ("unit", "factor"),
    [
        ("", 1),
        ("(㎥/일)", 1),
        ("(톤/일)", 1),
        ("(천㎥/일)", 1000),
        ("(㎥/h)", 24),
        ("(㎥)/일", 1),
        ("[L/s]", 86.4),
        ("(CMS)", 86_400),
        ("(천톤)", 1000),
        ("（천㎥／일）", 1000),
        ("<천톤>", 1000),
        (":천톤", 1000),
    ],
)
def test_daily_flows_convert_to_cubic_metres_a_day(save, unit, factor):
    assert_raw(imported(save(f"유량{unit}", [2, 3]), f"유량{unit}"), [2 * factor, 3 * factor])


def test_a_unit_above_the_table_counts(save):
    assert_raw(imported(save("유량", [2, 3], title='"(단위: 천㎥/일, mg/L)"')), [2000, 3000])


@pytest.mark.parametrize("heading", ["유량(mg/L)", "유량(bbl/min)"])
def test_another_unit_is_not_taken_for_cubic_metres(save, heading):
    with pytest.raises(Refusal, match="not a known unit of flow"):
        imported(save(heading, [2, 3]))


HOUR = timedelta(hours=1)


def hour_24(time):
    return f"{time - HOUR:%Y%m%d}{(time.hour - 1) % 24 + 1:02}"


def test_hour_24_belongs_to_the_day_before(save):
    done = imported(save("유량(적산차)", [1] * 23 + [100] + [2] * 24, 1, HOUR, stamp=hour_24))
    assert done.project.nodes[0].raw.start == date(2024, 1, 1)
    assert_raw(done, [123, 48])


def test_an_incomplete_day_is_blank_and_reported(save):
    values = [10] * 30 + [None] + [10] * 41 + [10] * 5
    done = imported(save("유량(㎥)", values, step=HOUR))
    assert_raw(done, [240, np.nan, 240])
    assert [(found.code, found.details["count"]) for found in done.problems] == [("incomplete-days", "2")]
    assert_raw(imported(save("유량(㎥/h)", values, step=HOUR)), [240, 240, 240])


def test_ten_minute_rates_and_hourly_weather(save):
    assert_raw(imported(save("유량(순시)", [5, 15] * 144, step=HOUR / 6)), [240, 240])
    assert_raw(imported(save("비(mm)", [0.5] * 24, step=HOUR), "비", "rain"), [12])
    assert_raw(imported(save("기온", [0, 10] * 12, step=HOUR), "기온", "temperature"), [5])


def test_a_running_total_is_differenced_and_a_reset_gives_no_day(save):
    readings = [9000 + 10 * n for n in range(60)] + [10 * n for n in range(37)]
    readings[5] = None
    assert_raw(imported(save("유량(적산)", readings, step=HOUR)), [240, 240, np.nan, 240])


def test_a_running_total_carries_over_to_the_next_file(save):
    first = imported(save("유량(적산)", [100, 110, 125]))
    assert_raw(import_files(first.project, [save("유량(적산)", [145, 150], first=3)]), [10, 15, 20, 5])


def test_an_hourly_running_total_carries_its_last_midnight_over(save):
    readings = [9000 + 10 * n for n in range(97)]
    first = imported(save("유량(적산)", readings[:48], step=HOUR))
    done = import_files(first.project, [save("유량(적산)", readings[48:], 48, HOUR)])
    assert_raw(done, [240] * 4)
    assert not done.problems


@pytest.mark.parametrize(("first", "stamp"), [(0, str), (1, hour_24)])
@pytest.mark.parametrize("heading", ["유량(㎥)", "유량(㎥/h)"])
@pytest.mark.parametrize("cuts", [(0, 30), (0, 25), (0, 26, 56)])
def test_a_day_that_is_split_over_imports_is_whole(save, heading, cuts, first, stamp):
    values = [n * 7 % 11 for n in range(96)]
    project = Project()
    for start, end in pairwise([*cuts, 96]):
        path = save(heading, values[start:end], first + start, HOUR, stamp=stamp)
        done = import_files(project, [path], None if start else {"유량": "discharge"})
        project = done.project
    assert_raw(done, np.reshape(values, (4, 24)).sum(axis=1))
    assert import_files(project, [path]).project == project


def test_a_split_day_with_a_missing_hour_stays_blank(save):
    first = imported(save("유량(㎥)", [1] * 30, step=HOUR))
    assert_raw(import_files(first.project, [save("유량(㎥)", [1] * 41, 31, HOUR)]), [24, np.nan, 24])


@pytest.mark.parametrize(("heading", "role"), [("금일적산", "discharge"), ("일강수량(mm)", "rain")])
def test_the_days_total_so_far_is_read_at_midnight(save, heading, role):
    values = [rate * hour for rate in (2, 0, 5, 3) for hour in range(1, 25)]
    assert_raw(imported(save(heading, values, 1, HOUR), heading, role), [48, 0, 120, 72])


def test_one_day_of_an_unnamed_running_total_is_not_added_up(save):
    assert_raw(imported(save("유량", [9000 + 10 * n for n in range(25)], step=HOUR)), [240])


def test_ten_minute_flows_without_a_unit_are_per_hour(save):
    assert_raw(imported(save("유량", [5, 15] * 72, step=HOUR / 6)), [240])


def test_a_renamed_plain_file_must_be_of_the_plants_size(save):
    project = imported(save("방류량", [4000, 4100, 3900] * 9, name="가람.csv"), "방류량").project
    other = import_files(project, [save("방류량", [4800, 4900, 4700], 27, name="나루.csv")])
    assert (other.added, other.held[0].cause.code) == (0, "unfamiliar")
    assert other.project.mappings == project.mappings
    assert import_files(project, [save("방류량", [4000, 9000, 4200], 27, name="새 자료.csv")]).added == 3
    assert import_files(project, [save("방류량", [4800, 4900, 4700], 27, name="가람 (최종).csv")]).added == 3


def test_plants_whose_files_share_a_heading(save):
    paths = [save("방류량", [size] * 5, name=f"{name}.csv") for name, size in (("가람", 10), ("나루", 11))]
    with pytest.raises(Refusal, match=r"가람 / 방류량 and 나루 / 방류량 .* full names"):
        import_files(Project(), paths, {"방류량": "discharge"})
    project = import_files(
        Project(), paths, {"가람 / 방류량": "discharge", "나루 / 방류량": "discharge"}
    ).project
    done = import_files(project, [save("방류량", [12], 5, name="나루.csv")])
    assert [len(node.raw) for node in done.project.nodes] == [5, 6]


def test_daily_totals_that_are_only_called_a_running_total(save):
    assert_raw(imported(save("유량(적산)", [100, 90, 95, 80])), [100, 90, 95, 80])


def test_reimport_extends_the_raw_record_and_lays_changes_over_it(save):
    project = imported(save("유량", [10, None, 12, 13, 14])).project
    path = save("유량", [11, None, 99, 14, 15], first=1, name="next month.csv")
    done = import_files(project, [path])
    (node,) = done.project.nodes
    assert node.raw.values.tolist() == [10, 11, 12, 13, 14, 15]
    assert node.series.values.tolist() == [10, 11, 12, 99, 14, 15]
    assert done.changes == [("유량", date(2024, 1, 4), 13, 99)]
    assert [(c.kind, c.old, c.new, c.reason) for c in node.corrections] == [
        ("source", 13, 99, "next month.csv")
    ]
    again = import_files(done.project, [path])
    assert again.project == done.project and not again.changes


def test_an_unchanged_source_leaves_the_users_correction_alone(save):
    path = save("유량", [10, 500, 12])
    (node,) = (project := imported(path).project).nodes
    typed = Correction(day=date(2024, 1, 2), kind="typed", old=500, new=11)
    project = project.with_node(node.but(corrections=(typed,)))
    assert import_files(project, [path]).project == project


def test_one_form_from_two_plants_is_not_mixed_up(save):
    project = imported(save("유량", range(10), title="가람 처리장 2024년 1월")).project
    with pytest.raises(Refusal, match="belongs to a point"):
        import_files(project, [save("유량", range(10), first=10, title="나루 처리장 2024년 1월")])
    other = import_files(project, [save("유량", range(50, 60), name="other.csv")])
    assert other.held and other.project.nodes == project.nodes
    later = import_files(project, [save("유량", [5], first=12, title="가람 처리장 2024년 2월")])
    assert later.project.nodes[0].raw.on(date(2024, 1, 13)) == 5


def test_one_name_over_several_files(save):
    paths = [save("유량", [1, 2], name="old.csv"), save("유량", [3], first=2, name="new.csv")]
    assert_raw(import_files(Project(), paths, {"유량": "discharge"}), [1, 2, 3])


def test_a_blank_column_becomes_an_empty_node_and_the_others_go_on(save):
    done = import_files(Project(), [save("a,b", ["1,", "2,"])], {"b": "discharge", "a": "discharge"})
    assert [(node.name, len(node.raw)) for node in done.project.nodes] == [("b", 0), ("a", 2)]
    assert [str(found) for found in done.problems] == ["flows.csv: The column b is blank: it has no values."]


def test_a_misspelt_name_lists_the_near_ones(save):
    with pytest.raises(Refusal) as caught:
        imported(save("flow_north,rain_mm", ["1,2"]), "flow_nort")
    assert str(caught.value.problem).endswith("flow_nort. Check the spelling; the nearest are: flow_north")


def test_a_named_column_that_could_not_be_used_says_why(save):
    with pytest.raises(Refusal, match="Duplicate dates"):
        imported(save("유량,rain", [f"{n},0" for n in range(9)], step=timedelta()))


def test_monthly_values_are_not_made_daily(save):
    with pytest.raises(Refusal, match="one value a month"):
        imported(save("유량", [1, 2, 3], step=timedelta(31), stamp="{:%Y-%m}".format))
