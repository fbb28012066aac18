"""Forgetting: what was drawn from a removed version, and what is older than it may be kept."""

from __future__ import annotations

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.conversation.store import schema
from ingestion.jobs import KEEP_FINISHED
from rag.library.database import Database
from rag.library.records import now


async def purge_versions(connection: AsyncConnection, version_ids: Collection[str]) -> None:
    """Delete the stored answers that used these versions. It must run before the versions' own rows go."""
    for answers, answer_id in (
        (schema.turns, schema.turn_sources.c.turn_id),
        (schema.verified_answers, schema.verified_sources.c.verified_id),
    ):
        used = select(answer_id).where(answer_id.table.c.version_id.in_(version_ids))
        await connection.execute(delete(answers).where(answers.c.id.in_(used)))


async def purge_old(database: Database, retention: timedelta) -> None:
    """Verified answers stay: they are part of the library."""
    ages = (
        (schema.turns, retention),
        (schema.threads, retention),
        (schema.referrals, retention),
        (schema.replies, KEEP_FINISHED),
        (schema.unshared_files, KEEP_FINISHED),
    )
    async with database.write() as connection:
        for table, age in ages:
            await connection.execute(delete(table).where(table.c.created_at < now() - age))
    await database.scrub()
