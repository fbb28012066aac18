"""The questions that the library failed: unanswered, or answered and voted down. Nothing here names an asker."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import false, or_, select

from bot.conversation.store.question_key import question_key
from bot.conversation.store.schema import turn_sources, turns, votes
from rag.library.database import Database
from rag.library.records import Visibility
from rag.library.schema import versions

Kind = Literal["unanswered", "down-voted"]


@dataclass(frozen=True)
class Miss:
    """One asking."""

    kind: Kind
    question: str
    asked_at: datetime
    place: str
    visibility: Visibility
    documents: frozenset[str]
    """The ids of those that its answer drew on."""


@dataclass(frozen=True)
class Gap:
    kind: Kind
    question: str
    """As it was last worded."""
    times: int
    last_asked: datetime


async def misses(database: Database, since: datetime) -> list[Miss]:
    voted_down = turns.c.id.in_(select(votes.c.turn_id).where(votes.c.helpful == false()))
    unanswered = (turns.c.status == "not_found") & (turns.c.correction == false())
    asking = (turns.c.id, turns.c.status, turns.c.question, turns.c.created_at, turns.c.place, turns.c.visibility)
    query = select(*asking, versions.c.document_id).select_from(turns.outerjoin(turn_sources).outerjoin(versions))
    async with database.read() as connection:
        rows = (await connection.execute(query.where(turns.c.created_at >= since, or_(unanswered, voted_down)))).all()
    documents = defaultdict(set)
    for row in rows:
        documents[row.id].add(row.document_id)
    return [
        Miss(
            "unanswered" if row.status == "not_found" else "down-voted",
            row.question,
            row.created_at,
            row.place,
            row.visibility,
            frozenset(documents[row.id] - {None}),
        )
        for row in {row.id: row for row in rows}.values()
    ]


def most_asked(found: Iterable[Miss]) -> list[Gap]:
    groups = defaultdict(list)
    for miss in sorted(found, key=lambda miss: miss.asked_at):
        groups[miss.kind, question_key(miss.question)].append(miss)
    gaps = [Gap(same[-1].kind, same[-1].question, len(same), same[-1].asked_at) for same in groups.values()]
    return sorted(gaps, key=lambda gap: (gap.times, gap.last_asked), reverse=True)
