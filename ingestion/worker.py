"""Runs one lane's jobs, each at least once, whatever crashes."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from ingestion.chores import cancel_all
from ingestion.jobs import Job, Jobs, Lane
from rag.errors import PolicybotError, Unavailable
from rag.library.records import now

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
POLL_SECONDS = 0.25
RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 30.0
RECOVER_SECONDS = 2.0
DRAIN_SECONDS = 20.0
# Past this, not even the news that a job failed is worth sending.
ABANDON_AFTER = timedelta(days=1)
CRASHED = "Something went wrong each time that I tried this, so I have given up. The bot's log has the details."

Result = TypeVar("Result")
Settlement = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Pace:
    concurrency: int
    patience: float
    """Seconds of outage after which a job is given up."""


PACES: dict[Lane, Pace] = {
    "questions": Pace(concurrency=8, patience=15),
    "uploads": Pace(concurrency=2, patience=600),
    "removals": Pace(concurrency=1, patience=86400),
    "background": Pace(concurrency=1, patience=3600),
    "rebuilds": Pace(concurrency=1, patience=86400),
    "syncs": Pace(concurrency=1, patience=86400),
}


class Later(Exception):
    """Raised by a handler to run its job again after a wait, which takes no slot and counts as no attempt."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Worker:
    """Calls `handle` for each job, and by what it raises:

    - `Unavailable`: tries again, for as long as the lane's patience lasts;
    - any other `PolicybotError`: gives up at once;
    - anything else, or the process dies: tries `MAX_ATTEMPTS` times.

    `give_up` gets a reason that is fit to show. It too is tried again while it raises `Unavailable`.
    """

    def __init__(
        self,
        jobs: Jobs,
        lane: Lane,
        handle: Callable[[Job], Awaitable[None]],
        give_up: Callable[[Job, str], Awaitable[None]],
        pace: Pace | None = None,
    ) -> None:
        self._jobs = jobs
        self._lane = lane
        self._handle = handle
        self._give_up = give_up
        self._pace = pace or PACES[lane]
        self._running: dict[asyncio.Task[None], Job] = {}
        self._wake = jobs.arrivals[lane]
        self._heartbeat_seconds = jobs.lease.total_seconds() / 3
        self._take_over_from = 0.0
        self._recover_at = 0.0
        self._catalog_down = False

    async def run(self, stop: asyncio.Event) -> None:
        """Work until `stop` is set. Running jobs then get `DRAIN_SECONDS` to finish, and the rest are put back."""
        heartbeat = asyncio.create_task(self._keep_leases())
        self._allow_renewals()
        try:
            while not stop.is_set():
                self._wake.clear()
                await self._take_jobs()
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._wake.wait()
            if self._running:
                await asyncio.wait(self._running, timeout=DRAIN_SECONDS)
        finally:
            await self._put_back(heartbeat)

    async def run_until_idle(self) -> None:
        """Work until the lane holds no job, not even a delayed one."""
        stop = asyncio.Event()
        async with asyncio.TaskGroup() as group:
            group.create_task(self.run(stop))
            while (await self._jobs.depths())[self._lane]:  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS / 10)
            stop.set()
            self._wake.set()

    def _allow_renewals(self) -> None:
        """No one could renew a lease while the catalog was down, so give the living time to do so."""
        self._take_over_from = time.monotonic() + 2 * self._heartbeat_seconds

    async def _take_jobs(self) -> None:
        moment = time.monotonic()
        if len(self._running) >= self._pace.concurrency:
            return
        try:
            if moment >= self._recover_at:
                await self._jobs.recover()
                self._recover_at = moment + RECOVER_SECONDS
            claimed = await self._jobs.claim(
                self._lane,
                self._pace.concurrency - len(self._running),
                take_over=moment >= self._take_over_from,
                # A lease of our own may have ended while its job still runs.
                but=[job.key for job in self._running.values()],
            )
        except (Unavailable, OSError) as error:
            if not self._catalog_down:
                log.warning("Cannot take %s: %s", self._lane, error)
            self._catalog_down = True
            self._allow_renewals()
            return
        self._catalog_down = False
        for job in claimed:
            task = asyncio.create_task(self._work(job))
            self._running[task] = job
            task.add_done_callback(self._vacate)

    def _vacate(self, task: asyncio.Task[None]) -> None:
        job = self._running.pop(task)
        self._wake.set()
        if not task.cancelled() and task.exception():
            log.error("Job %s could not be settled", job.key, exc_info=task.exception())

    async def _work(self, job: Job) -> None:
        settle = await self._attempt(job)
        # Hold on to the job until its outcome is stored, or it would be done a second time.
        while True:
            try:
                return await settle()
            except Unavailable:
                await asyncio.sleep(RETRY_SECONDS)

    async def _attempt(self, job: Job) -> Settlement:
        if job.attempts > MAX_ATTEMPTS:
            return await self._abandon(job, CRASHED)
        try:
            await self._handle(job)
        except Later as later:
            return partial(self._jobs.release, job, later.seconds)
        except Unavailable as error:
            log.warning("Job %s is held up: %s", job.key, error)
            if job.blocked_since and (now() - job.blocked_since).total_seconds() >= self._pace.patience:
                return await self._abandon(job, str(error))
            return self._after_outage(job)
        except PolicybotError as error:
            return await self._abandon(job, str(error))
        except Exception:
            log.exception("Job %s failed on attempt %d", job.key, job.attempts)
            if job.attempts >= MAX_ATTEMPTS:
                return await self._abandon(job, CRASHED)
            return partial(self._jobs.release, job, RETRY_SECONDS * job.attempts, failed=True)
        return partial(self._jobs.finish, job)

    def _after_outage(self, job: Job) -> Settlement:
        since = job.blocked_since or now()
        delay = min(max(RETRY_SECONDS, (now() - since).total_seconds() / 2), LONGEST_RETRY_SECONDS)
        return partial(self._jobs.release, job, delay, blocked_since=since)

    async def _abandon(self, job: Job, reason: str) -> Settlement:
        log.warning("Giving up job %s", job.key)
        try:
            await self._give_up(job, reason)
        except Unavailable:
            if now() - job.created_at < ABANDON_AFTER:
                return self._after_outage(job)
        except Exception:
            log.exception("Could not report that job %s was given up", job.key)
        return partial(self._jobs.finish, job)

    async def _keep_leases(self) -> None:
        while True:
            await asyncio.sleep(self._heartbeat_seconds)
            if not (running := dict(self._running)):
                continue
            try:
                held = await self._jobs.renew([job.key for job in running.values()])
            except Unavailable:
                self._allow_renewals()
                continue
            for task, job in running.items():
                if job.key not in held:
                    task.cancel()

    async def _put_back(self, heartbeat: asyncio.Task[None]) -> None:
        running = dict(self._running)
        await cancel_all([heartbeat, *running])
        with suppress(Unavailable):
            for job in running.values():
                await self._jobs.release(job, 0)


async def leased(jobs: Jobs, job: Job, work: Coroutine[Any, Any, Result]) -> Result:
    """Do a seized job's work here, for as long as its lease holds, and then free its key."""
    task = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=jobs.lease.total_seconds() / 3))[0]:
            if not await jobs.renew([job.key]):
                raise Unavailable("It was cancelled, or another process took it over.")
        return task.result()
    finally:
        await cancel_all([task])
        with suppress(Unavailable):
            await jobs.discard(job)
