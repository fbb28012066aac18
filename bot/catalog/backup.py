"""A backup is a SQLite catalog in one file, whichever database it came from. The index is refilled from it."""

from __future__ import annotations

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from pathlib import Path

from sqlalchemy import ColumnElement, LargeBinary, Table, delete, func, inspect, or_, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.catalog.migrations import migrate, stored_revision
from rag.errors import PolicybotError
from rag.library.catalog import new_id
from rag.library.database import Damaged, Database, sqlite_url
from rag.library.records import now
from rag.library.schema import documents, jobs, library, metadata
from rag.text.phrases import counted

ROWS_AT_ONCE = 1000
OWNER_ONLY = 0o600
STILL_OWED = timedelta(hours=6)


async def back_up(source: Database, path: Path) -> int:
    """Copy the catalog as of one moment, while it is in use, and say how many documents it holds."""
    async with _scratch_file(path.parent) as scratch:
        if await asyncio.to_thread(path.exists):
            raise PolicybotError(f"{path} already exists. Choose a new name for the backup.")
        async with _opened(scratch) as target:
            await migrate(target)
            async with _frozen(source) as reader, target.write() as writer:
                count = await _copy(reader, target, writer)
            await target.scrub()
        scratch.chmod(OWNER_ONLY)
        scratch.replace(path)
    return count


async def restore(path: Path, target: Database, scratch_folder: Path, *, replace: bool) -> int:
    """All or nothing, and says how many documents there now are. The backup itself is not changed."""
    async with _opened_backup(path, scratch_folder) as source, _frozen(source) as reader, target.write() as writer:
        await writer.execute(update(library).values(token=new_id()))
        if not replace and (held := await _documents(writer)):
            raise PolicybotError(
                f"The library already holds {counted(held, 'document')}. Add --replace to discard all that is in it."
            )
        count = await _copy(reader, target, writer)
    await target.scrub()
    return count


async def set_aside_if_damaged(catalog: Path, backup: Path) -> Path | None:
    """Make way for a restore, once the backup is known to be sound. Says where the damaged catalog is kept."""
    if not await asyncio.to_thread(catalog.exists):
        return None
    async with _opened(catalog) as database:
        if await _is_sound(database):
            return None
    async with _opened_backup(backup, catalog.parent):
        kept = catalog.with_name(f"{catalog.name}.damaged-{now():%Y%m%d-%H%M%S}")
    try:
        # The log first: left beside a new catalog, it would be played into that.
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                await asyncio.to_thread(Path(f"{catalog}{suffix}").rename, f"{kept}{suffix}")
    except OSError as error:
        raise PolicybotError(f"The damaged {catalog} cannot be moved aside: {error.strerror}.") from error
    return kept


async def _copy(reader: AsyncConnection, target: Database, writer: AsyncConnection) -> int:
    # Other packages add their tables to the metadata. A copy that lacked one would look sound.
    # The SQLite side is asked, since a PostgreSQL database may hold other programs' tables too.
    needed = await (writer if target.is_sqlite else reader).run_sync(lambda sync: inspect(sync).get_table_names())
    if unknown := set(needed) - {*metadata.tables, "alembic_version"}:
        raise RuntimeError(f"the schema of {sorted(unknown)} has not been imported")
    # The target keeps its own identity, so that it never shares an index with the library that was backed up.
    tables = [table for table in metadata.sorted_tables if table is not library]
    for table in reversed(tables):
        # Jobs that the target has acknowledged are still owed their replies.
        if table is not jobs:
            await writer.execute(delete(table))
    for table in tables:
        has_files = any(isinstance(column.type, LargeBinary) for column in table.columns)
        query = select(table).where(_worth_copying(table)).execution_options(yield_per=1 if has_files else ROWS_AT_ONCE)
        async with reader.stream(query) as rows:
            async for batch in rows.mappings().partitions():
                await writer.execute(target.insert(table).on_conflict_do_nothing(), [dict(row) for row in batch])
    return await _documents(writer)


def _worth_copying(table: Table) -> ColumnElement[bool]:
    """Open jobs move with a library, but those of an old backup have long been done."""
    return or_(jobs.c.done, jobs.c.created_at > now() - STILL_OWED) if table is jobs else true()


async def _documents(connection: AsyncConnection) -> int:
    return await connection.scalar(select(func.count()).select_from(documents)) or 0


async def _is_sound(database: Database) -> bool:
    try:
        async with database.read() as connection:
            return (await connection.exec_driver_sql("PRAGMA quick_check")).scalar() == "ok"
    except Damaged:
        return False


async def _is_ours(database: Database) -> bool:
    async with database.read() as connection:
        return await connection.run_sync(stored_revision) is not None


@asynccontextmanager
async def _opened_backup(path: Path, scratch_folder: Path) -> AsyncIterator[Database]:
    """A copy of it, checked and brought up to this release's schema."""
    async with _scratch_file(scratch_folder) as scratch:
        await asyncio.to_thread(_copy_file, path, scratch)
        async with _opened(scratch) as source:
            if not (await _is_sound(source) and await _is_ours(source)):
                raise PolicybotError(f"{path} is not a policybot backup, or is damaged.")
            await migrate(source)
            yield source


def _copy_file(path: Path, scratch: Path) -> None:
    try:
        shutil.copyfile(path, scratch)
        # A catalog that was not closed cleanly has its last changes in a log beside it.
        if (log := Path(f"{path}-wal")).exists():
            shutil.copyfile(log, f"{scratch}-wal")
    except OSError as error:
        raise PolicybotError(f"{path} cannot be copied: {error.strerror}.") from error


@asynccontextmanager
async def _scratch_file(folder: Path) -> AsyncIterator[Path]:
    try:
        scratch = tempfile.TemporaryDirectory(prefix=".policybot-", dir=folder)
    except OSError as error:
        raise PolicybotError(f"The folder {folder} cannot be written: {error.strerror}.") from error
    with scratch as name:
        yield Path(name, "catalog.db")


@asynccontextmanager
async def _opened(path: Path) -> AsyncIterator[Database]:
    database = Database(sqlite_url(path))
    try:
        yield database
    finally:
        await database.close()


@asynccontextmanager
async def _frozen(database: Database) -> AsyncIterator[AsyncConnection]:
    """A connection that sees one moment throughout, and holds up no writer."""
    async with database.read() as connection:
        await connection.exec_driver_sql(
            "BEGIN" if database.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
        )
        yield connection
