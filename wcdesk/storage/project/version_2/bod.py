"""Format 1 kept a copy of the laboratory's columns, under their headings, and the results beside them."""

from typing import Any

from wcdesk.model.language import _
from wcdesk.model.quantities import QUANTITIES
from wcdesk.storage.importing.cells.units import conversion
from wcdesk.storage.importing.layout.headings import unique_names
from wcdesk.storage.importing.records.naming import quantity_named


def _quantity(column: dict[str, Any]) -> str:
    key = quantity_named(column["name"], "하수 유입")
    as_in_table = key and conversion(column["unit"] or QUANTITIES[key].unit, QUANTITIES[key].unit) == (1, 0)
    return key if key and as_in_table else str(column["name"])


def _places(columns: list[dict[str, Any]]) -> dict[str, tuple[str, str]]:
    """Each heading's plant and quantity. A log of several plants has `plant / heading` for each of them."""
    prefixes = [column["name"].partition(" / ")[0] if " / " in column["name"] else "" for column in columns]
    keys = list(map(_quantity, columns))
    plants = {prefix for prefix, key in zip(prefixes, keys, strict=True) if keys.count(key) > 1}
    places: dict[str, tuple[str, str]] = {}
    for column, prefix, key in zip(columns, prefixes, keys, strict=True):
        plant = prefix if prefix in plants else ""
        own = key.removeprefix(f"{plant} / ")
        places[column["name"]] = plant, column["name"] if (plant, own) in places.values() else own
    return places


def into_plants(document: dict[str, Any]) -> None:
    project = document["project"]
    if not (study := project.pop("bod", None)) or not study["measurements"]:
        return
    places, nodes = _places(study["measurements"]), dict[str, Any]()
    for column in study["measurements"]:
        plant, key = places[column["name"]]
        name = unique_names([*(node["name"] for node in project["nodes"]), plant or _("Laboratory log")])[-1]
        node = nodes.setdefault(
            plant, {"id": f"lab{len(nodes)}", "name": name, "role": "station", "others": {}}
        )
        node["others"][key] = {"raw": column["series"], "unit": "" if key in QUANTITIES else column["unit"]}
    project["nodes"] += nodes.values()

    settings, keys = study["settings"], {name: key for name, (_plant, key) in places.items()}
    named = [name for name in keys if "bod" in keys[name].lower() and "effluent" not in keys[name]]
    target = settings["target"] or next(iter(named), "influent_bod")
    studied = nodes[places.get(target, next(iter(places.values())))[0]]["id"]
    for field, name in {"target": target, "cod": settings["cod"], "flow": settings["flow"]}.items():
        settings[field] = keys.get(name, name)
    settings["inputs"] = settings["inputs"] and [keys.get(name, name) for name in settings["inputs"]]
    project["bod"] = {"plants": {node["id"]: {} for node in nodes.values()} | {studied: settings}}
    for field, store in {"estimates": "bod_estimates", "comparison": "bod_comparisons"}.items():
        if result := study[field]:
            del result["fingerprint"]
            if field == "estimates":
                result["used"] = result.pop("inputs")
            document["results"][store] = {studied: result}
