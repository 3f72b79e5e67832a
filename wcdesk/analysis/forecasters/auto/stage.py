"""`auto`'s three members as they stood over one stretch of origins."""

import numpy as np

from wcdesk.analysis.forecasters.auto.members import MedianRegression, Trees
from wcdesk.analysis.forecasters.auto.parts import Parts, Question
from wcdesk.analysis.forecasters.contract import Outlook
from wcdesk.model.diagnostics import SEASON
from wcdesk.model.value import Floats, Ints

RELEARNINGS = 3
MEMORY_HALF_LIFE = 1000


class Stage:
    """Parts and trees are learned at its first origin; the cheap regression is relearned on the way."""

    def __init__(self, parts: Parts, end: int, rain_known: bool) -> None:
        """It answers for the origins from `parts.days` - 1 up to `end`, exclusive."""
        self.parts, history = parts, parts.history
        self.starts = np.unique(np.linspace(parts.days - 1, end, RELEARNINGS, endpoint=False).astype(int))
        origins = np.arange(SEASON, self.starts[-1])
        asked = parts.question((history.outlook_with_rain if rain_known else history.outlook)(origins))
        outcome = np.where(np.isnan(history.measured), np.nan, parts.signals.log_flow)
        misses = history.ahead(outcome, origins) - asked.local

        def lessons(features: Floats, today: int) -> tuple[Floats, Floats, Floats]:
            known = (history.targets(origins) <= today) & ~np.isnan(misses)
            weights = known * 0.5 ** ((today - origins[:, None]) / MEMORY_HALF_LIFE)
            return tuple(part[: today - SEASON] for part in (features, np.where(known, misses, 0), weights))  # type: ignore[return-value]

        self.regressions = [MedianRegression(*lessons(asked.features, today)) for today in self.starts]
        self.trees = Trees(*lessons(self._tree_features(asked, origins), self.starts[0]))

    def _tree_features(self, asked: Question, origins: Ints) -> Floats:
        targets = self.parts.history.targets(origins)
        hint = self.regressions[0].predict(asked.features)
        weekday = self.parts.history.calendar.weekday[targets]
        return np.dstack([asked.features, targets - origins[:, None], weekday, hint, asked.local + hint])

    def forecast(self, outlook: Outlook) -> Floats:
        """Log flow by members, origins and leads, within what the plant has been seen to carry."""
        origins, signals = outlook.origins, self.parts.signals
        asked = self.parts.question(outlook)
        latest = np.searchsorted(self.starts, origins, side="right") - 1
        regressed = np.array([model.predict(asked.features) for model in self.regressions])
        boosted = self.trees.predict(self._tree_features(asked, origins))
        members = asked.local + np.array([0 * boosted, regressed[latest, np.arange(len(origins))], boosted])
        return np.clip(members, signals.floor[origins, None], signals.ceiling[origins, None])
