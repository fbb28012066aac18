"""How the bot has done: what was asked, answered and voted on, and what it failed. Nothing here names an asker."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, false, func, or_, select

from bot.conversation.store.schema import turn_sources, turns, votes
from rag.library.database import Database
from rag.library.records import Visibility, now
from rag.library.schema import versions

Kind = Literal["unanswered", "down-voted"]


@dataclass(frozen=True)
class Totals:
    asked: int
    """Without those that were asked back, since the choice that follows is counted."""
    answered: int
    helpful: int
    unhelpful: int


@dataclass(frozen=True)
class Miss:
    """One asking that had no answer, or whose answer was voted down."""

    kind: Kind
    turn_id: str
    question: str
    asked_at: datetime
    place: str
    visibility: Visibility
    hidden: bool
    documents: frozenset[str]
    """The ids of those that its answer drew on."""
    reasons: tuple[str, ...]


async def totals(database: Database, since: datetime, until: datetime | None = None) -> Totals:
    asked = select(turns.c.status, func.count()).where(_between(since, until), turns.c.correction == false())
    voted = select(votes.c.helpful, func.count()).join(turns).where(_between(since, until))
    async with database.read() as connection:
        statuses = Counter(dict((await connection.execute(asked.group_by(turns.c.status))).all()))
        thumbs = Counter(dict((await connection.execute(voted.group_by(votes.c.helpful))).all()))
    return Totals(statuses.total() - statuses["clarify"], statuses["answered"], thumbs[True], thumbs[False])


async def misses(database: Database, since: datetime, until: datetime | None = None) -> list[Miss]:
    """Newest first."""
    down = select(votes.c.turn_id, votes.c.reason).where(votes.c.helpful == false())
    voted_down = turns.c.id.in_(down.with_only_columns(votes.c.turn_id))
    unanswered = (turns.c.status == "not_found") & (turns.c.correction == false())
    asking = [turns.c[name] for name in ("id", "status", "question", "created_at", "place", "visibility", "hidden")]
    query = select(*asking, versions.c.document_id).select_from(turns.outerjoin(turn_sources).outerjoin(versions))
    query = query.where(_between(since, until), or_(unanswered, voted_down)).order_by(turns.c.created_at.desc())
    documents, reasons = defaultdict(set), defaultdict(list)
    async with database.read() as connection:
        rows = (await connection.execute(query)).all()
        for turn_id, reason in await connection.execute(down.where(votes.c.reason.is_not(None))):
            reasons[turn_id].append(reason)
    for row in rows:
        documents[row.id].add(row.document_id)
    return [
        Miss(
            "unanswered" if row.status == "not_found" else "down-voted",
            row.id,
            row.question,
            row.created_at,
            row.place,
            row.visibility,
            row.hidden,
            frozenset(documents[row.id] - {None}),
            tuple(reasons[row.id]),
        )
        for row in {row.id: row for row in rows}.values()
    ]


def _between(since: datetime, until: datetime | None) -> ColumnElement[bool]:
    return turns.c.created_at.between(since, until or now())
