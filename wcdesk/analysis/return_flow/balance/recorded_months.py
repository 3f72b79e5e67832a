"""A point's days for the monthly analysis, so that a month has the same volume there as in the summary."""

import numpy as np

from wcdesk.analysis.resampling import MIN_COVERAGE
from wcdesk.analysis.return_flow.balance.flows import known_values, own_flow
from wcdesk.analysis.return_flow.balance.periods import month_numbers
from wcdesk.analysis.return_flow.measured import measured
from wcdesk.analysis.stats.means import means_by
from wcdesk.model.node import Node
from wcdesk.model.results import NodeResults, screening_of
from wcdesk.model.series import DailySeries


def days_of_recorded_months(node: Node, results: NodeResults) -> DailySeries:
    """A month that was nearly all read has its gaps estimated. Any other keeps them."""
    quality = screening_of(node, results)
    if not len(known := known_values(measured(node, results), quality).trimmed()):
        return known
    read, months = ~np.isnan(known.values), month_numbers(known.days) - month_numbers(known.days)[0]
    recorded = means_by(months, read.astype(float))[months] >= MIN_COVERAGE["month"]
    completed = own_flow(node, known.days, known.values, read, quality).values
    return known.but(values=np.where(recorded, completed, known.values))
