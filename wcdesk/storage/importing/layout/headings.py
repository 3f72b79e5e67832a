"""The words above a table: column headings of one or more rows, titles and notes."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from wcdesk.model.quantities import NOT_A_FLOW, WATER_QUALITY
from wcdesk.model.value import Ints
from wcdesk.storage.importing.cells.dates import are_years, part_named
from wcdesk.storage.importing.cells.grid import DASH, NUMBER, STAMP, Grid
from wcdesk.storage.importing.cells.units import cubic_metres, is_unit, unit_in
from wcdesk.storage.importing.cells.words import bare, folded, is_summary, plain

MAX_LINES = 8
_NOTE = re.compile(
    r"^\W*(?:단위|units?|자료|출처|주|source|note)\W*[:)]|^[※*#]|^[^()]*[^\d(]:|^(?:결재|담당자?|주무관|[팀과소계]장)$"
)
_CORNER = re.compile(
    r"구분|항목|[년연]/월/일|.*[\\＼].*|(?:일자?|월|[연년]도?)[/,·](?:일자?|월|[연년]도?|구분)"
)
FACILITY = (
    r"(?:공공)?(?:하수|폐수)?(?:시설|처리장|처리시설|정수장|취수장|배수지|사업장|지점|측정소|관측소|관측국|관측지점|계측기|댐|지역|시군구?|지자체)"
    r"(?:명|명칭|이름)?|(?:plant|facility|station|stn|site|meter|series|node)(?:name|nm)?|name"
)
_IDENTIFIER = re.compile(
    r".*(?:번호|코드|code)|(?:plant|facility|station|stn|site|meter|계측기|시설)?(?:id|no\.?)|[순연]번?|순서|지점|stn|호기|회차|#|index"
)


def is_facility(heading: str) -> bool:
    return bool(re.fullmatch(FACILITY, bare(heading[:60])))


def is_identifier(heading: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(bare(heading[:60])))


def is_measured(heading: str) -> bool:
    return bool(re.search(r"량$|flow$", bare(heading[:60]))) or bool(cubic_metres(unit_in(heading)))


def is_laboratory(grid: Grid, heading: str) -> bool:
    """Whether a column holds a laboratory's results. Under a flow or the weather, ND is no data."""
    words = plain(heading).lower().replace("_", " ")
    if re.search(WATER_QUALITY, words):
        return True
    return grid.mentions_water_quality and not (is_measured(heading) or re.search(NOT_A_FLOW, words))


def is_note(text: str) -> bool:
    return bool(_NOTE.search(folded(text[:200])))


def is_corner(text: str) -> bool:
    """A word that heads the dates."""
    return part_named(text) is not None or bool(_CORNER.fullmatch(bare(text[:60])))


def with_headings_aligned(grid: Grid) -> Grid:
    """R and some databases start each row with its number, and leave that column out of the headings."""
    kinds, numbers = grid.kinds[:200], grid.numbers[:200]
    dated = (kinds == STAMP) | ((numbers > 19e6) & (numbers % 1 == 0))
    if kinds.shape[1] < 3 or not (at := int((2 * dated.sum(axis=0) > dated.sum(axis=0).max()).argmax())):
        return grid
    rows = np.flatnonzero(dated[:, at])
    lines = np.flatnonzero(kinds[: rows[0], -2])
    if not lines.size or kinds[: rows[0], -1].any() or len(set(grid.texts(rows, 0))) < max(len(rows), 2):
        return grid
    first, before, own = (grid.text(lines[0], column) for column in (0, at - 1, at))
    numbered = (np.diff(numbers[rows, 0]) == 1).all() and kinds[rows, -1].any() and not is_identifier(first)
    if not own or is_corner(own) or "요일" in own or not (numbered or part_named(before) is not None):
        return grid
    shifted = {name: getattr(grid, name).copy() for name in ("cells", "kinds", "numbers")}
    for array in shifted.values():
        array[lines] = np.roll(array[lines], 1, axis=1)
    return replace(grid, **shifted, widths=None)


@dataclass(frozen=True)
class _Line:
    """One row above a table, as a possible row of headings."""

    row: int
    words: int
    figures: int
    stub: str
    """What it says above the dates."""
    cornered: bool
    counts: bool
    """Its figures are years, or run 1, 2, 3."""


def _line(grid: Grid, row: int, stubs: list[int], columns: Ints) -> _Line:
    stub = [text for column in stubs if (text := grid.text(row, column))]
    cornered = any(map(is_corner, stub))
    texts = [grid.text(row, column) for column in columns[grid.kinds[row, columns] >= STAMP]]
    if not (cornered or grid.across or len(texts) == len(columns) > 2):
        texts = [] if any(map(is_note, stub)) else [text for text in texts if not is_note(text)]
    numbers = grid.numbers[row, columns[grid.kinds[row, columns] == NUMBER]]
    if numbers.size and "년" in texts:
        texts = []  # A form's title, with boxes for the year and the month.
    years = numbers.size > 0 and are_years(numbers).all()
    steps = np.abs(np.diff(numbers))
    counts = (years and (steps <= 1).all()) or (len(steps) > 2 and (steps == 1).mean() > 0.8)
    return _Line(row, len(texts), len(numbers), " ".join(stub), cornered, bool(counts))


def heading_rows(
    grid: Grid, above: range, stubs: list[int], columns: Ints, figured: Ints, wanted: int | None
) -> list[int]:
    """The rows that head `columns`, of which `figured` hold figures. `stubs` are the date columns."""
    lines = [_line(grid, row, stubs, figured) for row in above[-60:][::-1] if grid.kinds[row, columns].any()]
    if grid.across:
        # These are the columns that name each row of the sheet. Its titles are not among them.
        naming = [line.row for line in lines if line.words > line.figures] or [
            line.row for line in lines[-1:]
        ]
        return sorted(naming[: wanted or MAX_LINES])
    lowest = _lowest(lines, len(figured))
    if lowest is None:
        return []
    rows = [lowest.row]
    for line in lines[lines.index(lowest) + 1 :][: (wanted or MAX_LINES) - 1]:
        line = _line(grid, line.row, stubs, columns[columns >= min(stubs[0], figured[0])])
        labels = column_labels(grid, rows, columns.tolist())
        names = [tuple(label for label in labels[column] if not is_unit(label)) for column in figured]
        unclear = not all(names) or len(set(names)) < len(names)
        grouping = line.words > 1 and not line.stub
        belongs = line.cornered or grouping or (line.counts and not line.words) or (unclear and line.words)
        # An empty row ends the headings, unless the dates' own heading is still to come.
        joined = line.row == rows[0] - 1 or (
            line.cornered and line.words and not lowest.stub and len(rows) == 1
        )
        if not (wanted or (joined and belongs)):
            break
        rows.insert(0, line.row)
    return rows


def _lowest(lines: list[_Line], width: int) -> _Line | None:
    """Years, days and meter numbers can be headings, but totals and capacities under headings are not."""
    figures = None
    for line in lines:
        if line.cornered or (line.words and line.words >= line.figures):
            is_title = figures is not None and not line.cornered and 2 * line.words <= width
            return figures if is_title else line
        if line.figures and not is_summary(line.stub):
            if line.counts:
                return line
            figures = line
    return figures


def heading_cells(grid: Grid, lines: list[int], columns: list[int]) -> Ints:
    """For each line and column, the column whose cell heads it, or -1.

    A merged cell keeps its text in its first cell, in a workbook and in the CSV saved from it alike. So a
    blank belongs to the heading on its left, as long as a lower line has more to say.
    """
    kinds = grid.kinds[np.ix_(lines, columns)]
    filled = kinds > DASH
    for line, index in np.argwhere(kinds == DASH):
        # As a heading, "Na" is sodium.
        filled[line, index] = grid.text(lines[line], columns[index]).isalpha()
    owners = np.where(filled, columns, -1)
    for line in range(len(lines) - 1):
        continued = (filled[: line + 1].sum(axis=0) == 0) & (filled[line + 1 :].sum(axis=0) > 0)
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
            if folded(label).strip("()[]") != folded(unit_in(heading)):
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
