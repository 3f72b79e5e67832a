"""A plant's measurements as one table, checked, with what was known on each day."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from wcdesk.analysis.bod import late_inputs
from wcdesk.analysis.bod.log import EFFLUENT, INFLUENT, PlantLog
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.quantities import QUANTITIES, quantity_name
from wcdesk.model.value import Floats, Ints

MIN_RESULTS = 40
MIN_VALUES = 15
MAX_INPUTS = 60
TRAINING_SHARE = 0.7
COMPUTED_UNIT = re.compile(r"%|kg|㎏", re.IGNORECASE)
WARM_UP = 10  # Results before the first estimate.
SLIP = 4  # Times the usual high result: more likely a stray digit than sewage.


@dataclass(frozen=True)
class Samples:
    """One row for each day on which anything was measured. NaN is not measured."""

    days: np.ndarray
    bod: Floats
    inputs: Floats
    keys: tuple[str, ...]
    """The quantity of each input."""
    lab_days: int
    problems: tuple[Problem, ...] = ()

    @property
    def known(self) -> Ints:
        """For each row, how many rows from the top are old enough to have their result."""
        return np.searchsorted(self.days, self.days - self.lab_days, side="right")

    @property
    def results(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.bod))

    @property
    def scored(self) -> Ints:
        """The last 30% of the rows that have a result."""
        results = self.results
        return results[int(len(results) * TRAINING_SHARE) :]

    @property
    def training(self) -> Ints:
        """The rows whose result was known on the first scored day."""
        results = self.results
        return results[results < self.known[self.scored[0]]]

    @cached_property
    def credible(self) -> Floats:
        """The results, with a likely typing error cut to the usual high. A lasting rise becomes usual."""
        results = pd.Series(self.bod[self.results])
        high = results.rolling(30, min_periods=MIN_VALUES).quantile(0.9, interpolation="lower").bfill()
        credible = self.bod.copy()
        credible[self.results] = results.mask((results > SLIP * high) & (high > 0), high)
        return credible

    @property
    def floor(self) -> float:
        """Keeps a non-detect finite on the log scale."""
        return 0.05 * float(self.credible[self.training].mean())

    def as_known(self, rows: Ints, running: Floats, before: float) -> Floats:
        """Running figures, given after the result of each of `rows`, as they stood on every day."""
        return np.vstack([np.full(running.shape[1], before), running])[np.searchsorted(rows, self.known)]

    def dates(self, rows: Ints) -> tuple[date, ...]:
        return tuple(self.days[rows].tolist())


def samples_of(log: PlantLog) -> Samples:
    target, inputs = quantity_name(log.settings.target), log.inputs
    if len(inputs) > MAX_INPUTS:
        message = N_("There are {count} inputs, and at most {most} can be used. Choose the ones that matter.")
        raise refusal("bod-many-inputs", message, count=len(inputs), most=MAX_INPUTS)
    if (count := int((log.target.values >= 0).sum())) < MIN_RESULTS:
        message = N_("{name} has only {count} laboratory results. Add earlier records: {fewest} are needed.")
        raise refusal("bod-few", message, name=target, count=count, fewest=MIN_RESULTS)
    start = log.target.start
    length = max((series.end - start).days + 1 for series in log.series.values())
    others = [key for key in log.series if key != log.settings.target]
    table = pd.DataFrame({key: log.valid(key).window(start, length) for key in others}, range(length))
    bod, problems = log.target.window(start, length), []
    if negative := int((bod < 0).sum()):
        message = N_("{name}: {count} negative results were left out.")
        problems.append(problem("bod-negative", message, name=target, count=negative))
        bod[bod < 0] = np.nan
    flaws = {key: _flaw(quantity_name(key), table[key].to_numpy()[~np.isnan(bod)]) for key in inputs}
    problems += filter(None, flaws.values())
    usable = [key for key in inputs if not flaws[key]]
    other_bod = [key for key in others if key in (log.settings.inputs or ()) and key not in inputs]
    if late := other_bod + _late(log, bod, table, usable):
        message = N_("Not used, since they are computed from the BOD result or arrive with it: {names}")
        problems.append(problem("bod-late", message, names=", ".join(map(quantity_name, late))))
    keys = [key for key in usable if key not in late]
    rows = np.flatnonzero(~np.isnan(bod) | table[keys or others].notna().any(axis=1))
    days = np.datetime64(start) + rows
    samples = Samples(days, bod[rows], table[keys].to_numpy()[rows], tuple(keys), log.settings.lab_days)
    if len(samples.training) < MIN_VALUES or not np.ptp(samples.bod[samples.training]):
        message = N_("The earlier results of {name} are too few or all the same, so nothing can be learnt.")
        raise refusal("bod-constant-target", message, name=target)
    if slips := samples.dates(np.flatnonzero(samples.credible < samples.bod)):
        message = N_(
            "{name} is far above the usual on {days}, so the estimates ignore it. Check for a typing error."
        )
        problems.append(problem("bod-slip", message, name=target, days=", ".join(map(str, slips[-5:]))))
    return replace(samples, problems=tuple(problems))


def _late(log: PlantLog, bod: Floats, table: pd.DataFrame, inputs: list[str]) -> list[str]:
    """A formula ties several columns together. Those that are not known as measurements are the suspects."""
    measured = [key for key in inputs if key in QUANTITIES or key in (log.cod, log.flow)]
    suspects = [key for key in inputs if key not in measured]
    late = late_inputs.computed_from(bod, table, suspects, late_inputs.REPEATABILITY)
    quick = [key for key in measured if key.startswith((INFLUENT, EFFLUENT)) or key == log.cod]
    innocent = [key for key in table if key in QUANTITIES or (key in inputs and key not in late)]
    late += late_inputs.computed_from(bod, table[innocent], quick, late_inputs.EXACT)
    if log.settings.inputs is None:
        pending = table[quick + suspects].notna().any(axis=1).to_numpy() & (table.index >= len(log.target))
        late += [key for key in suspects if late_inputs.still_awaited(table[key].to_numpy(), pending)]
        # A load or a rate is computed, even if what from is not in the log.
        late += [key for key in suspects if COMPUTED_UNIT.match(log.plant.record(key).unit)]
    return [key for key in inputs if key in late]


def _flaw(name: str, values: Floats) -> Problem | None:
    values = values[~np.isnan(values)]
    if len(values) < MIN_VALUES:
        message = N_("{name} was measured on only {count} days with a BOD result, so it is left out.")
        return problem("bod-sparse-input", message, name=name, count=len(values))
    if not np.ptp(values):
        message = N_("{name} is constant (always {value}), so it is left out.")
        return problem("bod-constant-input", message, name=name, value=f"{values[0]:g}")
    return None
