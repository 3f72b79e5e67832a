"""Scores against measured days, the verdicts they earn, and the choice of primary and secondary model."""

from collections.abc import Mapping

import numpy as np

from wcdesk.analysis.return_flow.diagnostics.residuals import varies
from wcdesk.model.language import N_
from wcdesk.model.problem import problem
from wcdesk.model.settings import PAPER_MODELS, Thresholds
from wcdesk.model.studies.forecast import Score, Verdict
from wcdesk.model.value import Floats

MIN_DAYS = 10


def kge(observed: Floats, forecast: Floats) -> float:
    """Kling-Gupta efficiency in its 2009 form."""
    parts = (
        np.corrcoef(observed, forecast)[0, 1],
        forecast.std() / observed.std(),
        forecast.mean() / observed.mean(),
    )
    return float(1 - np.linalg.norm(np.subtract(parts, 1)))


def _verdict(score: Score, limits: Thresholds, tracks: bool) -> Verdict:
    if score.wmape is None or score.nrmse is None:
        return "unusable"
    if tracks and score.nrmse < limits.nrmse and score.wmape <= limits.wmape:
        return "usable"
    skilful = score.skill is not None and score.skill >= limits.trend_skill
    return "trend" if score.wmape <= limits.trend_wmape or skilful else "unusable"


def judged(score: Score, limits: Thresholds) -> Score:
    return score.but(
        verdict=_verdict(score, limits, score.kge is not None and score.kge >= limits.kge),
        grade=_verdict(score, limits, score.skill is not None and score.skill >= 0),
    )


def score(lead: int, observed: Floats, forecast: Floats, bounds: Floats, persistence: Floats) -> Score:
    """All by origin; `bounds` has a row for each of `BOUNDS`. Blank observations are left out."""
    known = ~np.isnan(observed)
    observed, forecast, bounds, days = observed[known], forecast[known], bounds[:, known], int(known.sum())
    if days < MIN_DAYS:
        return Score(lead=lead, days=days, why=problem("few-scored", N_("Too few measured days to score.")))
    if observed.sum() <= 0:
        return Score(
            lead=lead, days=days, why=problem("no-flow", N_("Nothing was discharged on the scored days."))
        )
    errors = forecast - observed
    missed, missed_by_persistence = np.abs(errors).sum(), np.abs(persistence[known] - observed).sum()
    inside = (bounds[::2] <= observed) & (observed <= bounds[1::2])
    flat = not (varies(observed) and varies(forecast))
    return Score(
        lead=lead,
        days=days,
        kge=None if flat else kge(observed, forecast),
        nrmse=np.sqrt(np.mean(errors**2)) / observed.mean(),
        wmape=100 * missed / observed.sum(),
        bias=100 * errors.sum() / observed.sum(),
        skill=100 * (1 - missed / missed_by_persistence) if missed_by_persistence else None,
        coverage80=100 * inside[0].mean(),
        coverage95=100 * inside[1].mean(),
        why=problem("flat", N_("The measured or the forecast values never change.")) if flat else None,
    )


def choose(first_lead: Mapping[str, Score]) -> tuple[str | None, str | None]:
    """Among the paper's five: the lowest WMAPE, then the highest KGE of the rest."""
    five = {name: first_lead[name] for name in PAPER_MODELS if name in first_lead}
    errors = {name: found.wmape for name, found in five.items() if found.wmape is not None}
    primary = min(errors, key=errors.__getitem__, default=None)
    others = {name: found.kge for name, found in five.items() if found.kge is not None and name != primary}
    return primary, max(others, key=others.__getitem__, default=None)
