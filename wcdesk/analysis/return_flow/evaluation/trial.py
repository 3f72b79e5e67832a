"""One forecaster put through the backtest, and asked for the coming days by the same code."""

from functools import cached_property

import numpy as np

from wcdesk.analysis.return_flow.diagnostics.residuals import jarque_bera_p, ljung_box_p
from wcdesk.analysis.return_flow.evaluation import quantiles
from wcdesk.analysis.return_flow.evaluation.ranges import ErrorRanges
from wcdesk.analysis.return_flow.evaluation.scores import MIN_DAYS, judged, score
from wcdesk.analysis.return_flow.forecasters.baselines import Persistence
from wcdesk.analysis.return_flow.forecasters.contract import Forecaster, History, Outlook, Probabilistic
from wcdesk.model.settings import Thresholds
from wcdesk.model.studies.diagnostics import SEASON
from wcdesk.model.studies.forecast import Score
from wcdesk.model.value import Floats

SEED_DAYS = 120


def _finite(forecast: Floats) -> Floats:
    if not np.isfinite(forecast).all():
        raise ArithmeticError("a forecast is not a number")
    return forecast


class BacktestRun:
    """Every day from the last training day on is an origin."""

    def __init__(
        self, history: History, forecaster: Forecaster, limits: Thresholds, rain_known: bool
    ) -> None:
        self.history, self.limits = history, limits
        # A record of a few weeks has too few later days for a grade, so it is scored from earlier ones too.
        enough = max(len(history.flow) - history.horizon - 2 * MIN_DAYS, SEASON - 1)
        first = min(history.training - 1, enough)
        self._early = history.training - 1 - first
        outlook = history.backtest_outlook(np.arange(first, len(history.flow)), rain_known)
        if isinstance(forecaster, Probabilistic):
            self._quantiles = _finite(forecaster.quantiles(outlook))
        else:
            seeded = history.backtest_outlook(
                np.arange(max(first - SEED_DAYS, 0), len(history.flow)), rain_known
            )
            # The first ranges need errors too. On days the forecaster has learned, persistence stands in.
            forecast, own = Persistence(history).forecast(seeded), seeded.origins >= forecaster.first_origin
            forecast[own] = _finite(forecaster.forecast(seeded.rows(own)))
            self.ranges = ErrorRanges(history, seeded, forecast)
            self._quantiles = self.ranges.quantiles(outlook, forecast[seeded.origins >= first])
        self._persistence = Persistence(history).forecast(outlook)
        self._observed = history.ahead(history.scored, outlook.origins)

    @property
    def quantiles(self) -> Floats:
        """Origins from the last training day on, by leads by levels."""
        return self._quantiles[self._early :]

    @cached_property
    def scores(self) -> tuple[Score, ...]:
        by_lead = zip(
            self._observed.T,
            quantiles.median(self._quantiles).T,
            quantiles.bounds(self._quantiles).transpose(2, 0, 1),
            self._persistence.T,
            strict=True,
        )
        return tuple(judged(score(lead, *columns), self.limits) for lead, columns in enumerate(by_lead, 1))

    def normal_scores(self) -> Floats:
        """Origins by leads: where each outcome lay in its forecast's distribution."""
        return quantiles.normal_scores(self._quantiles, self._observed)

    def residual_tests(self) -> dict[str, float | None]:
        """At lead 1 only: errors further ahead overlap, so they are correlated by construction."""
        errors = quantiles.median(self._quantiles)[:, 0] - self._observed[:, 0]
        return {"ljung_box_p": ljung_box_p(errors), "jarque_bera_p": jarque_bera_p(errors)}


class Candidate:
    """A forecaster with its backtests, each run when first needed."""

    def __init__(self, history: History, forecaster: Forecaster, limits: Thresholds) -> None:
        self.history, self.forecaster, self.limits = history, forecaster, limits
        self._trials: dict[bool, BacktestRun] = {}

    def trial(self, rain_known: bool) -> BacktestRun:
        rain_known = rain_known and self.history.gauged
        if rain_known not in self._trials:
            self._trials[rain_known] = BacktestRun(self.history, self.forecaster, self.limits, rain_known)
        return self._trials[rain_known]

    def expected(self, forecast: Floats) -> Floats:
        """From quantiles. A least-squares forecast is a mean already; its skewed range would inflate it."""
        probabilistic = isinstance(self.forecaster, Probabilistic)
        return quantiles.expected(forecast) if probabilistic else quantiles.median(forecast)

    @cached_property
    def refitted(self) -> Forecaster:
        return self.forecaster.refitted()

    def quantiles(self, outlook: Outlook) -> Floats:
        """For the live forecast. A lead whose rain is given takes the errors of the backtest that knew it."""
        if isinstance(self.refitted, Probabilistic):
            return _finite(self.refitted.quantiles(outlook))
        forecast = _finite(self.refitted.forecast(outlook))
        unknown = self.trial(rain_known=False).ranges.quantiles(outlook, forecast)
        if not outlook.rain_known.any():
            return unknown
        known = self.trial(rain_known=True).ranges.quantiles(outlook, forecast)
        return np.where(outlook.rain_known[..., None], known, unknown)
