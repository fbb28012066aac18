"""What the readers share: building blocks, and counting cells against the limit."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ingestion.options import ReadingOptions
from rag.documents import Block, Span, Table
from rag.errors import Refusal

Progress = Callable[[int, int], None]
"""Told how many pages, rows or sheets are done, and of how many."""

UNRANKED = 0
"""The level of a heading that is known only by its looks. The structure pass gives it a depth."""

MAX_HEADING_CHARS = 100
MAX_HEADING_WORDS = 14


class CellBudget:
    """Counts a file's cells before they are built, since a few bytes of markup can ask for millions."""

    def __init__(self, options: ReadingOptions) -> None:
        self._limit = options.max_cells
        self._spent = 0

    def spend(self, cells: int) -> None:
        self._spent += cells
        if self._spent > self._limit:
            raise Refusal(f"It has more than {self._limit:,} table cells, the limit (POLICYBOT_MAX_CELLS).")


def could_be_heading(text: str) -> bool:
    """Whether a line is short enough, and enough unlike a sentence, to be a heading."""
    return (
        len(text) <= MAX_HEADING_CHARS
        and len(text.split()) <= MAX_HEADING_WORDS
        and "\n" not in text
        and not text.endswith((".", ",", ";", "!"))
        and any(character.isalpha() for character in text)
    )


def text_block(text: str, *, bold: bool = False, page: int | None = None) -> Block:
    """A paragraph, or a heading if it is a short line all in bold."""
    if bold and could_be_heading(text) and not text.startswith(("☑", "☐", "☒")):
        return Block(type="heading", text=text, level=UNRANKED, page=page)
    return Block(type="paragraph", text=text, page=page)


def table_block(
    rows: Sequence[Sequence[str]], header_rows: int = 0, spans: Sequence[Span] = (), page: int | None = None
) -> Block:
    """Pads ragged rows. The structure pass writes the block's text, and finds the header if none is declared."""
    width = max(map(len, rows), default=0)
    grid = [[*row, *[""] * (width - len(row))] for row in rows]
    return Block(type="table", text="", page=page, table=Table(rows=grid, header_rows=header_rows, spans=list(spans)))
