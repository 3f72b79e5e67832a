"""`auto`'s three members as they stood over one stretch of origins."""

import numpy as np

from wcdesk.analysis.return_flow.forecasters.auto.members import MedianRegression, Trees
from wcdesk.analysis.return_flow.forecasters.auto.parts import Parts, Question
from wcdesk.analysis.return_flow.forecasters.contract import Outlook
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.value import Floats, Ints

RELEARNINGS = 3
MEMORY_HALF_LIFE = 1000


class _Learners:
    """The trees are learned at the first of `starts`; the cheap regression is relearned at each."""

    def __init__(self, asked: Question, outcome: Floats, starts: Ints) -> None:
        self.starts = starts
        misses = outcome - asked.local

        def lessons(features: Floats, today: int) -> tuple[Floats, Floats, Floats]:
            past = asked.origins < today
            known = (asked.targets[past] <= today) & ~np.isnan(misses[past])
            weights = known * 0.5 ** ((today - asked.origins[past, None]) / MEMORY_HALF_LIFE)
            return features[: past.sum()], np.where(known, misses[past], 0), weights

        self.regressions = [MedianRegression(*lessons(asked.features, today)) for today in starts]
        self.trees = Trees(*lessons(self._tree_features(asked), starts[0]))

    def _tree_features(self, asked: Question) -> Floats:
        hint = self.regressions[0].predict(asked.features)
        leads = asked.targets - asked.origins[:, None]
        return np.dstack([asked.features, leads, asked.targets % SEASON, hint, asked.local + hint])

    def forecast(self, asked: Question) -> Floats:
        latest = np.searchsorted(self.starts, asked.origins, side="right") - 1
        regressed = np.array([model.predict(asked.features) for model in self.regressions])
        boosted = self.trees.predict(self._tree_features(asked))
        return asked.local + np.array([0 * boosted, regressed[latest, np.arange(len(latest))], boosted])


class Stage:
    def __init__(self, parts: Parts, end: int, rain_known: bool) -> None:
        """It answers for the origins from `parts.days` - 1 up to `end`, exclusive."""
        self.parts, history = parts, parts.history
        starts = np.unique(np.linspace(parts.days - 1, end, RELEARNINGS, endpoint=False).astype(int))
        origins = np.arange(SEASON, starts[-1])
        asked = parts.question(history.backtest_outlook(origins, rain_known))
        outcome = history.ahead(parts.signals.outcome, origins)
        # The extra leads of a late plant are learned apart, so that being late changes no other forecast.
        self.spans = [slice(history.horizon)] + [slice(history.horizon, None)] * (history.late > 0)
        self.learners = [_Learners(asked.leads(span), outcome[:, span], starts) for span in self.spans]

    def forecast(self, outlook: Outlook) -> Floats:
        """Log flow by members, origins and leads, within what the plant has been seen to carry."""
        asked, signals = self.parts.question(outlook), self.parts.signals
        pairs = zip(self.learners, self.spans, strict=True)
        members = np.dstack([learners.forecast(asked.leads(span)) for learners, span in pairs])
        return np.clip(members, signals.floor[asked.origins, None], signals.ceiling[asked.origins, None])
