"""One part of a question as it was understood, and how much of it a text covers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rag.answers import Question
from rag.retrieval.kinds import Kind, Shape
from rag.retrieval.vocabulary import Vocabulary
from rag.text.words import WORD, is_stop, searchable, stem

SYNONYM_CREDIT = 0.85
CLOSE_KIN = 0.4
PIECE_CREDIT = 0.5
"""For holding the words of a phrase, but apart."""

Role = Literal["subject", "action", "frame", "story", "background"]
"""In "I fell ill, how many days of sick pay can I claim?": "sick pay", "claim", "days" and "fell ill".
Background words come from outside this part of the message."""


@dataclass(frozen=True)
class Term:
    """A word or phrase of the question."""

    text: str
    key: str
    """Stemmed."""
    weight: float
    role: Role
    synonyms: Mapping[str, str]
    """Those that the documents use, from stemmed to spelled."""
    kin: Mapping[str, float]
    """Stems of the documents' words that are only like it, with the credit for each."""
    pieces: tuple[str, ...]
    """The telling stems of a phrase."""
    known: bool
    """Whether any document has it or a synonym."""
    name: bool

    @property
    def asked(self) -> bool:
        return self.role != "background"

    @property
    def forms(self) -> list[str]:
        """Every stemmed form that would pass for it."""
        return [self.key, *self.synonyms, *(key for key, credit in self.kin.items() if credit >= CLOSE_KIN)]

    def credit(self, stemmed: str) -> float:
        """How fully a `searchable` text holds the term, from 0 to 1."""
        if f" {self.key} " in stemmed:
            return 1.0
        if any(f" {synonym} " in stemmed for synonym in self.synonyms):
            return SYNONYM_CREDIT
        apart = PIECE_CREDIT * sum(f" {piece} " in stemmed for piece in self.pieces) / max(len(self.pieces), 1)
        return max([apart, *(self.kin[key] for key in self.kin.keys() & _words_in(stemmed))]) if self.kin else apart


@lru_cache(maxsize=1024)
def _words_in(stemmed: str) -> frozenset[str]:
    return frozenset(stemmed.split())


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
    scope_is_own: bool
    """False where the names come from another part of the question, and so may not be meant for this part."""
    vocabulary: Vocabulary
    share: float = 1.0
    """Its part of the cross-encoder's time, which the parts of one question share."""

    def coverage(self, text: str, around: str = "", around_credit: float = 1.0) -> float:
        """The weighted share of the terms that `text` holds, with less credit for those only `around` it."""
        inner, outer = searchable(text), searchable(around)
        held = sum(term.weight * max(term.credit(inner), around_credit * term.credit(outer)) for term in self.terms)
        return held / (sum(term.weight for term in self.terms) or 1.0)

    def is_about(self, heading: str) -> float:
        """From 0 to 1: the heading has the question's terms, and little else."""
        words = [word for word in WORD.findall(heading) if len(word) > 1 and word.isalpha() and not is_stop(word)]
        known = {part for term in self.terms for form in (term.key, *term.synonyms) for part in form.split()}
        return self.coverage(heading) * sum(stem(word) in known for word in words) / max(len(words), 1)

    def fit(self, version_id: str) -> float:
        fit = self.scope.get(version_id, 0.0) if self.scope else 1.0
        return fit if self.scope_is_own else (1 + fit) / 2
