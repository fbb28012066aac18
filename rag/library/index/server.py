"""A Qdrant server or cluster, shared by all processes."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from typing import Any

from qdrant_client import AsyncQdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse
from qdrant_edge import SparseVector

from rag.encoders.base import Vectors
from rag.errors import PolicybotError, Unavailable
from rag.library.index.base import DENSE, ENTRY, KEYWORDS, MAX_ENTRIES, Match, Point
from rag.library.options import LibraryOptions

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
# An older one counts a word's rarity over all documents, and so lets private ones move the scores of others.
OLDEST_SERVER = (1, 19)
HTTPS_PORT, QDRANT_PORT = 443, 6333
DOWN = "The search index (Qdrant) cannot be used just now. Please try again shortly."
REFUSED = "The search index (Qdrant) refused the bot's key. Check POLICYBOT_QDRANT_API_KEY."


def connect(options: LibraryOptions) -> AsyncQdrantClient:
    key = options.qdrant_api_key.get_secret_value() if options.qdrant_api_key else None
    port = HTTPS_PORT if (options.qdrant_url or "").lower().startswith("https:") else QDRANT_PORT
    try:
        # The compatibility check is a request of its own, which would make starting depend on the server.
        return AsyncQdrantClient(
            url=options.qdrant_url, port=port, api_key=key, timeout=TIMEOUT_SECONDS, check_compatibility=False
        )
    except ValueError:
        raise PolicybotError("QDRANT_URL is not a URL. Write it as http://host:6333.") from None


class ServerIndex:
    shared = True

    def __init__(
        self, client: AsyncQdrantClient, name: str, dimensions: Callable[[], int], options: LibraryOptions
    ) -> None:
        self._client = client
        self._name = name
        self._dimensions = dimensions
        self._options = options
        self._prepared = False

    async def check(self) -> None:
        async with self._outages():
            await self._check_version()
            # The version is given without a key.
            await self._client.collection_exists(self._name)

    async def add(self, points: Sequence[Point]) -> None:
        async with self._outages():
            await self._prepare()
            await self._client.upsert(self._name, [_server_point(point) for point in points], wait=True)

    async def flush(self) -> None:
        """Each write has already been waited for."""

    async def counts(self) -> dict[str, int]:
        async with self._outages():
            if not await self._client.collection_exists(self._name):
                self._prepared = False
                return {}
            await self._prepare()
            response = await self._client.facet(self._name, ENTRY, limit=MAX_ENTRIES, exact=True)
        return {str(hit.value): hit.count for hit in response.hits if hit.count}

    async def search(
        self, dense: Vectors, keywords: SparseVector, entries: Collection[str], limit: int
    ) -> tuple[list[Match], list[Match]]:
        if not entries:
            return [], []
        within = _within(entries)
        shared: dict[str, Any] = {"filter": within, "limit": limit, "with_payload": True}
        rarity = models.SearchParams(idf=models.IdfCorpusParams(corpus=within))
        requests = [
            models.QueryRequest(query=dense.tolist(), using=DENSE, **shared),
            models.QueryRequest(query=_sparse(keywords), using=KEYWORDS, params=rarity, **shared),
        ]
        async with self._outages():
            responses = await self._client.query_batch_points(self._name, requests)
        first, second = ([Match.of(point) for point in response.points] for response in responses)
        return first, second

    async def drop(self, entries: Collection[str]) -> None:
        """From the collections of earlier embedders too, so that a removal leaves no vector behind."""
        if entries:
            async with self._outages():
                for name in await self._collections():
                    await self._client.delete(name, models.FilterSelector(filter=_within(entries)), wait=True)

    async def compact(self) -> None:
        """The server does this by itself."""

    async def discard_unused(self) -> None:
        async with self._outages():
            for name in await self._collections():
                if name != self._name:
                    await self._client.delete_collection(name)

    async def close(self) -> None:
        await self._client.close()

    async def _collections(self) -> list[str]:
        library = self._name.rpartition("-")[0]
        found = (await self._client.get_collections()).collections
        return [each.name for each in found if each.name.rpartition("-")[0] == library]

    async def _prepare(self) -> None:
        if self._prepared:
            return
        await self._check_version()
        if not await self._client.collection_exists(self._name):
            try:
                await self._create()
            except UnexpectedResponse:
                # Another process may have been quicker.
                if not await self._client.collection_exists(self._name):
                    raise
        await self._client.create_payload_index(self._name, ENTRY, models.PayloadSchemaType.KEYWORD, wait=True)
        self._prepared = True

    async def _check_version(self) -> None:
        version = (await self._client.info()).version
        if tuple(int(part) for part in version.split(".")[:2] if part.isdecimal()) < OLDEST_SERVER:
            oldest = ".".join(map(str, OLDEST_SERVER))
            raise Unavailable(f"The search index (Qdrant) is at version {version}. Upgrade it to {oldest} or later.")

    async def _create(self) -> None:
        size = await asyncio.to_thread(self._dimensions)
        await self._client.create_collection(
            self._name,
            vectors_config={DENSE: models.VectorParams(size=size, distance=models.Distance.DOT)},
            sparse_vectors_config={KEYWORDS: models.SparseVectorParams(modifier=models.Modifier.IDF)},
            shard_number=self._options.qdrant_shards,
            replication_factor=self._options.qdrant_replicas,
        )

    @asynccontextmanager
    async def _outages(self) -> AsyncIterator[None]:
        try:
            yield
        except (ApiException, QdrantException, OSError) as error:
            self._prepared = False
            status = getattr(error, "status_code", None)
            log.warning("Qdrant failed: %s, status %s", type(error).__name__, status)
            raise Unavailable(REFUSED if status in (401, 403) else DOWN) from error


def _within(entries: Collection[str]) -> models.Filter:
    return models.Filter(must=[models.FieldCondition(key=ENTRY, match=models.MatchAny(any=list(entries)))])


def _sparse(keywords: SparseVector) -> models.SparseVector:
    return models.SparseVector(indices=keywords.indices, values=keywords.values)


def _server_point(point: Point) -> models.PointStruct:
    vectors: dict[str, Any] = {KEYWORDS: _sparse(point.keywords)}
    if point.dense is not None:
        vectors[DENSE] = point.dense.tolist()
    return models.PointStruct(id=point.id, vector=vectors, payload=point.payload)
