"""Format 1 carried one figure from file to file: a register's closing reading, or a day's sum so far."""

from typing import Any


def carry_last_readings(document: dict[str, Any]) -> None:
    """A part of a day's sum is no reading. Importing both its files again completes that day."""
    for mapping in document["project"]["mappings"]:
        last = mapping.pop("last_reading", None)
        mapping["last_readings"] = [last] if last and str(last[0]).endswith("00:00:00") else []
