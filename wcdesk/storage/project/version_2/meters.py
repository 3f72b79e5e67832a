"""Format 1 kept a list of numbers for each meter, and its results inside the study."""

from contextlib import suppress
from typing import Any

import numpy as np

from wcdesk.analysis.work import Work
from wcdesk.model.problem import Refusal
from wcdesk.model.series import HOUR
from wcdesk.model.studies.meter_results import Fills
from wcdesk.model.studies.meters import WEEK_HOURS, Layer, Meter, MeterStudy, tiles_of
from wcdesk.storage.importing.records.meters.units import cubic_metres_in

_LAYERS: dict[str, Layer] = {"values": "readings", "totals": "totals"}


def into_tiles(document: dict[str, Any]) -> None:
    if not (old := document["project"].pop("meters")):
        return
    study = MeterStudy(**{key: old[key] for key in ("weather", "groups", "method", "scope")})
    meters = list(map(_meter, old["meters"]))
    week, offset = divmod(int(np.datetime64(old["start"], "h").astype(int)) - 1, WEEK_HOURS)
    hours = max((len(each["values"]) for each in old["meters"]), default=0)
    for field, layer in _LAYERS.items():
        cells = np.full((len(meters), ((offset + hours) // WEEK_HOURS + 1) * WEEK_HOURS), np.nan)
        for row, meter, each in zip(cells, meters, old["meters"], strict=True):
            # An hour that was stamped at its end now goes by its start.
            row[offset + (not meter.ending) :][: len(each[field])] = np.array(each[field], float)
        study = study.but(tiles=[*study.tiles, *tiles_of(layer, cells, week)])
        if layer == "readings" and (read := np.flatnonzero(~np.isnan(cells).all(axis=0))).size:
            first, last = (read[[0, -1]] + week * WEEK_HOURS).tolist()
            study = study.but(first_hour=first, last_hour=last)
    study = study.with_meters(meters)
    document["project"]["meters"] = study.model_dump(mode="json")
    if comparison := old["comparison"]:
        scores = {"meters": comparison["meters"], "scores": comparison["contests"]}
        document["results"]["meter_comparison"] = scores
    if old["result"] and meters:
        with suppress(Refusal):  # No meter has readings enough to be filled.
            document["results"]["meters"] = _result(study, old, week * WEEK_HOURS + offset)


def _result(study: MeterStudy, old: dict[str, Any], hour_before: int) -> dict[str, Any]:
    """Its own fills, with the totals and alerts that follow from them."""
    from wcdesk.analysis.meters.study import result_with

    fills, parts = old["result"]["fills"], []
    for row, (meter, each) in enumerate(zip(study.meters(), old["meters"], strict=True)):
        values, counts = np.array(each["values"], float), meter.measure == "counter"
        if counts:  # Format 1 left a zero out, and the rise across a fall.
            rises = np.diff(np.where((values == 0) & (np.fmax.accumulate(values) > 0), np.nan, values))
            values = np.r_[np.nan, np.where(rises >= 0, rises, np.nan)]
        hours = np.flatnonzero(np.isnan(values)) + hour_before + (not (counts or meter.ending))
        if (fill := fills.get(meter.name)) and len(fill["usage"]) == len(hours):
            usage, errors = np.array([fill["usage"], fill["errors"]], float)
            own = Fills.by(fill["method"], row, hours, usage, np.nan_to_num(errors))
            parts.append(own.where(np.isfinite(usage)))
    result = result_with(study, Fills.joined(parts), Work())
    tested = {name: fill["tested"] for name, fill in fills.items() if fill["tested"]}
    return result.but(inputs="", tested=tested, likeness=old["result"]["likeness"]).model_dump(mode="json")


def _meter(old: dict[str, Any]) -> Meter:
    cubic_metres = 0.0
    with suppress(Refusal):
        cubic_metres = cubic_metres_in(old["unit"], old["measure"])
    ending = old["ending"] and old["measure"] != "counter"
    return Meter(old["name"], old["unit"], old["measure"], cubic_metres, HOUR // old["parts"], ending)
