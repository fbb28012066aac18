"""Notice when the documents lack what a question is about. The cross-encoder's score alone cannot."""

from __future__ import annotations

from rag.answering.candidates import Candidate
from rag.retrieval.asks import Ask
from rag.retrieval.kinds import CONTACT_SHAPES
from rag.retrieval.words import searchable
from rag.tables.values import Code, DateSpan, find_values


def missing(ask: Ask, best: Candidate | None) -> str | None:
    """What the documents certainly lack for this question, worded to follow "I found"."""
    if names := [term.text for term in ask.terms if term.asked and term.name and not term.known]:
        return f"nothing about {' '.join(names)}"
    if best is None:
        return subject(ask, None)
    around = searchable(f"{best.passage.document} {best.passage.chunk.heading} {best.passage.text}")
    for found in find_values(ask.question.text, intervals=False):
        if isinstance(found.value, Code) and searchable(found.text) not in around:
            return f"nothing on this for {found.text}"
        if isinstance(found.value, DateSpan) and found.value.year and f" {found.value.year} " not in around:
            return f"nothing on this for {found.value.year}"
    if ask.shapes and ask.shapes <= CONTACT_SHAPES and not best.signals.wanted:
        return "no such contact details"
    return None


def subject(ask: Ask, best: Candidate | None) -> str:
    """The words that the nearest passage lacks."""
    around = searchable(f"{best.passage.chunk.heading} {best.passage.text}" if best else "")
    asked = [term for term in ask.terms if term.asked]
    lacking = [term for term in asked if not term.known] or [term for term in asked if not term.credit(around)]
    telling = sorted(lacking, key=lambda term: -term.weight)[:3]
    words = ", ".join(f"“{term.text}”" for term in lacking if term in telling)
    return f"nothing on {words} that answers this" if words else "nothing that answers this"
