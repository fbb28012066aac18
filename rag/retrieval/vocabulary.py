"""The words of a view's documents: how rare each is, which are names, and which abbreviations they define."""

from __future__ import annotations

import asyncio
import math
import re
from collections import Counter, OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakValueDictionary

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rag.library.view import Content, LibraryView
from rag.retrieval.thesaurus import Thesaurus, both_ways
from rag.text.words import WORD, fold, is_stop, stem, stems

CACHED_VIEWS = 16
STRAY_LOWER_CASE = 0.1
LONG_WORD = 8
"""From this length a word may hold two slips."""
_ABBREVIATION = re.compile(r"\(\W?([A-Z][A-Za-z&]{0,6}[A-Z])s?\W?\)")
_LOWER_WORD = re.compile(r"(?<![\w@./-])[a-z]{2,}\b(?![@/]|\.\w)")


@dataclass(frozen=True, eq=False)
class Profile:
    """What one version adds to a vocabulary."""

    chunks: int
    counts: Mapping[str, int]
    """The number of chunks that hold each stem."""
    spellings: frozenset[str]
    plain: Mapping[str, int]
    """The number of chunks that write each stem in lower case."""
    title: frozenset[str]
    """Stems of its title and file name."""
    abbreviations: frozenset[tuple[str, str]]


def profile_of(content: Content) -> Profile:
    document = content.document
    title = frozenset(stems(f"{document.title} {content.version.name.rsplit('.', 1)[0]}"))
    counts: Counter[str] = Counter()
    words: set[str] = set()
    plain: Counter[str] = Counter()
    abbreviations: set[tuple[str, str]] = set()
    for chunk in content.chunks:
        text = "\n".join((*chunk.path, chunk.text))
        found = set(WORD.findall(text))
        counts.update({stem(word) for word in found if word.isalpha() or len(word) <= 4 or not word[0].isdigit()})
        words |= found
        plain.update(set(map(stem, _LOWER_WORD.findall(text))))
        abbreviations.update(defined_abbreviations(text))
    counts.update(title - counts.keys())
    return Profile(
        chunks=len(content.chunks),
        counts=dict(counts),
        spellings=frozenset(fold(word) for word in (*words, *WORD.findall(document.title)) if word.isalpha()),
        plain=dict(plain),
        title=title,
        abbreviations=frozenset(abbreviations),
    )


def defined_abbreviations(text: str) -> Iterator[tuple[str, str]]:
    """Each "Long Form (LF)" whose letters are the initials of the words before it."""
    for match in _ABBREVIATION.finditer(text):
        letters = [letter.lower() for letter in match[1] if letter.isupper()]
        before = WORD.findall(text[max(0, match.start() - 120) : match.start()])
        taken: list[str] = []
        while before and letters:
            word = before.pop()
            if word[0].lower() == letters[-1]:
                letters.pop()
            elif not is_stop(word):
                break
            taken.append(word)
        if not letters:
            yield match[1], " ".join(reversed(taken))


class Vocabulary:
    """Built from the view's own versions, so that no word of a hidden document can show in a reply."""

    def __init__(self, profiles: Mapping[str, Profile], like: Vocabulary | None = None) -> None:
        """Starts from the totals of `like`, so that one upload does not recount a whole library."""
        self.profiles = profiles
        self.chunks = sum(profile.chunks for profile in profiles.values())
        self._counts: Counter[str] = like._counts.copy() if like else Counter()
        self._spellings: Counter[str] = like._spellings.copy() if like else Counter()
        self._plain: Counter[str] = like._plain.copy() if like else Counter()
        before = like.profiles if like else {}
        for profile in (profiles[key] for key in profiles.keys() - before.keys()):
            self._counts.update(profile.counts)
            self._spellings.update(profile.spellings)
            self._plain.update(profile.plain)
        for profile in (before[key] for key in before.keys() - profiles.keys()):
            self._counts.subtract(profile.counts)
            self._spellings.subtract(profile.spellings)
            self._plain.subtract(profile.plain)

    def count(self, phrase: str) -> int:
        """At most how many chunks hold a stemmed phrase."""
        return min((self._counts[part] for part in phrase.split()), default=0)

    def has(self, version_id: str, phrase: str) -> bool:
        """Whether one version has every stem of a phrase."""
        return all(part in self.profiles[version_id].counts for part in phrase.split())

    def rarity(self, phrase: str) -> float:
        """From near 0 for a word in every chunk to 1 for a word in one or none."""
        size = self.chunks + 20  # In a tiny library, being in a few chunks does not make a word common.
        return math.log(1 + size / max(self.count(phrase), 1)) / math.log(1 + size)

    def is_name(self, word_stem: str) -> bool:
        """Whether the documents use it, and all but always with a capital."""
        return self._plain[word_stem] < self._counts[word_stem] * STRAY_LOWER_CASE and word_stem.isalpha()

    def nearest(self, word: str) -> str | None:
        """The documents' word of which this is most likely a slip."""
        found = process.extract(
            word,
            self._by_initial.get(word[0], ()),
            scorer=OSA.distance,
            score_cutoff=2 if len(word) >= LONG_WORD else 1,
            limit=8,
        )
        return min(found, key=lambda match: (match[1], -self.count(stem(match[0])), match[0]))[0] if found else None

    @cached_property
    def abbreviations(self) -> Thesaurus:
        return both_ways(sorted({pair for profile in self.profiles.values() for pair in profile.abbreviations}))

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for word in sorted(+self._spellings):
            groups.setdefault(word[:1], []).append(word)
        return groups


class Vocabularies:
    """Keeps the vocabularies of recent views. Each version is read once, however many views hold it."""

    def __init__(self) -> None:
        self._views: OrderedDict[str, Vocabulary] = OrderedDict()
        self._profiles: WeakValueDictionary[str, Profile] = WeakValueDictionary()
        self._building = asyncio.Lock()

    async def of(self, view: LibraryView) -> Vocabulary:
        if view.key not in self._views:
            async with self._building:
                if view.key not in self._views:
                    self._views[view.key] = await self._build(view)
                    if len(self._views) > CACHED_VIEWS:
                        self._views.popitem(last=False)
        self._views.move_to_end(view.key)
        return self._views[view.key]

    async def _build(self, view: LibraryView) -> Vocabulary:
        profiles = {}
        for version_id in view.versions:
            profile = self._profiles.get(version_id)
            if profile is None:
                profile = await asyncio.to_thread(profile_of, await view.content(version_id))
            profiles[version_id] = self._profiles[version_id] = profile

        def difference(other: Vocabulary) -> int:
            return len(other.profiles.keys() ^ profiles.keys())

        like = min(self._views.values(), key=difference, default=None)
        return await asyncio.to_thread(
            Vocabulary, profiles, like if like and difference(like) < len(profiles) else None
        )
