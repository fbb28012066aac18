"""Grow a short or partial passage to its neighbours, its section or its whole table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from rag.answers import Passage
from rag.documents import Chunk
from rag.library.view import LibraryView
from rag.postprocessors.base import Stage, rescored
from rag.postprocessors.diversity import CHOSEN
from rag.question.ask import Ask

CONTEXT_CHARACTERS = 12_000
LONGEST_PROSE, LONGEST_WHOLE = 2000, 4000
"""How far a passage may grow; a table or list that was cut in parts may grow further."""


class Expander(Stage):
    name: ClassVar[str] = "expansion"

    async def process(self, passages: list[Passage], ask: Ask, view: LibraryView) -> list[Passage]:
        passages = passages[:CHOSEN]
        room = CONTEXT_CHARACTERS - sum(len(passage.text) for passage in passages)
        grown = []
        for passage in passages:
            chunks = (await view.content(passage.version_id)).chunks
            longest = min(LONGEST_PROSE if passage.chunk.whole else LONGEST_WHOLE, len(passage.text) + room)
            text = _joined(_reach(passage.chunk, chunks, longest))
            room -= len(text) - len(passage.text)
            added = 1 - len(passage.text) / max(len(text), 1)
            grown.append(rescored(passage, passage.score, expansion=added).model_copy(update={"text": text}))
        return grown


def _reach(chunk: Chunk, chunks: Sequence[Chunk], longest: int) -> Sequence[Chunk]:
    """The run of chunks around this one that belong with it and fit."""
    first = last = chunk.number
    size = len(chunk.text)

    def fits(number: int) -> bool:
        if not 0 <= number < len(chunks) or size + len(chunks[number].text) >= longest:
            return False
        other = chunks[number]
        if "table" in (chunk.type, other.type):
            return other.type == chunk.type and other.blocks == chunk.blocks
        # The next contact block is another person's.
        return other.section == chunk.section and not chunk.type == other.type == "contact"

    while True:
        before = (first, last)
        if fits(last + 1):
            last += 1
            size += len(chunks[last].text) + 1
        if fits(first - 1):
            first -= 1
            size += len(chunks[first].text) + 1
        if (first, last) == before:
            return chunks[first : last + 1]


def _joined(chunks: Sequence[Chunk]) -> str:
    """Without the header or lead-in that each part of a table or list repeats."""
    lines = chunks[0].text.split("\n")
    for chunk in chunks[1:]:
        more = chunk.text.split("\n")
        while not chunk.whole and more and more[0] in lines:
            more.pop(0)
        lines += more
    return "\n".join(lines)
