"""A passage as the places that a value can be bound to: its sentences and its cells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rag.answers import Citation, Passage
from rag.documents import Block
from rag.retrieval.clauses import clauses_of
from rag.tables.sheets import Fact, Sheet
from rag.tables.workbook import Workbook
from rag.verification.figures import Figure, figures_in

PREAMBLE_BLOCKS = 3
NEARBY_BLOCKS = 15
NEARBY_ROWS = 200
"""How far from its chunk a passage may have been expanded."""


@dataclass(frozen=True, eq=False)
class Sentence:
    source: Source
    text: str
    lead: str
    """What introduces its list."""
    block: Block | None

    @cached_property
    def figures(self) -> tuple[Figure, ...]:
        return figures_in(self.text)

    @cached_property
    def context(self) -> str:
        """With all that says what it is about: its heading and lead-in, and a contact's whole block."""
        path = self.block.path if self.block else self.source.passage.chunk.path
        body = self.block.text if self.block and self.block.type == "contact" else self.text
        return "\n".join([*path[-1:], self.lead, body])

    @property
    def paragraph(self) -> str:
        is_prose = self.block and self.block.type == "paragraph"
        return f"{self.context}\n{self.block.text}" if self.block and is_prose else self.context

    @property
    def citation(self) -> Citation:
        passage = self.source.passage
        placed = self.block or passage.chunk
        return Citation(
            document=passage.document,
            version_id=passage.version_id,
            page=placed.page,
            section=" > ".join(passage.chunk.path),
            quote=self.text,
            ocr=placed.ocr,
        )


class Source:
    def __init__(self, passage: Passage, workbook: Workbook) -> None:
        self.passage, self.workbook = passage, workbook
        document = workbook.content.document
        dates = {"effective": document.effective, "updated": document.updated}
        dated = "".join(f", {event} {day.isoformat()}" for event, day in dates.items() if day)
        self.heading = f"{passage.document}{dated}\n{passage.chunk.heading}"
        self.text = f"{self.heading}\n{passage.text}"
        """As the model is shown it."""

    @cached_property
    def years(self) -> str:
        """Those that it is about. When its document was last updated is not one of them."""
        return years_in(f"{self.passage.document}\n{self.passage.chunk.heading}\n{self.passage.text}")

    @cached_property
    def preamble(self) -> str:
        """Its document's opening, which may give the currency and period of all the tables."""
        blocks = self.workbook.content.document.blocks[:PREAMBLE_BLOCKS]
        return "\n".join(block.text for block in blocks if not block.table)

    @cached_property
    def rows(self) -> list[tuple[Sheet, int]]:
        """The rows that it shows."""
        chunk = self.passage.chunk
        if not chunk.rows:
            return []
        near, shown = range(chunk.rows[0] - NEARBY_ROWS, chunk.rows[1] + NEARBY_ROWS), _squeezed(self.passage.text)
        return [
            (sheet, row)
            for sheet in self.workbook.sheets
            if sheet.number in range(*chunk.blocks)
            for row in sheet.rows
            if row in range(*chunk.rows) or (row in near and all(_squeezed(cell) in shown for cell in sheet.grid[row]))
        ]

    @cached_property
    def cells(self) -> list[Fact]:
        cells = (Fact(sheet, row, column.index) for sheet, row in self.rows for column in sheet.columns)
        return [cell for cell in cells if cell.raw]

    @cached_property
    def sentences(self) -> list[Sentence]:
        lines = [line for line in self.passage.text.split("\n") if not (self.rows and "|" in line)]
        clauses, blocks = clauses_of("\n".join(lines)), list(self._blocks())
        sentences: list[Sentence] = []
        for clause in clauses:
            lead = "" if clause.lead is None else f"{sentences[clause.lead].lead} {clauses[clause.lead].text}"
            block = next((block for block, text in blocks if clause.text in text), None)
            sentences.append(Sentence(self, clause.text, lead, block))
        return sentences

    def _blocks(self) -> Iterator[tuple[Block, str]]:
        """The chunk's own first."""
        blocks, (start, end) = self.workbook.content.document.blocks, self.passage.chunk.blocks
        for block in (*blocks[start : end + NEARBY_BLOCKS], *blocks[max(0, start - NEARBY_BLOCKS) : start]):
            if not block.table:
                yield block, _squeezed(block.text)


def cell_figures(cell: Fact) -> tuple[Figure, ...]:
    return figures_in(cell.raw, cell.sheet.columns[cell.column].day_first)


def years_in(text: str) -> str:
    return " ".join(re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text))


def _squeezed(text: str) -> str:
    return " ".join(text.split())
