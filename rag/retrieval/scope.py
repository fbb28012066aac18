"""The employer, site, staff group or document that a question names."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from rag.retrieval.vocabulary import Profile, Vocabulary
from rag.text.words import WORD, is_stop, stem, word_set

PERVASIVE_SHARE, PERVASIVE_CHUNKS = 0.2, 4
"""A name in this much of a document says whose document it is."""
FIT_TITLE, FIT_PERVASIVE, FIT_MENTIONED, FIT_RELATED = 1.0, 0.9, 0.7, 0.5

_SETTINGS = word_set(
    """agreement bargaining branch campus checklist collective contract document employee employees group
    guide guidelines handbook manual office policy rules site staff union unit worker workers"""
)
_LEADING = re.compile(
    r"(?i)(?P<preposition>\b(?:at|in|for|under|from|per|on|of|by|according to) )?(?:\b(?:the|an?|our) )?$"
)
_EMPTY = re.compile(r"\(\W*\)|^\W+|(?i:\bI(?:'m| am| work)\s*(?:and\b|[,.]))")
_DOCUMENT = re.compile(r"(?i) (?:policy|checklist|guidelines|guide|handbook|manual|agreement|rules)\b")
_CITING = re.compile(r"(?i)(?:\b(?:in|under|per|according to) (?:the |our )?|\()$")
_PLACED = re.compile(r"(?i)(?:\b(?:in|at) |\()$")
_CONTINUES = re.compile(r" [A-Z][a-z]")


@dataclass(frozen=True)
class Scope:
    names: tuple[str, ...]
    places: tuple[str, ...]
    """Those of the names that only some passages mention, and which may pick a passage as well as a document."""
    fits: dict[str, float]
    topic: str
    start: int
    """Where the first name's phrase begins in the text."""

    @property
    def home(self) -> frozenset[str]:
        """The versions that fit best."""
        return frozenset(version for version, fit in self.fits.items() if fit == 1.0)


def find_scope(text: str, vocabulary: Vocabulary, is_name: Callable[[str], bool]) -> Scope:
    """Take out the names that pick a document: left in, they favour whichever passage happens to repeat them."""
    words = list(WORD.finditer(text))
    names: dict[str, dict[str, float]] = {}
    spans: list[tuple[int, int]] = []
    for position, word in enumerate(words):
        key, end = stem(word[0]), _phrase_end(text, words[position:])
        titled = {} if is_name(word[0]) else _titled(text, word, vocabulary)
        if not (titled or is_name(word[0])) or re.match(r"-?\d", text[word.end() :]):
            continue
        fits = titled or {
            version: _fit(key, each) for version, each in vocabulary.profiles.items() if key in each.counts
        }
        is_setting = end > word.end() or (_PLACED.search(text, 0, word.start()) and not _CONTINUES.match(text, end))
        if is_setting or max(fits.values()) > FIT_MENTIONED:
            names[word[0]] = fits
            spans.append(_span(text, word, end, [vocabulary.profiles[version] for version in fits]))
    places = tuple(name for name, fits in names.items() if max(fits.values()) <= FIT_MENTIONED)
    together = _together(list(names.values()))
    return Scope(
        tuple(names),
        places,
        _related(together, vocabulary, is_name) | together,
        _without(text, spans),
        spans[0][0] if spans else 0,
    )


def _titled(text: str, word: re.Match[str], vocabulary: Vocabulary) -> dict[str, float]:
    """The versions that a plain word picks by their title, as in "under the travel policy"."""
    if is_stop(word[0]) or not _DOCUMENT.match(text, word.end()) or not _CITING.search(text, 0, word.start()):
        return {}
    return {version: FIT_TITLE for version, profile in vocabulary.profiles.items() if stem(word[0]) in profile.title}


def _span(text: str, name: re.Match[str], end: int, homes: list[Profile]) -> tuple[int, int]:
    """The name with its preposition, and with "office" or "agreement" unless that is what the question is about."""
    start = name.start()
    before = re.search(r"\b([A-Z][a-z]+)[ -]$", text[:start])
    if before and any(stem(before[1]) in home.title for home in homes):
        start = before.start()
    leading = _LEADING.search(text, 0, start)
    assert leading is not None
    is_subject = not leading["preposition"] and re.search(r"(?i)\b(?:does|is|did|will) $", text[: leading.start()])
    return (start, name.end()) if is_subject else (leading.start(), end)


def _phrase_end(text: str, words: list[re.Match[str]]) -> int:
    """The end of a name together with words such as "office" or "staff" after it."""
    end = words[0].end()
    for word in words[1:]:
        if word[0].lower() not in _SETTINGS or text[end : word.start()] != " ":
            break
        end = word.end()
    return end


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


def _related(fits: dict[str, float], vocabulary: Vocabulary, is_name: Callable[[str], bool]) -> dict[str, float]:
    """Versions titled with a name that the named document often uses: a country's payroll, for its city's office."""
    if not fits:
        return {}
    home = vocabulary.profiles[max(fits, key=lambda version: (fits[version], version))]
    return {
        version: FIT_RELATED
        for version, profile in vocabulary.profiles.items()
        if any(home.counts.get(key, 0) >= PERVASIVE_CHUNKS and is_name(key) for key in profile.title)
    }


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start].removeprefix("-") if position else text[:start])
        position = max(position, end)
    topic = _EMPTY.sub("", " ".join(" ".join((*kept, text[position:])).split())).strip()
    return topic if spans and any(not is_stop(word) for word in WORD.findall(topic)) else text
