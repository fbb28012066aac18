"""The answers given: the memory of follow-ups, what buttons refer to, and what corrections look through."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, delete, insert, select, update

from bot.conversation.store.schema import turn_sources, turns, votes
from rag.answers import Answer, Citation
from rag.library.database import Database
from rag.library.records import Visibility, now
from rag.library.schema import versions


@dataclass(frozen=True)
class Turn:
    id: str
    place: str
    thread: str
    """Empty outside a thread."""
    visibility: Visibility
    """Of the place, when it was asked."""
    address: dict[str, Any]
    asker: str
    hidden: bool
    """Only the asker saw the answer."""
    question: str
    """Whole in itself: a follow-up is stored as it was resolved."""
    today: date
    answer: Answer
    sources: Mapping[str, str]
    """The versions that the answer drew on, each with its document's id."""
    created_at: datetime
    nearest_document: str | None = None
    """For a question without an answer, the document that came closest."""
    correction: bool = False
    watched_from: datetime | None = None


_PLAIN_FIELDS = [field.name for field in fields(Turn) if field.name not in ("answer", "sources")]


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def put(self, turn: Turn) -> None:
        row = {name: getattr(turn, name) for name in _PLAIN_FIELDS}
        row |= {"status": turn.answer.status, "answer": turn.answer.model_dump(mode="json", exclude={"context"})}
        links = [{"turn_id": turn.id, "version_id": version, "cited_as": version} for version in turn.sources]
        upsert = self._database.insert(turns).values(row).on_conflict_do_update(index_elements=["id"], set_=row)
        async with self._database.write() as connection:
            await connection.execute(upsert)
            await connection.execute(delete(turn_sources).where(turn_sources.c.turn_id == turn.id))
            if links:
                await connection.execute(insert(turn_sources), links)

    async def get(self, turn_id: str) -> Turn | None:
        return await self._first(select(turns).where(turns.c.id == turn_id))

    async def latest(self, place: str, thread: str, asker: str, before: datetime, most: int) -> list[Turn]:
        """Newest first."""
        mine = and_(turns.c.place == place, turns.c.thread == thread, turns.c.asker == asker)
        query = select(turns).where(mine, turns.c.created_at < before).order_by(turns.c.created_at.desc())
        return await self._all(query.limit(most))

    async def forget(self, turn_id: str) -> None:
        async with self._database.write() as connection:
            await connection.execute(delete(turns).where(turns.c.id == turn_id))

    async def vote(self, turn_id: str, voter: str, helpful: bool) -> None:
        """A person's later vote replaces their earlier one."""
        vote = self._database.insert(votes).values(turn_id=turn_id, voter=voter, helpful=helpful)
        async with self._database.write() as connection:
            await connection.execute(
                vote.on_conflict_do_update(
                    index_elements=["turn_id", "voter"], set_={"helpful": helpful, "reason": None}
                )
            )

    async def explain(self, turn_id: str, voter: str, reason: str | None) -> bool:
        """False unless this person has voted that answer down."""
        theirs = update(votes).filter_by(turn_id=turn_id, voter=voter, helpful=False)
        async with self._database.write() as connection:
            return bool((await connection.execute(theirs.values(reason=reason))).rowcount)

    async def first_outdated(self, live_versions: Collection[str], since: datetime) -> Turn | None:
        """The oldest watched answer that drew on a version which is live no more."""
        async with self._database.read() as connection:
            used = select(turn_sources.c.version_id).join(turns).where(_watched(since)).distinct()
            outdated = [version for version in await connection.scalars(used) if version not in live_versions]
        if not outdated:
            return None
        found = select(turns).join(turn_sources).where(_watched(since), turn_sources.c.version_id.in_(outdated))
        return await self._first(found.order_by(turns.c.created_at, turns.c.id))

    async def watch(self, turn_id: str, start: datetime | None) -> None:
        """Look at this answer again from `start`, or never."""
        async with self._database.write() as connection:
            await connection.execute(update(turns).where(turns.c.id == turn_id).values(watched_from=start))

    async def _first(self, query: Select[Any]) -> Turn | None:
        return next(iter(await self._all(query.limit(1))), None)

    async def _all(self, query: Select[Any]) -> list[Turn]:
        used = select(turn_sources.c.cited_as, versions.c.id, versions.c.document_id).join(versions)
        found = []
        async with self._database.read() as connection:
            for row in (await connection.execute(query)).mappings().all():
                links = (await connection.execute(used.where(turn_sources.c.turn_id == row["id"]))).all()
                answer = _with_current_ids(
                    Answer.model_validate(row["answer"]), {each.cited_as: each.id for each in links}
                )
                sources = {link.id: link.document_id for link in links}
                found.append(Turn(**{name: row[name] for name in _PLAIN_FIELDS}, answer=answer, sources=sources))
        return found


def _watched(since: datetime) -> ColumnElement[bool]:
    return and_(turns.c.created_at >= since, turns.c.watched_from <= now())


def _with_current_ids(answer: Answer, current: Mapping[str, str]) -> Answer:
    def renamed(citations: list[Citation]) -> list[Citation]:
        return [
            each.model_copy(update={"version_id": current.get(each.version_id, each.version_id)}) for each in citations
        ]

    return answer.model_copy(update={"citations": renamed(answer.citations), "related": renamed(answer.related)})
