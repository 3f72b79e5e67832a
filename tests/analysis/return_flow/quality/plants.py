"""A small county whose every value the test has set."""

from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.case import cases
from wcdesk.analysis.return_flow.quality.records import judge_record
from wcdesk.analysis.return_flow.quality.screening import quality_of, screen
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.forecast import NodeResult

DAYS = 200
START = date(2021, 3, 1)
"""A Monday. The last day is 16 September."""
WEEKDAY = np.arange(DAYS) % 7


def steady(seed=0, days=DAYS):
    return 5000 + np.random.default_rng(seed).uniform(-100, 100, days)


def day(number):
    return after(START, number % DAYS if number < 0 else number)


def node(name, role, values):
    return Node(id=name, name=name, role=role, raw=DailySeries(start=START, values=values))


def county(flow, rain=None, neighbours=(), **fields):
    nodes = [node("plant", "discharge", flow).but(**fields)]
    nodes += [node(f"other{number}", "discharge", other) for number, other in enumerate(neighbours)]
    return Project(nodes=nodes if rain is None else [*nodes, node("gauge", "rain", rain)])


def screened(project):
    """What the forecasters get, and what people are shown."""
    case = cases(project)["plant"]
    judged = judge_record(case)
    result = screen(judged, int(0.7 * len(case.record.series)), project.settings.replace_all_flags)
    return result, quality_of(judged, result)


def results(project):
    return {"plant": NodeResult(quality=screened(project)[1])}


def outcomes(project):
    return {(flag.day - START).days: flag.outcome for flag in screened(project)[1].flags}
