"""The first step of a node's study, which is all that volumes need: no forecaster is fitted or compared."""

from datetime import date

import numpy as np

from wcdesk.analysis.return_flow.balance.flows import MAX_SILENT_DAYS, completed, known_values
from wcdesk.analysis.return_flow.balance.rain_response import rain_response
from wcdesk.analysis.return_flow.case import Case
from wcdesk.analysis.return_flow.quality.records import judge_record
from wcdesk.analysis.return_flow.quality.screening import Screened, quality_of, screen
from wcdesk.analysis.return_flow.quality.weather import usable_weather, weather_quality
from wcdesk.model.quantities import quantity
from wcdesk.model.studies.quality import Quality
from wcdesk.model.value import rounded

TRAINING_SHARE = 0.7


def training_days(case: Case) -> int:
    return int(TRAINING_SHARE * len(case.record.series))


def _estimates(case: Case, quality: Quality) -> dict[date, float]:
    if case.rain is None:
        return {}
    known, rain = known_values(case.record.series, quality), usable_weather(case.rain)
    late = min(max((rain.end - known.end).days, 0), MAX_SILENT_DAYS)
    known = known.but(values=known.window(known.start, len(known) + late))
    blank = np.isnan(known.values)
    if not blank.any() or not (response := rain_response(known, rain, case.settings)):
        return {}
    values = rounded(completed(known.values, response.storm + response.slow))
    return dict(zip(known.days[blank].tolist(), values[blank].tolist(), strict=True))


def screen_node(case: Case) -> tuple[Quality, Screened | None]:
    """Of a record that is not blank. Only a flow is screened for forecasters."""
    if not quantity(case.record.quantity).is_flow:
        return weather_quality(case).but(inputs=case.screening_digest), None
    judged = judge_record(case)
    screened = screen(judged, training_days(case), case.settings.replace_all_flags)
    quality = quality_of(judged, screened)
    return quality.but(inputs=case.screening_digest, estimates=_estimates(case, quality)), screened
