"""Complete every site's years, a window of years at a time."""

import numpy as np

from wcdesk.analysis.monthly.draws import design_of
from wcdesk.analysis.monthly.window import Window, answer
from wcdesk.analysis.stats.joint.fitting import fit
from wcdesk.analysis.work import Work
from wcdesk.model.language import N_, _
from wcdesk.model.problem import problem, refusal
from wcdesk.model.studies.monthly import SITE_STEP, Completion, MonthlyStudy, Profile, Records, Sheet, days_in
from wcdesk.model.value import Floats, Ints

FEW_SITES = 100
YEARS_SEEN, YEARS_SEEN_OF_FEW = 4, 6


def complete(study: MonthlyStudy, work: Work) -> Completion:
    records = study.records
    if not (records.sheet.values > 0).any():
        raise refusal("monthly-empty", N_("No site has a month with usage above zero. Check the file."))
    keys, design = _wanted(records.sheet, study.outlook), design_of(records)
    recorded = records.sheet.at(keys)
    windows, places = _windows(study, Sheet(keys=keys, values=recorded), design)
    months, totals = recorded[..., None].repeat(3, axis=2), np.full((len(keys), 3), np.nan)
    suggested = np.full(recorded.shape, np.nan)
    for rows, found in zip(places, work.map(_("Estimating months"), answer, windows), strict=True):
        months[rows], totals[rows], suggested[rows] = found.months, found.totals, found.suggested

    done = ~np.isnan(totals[:, 0])
    message = N_("{site}: no record is near enough to {year} to estimate that year.")
    problems = [
        problem("monthly-far", message, site=records.names[key // SITE_STEP], year=key % SITE_STEP)
        for key in keys[~done].tolist()
    ]
    recorded, suggested, flat = recorded[done].ravel(), suggested[done].ravel(), months[done].reshape(-1, 3)
    blank, odd = np.flatnonzero(np.isnan(recorded)), np.flatnonzero(~np.isnan(suggested))
    odd = odd[np.argsort(-np.abs(np.log(recorded[odd] / suggested[odd])))]
    return Completion(
        fingerprint=study.fingerprint,
        sheet=Sheet(keys=keys[done], values=months[done, :, 0]),
        ranges=np.column_stack([blank, flat[blank, 1:]]),
        totals=totals[done],
        doubts=np.column_stack([odd, suggested[odd]]),
        profile=work.call(_("Estimating months"), _profile, records),
        problems=problems,
    )


def _wanted(sheet: Sheet, outlook: bool) -> Ints:
    """Every year from each site's first to its last; with an outlook, the sites still reporting go on."""
    sites, firsts, counts = np.unique(sheet.sites, return_index=True, return_counts=True)
    first, last = sheet.years[firsts], sheet.years[firsts + counts - 1]
    if outlook:
        latest = sheet.years[~np.isnan(sheet.values).all(axis=1)].max()
        last = np.where(last >= latest - 1, np.maximum(last, latest + 1), last)
    spans = last - first + 1
    return np.repeat(sites * SITE_STEP + first - (spans.cumsum() - spans), spans) + np.arange(spans.sum())


def _spans(sheet: Sheet, seen: int) -> list[tuple[range, range]]:
    """The years that each window sees, and those it answers for: all with a year on either side in view."""
    first, final = int(sheet.years.min()), int(sheet.years.max())
    last = int(sheet.years[~np.isnan(sheet.values).all(axis=1)].max())
    stop = until = min(final, last + 2) + 1
    start, spans = last + 1 - seen, []
    while start > first:
        spans.append((range(start, stop), range(start + 1, until)))
        start, stop, until = start + 2 - seen, start + 2, start + 1
    return [*spans, (range(first, stop), range(first, until))]


def _windows(study: MonthlyStudy, sheet: Sheet, design: Floats) -> tuple[list[Window], list[Ints]]:
    """The jobs, and the rows of the sheet that each answers for."""
    days = days_in(sheet.years) if study.daily_means else np.ones(sheet.values.shape)
    if study.method == "normal":
        whole = Window(sheet.values, design[sheet.sites], np.ones((len(days), 1), bool), days, plain=True)
        return [whole], [np.arange(len(days))]
    windows, places = [], []
    recorded = ~np.isnan(sheet.values).all(axis=1)
    for seen, answered in _spans(sheet, YEARS_SEEN if len(design) > FEW_SITES else YEARS_SEEN_OF_FEW):
        sites = np.unique(sheet.sites[recorded & np.isin(sheet.years, seen)])
        keys = sites[:, None] * SITE_STEP + np.array(seen)
        wanted = np.isin(keys, sheet.keys) & np.isin(seen, answered)
        if wanted.any():
            values, lengths = (
                each.at(keys).reshape(len(sites), -1) for each in (sheet, sheet.but(values=days))
            )
            windows.append(Window(values, design[sites], wanted, np.nan_to_num(lengths)))
            places.append(np.searchsorted(sheet.keys, keys[wanted]))
    return windows, places


def _profile(records: Records) -> Profile:
    joint = fit(records.sheet.values, design_of(records)[records.sheet.sites], normal=True)
    return Profile(weights=joint.coefficients, covariance=joint.components[0].covariance)
