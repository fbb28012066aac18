"""Connections to the catalog, on SQLite or PostgreSQL."""

import asyncio
import logging
import shutil
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Table, event, exc
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from rag.errors import Unavailable
from rag.library.postgres import postgres_engine

log = logging.getLogger(__name__)

# The embedded index writes through memory maps, where a full disk kills the process instead of raising an error.
MIN_FREE_BYTES = 64 * 1024 * 1024
BUSY_SECONDS = 30
SCRUB_MILLISECONDS = 500
WAL_TRIES = 100
WAL_RETRY_SECONDS = 0.05
# Connection, login, unknown database, conflict, resources, shutdown, input and output, and a read-only standby.
OUTAGE_SQLSTATES = ("08", "28", "3D", "40", "53", "57", "58", "25006")
DISK_FULL_SQLSTATE = "53100"
# No privilege, and no schema that the role may use.
DENIED_SQLSTATES = ("42501", "3F000")
SQLITE_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PROTOCOL,
}
DISK_FULL = "The library's disk is full, so nothing can be stored until some space is freed."
UNREACHABLE = "The library's database cannot be used just now. Please try again shortly."
DAMAGED = (
    "The library's database is damaged, or is not a database. Restore a backup with `policybot restore FILE --replace`."
)
DENIED = "The library's database role lacks a right. It must be able to create, read and change tables in its schema."


class Damaged(Unavailable):
    """SQLite cannot read the file."""


def require_space(folder: Path, needed: int = 0) -> None:
    try:
        free = shutil.disk_usage(folder).free
    except OSError as error:
        raise Unavailable(f"The library's folder cannot be used: {error.strerror}.") from error
    if free < needed + MIN_FREE_BYTES:
        raise Unavailable(DISK_FULL)


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite+aiosqlite", database=str(path))


class Database:
    """Hands out connections, and turns an outage or a full disk into `Unavailable`. It reconnects by itself."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else postgres_engine(url)
        # SQLite's writers poll for their turn; a queue within the process is fairer and much faster.
        self._turn: AbstractAsyncContextManager[Any] = asyncio.Lock() if self.is_sqlite else nullcontext()
        self.write_failed = False
        """The last transaction met an outage, such as a full disk."""

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        """A connection on which each statement sees all that was committed before it."""
        with _outages():
            async with self.engine.connect() as connection:
                yield connection

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        """One transaction. Keep it short and never open another inside it: on SQLite, writers take turns."""
        async with self._turn:
            try:
                with _outages():
                    async with self.engine.begin() as connection:
                        if self.is_sqlite:
                            await connection.exec_driver_sql("BEGIN IMMEDIATE")
                        yield connection
            except Unavailable:
                self.write_failed = True
                raise
            self.write_failed = False

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    async def scrub(self) -> None:
        """Empty SQLite's log, which still holds the pages of deleted rows. A long reader, such as a backup, wins."""
        if self.is_sqlite:
            async with self._turn, self.read() as connection:
                # Writers are shut out for as long as this waits.
                await connection.exec_driver_sql(f"PRAGMA busy_timeout={SCRUB_MILLISECONDS}")
                try:
                    await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                finally:
                    await connection.exec_driver_sql(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")

    async def close(self) -> None:
        await self.engine.dispose()


def _sqlite_engine(url: URL) -> AsyncEngine:
    engine = create_async_engine(
        url, hide_parameters=True, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None}
    )

    @event.listens_for(engine.sync_engine, "connect")
    def configure(connection: Any, _: object) -> None:
        cursor = connection.cursor()
        for pragma in ("foreign_keys=ON", "synchronous=FULL", "secure_delete=ON"):
            cursor.execute(f"PRAGMA {pragma}")
        cursor.close()
        connection.run_async(_use_write_ahead_log)

    return engine


async def _use_write_ahead_log(connection: Any) -> None:
    """Two processes that both switch a new file do not wait for each other as writers do: one fails at once."""
    for tries_left in reversed(range(WAL_TRIES)):
        try:
            await connection.execute_fetchall("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not tries_left:
                raise
            await asyncio.sleep(WAL_RETRY_SECONDS)


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = _outage_message(error)
        if message is None:
            raise
        log.debug("The catalog is unavailable: %r", getattr(error, "orig", error))
        raise (Damaged if message == DAMAGED else Unavailable)(message) from error


def _outage_message(error: Exception) -> str | None:
    cause = getattr(error, "orig", None) or error
    code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
    state = getattr(cause, "sqlstate", None) or ""
    if code == sqlite3.SQLITE_FULL or state == DISK_FULL_SQLSTATE:
        return DISK_FULL
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DAMAGED
    if state in DENIED_SQLSTATES:
        return DENIED
    lost = isinstance(error, OSError | exc.TimeoutError | exc.InterfaceError) and not state
    if lost or code in SQLITE_OUTAGES or state.startswith(OUTAGE_SQLSTATES):
        return UNREACHABLE
    return UNREACHABLE if getattr(error, "connection_invalidated", False) else None
