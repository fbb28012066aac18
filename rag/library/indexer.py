"""Keeps the index in step with the catalog, and searches it."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Collection, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import TypeVar

from rag.documents import Chunk
from rag.encoders.base import Embedder, Vectors
from rag.errors import Unavailable
from rag.library.contents import Contents, Embeddings, text_digest
from rag.library.index.base import Index, Match, Point
from rag.library.index.keywords import passage_keywords, query_keywords
from rag.library.snapshot import KEYWORDS_ONLY, Stored
from rag.library.view import Hit, Hits
from rag.metrics import timed

Result = TypeVar("Result")

# Edge holds the GIL while it writes.
UPSERT_BATCH = 64
CACHED_QUERIES = 256


def version_of(entry: str) -> str:
    return entry.removesuffix(KEYWORDS_ONLY)


class Indexer:
    """A search first adds whatever its view lacks, so an index that is new, lost or behind mends itself."""

    def __init__(self, index: Index, contents: Contents, embedder: Embedder) -> None:
        self.index = index
        self._contents = contents
        self._embed_query = lru_cache(CACHED_QUERIES)(lambda query: embedder.embed_queries([query])[0])
        self._counts: dict[str, int] | None = None
        self._filling: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._unpublished: set[str] = set()

    async def search(self, versions: Collection[Stored], query: str, limit: int) -> Hits:
        await self.cover(versions)
        with timed("embed_question"):
            dense: Vectors = await asyncio.to_thread(self._embed_query, query)
        keywords, entries = query_keywords(query), [stored.entry for stored in versions]
        with timed("search"):
            found = await self._watched(self.index.search(dense, keywords, entries, limit))
            # Each embedded version has a vector, so too few matches mean that the index has lost some.
            if len(found[0]) < min(limit, sum(stored.embedded for stored in versions)):
                await self.recount()
                await self.cover(versions)
                found = await self._watched(self.index.search(dense, keywords, entries, limit))
            chunks = await self._contents.some_chunks({_address(match) for matches in found for match in matches})
        by_meaning, by_words = (
            [Hit(version_of(m.entry), chunks[_address(m)], m.score) for m in matches if _address(m) in chunks]
            for matches in found
        )
        return Hits(by_meaning, by_words)

    async def cover(self, versions: Iterable[Stored]) -> None:
        """Add those of the versions that the index does not hold in full."""
        counts = await self.recount() if self._counts is None else self._counts
        missing = [stored for stored in versions if counts.get(stored.entry) != stored.chunks]
        if missing and self.index.shared:
            await self.recount()
        for stored in missing:
            async with self._filling[stored.id]:
                if (self._counts or {}).get(stored.entry) != stored.chunks:
                    await self.refill(stored)
        if missing:
            await self._watched(self.index.flush())

    async def refill(self, stored: Stored) -> None:
        vectors = await self._contents.embeddings(stored.id) if stored.embedded else {}
        await self._add(stored.entry, await self._contents.all_chunks(stored.id), vectors)

    @asynccontextmanager
    async def ahead(self, version_id: str, chunks: Sequence[Chunk], vectors: Embeddings) -> AsyncIterator[None]:
        """Index a version that the catalog is given within this block, so that it is ready the moment it is live."""
        self._unpublished.add(version_id)
        try:
            await self._add(version_id, chunks, vectors)
            await self._watched(self.index.flush())
            yield
        finally:
            self._unpublished.discard(version_id)

    async def recount(self) -> dict[str, int]:
        self._counts = await self._watched(self.index.counts())
        return self._counts

    async def published_entries(self) -> set[str]:
        """Take these before the snapshot to sweep by, or a version published in between would be dropped."""
        return set(await self.recount()) - self._unpublished

    async def drop(self, entries: Collection[str]) -> None:
        if entries:
            await self._watched(self.index.drop(entries))
            for entry in entries:
                (self._counts or {}).pop(entry, None)
            await self._watched(self.index.flush())

    async def _add(self, entry: str, chunks: Sequence[Chunk], vectors: Embeddings) -> None:
        with timed("index"):
            for start in range(0, len(chunks), UPSERT_BATCH):
                points = [_point(entry, each, vectors) for each in chunks[start : start + UPSERT_BATCH]]
                await self._watched(self.index.add(points))
        if self._counts is not None:
            self._counts[entry] = len(chunks)

    async def _watched(self, call: Awaitable[Result]) -> Result:
        """After a failure, the index may hold less than was counted."""
        try:
            return await call
        except Unavailable:
            self._counts = None
            raise


def _point(entry: str, chunk: Chunk, vectors: Embeddings) -> Point:
    return Point(entry, chunk.number, passage_keywords(chunk.search_text), vectors.get(text_digest(chunk)))


def _address(match: Match) -> tuple[str, int]:
    return version_of(match.entry), match.number
