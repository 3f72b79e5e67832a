"""What the office puts on its report, and where its files arrive."""

from datetime import date

from wcdesk.model.value import Value


class Office(Value):
    name: str = ""
    title: str = ""
    """Of the weekly report; empty for the usual one."""
    approvers: tuple[str, ...] = ()
    """The titles in the approval box; none leaves the box out."""
    action_plan: str = ""
    plan_for: date | None = None
    """The data cut-off of the report that the plan was written for."""
    weekly_folder: str = ""
    appendices: tuple[str, ...] = ("days",)
