"""Influent samples, the settings for estimating BOD, and what was estimated."""

import re
from datetime import date
from typing import Literal

from pydantic import Field

from wcdesk.model.language import N_
from wcdesk.model.problem import Problem
from wcdesk.model.series import DailySeries
from wcdesk.model.value import Numbers, Value, fingerprint

ESTIMATOR_NAMES = {
    "auto": N_("Drift-following (auto)"),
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
    "paper": N_("The paper's random split (flatters the models)"),
}

BOD = re.compile(r"bod|생물?화학적", re.IGNORECASE)
COD = re.compile(r"cod|(?<![물생])화학적", re.IGNORECASE)
TOC = re.compile(r"toc|유기\s*탄소", re.IGNORECASE)
FLOW = re.compile(r"flow|유량|유입\s*(하수|수)?량|하수량", re.IGNORECASE)
EFFLUENT = re.compile(r"effluent|outflow|overflow|방류|처리수", re.IGNORECASE)


class Measurement(Value):
    name: str
    unit: str = ""
    series: DailySeries = DailySeries()


class BodSettings(Value):
    target: str = ""
    """The laboratory's BOD. Here and below, with no name the measurement is found by its wording."""
    cod: str = ""
    flow: str = ""
    inputs: tuple[str, ...] | None = None
    """None takes every measurement but those named like BOD, which would be just as late."""
    lab_days: int = Field(default=5, ge=1, le=60)
    """A result is known this many days after its sample."""
    design_bod: float | None = Field(default=None, gt=0)
    protocol: Protocol = "time"


class Score(Value):
    model: str
    rmse: float
    r2: float | None
    adjusted_r2: float | None
    estimates: Numbers
    """One for each scored sample."""
    terms: tuple[str, ...] = ()
    """The inputs that stepwise regression kept, or the one that the ratio multiplies."""
    sizes: tuple[float, ...] = ()
    """The ratio; the number of components; or the network's layers, width and epochs."""


class Comparison(Value):
    fingerprint: str
    protocol: Protocol
    days: tuple[date, ...]
    observed: Numbers
    scores: tuple[Score, ...]
    problems: tuple[Problem, ...] = ()


class Estimates(Value):
    """What `auto` said on each day, knowing only what was known on that day."""

    fingerprint: str
    estimate: DailySeries
    lower: DailySeries
    upper: DailySeries
    """The 95% range."""
    inputs: tuple[str, ...]
    scored_from: date
    problems: tuple[Problem, ...] = ()


class BodStudy(Value):
    measurements: tuple[Measurement, ...] = ()
    settings: BodSettings = BodSettings()
    estimates: Estimates | None = None
    comparison: Comparison | None = None

    def _find(self, chosen: str, *wordings: re.Pattern[str]) -> Measurement | None:
        if chosen:
            return next((m for m in self.measurements if m.name == chosen), None)
        influent = [m for m in self.measurements if not EFFLUENT.search(m.name)]
        return next((m for wording in wordings for m in influent if wording.search(m.name)), None)

    @property
    def target(self) -> Measurement | None:
        return self._find(self.settings.target, BOD)

    @property
    def flow(self) -> Measurement | None:
        return self._find(self.settings.flow, FLOW)

    @property
    def cod(self) -> Measurement | None:
        return self.but(measurements=tuple(self.inputs))._find(self.settings.cod, COD, TOC)

    @property
    def inputs(self) -> list[Measurement]:
        chosen, target = self.settings.inputs, self.target
        others = [m for m in self.measurements if m is not target]
        return [m for m in others if (not BOD.search(m.name) if chosen is None else m.name in chosen)]

    def with_day(self, day: date, typed: dict[str, float | None]) -> "BodStudy":
        """With one day's measurements set or blanked, by name."""
        return self.but(
            measurements=tuple(
                m.but(series=m.series.with_values({day: typed[m.name]}).trimmed()) if m.name in typed else m
                for m in self.measurements
            )
        )

    @property
    def estimates_fingerprint(self) -> str:
        return fingerprint(self.target, self.inputs, self.settings.lab_days)

    @property
    def comparison_fingerprint(self) -> str:
        """Days after the last laboratory result are not scored, so typing today's values changes nothing."""
        target, cod = self.target, self.cod
        scored = [(m.name, m.series.until(target.series.end).trimmed()) for m in self.inputs if target]
        return fingerprint(target, scored, cod and cod.name, self.settings.lab_days, self.settings.protocol)

    @property
    def current_estimates(self) -> Estimates | None:
        found = self.estimates
        return found if found and found.fingerprint == self.estimates_fingerprint else None

    @property
    def current_comparison(self) -> Comparison | None:
        found = self.comparison
        return found if found and found.fingerprint == self.comparison_fingerprint else None
