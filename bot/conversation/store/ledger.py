"""Small facts that every process must agree on: replies sent, files unshared, work under way, and switches."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, false, select, update

from bot.conversation.store.schema import replies, switches, unshared_files
from ingestion.jobs import Job
from rag.library.database import Database
from rag.library.records import now
from rag.library.schema import jobs

CORRECTIONS = "corrections"


@dataclass(frozen=True)
class Attempt:
    message_id: str | None
    """None if nobody knows whether the reply arrived."""


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def attempt(self, key: str) -> Attempt | None:
        async with self._database.read() as connection:
            row = (await connection.execute(select(replies.c.message_id).where(replies.c.key == key))).first()
        return Attempt(row.message_id) if row else None

    async def was_sent_before(self, key: str, moment: datetime) -> bool:
        sent = (replies.c.key == key, replies.c.message_id.is_not(None), replies.c.created_at < moment)
        async with self._database.read() as connection:
            return await connection.scalar(select(replies.c.key).where(*sent)) is not None

    async def begin_reply(self, key: str) -> None:
        entry = self._database.insert(replies).values(key=key, created_at=now())
        async with self._database.write() as connection:
            await connection.execute(entry.on_conflict_do_nothing())

    async def end_reply(self, key: str, message_id: str) -> None:
        async with self._database.write() as connection:
            await connection.execute(update(replies).where(replies.c.key == key).values(message_id=message_id))

    async def drop_attempt(self, key: str) -> None:
        async with self._database.write() as connection:
            await connection.execute(delete(replies).where(replies.c.key == key, replies.c.message_id.is_(None)))

    async def note_unshared(self, key: str) -> None:
        entry = self._database.insert(unshared_files).values(key=key, created_at=now())
        async with self._database.write() as connection:
            await connection.execute(entry.on_conflict_do_nothing())

    async def was_unshared(self, key: str) -> bool:
        async with self._database.read() as connection:
            return await connection.scalar(select(unshared_files.c.key).where(unshared_files.c.key == key)) is not None

    async def is_under_way(self, key_prefix: str, before: datetime) -> bool:
        """Whether a job with such a key, stored before that moment, is still waiting or running."""
        wanted = jobs.c.key.startswith(key_prefix, autoescape=True)
        query = select(jobs.c.key).where(jobs.c.done == false(), wanted, jobs.c.created_at <= before).limit(1)
        async with self._database.read() as connection:
            return await connection.scalar(query) is not None

    async def open_jobs(self, key_prefix: str, author: str, around: datetime, within: timedelta) -> list[Job]:
        """One person's events of about that time, which still wait or run."""
        query = select(jobs).where(
            jobs.c.done == false(),
            jobs.c.key.startswith(key_prefix, autoescape=True),
            jobs.c.created_at.between(around - within, around + within),
        )
        async with self._database.read() as connection:
            rows = await connection.execute(query)
        found = (Job(row.key, row.lane, row.kind, row.payload, row.created_at, row.attempts) for row in rows)
        return [job for job in found if job.payload.get("author") == author]

    async def corrections_on(self) -> bool:
        async with self._database.read() as connection:
            return (
                await connection.scalar(select(switches.c.enabled).where(switches.c.name == CORRECTIONS)) is not False
            )

    async def switch_corrections(self, enabled: bool) -> None:
        entry = self._database.insert(switches).values(name=CORRECTIONS, enabled=enabled)
        async with self._database.write() as connection:
            await connection.execute(entry.on_conflict_do_update(index_elements=["name"], set_={"enabled": enabled}))
