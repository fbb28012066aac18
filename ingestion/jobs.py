"""A queue in the catalog. A job is stored before its event is acknowledged, which deduplicates and survives a crash."""

from __future__ import annotations

import asyncio
import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, and_, delete, false, func, or_, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from ingestion.batching import Batcher
from ingestion.presence import Presence
from rag.errors import Unavailable
from rag.library.catalog import storable
from rag.library.database import Database
from rag.library.options import LibraryOptions
from rag.library.records import now
from rag.library.schema import jobs
from rag.metrics import QUEUE_DEPTH

Lane = Literal["questions", "uploads", "removals", "background", "rebuilds", "syncs"]
LANES: tuple[Lane, ...] = get_args(Lane)
# The bot's own work is never refused: nobody is there to be told to try again.
BOUNDED_LANES = ("questions", "uploads")
Admission = Literal["added", "seen", "busy"]

# Slack may deliver an event again for a day.
KEEP_FINISHED = timedelta(days=7)
_OPEN = jobs.c.done == false()


class Busy(Unavailable):
    """The lane is full, and the job was not stored."""


@dataclass(frozen=True)
class Job:
    key: str
    lane: Lane
    kind: str
    payload: dict[str, Any]
    created_at: datetime
    attempts: int
    """Tries that crashed or failed, this one included. Waiting and outages do not count."""
    blocked_since: datetime | None = None
    """When a store or service that it needs was first found to be down."""


class Jobs:
    def __init__(self, database: Database, options: LibraryOptions) -> None:
        self._database = database
        self._admissions = Batcher(self._admit)
        self._limit = options.queue_limit
        self._presence = Presence(options.data_dir / "processes")
        self.lease = timedelta(seconds=options.lease_seconds)
        self.arrivals: Mapping[Lane, asyncio.Event] = defaultdict(asyncio.Event)
        """Set when this process adds a job, so that its own workers need not wait for their next look."""

    async def add(self, key: str, lane: Lane, kind: str, payload: Mapping[str, Any], *, delay: float = 0) -> bool:
        """False if the key has been seen, even if that job is finished. Raises `Busy` or `Unavailable`."""
        # Checked here, so that one bad job cannot fail the others of its batch.
        if storable(key) != key:
            raise ValueError("a job's key must be text that a database can hold")
        job = Job(key, lane, kind, json.loads(json.dumps(dict(payload))), now(), attempts=0)
        admission = await self._admissions.submit((job, job.created_at + timedelta(seconds=delay)))
        if admission == "busy":
            raise Busy(f"I have too many {lane} waiting just now. Please try again in a few minutes.")
        if admission == "added":
            self.arrivals[lane].set()
        return admission == "added"

    async def unfinished(self, keys: Collection[str]) -> set[str]:
        """Those of the keys whose jobs are waiting or running."""
        async with self._database.read() as connection:
            return set(await connection.scalars(select(jobs.c.key).where(_OPEN, jobs.c.key.in_(keys))))

    async def forget(self, key: str) -> None:
        """Cancel a job, running or not, and let its key be used again."""
        async with self._database.write() as connection:
            await connection.execute(delete(jobs).where(jobs.c.key == key))

    async def depths(self) -> dict[Lane, int]:
        """How many jobs wait or run in each lane. Also sets the metric."""
        async with self._database.read() as connection:
            depths = await _depths(connection)
        for lane, depth in depths.items():
            QUEUE_DEPTH.labels(lane).set(depth)
        return depths

    async def claim(self, lane: Lane, limit: int, *, take_over: bool = True, but: Collection[str] = ()) -> list[Job]:
        """Lease the oldest due jobs; with `take_over`, also those whose lease has ended."""
        moment = now()
        due = select(jobs.c.key).where(_OPEN, jobs.c.lane == lane, jobs.c.due_at <= moment, jobs.c.key.not_in(but))
        due = due.where(true() if take_over else jobs.c.holder.is_(None)).order_by(jobs.c.due_at).limit(limit)
        async with self._database.read() as connection:
            if await connection.scalar(due) is None:
                return []
        lease = {"holder": self._presence.name(), "due_at": moment + self.lease, "attempts": jobs.c.attempts + 1}
        async with self._database.write() as connection:
            keys = list(await connection.scalars(due.with_for_update(skip_locked=True)))
            rows = await connection.execute(update(jobs).where(jobs.c.key.in_(keys)).values(lease).returning(jobs))
            claimed = [Job(r.key, lane, r.kind, r.payload, r.created_at, r.attempts, r.blocked_since) for r in rows]
        return sorted(claimed, key=lambda job: job.created_at)

    async def seize(self, key: str, lane: Lane, kind: str, payload: Mapping[str, Any]) -> Job | None:
        """Lease one job for this process, adding it if need be. None while it is running."""
        # Delayed, so that no worker takes it in between.
        await self.add(key, lane, kind, payload, delay=self.lease.total_seconds())
        await self.recover()
        is_free = or_(jobs.c.holder.is_(None), jobs.c.due_at <= now())
        lease = {"holder": self._presence.name(), "due_at": now() + self.lease, "attempts": 1, "done": False}
        taken = await self._update(and_(jobs.c.key == key, is_free), **lease, payload=dict(payload))
        return Job(key, lane, kind, dict(payload), now(), attempts=1) if taken else None

    async def discard(self, job: Job) -> None:
        """Finish a job so that its key can be used again."""
        async with self._database.write() as connection:
            await connection.execute(delete(jobs).where(self._held([job.key])))

    async def renew(self, keys: Collection[str]) -> set[str]:
        """Extend leases. A key missing from the result was cancelled, or another process has it now."""
        return await self._update(self._held(keys), due_at=now() + self.lease)

    async def finish(self, job: Job) -> None:
        """The key stays, to deduplicate; the payload, which may hold a person's words, goes."""
        await self._update(self._held([job.key]), done=True, payload=None, holder=None, due_at=now())

    async def release(
        self, job: Job, delay: float, *, failed: bool = False, blocked_since: datetime | None = None
    ) -> None:
        """Put a job back. The try counts only if it `failed`."""
        await self._update(
            self._held([job.key]),
            holder=None,
            due_at=now() + timedelta(seconds=delay),
            attempts=job.attempts if failed else job.attempts - 1,
            blocked_since=blocked_since,
        )

    async def recover(self) -> None:
        """Free the jobs of this machine's dead processes, without waiting for their leases to end."""
        for name in self._presence.departed():
            await self._update(and_(_OPEN, jobs.c.holder == name), holder=None, due_at=jobs.c.created_at)
            self._presence.forget(name)

    async def prune(self) -> None:
        async with self._database.write() as connection:
            await connection.execute(delete(jobs).where(jobs.c.done == true(), jobs.c.due_at < now() - KEEP_FINISHED))

    def close(self) -> None:
        self._presence.leave()

    async def _admit(self, offers: Sequence[tuple[Job, datetime]]) -> list[Admission]:
        """Each offer is a job and when it is due."""
        admissions: list[Admission] = []
        rows = {}
        async with self._database.write() as connection:
            seen = set(await connection.scalars(select(jobs.c.key).where(jobs.c.key.in_({j.key for j, _ in offers}))))
            depths = await _depths(connection)
            for job, due_at in offers:
                if job.key in seen or job.key in rows:
                    admissions.append("seen")
                elif job.lane in BOUNDED_LANES and depths[job.lane] >= self._limit:
                    admissions.append("busy")
                else:
                    admissions.append("added")
                    depths[job.lane] += 1
                    rows[job.key] = vars(job) | {"due_at": due_at, "done": False}
            # In order of key, so that two processes which store the same events cannot deadlock.
            insert = self._database.insert(jobs).on_conflict_do_nothing().returning(jobs.c.key)
            stored = set(await connection.scalars(insert, [rows[key] for key in sorted(rows)])) if rows else set()
        return [
            "seen" if admission == "added" and job.key not in stored else admission
            for (job, _), admission in zip(offers, admissions, strict=True)
        ]

    def _held(self, keys: Collection[str]) -> ColumnElement[bool]:
        return and_(jobs.c.key.in_(keys), jobs.c.holder == self._presence.name())

    async def _update(self, which: ColumnElement[bool], **values: Any) -> set[str]:
        async with self._database.write() as connection:
            return set(await connection.scalars(update(jobs).where(which).values(values).returning(jobs.c.key)))


async def _depths(connection: AsyncConnection) -> dict[Lane, int]:
    rows = await connection.execute(select(jobs.c.lane, func.count().label("depth")).where(_OPEN).group_by(jobs.c.lane))
    return dict.fromkeys(LANES, 0) | {row.lane: row.depth for row in rows}
