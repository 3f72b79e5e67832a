"""Which columns of an export say whose reading a row is, what it read, and what else is known."""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from wcdesk.analysis.resampling import MIN_RUN
from wcdesk.model.language import _
from wcdesk.model.series import HOUR
from wcdesk.model.studies.meters import CLOSED, REPLACED
from wcdesk.storage.importing.cells.units import cubic_metres, unit_in
from wcdesk.storage.importing.cells.words import bare, folded
from wcdesk.storage.importing.layout.extract import Extraction
from wcdesk.storage.importing.layout.headings import is_facility
from wcdesk.storage.importing.records.kind import Answers, ColumnChoice

Key = TypeVar("Key")
NUMBERED = (
    r"(?:수용가|고객|수전|급수전|관리)(?:번호|코드|id|no\.?)|(?:customer|account)(?:id|no\.?|number)?",
    r"(?:계량기|계기|미터기?|기물|단말기?)(?:번호|코드|id|no\.?)|meter(?:id|no\.?|number)",
)
"""The customer's number comes first, since it stays when the meter is replaced."""
NAMED = (*NUMBERED, r"(?:수용가|계량기|계기|미터기?|유량계)(?:명|이름)?|meter(?:name)?")
GROUP = (
    r"(?:[대중소]?블[록럭]|(?:급수|배수|검침)?구역|그룹|읍면동?)(?:명|코드)?|group|district|zone|dma|block"
)
CATEGORY = r"(?:급수|요금)?(?:업종|용도|종별)(?:명|구분)?|category|tariff"
REMARK = r"비고.*|특이사항|메모|.*상태|검침(?:구분|결과)|remarks?|notes?|comments?|status"
REGISTER = (
    r"(?:지침|지시[수값]|검침(?:값|치|숫자|$)|적산|누적|누계"
    r"|register|reading|index|cumul|totali[sz]er|counter)(?!차)"
)
_USAGE = r"사용량|유량|급수량|검침량|적산차|usage|consumption|volume|flow|value"
_NOT_USAGE = re.compile(
    r"구경|관경|배터리|밧데리|전지|전압|요금|금액|단가|감도|신호|수압|압력|경도|위도|가구수|세대수"
    r"|(?:전[회일월]|이전|직전)(?:지침|검침)|\(원\)|역방향|역류|역적산|reverse|backflow"
    r"|diameter|batt|volt|rssi|rsrp|snr|signal|pressure|tariff|price|previous"
    r"|(?<![a-z])(?:fees?|charge|cost|size)(?![a-z])"
)
FAULTY = -1
"""Beside `REPLACED` and `CLOSED`: the row's reading is no reading."""
_REMARKS = {
    REPLACED: r"(?<!전지)(?<!배터리)(?<!단말기)교체(?!예정|요망|필요|대상)|(?<!battery)replaced|newmeter",
    CLOSED: r"폐전|철거|해지|급수중지|closed|removed",
    FAULTY: r"(?:검침|지침|판독|통신|수신)(?:오류|불량|불가|실패|장애)|오검침|미수신|invalid|error",
}


class Columns(NamedTuple):
    meter: int
    values: list[int]
    remarks: list[int]
    group: int | None
    category: int | None

    @property
    def notes(self) -> list[int]:
        return [column for column in (*self.remarks, self.group, self.category) if column is not None]


def is_usage(heading: str) -> bool:
    """False for what a meter reports besides water."""
    return not _NOT_USAGE.search(folded(heading))


def remark_code(text: str) -> int:
    return next((code for code, words in _REMARKS.items() if re.search(words, folded(text))), 0)


def headed(headings: Mapping[Key, str], *patterns: str) -> list[Key]:
    """The columns whose heading is one of these, those of the first pattern first."""
    return [key for words in patterns for key, text in headings.items() if re.fullmatch(words, bare(text))]


def _merit(heading: str) -> int:
    """A register is preferred to the usage beside it, as it also tells what was used in a gap."""
    name = folded(heading)
    usage = re.search(_USAGE, name)
    amount = usage and not re.search("순시|instant", name)
    signs = re.search(REGISTER, name), amount, usage, cubic_metres(unit_in(heading))
    return next((len(signs) - rank for rank, sign in enumerate(signs) if sign), 0)


def _numbering(table: Extraction, columns: list[int]) -> list[int]:
    """Under any heading: a column of whole numbers, each of which has a series of times to itself."""
    times, found = table.times[:, 0].astype(int), []
    for column in columns:
        numbers = table.grid.numbers[table.rows, column]
        rows = pd.DataFrame({"number": numbers, "time": times}).sort_values(["number", "time"])
        own = rows.groupby("number").time
        if (numbers % 1 == 0).all() and 1 < own.ngroups <= len(rows) / MIN_RUN:
            steps = own.diff().dropna()
            steady = ((steps / steps.median() - 1).abs() < 0.1).mean() > 0.8
            overlapping = (own.max() - own.min()).sum() > 1.5 * np.ptp(times)
            # An hour of the day or a weekday would pass too, but is small and comes round slowly.
            if steady and overlapping and (numbers.max() > 366 or steps.median() < 1.5 * HOUR):
                found.append(column)
    return found


def list_columns(table: Extraction, answers: Answers) -> tuple[Columns, list[ColumnChoice]] | None:
    """None unless the table is a long list, with a row for each reading of each meter."""
    if table.layout.crossed or table.grid.across or not table.rows.size:
        return None
    grid, headings = table.grid, table.headings
    filled = [c for c in headings if grid.kinds[table.rows, c].any()]
    numbered = headed(headings, *NUMBERED)
    named = [c for c in headed(headings, *NAMED) if c in filled and (c in numbered or c not in table.columns)]
    if not (named or table.keys):
        named = _numbering(table, [c for c in filled if is_usage(headings[c]) and not _merit(headings[c])])[
            :1
        ]
    keys = [*named, *table.keys, *(c for c in filled if c not in table.columns and is_facility(headings[c]))]
    figures = [c for c in table.columns if c not in named and is_usage(headings[c])]
    # Rows that several columns tell apart, such as a site and an item, are left to the general reading.
    if not figures or not (named or len(table.keys) == 1 or (keys and "meter" in answers)):
        return None
    best = max(_merit(headings[column]) for column in figures)
    values = [column for column in figures if _merit(headings[column]) == best]
    values = values[:1] if named else values  # A meter has one flow, where a site may have several.
    by_heading = {heading: column for column, heading in headings.items()}
    meter, value = (
        by_heading.get(answers.get("meter", "?"), keys[0]),
        by_heading.get(answers.get("value", "?")),
    )
    values = [value] if value in table.columns else values
    group, category = (next(iter(headed(headings, words)), None) for words in (GROUP, CATEGORY))
    choices = [
        ColumnChoice("meter", _("Meter"), headings[meter], {headings[c]: headings[c] for c in filled}),
        ColumnChoice(
            "value",
            _("Readings"),
            headings[values[0]] if len(values) == 1 else "",
            {"": _("Automatic")} | {headings[c]: headings[c] for c in table.columns},
        ),
    ]
    remarks = headed(headings, REMARK)
    return Columns(meter, values, remarks, None if group == meter else group, category), choices
