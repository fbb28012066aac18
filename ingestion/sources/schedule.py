"""When each source is synced, and by which process: one leased job a source, whoever asks for it."""

from __future__ import annotations

import asyncio
import logging
import time
from contextlib import suppress
from datetime import timedelta

from ingestion.chores import repeat, run_until
from ingestion.jobs import Job, Jobs
from ingestion.pipeline import Pipeline
from ingestion.sources.base import SourceError
from ingestion.sources.options import SourceOptions
from ingestion.sources.records import Source
from ingestion.sources.store import SourceGone, Sources
from ingestion.sources.syncing import Outcome, Sync, Watcher
from ingestion.worker import Worker, leased
from rag.library.records import now
from rag.metrics import SOURCE_FAILING, SOURCE_SUCCESS

log = logging.getLogger(__name__)

KIND = "sync"
LOOK_SECONDS = 15.0
WAIT_SECONDS = 0.25
# Before each file. Not for ever, or a busy bot would never learn that its answers are out of date.
GIVE_WAY_SECONDS = 10.0


class Syncer:
    def __init__(self, sources: Sources, pipeline: Pipeline, jobs: Jobs, options: SourceOptions) -> None:
        self._sources, self._pipeline, self._jobs, self._options = sources, pipeline, jobs, options

    async def run(self, stop: asyncio.Event) -> None:
        """Every long-running process runs this. A sync is cut short at `stop`, since it can go on anywhere."""
        working = [self.worker().run(asyncio.Event())] if self._options.sync_minutes else []
        await run_until(stop, repeat(self.look, LOOK_SECONDS), *working)

    def worker(self) -> Worker:
        return Worker(self._jobs, "syncs", self._handle, self._give_up)

    async def look(self) -> None:
        """Queue the syncs that are due, and set the metrics."""
        sources = await self._sources.all()
        for gauge in (SOURCE_SUCCESS, SOURCE_FAILING):
            gauge.clear()
        for source in sources:
            succeeded = source.succeeded_at.timestamp() if source.succeeded_at else 0
            SOURCE_SUCCESS.labels(source.id, source.kind).set(succeeded)
            SOURCE_FAILING.labels(source.id, source.kind, source.cause).set(bool(source.cause))
        for source in filter(self._is_due, sources):
            await self._jobs.add(_job_key(source), "syncs", KIND, {"source": source.id})

    async def sync(self, source: Source, watcher: Watcher | None = None, *, full: bool = False) -> Outcome:
        """Here and now, after any other process's sync of it. Raises `SourceGone` or `Unavailable`."""
        watcher = watcher or Watcher()
        while (job := await self._jobs.seize(_job_key(source), "syncs", KIND, {"source": source.id})) is None:
            watcher.waiting()
            await asyncio.sleep(WAIT_SECONDS)
        return await leased(self._jobs, job, self._sync(source.id, watcher, full=full))

    async def cancel(self, source: Source) -> None:
        """Whichever process is syncing it stops within its lease."""
        await self._jobs.forget(_job_key(source))

    async def _sync(self, source_id: str, watcher: Watcher, *, full: bool = False) -> Outcome:
        source = await self._sources.get(source_id)
        if source and source.leaving:
            await self._sources.remove(source)
        if source is None or source.leaving:
            raise SourceGone
        started = time.monotonic()
        sync = Sync(source, self._sources, self._pipeline, self._options, watcher, self._give_way)
        outcome = await sync.run(full=full)
        seconds = round(time.monotonic() - started, 3)
        facts = {"source": source.id, "cause": outcome.source.cause, "fetched": outcome.fetched, "seconds": seconds}
        if outcome.source.error:
            log.warning("A sync failed; `policybot sources list` says why", extra=facts)
        else:
            log.info("Synced a source", extra=facts)
        return outcome

    def _is_due(self, source: Source) -> bool:
        every = timedelta(minutes=self._options.sync_minutes)
        return bool(every) and (source.leaving or source.tried_at is None or now() - source.tried_at >= every)

    async def _handle(self, job: Job) -> None:
        source = await self._sources.get(job.payload["source"])
        # Another process may have synced it between the look and the job.
        if source and self._is_due(source):
            with suppress(SourceGone):
                await self._sync(source.id, Watcher())
        await self._jobs.discard(job)

    async def _give_up(self, job: Job, reason: str) -> None:
        if source := await self._sources.get(job.payload["source"]):
            with suppress(SourceGone):
                await self._sources.finish(source, SourceError("unexpected", reason))
        await self._jobs.discard(job)

    async def _give_way(self) -> None:
        deadline = time.monotonic() + GIVE_WAY_SECONDS
        while (await self._jobs.depths())["questions"] and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(WAIT_SECONDS)


def _job_key(source: Source) -> str:
    return f"{KIND}:{source.id}"
