"""What each column of a ledger or a monthly table is. Fees and the like have no role, and are not read."""

import re

import numpy as np

from wcdesk.model.mapping import DateOrder
from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells.dates import WHOLE, part_named, read_dates
from wcdesk.storage.importing.cells.stamps import MONTH, UNKNOWN, YEAR, stamp_of
from wcdesk.storage.importing.cells.units import cubic_metres, unit_in
from wcdesk.storage.importing.cells.words import bare
from wcdesk.storage.importing.layout.plain_table import PlainTable
from wcdesk.storage.importing.records.kind import Answers
from wcdesk.storage.importing.records.meters.columns import (
    CATEGORY,
    GROUP,
    NAMED,
    NUMBERED,
    REGISTER,
    REMARK,
    is_usage,
)

Roles = dict[str, str]
"""The heading of each column that was found."""
_EARLIER = "(?:전[월회기]|이전|직전|지난달?|prev(?:ious)?|last)"
_REGISTER = rf"{REGISTER}(?!.*(?:차|일|date))"
_CUSTOMERS = (*NAMED, "고객명?|customer|account")
_BILLED = r"(?:고지|청구|부과|조정|납기|요금|검침)(?:[년연]?월분?)|bill(?:ing)?(?:month|period)"
_HEADINGS = {
    "name": (
        *_CUSTOMERS,
        *("id", "site", "name", "facility|building|plant", "(?:시설|처리장|처리시설|건물|정수장|지점)명"),
        *("명칭|이름", "시설|처리장|지점|건물", "코드"),
    ),
    "meter": NUMBERED[1:],
    "year": (r"year|(?:기준|고지|청구|부과|사용|검침)?[연년]도?",),
    "month": (r"사용[년연]?월분?", _BILLED, r"month|(?:기준)?[년연]?월분?"),
    "period": (r"(?:사용|검침|부과|산정)기간",),
    "start": (rf"{_EARLIER}(?:검침일.?|read(?:ing)?date)|.*시작일자?|(?:period)?start(?:date)?|from",),
    "end": (r"(?:[당금][월회])?검침일.?|read(?:ing)?date|.*종료일자?|(?:period)?end(?:date)?|to",),
    "days": (r"(?:사용|검침|부과)일수|(?:billing)?days",),
    "months": (r"(?:사용|검침|부과)(?:개월수?|월수)|(?:검침|고지|부과)주기|months",),
    "previous_register": (rf".*{_EARLIER}.*{_REGISTER}.*|{_REGISTER}{_EARLIER}",),
    "register": (rf"(?!.*{_EARLIER}).*{_REGISTER}.*",),
    "volume": (
        *("value", "usage|consumption", "discharge", "volume|flow"),
        r"(?:[당금][월회])?(?:상수도?|수도|급수|물)?(?:사용|검침)수?량(?:[당금]월)?|지침차",
        r"(?:[당금]월)?(?:상수도?)?(?:조정|부과|고지|청구)(?:수|사용)?량",
        *("방류량", "처리량", "유입량", "공급량", "값"),
    ),
    "group": (CATEGORY, "type|유형|종류|분류|공법", "group|그룹"),
    "district": (GROUP,),
    "size": ("size|capacity|area|population|규모|시설용량|용량|연면적|면적|인구", "(?:계량기)?구경|diameter"),
    "remark": (REMARK,),
}
"""The patterns that a heading may match, the likeliest first. A column takes the first role that it fits."""


def roles_of(table: PlainTable, answers: Answers) -> Roles:
    roles = {role: answers[role] for role in _HEADINGS if answers.get(role) in ("", *table.headings)}
    forms = {h: (bare(h.replace(" / ", "")), bare(h.split(" / ")[-1])) for h in table.headings}
    for role, patterns in _HEADINGS.items():
        free = [heading for heading in forms if heading not in roles.values()]
        found = (h for words in patterns for h in free if any(re.fullmatch(words, form) for form in forms[h]))
        if role not in roles and (heading := next(found, None)):
            roles[role] = heading
    listing = {"name", "volume", "register"} & set(roles)
    if listing and not {"month", "end", "period"} & set(roles) and (dated := table.date_heading()):
        # A ledger for one month may have no date but that on which each meter was fitted.
        roles |= {} if re.search("설치|개전|교체|납부|납기|install", dated) else {"month": dated}
    if is_ledger(roles) and not {"volume", "register"} & set(roles):
        volumes = [h for h in table.headings if cubic_metres(unit_in(h)) and is_usage(h)]
        roles |= {"volume": volumes[0]} if len(volumes) == 1 and not months_across(table) else {}
    return {role: heading for role, heading in roles.items() if heading}


def is_ledger(roles: Roles) -> bool:
    """Whether the headings speak of customers, bills or readings."""
    name, month = bare(roles.get("name", "")), bare(roles.get("month", ""))
    worded = re.fullmatch("|".join(_CUSTOMERS), name) or re.fullmatch(_BILLED, month)
    return bool(worded or {"previous_register", "period", "months"} & set(roles))


def months_across(table: PlainTable) -> dict[str, tuple[int, int]]:
    """The year, if any, and the month of each column headed `m01`, `1월`, `Jan`, `1` or `2024-01`."""
    across = {}
    for heading in filter(is_usage, table.headings):
        words = (
            re.sub(r"[ /]*사용량[ /]*", " ", re.sub(r"\([^()]*\)", "", heading)).replace(" / ", " ").strip()
        )
        numbered = re.fullmatch(r"(?:m|month)?(\d\d?)(?:월\D*|\.0+)?", bare(words))
        stamp = stamp_of(f"{numbered[1]}월" if numbered else words)
        if stamp.month != UNKNOWN and stamp.day <= 1:
            across[heading] = stamp.year, stamp.month
    by_day = table.find("13", "day", "일", "일자", "날짜")
    return across if len(set(across.values())) == len(across) > 1 and not by_day else {}


def dates_in(table: PlainTable, heading: str | None, order: DateOrder | None) -> Ints:
    """Each row's year, month, day and second, as far as this column gives them."""
    if heading is None:
        return np.full((len(table), 4), UNKNOWN)
    named = part_named(heading)
    return read_dates(
        table.grid, table.rows, table.columns[heading], named if named in (YEAR, MONTH) else WHOLE, order
    )
