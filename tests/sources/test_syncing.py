"""The rules of a sync, which hold for every kind of source. A folder is the simplest to show them on."""

import asyncio
import os
import shutil
from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.catalog.backup import back_up, restore
from ingestion.sources.folder import Folder
from ingestion.sources.schema import source_items, sources
from ingestion.sources.store import SourceGone
from ingestion.sources.syncing import Watcher
from rag.errors import Unavailable
from rag.library.records import MEMBER, OPERATOR, Audience, now
from tests.support.uploads import found, leave_policy, statuses, upload, write_policies

BOARD = "slack:C0BOARD00"


async def age(followed, days):
    """As if all that has failed had begun to that long ago."""
    then = now() - timedelta(days=days)
    async with followed.services.database.write() as connection:
        await connection.execute(update(sources).where(sources.c.error != "").values(failing_since=then))
        await connection.execute(update(source_items).where(source_items.c.fault != "").values(fault_at=then))


async def test_a_source_is_followed_through_additions_changes_and_removals(follow, folder, catalog):
    write_policies(folder, leave=20, uk__sick=5, uk__parental=90)
    followed = await follow("folder", folder, link="https://git.example/hr/blob/main", **catalog)
    assert await followed.changes() == dict.fromkeys(["leave.md", "uk/parental.md", "uk/sick.md"], "added")
    assert (await followed.versions())["sick.md"].link == "https://git.example/hr/blob/main/uk/sick.md"
    key = (await followed.services.library.view(MEMBER)).key

    assert await followed.changes() == {} and followed.outcome.fetched == 0
    assert (await followed.services.library.view(MEMBER)).key == key

    write_policies(folder, leave=25)
    (folder / "uk/sick.md").unlink()
    assert await followed.changes() == {"leave.md": "changed", "sick.md": "removed"}
    assert (await followed.standing()).documents == 2
    assert await statuses(followed.services) == {"leave.md": ["replaced", "live"], "parental.md": ["live"]}
    assert "25 days" in await found(followed.services) and " 5 days" not in await found(followed.services)
    assert [len(summary.news) for summary in await followed.services.sources.summaries()] == [3, 2]


async def test_other_bytes_that_read_the_same_make_no_version_and_undo_no_roll_back(follow, folder):
    followed = await follow("folder", folder)
    for days in (20, 25):
        write_policies(folder, leave=days)
        await followed.sync()
    document = await followed.document("leave.md")
    await followed.services.library.roll_back(document.id, document.history[-1].version.id)

    for data in (leave_policy(25), leave_policy(25) + b"\n\n"):
        (folder / "leave.md").write_bytes(data)
        assert await followed.changes(full=True) == {} and followed.outcome.fetched == 1
    assert await statuses(followed.services) == {"leave.md": ["live", "retired"]}

    # The source is put right, and later changed in earnest.
    (folder / "leave.md").write_bytes(leave_policy(20) + b"\n")
    assert await followed.changes() == {}
    write_policies(folder, leave=25)
    assert await followed.changes() == {"leave.md": "changed"}
    assert "25 days" in await found(followed.services)


async def test_a_moved_or_renamed_file_keeps_its_history(follow, folder):
    write_policies(folder, old__leave=20, old__sick=5)
    followed = await follow("folder", folder, link="https://files.example")
    await followed.sync()
    before = await followed.versions()
    (folder / "old").rename(folder / "new")
    (folder / "new/sick.md").rename(folder / "new/illness.md")

    assert await followed.changes() == {}
    after = await followed.versions()
    assert (after["leave.md"].id, after["illness.md"].id) == (before["leave.md"].id, before["sick.md"].id)
    assert after["illness.md"].link == "https://files.example/new/illness.md"


async def test_when_most_vanishes_the_removals_wait_for_an_owner(follow, folder, tmp_path):
    write_policies(folder, a=1, b=2, c=3)
    followed = await follow("folder", folder)
    await followed.sync()
    folder.rename(tmp_path / "unmounted")
    assert "missing" in await followed.failure()
    folder.mkdir()
    assert "held: 3 of its 3 documents" in await followed.failure() and len(followed.outcome.news) == 3
    assert "held" in await followed.failure() and followed.outcome.news == []

    shutil.copytree(tmp_path / "unmounted", folder, dirs_exist_ok=True)
    assert await followed.changes() == {} and not (await followed.standing()).held

    for name in "ab":
        (folder / f"{name}.md").unlink()
    assert "2 of its 3" in await followed.failure() and len(await followed.texts()) == 3
    assert await followed.services.sources.confirm_removals(await followed.standing()) == 2
    assert list(await followed.texts()) == ["c.md"] and not (await followed.services.sources.all())[0].error


async def test_an_only_file_that_is_replaced_by_another_is_not_held(follow, folder):
    write_policies(folder, leave_2026=20)
    followed = await follow("folder", folder)
    await followed.sync()
    (folder / "leave_2026.md").unlink()
    write_policies(folder, leave_2027=25)

    assert await followed.changes() == {"leave_2026.md": "removed", "leave_2027.md": "added"}


async def test_a_listing_that_fails_takes_what_it_found_and_removes_nothing(follow, folder, monkeypatch):
    write_policies(folder, a=1, b=2, c=3, closed__d=4)
    followed = await follow("folder", folder)
    await followed.sync()
    write_policies(folder, a=11)
    (folder / "b.md").unlink()
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("closed"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert "closed cannot be opened: Permission denied" in await followed.failure()
        await age(followed, 4)
        await followed.sync()
    assert len(await followed.texts()) == 4 and "11 days" in (await followed.texts())["a.md"]
    assert {name for name, version in (await followed.versions()).items() if version.warning} == {"b.md", "d.md"}
    assert await followed.changes() == {"b.md": "removed"}


async def test_answers_are_warned_once_a_source_has_failed_for_days(follow, folder, tmp_path):
    write_policies(folder, leave=20)
    followed = await follow("folder", folder)
    await followed.sync()
    library, succeeded_at = followed.services.library, followed.source.succeeded_at
    key = (await library.view(MEMBER)).key
    folder.rename(tmp_path / "away")
    await followed.failure()
    assert not (await followed.versions())["leave.md"].warning

    await age(followed, 4)
    await followed.failure()
    assert f"failing since {(now() - timedelta(days=4)).day} " in (await followed.versions())["leave.md"].warning
    assert (await library.view(MEMBER)).key != key and followed.source.succeeded_at == succeeded_at

    (tmp_path / "away").rename(folder)
    assert await followed.changes() == {} and (await library.view(MEMBER)).key == key


async def test_an_unreadable_file_is_told_once_and_its_old_version_answers_with_a_warning(follow, folder):
    write_policies(folder, leave=20, sick=5)
    followed = await follow("folder", folder, max_bytes=1000)
    await followed.sync()
    (folder / "leave.md").write_bytes(b"%PDF-1.7 cut short")
    (folder / "large.md").write_bytes(b"word " * 1000)
    write_policies(folder, sick=6)

    assert await followed.changes() == {"large.md": "refused", "leave.md": "refused", "sick.md": "changed"}
    assert followed.outcome.fetched == 2 and "20 days" in (await followed.texts())["leave.md"]
    assert "newer version" in (await followed.versions())["leave.md"].warning
    assert await followed.changes() == {} and followed.outcome.fetched == 0
    assert "POLICYBOT_MAX_BYTES" in (await followed.standing()).faults[0].fault

    await age(followed, 2)
    write_policies(folder, leave=20)
    followed = await follow("folder", folder)
    assert await followed.changes() == {"large.md": "added"}
    assert not (await followed.versions())["leave.md"].warning and not (await followed.standing()).faults


async def test_an_interrupted_sync_goes_on_and_has_one_summary(follow, folder):
    write_policies(folder, a=1, b=2, c=3, d=4)
    followed = await follow("folder", folder)

    class Interrupting(Watcher):
        def fetching(self, name, done, total):
            if done == 2:
                asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        await followed.sync(Interrupting())
    assert len(await followed.texts()) == 2 and await followed.services.sources.summaries() == []

    assert await followed.changes() == {"c.md": "added", "d.md": "added"} and followed.outcome.fetched == 2
    assert [len(summary.news) for summary in await followed.services.sources.summaries()] == [4]


async def test_an_outage_of_the_index_fails_the_sync_and_loses_no_file(follow, folder, monkeypatch):
    write_policies(folder, a=1, b=2)
    followed = await follow("folder", folder)

    async def down(points):
        raise Unavailable("The index is down.")

    with monkeypatch.context() as patch:
        patch.setattr(followed.services.library.indexer.index, "add", down)
        assert "The index is down" in await followed.failure()
    assert await followed.changes() == {"a.md": "added", "b.md": "added"}


async def test_a_document_removed_by_hand_stays_out_until_it_is_let_back(follow, folder):
    write_policies(folder, leave=20, salaries=77)
    followed = await follow("folder", folder)
    await followed.sync()
    await followed.services.library.remove((await followed.document("salaries.md")).id)

    (folder / "salaries.md").rename(folder / "pay.md")
    assert await followed.changes() == {}
    write_policies(folder, pay=78)
    assert await followed.changes(full=True) == {} and list(await followed.texts()) == ["leave.md"]

    await followed.services.sources.drop(followed.source, {each.key for each in (await followed.standing()).left_out})
    assert await followed.changes() == {"pay.md": "added"}


async def test_a_channels_source_is_private_until_chat_says_otherwise(follow, folder):
    write_policies(folder, bonus=77)
    followed = await follow("folder", folder, channel="C0BOARD00")
    await followed.sync()
    assert await followed.texts() == {} and await followed.texts(Audience(places=frozenset({BOARD})))

    for days, visibility in enumerate(("public", "private")):
        await followed.services.library.set_visibility(BOARD, visibility)
        write_policies(folder, bonus=days)
        await followed.sync()
        assert await followed.services.library.places() == {BOARD: visibility}


async def test_a_source_and_uploads_of_the_same_name_or_bytes_leave_each_other_alone(follow, folder):
    write_policies(folder, leave=20)
    followed = await follow("folder", folder)
    await followed.sync()
    assert (await followed.services.pipeline.ingest_path(folder / "leave.md")).outcome == "added"
    await upload(followed.services, 20)

    assert await followed.services.sources.remove(followed.source) == 1
    assert [each.source for each in await followed.services.library.documents(OPERATOR)] == [None, None]


async def test_a_source_that_is_removed_in_mid_sync_leaves_nothing(follow, folder, monkeypatch):
    write_policies(folder, a=1, b=2, c=3)
    followed = await follow("folder", folder)
    services, embed = followed.services, followed.services.pipeline.embed

    async def remove_then_embed(chunks, *arguments):
        if "2 days" in chunks[0].text:
            await services.sources.remove(followed.source)
        return await embed(chunks, *arguments)

    monkeypatch.setattr(services.pipeline, "embed", remove_then_embed)
    with pytest.raises(SourceGone):
        await followed.sync()
    assert await services.library.documents(OPERATOR) == [] == await services.sources.all()


async def test_each_limit_holds_and_removes_nothing(follow, folder):
    write_policies(folder, a=1, b=2, one__c=3, one__two__d=4)
    followed = await follow("folder", folder, sync_max_depth=1, sync_max_bytes=100)
    assert "POLICYBOT_SYNC_MAX_BYTES" in await followed.failure() and len(await followed.texts()) == 2
    assert await followed.changes() == {"one/c.md": "added"}

    followed = await follow("folder", folder, sync_max_items=1)
    assert "POLICYBOT_SYNC_MAX_ITEMS" in await followed.failure() and len(await followed.texts()) == 3


async def test_a_folder_gives_only_its_own_documents(follow, folder, tmp_path):
    write_policies(tmp_path, secret=77)
    write_policies(folder, leave=20, **{".git__config": 78, "~$leave": 79})
    (folder / "outside.md").symlink_to(tmp_path / "secret.md")
    (folder / "hidden.md").symlink_to(folder / ".git/config.md")
    (folder / "above").symlink_to(tmp_path)
    (folder / "current.md").symlink_to("leave.md")
    (folder / "build.py").write_text("print('leave')")
    os.mkfifo(folder / "pipe.md")
    (folder / os.fsdecode(b"cong\xe9.md")).write_bytes(leave_policy(30))
    followed = await follow("folder", folder, link="https://files.example")

    assert set(await followed.changes()) == {"leave.md", "current.md", "cong\\udce9.md"}
    assert await followed.changes() == {} and followed.outcome.fetched == 0


async def test_an_edit_that_keeps_the_size_and_date_is_noticed(follow, folder):
    followed = await follow("folder", folder)
    for days, what in ((20, "added"), (25, "changed")):
        write_policies(folder, leave=days)
        os.utime(folder / "leave.md", (1e9, 1e9))
        assert await followed.changes() == {"leave.md": what}


async def test_a_fault_in_a_connector_is_its_sources_failure(follow, folder, monkeypatch):
    followed = await follow("folder", folder)
    monkeypatch.setattr(Folder, "_walk", lambda self: {}["secret words"])
    assert "unexpected" in await followed.failure() and "secret" not in followed.source.error


async def test_a_backup_holds_the_sources_and_how_far_they_are(follow, folder, start, tmp_path):
    write_policies(folder, leave=20)
    followed = await follow("folder", folder)
    await followed.sync()
    await back_up(followed.services.database, tmp_path / "backup")
    followed.services = await start(data_dir=tmp_path / "other")
    await restore(tmp_path / "backup", followed.services.database, tmp_path, replace=False)

    assert await followed.changes() == {} and followed.outcome.fetched == 0 and await followed.texts()
