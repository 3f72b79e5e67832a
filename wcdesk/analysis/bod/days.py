"""The estimates as an operator reads them: loads, chances of passing the design values, and cautions."""

from datetime import date

import numpy as np
import pandas as pd

from wcdesk.analysis.bod.intervals import chance_above
from wcdesk.analysis.bod.log import PlantLog
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem
from wcdesk.model.quantities import quantity_name
from wcdesk.model.series import after
from wcdesk.model.studies.bod import BodEstimates

LONG_AGO = 60  # Days.
HIGH_CHANCE = 0.5


def day_table(log: PlantLog, estimates: BodEstimates) -> pd.DataFrame:
    """A row for each estimated day. A load needs that day's flow, and a chance needs its design value."""
    start, length = estimates.estimate.start, len(estimates.estimate)
    value, lower, upper = estimates.estimate.values, estimates.lower.values, estimates.upper.values
    to_load = log.load_factors(start, length)
    table = {
        "date": estimates.estimate.days,
        "estimate": value,
        "lower95": lower,
        "upper95": upper,
        "estimated_load_kg_d": value * to_load,
        "measured": log.target.window(start, length),
        "load_lower95": lower * to_load,
        "load_upper95": upper * to_load,
        "chance_above_design_bod": chance_above(log.settings.design_bod or np.nan, lower, upper),
        "chance_above_design_load": chance_above(
            (log.design_load or np.nan) / (to_load + 1e-12), lower, upper
        ),
    }
    return pd.DataFrame(table).dropna(subset="estimate")


def cautions(log: PlantLog, estimates: BodEstimates, day: date) -> list[Problem]:
    """Experience is the days whose laboratory result was known by then."""
    results = log.target.until(after(day, -log.settings.lab_days)).trimmed()
    found, absent = [], []
    for key in estimates.used:
        seen = log.series[key].window(results.start, len(results))[~np.isnan(results.values)]
        seen = seen[~np.isnan(seen)]
        if (value := log.series[key].on(day)) is None:
            absent.append(quantity_name(key))
        elif len(seen) and not seen.min() <= value <= seen.max():
            message = N_("{name} {value} is outside its range so far ({low} to {high}). Check the value.")
            figures = {"value": value, "low": seen.min(), "high": seen.max()}
            texts = {field: f"{figure:,.7g}" for field, figure in figures.items()}
            found.append(problem("bod-outside", message, name=quantity_name(key), **texts))
    if absent:
        message = N_("Estimated without these inputs: {names}")
        found.append(problem("bod-absent", message, names=", ".join(absent)))
    if (age := (day - results.end).days) > LONG_AGO:
        message = N_("The last laboratory result is {days} days old, so the range may be too narrow.")
        found.append(problem("bod-old", message, days=age))
    return found
