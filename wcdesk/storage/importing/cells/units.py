"""Units as they are written in headings, notes and cells."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

DAY = 86_400
_VOLUMES = {"m3": 1.0, "m^3": 1.0, "톤": 1.0, "tons": 1.0, "ton": 1.0, "t": 1.0, "kl": 1.0, "루베": 1.0}
_VOLUMES |= {"ml": 1000.0, "l": 0.001, "리터": 0.001}  # Nobody meters a plant in millilitres.
# Folding turns 10³ into 103.
_MULTIPLES = {"": 1.0, "천": 1e3, "1000": 1e3, "1,000": 1e3, "103": 1e3, "10^3": 1e3, "만": 1e4, "백만": 1e6}
_PERIODS = {
    "day": DAY,
    "d": DAY,
    "일": DAY,
    "日": DAY,
    "hour": 3600,
    "hr": 3600,
    "h": 3600,
    "시간": 3600,
    "시": 3600,
}
_PERIODS |= {"min": 60, "분": 60, "sec": 1, "s": 1, "초": 1}
_SHORT = {"cmd": (1.0, DAY), "cmh": (1.0, 3600), "cms": (1.0, 1), "lps": (0.001, 1), "lpm": (0.001, 60)}
_SHORT |= {
    "mld": (1000.0, DAY),
    "mgd": (3785.411784, DAY),
    "cfs": (0.028316846592, 1),
    "m3d": (1.0, DAY),
    "m3h": (1.0, 3600),
}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_FLOW = (
    rf"(?P<multiple>{_any_of(_MULTIPLES)}) ?(?P<volume>{_any_of(_VOLUMES)})"
    rf"(?: ?/ ?(?P<period>{_any_of(_PERIODS)}))?|(?P<short>{_any_of(_SHORT)})"
)
_OTHER = (
    r"mm(?:/(?:일|d|day|h|hr))?|cm|m|km|m2|el\.? ?m|°c|°f|%|[mμu]?g/(?:l|m3)"
    r"|kg(?:/(?:일|d|cm2))?|kgf/cm2|ppm|ppb"
    r"|ntu|[μu]s/cm|m/s|hpa|bar|[km]?(?:wh?|varh?|v|a)|hr|개/ml|명|원|천원"
)
_UNIT = re.compile(rf"{_FLOW}|{_OTHER}", re.IGNORECASE)
_FLOW_AMONG_WORDS = re.compile(rf"(?<![\w/^])(?<![/\d] )(?:{_FLOW})(?![\w-]| ?/)")
_BRACKETS = str.maketrans("（［〔【<〈）］〕】>〉／", "(((((())))))/")
_BRACKETED = re.compile(r"[(\[]\s*(?:(?:단위|units?)\s*:?)?([^()\[\]]+)[)\]](\s*/\s*\w+)?", re.IGNORECASE)
_NOTE = re.compile(r"(?:단\s*위|\bunits?)\s*[:：]\s*((?:\([^()]*\)|[^)\]])+)", re.IGNORECASE)


class Flow(NamedTuple):
    volume: float
    """In m3."""
    seconds: int | None
    """None for a volume that is not a rate."""


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower().replace("∕", "/")


def is_unit(text: str) -> bool:
    return len(text) < 20 and bool(_UNIT.fullmatch(_folded(text).strip("()[] ")))


def unit_in(heading: str) -> str:
    """The unit in `유입량(반류수 포함)(㎥/일)`, `방류량(㎥)/일` or `flow m3/h`; empty if it names none."""
    for inner, per in reversed(_BRACKETED.findall(heading.translate(_BRACKETS))):
        for unit in (inner.strip() + per.replace(" ", ""), inner.strip(), inner.split(",")[-1].strip()):
            if is_unit(unit):
                return unit
        if re.search(r"m3|톤|gal|ft3|/ ?(?:일|d|day|h|hr|s|min)$", _folded(inner)) and len(inner) < 12:
            return str(inner.strip())  # Not one that can be converted, which must not go unnoticed.
    last = re.split(r"[\s_:]", heading.strip())[-1]
    # A lone letter is more often a name, as in "Plant A".
    return last if len(_folded(last)) > 1 and is_unit(last) else ""


def noted_unit(text: str) -> str:
    """What follows `단위:` above a table. It may list several units."""
    found = _NOTE.search(text.translate(_BRACKETS))
    return found[1].strip() if found else ""


def cubic_metres(unit: str) -> Flow | None:
    """The first unit of volume or flow in a list of units."""
    found = _FLOW_AMONG_WORDS.search(_folded(unit))
    if not found:
        return None
    if found["short"]:
        return Flow(*_SHORT[found["short"]])
    return Flow(_MULTIPLES[found["multiple"]] * _VOLUMES[found["volume"]], _PERIODS.get(found["period"]))
