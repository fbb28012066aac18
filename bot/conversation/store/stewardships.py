"""Who looks after each document, and when it is to be reviewed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta
from sqlalchemy import select

from bot.conversation.store.schema import stewardships
from rag.library.database import Database
from rag.library.view import Version

# A new version this close to a review date is that review.
EARLY_REVIEW = timedelta(days=60)


@dataclass(frozen=True)
class Stewardship:
    owner: str | None = None
    """With their platform. None for the document's uploader."""
    owner_name: str | None = None
    owner_address: dict[str, Any] | None = None
    review_on: date | None = None
    review_set_at: datetime | None = None
    reminded_of: date | None = None

    def due(self, version: Version, months: int) -> date | None:
        """The date that was set, unless a later version has met it; or else so many months after the version."""
        uploaded = version.uploaded_at
        if self.review_on and self.review_set_at:
            is_met = uploaded > self.review_set_at and uploaded.date() >= self.review_on - EARLY_REVIEW
            if not is_met:
                return self.review_on
        return uploaded.date() + relativedelta(months=months) if months else None


class Stewardships:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, document_ids: Collection[str] | None = None) -> defaultdict[str, Stewardship]:
        query = select(stewardships)
        if document_ids is not None:
            query = query.where(stewardships.c.document_id.in_(document_ids))
        async with self._database.read() as connection:
            rows = await connection.execute(query)
        return defaultdict(Stewardship, {document_id: Stewardship(*rest) for document_id, *rest in rows})

    async def update(self, document_id: str, **values: object) -> None:
        entry = self._database.insert(stewardships).values(document_id=document_id, **values)
        async with self._database.write() as connection:
            await connection.execute(entry.on_conflict_do_update(index_elements=["document_id"], set_=values))
