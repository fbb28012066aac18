"""Passes over near-copies, so that a clause printed twice takes one place."""

from typing import ClassVar

from rag.postprocessors.base import Stage
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate


class DiversitySelector(Stage):
    name: ClassVar[str] = "diversity"

    def process(self, candidates: list[Candidate], ask: Ask) -> list[Candidate]:
        """A copy has the same words under the same headings. One other word, figure or sign makes another rule."""
        kept: dict[tuple[str, ...], Candidate] = {}
        for candidate in candidates:
            kept.setdefault((*candidate.chunk.path, *candidate.chunk.text.casefold().split()), candidate)
        return list(kept.values())
