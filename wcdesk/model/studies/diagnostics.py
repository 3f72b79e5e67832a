"""The time-series character of a record, from its training days."""

from datetime import date
from typing import NamedTuple

from wcdesk.model.value import Numbers, Value

SEASON = 7
MIN_TRAINING_DAYS = 120
"""With a usable value, for whatever is fitted to one record alone."""
SIGNIFICANCE = 0.05


class Order(NamedTuple):
    """A SARIMA order with a weekly season."""

    p: int
    d: int
    q: int
    P: int = 0
    D: int = 0
    Q: int = 0

    def __str__(self) -> str:
        season = f"({self.P},{self.D},{self.Q},{SEASON})" if any(self[3:]) else ""
        return f"({self.p},{self.d},{self.q}){season}"


class Stationarity(Value):
    """Both tests after `d` differences. KPSS p-values are clipped to 0.01-0.10."""

    d: int
    adf: float
    adf_p: float
    kpss: float
    kpss_p: float

    @property
    def stationary(self) -> bool:
        return self.adf_p < SIGNIFICANCE <= self.kpss_p


class OrderFit(Value):
    order: Order
    aic: float
    ljung_box_p: float | None
    skewness: float | None
    kurtosis: float | None


class Decomposition(Value):
    """STL of the last training year. The three parts add up to the corrected record."""

    start: date
    trend: Numbers
    weekly: Numbers
    remainder: Numbers


class Diagnostics(Value):
    days: int
    stationarity: tuple[Stationarity, ...]
    acf: Numbers
    pacf: Numbers
    """Both from lag 0, of the record after `order.d` differences."""
    decomposition: Decomposition
    candidates: tuple[OrderFit, ...]
    """By AIC; all have the same differencing."""
    order: Order


class Lag(Value):
    """How one supply point leads one discharge point."""

    supply: str
    raw: Numbers
    prewhitened: Numbers
    """Cross-correlations at lags 0 to `MAX_LAG`."""
    limit: float
    """The prewhitened correlation that is significant, allowing for the number of lags tried."""
    best: int
    p_value: float
    """Of the best lag, with the same allowance."""
    chosen: int | None
    """The lag in use: the user's, else the best if significant. None leaves this supply out."""

    @property
    def found(self) -> int | None:
        return self.best if self.p_value < SIGNIFICANCE else None
