"""A table as it lies on a page."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from operator import attrgetter

from ingestion.readers.pdf.geometry import Box, Word, bounds
from ingestion.readers.pdf.lines import wrapped_text
from rag.documents import Span, Table


@dataclass(slots=True)
class Cell(Box):
    """A cell that has text. Its box is that of the text."""

    text: str
    bold: bool
    page: int
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    order: int = 0

    @classmethod
    def of(cls, words: Sequence[Word], page: int, row: int, column: int, rows: int = 1, columns: int = 1) -> Cell:
        bold = all(word.style.bold for word in words)
        return cls(*bounds(words), wrapped_text(words), bold, page, row, column, rows, columns, words[0].order)


@dataclass(slots=True)
class Grid(Box):
    cells: list[Cell]
    """By row and then column. Some cell starts in every row."""
    edges: list[float]
    """Where each column starts, and where the last one ends."""
    page: int
    ruled: bool
    ocr: bool

    @property
    def row_count(self) -> int:
        return self.cells[-1].row + 1

    @property
    def column_count(self) -> int:
        return len(self.edges) - 1

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    def by_row(self) -> list[list[Cell]]:
        return _rows_of(self.cells)

    def first_rows(self, count: int) -> list[list[Cell]]:
        """Like `by_row`, at a cost that does not grow with a table of thousands of pages."""
        return _rows_of(takewhile(lambda cell: cell.row < count, self.cells))

    def last_rows(self, count: int) -> list[list[Cell]]:
        last = self.cells[-1].row
        return _rows_of(reversed(list(takewhile(lambda cell: cell.row > last - count, reversed(self.cells)))))

    def sort(self) -> None:
        self.cells.sort(key=attrgetter("row", "column"))

    def close_up(self) -> None:
        """Drop the rows and columns that no cell needs: spacers, and the slivers between doubled rules."""
        rows = _needed([(cell.row, cell.rows) for cell in self.cells])
        columns = _needed([(cell.column, cell.columns) for cell in self.cells])
        for cell in self.cells:
            cell.row, cell.rows = _renumber(cell.row, cell.rows, rows)
            cell.column, cell.columns = _renumber(cell.column, cell.columns, columns)
        self.sort()
        self.edges = [self.edges[0], *(self.edges[column] for column in columns[1:]), self.edges[-1]]

    def to_table(self, mend: Callable[[str], str]) -> Table:
        rows = [[""] * self.column_count for _ in range(self.row_count)]
        for cell in self.cells:
            rows[cell.row][cell.column] = f"{rows[cell.row][cell.column]} {mend(cell.text)}".strip()
        pages = [min(cell.page for cell in row) for row in self.by_row()]
        spans = [
            Span(row=cell.row, column=cell.column, rows=cell.rows, columns=cell.columns)
            for cell in self.cells
            if cell.rows > 1 or cell.columns > 1
        ]
        return Table(rows=rows, spans=spans, row_pages=pages if len(set(pages)) > 1 else [])


def _rows_of(cells: Iterable[Cell]) -> list[list[Cell]]:
    return [list(row) for _, row in groupby(cells, key=attrgetter("row"))]


def _needed(extents: list[tuple[int, int]]) -> list[int]:
    """The fewest positions such that every extent, a start and a length, has one."""
    positions: list[int] = []
    for start, length in sorted(set(extents), key=lambda extent: (-extent[0], extent[1])):
        if not positions or positions[-1] >= start + length:
            positions.append(start)
    return sorted(set(positions))


def _renumber(start: int, length: int, kept: list[int]) -> tuple[int, int]:
    first = bisect_left(kept, start)
    return first, bisect_left(kept, start + length) - first
