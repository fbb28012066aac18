"""A table as it lies on a page."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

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

    @classmethod
    def of(cls, words: Sequence[Word], page: int, row: int, column: int, rows: int = 1, columns: int = 1) -> Cell:
        bold = all(word.style.bold for word in words)
        return cls(*bounds(words), wrapped_text(words), bold, page, row, column, rows, columns)


@dataclass(slots=True)
class Grid(Box):
    cells: list[Cell]
    edges: list[float]
    """Where each column starts, and where the last one ends."""
    page: int
    ruled: bool
    ocr: bool

    @property
    def row_count(self) -> int:
        return max((cell.row + cell.rows for cell in self.cells), default=0)

    @property
    def column_count(self) -> int:
        return len(self.edges) - 1

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    def by_row(self) -> list[list[Cell]]:
        rows: list[list[Cell]] = [[] for _ in range(self.row_count)]
        for cell in sorted(self.cells, key=lambda cell: cell.column):
            rows[cell.row].append(cell)
        return rows

    def close_up(self) -> None:
        """Drop the rows and columns that no cell needs: spacers, and the slivers between doubled rules."""
        rows = _needed([(cell.row, cell.rows) for cell in self.cells])
        columns = _needed([(cell.column, cell.columns) for cell in self.cells])
        for cell in self.cells:
            cell.row, cell.rows = _renumber(cell.row, cell.rows, rows)
            cell.column, cell.columns = _renumber(cell.column, cell.columns, columns)
        self.edges = [self.edges[0], *(self.edges[column] for column in columns[1:]), self.edges[-1]]

    def to_table(self, mend: Callable[[str], str]) -> Table:
        rows = [[""] * self.column_count for _ in range(self.row_count)]
        pages = [self.page] * len(rows)
        for cell in self.cells:
            rows[cell.row][cell.column] = f"{rows[cell.row][cell.column]} {mend(cell.text)}".strip()
        for number, row in enumerate(self.by_row()):
            pages[number] = min((cell.page for cell in row), default=pages[number - 1])
        spans = [
            Span(row=cell.row, column=cell.column, rows=cell.rows, columns=cell.columns)
            for cell in self.cells
            if cell.rows > 1 or cell.columns > 1
        ]
        return Table(rows=rows, spans=spans, row_pages=pages if len(set(pages)) > 1 else [])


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
