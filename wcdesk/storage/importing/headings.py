"""The words above a table: column headings of one or more rows, titles and notes."""

import re
from collections import Counter

import numpy as np

from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells import bare, folded, is_summary
from wcdesk.storage.importing.dates import part_named
from wcdesk.storage.importing.grid import DASH, NUMBER, QUANTITY, STAMP, TEXT, Grid
from wcdesk.storage.importing.units import is_unit

MOST_LINES = 8
_NOTE = re.compile(
    r"^\W*(?:단위|units?|자료|출처|주|source|note)\W*[:)]|^[※*#]|^[^()]*[^\d(]:|^(?:결재|담당자?|주무관|[팀과소계]장)$"
)
_CORNER = re.compile(r"구분|항목|.*[\\＼].*|(?:일자?|월|[연년]도?)[/,·](?:일자?|월|[연년]도?|구분)")
FACILITY = (
    r"(?:공공)?(?:하수|폐수)?(?:시설|처리장|처리시설|정수장|취수장|배수지|사업장|지점|측정소|관측소|관측국|관측지점|계측기|댐|지역|시군구?|지자체)"
    r"(?:명|명칭|이름)?|(?:plant|facility|station|stn|site|meter|series|node)(?:name|nm)?|name"
)
_IDENTIFIER = re.compile(
    r".*(?:번호|코드|code)|(?:plant|facility|station|stn|site|meter|계측기|시설)?(?:id|no\.?)|[순연]번?|순서|지점|stn|호기|#|index"
)


def is_facility(heading: str) -> bool:
    return bool(re.fullmatch(FACILITY, bare(heading[:60])))


def is_identifier(heading: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(bare(heading[:60])))


def is_note(text: str) -> bool:
    return bool(_NOTE.search(folded(text[:200])))


def is_corner(text: str) -> bool:
    """A word that heads the dates."""
    return part_named(text) is not None or bool(_CORNER.fullmatch(bare(text[:60])))


def heading_rows(grid: Grid, above: range, stubs: list[int], columns: Ints, wanted: int | None) -> list[int]:
    """The rows that head `columns`, among those `above` the first date. `stubs` are the date columns."""
    rows = [row for row in above[-60:] if grid.kinds[row, columns].any()][::-1]

    def cornered(row: int) -> bool:
        return any(is_corner(grid.text(row, stub)) for stub in stubs)

    def words(row: int) -> list[str]:
        worded = columns[np.isin(grid.kinds[row, columns], (TEXT, STAMP))]
        texts = [grid.text(row, column) for column in worded]
        return (
            texts if cornered(row) or len(texts) == len(columns) > 2 else [t for t in texts if not is_note(t)]
        )

    def numeric(row: int) -> bool:
        return bool(np.isin(grid.kinds[row, columns], (NUMBER, QUANTITY)).sum() > len(words(row)))

    if grid.across:
        # These are the columns that name each row of the sheet. Its titles are not among them.
        return sorted([row for row in rows if not numeric(row)][: wanted or MOST_LINES] or rows[-1:])
    # Years, days or meter numbers can be headings too, but totals and capacities under the headings are not.
    figures = [row for row in rows if numeric(row) and not any(is_summary(grid.text(row, s)) for s in stubs)]
    lowest = next((row for row in rows if cornered(row) or (words(row) and not numeric(row))), None)
    if figures and (lowest is None or (figures[0] > lowest and _counts(grid, figures[0], columns))):
        lowest = figures[0]
    elif figures and lowest is not None and not cornered(lowest) and 2 * len(words(lowest)) <= len(columns):
        lowest = min((row for row in figures if row > lowest), default=lowest)
    if lowest is None:
        return []
    lines = [lowest]
    for row in rows[rows.index(lowest) + 1 :][: (wanted or MOST_LINES) - 1]:
        if not wanted:
            if row != lines[0] - 1 or not (words(row) or cornered(row) or _years(grid, row, columns)):
                break
            names = [
                tuple(part for part in label if not is_unit(part))
                for label in column_labels(grid, lines, list(columns)).values()
            ]
            unclear = not all(names) or len(set(names)) < len(names)
            titled = any(grid.kinds[row, stub] for stub in stubs) and not cornered(row)
            grouping = len(words(row)) > 1 and not titled
            if not (
                cornered(row)
                or grouping
                or (unclear and not (titled and len(words(row)) < 1))
                or _years(grid, row, columns)
            ):
                break
        lines.insert(0, row)
    return lines


def _counts(grid: Grid, row: int, columns: Ints) -> bool:
    steps = np.diff(grid.numbers[row, columns[grid.kinds[row, columns] == NUMBER]])
    return len(steps) > 2 and bool((np.abs(steps) == 1).mean() > 0.8)


def _years(grid: Grid, row: int, columns: Ints) -> bool:
    filled = columns[grid.kinds[row, columns] > DASH]
    return bool(filled.size) and all(re.fullmatch(r"(19|20)\d\d ?년?", grid.text(row, c)) for c in filled)


def heading_cells(grid: Grid, lines: list[int], columns: list[int]) -> Ints:
    """For each line and column, the column whose cell heads it, or -1.

    A merged cell keeps its text in its first cell, in a workbook and in the CSV saved from it alike. So a
    blank belongs to the heading on its left, as long as a lower line has more to say.
    """
    filled = grid.kinds[np.ix_(lines, columns)] > 0
    owners = np.where(filled, columns, -1)
    for line in range(len(lines) - 1):
        continued = ~filled[: line + 1].any(axis=0) & filled[line + 1 :].any(axis=0)
        for index in np.flatnonzero(continued[1:]) + 1:
            owners[line, index] = owners[line, index - 1]
    return owners


def column_labels(grid: Grid, lines: list[int], columns: list[int]) -> dict[int, list[str]]:
    """Each column's headings from the top down."""
    return labels_of(grid, lines, columns, heading_cells(grid, lines, columns))


def labels_of(grid: Grid, lines: list[int], columns: list[int], owners: Ints) -> dict[int, list[str]]:
    return {
        column: list(
            dict.fromkeys(grid.text(row, at) for row, at in zip(lines, heads, strict=True) if at >= 0)
        )
        for column, heads in zip(columns, owners.T, strict=True)
    }


def heading_of(labels: list[str]) -> str:
    """`PM10 (㎍/㎥) / 1시간` from its lines; a single line stays as it is."""
    heading = ""
    for label in labels:
        if heading and (is_unit(label) or (label.startswith("(") and label.endswith(")"))):
            heading += f" {label}" if label[0] in "([" else f" ({label})"
        else:
            heading += f" / {label}" if heading else label
    return heading


def unique_names(names: list[str]) -> list[str]:
    """A name that was used before gets `(2)`, `(3)` and so on."""
    taken, seen, unique = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique
