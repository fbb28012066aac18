"""Among the relevant passages, put the complete one first."""

from __future__ import annotations

from typing import ClassVar

from rag.answers import Passage
from rag.documents import Chunk
from rag.library.view import LibraryView
from rag.postprocessors.base import Stage, best_first, rescored
from rag.retrieval.asks import Ask
from rag.retrieval.clauses import clauses_of

RELEVANT_MARGIN = 0.12
"""Only a passage this near the best can be lifted, so that a large irrelevant table never is."""
WEIGHT = 0.2
FULL_LIST = 4
_WANT_ENTRIES = ("list", "process")


class CompletenessScorer(Stage):
    name: ClassVar[str] = "completeness"

    async def process(self, passages: list[Passage], ask: Ask, view: LibraryView) -> list[Passage]:
        floor = passages[0].score - RELEVANT_MARGIN
        scores = [completeness(passage.chunk, ask) if passage.score >= floor else 0.0 for passage in passages]
        return best_first(
            rescored(passage, passage.score + WEIGHT * score, completeness=score)
            for passage, score in zip(passages, scores, strict=True)
        )


def completeness(chunk: Chunk, ask: Ask) -> float:
    """Where entries are wanted: how much of the question it covers, and whether it has them all."""
    if ask.kind not in _WANT_ENTRIES:
        return 0.0
    coverage = ask.coverage(chunk.text, chunk.heading)
    if chunk.rows:
        entries = chunk.rows[1] - chunk.rows[0]
    else:
        entries = sum(bool(clause.marker) for clause in clauses_of(chunk.text))
    return coverage * (1 + min(entries / FULL_LIST, 1.0) * (1.0 if chunk.whole else 0.7)) / 2
