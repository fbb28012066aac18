"""How likely a quotation is to be the right answer: a logistic model over what is matched and what is not."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from rag.answering.candidates import Candidate
from rag.retrieval.asks import Ask, Term
from rag.text.words import searchable

ANSWER_FROM, PART_FROM = 0.45, 0.3
"""Less is asked of one part of a longer question, whose searches agree less since they carry the rest of it."""
CLEAR_LEAD = 0.4
HIGHEST = 0.97


class Grounds(NamedTuple):
    """Each from 0 to 1."""

    semantic: float
    search: float
    lead: float
    """How far the best clause is ahead of any from another section."""
    wrong_shape: float
    """It holds no value of the kind asked for."""
    missing_subject: float
    """The weight of the most telling noun that its passage lacks."""
    broken_compound: float
    """The same for a word of a pair such as "sick pay", which must be in the clause or its headings."""
    elsewhere: float
    """Its document is not the one named."""
    unknown_subject: float
    """No document has one of the nouns, or a word like it."""


WEIGHTS = Grounds(
    semantic=4.1,
    search=3.0,
    lead=1.8,
    wrong_shape=-2.6,
    missing_subject=-0.8,
    broken_compound=-1.4,
    elsewhere=-3.2,
    unknown_subject=-1.0,
)
BIAS = -3.9


def confidence(ask: Ask, ranked: Sequence[Candidate]) -> float:
    logit = BIAS + sum(weight * ground for weight, ground in zip(WEIGHTS, grounds(ask, ranked), strict=True))
    return round(min(HIGHEST, 1 / (1 + math.exp(-logit))), 2)


def grounds(ask: Ask, ranked: Sequence[Candidate]) -> Grounds:
    best = ranked[0]
    passage, signals = best.passage, best.signals
    place = (passage.version_id, passage.chunk.section)
    others = (each.score for each in ranked if (each.passage.version_id, each.passage.chunk.section) != place)
    subjects = [term for term in ask.terms if term.role == "subject"]
    return Grounds(
        semantic=max(signals.semantic, passage.scores.get("semantic", 0.0)),
        search=passage.scores["search"],
        lead=min(1.0, (best.score - next(others, 0.0)) / CLEAR_LEAD),
        wrong_shape=1.0 - signals.wanted,
        missing_subject=most_missing(subjects, f"{passage.chunk.heading}\n{passage.text}"),
        broken_compound=most_missing(_compounded(ask), f"{passage.chunk.heading}\n{best.statement}"),
        elsewhere=max([1.0 - ask.fit(passage.version_id), *(float(_is_foreign(term, ask, best)) for term in subjects)]),
        unknown_subject=max(
            (1.0 - max(term.kin.values(), default=0.0) for term in subjects if not term.known), default=0.0
        ),
    )


def _is_foreign(term: Term, ask: Ask, best: Candidate) -> bool:
    """A name that only other documents have."""
    return (
        term.name and term.known and not any(ask.vocabulary.has(best.passage.version_id, form) for form in term.forms)
    )


def most_missing(terms: Iterable[Term], text: str) -> float:
    stemmed = searchable(text)
    return max((term.weight * (1 - term.credit(stemmed)) for term in terms), default=0.0)


def _compounded(ask: Ask) -> list[Term]:
    """The subject words that are part of a pair of nouns, where one says which kind of the other is meant."""
    return [
        term
        for one, two in pairwise(ask.terms)
        if one.role == "subject" and two.role in ("subject", "frame") and f"{one.text} {two.text}" in ask.topic
        for term in (one, two)
        if term.role == "subject"
    ]
