from datetime import date

import numpy as np
import pytest

from wcdesk.analysis.return_flow.simulation import START, simulate
from wcdesk.analysis.work import Work
from wcdesk.model.node import Node, Record
from wcdesk.model.project import Project, ProjectFile
from wcdesk.model.series import DailySeries, after
from wcdesk.reports.document.blocks import Table, Text
from wcdesk.reports.summary.exports import monthly_volumes, yearly_outlook
from wcdesk.reports.summary.report import Selection, Summary

DAYS = 486
"""To the end of April 2021."""


def node(name, values, first=0, role="discharge", **more):
    return Node(name=name, role=role, raw=DailySeries(start=after(START, first), values=values), **more)


def summary_of(*nodes):
    return Summary.of(ProjectFile(project=Project(nodes=nodes)), Work())


def test_groups_add_up_and_a_change_covers_the_same_plants():
    flow = np.where(np.arange(DAYS) < 366, 100, 110) + np.arange(DAYS) % 2
    influent = {"influent": Record(raw=DailySeries(start=START, values=flow + 5))}
    summary = summary_of(
        node("A", flow, group="East", others=influent),
        node("B", 2 * flow, group="East"),
        node("New", flow[-30:], DAYS - 30),
    )
    blocks = summary.section("month", Selection())
    table = next(block for block in blocks if isinstance(block, Table))
    assert [row[:4] for row in table.rows] == [
        ["Total", 13_260, 9_045, None],
        ["East subtotal", 9_945, 9_045, "up 10.0%"],
        ["A", 3_315, 3_015, "up 10.0%"],
        ["B", 6_630, 6_030, "up 10.0%"],
        ["Ungrouped subtotal", 3_315, None, None],
        ["New", 3_315, None, None],
    ]
    text = "\n".join(block.text for block in blocks if isinstance(block, Text))
    assert "13,260 ㎥, up 10.0% on last year (comparing the 2 point(s)" in text
    assert "not recorded at 2 of the plants" in text and "first day on record: New 2021-04-01" in text


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_records_all_get_their_months():
    county, day = simulate(1, DAYS), np.arange(DAYS)
    flow = county.truth[0].dry_flow + county.truth[0].rain_flow
    records = {
        "one day": (flow[:1], DAYS - 1),
        "zeros": (0 * flow, 0),
        "constant": (np.full(DAYS, 50.0), 0),
        "batches": (3 * flow * (day % 3 == 0), 0),
        "monthly samples": (np.where(day % 30 == 0, flow, np.nan), 0),
        "long gap": (np.where((day > 40) & (day < 440), np.nan, flow), 0),
        "stood still": (flow * (day < 350), 0),
        "closed": (flow[:100], 0),
    }
    laboratory = {"influent": Record(raw=DailySeries(start=START, values=flow))}
    summary = summary_of(
        *(node(name, values, first, capacity=7000) for name, (values, first) in records.items()),
        node("negative", -flow),
        node("blank", []),
        node("later supply", flow, DAYS + 5, "supply"),
        node("gauge", np.where((day > 200) & (day < 210), np.nan, county.rain), role="rain"),
        Node(name="laboratory", role="station", others=laboratory),
    )
    assert summary.ledger.span.last == date(2021, 4, 30)
    assert summary.report(Selection(quantity="influent")) and summary.document("handover", Selection())
    months = monthly_volumes(summary.outlook)
    assert (months[["volume", "lower80", "upper80"]] >= 0).all(axis=None)
    assert set(months.node) == {*records, "laboratory Sewage influent"}
    years = yearly_outlook(summary.outlook).query("year == 2022 and weather == 'any'")
    daily = years.set_index("node").volume / 365
    assert daily[["zeros", "stood still", "closed"]].tolist() == [0, 0, 0]
    assert daily[["batches", "monthly samples", "long gap"]].tolist() == pytest.approx(
        [flow.mean()] * 3, rel=0.1
    )


def test_a_part_of_last_years_period_is_not_set_beside_the_whole_of_this_years():
    blocks = summary_of(node("A", 100 + np.arange(DAYS - 60) % 2, first=60)).section("month", Selection())
    (row,) = next(block for block in blocks if isinstance(block, Table)).rows
    assert row[1:7] == [3015, 3015, "no change", 12_060, None, None]
