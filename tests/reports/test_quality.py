from datetime import date

from wcdesk.analysis.return_flow.quality.doubts import Review
from wcdesk.model.node import Node
from wcdesk.model.studies.forecast import NodeResult
from wcdesk.model.studies.quality import Fill, Gaps, Quality
from wcdesk.reports.return_flow.quality import fills_table


def test_filled_days_are_counted_by_method():
    fills = [
        Fill(day=date(2024, 1, day), value=1, method=m) for day, m in enumerate(["arima", "arima", "last"], 1)
    ]
    quality = Quality(gaps=Gaps(count=3, share=1, longest=2), fills=fills)
    node = Node(name="north", role="discharge")
    assert fills_table([Review.of(node, {node.id: NodeResult(inputs="", quality=quality)})]).rows == [
        ["north", 0, 2, 1, 0]
    ]
