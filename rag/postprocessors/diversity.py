"""Passes over near-copies, so that a clause printed twice takes one place."""

from __future__ import annotations

from typing import ClassVar

from rag.postprocessors.base import Stage
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate
from rag.text.words import stems


class DiversitySelector(Stage):
    name: ClassVar[str] = "diversity"

    def process(self, candidates: list[Candidate], ask: Ask) -> list[Candidate]:
        """A copy has the same words under the same heading. One other word or figure makes another rule."""
        kept: dict[tuple[str, ...], Candidate] = {}
        for candidate in candidates:
            kept.setdefault(stems(" ".join([*candidate.chunk.path[-1:], candidate.chunk.text])), candidate)
        return list(kept.values())
