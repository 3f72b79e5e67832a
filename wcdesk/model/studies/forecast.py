"""What a study found for one node: scores, forecasts and what the ranges need."""

from datetime import date
from typing import Literal

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem
from wcdesk.model.series import DailySeries, after
from wcdesk.model.staleness import Result
from wcdesk.model.studies.diagnostics import Diagnostics, Lag
from wcdesk.model.studies.quality import Quality
from wcdesk.model.value import Numbers, Value, rounded

Verdict = Literal["usable", "trend", "unusable"]
VERDICT_NAMES: dict[Verdict, str] = {
    "usable": N_("Usable"),
    "trend": N_("Trend only"),
    "unusable": N_("Unusable"),
}
CRITERIA_NAMES: dict[Verdict, str] = {"usable": N_("Meets"), "trend": N_("Nearly"), "unusable": N_("Misses")}
"""For the model comparison, so that its verdicts are not taken for a forecast's grade."""
ScenarioKind = Literal["expected", "dry", "what_if"]
SCENARIO_NAMES: dict[ScenarioKind, str] = {
    "expected": N_("Expected"),
    "dry": N_("If it stays dry"),
    "what_if": N_("With the supply change"),
}
BOUNDS = {"lower80": 0.1, "upper80": 0.9, "lower95": 0.025, "upper95": 0.975}
SAVED_ORIGINS = 90
STORM_RAINS = (0, 5, 10, 20, 30, 50, 80, 120, 200)


class Score(Value):
    """One forecaster at one lead over the scored days. None is undefined, and `why` says why."""

    lead: int
    days: int
    kge: float | None = None
    nrmse: float | None = None
    wmape: float | None = None
    bias: float | None = None
    skill: float | None = None
    """Percent less absolute error than persistence. WMAPE, bias and coverage are in percent too."""
    coverage80: float | None = None
    coverage95: float | None = None
    why: Problem | None = None
    verdict: Verdict = "unusable"
    """By the paper's criteria."""
    grade: Verdict = "unusable"
    """By the errors alone: the KGE condition becomes "no worse than persistence"."""


class Backtest(Value):
    first_origin: date
    forecast: Numbers
    """Origins by leads. Row i, column h is for the day `first_origin` + i + h + 1."""
    expected: Numbers | None = None
    bounds: Numbers | None = None
    """`BOUNDS` by origins by leads."""
    saved_day_ahead: DailySeries | None = None
    """Lead 1 over the whole test, once the rest has been cut short."""

    @property
    def day_ahead(self) -> DailySeries:
        """By the day that was forecast."""
        if self.saved_day_ahead is not None:
            return self.saved_day_ahead
        return DailySeries(start=after(self.first_origin, 1), values=rounded(self.forecast[..., :1].ravel()))

    def recent(self) -> "Backtest":
        """The part that a project file keeps."""
        dropped = max(len(self.forecast) - SAVED_ORIGINS, 0)
        return Backtest(
            first_origin=after(self.first_origin, dropped),
            forecast=rounded(self.forecast[dropped:]),
            saved_day_ahead=self.day_ahead if dropped else self.saved_day_ahead,
        )


class ForecastDay(Value):
    day: date
    lead: int
    """Days since the plant's own cut-off."""
    value: float
    """The median: as likely to be passed as not."""
    expected: float
    """The mean of the day's outcomes, which storms lift above the median. Sums and averages use this."""
    lower80: float
    upper80: float
    lower95: float
    upper95: float


class Reason(Value):
    """Why one day's forecast is what it is. The parts are in m3/d and add up to `expected`."""

    usual: float
    """The recent dry-weather level."""
    calendar: float
    rain: float
    supply: float
    other: float
    """The latest days' departure from the usual level, and the season."""


class Scenario(Value):
    days: tuple[ForecastDay, ...]
    samples: Numbers
    """Possible outcomes by days. A row is one story of all days and all plants, so rows add up."""


class Term(Value):
    """A coefficient or an importance. `name` is an English message that may use `{node}` and `{lag}`."""

    name: str
    node: str = ""
    """The input's id, to be shown by its name."""
    lag: int = 0
    value: float


class Insight(Value):
    """What a forecaster learned, as far as its kind can say."""

    coefficients: tuple[Term, ...] = ()
    importances: tuple[Term, ...] = ()
    """Shares that add up to 1."""
    impulses: dict[str, tuple[float, ...]] = {}
    """By input node id: the discharge that one more unit brings on days 0, 1, 2 and so on."""


class ModelResult(Value):
    scores: tuple[Score, ...]
    """From lead 1 on."""
    ljung_box_p: float | None
    jarque_bera_p: float | None
    """Both of the errors at lead 1."""
    backtest: Backtest
    forecast: tuple[ForecastDay, ...] = ()
    """With the coming rain unknown. Empty for a plant that is too late or a model the weekly run skips."""
    insight: Insight = Insight()


class PlantStudy(Value):
    """The comparison and the forecast of one discharge point."""

    last_training_day: date
    cutoff: date
    """The plant's last day with a trustworthy value."""
    as_of: date
    """The forecast is for the days after it."""
    compared_to: date
    """The cut-off at the last full comparison."""
    reused: bool = False
    """The orders, lags and comparison come from other data than today's."""
    setup: str = ""
    """Fingerprint of the settings and input nodes under which they were chosen."""
    observed_rain: bool
    lags: tuple[Lag, ...]
    models: dict[str, ModelResult]
    primary: str | None
    secondary: str | None
    leading: str
    """The forecaster behind `scenarios`: the pinned one, else `auto`."""
    scenarios: dict[ScenarioKind, Scenario] = {}
    """Empty when the plant is more than `MAX_DAYS_LATE` behind."""
    reasons: tuple[Reason, ...] = ()
    """One for each day of the expected scenario."""
    storm_peaks: tuple[float, ...] = ()
    """The peak flow if each of `STORM_RAINS` (mm) fell on the first forecast day. Empty with no gauge."""


class NodeResult(Result):
    assumptions: str = ""
    """Fingerprint of the rain outlook, what-if and pinned forecaster behind it."""
    quality: Quality | None = None
    diagnostics: Diagnostics | None = None
    study: PlantStudy | None = None
    notes: tuple[Problem, ...] = ()
    failure: Problem | None = None
    """Why this node has no study. The other nodes go on."""

    def problems(self, name: str) -> list[Problem]:
        """The failure and the notes, under the node's present name."""
        return [found.at(node=name) for found in (self.failure, *self.notes) if found]

    def for_saving(self) -> "NodeResult":
        """Without the full backtest, which for a province is millions of rows."""
        if self.study is None:
            return self
        models = {name: m.but(backtest=m.backtest.recent()) for name, m in self.study.models.items()}
        return self.but(study=self.study.but(models=models))
