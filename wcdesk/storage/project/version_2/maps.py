"""Format 1 kept the stations' readings and the map inside the map study."""

from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np

from wcdesk.model.series import DailySeries
from wcdesk.model.studies.maps import STATION_ID


def stations_become_places(document: dict[str, Any]) -> None:
    project = document["project"]
    if (study := project.pop("maps")) is None:
        return
    settings, quantities, from_gauges = study["settings"], study.pop("quantities"), study.pop("from_gauges")
    shown = next((readings for readings in quantities if readings["quantity"] == settings["quantity"]), None)
    if settings.pop("rain") and shown and shown["days"]:
        shown["quantity"] = settings["quantity"] = "rain"
    sites, surveys, nodes = dict[str, Any](), dict[str, Any](), dict[str, Any]()
    for readings in [] if from_gauges else quantities:  # Those were copies of the gauges' own records.
        places, key, seen = readings["stations"], readings["quantity"], list(readings["names"])
        names = [f"{name} ({at + 1})" if name in seen[:at] else name for at, name in enumerate(seen)]
        columns = zip(
            names, places["x"], places["y"], places["elevation"], _numbers(readings["values"]).T, strict=True
        )
        for name, x, y, elevation, values in columns:
            site = sites.setdefault(name, {"x": x, "y": y, "system": readings["system"]})
            if np.isfinite(_numbers(elevation)):
                site["elevation"] = elevation
            if readings["days"]:
                days = dict(zip(map(date.fromisoformat, readings["days"]), values, strict=True))
                node = nodes.setdefault(
                    name, {"id": STATION_ID + name, "name": name, "role": "station", "others": {}}
                )
                node["others"][key] = {"raw": dict(DailySeries().with_values(days).trimmed())}
            elif np.isfinite(values[0]):
                surveys.setdefault(key, {})[name] = values[0]
    project["nodes"] += nodes.values()
    if (contest := study.pop("contest")) is not None:
        del contest["fingerprint"]
        document["results"]["map_methods"] = contest
    if (picture := study.pop("picture")) is not None and shown:
        with suppress(ValueError):  # It was of other readings, and so out of date.
            document["results"]["map"] = _kriged_map(picture, shown)
    project["maps"] = study | {"sites": sites, "surveys": surveys}


def _numbers(plain: Any) -> np.ndarray:
    return np.array(plain, dtype=float)


def _kriged_map(picture: dict[str, Any], readings: dict[str, Any]) -> dict[str, Any]:
    day = picture["validation"]["day"]
    values = _numbers(readings["values"])[readings["days"].index(day) if readings["days"] else 0]
    reported = np.flatnonzero(np.isfinite(values))
    if len(reported) != len(picture["validation"]["errors"]):
        raise ValueError("other stations were validated")
    stations = {axis: _numbers(numbers)[reported] for axis, numbers in readings["stations"].items()}
    return {
        **{part: picture[part] for part in ("validation", "sample", "problems")},
        "quantity": readings["quantity"],
        "day": day,
        "grid": {part: picture[part] for part in ("x", "y", "estimate", "sd")},
        "stations": stations | {"system": readings["system"]},
        "names": [readings["names"][index] for index in reported],
        "values": values[reported],
    }
