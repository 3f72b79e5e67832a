"""How the signed forecasts did against the truth, over all the weeks."""

from collections.abc import Sequence

import pandas as pd

from benchmarks.year.county import County
from wcdesk.model.issued import Issue


def scores(county: County, issued: Sequence[Issue]) -> pd.DataFrame:
    """In percent, of the plants' days and of the total's. A week's last report counts."""
    rows = []
    for issue in {issue.as_of: issue for issue in issued if issue.number}.values():
        parts = [("Plants", [plant.name], plant.days) for plant in issue.plants]
        for label, names, days in [*parts, ("Total", [plant.name for plant in issue.plants], issue.total)]:
            truth = county.flows.loc[[pd.Timestamp(day.day) for day in days], names].sum(axis=1)
            rows += [{"of": label, "truth": flow, **dict(day)} for day, flow in zip(days, truth, strict=True)]

    def scored(days: pd.DataFrame) -> pd.Series:
        return pd.Series(
            {
                "days": len(days),
                "mean error": 100 * (days.expected - days.truth).abs().sum() / days.truth.sum(),
                "bias": 100 * (days.expected.sum() / days.truth.sum() - 1),
                "in 80% range": 100 * days.truth.between(days.lower80, days.upper80).mean(),
                "in 95% range": 100 * days.truth.between(days.lower95, days.upper95).mean(),
            }
        )

    return pd.DataFrame(rows).groupby("of").apply(scored)
