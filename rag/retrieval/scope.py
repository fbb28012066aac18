"""The employer, site, staff group or document that a question names."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rag.retrieval.vocabulary import Profile, Vocabulary
from rag.retrieval.words import WORD, is_stop, stem, word_set
from rag.tables.values import MONTHS, WEEKDAYS

PERVASIVE_SHARE, PERVASIVE_CHUNKS = 0.2, 4
"""A name in this much of a document says whose document it is."""
FIT_TITLE, FIT_PERVASIVE, FIT_MENTIONED = 1.0, 0.9, 0.7

_SETTINGS = word_set(
    """agreement bargaining branch campus collective contract document employee employees group guide guidelines
    handbook manual office policy rules site staff union unit worker workers"""
)
_LEADING = re.compile(r"(?i)(?:\b(?:at|in|for|under|from|per|on|of|by|with|according to) )?(?:\b(?:the|an?|our) )?$")
_EMPTY = re.compile(r"\(\W*\)|^\W+|(?i:\bI(?:'m| am| work)\s*(?:and\b|[,.]))")
_CALENDAR = frozenset(name.lower()[:3] for name in (*MONTHS, *WEEKDAYS))


@dataclass(frozen=True)
class Scope:
    names: tuple[str, ...]
    fits: dict[str, float]
    topic: str


def find_scope(text: str, vocabulary: Vocabulary) -> Scope:
    """Take out the names that pick a document: left in, they favour whichever passage happens to repeat them."""
    words = list(WORD.finditer(text))
    names: dict[str, dict[str, float]] = {}
    spans: list[tuple[int, int]] = []
    for position, word in enumerate(words):
        key = stem(word[0])
        if is_stop(word[0]) or not _is_name(word[0], vocabulary) or re.match(r"-?\d", text[word.end() :]):
            continue
        last = position
        while last + 1 < len(words) and words[last + 1][0].lower() in _SETTINGS:
            if text[words[last].end() : words[last + 1].start()] != " ":
                break
            last += 1
        fits = {
            version: _fit(key, profile) for version, profile in vocabulary.profiles.items() if key in profile.counts
        }
        if last > position or max(fits.values()) > FIT_MENTIONED:
            names[word[0]] = fits
            leading = _LEADING.search(text, 0, word.start())
            spans.append((leading.start() if leading else word.start(), words[last].end()))
    return Scope(tuple(names), _together(list(names.values())), _without(text, spans))


def _is_name(word: str, vocabulary: Vocabulary) -> bool:
    key = stem(word)
    if word.lower()[:3] in _CALENDAR and any(name.lower().startswith(word.lower()) for name in (*MONTHS, *WEEKDAYS)):
        return False
    return len(word) > 1 and vocabulary.is_name(key)


def _fit(key: str, profile: Profile) -> float:
    if key in profile.title:
        return FIT_TITLE
    if profile.counts[key] >= max(PERVASIVE_CHUNKS, PERVASIVE_SHARE * profile.chunks):
        return FIT_PERVASIVE
    return FIT_MENTIONED


def _together(fits: list[dict[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for by_version in fits:
        for version, fit in by_version.items():
            totals[version] = totals.get(version, 0.0) + fit
    best = max(totals.values(), default=1.0)
    return {version: total / best for version, total in totals.items()}


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start].removeprefix("-") if position else text[:start])
        position = max(position, end)
    topic = _EMPTY.sub("", " ".join(" ".join((*kept, text[position:])).split())).strip()
    return topic if spans and any(not is_stop(word) for word in WORD.findall(topic)) else text
