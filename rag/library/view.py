"""The one way to read the library: a snapshot of the live versions that an audience may see."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from rag.documents import Chunk, Document


@dataclass(frozen=True)
class Version:
    id: str
    document_id: str
    name: str
    title: str
    uploaded_at: datetime
    effective: date | None = None
    link: str | None = None
    warning: str = ""
    """Said under each answer that cites it, such as that its source has been failing."""


@dataclass(frozen=True)
class Content:
    """All that a version says. It never changes, so what is derived from it may be cached by the version's id."""

    version: Version
    document: Document
    chunks: list[Chunk]


@dataclass(frozen=True)
class Hit:
    version_id: str
    chunk: Chunk
    score: float


@dataclass(frozen=True)
class Hits:
    """Each search's results, best first."""

    dense: list[Hit]
    keyword: list[Hit]


class LibraryView(Protocol):
    @property
    def key(self) -> str:
        """The same for two views exactly when they hold the same versions, with the same past, future and warnings."""

    @property
    def versions(self) -> Mapping[str, Version]:
        """By id."""

    @property
    def coming(self) -> Mapping[str, Version]:
        """The versions that take effect on a later day, each by the id of the one that it will replace."""

    def on(self, day: date) -> LibraryView:
        """The same audience's view on another day."""

    async def search(self, query: str, limit: int, within: Collection[str] | None = None) -> Hits:
        """Dense and BM25 search, optionally `within` some of the view's versions."""

    async def content(self, version_id: str) -> Content:
        """Raises KeyError for a version outside the view."""

    async def previous(self, version_id: str) -> Content | None:
        """The version that this one replaced, if the audience may see it. Raises KeyError as `content` does."""

    async def original(self, version_id: str) -> bytes:
        """The file as it was uploaded. Raises KeyError for a version outside the view."""
