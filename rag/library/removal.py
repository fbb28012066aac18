"""Taking documents and files out of the catalog for good."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from datetime import date

from sqlalchemy import delete, update
from sqlalchemy.ext.asyncio import AsyncConnection

from rag.library.catalog import Catalog, digest_of
from rag.library.records import now
from rag.library.schema import documents, removals, versions
from rag.library.snapshot import Lineage, Snapshot

PurgeHook = Callable[[AsyncConnection, Collection[str]], Awaitable[None]]
"""Deletes what was derived from some versions, in the transaction that deletes them."""


def document_removal(place: str, identity: str) -> str:
    return digest_of("document", place, identity)


def file_removal(scope: str, file_id: str) -> str:
    """`scope` is a place, or a whole platform."""
    return digest_of("file", scope, file_id)


def source_removal(source: str) -> str:
    return digest_of("source", source)


async def note_removal(catalog: Catalog, connection: AsyncConnection, key: str) -> None:
    values = {"removed_at": now()}
    statement = catalog.database.insert(removals).values(key=key, **values)
    await connection.execute(statement.on_conflict_do_update(index_elements=["key"], set_=values))


async def delete_versions(
    connection: AsyncConnection,
    snapshot: Snapshot,
    lineage: Lineage,
    version_ids: Collection[str],
    hooks: Sequence[PurgeHook],
) -> None:
    """What the deleted versions had replaced stays out of use: a deletion must not revive an old policy."""
    today = date.today()
    live = snapshot.live(today).get(lineage.id)
    if live is not None and live.id in version_ids:
        replaced = [stored.id for stored in lineage.accepted[: lineage.accepted.index(live)]]
        for other in snapshot.lineages.values():
            if other.superseded_by and lineage in snapshot.successors(other):
                replaced += [stored.id for stored in other.accepted]
        await connection.execute(update(versions).where(versions.c.id.in_(replaced)).values(state="retired"))
    for hook in hooks:
        await hook(connection, version_ids)
    await connection.execute(delete(versions).where(versions.c.id.in_(version_ids)))
    if all(stored.id in version_ids for stored in lineage.versions):
        heirs = update(documents).filter_by(superseded_by=lineage.id).values(superseded_by=lineage.superseded_by)
        await connection.execute(heirs)
        await connection.execute(delete(documents).filter_by(id=lineage.id))
