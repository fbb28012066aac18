"""The smallest things that can be quoted or cited: sentences, list items, contact blocks and rows."""

import threading
from collections.abc import Iterable, Iterator

from cachetools import LRUCache, cached

from rag.documents import Chunk, DataRow
from rag.evidence import Evidence
from rag.library.view import Content
from rag.text.sentences import sentences

CACHED_ROWS, CACHED_CHUNKS = 200_000, 64


# Units compare their blocks by identity, so a document that was loaded again gets its own.
@cached(LRUCache(CACHED_CHUNKS), lambda it, chunk: (it.version.id, id(it.document), chunk.number), threading.Lock())
def units_of_chunk(content: Content, chunk: Chunk) -> list[Evidence]:
    if chunk.rows:
        numbers = range(*chunk.rows)
        rows = (row for row in _rows(content, chunk.blocks[0]) if row.number in numbers)
        return [Evidence.of_row(content, chunk.blocks[0], row) for row in rows]
    return list(_located(content, range(*chunk.blocks), chunk.text))


def units_of_block(content: Content, number: int, most_rows: int | None = None) -> list[Evidence]:
    block = content.document.blocks[number]
    if block.table:
        return [Evidence.of_row(content, number, row) for row in _rows(content, number)[:most_rows]]
    return list(_located(content, range(number, number + 1), block.text))


def in_order(units: Iterable[Evidence]) -> list[Evidence]:
    """One document's units, each once."""
    return sorted(set(units), key=lambda unit: (unit.block_number, unit.offset))


@cached(
    LRUCache[tuple[str, int], list[DataRow]](CACHED_ROWS, lambda rows: len(rows) + 1),
    key=lambda content, number: (content.version.id, number),
    lock=threading.Lock(),
)
def _rows(content: Content, number: int) -> list[DataRow]:
    table = content.document.blocks[number].table
    return table.data_rows() if table else []


def _located(content: Content, numbers: range, text: str) -> Iterator[Evidence]:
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
                yield Evidence(content, number, piece, offset)
                break
