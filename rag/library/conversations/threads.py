"""The threads that the bot was called into, and whether it is still the one being spoken to there."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select

from rag.library.conversations.schema import threads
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

    async def get(self, place: str, thread: str) -> Thread | None:
        async with self._database.read() as connection:
            rows = await connection.execute(select(threads).where(threads.c.place == place, threads.c.thread == thread))
        row = rows.first()
        return Thread(row.asker, row.attention) if row else None

    async def put(self, place: str, thread: str, state: Thread) -> None:
        values = {"asker": state.asker, "attention": state.attention, "created_at": now()}
        insert = self._database.insert(threads).values(place=place, thread=thread, **values)
        async with self._database.write() as connection:
            await connection.execute(insert.on_conflict_do_update(index_elements=["place", "thread"], set_=values))
