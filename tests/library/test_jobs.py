"""The queue's contract, on SQLite and PostgreSQL, and the worker's."""

import asyncio
from collections import Counter
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest
from sqlalchemy import event, select

from ingestion import worker
from ingestion.jobs import LANES, Busy
from ingestion.worker import CRASHED, MAX_ATTEMPTS, Later, Pace, Worker
from rag.errors import Refusal, Unavailable
from rag.library import schema
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def hasty(monkeypatch):
    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(worker, "POLL_SECONDS", 0.05)


class Handler:
    """Raises each of `faults` in turn, then succeeds."""

    def __init__(self, *faults):
        self.faults = list(faults)
        self.tries = []
        self.reasons = []

    async def handle(self, job):
        self.tries.append(job.key)
        if self.faults:
            raise self.faults.pop(0)

    async def give_up(self, job, reason):
        self.reasons.append(reason)

    def on(self, jobs, pace=None):
        return Worker(jobs, "questions", self.handle, self.give_up, pace)


@asynccontextmanager
async def working(*workers):
    stop = asyncio.Event()
    async with asyncio.TaskGroup() as group:
        for each in workers:
            group.create_task(each.run(stop))
        yield
        stop.set()


async def test_a_key_is_taken_once_and_its_payload_is_erased(services):
    jobs = services.jobs
    added = await asyncio.gather(*(jobs.add("m1", "questions", "message", {"text": "hi\0\udce9"}) for _ in range(5)))
    assert sorted(added) == [False] * 4 + [True]
    assert await jobs.claim("uploads", 5) == []
    (job,) = await jobs.claim("questions", 5)
    assert job.payload == {"text": "hi\0\udce9"} and await jobs.unfinished(["m1", "m2"]) == {"m1"}

    await jobs.finish(job)
    assert not await jobs.add("m1", "questions", "message", {})
    assert await jobs.unfinished(["m1"]) == set()
    async with services.database.read() as connection:
        assert await connection.scalar(select(schema.jobs.c.payload)) is None


async def test_a_full_lane_says_so_and_holds_up_no_other(start, catalog):
    jobs = (await start(queue_limit=1, **catalog)).jobs
    await jobs.add("a", "uploads", "file", {})
    with pytest.raises(Busy, match="too many uploads"):
        await jobs.add("b", "uploads", "file", {})

    assert not await jobs.add("a", "uploads", "file", {})
    assert await jobs.add("q", "questions", "message", {}, delay=60)
    assert await jobs.claim("questions", 1) == []
    assert await jobs.depths() == dict.fromkeys(LANES, 0) | {"questions": 1, "uploads": 1}


async def test_workers_share_the_jobs_and_do_each_once(start, catalog):
    queues = [(await start(**catalog)).jobs for _ in range(3)]
    for number in range(40):
        await queues[0].add(str(number), "questions", "message", {})
    handler = Handler()
    await asyncio.gather(*(handler.on(jobs).run_until_idle() for jobs in queues))

    assert Counter(handler.tries) == Counter(map(str, range(40)))


async def test_a_job_moves_on_when_its_lease_ends_and_the_old_holder_loses_it(start, catalog):
    silent, other = [(await start(**catalog)).jobs for _ in range(2)]
    await silent.add("a", "questions", "message", {"step": 1})
    silent.lease = timedelta(0)
    (job,) = await silent.claim("questions", 1)

    assert await other.claim("questions", 1, take_over=False) == []
    assert [(each.attempts, each.payload) for each in await other.claim("questions", 1)] == [(2, {"step": 1})]
    assert await silent.renew(["a"]) == set()
    await silent.finish(job)
    assert await other.unfinished(["a"]) == {"a"}


async def test_a_dead_neighbours_jobs_are_freed_at_once_and_a_living_ones_are_not(start, catalog):
    first, second = [(await start(**catalog)).jobs for _ in range(2)]
    await first.add("a", "questions", "message", {})
    await first.claim("questions", 1)
    await second.recover()
    assert await second.claim("questions", 1) == []

    first.close()
    await second.recover()
    assert len(await second.claim("questions", 1, take_over=False)) == 1


@pytest.mark.parametrize(
    ("faults", "tries", "reasons"),
    [
        ([Later(0)] * 5 + [Unavailable("down")] * 5, 11, []),
        ([ValueError()] * 2, 3, []),
        ([ValueError()] * 9, MAX_ATTEMPTS, [CRASHED]),
        ([Refusal("It is empty.")], 1, ["It is empty."]),
    ],
)
async def test_what_a_handler_raises_decides_what_happens_next(start, faults, tries, reasons):
    jobs, handler = (await start()).jobs, Handler(*faults)
    await jobs.add("a", "questions", "message", {})
    await handler.on(jobs).run_until_idle()

    assert (len(handler.tries), handler.reasons) == (tries, reasons)


async def test_a_long_outage_is_reported_even_if_the_first_report_fails(start):
    jobs, handler, reports = (await start()).jobs, Handler(*[Unavailable("The index is down.")] * 99), []

    async def report(job, reason):
        reports.append(reason)
        if len(reports) == 1:
            raise Unavailable("Slack is down.")

    await jobs.add("a", "questions", "message", {})
    await Worker(jobs, "questions", handler.handle, report, Pace(1, patience=0)).run_until_idle()

    assert reports == ["The index is down."] * 2


async def test_a_heartbeat_keeps_a_long_job_and_forgetting_it_cancels_it(start):
    one, other = [(await start(lease_seconds=1.5)).jobs for _ in range(2)]
    events = []

    async def endless(job):
        events.append("started")
        try:
            await asyncio.Event().wait()
        finally:
            events.append("cancelled")

    await one.add("a", "questions", "message", {})
    async with working(*(Worker(jobs, "questions", endless, Handler().give_up) for jobs in (one, other))):
        await asyncio.sleep(2.5)
        assert events == ["started"]
        await one.forget("a")
        await until(lambda: "cancelled" in events)


async def test_stopping_lets_short_jobs_finish_and_puts_long_ones_back(start, monkeypatch):
    monkeypatch.setattr(worker, "DRAIN_SECONDS", 1)
    jobs, started = (await start()).jobs, []

    async def nap(job):
        started.append(job.key)
        await asyncio.sleep(job.payload["seconds"])

    for key, seconds in (("short", 0.2), ("long", 60)):
        await jobs.add(key, "questions", "message", {"seconds": seconds})
    async with working(Worker(jobs, "questions", nap, Handler().give_up)):
        await until(lambda: len(started) == 2)

    assert [(job.key, job.attempts) for job in await jobs.claim("questions", 2)] == [("long", 1)]


async def test_a_burst_is_stored_in_one_transaction_up_to_the_limit_whatever_else_is_in_it(start, catalog):
    services, commits = await start(queue_limit=150, **catalog), []
    event.listen(services.database.engine.sync_engine, "commit", commits.append)
    offers = [("bad\0", {}), ("bad", {"set": {1}}), *((str(number // 2), {}) for number in range(400))]
    results = await asyncio.gather(
        *(services.jobs.add(key, "questions", "message", payload) for key, payload in offers), return_exceptions=True
    )

    kinds = Counter(result if isinstance(result, bool) else type(result) for result in results)
    assert kinds == {True: 150, False: 150, Busy: 100, ValueError: 1, TypeError: 1}
    assert len(commits) == 1
