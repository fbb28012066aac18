"""What the rest of the code asks of the two encoders. Both block, so call them off the event loop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Differs between two embedders whose vectors cannot be mixed."""

    @property
    def dimensions(self) -> int: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""

    def embed_queries(self, texts: Sequence[str]) -> Vectors: ...


class CrossEncoder(Protocol):
    @property
    def name(self) -> str: ...

    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        """One logit a passage: higher where it answers the question better."""
