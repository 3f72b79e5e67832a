"""What the office puts on its report."""

from typing import Literal

from wcdesk.model.language import N_
from wcdesk.model.value import Value

Appendix = Literal[
    "plants", "quality", "diagnostics", "comparison", "balance", "meters", "monthly", "bod", "maps", "method"
]
APPENDIX_NAMES: dict[Appendix, str] = {
    "plants": N_("Forecast by plant"),
    "quality": N_("Data quality and corrections"),
    "diagnostics": N_("Diagnostics"),
    "comparison": N_("Model comparison"),
    "balance": N_("Water balance"),
    "meters": N_("Meter gaps"),
    "monthly": N_("Monthly usage"),
    "bod": N_("Influent BOD"),
    "maps": N_("Maps"),
    "method": N_("Method and settings"),
}


class Office(Value):
    name: str = ""
    approvers: tuple[str, ...] = ()
    """The titles in the approval box; none leaves the box out."""
    action_plan: str = ""
    appendices: tuple[Appendix, ...] = ("plants", "comparison", "balance", "method")
