"""A forecast as it was made, frozen with its assumptions and, once issued for signing, its report."""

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
    number: int | None = None
    """On its report. A forecast that was never printed or saved has neither, and is kept to be scored."""
    issued_on: date
    as_of: date
    plants: tuple[IssuedPlant, ...]
    total: tuple[ForecastDay, ...]
    assumptions: Assumptions
    settings: Settings
    office: Office
    report: str = ""
    """The whole report as it read that day, packed by `reports.frozen`."""
