"""Weighs each sentence and row of the best passages. Quoting and its confidence rest on these signals."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from cachetools import LRUCache
from pydantic import PrivateAttr

from rag.documents import unlinked
from rag.encoders.base import Vectors, Words
from rag.evidence import Evidence
from rag.postprocessors.base import Stage
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate, Judged, best_first
from rag.text.values import Contact, find_values
from rag.text.words import is_stop, stems, subject_stems
from rag.weights import Signals, weigh

PASSAGES = 8
REACH = 5.5
"""A passage that trails the first by more than this is not worth reading."""
ENCODED = 12
"""The encoder is slow, and the best unit is nearly always among this many that the other signals favour."""
CHARACTERS = 320
COSINE = 6
CACHED_WORDS = 25_000
LIMITS = frozenset(stems("not no cannot only except"))


class EvidenceScorer(Stage):
    name: ClassVar[str] = "evidence"
    encoder: Any
    weights: dict[str, float]
    picker: Callable[[Ask], Callable[[str], bool]]
    """Gives the test of whether a text has the question's own name or figure, or a band that holds it."""
    _vectors: LRUCache[int, Words] = PrivateAttr(default_factory=lambda: LRUCache(CACHED_WORDS, lambda x: len(x.words)))
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def process(self, candidates: list[Candidate], ask: Ask) -> list[Candidate]:
        """Passages that were not read stay behind."""
        count = sum(each.score >= candidates[0].score - REACH for each in candidates[:PASSAGES])
        read = candidates[: max(count, 3)]
        forms = _forms(read, ask, self.picker(ask))
        units = [(each, unit) for each in read for unit in each.units]
        likely = sorted(units, key=lambda pair: -weigh(forms[pair[1]], self.weights))[:ENCODED]
        texts = [under_its_heading(*pair) for pair in likely]
        alone, in_context, *encoded = self._embedded([ask.query, ask.in_context], texts)
        meanings = dict(zip((unit for _, unit in likely), _meanings(alone, in_context, encoded), strict=True))
        judged = [each.with_judged(dict(self._judged(each, forms, meanings)), self.name) for each in read]
        return [*best_first(judged), *candidates[len(read) :]]

    def _judged(
        self, candidate: Candidate, forms: dict[Evidence, Signals], meanings: dict[Evidence, Judged]
    ) -> Iterator[tuple[Evidence, Judged]]:
        """A unit that was not encoded counts as the least alike. An item gains where its lead-in is more alike."""
        lead = 0.0
        for unit in candidate.units:
            meaning = meanings.get(unit) or min(meanings.values(), key=lambda each: each.score)
            likeness, is_item = meaning.signals["likeness"], unit.block.type in ("list", "table")
            signals = {**forms[unit], **meaning.signals, "lead_in": is_item * max(lead - likeness, 0)}
            lead = likeness if unit.leads else lead * is_item
            yield unit, Judged(weigh(signals, self.weights), signals, meaning.misses)

    def _embedded(self, questions: Sequence[str], texts: Sequence[str]) -> list[Words]:
        """People ask about the same few passages, so their vectors are kept. A question's words are not."""
        with self._lock:
            known = {text: self._vectors[hash(text)] for text in texts if hash(text) in self._vectors}
        if fresh := list(dict.fromkeys(text for text in (*questions, *texts) if text not in known)):
            known.update(zip(fresh, self.encoder.embed_words(fresh), strict=True))
            with self._lock:
                self._vectors.update({hash(text): known[text] for text in texts})
        return [known[text] for text in (*questions, *texts)]


def under_its_heading(candidate: Candidate, unit: Evidence) -> str:
    return f"{_heading(candidate)}: {unlinked(unit.reading)}"[:CHARACTERS]


def _heading(candidate: Candidate) -> str:
    return (candidate.chunk.path or [candidate.chunk.title])[-1]


def _meanings(alone: Words, in_context: Words, units: Sequence[Words]) -> Iterator[Judged]:
    """Each unit against the whole question, and against each word of it. A word that all units have tells nothing."""
    question = (alone.whole + in_context.whole) / np.linalg.norm(alone.whole + in_context.whole)
    subject = [place for place, word in enumerate(alone.words) if word.isalpha() and not is_stop(word)] or [0]
    asked = alone.vectors[subject].astype(np.float32)
    lengths = np.linalg.norm(asked, axis=1)
    directions = _unit(asked)
    matches = [(directions @ _unit(each.vectors.astype(np.float32)).T).max(axis=1) for each in units]
    usual = np.mean(matches, axis=0) if matches else 0.0
    for unit, match in zip(units, matches, strict=True):
        likeness = float(unit.whole @ question)
        stands_out = np.average(np.maximum(match - usual, 0), weights=lengths)
        signals = {"likeness": COSINE * likeness, "stands_out": 2 * COSINE * float(stands_out)}
        yield Judged(likeness, signals, ((1 - match) * lengths).tolist())


def _unit(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / lengths


def _forms(read: Sequence[Candidate], ask: Ask, picks: Callable[[str], bool]) -> dict[Evidence, Signals]:
    """The signals that need no encoder. A word of the question counts for more, the fewer units have it."""
    asked = subject_stems(ask.text)
    shared = {unit: asked & subject_stems(unit.reading) for each in read for unit in each.units}
    counts = Counter(word for words in shared.values() for word in words)
    rarity = {word: math.log((len(shared) + 1) / (counts[word] + 0.5)) for word in asked}
    forms: dict[Evidence, Signals] = {}
    for each in read:
        number, heading = each.chunk.number, subject_stems(_heading(each))
        is_first = not number or each.content.chunks[number - 1].section != each.chunk.section
        opener = next((unit for unit in each.units if is_first and not unit.leads), None)
        for unit in each.units:
            text = unit.text.lstrip("0123456789.) ") if unit.block.type == "list" else unit.text
            values = [found.value for found in find_values(text)]
            forms[unit] = {
                "search": each.score - read[0].score,
                "opens": float(unit is opener),
                "heading": (unit is opener) * len(asked & heading) / max(len(asked | heading), 1),
                "picked": float(bool(ask.values or unit.row) and picks(unit.text[:CHARACTERS])),
                "wanted": float(bool(ask.wanted(text))),
                "value": float(any(not isinstance(value, Contact) or value.kind != "link" for value in values)),
                "words": math.fsum(map(rarity.__getitem__, shared[unit])) / (math.fsum(rarity.values()) or 1),
                "denies": float(ask.wants == "verdict" and not LIMITS.isdisjoint(stems(unit.text))),
                "item": float(unit.block.type == "list" and ask.wants in ("list", "steps")),
                "leads": float(unit.leads),
                "row": float(bool(unit.row)),
            }
    return forms
