"""What a version holds: the file, the parsed document, its chunks and their vectors."""

from __future__ import annotations

import asyncio
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from cachetools import LRUCache
from sqlalchemy import bindparam, delete, insert, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from rag.documents import Chunk, Document
from rag.encoders.base import Vectors
from rag.library.database import Database
from rag.library.schema import chunks, contents, embeddings
from rag.library.view import Content, Version

Embeddings = dict[bytes, Vectors]
"""By the digest of the text embedded."""

DIGEST_BYTES = 16
# Parsed, a document takes about five times this much memory.
CACHED_JSON_BYTES = 40 * 1024 * 1024
# No document counts for more, or one long table would push out everything else on each use.
LARGEST_SHARE = 24 * 1024 * 1024
STORED_FLOAT = np.dtype("<f2")
INSERT_BATCH = 500

# The pairs alone would do, but SQLite uses its index only for the two plain lists.
_SOME_CHUNKS = select(chunks).where(
    tuple_(chunks.c.version_id, chunks.c.number).in_(bindparam("pairs")),
    chunks.c.version_id.in_(bindparam("ids")),
    chunks.c.number.in_(bindparam("numbers")),
)


@dataclass(frozen=True)
class Packed:
    """A reading in its stored form. Packing is slow for a long table, so it is done before the transaction."""

    document: bytes
    chunks: list[str]

    @classmethod
    def of(cls, document: Document, passages: Sequence[Chunk]) -> Packed:
        return cls(zlib.compress(document.model_dump_json().encode(), 1), [each.model_dump_json() for each in passages])


@dataclass(frozen=True)
class Reading:
    document: Document
    chunks: list[Chunk]
    json_bytes: int


class Contents:
    """It authorises nothing: only the view and the pipeline call it. A missing version raises KeyError."""

    def __init__(self, database: Database, embedder: str) -> None:
        self._database = database
        self._embedder = embedder
        self._recent = LRUCache[str, Reading](CACHED_JSON_BYTES, lambda each: min(each.json_bytes, LARGEST_SHARE))
        self._loading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def content(self, version: Version) -> Content:
        async with self._loading[version.id]:
            if version.id not in self._recent:
                bodies = await self._bodies(version.id)
                # Read last: if the version goes between the two reads, this one says so.
                packed = await self._blob("document", version.id)
                self._recent[version.id] = await asyncio.to_thread(_unpack, packed, bodies)
            reading = self._recent[version.id]
        return Content(version, reading.document, reading.chunks)

    async def all_chunks(self, version_id: str) -> list[Chunk]:
        bodies = await self._bodies(version_id)
        return await asyncio.to_thread(lambda: [Chunk.model_validate_json(body) for body in bodies])

    async def some_chunks(self, wanted: Collection[tuple[str, int]]) -> dict[tuple[str, int], Chunk]:
        """By version and number. Those of a version that has just been removed are left out."""
        found = {}
        missing = []
        for version_id, number in wanted:
            if version_id in self._recent:
                found[version_id, number] = self._recent[version_id].chunks[number]
            else:
                missing.append((version_id, number))
        if missing:
            version_ids, numbers = (list(set(column)) for column in zip(*missing, strict=True))
            async with self._database.read() as connection:
                rows = await connection.execute(
                    _SOME_CHUNKS, {"pairs": missing, "ids": version_ids, "numbers": numbers}
                )
            found |= {(version_id, number): Chunk.model_validate_json(body) for version_id, number, body in rows}
        return found

    async def original(self, version_id: str) -> bytes:
        return await self._blob("original", version_id)

    async def embeddings(self, version_id: str) -> Embeddings:
        """Empty if the embedder now in use has not seen this version."""
        query = select(embeddings).where(embeddings.c.version_id == version_id, embeddings.c.embedder == self._embedder)
        async with self._database.read() as connection:
            row = (await connection.execute(query)).first()
        if row is None or not row.digests:
            return {}
        digests = [row.digests[start : start + DIGEST_BYTES] for start in range(0, len(row.digests), DIGEST_BYTES)]
        vectors = np.frombuffer(row.vectors, STORED_FLOAT).reshape(len(digests), -1).astype(np.float32)
        return dict(zip(digests, vectors, strict=True))

    async def store(self, connection: AsyncConnection, version_id: str, original: bytes, packed: Packed) -> None:
        for table in (contents, chunks):
            await connection.execute(delete(table).where(table.c.version_id == version_id))
        row = {"version_id": version_id, "original": original, "document": packed.document}
        await connection.execute(insert(contents), row)
        rows = [{"version_id": version_id, "number": n, "body": body} for n, body in enumerate(packed.chunks)]
        for start in range(0, len(rows), INSERT_BATCH):
            await connection.execute(insert(chunks), rows[start : start + INSERT_BATCH])

    async def store_embeddings(self, connection: AsyncConnection, version_id: str, vectors: Embeddings) -> None:
        key = {"version_id": version_id, "embedder": self._embedder}
        values = {"digests": b"".join(vectors), "vectors": np.array(list(vectors.values()), STORED_FLOAT).tobytes()}
        upsert = self._database.insert(embeddings).on_conflict_do_update(index_elements=list(key), set_=values)
        await connection.execute(upsert.values(key | values))

    def forget_all_but(self, version_ids: Collection[str]) -> None:
        for version_id in [key for key in self._recent if key not in version_ids]:
            del self._recent[version_id]

    async def _bodies(self, version_id: str) -> list[str]:
        query = select(chunks.c.body).where(chunks.c.version_id == version_id).order_by(chunks.c.number)
        async with self._database.read() as connection:
            return list(await connection.scalars(query))

    async def _blob(self, column: str, version_id: str) -> bytes:
        async with self._database.read() as connection:
            blob = await connection.scalar(select(contents.c[column]).where(contents.c.version_id == version_id))
        if blob is None:
            raise KeyError(version_id)
        return bytes(blob)


def text_digest(chunk: Chunk) -> bytes:
    return blake2b(chunk.search_text.encode(errors="replace"), digest_size=DIGEST_BYTES).digest()


def _unpack(document: bytes, bodies: list[str]) -> Reading:
    text = zlib.decompress(document)
    passages = [Chunk.model_validate_json(body) for body in bodies]
    return Reading(Document.model_validate_json(text), passages, len(text) + sum(map(len, bodies)))
