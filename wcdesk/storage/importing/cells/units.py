"""Units as they are written in headings, notes and cells."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from wcdesk.model.series import DAY, HOUR


def _spelled(sizes: dict[str, float]) -> dict[str, float]:
    return {spelling: size for spellings, size in sizes.items() for spelling in spellings.split("|")}


_GALLON, _CUBIC_FOOT = 0.003785411784, 0.028316846592
_VOLUMES = _spelled(
    {
        "m3|m^3|톤|ton|tons|tonne|tonnes|t|kl|루베|입방미터|세제곱미터|cubic meters|cubic metres": 1,
        "ml|megaliters|megalitres": 1000,  # Nobody meters a plant in millilitres.
        "l|리터|liter|liters|litre|litres": 0.001,
        "gal|gals|gallon|gallons|us gal|us gallons|갤런": _GALLON,
        "kgal": 1e3 * _GALLON,
        "mgal": 1e6 * _GALLON,
        "imp gal|imperial gallons|uk gallons": 0.00454609,
        "ft3|cu ft|cubic feet": _CUBIC_FOOT,
    }
)
_MULTIPLES = _spelled(
    {
        "": 1,
        "십|10": 10,
        "백|100|10^2|hundred": 1e2,
        "천|1000|1,000|10^3|thousand": 1e3,
        "만|10000|10,000|10^4": 1e4,
        "십만": 1e5,
        "백만|1,000,000|10^6|million": 1e6,
        "천만": 1e7,
        "억": 1e8,
    }
)
_PERIODS = _spelled(
    {"day|d|일|日": DAY, "hour|hr|h|시간|시": HOUR, "minute|min|분": 60, "second|sec|s|초": 1, "month|월": 0}
)
_ABBREVIATIONS = {
    "cmd|m3d|tpd": "m3/d",
    "cmh|m3h": "m3/h",
    "cms|m3s|cumecs": "m3/s",
    "lps": "l/s",
    "lpm": "l/min",
    "mld": "ml/d",
    "mgd": "mgal/d",
    "gpd": "gal/d",
    "gph": "gal/h",
    "gpm": "gal/min",
    "cfs": "ft3/s",
}
_SHORT = {short: unit for shorts, unit in _ABBREVIATIONS.items() for short in shorts.split("|")}
_SCALES = {
    "mm": _spelled({"mm|l/m2|kg/m2": 1, "0.1mm|0.1 mm": 0.1, "cm": 10, "m": 1000, "in|inch|inches": 25.4}),
    "℃": _spelled({"°c|c|degc|deg c|celsius|섭씨|도": 1, "°f|f|degf|deg f|fahrenheit|화씨": 1 / 1.8}),
    "mg/L": _spelled({"mg/l|ppm|g/m3": 1, "μg/l|ug/l|ppb|mg/m3": 0.001, "g/l|kg/m3": 1000}),
}
"""By the units of the table of quantities, other than flows."""


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_PER = r"(?: ?/ ?|[ _]per[ _]|[ _.·](?=[a-z]+[-−]1)|_)"
_FLOW = (
    rf"(?:[x×*] ?)?(?P<multiple>{_any_of(_MULTIPLES)})(?:s of)? ?(?:(?P<short>{_any_of(_SHORT)})"
    rf"|(?P<volume>{_any_of(_VOLUMES)})(?:{_PER}(?P<period>{_any_of(_PERIODS)})(?:[-−]1)?)?)"
    rf"(?:,? ?\(?[x×*] ?(?P<times>{_any_of(filter(None, _MULTIPLES))})\)?)?"
)
_OTHER = (
    r"(?:0\.1 ?)?mm(?:/(?:일|d|day|h|hr))?|cm|m|km|m2|el\.? ?m|inch(?:es)?|°[cf]|deg ?[cf]|%"
    r"|celsius|fahrenheit|[kmμu]?g/(?:l|m3)|kg(?:/(?:일|d|day|cm2|m2))?|kgf/cm2|l/m2|ppm|ppb"
    r"|ntu|[μu]s/cm|m/s|hpa|bar|[km]?(?:wh?|varh?|v|a)|hr|개/ml|명|원|천원"
)
_UNKNOWN = (
    r"(?:[\w.^]+ ?/ ?|\w+ per )(?:일|시간?|분|초|주|월|년|d|day|h|hr|hour|min|s|sec"
    r"|wk|week|month|y|yr|year)"
    r"|\w*(?:m3|ft3|yd3|갤런|배럴|드럼)\w*(?:/\w+)?|(?:cubic|cu\.?) \w+"
    r"|ac(?:re)?[- ]?f(?:ee|oo)?t|bbls?|barrels?"
    r"|(?:[kmt]|mm)?(?:[bgtl]p[dhms]|c[fm][dhms]|i?gd)|[kgt]ld|[chkm]cf|mcm|afd|[hd]l|lbs?|pounds|(?-i:MG|AF)"
    rf"|(?:10{{5,}}|10\^-?\d|0\.0*1|1e\d) ?(?:{_any_of(_VOLUMES)})(?:/\w+)?"
)
"""What is plainly a unit, though not one that can be converted."""
_UNIT = re.compile(rf"{_FLOW}|{_OTHER}", re.IGNORECASE)
_EDGE, _END = r"(?<![a-z\d/^.])(?<![/\d] )(?<!\d,)", r"(?![^\W_]|-| ?/ ?\w| per )"
_FLOW_AMONG_WORDS = re.compile(rf"{_EDGE}(?<![가-힣])(?:{_FLOW}){_END}")
# Korean needs no space before a unit, but the 천 of 춘천㎥ is no thousand.
_START = rf"{_EDGE}(?:(?<![가-힣])|(?<=량)|(?=[a-z°]))(?! )"
_AMONG_WORDS = [
    re.compile(rf"{_START}(?:{units}){_END}", re.IGNORECASE) for units in (_UNIT.pattern, _UNKNOWN)
]
_BRACKETS = str.maketrans("（［〔【<〈）］〕】>〉／", "(((((())))))/")
_BRACKETED = re.compile(r"[(\[]\s*([^()\[\]]+)[)\]](\s*/\w+|\s*/\s*(?:일|d|day)$)?", re.IGNORECASE)
_NOTE = re.compile(
    r"(?:단\s*위|\bunits?)(?:\s*[:：=]|는|(?<=위)\s(?=.*[/㎥톤]))\s*((?:\([^()]*\)|[^)\]])+)", re.IGNORECASE
)


class FlowUnit(NamedTuple):
    volume: float
    """In m3."""
    seconds: int | None
    """None for a volume that is not a rate, which a month's is."""


def _normal(text: str) -> str:
    text = re.sub(r"(?<=10)(?=[²³⁴⁶])", "^", text)
    return unicodedata.normalize("NFKC", text).strip().replace("∕", "/").replace("º", "°")


def is_unit(text: str) -> bool:
    return len(text) < 30 and bool(_UNIT.fullmatch(_normal(text).strip("()[] ")))


@lru_cache(maxsize=4096)
def unit_in(heading: str) -> str:
    """The unit in `유입량(반류수 포함)(㎥/일)`, `방류량(㎥)/일` or `Flow, mgd Daily Avg`, known or not."""
    heading = heading[:300].translate(_BRACKETS)
    if noted := noted_unit(heading):
        return noted
    if "×" not in heading and not re.search(r"[x*] ?10", heading):
        for inner, per in reversed(_BRACKETED.findall(heading)):
            for unit in (inner.strip() + per.replace(" ", ""), inner.strip()):
                if is_unit(unit) or re.fullmatch(_UNKNOWN, _normal(unit), re.IGNORECASE):
                    return str(unit)
    # A lone letter is more often a name, as in "Plant A", and so is the M2 of a row of meters.
    found = [
        unit
        for pattern in _AMONG_WORDS
        for match in pattern.finditer(_normal(heading).replace(" / ", "|"))
        if not re.fullmatch(r"(?i)\d* ?[a-z원명]|m2|bar|hr", unit := match[0])
    ]
    return max(found, key=lambda unit: (is_unit(unit), len(unit)), default="")


def noted_unit(text: str) -> str:
    """What follows `단위:` above a table. It may list several units."""
    found = _NOTE.search(text.translate(_BRACKETS))
    return re.sub(r" ?(?:임|입니다|이다|기준)\.?$", "", found[1].strip()) if found else ""


@lru_cache(maxsize=4096)
def cubic_metres(unit: str) -> FlowUnit | None:
    """The first unit of volume or flow in a list of units."""
    found = _FLOW_AMONG_WORDS.search(_normal(unit).lower())
    if not found:
        return None
    volume, period = _SHORT[found["short"]].split("/") if found["short"] else found.group("volume", "period")
    multiple = _MULTIPLES[found["multiple"]] * _MULTIPLES[found["times"] or ""]
    return FlowUnit(multiple * _VOLUMES[volume], int(_PERIODS.get(period, 0)) or None)


def _listed(units: str) -> list[str]:
    return [unit.strip() for unit in re.split(r",(?!000)|[;:()]|  ", _normal(units).lower()) if unit.strip()]


def conversion(unit: str, target: str) -> tuple[float, float] | None:
    """The scale and offset to a unit of the table of quantities, from the first of a list that fits."""
    if target not in _SCALES:
        return (flow.volume, 0) if (flow := cubic_metres(unit)) else None
    for listed in _listed(unit):
        for word in (listed, *listed.split()):
            if scale := _SCALES[target].get(re.sub(r"/(?:일|d|day|h|hr|월|month)$", "", word)):
                return scale, -32 * scale if target == "℃" and scale != 1 else 0
    return None


def all_known(units: str) -> bool:
    """Whether a note lists only known units, apart from the names of what they measure."""
    return all(is_unit(unit) or is_unit(unit_in(unit)) for unit in _listed(re.sub(r"[^,(]+\(", "(", units)))
