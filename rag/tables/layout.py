"""Which rows of a grid are headers, sections and data. A printed table often restarts or groups its rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from rag.documents import Table
from rag.tables.english import TOTAL
from rag.text.values import Blank, DateSpan, Interval, Number, Text, find_values, parse_value

SAMPLE_ROWS, LEADING_ROWS = 40, 3
LONGEST_PRINTED = 500
"""A table with more rows is an export: one header, then data."""
LONGEST_UNIT = 24
"""The most text that may follow the number in a figure such as "20 days a year"."""

_CONTINUED = re.compile(r"\W*(?:\bcont(?:inued|['’]?d|\.)|\bsteps? \d+ (?:to|and|-) \d+)\W*", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D*)(\d{1,2})\D*")

Row = Sequence[str]


@dataclass
class Part:
    """Data rows under one header."""

    header: list[list[str]]
    rows: list[int] = field(default_factory=list)
    sections: dict[int, list[str]] = field(default_factory=dict)
    """The sub-headings above each row."""


def figure(text: str, *, decimal_comma: bool = False) -> Number | None:
    """The amount that a cell gives, even with a few words around it, as in "up to $50 a day"."""
    value = parse_value(text, decimal_comma=decimal_comma)
    if isinstance(value, Number):
        return value
    if not isinstance(value, Text | Interval) or not re.match(r"(?i)(?:up to |max\w* |rs\.? ?)?\W{0,3}\d", text):
        return None
    values = find_values(text, intervals=False)
    if len(values) != 1 or not isinstance(number := values[0].value, Number) or number.ordinal:
        return None
    rest = text[values[0].end :]
    return number if len(rest) <= LONGEST_UNIT and not rest[:1].isalpha() else None


def continues(table: Table, rest: Table) -> bool:
    """Whether a table too wide for its page goes on in `rest`: the same rows, under the next numbered columns."""
    if table.spans or rest.spans or (table.header_rows, rest.header_rows) != (1, 1) or rest.width < 2:
        return False
    if len(table.rows) != len(rest.rows) or any(
        one[0] != two[0] for one, two in zip(table.rows, rest.rows, strict=True)
    ):
        return False
    captions = [re.sub(r"\W", "", _CONTINUED.sub("", caption)) for caption in (table.caption, rest.caption)]
    last, first = (_NUMBERED.fullmatch(cell) for cell in (table.rows[0][-1], rest.rows[0][1]))
    return bool(
        last and first and last[1] == first[1] and int(last[2]) < int(first[2]) and captions[1] in ("", captions[0])
    )


def split_table(table: Table, grid: Sequence[Row]) -> list[Part]:
    parts = [Part([list(row) for row in grid[: table.header_rows]])]
    body = range(table.header_rows, len(grid))
    if len(body) > LONGEST_PRINTED:
        parts[0].rows = list(body)
        return parts
    numeric = any(figure(cell) for index in islice(body, SAMPLE_ROWS) for cell in grid[index][1:])
    for index, (row, below) in enumerate(pairwise(grid[: table.header_rows + LEADING_ROWS + 1])):
        if index and _numbers_the_columns(row, below):
            parts, body = [Part([["", *(f"{row[0]} {cell}" for cell in row[1:])]])], range(index + 1, len(grid))
    sections = _Sections()
    for index in body:
        row, part = grid[index], parts[-1]
        if not any(row) or list(row) in part.header:
            continue
        if numeric and _is_header(row, part) and index + 1 < len(grid):
            if not part.rows:
                part.header.append(list(row))
            elif len(set(row) - {""}) > 1 or _is_header(grid[index + 1], part):
                parts.append(Part([list(row)]))
            else:
                sections.enter(max(row))
        elif len(row) > 1 and _is_section(row, numeric):
            sections.enter(row[0])
        else:
            part.rows.append(index)
            part.sections[index] = sections.above(row[0])
    for part in parts:
        part.header = part.header if table.spans else _spread(part.header)
        _tell_repeats_apart(part, grid)
    return [part for part in parts if part.rows]


def _is_header(row: Row, part: Part) -> bool:
    cells = [cell for cell in row[1:] if not isinstance(parse_value(cell), Blank)]
    if not row[0] and not part.rows and part.header and _counts_up(cells):
        return True
    if not cells or any(figure(cell) and not re.search("['’]000", cell) for cell in cells):
        return False
    unfinished = not part.rows and bool(part.header) and not all(part.header[-1][1:])
    dated = all(isinstance(parse_value(cell), DateSpan) for cell in cells)
    years = dated and all(cell.isdigit() for cell in cells) and len(cells) > 1
    return not row[0] or unfinished or years


def _counts_up(cells: Row) -> bool:
    """Whether they are steps or years of service, as in "< 2 | 2 | 4 | 6"."""
    numbers = [int(match[2]) for cell in cells if (match := _NUMBERED.fullmatch(cell))]
    return len(numbers) == len(cells) > 2 and numbers == sorted(numbers) and numbers[0] < numbers[-1]


def _numbers_the_columns(row: Row, below: Row) -> bool:
    """Whether it is a matrix's true header, "Level | 1 | 2 | 3", above rows that are numbered too."""
    return row[0].isalpha() and _counts_up(row[1:]) and below[0].isdigit()


def fill_down(grid: Sequence[Row], header_rows: int) -> Sequence[Row]:
    """A name that is printed once for a group of rows, as in "7 | Basic" and " | Overtime", goes in each."""
    if len(grid) > LONGEST_PRINTED or len(grid[0]) < 3:
        return grid
    filled = [list(row) for row in grid]
    for above, row in pairwise(filled[header_rows:]):
        if not row[0] and _is_words(row[1]) and _is_words(above[1]) and figure(row[2]) and figure(above[2]):
            row[0] = above[0]
    return filled


def _is_section(row: Row, numeric: bool) -> bool:
    merged = len(row) > 2 and len(set(row)) == 1
    return merged or (not any(row[1:]) and (numeric or row[0].endswith(":")))


class _Sections:
    """The sub-headings in force: a date outlasts the words under it, and a total closes its section."""

    def __init__(self) -> None:
        self._date: list[str] = []
        self._words: list[str] = []
        self._used = False

    def enter(self, text: str) -> None:
        if self._used:
            self._words, self._used = [], False
        if any(isinstance(found.value, DateSpan) for found in find_values(text)):
            self._date = [text]
        else:
            self._words.append(text)

    def above(self, name: str) -> list[str]:
        sections, self._used = [*self._date, *self._words], True
        if not name or TOTAL.match(name):
            self._words = []
        return sections


def _spread(header: list[list[str]]) -> list[list[str]]:
    """Markdown and CSV cannot merge cells, so a header over several columns stands in just one of them."""
    spread = [list(row) for row in header]
    for depth, row in enumerate(header):
        below = next((other for other in header[depth + 1 :] if len(set(other[1:]) - {""}) > 1), None)
        texts = [cell for cell in row[1:] if cell]
        if len(texts) == 1 and (below or texts[0].startswith("(")):
            spread[depth][1:] = texts * (len(row) - 1)
        elif texts and below:
            for group in _groups(row, below):
                text = next((row[column] for column in group if row[column]), "")
                for column in group:
                    spread[depth][column] = row[column] or text
    return spread


def _groups(row: Row, below: Row) -> list[list[int]]:
    """Columns under one header: each repeat of the row below, or else from each text to the next."""
    columns = [column for column in range(1, len(row)) if below[column]]
    repeats: list[list[int]] = []
    for column in columns:
        if below[column] == below[columns[0]]:
            repeats.append([])
        repeats[-1].append(column)
    if all(sum(bool(row[column]) for column in group) == 1 for group in repeats):
        return repeats
    groups: list[list[int]] = [[]]
    for column in columns:
        if row[column] and any(row[other] for other in groups[-1]):
            groups.append([])
        groups[-1].append(column)
    return groups


def _tell_repeats_apart(part: Part, grid: Sequence[Row]) -> None:
    """A name that comes back, such as "Margin" under each product, belongs to the nearest row that does not."""
    names = {row: (*part.sections[row], *(cell for cell in grid[row] if _is_words(cell))) for row in part.rows}
    if any(one == two for one, two in pairwise(names.values())):
        return
    counts, parent = Counter(names.values()), ""
    for row in part.rows:
        if counts[names[row]] == 1:
            parent = grid[row][0]
        elif parent and _is_words(grid[row][0]):
            part.sections[row] = [*part.sections[row], parent]


def _is_words(cell: str) -> bool:
    return not isinstance(parse_value(cell), Blank) and not figure(cell)
