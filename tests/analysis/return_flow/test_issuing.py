from datetime import date

import numpy as np
import pytest

from tests.analysis.return_flow.quality.plants import county, day, results, steady
from wcdesk.analysis.return_flow.issuing import TOTAL, Scorer, last_outcomes, standing
from wcdesk.model.issued import Issue, IssuedPlant
from wcdesk.model.node import Correction, Node
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.results import Results
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.forecast import ForecastDay

FIRST = date(2024, 1, 1)


def issue(week, value=100):
    as_of, project = after(FIRST, 7 * week - 1), Project()
    bounds = {"lower80": value - 8, "upper80": value + 8, "lower95": 0, "upper95": 999}
    days = [
        ForecastDay(day=after(as_of, n), lead=n, value=value, expected=value, **bounds) for n in range(1, 8)
    ]
    plant = IssuedPlant(id="a", name="A", cutoff=as_of, model="auto", days=days, backtest_wmape=4)
    given = {name: getattr(project, name) for name in ("assumptions", "settings", "office")}
    return Issue(issued_on=as_of, as_of=as_of, plants=[plant], total=days, **given)


def scorer(values, **more):
    plant = Node(id="a", name="A", role="discharge", raw=DailySeries(start=FIRST, values=values), **more)
    return Scorer(Project(nodes=[plant]), {})


def test_a_forecast_is_scored_on_the_days_measured_so_far():
    did = scorer([95, np.nan, 125]).total(issue(0))
    assert (did.days, did.inside) == (2, 1)
    assert did.wmape == pytest.approx(100 * 30 / 220)


def test_corrections_count_but_estimates_do_not():
    made = [
        Correction(day=FIRST, kind="typed", old=950, new=100),
        Correction(day=after(FIRST, 1), kind="estimate", old=None, new=300),
    ]
    did = scorer([950, np.nan], corrections=made).total(issue(0))
    assert (did.days, did.wmape) == (1, 0)


def test_a_doubtful_value_is_scored_in_the_history_but_does_not_lower_this_weeks_grade():
    flow = steady()
    flow[-3] *= 10
    project = county(flow)
    last = issue(0, 5000)
    days = [each.but(day=day(at - 7)) for at, each in enumerate(last.total)]
    last = last.but(as_of=day(-8), total=days, plants=[last.plants[0].but(id="plant", days=days)])
    assert Scorer(project, results(project)).total(last).wmape > 50
    did = last_outcomes(ProjectFile(project=project, results=Results(nodes=results(project)), issued=[last]))[
        TOTAL
    ]
    assert did.days == 6 and did.wmape < 2


def test_a_deleted_plant_leaves_its_forecast_unscored():
    assert Scorer(Project(), {}).total(issue(0)).wmape is None


def test_the_last_issue_for_the_same_days_stands():
    assert [one.total[0].value for one in standing([issue(1, 5), issue(0, 6), issue(1, 7)])] == [6, 7]


@pytest.mark.parametrize(
    ("values", "drifted"),
    [
        ([115] * 21, True),
        ([102] * 21, False),
        ([115] * 7, False),
        ([100] * 10 + [400, 250, 150] + [100] * 8, False),
    ],
    ids=["a new level", "as usual", "too early to say", "one storm"],
)
def test_drift(values, drifted):
    assert bool(scorer(values).drifts([issue(week) for week in range(3)])) == drifted


@pytest.mark.parametrize(("flow", "drifted"), [(1030, False), (1070, True)])
def test_a_steady_plant_that_is_a_few_percent_off_has_not_drifted(flow, drifted):
    issues = [issue(week, 1000) for week in range(3)]
    issues = [each.but(plants=[each.plants[0].but(backtest_wmape=1)]) for each in issues]
    assert bool(scorer([flow] * 21).drifts(issues)) == drifted


def test_weeks_of_rain_are_not_drift():
    gauge = Node(name="G", role="rain", raw=DailySeries(start=FIRST, values=[20, 0, 0] * 7))
    project = scorer([150] * 21).project.with_node(gauge)
    assert not Scorer(project, {}).drifts([issue(week) for week in range(3)])
