"""Weighs each sentence and row of the best passages. Quoting and its confidence rest on these signals."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from cachetools import LRUCache
from pydantic import PrivateAttr

from rag.documents import unlinked
from rag.encoders.base import Vectors, Words
from rag.postprocessors.base import Stage
from rag.question.ask import Ask
from rag.question.wants import supplies
from rag.retrieval.candidates import Candidate, Judged, best_first
from rag.retrieval.units import Unit
from rag.text.values import Contact, find_values
from rag.text.words import is_stop, subject_stems
from rag.weights import weigh

PASSAGES = 8
REACH = 3.5
"""A passage that trails the first by more than this is not worth reading."""
UNITS_A_PASSAGE = 10
CHARACTERS = 320
COSINE = 6
CACHED_WORDS = 25_000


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
        asked = subject_stems(ask.query)
        likely = [(each, unit) for each in read for unit in _likeliest(each.units, asked)]
        texts = [under_its_heading(each, unit) for each, unit in likely]
        alone, in_context, *encoded = self._embedded([ask.query, ask.in_context], texts)
        meanings = dict(zip((unit for _, unit in likely), _meanings(alone, in_context, encoded), strict=True))
        picks = self.picker(ask)
        judged = [self._judged(each, ask, meanings, picks, candidates[0].score) for each in read]
        return [*best_first(judged), *candidates[len(read) :]]

    def _judged(
        self, candidate: Candidate, ask: Ask, meanings: dict[Unit, Judged], picks: Callable[[str], bool], top: float
    ) -> Candidate:
        encoded = [meanings[unit] for unit in candidate.units if unit in meanings]
        judged = {}
        for place, unit in enumerate(candidate.units):
            meaning = meanings.get(unit) or min(encoded, key=lambda each: each.score)
            signals = {"search": candidate.score - top, **meaning.signals, "first": float(not place)}
            signals |= {"picked": float(picks(unit.text[:CHARACTERS])), **_form(unit, ask)}
            judged[unit] = Judged(weigh(signals, self.weights), signals, meaning.misses)
        return candidate.with_judged(judged, self.name)

    def _embedded(self, questions: Sequence[str], texts: Sequence[str]) -> list[Words]:
        """People ask about the same few passages, so their vectors are kept. A question's words are not."""
        with self._lock:
            known = {text: self._vectors[hash(text)] for text in texts if hash(text) in self._vectors}
        if fresh := list(dict.fromkeys(text for text in (*questions, *texts) if text not in known)):
            known.update(zip(fresh, self.encoder.embed_words(fresh), strict=True))
            with self._lock:
                self._vectors.update({hash(text): known[text] for text in texts})
        return [known[text] for text in (*questions, *texts)]


def under_its_heading(candidate: Candidate, unit: Unit) -> str:
    return f"{(candidate.chunk.path or [candidate.chunk.title])[-1]}: {unlinked(unit.reading)}"[:CHARACTERS]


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


def _likeliest(units: Sequence[Unit], asked: frozenset[str]) -> list[Unit]:
    """Of a long list or table, only those that share most words with the question are worth encoding."""
    return sorted(units, key=lambda unit: -len(asked & subject_stems(unit.text)))[:UNITS_A_PASSAGE]


def _form(unit: Unit, ask: Ask) -> dict[str, float]:
    values = [
        found.value
        for found in find_values(unit.text.lstrip("0123456789.) ") if unit.block.type == "list" else unit.text)
    ]
    asked = subject_stems(ask.text)
    return {
        "wanted": float(supplies(values, ask.wants)),
        "value": float(any(not isinstance(value, Contact) or value.kind != "link" for value in values)),
        "words": len(asked & subject_stems(unit.reading)) / max(len(asked), 1),
        "length": math.log(min(len(unlinked(unit.text)), CHARACTERS) + 10),
        "row": float(bool(unit.evidence.row)),
        "item": float(unit.block.type == "list" and ask.wants in ("list", "steps")),
        "leads": float(unit.leads),
    }
