"""From format 1 to format 2, on plain data. Fields that are new and have a default need no step."""

from typing import Any

from wcdesk.storage.project.version_2 import (
    bod,
    expected,
    maps,
    meters,
    monthly,
    readings,
    results,
    weekly_report,
)

STEPS = [
    readings.carry_last_readings,
    results.into_one_store,
    meters.into_tiles,
    monthly.into_matrices,
    bod.into_plants,
    maps.stations_become_places,
    expected.medians_as_expected,
    weekly_report.one_page,
]
"""Each changes the whole document in place."""


def migrate(document: dict[str, Any]) -> dict[str, Any]:
    for step in STEPS:
        step(document)
    return document
