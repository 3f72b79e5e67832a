from datetime import date

import numpy as np
import pytest

from wcdesk.analysis.monthly.records import monthly_volumes
from wcdesk.analysis.return_flow.balance.ledger import ledger_of
from wcdesk.analysis.return_flow.balance.recorded_months import days_of_recorded_months
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries


def test_a_month_with_a_few_gaps_has_the_summarys_volume_and_one_with_many_has_none():
    values = 1000 + 20.0 * np.arange(91)
    values[25:30] = values[40:55] = np.nan
    node = Node(name="A", role="discharge", raw=DailySeries(start=date(2024, 4, 1), values=values))
    volumes = monthly_volumes(days_of_recorded_months(node, {}))[1]
    assert volumes[0] == pytest.approx(ledger_of(Project(nodes=[node]), {}).plants[0].values[:30].sum())
    assert np.isnan(volumes[1])
