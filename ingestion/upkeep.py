"""Work that nobody asks for: following other processes' changes, and redoing what an older release left."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from datetime import date

from ingestion.chores import repeat, run_until
from ingestion.jobs import Job, Jobs
from ingestion.pipeline import Pipeline, quietly
from ingestion.reading import PARSER_VERSION
from ingestion.worker import Worker
from rag.cache import Cache
from rag.errors import Refusal
from rag.library import schema
from rag.library.indexer import in_use
from rag.library.library import Library
from rag.library.records import OPERATOR
from rag.library.snapshot import Snapshot, Stored, having

log = logging.getLogger(__name__)

FOLLOW_SECONDS = 2.0
AUDIT_SECONDS = 60.0
PRUNE_SECONDS = 3600.0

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
        await indexer.sweep(entries, snapshot, date.today())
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
        return await self._library.catalog.about(having(schema.versions.c.id == version_id))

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
        await self._library.prune()

    async def _rebuild_job(self, job: Job) -> None:
        for stored in _stale_in(await self._about(job.payload["version_id"])):
            if stored.id == job.payload["version_id"]:
                await self._rebuild(stored, reread=stored.parser < PARSER_VERSION)
        # A process that still runs the old release finds nothing to do, and must not use up the key.
        await self._jobs.forget(job.key)

    async def _rebuild_failed(self, job: Job, reason: str) -> None:
        log.error("Version %s could not be rebuilt; run `policybot reindex`. %s", job.payload["version_id"], reason)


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
