from datetime import date, datetime

import numpy as np
import pytest

from tests.analysis.return_flow.quality.plants import DAYS, START, county, day, results, screened, steady
from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.measured import measured
from wcdesk.analysis.return_flow.quality.doubts import answered, open_doubts
from wcdesk.model.changes import ChangeDecision
from wcdesk.model.imports import Import
from wcdesk.model.series import after
from wcdesk.reports.return_flow.doubts import coming_week_notes


@pytest.fixture
def flow():
    return steady()


def noticed(project):
    return [(change.kind, (change.day - START).days) for change in screened(project)[1].changes]


def answer(project, accept):
    [doubt] = open_doubts(project, results(project))
    return project.with_node(answered(doubt.node, doubt, accept))


def coming(project):
    return screened(project)[0].level_factor[DAYS : DAYS + 7].tolist()


def notes(project):
    return coming_week_notes(project, results(project))


@pytest.mark.parametrize("factor", [0.7, 1.35])
def test_a_step_is_named_with_its_day_and_size_and_a_passing_one_is_not(flow, factor):
    flow[60:67] *= factor
    flow[-7:] *= factor
    [change] = screened(county(flow))[1].changes
    assert (change.kind, change.day) == ("step", day(-7))
    assert change.after / change.before == pytest.approx(factor, rel=0.02)
    assert "From 2021-09-10 (Fri) the flow is" in notes(county(flow))[0]


def test_a_confirmed_step_goes_on_and_a_denied_one_ends_until_it_outlasts_the_denial(flow):
    flow[-7:] *= 1.5
    assert coming(county(flow)) == [1] * 7
    assert coming(answer(county(flow), True)) == pytest.approx([1.5] * 7, rel=0.02)
    denied = answer(county(flow), False)
    factor = screened(denied)[0].level_factor
    assert flow / factor[:DAYS] == pytest.approx(5000, abs=200) and coming(denied) == [1] * 7
    assert not open_doubts(denied, results(denied)) and "returns to the old level" in notes(denied)[0]
    later = county(np.r_[flow, 1.5 * steady(1, 7)], changes=denied.node("plant").changes)
    assert len(open_doubts(later, results(later))) == 1


def test_a_shutdown_and_its_restart_are_data_and_are_named(flow):
    flow[100:135] = 0
    result = screened(county(flow))[0]
    assert noticed(county(flow)) == [("stop", 100), ("restart", 135)]
    assert np.flatnonzero(np.isnan(result.measured)).tolist() == [100] and (result.scored == flow).all()


def test_a_confirmed_stop_holds_until_the_announced_restart(flow):
    flow[-4:] = 0
    assert county(flow).as_of == day(-1) and "unconfirmed" in notes(county(flow))[0]
    shut = answer(county(flow), True)
    assert coming(shut) == [0] * 7
    restart = ChangeDecision(kind="restart", day=day(DAYS + 3))
    for changes in ([*shut.node("plant").changes, restart], [restart]):
        assert coming(county(flow, changes=changes)) == [0, 0, 0, 1, 1, 1, 1]


def test_a_denied_stop_is_a_dead_meter(flow):
    flow[-4:] = 0
    project = answer(county(flow), False)
    result = screened(project)[0]
    assert np.isnan([result.measured[-4:], result.scored[-4:]]).all() and result.origin == DAYS - 1
    assert not open_doubts(project, results(project)) and "failed meter" in notes(project)[0]


def test_an_announced_stop_is_forecast_until_the_readings_say_otherwise(flow):
    def announced(stop, restart):
        days = {"stop": stop, "restart": restart}
        return county(flow, changes=[ChangeDecision(kind=kind, day=day(at)) for kind, at in days.items()])

    assert coming(announced(DAYS + 2, DAYS + 4)) == [1, 1, 0, 0, 1, 1, 1]
    assert "no discharge is forecast for 09-19 (Sun) ~ 09-20 (Mon)" in notes(announced(DAYS + 2, DAYS + 4))[0]
    overdue = announced(DAYS - 5, DAYS + 20)
    assert coming(overdue) == [1] * 7 and "is still discharging" in notes(overdue)[0]


def padded(flow, last_flow, last_zero):
    """Days count from 1 September."""
    first = (date(2021, 9, 1) - START).days
    return np.r_[flow, steady(5, 60)][: first + last_zero] * (
        np.arange(first + last_zero) < first + last_flow
    )


@pytest.mark.parametrize(
    ("own", "other", "last_day"),
    [
        ((16, 30), None, 16),  # A monthly sheet, filled in up to the 16th.
        ((16, 30), (16, 30), 16),
        ((16, 19), (16, 19), 16),  # A weekly sheet: no two plants stop on one day.
        ((12, 30), (16, 30), 12),  # Four days behind the other.
        ((5, 30), (16, 30), 16),  # Standing since the 6th.
        ((16, 30), (33, 33), 16),  # Its own sheet has not been sent again.
        ((16, 26), None, 26),
        ((16, 30), (30, 30), 30),
        ((16, 33), (30, 30), 33),
    ],
)
def test_zeros_are_data_unless_they_only_fill_a_sheet(flow, own, other, last_day):
    project = county(padded(flow, *own), neighbours=[padded(flow, *other)] if other else [])
    end = after(date(2021, 8, 31), last_day)
    assert cases(project)["plant"].record.series.end == end
    assert measured(project.node("plant"), results(project)).trimmed().end == end


def test_zeros_from_the_day_of_import_on_mark_a_sheet_and_an_entered_shutdown_overrules_it(flow):
    stop = ChangeDecision(kind="stop", day=date(2021, 9, 17))
    assert county(padded(flow, 16, 30), changes=[stop]).as_of == date(2021, 9, 30)
    imports = [Import(file="week.xlsx", digest="", made=datetime(2021, 9, 20))]
    assert county(padded(flow, 16, 26)).but(imports=imports).as_of == date(2021, 9, 16)
    assert county(padded(flow, 16, 26), changes=[stop]).but(imports=imports).as_of == date(2021, 9, 19)
