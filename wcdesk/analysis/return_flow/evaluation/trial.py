"""One forecaster put through the backtest."""

from functools import cached_property

import numpy as np

from wcdesk.analysis.return_flow.diagnostics.residuals import jarque_bera_p, ljung_box_p
from wcdesk.analysis.return_flow.evaluation.ranges import Ranges
from wcdesk.analysis.return_flow.evaluation.scores import judged, score
from wcdesk.analysis.return_flow.forecasters.baselines import Persistence
from wcdesk.analysis.return_flow.forecasters.contract import Forecaster, History
from wcdesk.model.settings import Thresholds
from wcdesk.model.studies.forecast import Score
from wcdesk.model.value import Floats

SEED_DAYS = 120


class Trial:
    """Every day from the last training day on is an origin."""

    def __init__(
        self, history: History, forecaster: Forecaster, limits: Thresholds, rain_known: bool
    ) -> None:
        self.history, self.limits = history, limits
        last_training_day = history.training - 1
        origins = np.arange(max(last_training_day - SEED_DAYS, history.training * 3 // 5), len(history.flow))
        outlook = history.backtest_outlook(origins, rain_known)
        # The first ranges need errors too. On days the forecaster has learned, persistence stands in.
        persistence = Persistence(history).forecast(outlook)
        forecast, own = persistence.copy(), origins >= forecaster.first_origin
        forecast[own] = forecaster.forecast(outlook.rows(own))
        if not np.isfinite(forecast).all():
            raise ArithmeticError("a forecast is not a number")
        self.ranges = Ranges(history, outlook, forecast)
        scored = origins >= last_training_day
        self._outlook, self.forecast, self._persistence = (
            outlook.rows(scored),
            forecast[scored],
            persistence[scored],
        )
        self._observed = history.ahead(history.measured, origins[scored])

    @cached_property
    def bounds(self) -> Floats:
        return self.ranges.bounds(self._outlook, self.forecast)

    @cached_property
    def scores(self) -> tuple[Score, ...]:
        by_lead = zip(
            self._observed.T,
            self.forecast.T,
            self.bounds.transpose(2, 0, 1),
            self._persistence.T,
            strict=True,
        )
        return tuple(judged(score(lead, *columns), self.limits) for lead, columns in enumerate(by_lead, 1))

    def residual_tests(self) -> dict[str, float | None]:
        """At lead 1 only: errors further ahead overlap, so they are correlated by construction."""
        errors = self.forecast[:, 0] - self._observed[:, 0]
        return {"ljung_box_p": ljung_box_p(errors), "jarque_bera_p": jarque_bera_p(errors)}
