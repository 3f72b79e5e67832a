"""What one cell says: a number, a word, or nothing."""

import math
import re
import unicodedata
from datetime import date, datetime
from difflib import get_close_matches
from functools import lru_cache

from wcdesk.storage.importing.cells.units import is_unit

_INVISIBLE = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0x7F, 0x200B, 0x200E, 0x200F, 0xFEFF])
_QUANTITY = re.compile(
    r"(?P<sign>[-+−–△]?) ?(?P<digits>(?:\d{1,3}(?:[, '’]\d{3})+|\d+)(?:\.\d*)?|\.\d+)"
    r"(?P<minus>-?) ?(?P<unit>.*)"
)
_NO_VALUE = re.compile(r"[-–—―ㅡ.…*?/]*|n/?a|nan|null|none|missing|결측|없음|자료없음|미측정|미수신")
_NOT_DETECTED = (
    r"불검출|미검출|검출안됨|(?:정량|검출)한계(?:미만|이하)|n\.?d\.?|bdl|notdetected|<(?:lo[dq]|m?dl)"
)
_BELOW = re.compile(r"(?:<=?|≤)(.+)|(.+?)(?:미만|이하)")
_ABOVE = re.compile(r"(?:>=?|≥)(.+)|(.+?)(?:초과|이상)")
_FAULT = re.compile(
    r"#[a-z/0_]+[!?]?|#+|.{0,6}(?:점검|고장|보수|교체|교정|중지|중단|정전|휴무|불량|장애|미가동)중?|[<>≤≥].*|"
    + _NOT_DETECTED
)
_SUMMARY = re.compile(
    r"(?:\d+[년월]|[월연년일총주]간?|[전금당][월년]|[상하]반기|\d분기|[상중하]순|\d주차?)*"
    r"(?:계|합|합계|소계|총계|누계|총합|전체|평균|평년|최대|최소|최고|최저|표준편차)[값치량]?"
    r"|(?:grand|sub|year|annual|monthly|daily)?(?:totals?|sum|average|avg|mean|max|min|maximum|minimum)\.?"
)


@lru_cache(maxsize=4096, typed=True)
def text_of(cell: object) -> str:
    """As a person sees it, on one line."""
    if isinstance(cell, str):
        lines = unicodedata.normalize("NFC", cell).translate(_INVISIBLE).splitlines()
        return " ".join(filter(None, map(str.strip, lines)))
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, date) and not isinstance(cell, datetime):
        return cell.isoformat()
    return str(cell)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """With full-width characters, odd spaces and the wrappers that keep Excel from converting taken off."""
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).split())
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.lstrip("'‘’`")


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """For comparing words whatever their case and spacing."""
    return plain(text).casefold().replace(" ", "").replace("_", "")


@lru_cache(maxsize=4096)
def bare(text: str) -> str:
    """Folded, and without what stands in brackets."""
    return re.sub(r"[(\[][^()\[\]]*[)\]]", "", folded(text))


def number_and_unit(text: str) -> tuple[float, str]:
    """The number and unit in `1,234.5 ㎥`; NaN if it is anything else."""
    text = plain(text)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    found = _QUANTITY.fullmatch(text) if len(text) < 40 else None
    if not found or (found["unit"] and not is_unit(found["unit"])):
        return math.nan, ""
    size = float(re.sub(r"[, '’]", "", found["digits"]))
    return -size if found["minus"] or found["sign"] not in ("", "+") else size, found["unit"]


def laboratory_number(text: str) -> float:
    """`불검출` is 0, `<0.5` is half its limit and `>300` is its limit. NaN if the text is no result."""
    word = folded(text)
    if re.fullmatch(_NOT_DETECTED, word):
        return 0.0
    for wording, share in ((_BELOW, 0.5), (_ABOVE, 1.0)):
        if found := wording.fullmatch(word):
            return share * number_and_unit(found[1] or found[2])[0]
    return number_and_unit(text)[0]


def means_no_value(text: str) -> bool:
    return bool(_NO_VALUE.fullmatch(folded(text)))


def names_a_fault(text: str) -> bool:
    """A word that stands where a reading should, such as `점검` or `#DIV/0!`."""
    return bool(_FAULT.fullmatch(folded(text)))


@lru_cache(maxsize=4096)
def is_summary(text: str) -> bool:
    return len(text) < 40 and bool(_SUMMARY.fullmatch(bare(text)))


def near_names(name: str, names: list[str]) -> str:
    """The names most like a mistyped one, or else the first few."""
    by_fold = {folded(known): known for known in names}
    close = get_close_matches(folded(name), by_fold, n=5, cutoff=0.6)
    close += [fold for fold in by_fold if folded(name) in fold and fold not in close]
    return first_few([by_fold[fold] for fold in close] or names)


def first_few(names: list[str]) -> str:
    return ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
