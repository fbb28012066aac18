"""Cutting and joining grids with their spans, and telling what kind of thing a cell holds."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache

from rag.documents import Span, Table
from rag.text.values import Blank, Contact, DateSpan, Number, Unreadable, find_values, parse_value

MAX_VALUE_CHARS = 80
MAX_UNIT_CHARS = 24
AMOUNT_START = re.compile(r"(?:up to |max\w* |rs\.? ?)?\W{0,3}\d", re.IGNORECASE)
TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?\b", re.IGNORECASE)
UNIT_ALONE = re.compile(r"\D+000(?:['’]?s)?\)?|\(?[%$£€]\)?")
BARE_FIGURE = re.compile(r"[^\w]*\d[\d\W]*")


class Kind(Enum):
    EMPTY = "empty"
    NIL = "nil"
    FIGURE = "figure"
    YEAR = "year"
    DATE = "date"
    CONTACT = "contact"
    TEXT = "text"


VALUES = frozenset({Kind.FIGURE, Kind.YEAR, Kind.DATE, Kind.CONTACT})
PERIODS = frozenset({Kind.YEAR, Kind.DATE})
ABSENT = frozenset({Kind.EMPTY, Kind.NIL})


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> Kind:
    if not cell:
        return Kind.EMPTY
    if len(cell) > MAX_VALUE_CHARS or UNIT_ALONE.fullmatch(cell):
        return Kind.TEXT
    match parse_value(cell):
        case Blank() | Unreadable():
            return Kind.NIL
        case DateSpan(month=None, quarter=None):
            return Kind.YEAR
        case DateSpan():
            return Kind.DATE
        case Contact():
            return Kind.CONTACT
        case Number() if not cell.isalpha():
            return Kind.FIGURE
    if re.fullmatch(r"(?:19|20)\d\d ?[-–/] ?(?:\d\d){1,2}", cell):
        return Kind.YEAR
    return Kind.FIGURE if BARE_FIGURE.fullmatch(cell) else Kind.TEXT


@lru_cache(maxsize=4096)
def is_amount(cell: str) -> bool:
    """Whether a cell gives one figure, even with a few words around it, as in "up to $50 a day"."""
    if kind_of(cell) is not Kind.TEXT:
        return kind_of(cell) is Kind.FIGURE
    if len(cell) > MAX_VALUE_CHARS or not AMOUNT_START.match(cell) or UNIT_ALONE.fullmatch(cell):
        return False
    values = find_values(cell, intervals=False)
    if len(values) != 1 or not isinstance(number := values[0].value, Number) or number.ordinal:
        return False
    rest = cell[values[0].end :]
    return len(rest) <= MAX_UNIT_CHARS and not rest[:1].isalpha()


def row_text(row: Sequence[str]) -> str:
    return " | ".join(row)


def lone_cell(row: Sequence[str]) -> int | None:
    """The column of the row's only text, if it has just one."""
    filled = [column for column, cell in enumerate(row) if cell]
    return filled[0] if len(filled) == 1 else None


def is_section_row(row: Sequence[str]) -> bool:
    """A label alone in the first column, which heads the rows under it."""
    return len(row) > 1 and bool(row[0]) and not any(row[1:])


def select(table: Table, rows: Sequence[int], columns: Sequence[int] | None = None) -> Table:
    """The table with only these rows and columns, both in ascending order."""
    if columns is None:
        columns, grid = range(table.width), [table.rows[row] for row in rows]
    else:
        grid = [[table.rows[row][column] for column in columns] for row in rows]
    spans = []
    for span in table.spans:
        top, bottom = bisect_left(rows, span.row), bisect_left(rows, span.row + span.rows)
        left, right = bisect_left(columns, span.column), bisect_left(columns, span.column + span.columns)
        if top < bottom and left < right:
            grid[top] = [*grid[top][:left], table.rows[span.row][span.column], *grid[top][left + 1 :]]
            if (bottom - top) * (right - left) > 1:
                spans.append(Span(row=top, column=left, rows=bottom - top, columns=right - left))
    pages = [table.row_pages[row] for row in rows] if len(table.row_pages) == len(table.rows) else []
    header_rows = bisect_left(rows, table.header_rows)
    return table.model_copy(update={"rows": grid, "spans": spans, "header_rows": header_rows, "row_pages": pages})


def without_empty_lines(table: Table) -> Table:
    """Drops the rows and columns that hold nothing."""
    rows = [index for index, row in enumerate(table.rows) if any(row)]
    columns = [column for column in range(table.width) if any(row[column] for row in table.rows)]
    if len(columns) < table.width:
        return select(table, rows, columns)
    return select(table, rows) if len(rows) < len(table.rows) else table


def covered_cells(table: Table) -> set[tuple[int, int]]:
    """Every position that is part of a merged cell."""
    return {
        (row, column)
        for span in table.spans
        for row in range(span.row, span.row + span.rows)
        for column in range(span.column, span.column + span.columns)
    }
