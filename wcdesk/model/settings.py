"""What the user can set for the study, and what a forecast assumes."""

from datetime import date
from typing import Literal, Self

from pydantic import Field, model_validator

from wcdesk.model.language import N_
from wcdesk.model.series import after
from wcdesk.model.value import Value

PAPER_MODELS = ("tfm", "drm", "gbr", "rf", "ridge")
FORECASTER_NAMES = {
    "auto": N_("Automatic (auto)"),
    "tfm": N_("Transfer function (TFM)"),
    "drm": N_("Dynamic regression (DRM)"),
    "gbr": N_("Gradient boosting (GBR)"),
    "rf": N_("Random forest"),
    "ridge": N_("Ridge regression"),
    "persistence": N_("Same as the last day"),
    "last_week": N_("Same as last week"),
}
WET_DAY_MM = 3.0
RAIN_AFFECTED_DAYS = 2
"""A day is wet from `WET_DAY_MM`, the next two are rain-affected, and the rest are dry."""
MAX_DAYS_LATE = 14
MAX_LAG = 21


class Thresholds(Value):
    """The limits of a verdict. WMAPE and skill are in percent."""

    kge: float = Field(default=0.5, le=1)
    nrmse: float = Field(default=1.0, gt=0)
    wmape: float = Field(default=12.0, gt=0)
    trend_wmape: float = Field(default=20.0, gt=0)
    trend_skill: float = Field(default=10.0, ge=0, le=100)


class Settings(Value):
    horizon: int = Field(default=7, ge=1, le=21)
    as_of: date | None = None
    """Forecast the days after it. None follows the data, as `Project.as_of` says."""
    models: tuple[str, ...] = Field(default=tuple(FORECASTER_NAMES), min_length=1)
    observed_rain: bool = False
    """Let the backtest see the rain that then fell. Every output says so."""
    replace_all_flags: bool = False
    thresholds: Thresholds = Thresholds()
    gauged_years: float = Field(default=4.0, ge=0)
    gauged_flow: float = Field(default=700.0, ge=0)
    country: str = "KR"
    added_holidays: tuple[date, ...] = ()
    removed_holidays: tuple[date, ...] = ()
    instream_target: float | None = Field(default=None, gt=0)
    """In m3/s."""


SETTING_NAMES = {
    "horizon": N_("Days to forecast"),
    "as_of": N_("Forecast the days after"),
    "models": N_("Models compared"),
    "observed_rain": N_("Tell the backtest the rain that then fell (for research)"),
    "replace_all_flags": N_("Replace every flagged value"),
    "gauged_years": N_("Fully gauged: years of record"),
    "gauged_flow": N_("Fully gauged: mean flow (㎥/d)"),
    "country": N_("Calendar (country code)"),
    "added_holidays": N_("Added holidays"),
    "removed_holidays": N_("Removed holidays"),
    "instream_target": N_("Instream flow target (㎥/s)"),
    "kge": N_("Usable: KGE at least"),
    "nrmse": N_("Usable: NRMSE below"),
    "wmape": N_("Usable: average error at most (%)"),
    "trend_wmape": N_("Trend only: average error at most (%)"),
    "trend_skill": N_("Trend only: or skill at least (%)"),
}
"""Of the fields of `Settings` and its `Thresholds`, for the dialog and the workbook."""


class RainDay(Value):
    """One entry of a typed rain outlook. A day with no entry is unknown, which is not dry."""

    day: date
    days: int = Field(default=1, ge=1, le=21)
    """With more than one, the amount is their total."""
    kind: Literal["amount", "range", "probability"]
    value: float = Field(ge=0, le=2000)
    """Millimetres, the low end of a range, or a percentage."""
    high: float | None = Field(default=None, ge=0, le=2000)

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        if self.kind == "range" and (self.high is None or self.high < self.value):
            raise ValueError("a range runs from low to high")
        if self.kind == "probability" and self.value > 100:
            raise ValueError("a probability is at most 100")
        return self

    @property
    def dates(self) -> list[date]:
        return [after(self.day, offset) for offset in range(self.days)]


class WhatIf(Value):
    """One supply point scaled from the first forecast day on; a factor of 0 stops it."""

    supply: str
    factor: float = Field(ge=0, le=10)


class Assumptions(Value):
    rain: tuple[RainDay, ...] = ()
    what_if: WhatIf | None = None
