"""What the office puts on its report."""

from wcdesk.model.value import Value


class Office(Value):
    name: str = ""
    approvers: tuple[str, ...] = ()
    """The titles in the approval box; none leaves the box out."""
    action_plan: str = ""
    appendices: tuple[str, ...] = ("plants", "comparison", "balance", "method")
