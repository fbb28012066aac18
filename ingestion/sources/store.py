"""Sources, their files and their news in the catalog, and the marks that they put on documents."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import fields, replace
from datetime import timedelta
from typing import Any, TypeVar

from sqlalchemy import JSON, Row, delete, insert, literal, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from ingestion.sources.base import SourceError
from ingestion.sources.records import Known, News, Source, Standing, Summary
from ingestion.sources.schema import source_items, source_news, sources
from rag.errors import PolicybotError
from rag.library.catalog import new_id, storable
from rag.library.library import Library
from rag.library.records import now
from rag.library.removal import note_removal, source_removal
from rag.library.schema import documents, versions
from rag.library.snapshot import Lineage

Record = TypeVar("Record", Source, Known, News)

SHORT_ID = 8
KEYS_AT_ONCE = 500
KEEP_NEWS = timedelta(days=7)


class SourceGone(PolicybotError):
    def __init__(self) -> None:
        super().__init__("That source has been removed.")


class Sources:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._database = library.catalog.database

    async def add(self, source: Source) -> tuple[Source, bool]:
        """The stored source, and whether it is new. Adding one again only sets its link."""
        source = replace(source, id=new_id()[:SHORT_ID])
        same = ["kind", "location", "place"]
        upsert = self._database.insert(sources).on_conflict_do_update(
            index_elements=same, set_={"link": source.link or sources.c.link}
        )
        async with self._database.write() as connection:
            stored = _record(Source, (await connection.execute(upsert.values(vars(source)).returning(sources))).one())
        if stored.leaving:
            await self.remove(stored)
            return await self.add(source)
        return stored, stored.id == source.id

    async def all(self) -> list[Source]:
        async with self._database.read() as connection:
            rows = await connection.execute(select(sources).order_by(sources.c.added_at))
        return [_record(Source, row) for row in rows]

    async def get(self, source_id: str) -> Source | None:
        return next((source for source in await self.all() if source.id == source_id), None)

    async def remove(self, source: Source) -> int:
        """With its documents, and says how many those were. If it is cut short, the next sync finishes it."""
        async with self._library.catalog.change() as connection:
            await connection.execute(update(sources).filter_by(id=source.id).values(leaving=True))
            await note_removal(self._library.catalog, connection, source_removal(source.id))
        count = await self._library.remove_all([each.id for each in (await self.documents(source)).values()])
        async with self._database.write() as connection:
            await connection.execute(delete(sources).filter_by(id=source.id))
        await self._database.scrub()
        return count

    async def known(self, source: Source, *, memos: bool = True) -> dict[str, Known]:
        memo = source_items.c.memo if memos else literal({}, JSON).label("memo")
        query = select(*(column for column in source_items.c if column.name != "memo"), memo)
        async with self._database.read() as connection:
            rows = await connection.execute(query.where(source_items.c.source_id == source.id))
        return {row.key: _record(Known, row) for row in rows}

    async def documents(self, source: Source) -> dict[str, Lineage]:
        """By key."""
        lineages = (await self._library.catalog.snapshot()).lineages.values()
        return {source.key_of(each.identity): each for each in lineages if each.source == source.id}

    async def standing(self, source: Source) -> Standing:
        known = sorted((await self.known(source, memos=False)).values(), key=_by_name)
        present = await self.documents(source)
        left_out = {each.key: each for each in known if each.taken and each.key not in present}
        others = [each for each in known if each.key not in left_out]
        faults, held = [each for each in others if each.fault], [each for each in others if each.held]
        return Standing(source, len(present), faults, held, list(left_out.values()))

    async def save(self, source: Source, items: Sequence[Known], news: Sequence[News] = ()) -> None:
        async with self._writing(source) as connection:
            for item in items:
                upsert = self._database.insert(source_items).values(source_id=source.id, **vars(item))
                await connection.execute(
                    upsert.on_conflict_do_update(index_elements=["source_id", "key"], set_=vars(item))
                )
            if news:
                rows = [vars(each) | {"id": new_id(), "source_id": source.id, "created_at": now()} for each in news]
                await connection.execute(insert(source_news), rows)

    async def drop(self, source: Source, keys: Collection[str]) -> list[News]:
        """Forget files, and remove their documents. In that order, or a crash would make them look removed by hand."""
        if not keys:
            return []
        async with self._writing(source) as connection:
            for some in _batches(list(keys)):
                await connection.execute(
                    delete(source_items).filter_by(source_id=source.id).where(source_items.c.key.in_(some))
                )
        leaving = [lineage for key, lineage in (await self.documents(source)).items() if key in keys]
        await self._library.remove_all([lineage.id for lineage in leaving])
        return [News("removed", lineage.versions[-1].version.name) for lineage in leaving]

    async def confirm_removals(self, standing: Standing) -> int:
        """Remove the documents that a sync held back. That sync is then a success."""
        source = standing.source
        removed = await self.drop(source, {each.key for each in standing.held})
        async with self._writing(source) as connection:
            mended = {"cause": "", "error": "", "failing_since": None, "succeeded_at": sources.c.tried_at}
            await connection.execute(update(sources).filter_by(id=source.id, cause="held").values(mended))
        return len(removed)

    async def finish(self, source: Source, error: SourceError | None) -> Source:
        """Record how a sync ended, and release its news as one summary."""
        moment = now()
        outcome: dict[str, Any] = {"cause": "", "error": "", "failing_since": None, "succeeded_at": moment}
        if error:
            since = source.failing_since or moment
            outcome = {"cause": error.cause, "error": storable(str(error)), "failing_since": since}
        async with self._writing(source) as connection:
            await connection.execute(update(sources).filter_by(id=source.id).values(**outcome, tried_at=moment))
            await connection.execute(delete(source_news).where(source_news.c.created_at < moment - KEEP_NEWS))
            untold = update(source_news).filter_by(source_id=source.id, summary=None)
            await connection.execute(untold.values(summary=new_id()))
        return replace(source, **outcome, tried_at=moment)

    async def summaries(self) -> list[Summary]:
        """Oldest first."""
        query = select(source_news).where(source_news.c.summary.is_not(None)).order_by(source_news.c.created_at)
        async with self._database.read() as connection:
            rows = (await connection.execute(query)).all()
        news = defaultdict(list)
        for row in rows:
            news[row.summary, row.source_id].append(_record(News, row))
        by_id = {source.id: source for source in await self.all()} if news else {}
        return [Summary(key, by_id[source], items) for (key, source), items in news.items() if source in by_id]

    async def forget_summary(self, summary_id: str) -> None:
        async with self._database.write() as connection:
            await connection.execute(delete(source_news).filter_by(summary=summary_id))

    async def move(self, source: Source, old_key: str, new_key: str) -> None:
        """The document goes on under another key, with its history."""
        async with self._library.catalog.change() as connection:
            await connection.execute(delete(source_items).filter_by(source_id=source.id, key=old_key))
            moved = update(documents).filter_by(place=source.place, identity=source.identity_of(old_key))
            await connection.execute(moved.values(identity=source.identity_of(new_key)))

    async def relabel(self, document_id: str, version_id: str, name: str, link: str | None) -> None:
        async with self._library.catalog.change() as connection:
            await connection.execute(update(documents).filter_by(id=document_id).values(link=link))
            await connection.execute(update(versions).filter_by(id=version_id).values(name=name))

    async def warn(self, warnings: Mapping[str, str]) -> None:
        """Set what answers say of some documents, by their ids."""
        if warnings:
            async with self._library.catalog.change() as connection:
                for warning in set(warnings.values()):
                    for some in _batches([key for key, text in warnings.items() if text == warning]):
                        await connection.execute(
                            update(documents).where(documents.c.id.in_(some)).values(warning=warning)
                        )

    @asynccontextmanager
    async def _writing(self, source: Source) -> AsyncIterator[AsyncConnection]:
        async with self._database.write() as connection:
            standing = select(sources.c.id).filter_by(id=source.id, leaving=False).with_for_update()
            if await connection.scalar(standing) is None:
                raise SourceGone
            yield connection


def _record(kind: type[Record], row: Row[*tuple[Any, ...]]) -> Record:
    return kind(**{each.name: getattr(row, each.name) for each in fields(kind)})


def _by_name(item: Known) -> str:
    return (item.path or item.name).casefold()


def _batches(keys: list[str]) -> Iterator[list[str]]:
    return (keys[start : start + KEYS_AT_ONCE] for start in range(0, len(keys), KEYS_AT_ONCE))
