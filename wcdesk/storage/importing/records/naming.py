"""Which quantity a series is, by the wording in the table of quantities, and which place it belongs to."""

import re
from collections.abc import Iterable
from functools import lru_cache

from wcdesk.model.quantities import FLOW_UNIT, NOT_A_FLOW, QUANTITIES, Quantity, quantity
from wcdesk.storage.importing.cells.units import all_known, conversion, cubic_metres, is_unit, unit_in
from wcdesk.storage.importing.cells.words import folded, is_summary, plain
from wcdesk.storage.importing.layout.pieces import JUST_VALUES
from wcdesk.storage.importing.layout.series import Series

_DERIVED = re.compile(
    r"최[고저대소다]|부하|효율|제거|기준치|허용|전년|계획|목표|용량(?<!사용량)|플래그"
    r"|(?<!\d)시간(?!당|별|강|유량)|일수|[율률](?![가-힣])"
    r"|(?<![a-z])(?:max|min(?:imum)?$|load|removal|limit|capacity|flag|qc(?![a-z]))"
)
"""Figures about a quantity, which are not that quantity."""
_SPECIFIC = re.compile(rf"{NOT_A_FLOW}|유입|취수|inflow|intake|(?<![유수리])량")
_FLOW_WORDS = re.compile(
    r"유량|수량|처리량|[유방][입출류]량|적산|(?<![a-z])(?:(?:in|out)?flow|q(?![a-z])|production|volume)"
)
_GENERIC = (
    r"(?:공공)?(?:하수)?처리(?:장|시설)|[월일주연]보|[운측]?[영정]?일지|운영|운전|관리|현황|실적|자료|데이터|보고서?|결과|집계표?|내역|기록부?"
    r"|대장|분석|검사|시험|측정|관측|최종본?|수정본?|정정|사본|복사본|제출용?|양식|서식|평균|합계|실제|총|및"
    r"|[일주월연년시][별간]|시간별|일일|주차|송부|보완본?|재(?:제출|송부|전송|발송)"
    r"|수질|농도|기상|항목|구분|하수도?|처리[량수]?|[유방][입출류][수구]?량?|원수|유량계?|수량|(?:정수|상수)?공급량?|[급송배]수량|사용량"
    r"|온도|적산[차값]?|순시값?|누[적계]|금일|지침|값|포함|제외|반류수|"
    + "|".join(f"(?:{row.wording.noun})(?:요구)?량?" for row in QUANTITIES.values() if row.wording)
)
_GENERIC_WORDS = re.compile(
    rf"(?:{_GENERIC}|일|월|bod5)+|.*사업[소단]|\d+|v\d+|obs|asos|aws|dd|tim"
    r"|(?:in|out)?flows?|q|in|out|inlet|outlet|production|plant|[cf]"
    r"|daily|hourly|monthly|avg|average|mean|total|final|copy|data|report|log|export|values?|wwtp|stp|sewage|of|and",
    re.IGNORECASE,
)
"""Words that say what is measured, or what sort of document this is, and not where."""
_GENERIC_ENDING = re.compile(rf"(?:(?<=\w\w)|(?<=\d))(?:{_GENERIC})(?:{_GENERIC})*$", re.IGNORECASE)
_MAX_WORD = 20
"""Letters that are tried against those patterns, which backtrack."""
_PLANTS_OWN = re.compile(r"처리장|처리시설|정수장|[월일주]보|wwtp", re.IGNORECASE)
_PART = re.compile(r"#?\d+ ?(?:호기?|계열|단계|지|차|번)|[A-Z] ?계열")


def _words(text: str) -> str:
    """Korean is spaced as people please, and English is not."""
    return re.sub(r"(?<=[가-힣]) (?=[가-힣])", "", plain(text).casefold().replace("_", " "))


@lru_cache(maxsize=4096)
def quantity_named(heading: str, *context: str) -> str | None:
    """The quantity of the table that a heading names. Where it leaves that open, the nearest context says."""
    words = _words(heading)
    if _DERIVED.search(_words(without_unit(heading))):
        return None
    # A heading that is only a plant's name, or a bare 유량, leaves even the noun to its context.
    specific = _SPECIFIC.search(words)
    for more in map(_words, ("", *context)):
        wider = f"{words}|{more}"
        named = [
            key
            for key, row in QUANTITIES.items()
            if row.wording
            and re.search(row.wording.noun, words if specific else wider)
            and re.search(row.wording.qualifier, wider)
            and not re.search(row.wording.unless, words if specific else wider)
        ]
        if named:
            return named[0] if len(named) == 1 or not more else None
    return None


def quantity_of(series: Series, others: Iterable[Series] = ()) -> str:
    """A key of the table of quantities, or else the series' own name. `others` came in the same file."""
    source = series.source
    own, context = f"{source.heading}|{source.facility}", [f"{source.title}|{source.sheet}"]
    if series.unit or not place_in(source.heading):
        context.append(source.file)
    key = quantity_named(own, *context)
    if key is None and (beside_discharge := quantity_named(own, "방류")) == "influent":
        beside = (quantity_named(other.name) for other in others if other.sheet == series.sheet)
        key = beside_discharge if "discharge" in beside else None
    if key and not any(map(is_summary, (source.heading, source.facility))):
        unit = own_unit(series, QUANTITIES[key])
        if not is_unit(unit) or conversion(unit, QUANTITIES[key].unit):
            return key
    return without_unit(_what_and_where(series)[0] or series.name)


def _what_and_where(series: Series) -> tuple[str, str]:
    """Its heading and its facility, but a long list may name the item in a column beside the facility."""
    heading, parts = series.source.heading, series.source.facility.split(" / ")
    items = [part for part in parts if re.search(NOT_A_FLOW, _words(part))]
    if items and not re.search(NOT_A_FLOW, _words(heading)):
        sides = [part for part in parts if part not in items and not place_in(part)]
        places = [part for part in parts if part not in items and part not in sides]
        return " ".join(sides + items), " / ".join(places) or heading
    if folded(heading) in JUST_VALUES and len(parts) > 1:
        return " ".join(parts[1:]), parts[0]
    sides = [part for part in parts[1:] if not place_in(part)]
    return " ".join([*sides, heading]), series.source.facility


def measured_as(series: Series, key: str, unit: str | None = None) -> Quantity:
    """Its row of the table. Outside the table, a flow is still a flow, and the rest are samples."""
    if key in QUANTITIES:
        return QUANTITIES[key]
    words, flow = _words(series.name), Quantity(key, FLOW_UNIT, over_time="sum")
    other = re.search(NOT_A_FLOW, words)
    stated = unit or (series.unit if _states(series, series.unit) or not other else "")
    if cubic_metres(stated):
        return flow
    if (
        not other
        and not all_known(stated or "?")
        and (stated or series.within_a_day or _FLOW_WORDS.search(words))
    ):
        return flow
    return quantity(key, stated)


def _states(series: Series, unit: str) -> bool:
    return folded(unit.partition("/")[0]) in folded(series.name)


def own_unit(series: Series, measured: Quantity) -> str:
    """Its unit, unless that is from a note about other columns, or is a name such as the A of `Plant (A)`."""
    if not series.unit:
        # Too short to be told from a name, unless they fit: `temp_f`, `Rain (in)`.
        last = re.findall(r"[a-z]+", series.name.lower())[-1:]
        fits = last and last[0] in ("in", "f") and not measured.is_flow and conversion(last[0], measured.unit)
        return last[0] if fits else ""
    if conversion(series.unit, measured.unit) or series.unit == measured.unit:
        return series.unit
    another = not _states(series, series.unit) and (
        all_known(series.unit) or ("," in series.unit and not measured.is_flow)
    )
    return "" if another or re.fullmatch("[A-Za-z]", series.unit) else series.unit


def without_unit(heading: str) -> str:
    if not (unit := unit_in(heading)):
        return heading
    written = r"[)\]]? ?/ ?".join(map(re.escape, plain(unit).split("/")))
    return re.sub(rf" ?[(\[<]?(?:단위 ?: ?)?{written} ?[)\]>]?", "", plain(heading)).strip(" _,:/") or heading


def place_of(series: Series) -> str:
    """The plant or station, from its column, heading, sheet, title or file. Empty if none names it."""
    source = series.source
    # A title may be anything, so one that is plainly about a plant comes first.
    documents = sorted((source.title, source.file), key=lambda text: not _PLANTS_OWN.search(text))
    key = quantity_of(series)
    facility = source.facility if key in QUANTITIES else _what_and_where(series)[1]
    facility = place_in(facility) or place_in(series.place) or (facility if facility.isdecimal() else "")
    # A title that names the series is shared by no other sheet, and is fuller than a sheet's name.
    own_title = source.title if series.name == source.title else ""
    outer = facility or next(filter(None, map(place_in, (own_title, source.sheet, *documents))), "")
    in_heading = key in QUANTITIES or (measured_as(series, key).is_flow and _is_plain_flow(source.heading))
    inner = place_in(source.heading) if in_heading else ""
    if part := _PART.search(inner):
        return f"{outer} {inner}".strip() if part.start() == 0 else inner
    return facility or inner or outer


def _is_plain_flow(heading: str) -> bool:
    """One that says no more than 유량, so that its other words are a name."""
    return not (_SPECIFIC.search(words := _words(without_unit(heading))) or _DERIVED.search(words))


@lru_cache(maxsize=4096)
def place_in(text: str) -> str:
    words = re.findall(r"(?:[^\W_]|(?<=\w)[-.·#](?=\w)|#)+", without_unit(text[:100]))
    kept = [
        word[:-_MAX_WORD] + _GENERIC_ENDING.sub("", word[-_MAX_WORD:])
        for word in words
        if not _is_generic(word)
    ]
    if len(kept) > 1 and re.fullmatch(r"\w\w+[시군]", kept[0]):
        del kept[0]  # The county, before the plant.
    if kept and words[-1].isdecimal():
        kept.append(words[-1])
    return " ".join(kept)


def _is_generic(word: str) -> bool:
    return len(word) <= _MAX_WORD and bool(
        _GENERIC_WORDS.fullmatch(word) or (len(word) > 1 and is_unit(word) and word[0] != "M")
    )
