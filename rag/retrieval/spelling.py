"""Mend a question's shorthand and typing slips."""

from __future__ import annotations

import re
from collections.abc import Callable

from rapidfuzz.distance import OSA

from rag.retrieval.thesaurus import SHORTHAND, Thesaurus, everyday
from rag.retrieval.vocabulary import Vocabulary
from rag.text.words import fold, is_stop, stem

WordRank = Callable[[str], int | None]
"""A word's place among English words from common to rare, or None for an unknown one."""

SHORTEST_SLIP = 5
"""A shorter word is one letter away from too many others."""
_PLAIN_WORD = re.compile(r"(?<![\w@/-])(?<!\w\.)[A-Za-z]+(?:'[a-z]+)?(?![\w@-])")
_IT_DEPARTMENT = re.compile(
    r"(?<=\bthe )it\b|\bit(?=-?\d| (?:department|team|staff|group|support|help ?desk|policy|security|equipment)\b)"
)
_ENDINGS = ("s", "es", "ed", "d", "ing")


def mend(text: str, vocabulary: Vocabulary, glossary: Thesaurus, rank: WordRank) -> str:
    def mended(match: re.Match[str]) -> str:
        word, folded = match[0], fold(match[0])
        if stem(word) in glossary or (word.isupper() and vocabulary.count(stem(word))):
            return word
        if word.lower() in SHORTHAND:
            return SHORTHAND[word.lower()]
        known = is_stop(word) or vocabulary.count(stem(word)) or stem(word) in everyday() or _is_english(word, rank)
        if known or len(folded) < SHORTEST_SLIP or word.isupper():
            return word
        nearest = vocabulary.nearest(folded)
        if nearest is None:
            return word
        if vocabulary.is_name(stem(nearest)):
            # Two letters away is another person.
            return nearest.capitalize() if OSA.distance(nearest, folded) == 1 else word
        return nearest

    text = text.encode(errors="replace").decode().replace("’", "'")
    text = re.sub(r"(?i)\bw/o\b", "without", text)
    return _IT_DEPARTMENT.sub("IT", _PLAIN_WORD.sub(mended, text))


def _is_english(word: str, rank: WordRank) -> bool:
    endings, word = _ENDINGS if word.istitle() else (*_ENDINGS, "ly", "er"), fold(word)
    forms = (word, *(word.removesuffix(ending) for ending in endings if word.endswith(ending)))
    return any(rank(form) is not None for form in forms)
