"""Each plant's settings for its laboratory results, and what was estimated."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem
from wcdesk.model.series import DailySeries
from wcdesk.model.staleness import Result
from wcdesk.model.value import Numbers, Value

Method = Literal[
    "auto", "recent_mean", "ratio", "stepwise", "pca", "dnn", "stepwise_lags", "pca_lags", "dnn_lags"
]
ESTIMATOR_NAMES: dict[str, str] = {
    "auto": N_("Drift-following (auto)"),
    "recent_mean": N_("Mean of the last two weeks"),
    "ratio": N_("Fixed BOD/COD ratio"),
    "stepwise": N_("Stepwise regression"),
    "pca": N_("Principal components"),
    "dnn": N_("Neural network (DNN)"),
    "stepwise_lags": N_("Stepwise regression, with earlier days"),
    "pca_lags": N_("Principal components, with earlier days"),
    "dnn_lags": N_("Neural network (DNN), with earlier days"),
}
Protocol = Literal["time", "paper"]
PROTOCOL_NAMES: dict[Protocol, str] = {
    "time": N_("In time order, as in daily use"),
    "paper": N_("At random (flatters the methods)"),
}


class BodSettings(Value):
    target: str = "influent_bod"
    """A quantity, like the next three, which `PlantLog` chooses where they are not set."""
    cod: str = ""
    flow: str = ""
    inputs: tuple[str, ...] | None = None
    lab_days: int = Field(default=5, ge=1, le=60)
    """A result is known this many days after its sample."""
    design_bod: float | None = Field(default=None, gt=0)
    design_load: float | None = Field(default=None, gt=0)
    """In kg/d. None takes the design BOD at the plant's capacity."""
    limits: dict[str, Annotated[float, Field(gt=0)]] = {}
    """Of effluent results, by quantity."""
    method: Method = "auto"
    protocol: Protocol = "time"


class BodStudy(Value):
    plants: dict[str, BodSettings] = {}
    """By node id."""

    def settings_of(self, node_id: str) -> BodSettings:
        return self.plants.get(node_id, BodSettings())

    def with_settings(self, node_id: str, **changes: object) -> "BodStudy":
        return self.but(plants=self.plants | {node_id: self.settings_of(node_id).but(**changes)})


class EstimatorScore(Value):
    model: str
    rmse: float
    r2: float | None
    adjusted_r2: float | None
    estimates: Numbers
    """One for each scored sample."""
    terms: tuple[str, ...] = ()
    """The inputs of a regression, or the one that the ratio multiplies."""
    sizes: tuple[float, ...] = ()
    """The ratio; the number of components; or the network's layers, width and epochs."""
    coefficients: tuple[float, ...] = ()
    """A regression's intercept, then the change of BOD for one unit of each term."""
    explained: tuple[float, ...] = ()
    """Each principal component's share of the inputs' variance."""


class BodComparison(Result):
    protocol: Protocol
    days: tuple[date, ...]
    observed: Numbers
    scores: tuple[EstimatorScore, ...]
    problems: tuple[Problem, ...] = ()


class BodSkill(Value):
    """On the scored samples, in mg/L."""

    samples: int
    rmse: float
    recent_rmse: float
    """Of simply taking the mean of the last known results."""
    useful: bool


class BodEstimates(Result):
    """What the chosen method said on each day, from what was known by then. Empty if it was refused."""

    estimate: DailySeries = DailySeries()
    lower: DailySeries = DailySeries()
    upper: DailySeries = DailySeries()
    """The 95% range."""
    used: tuple[str, ...] = ()
    """The inputs, as quantities."""
    scored_from: date | None = None
    skill: BodSkill | None = None
    problems: tuple[Problem, ...] = ()
