"""Tables whose cells hold blocks of their own, as in Word and HTML. Some of them only place things on the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import UNRANKED, CellBudget, could_be_heading, table_block, text_block
from ingestion.readers.colours import Legend, Shades
from ingestion.structure.contacts import has_detail
from rag.documents import Block, Span, Table

MAX_COLUMN_SPAN = 1000
PANEL_CHARS = 150
CARD_LINES = 3


@dataclass(slots=True)
class Cell:
    blocks: list[Block]
    rows: int = 1
    columns: int = 1
    shade: str = ""

    @property
    def text(self) -> str:
        return " ".join(" ".join(block.text for block in self.blocks if not block.table).split())

    @property
    def line_count(self) -> int:
        return sum(block.text.strip().count("\n") + 1 for block in self.blocks)


Row = Sequence[Cell]
"""The cells that begin in a row."""


class Tables:
    """Builds one file's tables, and keeps their colours until the whole file can say what they mean."""

    def __init__(self, options: ReadingOptions) -> None:
        self.budget = CellBudget(options)
        self._shaded: list[tuple[Table, Shades]] = []

    def blocks(self, rows: Sequence[Row], header_rows: int = 0) -> list[Block]:
        if not header_rows and (placed := _laid_out(rows)) is not None:
            return placed
        grid: list[dict[int, Cell | None]] = [{} for _ in rows]
        spans = []
        for top, row in enumerate(rows):
            left = 0
            for cell in row:
                while left in grid[top]:
                    left += 1
                across, down = min(cell.columns, MAX_COLUMN_SPAN), min(cell.rows, len(rows) - top)
                self.budget.spend(across * down)
                for covered in grid[top : top + down]:
                    covered.update(dict.fromkeys(range(left, left + across)))
                grid[top][left] = cell
                if across * down > 1:
                    spans.append(Span(row=top, column=left, rows=down, columns=across))
        width = max((max(row) + 1 for row in grid if row), default=0)
        self.budget.spend(width * len(grid) - sum(map(len, grid)))
        texts = [[own.text if (own := row.get(left)) else "" for left in range(width)] for row in grid]
        cells = [(top, left, own) for top, row in enumerate(grid) for left, own in row.items() if own]
        table = table_block(texts, header_rows, spans)
        if table.table and (shades := {(top, left): cell.shade for top, left, cell in cells if cell.shade}):
            self._shaded.append((table.table, shades))
        return [table, *(block for top, left, cell in cells for block in _nested(cell, texts, top, left))]

    def explain_colours(self, blocks: Sequence[Block]) -> None:
        if not self._shaded:
            return
        legend = Legend()
        legend.read_lines(line for block in blocks for line in _lines(block))
        titles = {id(block.table): before.text for before, block in pairwise(blocks)}
        for table, shades in self._shaded:
            legend.read_samples(table.rows, shades, titles.get(id(table), ""))
        for table, shades in self._shaded:
            legend.explain(table, shades)


def _lines(block: Block) -> list[str]:
    return [cell for row in block.table.rows for cell in row] if block.table else block.text.split("\n")


def _nested(cell: Cell, texts: Sequence[Sequence[str]], top: int, left: int) -> Iterator[Block]:
    """A table in a cell follows the outer table, under the cell's own labels."""
    for block in cell.blocks:
        if block.table:
            labels = [texts[top][0] if left else "", texts[0][left] if top else "", texts[top][left]]
            yield text_block(", ".join(dict.fromkeys(label.rstrip(":") for label in labels if label)))
            yield block


def _laid_out(rows: Sequence[Row]) -> list[Block] | None:
    """The blocks in reading order, if the table is a frame, columns of text or a set of cards."""
    filled = [own for row in rows if (own := [cell for cell in row if cell.blocks])]
    cells = [cell for row in filled for cell in row]
    is_frame = all(len(row) == 1 for row in rows) and (len(rows) < 3 or any(map(_is_panel, cells)))
    has_sections = any(block.level in (1, 2) for row in filled[1:] or filled for cell in row for block in cell.blocks)
    are_cards = all(cell.line_count >= CARD_LINES and has_detail(cell.text) for cell in cells)
    if (
        is_frame
        or are_cards
        or all(map(_is_panel, cells))
        or (len(filled) == 1 and any(map(_is_panel, cells)))
        or (has_sections and any(map(_is_panel, cells)))
    ):
        return [block for cell in cells for block in cell.blocks]
    if (
        len(filled) == 2
        and len(filled[0]) == len(filled[1])
        and all(map(_is_panel, filled[1]))
        and all(could_be_heading(cell.text) for cell in filled[0])
    ):
        return [
            block
            for title, cell in zip(*filled, strict=True)
            for block in (
                Block(type="heading", text=title.text, level=UNRANKED),
                *cell.blocks,
            )
        ]
    return None


def _is_panel(cell: Cell) -> bool:
    is_long = sum(len(block.text) for block in cell.blocks) > PANEL_CHARS
    has_parts = cell.line_count > 1 and (is_long or any(block.type == "list" for block in cell.blocks))
    return has_parts or any(block.table for block in cell.blocks)
