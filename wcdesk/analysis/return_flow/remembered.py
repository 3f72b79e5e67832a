"""The plants that this process has lately fitted, so that a changed outlook is answered without a refit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from wcdesk.model.settings import Assumptions

if TYPE_CHECKING:  # The window names these jobs, and must not load the numerical libraries.
    from wcdesk.analysis.return_flow.live import FittedPlant

MAX_DAYS = 80_000
"""Of record in all, which is about 150 MB. The plants that were fitted first go first."""

_plants: dict[str, FittedPlant] = {}


def keep(digest: str, plant: FittedPlant) -> None:
    # Without a gauge, an outlook changes the study's notes too.
    if plant.leading.live.history.gauged:
        _plants.pop(digest, None)
        _plants[digest] = plant
    while sum(len(kept.leading.live.history.flow) for kept in _plants.values()) > MAX_DAYS:
        del _plants[next(iter(_plants))]


def answers(job: tuple[set[str], Assumptions]) -> dict[str, dict[str, Any]]:
    """`FittedPlant.answer` for those of the digests that are known here."""
    digests, assumptions = job
    return {digest: _plants[digest].answer(assumptions) for digest in digests & _plants.keys()}
