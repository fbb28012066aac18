"""Grows the best passages into the text around them, where a rule's conditions often stand."""

from typing import ClassVar

from rag.documents import Chunk
from rag.evidence import Evidence
from rag.postprocessors.base import Stage
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate
from rag.retrieval.units import units_of_chunk

PASSAGES = 6
LONGEST = 1900


class Expander(Stage):
    name: ClassVar[str] = "expansion"

    def process(self, candidates: list[Candidate], ask: Ask) -> list[Candidate]:
        grown = [each.with_units(_around(each), self.name) for each in candidates[:PASSAGES]]
        return [*grown, *candidates[PASSAGES:]]


def _around(candidate: Candidate) -> list[Evidence]:
    chunk, chunks = candidate.chunk, candidate.content.chunks
    units = set(candidate.units)
    open_sides = {1, -1}
    for step in (1, -1, 2, -2):
        number, side = chunk.number + step, step // abs(step)
        if side in open_sides and 0 <= number < len(chunks) and _belongs(chunk, chunks[number]):
            more = units | set(units_of_chunk(candidate.content, chunks[number]))
            if sum(len(unit.text) + 1 for unit in more) <= LONGEST:
                units = more
                continue
        open_sides.discard(side)
    return list(units)


def _belongs(chunk: Chunk, other: Chunk) -> bool:
    # The next contact block is another person's.
    return other.section == chunk.section and not chunk.type == other.type == "contact"
