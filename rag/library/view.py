"""The one way to read the library: a snapshot of the live versions that an audience may see."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import sha256
from typing import TYPE_CHECKING

from rag.documents import Chunk, Document

if TYPE_CHECKING:
    from rag.library.contents import Contents
    from rag.library.indexer import Indexer
    from rag.library.records import Audience
    from rag.library.snapshot import Snapshot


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


class LibraryView:
    """A call for a version outside the view raises KeyError."""

    def __init__(self, snapshot: Snapshot, audience: Audience, day: date, contents: Contents, indexer: Indexer) -> None:
        self._snapshot = snapshot
        self._audience = audience
        self._contents = contents
        self._indexer = indexer
        lineages = snapshot.lineages
        self._live = {each.id: each for key, each in snapshot.live(day).items() if lineages[key].is_visible(audience)}
        self.versions: Mapping[str, Version] = {key: stored.version for key, stored in self._live.items()}
        self.coming: Mapping[str, Version] = {
            key: heir.version
            for key, version in self.versions.items()
            if (heir := snapshot.coming(lineages[version.document_id], day))
            and lineages[heir.version.document_id].is_visible(audience)
        }
        """The versions that take effect on a later day, each by the id of the one that it will replace."""
        self._previous = {
            key: earlier.version for key, each in self._live.items() if (earlier := snapshot.previous(each, audience))
        }
        held = [
            sorted((stored.entry, stored.version.warning) for stored in self._live.values()),
            sorted(version.id for version in self.coming.values()),
            sorted(version.id for version in self._previous.values()),
        ]
        self.key = sha256(json.dumps(held).encode()).hexdigest()
        """The same for two views exactly when they hold the same versions, with the same past, future and warnings."""

    def on(self, day: date) -> LibraryView:
        """The same audience's view on another day."""
        return LibraryView(self._snapshot, self._audience, day, self._contents, self._indexer)

    async def search(self, query: str, limit: int, within: Collection[str] | None = None) -> Hits:
        """Dense and BM25 search, optionally `within` some of the view's versions."""
        searched = [self._live[key] for key in (self._live if within is None else within) if key in self._live]
        return await self._indexer.search(searched, query, limit) if searched and limit > 0 else Hits([], [])

    async def content(self, version_id: str) -> Content:
        return await self._contents.content(self.versions[version_id])

    async def previous(self, version_id: str) -> Content | None:
        """The version that this one replaced, if the audience may see it."""
        earlier = self._previous.get(self.versions[version_id].id)
        try:
            return await self._contents.content(earlier) if earlier else None
        except KeyError:  # It has just been removed.
            return None

    async def original(self, version_id: str) -> bytes:
        """The file as it was uploaded."""
        return await self._contents.original(self.versions[version_id].id)
