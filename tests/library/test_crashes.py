"""A real process is killed at each step of an upload, and the next one finishes the job."""

import asyncio
import multiprocessing
import signal

import pytest

from bot.settings import Settings
from bot.wiring import open_services
from ingestion.worker import CRASHED, MAX_ATTEMPTS
from tests.support.crashing import STEPS, die_after, take_uploads
from tests.support.uploads import found, statuses, upload

# Each process is forked from one that has done the imports.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["tests.support.crashing", "ctranslate2", "qdrant_edge"])


@pytest.fixture
async def settings(embedder, tmp_path):
    """Of a library that has an old version, and an acknowledged upload of a new one. No lease ends during a test."""
    settings = {"data_dir": tmp_path / "data", "lease_seconds": 3600}
    async with open_services(Settings(**settings), embedder) as services:
        await upload(services, 20)
        await services.jobs.add("F2", "uploads", "file", {"days": 25})
    return settings


async def crash(step, settings):
    process = PROCESSES.Process(target=die_after, args=(step, settings))
    process.start()
    await asyncio.to_thread(process.join)
    assert process.exitcode == -signal.SIGKILL


@pytest.mark.parametrize("step", STEPS)
async def test_an_upload_survives_a_kill(step, settings, start):
    await crash(step, settings)
    services = await start(**settings)
    assert await found(services) == f"Staff get {25 if step == 'committed' else 20} days of annual leave."

    (receipt,) = await take_uploads(services)
    await services.upkeep.catch_up()
    assert receipt.outcome == "replaced" and receipt.changes
    assert await statuses(services) == {"leave.md": ["replaced", "live"]}
    assert await found(services) == "Staff get 25 days of annual leave."
    assert set(await services.library.indexer.index.counts()) == {receipt.previous.id, receipt.version.id}


async def test_a_job_that_keeps_killing_its_process_is_given_up(settings, start):
    for _ in range(MAX_ATTEMPTS):
        await crash("claimed", settings)
    services = await start(**settings)

    assert await take_uploads(services) == [CRASHED]
    assert "20 days" in await found(services)
