"""The kinds of content that a sheet can have."""

from contextlib import suppress

from wcdesk.model.language import N_
from wcdesk.model.problem import Refusal
from wcdesk.model.project import Project
from wcdesk.storage.importing.records.kind import Kind, Sheet
from wcdesk.storage.importing.records.meters.export import METER_GROUPS, METER_WEATHER, METERS
from wcdesk.storage.importing.records.monthly.content import MONTHLY
from wcdesk.storage.importing.records.stations import STATIONS

_LISTED: list[Kind] = [METERS, MONTHLY, STATIONS, METER_GROUPS, METER_WEATHER]
"""The first that recognises a sheet takes it."""
KINDS = {kind.id: kind for kind in _LISTED}

DAILY, LABORATORY = "daily", "laboratory"
"""Any other sheet holds daily records. Of a laboratory's log, every column of numbers is taken."""
KIND_NAMES = {DAILY: N_("Daily records"), LABORATORY: N_("Laboratory log")} | {
    kind.id: kind.name for kind in _LISTED
}


def recognised(project: Project, sheet: Sheet) -> str:
    for kind in _LISTED:
        with suppress(Refusal):
            if kind.recognises(project, sheet):
                return kind.id
    return ""
