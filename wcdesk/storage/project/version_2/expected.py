"""Format 1 held medians only, and its reports summed them as if they were means."""

from typing import Any


def medians_as_expected(document: dict[str, Any]) -> None:
    """So that a forecast issued then still prints the figures that were signed."""
    forecasts = []
    for issue in document["issued"]:
        forecasts += [issue["total"], *(plant["days"] for plant in issue["plants"])]
    for result in document["results"]["nodes"].values():
        if study := result["study"]:
            forecasts += [model["forecast"] for model in study["models"].values()]
            forecasts += [scenario["days"] for scenario in study["scenarios"].values()]
    for days in forecasts:
        for day in days:
            day["expected"] = day["value"]
            del day["grade"]  # A forecast is now graded as a whole.
