"""Exact answers from the whole tables of the documents that a search found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rag.answers import Passage, Proposal
from rag.encoders.base import Embedder
from rag.library.view import Content
from rag.question.ask import Ask


class TableAnswerer:
    def __init__(self, sentence_encoder: Embedder) -> None:
        self._encoder = sentence_encoder

    def propose(self, ask: Ask, passages: Sequence[Passage], contents: Mapping[str, Content]) -> Proposal | None:
        """`passages` are the search's candidates, best first, and `contents` their versions, by id."""
        return None
