"""Two embedders as one. They err on different questions, so their sum finds more than either."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rag.encoders.base import Embedder, Vectors

FIRST_SHARE = 0.82
"""E5's cosines vary a fifth as much as MiniLM's, so this gives the two an equal say."""


class Blend:
    """Its cosine is the weighted sum of theirs, so one index serves both."""

    def __init__(self, first: Embedder, second: Embedder) -> None:
        self._first, self._second = first, second
        self.name = f"{first.name}+{second.name}"

    @property
    def dimensions(self) -> int:
        return self._first.dimensions + self._second.dimensions

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return _joined(self._first.embed_passages(texts), self._second.embed_passages(texts))

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return _joined(self._first.embed_queries(texts), self._second.embed_queries(texts))


def _joined(first: Vectors, second: Vectors) -> Vectors:
    return np.hstack([first * math.sqrt(FIRST_SHARE), second * math.sqrt(1 - FIRST_SHARE)]).astype(np.float32)
