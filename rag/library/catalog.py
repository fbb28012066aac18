"""The truth about the library: reads of it as a snapshot, and changes to it one at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from rag.library.database import Database, require_space
from rag.library.schema import library
from rag.library.snapshot import Snapshot, load_lineages


def new_id() -> str:
    return uuid4().hex[:16]


def digest_of(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]


def storable(text: str) -> str:
    """Without what a database refuses: NUL, and the stray surrogates of a file name in an unknown encoding."""
    return text.replace("\0", "").encode(errors="backslashreplace").decode()


class Catalog:
    def __init__(self, database: Database, embedder: str) -> None:
        self.database = database
        self.embedder = embedder
        self._snapshot = Snapshot("", {})
        self._loading = asyncio.Lock()

    async def identity(self) -> str:
        async with self.database.read() as connection:
            return str(await connection.scalar(select(library.c.id)))

    async def check(self) -> None:
        """Raises `Unavailable` unless the catalog can be read, and has room to be written."""
        await self.identity()
        if self.database.is_sqlite:
            require_space(Path(self.database.engine.url.database or "").parent)
        # A process that is not ready gets no events, so nothing else would find that writing works again.
        if self.database.write_failed:
            async with self.change():
                pass

    async def snapshot(self) -> Snapshot:
        """Current as of this call, whichever process last changed the library. One small query if none has."""
        async with self.database.read() as connection:
            token = str(await connection.scalar(select(library.c.token)))
            if token != self._snapshot.token:
                async with self._loading:
                    if token != self._snapshot.token:
                        self._snapshot = Snapshot(token, await load_lineages(connection, self.embedder))
            return self._snapshot

    @asynccontextmanager
    async def change(self) -> AsyncIterator[AsyncConnection]:
        """A transaction in which no other process changes the library."""
        async with self.database.write() as connection:
            await connection.execute(update(library).values(token=new_id()))
            yield connection

    async def within(self, connection: AsyncConnection, which: ColumnElement[bool] | None = None) -> Snapshot:
        """The documents as a transaction sees them."""
        return Snapshot("", await load_lineages(connection, self.embedder, which))
