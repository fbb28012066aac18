"""Two embedders as one. They err on different questions, so their sum finds more than either."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from rag.encoders.base import Embedder, Vectors


class Blend:
    """Its cosine is the weighted sum of theirs, so one index serves both."""

    def __init__(self, first: Embedder, second: Embedder, spreads: Sequence[float]) -> None:
        """The one whose cosines vary less gets more weight, so that the two have an equal say."""
        self._weights = [math.sqrt(spread / sum(spreads)) for spread in reversed(spreads)]
        self._first, self.second = first, second
        self._pool = ThreadPoolExecutor(1)
        self.name = f"{first.name}+{second.name}"

    @property
    def dimensions(self) -> int:
        return self._first.dimensions + self.second.dimensions

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._joined(self._first.embed_passages(texts), self.second.embed_passages(texts))

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        """Side by side, since a question is too short for either to use two cores well."""
        first = self._pool.submit(self._first.embed_queries, texts)
        second = self.second.embed_queries(texts)
        return self._joined(first.result(), second)

    def _joined(self, first: Vectors, second: Vectors) -> Vectors:
        return np.hstack([first * self._weights[0], second * self._weights[1]]).astype(np.float32)
