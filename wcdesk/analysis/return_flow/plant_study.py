"""One discharge point: every forecaster through the backtest, the choice, and the live forecast."""

import logging
from datetime import date

from wcdesk.analysis.return_flow.case import Case
from wcdesk.analysis.return_flow.evaluation.scores import choose
from wcdesk.analysis.return_flow.forecasters.catalogue import FORECASTERS
from wcdesk.analysis.return_flow.history import HistoryBuilder
from wcdesk.analysis.return_flow.live import Contender, Live
from wcdesk.analysis.return_flow.quality.screening import Screened
from wcdesk.model.language import N_
from wcdesk.model.problem import Problem, problem, refusal
from wcdesk.model.series import after
from wcdesk.model.settings import MAX_DAYS_LATE
from wcdesk.model.studies.diagnostics import Order
from wcdesk.model.studies.forecast import Backtest, ModelResult, PlantStudy


def _notes(case: Case, cutoff: date, has_rain: bool) -> list[Problem]:
    notes, late, settings = [], (case.as_of - cutoff).days, case.settings
    if late > MAX_DAYS_LATE:
        message = N_("Its data end on {cutoff}, {count} days behind: too old to forecast. Import newer data.")
        notes.append(problem("too-old", message, cutoff=cutoff, count=late))
    elif late:
        message = N_(
            "Its data end on {cutoff}, {count} d behind, so it is forecast further ahead than the others."
        )
        notes.append(problem("late", message, cutoff=cutoff, count=late))
    if len(case.record.series) < settings.gauged_years * 365:
        message = N_("The record is shorter than {years} years, so its scores and ranges are less certain.")
        notes.append(problem("young", message, years=f"{settings.gauged_years:g}"))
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


def _model_result(contender: Contender, case: Case, live: Live | None, first_origin: date) -> ModelResult:
    trial = contender.trial(case.settings.observed_rain)
    return ModelResult(
        scores=trial.scores,
        **trial.residual_tests(),
        backtest=Backtest(first_origin=first_origin, forecast=trial.forecast, bounds=trial.bounds),
        forecast=live.rain_unknown(contender).days if live else (),
        insight=contender.refitted.insight(),
    )


def _also_rans(case: Case) -> dict[str, ModelResult]:
    """The models that the weekly run leaves as they were at the last comparison."""
    if (study := case.earlier_study) is None:
        return {}
    needed = "auto", case.pinned, study.leading, study.primary, study.secondary
    others = {name: model for name, model in study.models.items() if name not in needed}
    if case.same_inputs:
        return others
    return {name: m.but(forecast=(), backtest=m.backtest.but(bounds=None)) for name, m in others.items()}


def study_plant(
    case: Case, screened: Screened, training: int, order: Order
) -> tuple[PlantStudy, list[Problem]]:
    settings, start = case.settings, case.record.series.start
    origin = screened.origin
    cutoff, last_training_day = after(start, origin), after(start, training - 1)
    late = (case.as_of - cutoff).days
    timely = late <= MAX_DAYS_LATE
    builder = HistoryBuilder(case, screened, training, late if timely else 0)
    history = builder.build(order)
    live = Live(case, history, origin) if timely else None
    notes = _notes(case, cutoff, history.rain is not None)
    notes += {note.code: note for note in builder.notes}.values()

    earlier = case.earlier_study
    wanted = [name for name in FORECASTERS if name in settings.models or name == case.pinned]
    models = {name: kept for name, kept in _also_rans(case).items() if name in wanted}
    contenders = {}
    for name in (name for name in wanted if name not in models):
        try:
            contender = Contender(history, FORECASTERS[name](history), settings.thresholds)
            models[name], contenders[name] = (
                _model_result(contender, case, live, last_training_day),
                contender,
            )
        except Exception as error:
            logging.getLogger(__name__).debug("A forecaster failed", exc_info=True)
            message = N_("The model {model} failed ({cause}); the others went on.")
            notes.append(
                problem("model-failed", message, model=name, cause=f"{type(error).__name__}: {error}")
            )
    if not contenders:
        raise refusal(
            "no-model", N_("No model could be fitted to this record. Check it on the quality page.")
        )

    primary, secondary = choose({name: result.scores[0] for name, result in models.items()})
    if earlier and earlier.primary in models and earlier.secondary in models:
        primary, secondary = earlier.primary, earlier.secondary
    leading = next(
        name for name in (case.pinned, "auto", primary, *contenders) if name and name in contenders
    )
    scenarios = live.scenarios(contenders[leading]) if live else {}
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
        scenarios=scenarios,
        reasons=live.reasons(contenders.get("auto"), scenarios) if live else (),
    )
    return study, notes
