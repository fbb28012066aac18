"""Does a passage hold the kind of thing asked for, for the thing asked about?"""

from __future__ import annotations

import asyncio
import re
from typing import ClassVar

from rag.answers import Passage
from rag.documents import Chunk
from rag.library.view import LibraryView
from rag.postprocessors.base import Stage, best_first, rescored
from rag.retrieval.asks import Ask
from rag.retrieval.clauses import Clause, clauses_in, context_of, items_under, leads_in
from rag.retrieval.kinds import CONTACT_SHAPES, shapes_in

NEARBY_CREDIT = 0.7
"""For a word of the question that is in the headings or the sentence before, not beside the value."""
LISTING_COMMAS = 3
HEADER_ONLY = -1.0
_DEFINES = re.compile(
    r"(?i)\b(?:means|is defined|are defined|defined as|refers? to|is an?|is when|stands for)\b|^[^:]{3,40}:"
)


class EvidenceScorer(Stage):
    name: ClassVar[str] = "evidence"
    weight: float

    async def process(self, passages: list[Passage], ask: Ask, view: LibraryView) -> list[Passage]:
        scores = await asyncio.to_thread(lambda: [evidence(passage.chunk, ask) for passage in passages])
        return best_first(
            rescored(passage, passage.score + self.weight * score, evidence=score)
            for passage, score in zip(passages, scores, strict=True)
        )


def evidence(chunk: Chunk, ask: Ask) -> float:
    """The most of the question that is covered beside a value of the wanted kind."""
    if chunk.type == "table":
        return _in_table(chunk, ask)
    clauses = clauses_in(chunk)
    coverages = []
    for position, clause in enumerate(clauses):
        before = " ".join(clauses[other].text for other in context_of(clauses, position) or [max(position - 1, 0)])
        coverages.append((ask.coverage(clause.text, f"{chunk.heading}\n{before}", NEARBY_CREDIT), position))
    coverages.sort(reverse=True)
    return next((coverage for coverage, position in coverages if coverage and is_wanted(clauses, position, ask)), 0.0)


def is_wanted(clauses: tuple[Clause, ...], position: int, ask: Ask) -> bool:
    """Whether a clause, with any list that it opens, is the kind of thing asked for."""
    clause = clauses[position]
    items = items_under(clauses, position) if leads_in(clause) or ask.kind == "contact" else []
    if ask.kind == "list":
        return sum(bool(clauses[item].marker) for item in items) > 1 or clause.text.count(",") >= LISTING_COMMAS
    if ask.shapes:
        return any(ask.shapes & shapes_in(clauses[each].text) for each in (position, *items))
    return ask.kind != "definition" or bool(_DEFINES.search(clause.text))


def _in_table(chunk: Chunk, ask: Ask) -> float:
    if chunk.rows is None or chunk.rows[0] >= chunk.rows[1]:
        return HEADER_ONLY
    lines = chunk.text.split("\n")
    above = "\n".join((chunk.heading, *lines[: max(1, len(lines) - (chunk.rows[1] - chunk.rows[0]))]))
    # A cell's unit is in its header, so any figure may be the one wanted.
    rows = sorted(((ask.coverage(line, above, NEARBY_CREDIT), line) for line in lines), reverse=True)
    if ask.shapes and ask.shapes <= CONTACT_SHAPES:
        return next((coverage for coverage, line in rows[:3] if ask.shapes & shapes_in(line)), 0.0)
    return rows[0][0]
