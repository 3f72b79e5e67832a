"""A part of the report that the office may add behind the signed page."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # `wcdesk --help` reads the catalogue, and should not wait for NumPy.
    from wcdesk.model.project import ProjectFile
    from wcdesk.reports.document.blocks import Block


class Appendix(NamedTuple):
    id: str
    title: str
    blocks: Callable[["ProjectFile"], list["Block"]]
    """Empty when there is nothing current to print. The nodes' stale results have been taken out."""
    alerts: Callable[["ProjectFile"], list[str]] | None = None
    """Sentences for page one and the weekly screen, whether or not the appendix is printed."""
