"""A part of the report that the office may add behind the signed page."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:  # `wcdesk --help` reads the catalogue, and should not wait for NumPy.
    from wcdesk.model.project import ProjectFile
    from wcdesk.reports.document.blocks import Block


class Appendix(NamedTuple):
    id: str
    title: str
    blocks: Callable[[Any], list["Block"]]
    """From the file without the nodes' stale results, or for "days" from its `Briefing`. May be empty."""
    alerts: Callable[["ProjectFile"], list[str]] | None = None
    """Sentences for page one and the weekly screen, whether or not the appendix is printed."""
