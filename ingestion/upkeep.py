"""Work that nobody asks for: following other processes' changes, and redoing what an older release left."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import nullcontext
from datetime import date, timedelta

from sqlalchemy import delete

from ingestion.chores import repeat, run_until
from ingestion.intake import having
from ingestion.jobs import Job, Jobs
from ingestion.pipeline import Pipeline, quietly
from ingestion.reading import PARSER_VERSION
from ingestion.worker import Worker
from rag.cache import Cache
from rag.errors import Refusal
from rag.library import schema
from rag.library.indexer import version_of
from rag.library.library import Library
from rag.library.records import OPERATOR, now
from rag.library.snapshot import Snapshot, Stored

log = logging.getLogger(__name__)

FOLLOW_SECONDS = 2.0
AUDIT_SECONDS = 60.0
PRUNE_SECONDS = 3600.0
KEEP_FAILURES = timedelta(days=30)
KEEP_REMOVALS = timedelta(days=7)
# How long vectors that nobody should need are kept, for questions and uploads still under way.
GRACE = timedelta(minutes=10)

Report = Callable[[str, int, int], None]
"""Told the name of the document at hand, how many are done, and how many there are."""


class Upkeep:
    def __init__(self, library: Library, pipeline: Pipeline, jobs: Jobs, cache: Cache) -> None:
        self._library = library
        self._pipeline = pipeline
        self._jobs = jobs
        self._cache = cache
        self._token = ""
        self._version_ids: set[str] = set()
        self._strays: dict[str, float] = {}

    async def run(self, stop: asyncio.Event) -> None:
        """Every long-running process runs this until `stop` is set."""
        await run_until(
            stop,
            repeat(self._jobs.depths, FOLLOW_SECONDS),
            repeat(self._follow, FOLLOW_SECONDS),
            repeat(self._audit, AUDIT_SECONDS),
            repeat(self._prune, PRUNE_SECONDS),
            # A rebuild can take hours and nobody waits for it, so it is cut short, not drained.
            Worker(self._jobs, "rebuilds", self._rebuild_job, self._rebuild_failed).run(asyncio.Event()),
        )

    async def catch_up(self) -> None:
        """Bring the index in line with the catalog."""
        indexer = self._library.indexer
        entries = await indexer.published_entries()
        snapshot = await self._library.catalog.snapshot()
        if self._version_ids - snapshot.stored.keys():
            await self._cache.clear()
            self._library.contents.forget_all_but(snapshot.stored)
        self._version_ids = set(snapshot.stored)
        await indexer.cover(in_use(snapshot, date.today()))
        await self._sweep(entries, snapshot, date.today())
        self._token = snapshot.token

    async def stale(self) -> list[Stored]:
        return _stale_in(await self._library.catalog.snapshot())

    async def refresh(self, progress: Report | None = None) -> int:
        """Rebuild the stale versions here and now, and say how many there were."""
        stale = await self.stale()
        await _each(stale, lambda stored: self._rebuild(stored, reread=stored.parser < PARSER_VERSION), progress)
        return len(stale)

    async def reindex(self, *, reread: bool, progress: Report | None = None) -> int:
        """Write every version in use to the index again. Each stays searchable throughout."""
        indexer = self._library.indexer

        async def redo(stored: Stored) -> None:
            if reread or stored.parser < PARSER_VERSION or not stored.embedded:
                await self._rebuild(stored, reread=reread or stored.parser < PARSER_VERSION)
            if current := (await self._library.catalog.snapshot()).stored.get(stored.id):
                await indexer.refill(current)

        versions = in_use(await self._library.catalog.snapshot(), date.today())
        await _each(versions, redo, progress)
        await self.catch_up()
        await indexer.index.compact()
        return len(versions)

    async def _sweep(self, entries: Collection[str], snapshot: Snapshot, today: date) -> None:
        """Drop those of the entries that are removed, long replaced, or left by an upload that failed."""
        wanted = {stored.entry for stored in in_use(snapshot, today)}
        strays = [entry for entry in entries if version_of(entry) not in snapshot.stored]
        self._strays = {entry: self._strays.get(entry, time.monotonic()) for entry in strays}
        # On a shared index, a stray may be another process's upload, about to be published.
        wait = GRACE.total_seconds() if self._library.indexer.index.shared else 0
        unwanted = [entry for entry in strays if time.monotonic() - self._strays[entry] >= wait]
        for entry in set(entries) - wanted - set(strays):
            lineage = snapshot.lineages[snapshot.stored[version_of(entry)].version.document_id]
            if now() - lineage.changed_at > GRACE:
                unwanted.append(entry)
        await self._library.indexer.drop(unwanted)

    async def _rebuild(self, stored: Stored, *, reread: bool) -> None:
        library, pipeline = self._library, self._pipeline
        try:
            reading = await library.contents.content(stored.version)
            original = await library.contents.original(stored.id)
        except KeyError:
            return
        document, chunks = reading.document, reading.chunks
        if reread:
            try:
                document, chunks = await pipeline.read(original, stored.version.name, quietly)
            except Refusal:
                log.warning("Version %s can no longer be read, so its earlier reading is kept", stored.id)
        is_searched = any(each.id == stored.id for each in in_use(await self._about(stored.id), date.today()))
        if document == reading.document and chunks == reading.chunks:
            vectors = await pipeline.embed(chunks, None, quietly) if is_searched and not stored.embedded else None
            await pipeline.intake.confirm_reading(stored, PARSER_VERSION, vectors)
            return
        vectors = await pipeline.embed(chunks, stored, quietly) if is_searched else {}
        draft = await pipeline.draft(stored.digest, document, chunks, vectors)
        async with library.indexer.ahead(draft.version_id, chunks, vectors) if is_searched else nullcontext():
            await pipeline.intake.replace_reading(stored, original, draft)

    async def _about(self, version_id: str) -> Snapshot:
        return await self._pipeline.intake.about(having(schema.versions.c.id == version_id))

    async def _follow(self) -> None:
        if (await self._library.catalog.snapshot()).token != self._token:
            await self.catch_up()

    async def _audit(self) -> None:
        """Notice what no change to the catalog announces: a lost index, a new day, stale versions."""
        await self.catch_up()
        for stored in await self.stale():
            # As jobs, rebuilds are shared out among the processes, and each is done once.
            key = f"rebuild:{stored.id}:{PARSER_VERSION}:{self._library.catalog.embedder}"
            await self._jobs.add(key, "rebuilds", "rebuild", {"version_id": stored.id})

    async def _prune(self) -> None:
        await self._jobs.prune()
        failures, removals = schema.failures, schema.removals
        async with self._library.catalog.database.write() as connection:
            await connection.execute(delete(failures).where(failures.c.failed_at < now() - KEEP_FAILURES))
            await connection.execute(delete(removals).where(removals.c.removed_at < now() - KEEP_REMOVALS))

    async def _rebuild_job(self, job: Job) -> None:
        for stored in _stale_in(await self._about(job.payload["version_id"])):
            if stored.id == job.payload["version_id"]:
                await self._rebuild(stored, reread=stored.parser < PARSER_VERSION)
        # A process that still runs the old release finds nothing to do, and must not use up the key.
        await self._jobs.forget(job.key)

    async def _rebuild_failed(self, job: Job, reason: str) -> None:
        log.error("Version %s could not be rebuilt; run `policybot reindex`. %s", job.payload["version_id"], reason)


def in_use(snapshot: Snapshot, today: date) -> list[Stored]:
    """The versions that are live or soon will be, anywhere in the world."""
    yesterday = today - timedelta(days=1)
    return [each for each in snapshot.stored.values() if snapshot.status(each, yesterday) in ("live", "scheduled")]


def _stale_in(snapshot: Snapshot) -> list[Stored]:
    """The versions in use that an older parser read, or that lack this embedder's vectors.

    After them come those that they replaced: beside an older parser's reading, everything would seem to have changed.
    """
    used = in_use(snapshot, date.today())
    replaced = filter(None, (snapshot.previous(each, OPERATOR) for each in used))
    stale = [each for each in used if each.parser < PARSER_VERSION or not each.embedded]
    return list(
        {each.id: each for each in [*stale, *(old for old in replaced if old.parser < PARSER_VERSION)]}.values()
    )


async def _each(versions: list[Stored], work: Callable[[Stored], Awaitable[None]], progress: Report | None) -> None:
    for done, stored in enumerate(versions):
        if progress:
            progress(stored.version.name, done, len(versions))
        await work(stored)
