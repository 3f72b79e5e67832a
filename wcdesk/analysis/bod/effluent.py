"""Each effluent result against its limit, with removal rates and trends."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from wcdesk.analysis.bod.log import EFFLUENT, INFLUENT, PlantLog
from wcdesk.model.series import DailySeries, after
from wcdesk.model.value import Floats

NEAR = 0.8  # Of the limit.
REVIEW_DAYS = 30
TREND_WEEKS, MIN_TREND_WEEKS = 13, 8
TWO_SIDED_1_PERCENT = 2.576  # Strict, as one week resembles the next and several results are tested.
Status = Literal["over", "near", "within", "no_limit"]
Trend = Literal["rising", "falling", "none", "too_few"]


@dataclass(frozen=True)
class EffluentResults:
    key: str
    effluent: DailySeries
    influent: DailySeries
    limit: float | None

    def since(self, start: date) -> Floats:
        return self.effluent.window(start, (self.effluent.end - start).days + 1)

    def status(self, value: float) -> Status:
        if self.limit is None:
            return "no_limit"
        return "over" if value > self.limit else "near" if round(value / self.limit, 9) >= NEAR else "within"

    def highest(self, start: date) -> float | None:
        return float(np.nanmax(values)) if len(values := self.since(start)) else None

    def status_since(self, start: date) -> Status | None:
        return None if (highest := self.highest(start)) is None else self.status(highest)

    def removal(self, start: date, days: int) -> float | None:
        """In percent of the concentration, from the means over the days that have both samples."""
        before, behind = self.influent.window(start, days), self.effluent.window(start, days)
        paired = ~np.isnan(before + behind)
        return 100 * (1 - behind[paired].sum() / before[paired].sum()) if before[paired].any() else None

    @property
    def trend(self) -> Trend:
        """The Mann-Kendall test on the means of the last weeks that have a result, within a year."""
        weeks = self.since(after(self.effluent.end, 1 - 52 * 7)).reshape(52, 7)
        means = np.nanmean(weeks[~np.isnan(weeks).all(axis=1)], axis=1)[-TREND_WEEKS:]
        if (count := len(means)) < MIN_TREND_WEEKS:
            return "too_few"
        statistic = np.triu(np.sign(np.round(means - means[:, None], 9))).sum()
        deviation = np.sqrt(count * (count - 1) * (2 * count + 5) / 18)
        if abs(statistic) - 1 < TWO_SIDED_1_PERCENT * deviation:
            return "none"
        return "rising" if statistic > 0 else "falling"


def effluent_results(log: PlantLog, until: date | None = None) -> list[EffluentResults]:
    found = []
    for key in log.effluents:
        effluent = log.valid(key).until(until or date.max).trimmed()
        influent = log.valid(key.replace(EFFLUENT, INFLUENT)) if key.startswith(EFFLUENT) else DailySeries()
        if len(effluent):
            found.append(EffluentResults(key, effluent, influent, log.settings.limits.get(key)))
    return found
