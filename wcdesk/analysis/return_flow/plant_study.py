"""One discharge point: every forecaster through the backtest, the choice, and the live forecast."""

import logging
from datetime import date

from wcdesk.analysis.return_flow.case import Case
from wcdesk.analysis.return_flow.evaluation import quantiles
from wcdesk.analysis.return_flow.evaluation.scores import choose
from wcdesk.analysis.return_flow.evaluation.trial import Candidate
from wcdesk.analysis.return_flow.forecasters.catalogue import FORECASTERS
from wcdesk.analysis.return_flow.history import HistoryBuilder
from wcdesk.analysis.return_flow.live import FittedPlant, Live, LiveForecast
from wcdesk.analysis.return_flow.quality.screening import Screened
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.series import after
from wcdesk.model.settings import MAX_DAYS_LATE, PAPER_MODELS
from wcdesk.model.studies.diagnostics import Order
from wcdesk.model.studies.forecast import Backtest, ModelResult, PlantStudy

NEEDS_A_YEAR = N_(
    "The five comparison models and supply data need a year of record, so only auto and the baselines ran."
)


def _notes(case: Case, cutoff: date, has_rain: bool) -> list[Problem]:
    notes, late = [], (case.as_of - cutoff).days
    if late > MAX_DAYS_LATE:
        message = N_("Its data end on {cutoff}, {count} days behind: too old to forecast. Import newer data.")
        notes.append(problem("too-old", message, cutoff=cutoff, count=late))
    if has_rain and case.rain and case.rain.series.end < cutoff:
        message = N_("The rain data end on {cutoff}. Import newer rain data for a better forecast.")
        notes.append(problem("late-rain", message, cutoff=case.rain.series.end))
    if not has_rain and any(entry.day > case.as_of for entry in case.assumptions.rain):
        notes.append(
            problem(
                "no-rain",
                N_("The rain outlook has no effect, because there is no rain record to learn from."),
            )
        )
    return notes


def _model_result(
    candidate: Candidate, case: Case, live: LiveForecast | None, first_origin: date
) -> ModelResult:
    trial = candidate.trial(case.settings.observed_rain)
    return ModelResult(
        scores=trial.scores,
        **trial.residual_tests(),
        backtest=Backtest(
            first_origin=first_origin,
            forecast=quantiles.median(trial.quantiles),
            expected=candidate.expected(trial.quantiles),
            bounds=quantiles.bounds(trial.quantiles),
        ),
        forecast=live.rain_unknown() if live else (),
        insight=candidate.refitted.insight(),
    )


def _reused_models(case: Case) -> dict[str, ModelResult]:
    """The models that are left as they were at the last comparison. Only the leading one takes an outlook."""
    if (study := case.earlier_study) is None:
        return {}
    needed = "auto", case.pinned, study.leading
    others = {name: model for name, model in study.models.items() if name not in needed}
    if case.same_inputs:
        return others
    others = {name: model for name, model in others.items() if name not in (study.primary, study.secondary)}
    return {
        name: m.but(forecast=(), backtest=m.backtest.but(expected=None, bounds=None))
        for name, m in others.items()
    }


def study_plant(
    case: Case, screened: Screened, training: int, order: Order | None
) -> tuple[PlantStudy, list[Problem], FittedPlant | None]:
    settings, start = case.settings, case.record.series.start
    origin = screened.origin
    cutoff, last_training_day = after(start, origin), after(start, training - 1)
    late = (case.as_of - cutoff).days
    timely = late <= MAX_DAYS_LATE
    builder = HistoryBuilder(case, screened, training, late if timely else 0)
    history = builder.build(order)
    live = Live(case, history, origin, screened.level_factor) if timely else None
    notes = _notes(case, cutoff, history.gauged)
    notes += {note.code: note for note in builder.notes}.values()

    earlier = case.earlier_study
    wanted = [name for name in FORECASTERS if name in settings.models or name == case.pinned]
    if order is None and set(wanted) & set(PAPER_MODELS):
        wanted = [name for name in FORECASTERS if name in ("auto", *wanted) and name not in PAPER_MODELS]
        notes.append(problem("needs-a-year", NEEDS_A_YEAR))
    models = {name: kept for name, kept in _reused_models(case).items() if name in wanted}
    candidates: dict[str, LiveForecast | None] = {}
    for name in (name for name in wanted if name not in models):
        try:
            candidate = Candidate(history, FORECASTERS[name](history), settings.thresholds)
            forecast = live.forecast(name, candidate) if live else None
            models[name] = _model_result(candidate, case, forecast, last_training_day)
            candidates[name] = forecast
        except MemoryError:
            raise  # No fault of this model's, so the result must not stand without it.
        except Exception as error:
            logging.getLogger(__name__).exception("A forecaster failed")
            message = N_("The model {model} failed ({cause}); the others went on.")
            notes.append(
                problem("model-failed", message, model=name, cause=f"{type(error).__name__}: {error}")
            )
    if not candidates:
        raise refusal(
            "no-model", N_("No model could be fitted to this record. Check it on the quality page.")
        )

    primary, secondary = choose({name: result.scores[0] for name, result in models.items()})
    if earlier and earlier.primary in models and earlier.secondary in models:
        primary, secondary = earlier.primary, earlier.secondary
    leading = next(
        name for name in (case.pinned, "auto", primary, *candidates) if name and name in candidates
    )
    fitted = FittedPlant(signed, candidates.get("auto")) if (signed := candidates[leading]) else None
    study = PlantStudy(
        last_training_day=last_training_day,
        cutoff=cutoff,
        as_of=case.as_of,
        compared_to=earlier.compared_to if earlier else cutoff,
        reused=earlier is not None and (earlier.reused or not case.same_inputs),
        setup=case.setup_digest,
        observed_rain=settings.observed_rain,
        lags=tuple(builder.lags),
        models={name: models[name] for name in wanted if name in models},
        primary=primary,
        secondary=secondary,
        leading=leading,
        **(fitted.answer(case.assumptions) if fitted else {}),
    )
    return study, notes, fitted
