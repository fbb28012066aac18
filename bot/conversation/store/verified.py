"""Owners' answers, saved to be given again."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import delete, insert, select

from bot.conversation.store.schema import verified_answers, verified_sources
from rag.library.database import Database
from rag.library.records import Visibility


@dataclass(frozen=True)
class VerifiedAnswer:
    id: str
    question: str
    text: str
    verifier: str
    """A name."""
    place: str
    """Where the question was asked: the answer has the audience of a document uploaded there."""
    visibility: Visibility
    published: bool
    """An owner saved it for everyone although its place is not public."""
    created_at: datetime
    sources: frozenset[str]
    """It holds only while all these versions are live, and only for those who may see them."""


class VerifiedAnswers:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def put(self, answer: VerifiedAnswer) -> None:
        row = asdict(answer)
        links = [{"verified_id": answer.id, "version_id": version} for version in row.pop("sources")]
        async with self._database.write() as connection:
            await connection.execute(delete(verified_answers).where(verified_answers.c.id == answer.id))
            await connection.execute(insert(verified_answers), row)
            if links:
                await connection.execute(insert(verified_sources), links)

    async def remove(self, answer_id: str) -> None:
        async with self._database.write() as connection:
            await connection.execute(delete(verified_answers).where(verified_answers.c.id == answer_id))

    async def all(self) -> list[VerifiedAnswer]:
        """Newest first."""
        # One statement, so that an answer is never seen without the sources that limit it.
        query = select(verified_answers, verified_sources.c.version_id).outerjoin(verified_sources)
        async with self._database.read() as connection:
            rows = (await connection.execute(query.order_by(verified_answers.c.created_at.desc()))).all()
        sources = defaultdict(set)
        for *columns, version_id in rows:
            sources[tuple(columns)].add(version_id)
        names = verified_answers.columns.keys()
        return [
            VerifiedAnswer(**dict(zip(names, columns, strict=True)), sources=frozenset(found - {None}))
            for columns, found in sources.items()
        ]

    async def get(self, answer_id: str) -> VerifiedAnswer | None:
        return next((answer for answer in await self.all() if answer.id == answer_id), None)
