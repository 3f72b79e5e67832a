"""Format 1 kept a list of numbers for each meter, and its results inside the study.

Those results are dropped: the first run makes them again, with the totals and alerts that they lacked.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from wcdesk.model.problem import Refusal
from wcdesk.model.series import HOUR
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
    document["project"]["meters"] = study.with_meters(meters).model_dump(mode="json")


def _meter(old: dict[str, Any]) -> Meter:
    cubic_metres = 0.0
    with suppress(Refusal):
        cubic_metres = cubic_metres_in(old["unit"], old["measure"])
    ending = old["ending"] and old["measure"] != "counter"
    return Meter(old["name"], old["unit"], old["measure"], cubic_metres, HOUR // old["parts"], ending)
