"""Brings a list or procedure whole, with the sentence that introduces it."""

from collections.abc import Iterator
from typing import ClassVar

from rag.evidence import Evidence
from rag.library.view import Content
from rag.postprocessors.base import Stage
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate
from rag.retrieval.units import units_of_block

LONGEST = 4000
"""In characters. Of a longer list or table, a passage keeps its own part."""
LEAD_IN = 200


class CompletenessScorer(Stage):
    name: ClassVar[str] = "completeness"
    passages: int

    def process(self, candidates: list[Candidate], ask: Ask) -> list[Candidate]:
        whole = [each.with_units(_missing(each), self.name) for each in candidates[: self.passages]]
        return [*whole, *candidates[self.passages :]]


def _missing(candidate: Candidate) -> Iterator[Evidence]:
    content, blocks = candidate.content, candidate.content.document.blocks
    numbers = {unit.block_number for unit in candidate.units if unit.block.type in ("list", "table")}
    if candidate.units and (last := candidate.units[-1]).leads and last.block_number + 1 < len(blocks):
        numbers.add(last.block_number + 1)
    for number in numbers:
        run = list_around(content, number)
        if sum(len(blocks[each].text) for each in run) <= LONGEST and blocks[number].type != "heading":
            yield from (unit for each in run for unit in units_of_block(content, each))
        yield from lead_in(content, run.start)


def lead_in(content: Content, number: int) -> list[Evidence]:
    """What introduces a list or table: the sentence with a colon before it, or before a list a short paragraph."""
    before, block = content.document.blocks[number - 1], content.document.blocks[number]
    if not number or before.type != "paragraph" or before.path != block.path:
        return []
    if before.text.endswith(":"):
        return units_of_block(content, number - 1)[-1:]
    return units_of_block(content, number - 1) if block.type == "list" and len(before.text) <= LEAD_IN else []


def list_around(content: Content, number: int) -> range:
    """The blocks of one list, which a page break may have cut in several. Any other block stands alone."""
    blocks = content.document.blocks
    first = last = number
    if blocks[number].type == "list":
        while first and blocks[first - 1].type == "list":
            first -= 1
        while last + 1 < len(blocks) and blocks[last + 1].type == "list":
            last += 1
    return range(first, last + 1)
