"""The words that owners have explained, on each platform."""

from __future__ import annotations

from collections.abc import Mapping

from sqlalchemy import delete, insert, select

from bot.conversation.store.schema import glossary
from rag.library.database import Database


class Glossary:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def words(self, platform: str | None) -> list[tuple[str, str]]:
        """With no platform, those of all."""
        query = select(glossary.c.word, glossary.c.meaning)
        async with self._database.read() as connection:
            rows = await connection.execute(query.where(glossary.c.platform == platform) if platform else query)
        return sorted({(row.word, row.meaning) for row in rows})

    async def replace(self, platform: str, meanings: Mapping[str, str]) -> None:
        rows = [{"platform": platform, "word": word, "meaning": meaning} for word, meaning in meanings.items()]
        async with self._database.write() as connection:
            await connection.execute(delete(glossary).filter_by(platform=platform))
            if rows:
                await connection.execute(insert(glossary), rows)
