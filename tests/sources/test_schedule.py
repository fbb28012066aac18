"""Which process syncs, and when."""

import asyncio

from prometheus_client import REGISTRY

from ingestion.sources import schedule
from ingestion.sources.syncing import Watcher
from tests.support.uploads import write_policies
from tests.support.waiting import until


def held_at_first_file(services, monkeypatch):
    reached, released, ingest = asyncio.Event(), asyncio.Event(), services.pipeline.ingest

    async def held(upload):
        reached.set()
        await released.wait()
        return await ingest(upload)

    monkeypatch.setattr(services.pipeline, "ingest", held)
    return reached, released


async def test_running_processes_sync_by_themselves_again_and_again(follow, folder, monkeypatch):
    monkeypatch.setattr(schedule, "LOOK_SECONDS", 0.05)
    followed, stop = await follow("folder", folder, sync_minutes=0.001), asyncio.Event()
    running = asyncio.create_task(followed.services.syncer.run(stop))
    for days in (20, 25):
        write_policies(folder, leave=days)

        async def is_live(days=days):
            return f"{days} days" in (await followed.texts()).get("leave.md", "")

        await until(is_live)
    stop.set()
    await running


async def test_a_sync_is_queued_once_and_only_when_due(follow, folder, start):
    followed, jobs = await follow("folder", folder), (await start()).jobs
    await (await start(sync_minutes=0)).syncer.look()
    assert (await jobs.depths())["syncs"] == 0

    for _ in range(2):
        await followed.services.syncer.look()
    assert (await jobs.depths())["syncs"] == 1
    await followed.services.syncer.worker().run_until_idle()
    await followed.services.syncer.look()
    assert (await jobs.depths())["syncs"] == 0 and (await followed.services.sources.all())[0].succeeded_at


async def test_one_machine_syncs_at_a_time_and_the_command_waits_its_turn(
    follow, folder, catalog, tmp_path, monkeypatch
):
    write_policies(folder, leave=20)
    one, other = [
        await follow("folder", folder, data_dir=tmp_path / name, **shared(catalog, tmp_path)) for name in "ab"
    ]
    reached, released = held_at_first_file(one.services, monkeypatch)
    await one.services.syncer.look()
    working = asyncio.create_task(one.services.syncer.worker().run_until_idle())
    await reached.wait()
    await other.services.syncer.look()
    assert await other.services.jobs.claim("syncs", 1) == []

    class Releasing(Watcher):
        waiting = released.set

    outcome = await other.sync(Releasing())
    await working
    assert outcome.fetched == 0 and list(await other.texts()) == ["leave.md"]


def shared(catalog, tmp_path):
    return catalog or {"database_url": f"sqlite:///{tmp_path}/shared.db"}


async def test_a_stop_cuts_a_sync_short_and_another_process_finishes_it(follow, folder, monkeypatch):
    write_policies(folder, leave=20)
    one, other, stop = await follow("folder", folder), await follow("folder", folder), asyncio.Event()
    reached, _ = held_at_first_file(one.services, monkeypatch)
    running = asyncio.create_task(one.services.syncer.run(stop))
    await reached.wait()
    stop.set()
    await running

    await other.services.syncer.worker().run_until_idle()
    assert list(await other.texts()) == ["leave.md"]


async def test_a_sync_gives_way_to_waiting_questions_but_not_for_ever(follow, folder, monkeypatch):
    write_policies(folder, leave=20)
    followed = await follow("folder", folder)
    jobs = followed.services.jobs
    await jobs.add("question", "questions", "message", {})
    monkeypatch.setattr(schedule, "GIVE_WAY_SECONDS", 600)
    monkeypatch.setattr(schedule, "WAIT_SECONDS", 0.01)
    looks, depths = [], jobs.depths

    async def answered_at_the_third_look():
        looks.append(await followed.texts())
        if len(looks) == 3:
            await jobs.forget("question")
        return await depths()

    monkeypatch.setattr(jobs, "depths", answered_at_the_third_look)
    assert await followed.changes() == {"leave.md": "added"} and looks == [{}] * 3

    await jobs.add("stuck", "questions", "message", {})
    monkeypatch.setattr(schedule, "GIVE_WAY_SECONDS", 0.05)
    write_policies(folder, leave=25)
    assert await followed.changes() == {"leave.md": "changed"}


async def test_the_metrics_show_the_last_success_and_the_cause_of_failure(follow, folder):
    followed = await follow("folder", folder)
    labels = {"source": followed.source.id, "kind": "folder"}
    await followed.sync()
    folder.rmdir()
    await followed.failure()
    await followed.services.syncer.look()

    succeeded = REGISTRY.get_sample_value("policybot_source_success_timestamp_seconds", labels)
    assert succeeded == followed.source.succeeded_at.timestamp()
    assert REGISTRY.get_sample_value("policybot_source_failing", labels | {"cause": "missing"}) == 1
