"""Which of a table's words a question's words mean, by the sentence encoder."""

from __future__ import annotations

import threading
from collections.abc import Sequence

import numpy as np

from rag.encoders.base import Embedder, Vectors
from rag.tables.request import PER_PERIOD, SYNONYMS, Request
from rag.text.words import stem

MOST_KEPT_WORDS = 20_000
SAME_MEANING, LEAD = 0.68, 0.1
"""A synonym is this near to one word, and this much nearer than to any other: "lunch" is near to every meal."""


class Likeness:
    def __init__(self, encoder: Embedder) -> None:
        self._encoder = encoder
        self._vectors: dict[str, Vectors] = {}
        self._lock = threading.Lock()

    def compare(
        self, request: Request, vocabulary: Sequence[str]
    ) -> tuple[dict[str, frozenset[str]], dict[str, float]]:
        """The synonyms to match by, and each word's cosine to the nearest of the table's."""
        known = set(map(stem, vocabulary))
        terms = [term for term in request.terms if not (term.is_stop or term.value or term.stem in known)]
        synonyms, nearest = dict(SYNONYMS), {}
        if terms and vocabulary:
            vectors = self._embed([*(term.word for term in terms), *vocabulary])
            for term, cosines in zip(terms, vectors[: len(terms)] @ vectors[len(terms) :].T, strict=True):
                second, first = np.sort(np.append(cosines, 0))[-2:]
                nearest[term.word] = float(first)
                is_open = term.stem not in SYNONYMS.keys() | PER_PERIOD and not request.ask.periods.used(term.start)
                if is_open and first >= SAME_MEANING and first - second >= LEAD:
                    synonyms[term.stem] = frozenset([stem(vocabulary[int(cosines.argmax())])])
        return synonyms, nearest

    def _embed(self, words: Sequence[str]) -> Vectors:
        with self._lock:
            if len(self._vectors) > MOST_KEPT_WORDS:
                self._vectors.clear()
            if new := [word for word in dict.fromkeys(words) if word not in self._vectors]:
                self._vectors.update(zip(new, self._encoder.embed_queries(new), strict=True))
            return np.stack([self._vectors[word] for word in words])
