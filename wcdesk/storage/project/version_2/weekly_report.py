"""Format 1 printed any action plan again, and had four appendices unless told otherwise."""

from typing import Any

OLD_DEFAULT = ["plants", "comparison", "balance", "method"]


def one_page(document: dict[str, Any]) -> None:
    office, issued = document["project"]["office"], document["issued"]
    if office["appendices"] == OLD_DEFAULT:
        del office["appendices"]
    printed = (issue["as_of"] for issue in issued if issue["office"]["action_plan"] == office["action_plan"])
    office["plan_for"] = next(printed, None)
