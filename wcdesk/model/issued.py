"""A forecast as it was issued, frozen with its assumptions."""

from datetime import date

from wcdesk.model.office import Office
from wcdesk.model.settings import Assumptions, Settings
from wcdesk.model.studies.forecast import ForecastDay
from wcdesk.model.value import Value


class IssuedPlant(Value):
    id: str
    name: str
    cutoff: date
    model: str
    days: tuple[ForecastDay, ...]
    backtest_wmape: float | None
    """The error to expect over these days' leads, in percent."""


class Issue(Value):
    issued_on: date
    as_of: date
    plants: tuple[IssuedPlant, ...]
    total: tuple[ForecastDay, ...]
    assumptions: Assumptions
    settings: Settings
    office: Office
    flagged: dict[str, tuple[date, ...]] = {}
    """By node id, the days then flagged, so that the next run shows only the new ones."""
    report: str = ""
    """The whole report as it read that day, packed by `reports.frozen`."""
