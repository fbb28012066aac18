"""Notice when the documents lack what a question is about. The cross-encoder's score alone cannot."""

from __future__ import annotations

import re

from rag.answering.candidates import Candidate
from rag.retrieval.asks import Ask, Term
from rag.retrieval.kinds import CONTACT_SHAPES, Shape
from rag.retrieval.parts import question_start
from rag.text.values import Code, DateSpan, find_values
from rag.text.words import searchable

OWNERS_MENTIONS = 2
NO_ANSWER = "no answer to that in the documents"
_CONTACT_WORDS: dict[Shape, str] = {"phone": "phone number", "fax": "fax number", "email": "email address"}
_ABOUT_PAY = re.compile(r"(?i)\b(?:salary|(?:basic|base|annual|hourly|monthly|weekly) (?:pay|rate)|step|earn|make)\b")
_PLACED = r"\b(?:at|for) (?:the )?{0}\b|\b{0} (?:office|campus|site|branch|staff|employees)\b"


def missing(ask: Ask, best: Candidate | None) -> str | None:
    """What the documents certainly lack for this question, worded to follow "I found"."""
    around = searchable(f"{best.passage.chunk.heading} {best.passage.text}" if best else "")
    names = [term for term in ask.terms if term.name and term.role == "subject"]
    if any(_must_be_known(term, ask) and not term.known for term in names):
        return f"nothing about {' '.join(term.text for term in names)} in the documents"
    if best is None:
        return unmatched(ask, None)
    if _is_anothers(ask, best):
        return unmatched(ask, best)
    if label := _missing_label(ask, best, around):
        return f"nothing on this for {label} in the documents"
    if ask.shapes and ask.shapes <= CONTACT_SHAPES:
        absent = [term for term in names if not term.credit(around) and term.text not in ask.scope_names]
        if any(term.role == "subject" and not term.known and not term.kin for term in ask.terms):
            return unmatched(ask, best)
        if absent or not best.signals.wanted:
            wanted = " or ".join(word for shape, word in _CONTACT_WORDS.items() if shape in ask.shapes)
            return f"no {wanted} for {' '.join(term.text for term in names) or 'that'} in the documents"
    return None


def _is_anothers(ask: Ask, best: Candidate) -> bool:
    """The question names one employer or site, and the passage is from a document that is all about another."""
    version = best.passage.version_id
    if ask.fit(version) or not ask.scope_is_own or ask.share < 1:
        return False
    profile = ask.vocabulary.profiles[version]
    return any(ask.vocabulary.is_name(key) and profile.counts[key] >= OWNERS_MENTIONS for key in profile.title)


def _must_be_known(name: Term, ask: Ask) -> bool:
    """An unknown person, site or abbreviation cannot be answered for. An unknown brand or country may be covered."""
    placed = re.search(_PLACED.format(re.escape(name.text)), ask.topic)
    return ask.kind == "contact" or name.text.isupper() or bool(placed)


def _missing_label(ask: Ask, best: Candidate, around: str) -> str | None:
    """A year or a grade that the question asks about and the passage does not speak of."""
    text = ask.question.text
    for found in find_values(text[question_start(text) :], intervals=False):
        value = found.value
        if isinstance(value, Code) and _ABOUT_PAY.search(text) and searchable(found.text) not in around:
            return found.text
        if isinstance(value, DateSpan) and value.year and not _names_year(around, value.year):
            dated = _is_dated(f"{best.passage.chunk.heading} {best.statement}")
            elsewhere = ask.vocabulary.has(best.passage.version_id, str(value.year))
            # An undated rule holds for this year and the next.
            if dated or not (elsewhere or 0 <= value.year - ask.question.today.year <= 1):
                return str(value.year)
    return None


def _names_year(stemmed: str, year: int) -> bool:
    """In full, or as the end of "2018/19" or "FY19"."""
    return any(f" {form} " in stemmed for form in (year, f"{year - 1} {year % 100}", f"fy {year % 100}"))


def _is_dated(text: str) -> bool:
    return any(isinstance(found.value, DateSpan) and found.value.year for found in find_values(text))


def unmatched(ask: Ask, best: Candidate | None) -> str:
    """The likeliest reason why the nearest passage is no answer."""
    if best and ask.scope and not ask.fit(best.passage.version_id):
        return f"nothing on this for {' '.join(ask.scope_names)} in the documents"
    around = searchable(f"{best.passage.chunk.heading} {best.passage.text}" if best else "")
    lacking = [term for term in ask.terms if term.role == "subject" and term.credit(around) < 1 / 2]
    if not lacking:
        return NO_ANSWER
    return f"nothing about “{_noun_phrase(ask, max(lacking, key=lambda term: term.weight))}” in the documents"


def _noun_phrase(ask: Ask, term: Term) -> str:
    """The term with the subject words that touch it, as "sick pay" for "sick"."""
    words = term.text
    for other in 2 * [each for each in ask.terms if each.role == "subject" and each.text not in words]:
        if other.text not in words:
            words = next(
                (pair for pair in (f"{words} {other.text}", f"{other.text} {words}") if pair in ask.topic), words
            )
    return words
