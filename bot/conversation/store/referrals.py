"""Questions sent to the owners, and the owners' replies."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, select

from bot.conversation.store.schema import owner_replies, referrals
from rag.library.database import Database
from rag.library.records import Visibility


@dataclass(frozen=True)
class Referral:
    turn_id: str
    owners_place: str
    owners_thread: str
    asker: str
    question: str
    address: dict[str, Any]
    """Where an owner's reply goes."""
    visibility: Visibility
    """Of that place."""
    created_at: datetime


@dataclass(frozen=True)
class OwnerReply:
    id: str
    turn_id: str
    text: str


class Referrals:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, referral: Referral) -> None:
        async with self._database.write() as connection:
            await connection.execute(self._database.insert(referrals).on_conflict_do_nothing(), asdict(referral))

    async def of_turn(self, turn_id: str) -> Referral | None:
        return await self._first(referrals.c.turn_id == turn_id)

    async def in_thread(self, place: str, thread: str) -> Referral | None:
        return await self._first(referrals.c.owners_place == place, referrals.c.owners_thread == thread)

    async def add_reply(self, reply: OwnerReply) -> None:
        async with self._database.write() as connection:
            await connection.execute(self._database.insert(owner_replies).on_conflict_do_nothing(), asdict(reply))

    async def reply(self, reply_id: str) -> OwnerReply | None:
        async with self._database.read() as connection:
            row = (await connection.execute(select(owner_replies).where(owner_replies.c.id == reply_id))).first()
        return OwnerReply(*row) if row else None

    async def _first(self, *conditions: ColumnElement[bool]) -> Referral | None:
        async with self._database.read() as connection:
            row = (await connection.execute(select(referrals).where(*conditions))).mappings().first()
        return Referral(**row) if row else None
