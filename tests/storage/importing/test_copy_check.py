import pytest

from tests.storage.importing.county import county, shown, values_of, write
from wcdesk.model.project import Project
from wcdesk.storage.importing.records.arrival import import_files
from wcdesk.storage.importing.records.history import decided

TABLE = county()[["동부", "서부"]].assign(북부=county(141).서부[:-1].to_numpy())
"""서부 and 북부 are of one size."""
PAST, WEEK = TABLE[:-7], TABLE[-7:]


def begun(folder, table=PAST):
    return import_files(
        Project(), [write(folder / "a.csv", table, 30)], dict.fromkeys(table, "discharge")
    ).project


def sent(project, folder, week):
    """A file for each plant."""
    for age, name in enumerate(week):
        write(folder / "inbox" / f"{name}.csv", week[[name]], age)
    return import_files(project, [folder / "inbox"]).project


@pytest.mark.parametrize("order", [["동부", "서부", "북부"], ["북부", "서부", "동부"]])
def test_the_same_week_from_two_plants_of_a_size_is_held_at_both(tmp_path, order):
    project = sent(begun(tmp_path), tmp_path, WEEK.assign(북부=WEEK.서부)[order])
    held = {project.node(found[1].node).name: found for found in project.held}
    assert set(held) == {"서부", "북부"} and "same as those of 서부" in str(held["북부"][1].cause)
    project = decided(decided(project, [held["서부"]], "accept"), [held["북부"]], "discard")
    assert shown(project) == values_of(TABLE) | values_of(PAST[["북부"]]) and not project.held


def test_a_copy_that_comes_later_is_held(tmp_path):
    project = sent(begun(tmp_path), tmp_path, WEEK[["서부"]])
    project = sent(project, tmp_path / "later", WEEK.assign(북부=WEEK.서부)[["북부"]])
    assert [project.node(held.node).name for _number, held in project.held] == ["북부"]


def test_the_plain_owner_and_points_that_share_a_meter_are_not_asked(tmp_path):
    project = sent(begun(tmp_path), tmp_path, WEEK.assign(북부=WEEK.동부))
    assert [project.node(held.node).name for _number, held in project.held] == ["북부"]
    shared = TABLE.assign(북부=TABLE.서부)
    assert not sent(begun(tmp_path, shared[:-7]), tmp_path / "shared", shared[-7:]).held
