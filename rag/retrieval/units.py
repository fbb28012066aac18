"""The smallest things that can be quoted or cited: sentences, list items, contact blocks and rows."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from cachetools import LRUCache, cached

from rag.documents import Block, Chunk, DataRow
from rag.evidence import Evidence
from rag.library.view import Content
from rag.text.sentences import sentences
from rag.text.words import stems

CACHED_ROWS, CACHED_CHUNKS = 200_000, 64
_FORWARD = frozenset(stems("below follows these this"))


@dataclass(frozen=True)
class Unit:
    evidence: Evidence
    offset: int
    """Where it starts in its block's text; for a row, its number."""

    def __hash__(self) -> int:
        return hash(self.place)

    @cached_property
    def place(self) -> tuple[int, int]:
        """Sorts a document's units into reading order."""
        return self.evidence.block_number, self.offset

    @property
    def text(self) -> str:
        return self.evidence.text

    @property
    def block(self) -> Block:
        return self.evidence.block

    @cached_property
    def indent(self) -> int | None:
        """None where it goes on in the line of the unit before it."""
        if self.evidence.row:
            return 0
        before = self.block.text[self.block.text.rfind("\n", 0, self.offset) + 1 : self.offset]
        return None if before.strip() else len(before)

    @cached_property
    def leads(self) -> bool:
        """Whether it only announces what follows, as a heading, a lead-in or a question does."""
        if table := self.block.table:
            return len(table.rows) == 1
        if self.block.type == "heading" or self.text.endswith((":", "?")):
            return True
        after = self.evidence.content.document.blocks[self.place[0] + 1 : self.place[0] + 2]
        is_last = self.block.type == "paragraph" and self.block.text.endswith(self.text)
        return is_last and [each.type for each in after] == ["list"] and bool(_FORWARD.intersection(stems(self.text)))

    @cached_property
    def reading(self) -> str:
        """Its text, with a row's cells each under its column's label."""
        row, table = self.evidence.row, self.block.table
        if not (row and table):
            return self.text
        labels = [" ".join(each) for each in table.column_labels()]
        cells = [f"{label}: {cell}" if label else cell for label, cell in zip(labels, row.cells, strict=True) if cell]
        return "; ".join([*row.sections, *dict.fromkeys(cells)])

    def follows(self, other: Unit) -> bool:
        """Whether nothing stands between the two."""
        blocks = self.place[0] - other.place[0]
        if self.evidence.row or other.evidence.row:
            return blocks == 1 or (blocks == 0 and self.offset == other.offset + 1)
        end = other.offset + len(other.text)
        if blocks == 0:
            return not self.block.text[end : self.offset].strip()
        return blocks == 1 and not self.block.text[: self.offset].strip() and not other.block.text[end:].strip()


# Units compare their blocks by identity, so a document that was loaded again gets its own.
@cached(LRUCache(CACHED_CHUNKS), lambda it, chunk: (it.version.id, id(it.document), chunk.number), threading.Lock())
def units_of_chunk(content: Content, chunk: Chunk) -> list[Unit]:
    if chunk.rows:
        first, last = chunk.rows
        return _row_units(
            content, chunk.blocks[0], (r for r in _rows(content, chunk.blocks[0]) if first <= r.number < last)
        )
    return list(_located(content, range(*chunk.blocks), chunk.text))


def units_of_block(content: Content, number: int, most_rows: int | None = None) -> list[Unit]:
    block = content.document.blocks[number]
    if block.table:
        return _row_units(content, number, _rows(content, number)[:most_rows])
    return list(_located(content, range(number, number + 1), block.text))


def in_order(units: Iterable[Unit]) -> list[Unit]:
    """One document's units, each once."""
    return sorted(set(units), key=lambda unit: unit.place)


@cached(
    LRUCache[tuple[str, int], list[DataRow]](CACHED_ROWS, lambda rows: len(rows) + 1),
    key=lambda content, number: (content.version.id, number),
    lock=threading.Lock(),
)
def _rows(content: Content, number: int) -> list[DataRow]:
    table = content.document.blocks[number].table
    return table.data_rows() if table else []


def _row_units(content: Content, number: int, rows: Iterable[DataRow]) -> list[Unit]:
    return [Unit(Evidence.of_row(content, number, row), row.number) for row in rows]


def _located(content: Content, numbers: range, text: str) -> Iterator[Unit]:
    """A lead-in that each part of a long list repeats is in none of the part's blocks, and is left out."""
    blocks = content.document.blocks
    number = numbers[0]
    # A person's name and number must stay together.
    pieces = [text.strip()] if blocks[number].type == "contact" else sentences(text)
    cursor = 0
    for piece in pieces:
        for other in range(number, numbers.stop):
            if (offset := blocks[other].text.find(piece, cursor if other == number else 0)) >= 0:
                number, cursor = other, offset + len(piece)
                yield Unit(Evidence(content, number, piece), offset)
                break
