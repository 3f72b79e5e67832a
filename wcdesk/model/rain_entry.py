"""A day of the rain outlook as people type it: `12`, `5~20`, `60%`, or nothing for unknown."""

import re
import unicodedata
from datetime import date

from wcdesk.model.language import N_
from wcdesk.model.problem import refusal
from wcdesk.model.settings import RainDay

_NUMBER = r"(\d+(?:\.\d+)?)"
_ENTRY = re.compile(rf"{_NUMBER}(?:(%)|(?:mm)?(?:[-~∼–]{_NUMBER})?(?:mm)?)")


def parse_rain(day: date, text: str) -> RainDay | None:
    typed = "".join(unicodedata.normalize("NFKC", text).lower().split())
    if not typed:
        return None
    try:
        if match := _ENTRY.fullmatch(typed):
            value, percent, high = match.groups()
            if high:
                return RainDay(day=day, kind="range", value=float(value), high=float(high))
            return RainDay(day=day, kind="probability" if percent else "amount", value=float(value))
    except ValueError:
        pass
    message = N_(
        "“{text}” is not a rain outlook. Type an amount (12), a range (5~20) or a probability (60%)."
    )
    raise refusal("rain-entry", message, text=text, day=day)


def rain_text(entry: RainDay) -> str:
    amount = f"{entry.value:g}~{entry.high:g}" if entry.kind == "range" else f"{entry.value:g}"
    return amount + ("%" if entry.kind == "probability" else " mm")
