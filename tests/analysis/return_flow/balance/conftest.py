from datetime import date

import pytest

from wcdesk.analysis.return_flow.balance.ledger import ledger_of
from wcdesk.model.node import Node
from wcdesk.model.project import Project
from wcdesk.model.series import DailySeries


@pytest.fixture(scope="session")
def node():
    def make(role, values, start=date(2021, 1, 1), name="", **more):
        name = name or role
        return Node(id=name, name=name, role=role, raw=DailySeries(start=start, values=values), **more)

    return make


@pytest.fixture(scope="session")
def ledger():
    """Of nodes that have not been screened."""
    return lambda *nodes: ledger_of(Project(nodes=nodes), {})
