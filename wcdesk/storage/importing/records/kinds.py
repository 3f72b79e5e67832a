"""The kinds of content that a sheet can have."""

from wcdesk.model.language import N_
from wcdesk.storage.importing.records.kind import Kind

_LISTED: list[Kind] = []
"""The first that recognises a sheet takes it."""
KINDS = {kind.id: kind for kind in _LISTED}

DAILY, LABORATORY = "daily", "laboratory"
"""Any other sheet holds daily records. Of a laboratory's log, every column of numbers is taken."""
KIND_NAMES = {DAILY: N_("Daily records"), LABORATORY: N_("Laboratory log")} | {
    kind.id: kind.name for kind in _LISTED
}
