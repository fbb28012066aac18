"""What the rest of the code asks of the encoders. All block, so call them off the event loop."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Words(NamedTuple):
    """A text's own unit vector, and one for each word as it is meant there. A word that says more has a longer one."""

    whole: Vectors
    words: list[str]
    vectors: NDArray[np.float16]


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Differs between two embedders whose vectors cannot be mixed."""

    @property
    def dimensions(self) -> int: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""

    def embed_queries(self, texts: Sequence[str]) -> Vectors: ...


class SentenceEncoder(Embedder, Protocol):
    def embed_words(self, texts: Sequence[str]) -> list[Words]: ...


class CrossEncoder(Protocol):
    @property
    def name(self) -> str: ...

    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        """One logit a passage: higher where it answers the question better."""
