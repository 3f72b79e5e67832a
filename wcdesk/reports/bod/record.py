"""The whole record of a plant's influent: series, statistics and correlations."""

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.log import PlantLog
from wcdesk.model.language import _
from wcdesk.model.quantities import quantity_name
from wcdesk.reports.document.blocks import Block, Chart, Column, Line, Table, histogram


def record_blocks(log: PlantLog) -> list[Block]:
    if not len(log.target):
        return []
    sampled = ~np.isnan(log.target.values)
    series = Line(log.target.days[sampled], log.target.values[sampled])
    target, keys = quantity_name(log.settings.target), (log.settings.target, *log.inputs)
    data = pd.DataFrame(
        {quantity_name(k): log.valid(k).window(log.target.start, len(log.target)) for k in keys}
    )
    summary = data.describe().loc[["count", "mean", "std", "min", "50%", "max"]].T
    headings = _("Mean"), _("Standard deviation"), _("Minimum"), _("Median"), _("Maximum")
    columns = [Column(_("Measurement")), Column(_("Samples")), *(Column(heading, 2) for heading in headings)]
    bars = histogram(data[target].dropna().to_numpy(), 20)
    correlations = data.corr()
    # Beyond the columns that fit on a page, the inputs closest to BOD come first.
    closest = set(correlations[target].abs().nlargest(9).index)
    across = [name for name in data if name in closest]
    return [
        Chart(_("Laboratory BOD over the whole record"), [series], y_label="mg/L", height=0.8),
        Table(_("Summary statistics"), columns, list(summary.itertuples())),
        Chart(_("Histogram of laboratory BOD"), [bars], "mg/L", _("Samples"), height=0.7),
        Table(
            _("Pearson correlation"),
            [Column(_("Measurement")), *(Column(name, 2) for name in across)],
            list(correlations[across].itertuples()),
        ),
    ]
