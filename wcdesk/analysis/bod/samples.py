"""A plant's measurements as one table, checked, with what was known on each day."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.log import PlantLog, name_of
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.quantities import quantity
from wcdesk.model.value import Floats, Ints

MIN_RESULTS = 40
MIN_VALUES = 15
MAX_INPUTS = 60
TRAINING_SHARE = 0.7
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

    @property
    def credible(self) -> Floats:
        """The results, with a likely typing error cut to the usual high. A lasting rise becomes usual."""
        results = pd.Series(self.bod[self.results])
        high = results.rolling(30, min_periods=MIN_VALUES).quantile(0.9, interpolation="lower").bfill()
        credible = self.bod.copy()
        credible[self.results] = results.mask((results > SLIP * high) & (high > 0), high)
        return credible

    def dates(self, rows: Ints) -> tuple[date, ...]:
        return tuple(self.days[rows].tolist())


def samples_of(log: PlantLog) -> Samples:
    target, inputs = name_of(log.settings.target), log.inputs
    if len(inputs) > MAX_INPUTS:
        message = N_("There are {count} inputs, and at most {most} can be used. Choose the ones that matter.")
        raise refusal("bod-many-inputs", message, count=len(inputs), most=MAX_INPUTS)
    columns = [log.target, *(log.series[key] for key in inputs)]
    start = log.target.start
    length = max((series.end - start).days + 1 for series in columns)
    table = np.column_stack([series.window(start, length) for series in columns])
    problems = []
    late = [name_of(key) for key in log.series if key not in (log.settings.target, *inputs)]
    if late and log.settings.inputs is None:
        message = N_("Not used, since any BOD result arrives as late as this one: {names}")
        problems.append(problem("bod-late", message, names=", ".join(late)))
    if negative := int((table[:, 0] < 0).sum()):
        message = N_("{name}: {count} negative results were left out.")
        problems.append(problem("bod-negative", message, name=target, count=negative))
        table[table[:, 0] < 0, 0] = np.nan
    has_result = ~np.isnan(table[:, 0])
    if has_result.sum() < MIN_RESULTS:
        message = N_("{name} has only {count} laboratory results. Add earlier records: {fewest} are needed.")
        raise refusal("bod-few", message, name=target, count=has_result.sum(), fewest=MIN_RESULTS)
    kept = []
    for column, key in enumerate(inputs, 1):
        table[:, column] = quantity(key).valid(table[:, column])
        if flaw := _flaw(name_of(key), table[has_result, column]):
            problems.append(flaw)
        else:
            kept.append(column)
    if not kept:
        message = N_("No input is left to estimate from. Add a quick measurement such as COD. {reasons}")
        raise refusal("bod-no-inputs", message, reasons=" ".join(map(str, problems)))
    rows = np.flatnonzero(~np.isnan(table[:, [0, *kept]]).all(axis=1))
    keys = tuple(inputs[column - 1] for column in kept)
    days = np.datetime64(start) + rows
    samples = Samples(days, table[rows, 0], table[rows][:, kept], keys, log.settings.lab_days)
    if len(samples.training) < MIN_VALUES or not np.ptp(samples.bod[samples.training]):
        message = N_("The earlier results of {name} are too few or all the same, so nothing can be learnt.")
        raise refusal("bod-constant-target", message, name=target)
    if slips := samples.dates(np.flatnonzero(samples.credible < samples.bod)):
        message = N_(
            "{name} is far above the usual on {days}, and is not learnt from. Check for a typing error."
        )
        problems.append(problem("bod-slip", message, name=target, days=", ".join(map(str, slips[-5:]))))
    return replace(samples, problems=tuple(problems))


def _flaw(name: str, values: Floats) -> Problem | None:
    values = values[~np.isnan(values)]
    if len(values) < MIN_VALUES:
        message = N_("{name} was measured on only {count} days with a BOD result, so it is left out.")
        return problem("bod-sparse-input", message, name=name, count=len(values))
    if not np.ptp(values):
        message = N_("{name} is constant (always {value}), so it is left out.")
        return problem("bod-constant-input", message, name=name, value=f"{values[0]:g}")
    return None
