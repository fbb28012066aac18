"""The library as the rest of the bot sees it. Reads take an audience; changes trust the caller to have checked."""

import logging
from collections.abc import Collection, Sequence
from datetime import date, datetime
from itertools import takewhile

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from rag.cache import Cache
from rag.encoders.base import Embedder
from rag.errors import PolicybotError, Unavailable
from rag.library.catalog import Catalog, storable
from rag.library.contents import Contents
from rag.library.database import Database
from rag.library.index.base import Index
from rag.library.indexer import Indexer
from rag.library.records import (
    LOCAL,
    Audience,
    DocumentInfo,
    Failure,
    Visibility,
    Withdrawal,
    now,
    place_key,
    platform_of,
)
from rag.library.removal import PurgeHook, delete_versions, document_removal, file_removal, note_removal
from rag.library.schema import documents, failures, files, places, versions
from rag.library.snapshot import KEYWORDS_ONLY, Lineage, Snapshot, Stored
from rag.library.view import Content, LibraryView, Version

log = logging.getLogger(__name__)

CACHED_VIEWS = 64
# In one transaction, for which every other writer to SQLite waits.
REMOVED_AT_ONCE = 50
GONE = "That document is no longer in the library."


class Library:
    """Where a call takes `today`, None means this machine's date."""

    def __init__(self, database: Database, index: Index, embedder: Embedder, cache: Cache) -> None:
        self.catalog = Catalog(database, embedder.name)
        self.contents = Contents(database, embedder.name)
        self.indexer = Indexer(index, self.contents, embedder)
        self.purge_hooks: list[PurgeHook] = []
        self._database = database
        self._cache = cache
        self._views: dict[tuple[Audience, date], LibraryView] = {}
        self._views_token = ""

    async def view(self, audience: Audience, today: date | None = None) -> LibraryView:
        snapshot = await self.catalog.snapshot()
        if snapshot.token != self._views_token or len(self._views) > CACHED_VIEWS:
            self._views, self._views_token = {}, snapshot.token
        key = (audience, today or date.today())
        if key not in self._views:
            self._views[key] = LibraryView(snapshot, *key, self.contents, self.indexer)
        return self._views[key]

    async def documents(self, audience: Audience, today: date | None = None) -> list[DocumentInfo]:
        """By name. One that is pending or replaced is among them, with no live version."""
        snapshot = await self.catalog.snapshot()
        found = [snapshot.describe(lineage, audience, today or date.today()) for lineage in snapshot.lineages.values()]
        return sorted((each for each in found if each), key=lambda each: (each.name.casefold(), each.place, each.id))

    async def document(self, audience: Audience, document_id: str, today: date | None = None) -> DocumentInfo | None:
        snapshot = await self.catalog.snapshot()
        lineage = snapshot.lineages.get(document_id)
        return snapshot.describe(lineage, audience, today or date.today()) if lineage else None

    async def content(self, audience: Audience, version_id: str) -> Content:
        """Any version in a history that the audience may see, live or not. Raises KeyError for others."""
        version = (await self.catalog.snapshot()).stored[version_id].version
        document = await self.document(audience, version.document_id)
        if document is None or all(entry.version.id != version_id for entry in document.history):
            raise KeyError(version_id)
        return await self.contents.content(version)

    async def places(self) -> dict[str, Visibility]:
        """The chat places that hold documents."""
        lineages = (await self.catalog.snapshot()).lineages.values()
        return {lineage.place: lineage.visibility for lineage in lineages if lineage.place != LOCAL}

    async def set_visibility(self, place: str, visibility: Visibility) -> None:
        async with self.catalog.change() as connection:
            await note_place(self.catalog, connection, place, visibility, now())

    async def publish(self, document_id: str, published: bool = True) -> None:
        """Make a document public whatever its place is, or take that back."""
        async with self.catalog.change() as connection:
            changed = await connection.execute(update(documents).filter_by(id=document_id).values(published=published))
            if not changed.rowcount:
                raise PolicybotError(GONE)

    async def approve(self, version_id: str) -> bool:
        """False if the version is no longer pending."""
        async with self.catalog.change() as connection:
            accept = update(versions).filter_by(id=version_id, state="pending").values(state="accepted")
            if document_id := await connection.scalar(accept.returning(versions.c.document_id)):
                await mark_renewed(connection, document_id)
        return document_id is not None

    async def reject(self, version_id: str) -> bool:
        """Purge a pending version. False if it is no longer pending."""
        async with self.catalog.change() as connection:
            snapshot = await self.catalog.within(connection)
            stored = snapshot.stored.get(version_id)
            if stored is None or stored.state != "pending":
                return False
            lineage = snapshot.lineages[stored.version.document_id]
            await delete_versions(connection, snapshot, lineage, [version_id], self.purge_hooks)
        await self._purge([version_id])
        return True

    async def supersede(self, old_document_id: str, new_document_id: str) -> None:
        """Take the old document out of use from the day that the new one is in effect."""
        async with self.catalog.change() as connection:
            snapshot = await self.catalog.within(connection)
            old, new = _lineage(snapshot, old_document_id), _lineage(snapshot, new_document_id)
            if old is new:
                raise PolicybotError("A document cannot replace itself.")
            if old in snapshot.successors(new):
                await mark_renewed(connection, new.id)
            link = {"superseded_by": new.id, "changed_at": now()}
            await connection.execute(update(documents).filter_by(id=old.id).values(link))

    async def roll_back(self, document_id: str, version_id: str) -> Version:
        """Put a version in use and retire all later ones. If another document superseded this, that is undone."""
        async with self.catalog.change() as connection:
            snapshot = await self.catalog.within(connection)
            lineage = _lineage(snapshot, document_id)
            target = _chosen(lineage, version_id)
            later = takewhile(lambda stored: stored is not target, reversed(lineage.versions))
            retired = [stored.id for stored in later if stored.state == "accepted"]
            await connection.execute(update(versions).where(versions.c.id.in_(retired)).values(state="retired"))
            await connection.execute(update(versions).filter_by(id=target.id).values(state="accepted"))
            await mark_renewed(connection, document_id)
        return target.version

    async def remove(self, document_id: str) -> bool:
        """Purge a document with all its versions, and cancel uploads of it that are under way."""
        return bool(await self.remove_all([document_id]))

    async def remove_all(self, document_ids: Sequence[str]) -> int:
        """As `remove`, and says how many were still there."""
        count = 0
        for start in range(0, len(document_ids), REMOVED_AT_ONCE):
            purged: list[str] = []
            async with self.catalog.change() as connection:
                snapshot = await self.catalog.within(connection)
                for lineage in filter(None, map(snapshot.lineages.get, document_ids[start : start + REMOVED_AT_ONCE])):
                    version_ids = [stored.id for stored in lineage.versions]
                    await note_removal(self.catalog, connection, document_removal(lineage.place, lineage.identity))
                    await delete_versions(connection, snapshot, lineage, version_ids, self.purge_hooks)
                    purged, count = purged + version_ids, count + 1
                    if lineage.superseded_by:
                        snapshot = await self.catalog.within(connection)
            if purged:
                await self._purge(purged)
        return count

    async def withdraw(self, platform: str, file_id: str, place_id: str | None = None) -> list[Withdrawal]:
        """A file was deleted, or unshared from one place: purge its version, unless another file has the same bytes."""
        scope = platform if place_id is None else place_key(platform, place_id)
        withdrawals = []
        async with self.catalog.change() as connection:
            await note_removal(self.catalog, connection, file_removal(scope, file_id))
            holders = select(versions.c.id, documents.c.place).select_from(files.join(versions).join(documents))
            for version_id, place in (await connection.execute(holders.where(files.c.file_id == file_id))).all():
                if scope in (place, platform_of(place)):
                    withdrawals += await self._withdraw_copy(connection, version_id, file_id)
        if withdrawals:
            await self._purge([each.version_id for each in withdrawals])
        return withdrawals

    async def record_failure(self, place: str, name: str, uploader: str, reason: str) -> None:
        """Kept for a month, or until a file of that name is taken there."""
        key = {"place": place, "name": storable(name)}
        values = {"uploader": uploader, "reason": storable(reason), "failed_at": now()}
        statement = self._database.insert(failures).values(key | values)
        async with self._database.write() as connection:
            await connection.execute(statement.on_conflict_do_update(index_elements=list(key), set_=values))

    async def failures(self, audience: Audience) -> list[Failure]:
        """Newest first. A place whose visibility is unknown counts as private."""
        query = select(failures, places.c.visibility).outerjoin(places, places.c.key == failures.c.place)
        async with self._database.read() as connection:
            rows = await connection.execute(query.order_by(failures.c.failed_at.desc()))
        return [
            Failure(row.name, row.place, row.uploader, row.reason, row.failed_at)
            for row in rows
            if audience.sees_all(row.place, row.visibility)
        ]

    async def check(self) -> None:
        """Raises `Unavailable` if the catalog or the index cannot be used. Its cost does not grow with them."""
        await self.catalog.check()
        await self.indexer.index.check()

    async def _withdraw_copy(self, connection: AsyncConnection, version_id: str, file_id: str) -> list[Withdrawal]:
        snapshot = await self.catalog.within(connection)
        stored = snapshot.stored[version_id]
        if len(stored.file_ids) > 1:
            await connection.execute(delete(files).filter_by(version_id=version_id, file_id=file_id))
            return []
        lineage = snapshot.lineages[stored.version.document_id]
        await delete_versions(connection, snapshot, lineage, [version_id], self.purge_hooks)
        was_live = snapshot.status(stored, date.today()) == "live"
        return [Withdrawal(lineage.id, stored.version.name, lineage.place, version_id, was_live)]

    async def _purge(self, version_ids: Collection[str]) -> None:
        """Clear the traces of deleted versions. No view can reach them any more, so a failure here is not fatal."""
        await self._cache.clear()
        try:
            self.contents.forget_all_but((await self.catalog.snapshot()).stored)
            await self._database.scrub()
            await self.indexer.drop([key + suffix for key in version_ids for suffix in ("", KEYWORDS_ONLY)])
            if not self.indexer.index.shared:
                await self.indexer.index.discard_unused()
        except Unavailable as error:
            log.warning("A removed document's vectors are left for the next sweep: %s", error)


async def note_place(
    catalog: Catalog, connection: AsyncConnection, place: str, visibility: Visibility, known_at: datetime
) -> None:
    """Older news does not overwrite newer."""
    values = {"visibility": visibility, "known_at": known_at}
    statement = catalog.database.insert(places).values(key=place, **values)
    await connection.execute(
        statement.on_conflict_do_update(index_elements=["key"], set_=values, where=places.c.known_at <= known_at)
    )


async def mark_renewed(connection: AsyncConnection, document_id: str) -> None:
    """A document that gets a new live version is in use again, even if another had superseded it."""
    await connection.execute(update(documents).filter_by(id=document_id).values(superseded_by=None, changed_at=now()))


def _lineage(snapshot: Snapshot, document_id: str) -> Lineage:
    if document_id not in snapshot.lineages:
        raise PolicybotError(GONE)
    return snapshot.lineages[document_id]


def _chosen(lineage: Lineage, version_id: str) -> Stored:
    stored = next((each for each in lineage.versions if each.id == version_id), None)
    if stored is None:
        raise PolicybotError("That version is no longer in the library.")
    if stored.state == "pending":
        raise PolicybotError("That version is still waiting for an owner's approval.")
    return stored
