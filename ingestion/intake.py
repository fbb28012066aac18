"""How an upload becomes a version. The checks run once before the slow work, and again in the transaction."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, and_, delete, exists, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from rag.documents import Document
from rag.errors import Refusal
from rag.library.catalog import Catalog, new_id, storable
from rag.library.contents import Contents, Embeddings, Packed
from rag.library.library import mark_renewed, note_place
from rag.library.records import Upload, now, platform_of
from rag.library.removal import document_removal, file_removal, source_removal
from rag.library.schema import documents, embeddings, failures, files, removals, versions
from rag.library.snapshot import Lineage, Snapshot, Stored

# A source knows nothing of its channel, so whatever chat has said of that stands.
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Draft:
    """A file that has been read and embedded."""

    version_id: str
    digest: str
    parser: int
    document: Document
    packed: Packed
    vectors: Embeddings

    @property
    def columns(self) -> dict[str, Any]:
        return {
            "id": self.version_id,
            "title": storable(self.document.title),
            "effective": self.document.effective,
            "pages": self.document.pages,
            "chunks": len(self.packed.chunks),
            "parser": self.parser,
        }


def named(place: str, identity: str) -> ColumnElement[bool]:
    return and_(documents.c.place == place, documents.c.identity == identity)


def having(version: ColumnElement[bool]) -> ColumnElement[bool]:
    """Picks the documents that have such a version, with all their others."""
    return documents.c.id.in_(select(versions.c.document_id).where(version).correlate(None))


def find_twin(lineage: Lineage | None, upload: Upload, digest: str) -> Stored | None:
    """The version that this upload would only repeat. Raises `Refusal` if its uploader may not replace the document."""
    if lineage is None:
        return None
    delivered_before = [stored for stored in lineage.versions if upload.file_id in stored.file_ids]
    pending = [stored for stored in lineage.versions[-1:] if stored.state == "pending" and upload.needs_approval]
    for stored in (*delivered_before, *lineage.accepted[-1:], *pending):
        if stored.digest == digest:
            return stored
    if not upload.by_owner and upload.uploader != lineage.uploader:
        raise Refusal(
            "Someone else uploaded a document of this name here, and only they or an owner can replace it. "
            "If yours is another document, give it another name."
        )
    return None


class Intake:
    def __init__(self, catalog: Catalog, contents: Contents) -> None:
        self._catalog = catalog
        self._contents = contents

    async def about(self, which: ColumnElement[bool]) -> Snapshot:
        """Enough to tell how some documents stand, without the cost of a whole snapshot after each change."""
        async with self._catalog.database.read() as connection:
            some = await self._catalog.within(connection, which)
            has_heir = any(lineage.superseded_by for lineage in some.lineages.values())
            is_heir = await connection.scalar(select(exists().where(documents.c.superseded_by.in_(some.lineages))))
        return await self._catalog.snapshot() if has_heir or is_heir else some

    async def is_cancelled(self, upload: Upload) -> bool:
        async with self._catalog.database.read() as connection:
            return await _is_cancelled(connection, upload)

    async def commit(self, upload: Upload, digest: str, draft: Draft | None = None) -> str | None:
        """The id of the upload's version: the draft's, or that of its twin.

        None if the upload was cancelled, or if it came without a draft and its twin has gone.
        """
        async with self._catalog.change() as connection:
            if await _is_cancelled(connection, upload):
                return None
            which = (upload.place, upload.identity)
            lineage = (await self._catalog.within(connection, named(*which))).find(*which)
            known_at = LONG_AGO if upload.source else upload.received_at
            await note_place(self._catalog, connection, upload.place, upload.visibility, known_at)
            if lineage and (twin := find_twin(lineage, upload, digest)):
                version_id = twin.id
                if upload.by_owner or upload.uploader == lineage.uploader:
                    await _move_up(connection, twin, upload)
            elif draft:
                version_id = draft.version_id
                await self._add(connection, lineage, upload, draft)
            else:
                return None
            if upload.file_id:
                copy = {"version_id": version_id, "file_id": upload.file_id, "link": upload.link}
                await connection.execute(self._catalog.database.insert(files).on_conflict_do_nothing(), copy)
            await connection.execute(
                delete(failures).where(failures.c.place == upload.place, failures.c.name == upload.name)
            )
            return version_id

    async def replace_reading(self, stored: Stored, original: bytes, draft: Draft) -> None:
        """Swap in a newer parser's reading. The version takes the draft's id, since caches go by id."""
        async with self._catalog.change() as connection:
            if (await connection.execute(update(versions).filter_by(id=stored.id).values(draft.columns))).rowcount:
                await connection.execute(delete(embeddings).filter_by(version_id=draft.version_id))
                await self._contents.store(connection, draft.version_id, original, draft.packed)
                if draft.vectors:
                    await self._contents.store_embeddings(connection, draft.version_id, draft.vectors)

    async def confirm_reading(self, stored: Stored, parser: int, vectors: Embeddings | None) -> None:
        """Keep a version's reading under this parser's name, and with new vectors if there are any."""
        async with self._catalog.change() as connection:
            found = (await connection.execute(update(versions).filter_by(id=stored.id).values(parser=parser))).rowcount
            if found and vectors is not None:
                await self._contents.store_embeddings(connection, stored.id, vectors)
                await connection.execute(
                    update(documents).filter_by(id=stored.version.document_id).values(changed_at=now())
                )

    async def _add(self, connection: AsyncConnection, lineage: Lineage | None, upload: Upload, draft: Draft) -> None:
        document_id = lineage.id if lineage else new_id()
        if lineage is None:
            row = {"id": document_id, "place": upload.place, "identity": upload.identity, "uploader": upload.uploader}
            origin = {"source": upload.source, "link": upload.link} if upload.source else {}
            await connection.execute(insert(documents).values(**row, **origin, published=False, changed_at=now()))
        elif not upload.needs_approval:
            await mark_renewed(connection, document_id)
        await connection.execute(
            insert(versions).values(
                **draft.columns,
                document_id=document_id,
                state="pending" if upload.needs_approval else "accepted",
                name=upload.name,
                uploader=upload.uploader,
                uploaded_at=upload.uploaded_at,
                received_at=upload.received_at,
                digest=draft.digest,
            )
        )
        await self._contents.store(connection, draft.version_id, upload.data, draft.packed)
        await self._contents.store_embeddings(connection, draft.version_id, draft.vectors)


async def _move_up(connection: AsyncConnection, twin: Stored, upload: Upload) -> None:
    """The same bytes again outrank a different upload from in between that is still being read."""
    if upload.uploaded_at > twin.version.uploaded_at and upload.file_id not in twin.file_ids:
        times = {"uploaded_at": upload.uploaded_at, "received_at": upload.received_at}
        await connection.execute(update(versions).filter_by(id=twin.id).values(times))


async def _is_cancelled(connection: AsyncConnection, upload: Upload) -> bool:
    keys = [document_removal(upload.place, upload.identity)]
    if upload.file_id:
        keys += [file_removal(scope, upload.file_id) for scope in (upload.place, platform_of(upload.place))]
    if upload.source:
        keys.append(source_removal(upload.source))
    removed = exists().where(removals.c.key.in_(keys), removals.c.removed_at >= upload.received_at)
    return bool(await connection.scalar(select(removed)))
