"""What people have said of themselves. It is kept until they clear it."""

from __future__ import annotations

from sqlalchemy import delete, select

from bot.conversation.store.schema import profiles
from rag.answers import Profile
from rag.library.database import Database


class Profiles:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, person: str) -> Profile:
        async with self._database.read() as connection:
            row = (await connection.execute(select(profiles).filter_by(person=person))).first()
        return Profile(office=row.office, country=row.country, employment=row.employment) if row else Profile()

    async def update(self, person: str, facts: dict[str, str]) -> None:
        """Facts that are not named stay as they are, and an empty one is forgotten."""
        entry = self._database.insert(profiles).values(person=person, **Profile().model_dump() | facts)
        async with self._database.write() as connection:
            await connection.execute(entry.on_conflict_do_update(index_elements=["person"], set_=facts))
            await connection.execute(delete(profiles).filter_by(person=person, **Profile().model_dump()))
