"""A table's header that was printed apart from it: above its rules, or at the foot of the page before."""

from __future__ import annotations

from bisect import bisect
from dataclasses import replace

from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.layout import TextLine
from ingestion.readers.pdf.lines import FIGURE, WRAP

# Distances are in ems.
MAX_GAP = 6.0
LINE_GAP = 0.7
MAX_LINES = 3
MAX_LABEL_WORDS = 6
MIN_HEADED_SHARE = 0.6


def has_header(grid: Grid) -> bool:
    """Unless its first row has figures, or dates in figures, where the second has."""
    first, *rest = ({cell.column for cell in row if _is_data(cell)} for row in grid.first_rows(2))
    return not (first and (not rest or first & rest[0])) or all(cell.bold for cell in grid.first_rows(1)[0])


def _is_data(cell: Cell) -> bool:
    return (
        cell.column > 0
        and FIGURE.fullmatch(cell.text) is not None
        and not (len(cell.text) == 4 and cell.text[:2] in ("19", "20") and cell.text.isdigit())
    )


def take_header(before: list[TextLine | Grid], grid: Grid) -> None:
    """Moves the last lines of `before` into the grid, if they are a label for each of its columns."""
    if has_header(grid):
        return
    labels: dict[int, Cell] = {}
    count, top = 0, grid.top
    for line in reversed(before[-MAX_LINES:]):
        if not isinstance(line, TextLine) or not (own := _by_column(line, grid)):
            break
        is_near = -1 < top - line.bottom < (LINE_GAP if count else MAX_GAP) * line.style.size
        if not is_near and (count or line.page == grid.page):
            break
        for column, cell in own.items():
            labels[column] = replace(cell, text=cell.text + WRAP + labels[column].text) if column in labels else cell
        count, top = count + 1, line.top
    if len(labels) < max(2, MIN_HEADED_SHARE * grid.column_count):
        return
    del before[-count:]
    for cell in grid.cells:
        cell.row += 1
    grid.cells[:0] = [replace(cell, column=column) for column, cell in sorted(labels.items())]
    if grid.cells[0].page == grid.page:
        grid.top = top


def _by_column(line: TextLine, grid: Grid) -> dict[int, Cell]:
    cells = {bisect(grid.edges, cell.x, 1, grid.column_count) - 1: cell for cell in line.phrases}
    if (
        not cells
        and line.width < grid.width / grid.column_count
        and (column := bisect(grid.edges, line.x, 1, grid.column_count) - 1)
    ):
        # A label of several lines, beside labels of one.
        return {column: Cell(line.left, line.top, line.right, line.bottom, line.text, line.style.bold, line.page, 0, 0)}
    are_labels = all(len(cell.text.split()) <= MAX_LABEL_WORDS and ":" not in cell.text for cell in line.phrases)
    return cells if are_labels and len(cells) == len(line.phrases) else {}
