"""One part of a question as it was understood, and how much of it a text covers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from rag.answers import Question
from rag.retrieval.kinds import Kind, Shape
from rag.retrieval.words import searchable

SYNONYM_CREDIT = 0.85
PIECE_CREDIT = 0.5
"""For holding the words of a phrase, but apart."""


@dataclass(frozen=True)
class Term:
    """A word or phrase of the question."""

    text: str
    key: str
    """Stemmed."""
    weight: float
    synonyms: Mapping[str, str]
    """Those that the documents use, from stemmed to spelled."""
    pieces: tuple[str, ...]
    """The telling stems of a phrase."""
    known: bool
    """Whether any document has it, in any of its forms."""
    name: bool = False
    asked: bool = True
    """False for a word of the story around the question."""

    def credit(self, stemmed: str) -> float:
        """How fully a `searchable` text holds the term, from 0 to 1."""
        if f" {self.key} " in stemmed:
            return 1.0
        if any(f" {synonym} " in stemmed for synonym in self.synonyms):
            return SYNONYM_CREDIT
        return PIECE_CREDIT * sum(f" {piece} " in stemmed for piece in self.pieces) / max(len(self.pieces), 1)


@dataclass(frozen=True)
class Ask:
    question: Question
    """With its spelling mended."""
    kind: Kind
    shapes: frozenset[Shape]
    topic: str
    """The question without the words that only say which document or site it is about."""
    terms: tuple[Term, ...]
    scope_names: tuple[str, ...]
    """Those words."""
    scope: Mapping[str, float]
    """By version, how well it fits those words, up to 1. Empty where the question has none."""

    def coverage(self, text: str, around: str = "", around_credit: float = 1.0) -> float:
        """The weighted share of the terms that `text` holds, with less credit for those only `around` it."""
        inner, outer = searchable(text), searchable(around)
        held = sum(term.weight * max(term.credit(inner), around_credit * term.credit(outer)) for term in self.terms)
        return held / (sum(term.weight for term in self.terms) or 1.0)

    def fit(self, version_id: str) -> float:
        return self.scope.get(version_id, 0.0) if self.scope else 1.0
