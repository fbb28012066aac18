"""What every index does. An entry is the points of one version, under one key."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol
from uuid import UUID

from rag.encoders.base import Vectors
from rag.library.catalog import digest_of

if TYPE_CHECKING:
    from qdrant_edge import SparseVector

# Raise this when the vectors, the keyword tokens or the payload change: indexes are then refilled under a new name.
INDEX_FORMAT = 1
DENSE, KEYWORDS = "dense", "keywords"
ENTRY, NUMBER = "entry", "number"
MAX_ENTRIES = 1_000_000


@dataclass(frozen=True)
class Point:
    entry: str
    number: int
    keywords: SparseVector
    dense: Vectors | None

    @property
    def id(self) -> str:
        """Always the same, so that adding a point again changes nothing."""
        return str(UUID(digest_of(self.entry, str(self.number))))

    @property
    def payload(self) -> dict[str, str | int]:
        return {ENTRY: self.entry, NUMBER: self.number}


@dataclass(frozen=True)
class Match:
    entry: str
    number: int
    score: float

    @classmethod
    def of(cls, scored: Any) -> Match:
        """From a scored point, whose fields are the same in Edge and on a server."""
        return cls(scored.payload[ENTRY], scored.payload[NUMBER], scored.score)


class Index(Protocol):
    """Each call raises `Unavailable` where the index cannot be used."""

    @property
    def shared(self) -> bool:
        """Other processes write to it too."""

    async def check(self) -> None:
        """Find out whether it can be used, without reading its points."""

    async def add(self, points: Sequence[Point]) -> None: ...

    async def flush(self) -> None:
        """Make what was added and dropped outlast the process."""

    async def counts(self) -> dict[str, int]:
        """The number of points in each entry."""

    async def search(
        self, dense: Vectors, keywords: SparseVector, entries: Collection[str], limit: int
    ) -> tuple[list[Match], list[Match]]:
        """The dense and the keyword matches within `entries`, best first. Other entries do not affect the scores."""

    async def drop(self, entries: Collection[str]) -> None: ...

    async def compact(self) -> None:
        """Free the space of dropped points. It may stall the whole process, so only a command calls it."""

    async def discard_unused(self) -> None:
        """Delete what was built for another embedder or format, and copies that no process is using."""

    async def close(self) -> None: ...


def index_name(library_id: str, embedder: str) -> str:
    return f"policybot-{library_id}-{digest_of(embedder, str(INDEX_FORMAT))[:8]}"
