from datetime import date

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wcdesk.model.node import Correction, Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries, after
from wcdesk.model.studies.bod import BodStudy
from wcdesk.model.studies.maps import KRIGED_ID

START = date(2024, 2, 27)
readings = st.none() | st.floats(-1e6, 1e6)


@given(st.lists(readings, max_size=9), st.dictionaries(st.integers(-5, 15), readings))
def test_corrections_lie_over_the_raw_values_like_a_dictionary(values, changes):
    raw = DailySeries(start=START, values=values)
    corrections = [
        Correction(day=after(START, day), kind="typed", old=None, new=new) for day, new in changes.items()
    ]
    node = Node(name="a", role="discharge", raw=raw, corrections=corrections)
    expected = dict(enumerate(values)) | changes
    assert [node.series.on(after(START, day)) for day in range(-6, 17)] == [
        expected.get(day) for day in range(-6, 17)
    ]
    assert node.raw == DailySeries(start=START, values=values)


def test_the_badge_needs_four_years_and_700_cubic_metres():
    def badge(days, flow):
        return Project().fully_gauged(
            Node(name="a", role="discharge", raw=DailySeries(values=np.full(days, flow)))
        )

    assert [badge(1461, 700), badge(1400, 700), badge(1461, 699)] == [True, False, False]
    assert not badge(1461, np.r_[np.full(1460, 90.0), 5e6])


def test_a_deleted_plant_takes_its_kriged_gauge_and_laboratory_settings_along():
    nodes = [Node(id="a", name="a", role="discharge"), Node(id=KRIGED_ID + "a", name="rain", role="rain")]
    project = Project(nodes=nodes, bod=BodStudy().with_settings("a", design_bod=200))
    assert project.without_node("a") == Project()
