"""The threads that the bot was called into, and whether it is still the one being spoken to there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select

from bot.conversation.store.schema import threads
from ingestion.batching import Batcher
from rag.library.database import Database
from rag.library.records import now

Attention = Literal["alone", "company", "away"]
"""Since the bot was last named: only the asker has spoken; others have too; or someone addressed another person."""


@dataclass(frozen=True)
class Thread:
    asker: str
    attention: Attention


class Threads:
    def __init__(self, database: Database) -> None:
        self._database = database
        # A thread is noted before its message is acknowledged, so a burst must not take a transaction each.
        self._puts = Batcher(self._put_all)

    async def get(self, place: str, thread: str) -> Thread | None:
        async with self._database.read() as connection:
            rows = await connection.execute(select(threads).where(threads.c.place == place, threads.c.thread == thread))
        row = rows.first()
        return Thread(row.asker, row.attention) if row else None

    async def put(self, place: str, thread: str, state: Thread) -> None:
        await self._puts.submit((place, thread, state))

    async def _put_all(self, puts: Sequence[tuple[str, str, Thread]]) -> list[None]:
        latest = {(place, thread): state for place, thread, state in puts}
        rows = [
            {"place": place, "thread": thread, "asker": state.asker, "attention": state.attention, "created_at": now()}
            for (place, thread), state in sorted(latest.items())
        ]
        insert = self._database.insert(threads)
        values = {name: insert.excluded[name] for name in ("asker", "attention", "created_at")}
        upsert = insert.on_conflict_do_update(index_elements=["place", "thread"], set_=values)
        async with self._database.write() as connection:
            await connection.execute(upsert, rows)
        return [None] * len(puts)
