"""How much of a question a sentence of prose holds."""

from __future__ import annotations

import re

from rag.tables.matcher import Credit, merge
from rag.tables.query import Query
from rag.text.words import stems

_SENTENCE_END = re.compile(r"(?<=[a-z)][.;])(?<!Rs\.)\s+(?=[A-Z])|\n")


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text)]


def said_by(query: Query, text: str) -> Credit:
    words = set(stems(text))
    values = {at: 1.0 for at in query.values if query.terms[at].value and words.issuperset(stems(query.terms[at].text))}
    return merge([values, *map(query.meaning, words)])


def coverage(weights: dict[int, float], credit: Credit) -> float:
    held = sum(weight * min(1.0, credit.get(index, 0.0)) for index, weight in weights.items())
    return held / (sum(weights.values()) or 1.0)
