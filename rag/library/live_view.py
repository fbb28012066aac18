"""The `LibraryView` of a catalog snapshot."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import date

from rag.library.catalog import digest_of
from rag.library.contents import Contents
from rag.library.indexer import Indexer, entry_of
from rag.library.records import Audience
from rag.library.snapshot import Snapshot
from rag.library.view import Content, Hits, Version


class LiveView:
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
        self._previous = {
            key: earlier.version for key, each in self._live.items() if (earlier := snapshot.previous(each, audience))
        }
        self.key = digest_of(
            *sorted(entry_of(stored) for stored in self._live.values()),
            *("coming", *sorted(version.id for version in self.coming.values())),
            *("previous", *sorted(version.id for version in self._previous.values())),
            *sorted(f"{key} {version.warning}" for key, version in self.versions.items() if version.warning),
        )

    def on(self, day: date) -> LiveView:
        return LiveView(self._snapshot, self._audience, day, self._contents, self._indexer)

    async def search(self, query: str, limit: int, within: Collection[str] | None = None) -> Hits:
        searched = [self._live[key] for key in (self._live if within is None else within) if key in self._live]
        return await self._indexer.search(searched, query, limit) if searched and limit > 0 else Hits([], [])

    async def content(self, version_id: str) -> Content:
        return await self._content(self.versions[version_id])

    async def previous(self, version_id: str) -> Content | None:
        earlier = self._previous.get(self.versions[version_id].id)
        try:
            return await self._content(earlier) if earlier else None
        except KeyError:  # It has just been removed.
            return None

    async def original(self, version_id: str) -> bytes:
        return await self._contents.original(self.versions[version_id].id)

    async def _content(self, version: Version) -> Content:
        reading = await self._contents.reading(version.id)
        return Content(version, reading.document, reading.chunks)
