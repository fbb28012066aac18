"""The catalog's contract, on SQLite and PostgreSQL: which version is live."""

import asyncio
from datetime import date, timedelta

import pytest

from rag.errors import PolicybotError, Refusal
from rag.library import catalog as catalog_module
from rag.library.records import MEMBER, Audience, now
from tests.support.uploads import HR, found, leave_policy, statuses, upload

CHANGE_DAY = date(2099, 7, 1)


async def test_the_same_name_replaces_and_the_same_bytes_change_nothing(services):
    first = await upload(services, 20, link="https://files.example/1", file_id="F1")
    before = await services.library.view(MEMBER)
    second = await upload(services, 25, name="Leave.md")
    third = await upload(services, 25)

    assert [each.outcome for each in (first, second, third)] == ["added", "replaced", "unchanged"]
    assert first.version.link == "https://files.example/1"
    assert (second.previous, third.version.id) == (first.version, second.version.id)
    assert any("20" in change and "25" in change for change in second.changes)
    assert await found(services) == "Staff get 25 days of annual leave."
    assert (await services.library.view(MEMBER)).key != before.key
    assert (await upload(services, 30, place="slack:ELSEWHERE")).outcome == "added"


async def test_the_later_upload_wins_whichever_is_read_first(services):
    early, middle, late = (now() - timedelta(minutes=minutes) for minutes in (3, 2, 1))
    await upload(services, 20, uploaded_at=early)
    await upload(services, 20, uploaded_at=late, file_id="F3")

    assert (await upload(services, 25, uploaded_at=middle)).outcome == "outdated"
    assert "20 days" in await found(services)


async def test_uploads_of_one_name_at_once_make_one_document(start, catalog):
    one, other = await start(**catalog), await start(**catalog)
    moment = now()
    await asyncio.gather(
        upload(one, 25, uploaded_at=moment), upload(other, 20, uploaded_at=moment - timedelta(seconds=1))
    )

    assert await statuses(one) == {"leave.md": ["replaced", "live"]}
    assert await found(one) == await found(other) == "Staff get 25 days of annual leave."


async def test_a_job_run_twice_gives_one_version_and_the_same_receipt(services):
    await upload(services, 20, file_id="F1")

    assert await upload(services, 25, file_id="F2") == await upload(services, 25, file_id="F2")
    assert await statuses(services) == {"leave.md": ["replaced", "live"]}


async def test_a_refused_file_replaces_nothing_and_is_listed_until_it_is_mended(services):
    await upload(services, 20)
    with pytest.raises(Refusal, match="empty"):
        await upload(services, b"")
    with pytest.raises(Refusal, match="only they or an owner"):
        await upload(services, 99, uploader="bob")

    assert "20 days" in await found(services)
    assert [(each.name, each.uploader) for each in await services.library.failures(MEMBER)] == [("leave.md", "bob")]
    assert await services.library.failures(Audience(places=frozenset({"slack:OTHER"}))) == []
    assert (await upload(services, 25, uploader="olga", by_owner=True)).outcome == "replaced"
    assert await services.library.failures(MEMBER) == []


async def test_a_later_policy_waits_for_its_day(services):
    current = await upload(services, 20)
    coming = await upload(services, leave_policy(25, "1 July 2099"))
    view = await services.library.view(MEMBER, CHANGE_DAY - timedelta(days=1))

    assert (coming.outcome, coming.previous) == ("scheduled", current.version)
    assert view.coming == {current.version.id: coming.version}
    assert list(view.on(CHANGE_DAY).versions) == [coming.version.id]
    assert "25 days" not in await found(services)
    assert "20 days" not in await found(services, today=CHANGE_DAY)

    correction = await upload(services, 21)
    assert "1 July 2099" in correction.warnings[-1]
    assert "21 days" in await found(services, today=CHANGE_DAY)


async def test_a_later_policy_with_nothing_to_displace_is_used_at_once(services):
    assert (await upload(services, leave_policy(25, "1 July 2099"))).outcome == "added"
    assert "25 days" in await found(services)


async def test_a_pending_version_is_unused_until_it_is_approved(services):
    library = services.library
    await upload(services, 20)
    rejected = await upload(services, 99, needs_approval=True)
    pending = await upload(services, 25, needs_approval=True)

    assert pending.outcome == "pending"
    assert "20 days" in await found(services)
    with pytest.raises(PolicybotError, match="approval"):
        await library.roll_back(pending.version.document_id, pending.version.id)
    assert await library.reject(rejected.version.id) and await library.approve(pending.version.id)
    assert not await library.approve(rejected.version.id) and not await library.reject(pending.version.id)
    assert await statuses(services) == {"leave.md": ["replaced", "live"]}
    assert "25 days" in await found(services)


async def test_rolling_back_and_forward(services):
    first, second = await upload(services, 20), await upload(services, 25)
    document_id = first.version.document_id

    assert await services.library.roll_back(document_id, first.version.id) == first.version
    assert await found(services) == "Staff get 20 days of annual leave."
    with pytest.raises(PolicybotError, match="no longer in the library"):
        await services.library.roll_back(document_id, "purged")
    await services.library.roll_back(document_id, second.version.id)
    assert await statuses(services) == {"leave.md": ["replaced", "live"]}


async def test_a_document_of_another_name_supersedes_from_its_own_day(services):
    old = await upload(services, 20)
    new = await upload(services, leave_policy(25, "1 July 2099"), name="leave-v2.md")
    await services.library.supersede(old.version.document_id, new.version.document_id)

    assert await statuses(services) == {"leave.md": ["live"], "leave-v2.md": ["scheduled"]}
    assert await statuses(services, today=CHANGE_DAY) == {"leave.md": ["replaced"], "leave-v2.md": ["live"]}
    assert (await services.library.view(MEMBER)).coming == {old.version.id: new.version}

    assert await services.library.roll_back(old.version.document_id, old.version.id) == old.version
    assert await statuses(services, today=CHANGE_DAY) == {"leave.md": ["live"], "leave-v2.md": ["live"]}


async def test_two_documents_cannot_supersede_each_other(services):
    one, other = [(await upload(services, 20, name=name)).version.document_id for name in ("a.md", "b.md")]
    await services.library.supersede(one, other)
    await services.library.supersede(other, one)

    assert await statuses(services) == {"a.md": ["live"], "b.md": ["replaced"]}
    with pytest.raises(PolicybotError, match="itself"):
        await services.library.supersede(one, one)


async def test_a_local_file_is_known_by_its_path(services, tmp_path):
    paths = [tmp_path / folder / "leave.md" for folder in ("north", "south", "copy")]
    for path, days in zip(paths, (20, 25, 25), strict=True):
        path.parent.mkdir()
        path.write_bytes(leave_policy(days))
    outcomes = [(await services.pipeline.ingest_path(path)).outcome for path in paths]
    paths[0].write_bytes(leave_policy(21))

    assert outcomes == ["added", "added", "unchanged"]
    assert (await services.pipeline.ingest_path(tmp_path / "south/../north/leave.md")).outcome == "replaced"
    with pytest.raises(Refusal, match="No such file"):
        await services.pipeline.ingest_path(tmp_path / "missing.md")
    with pytest.raises(Refusal, match="not a regular file"):
        await services.pipeline.ingest_path(tmp_path)


async def test_a_name_that_no_database_can_hold_is_made_storable(services):
    receipt = await upload(services, 20, name="caf\udce9\0.md")

    assert receipt.version.name == "caf\\udce9.md"
    assert await services.library.places() == {HR: "public"}


async def test_an_upload_reads_no_other_document_from_the_catalog(services, monkeypatch):
    """Or ingesting a folder would take the square of its size."""
    for number in range(3):
        await upload(services, number, name=f"{number}.md")
    sizes, load = [], catalog_module.load_lineages

    async def counting(*arguments):
        lineages = await load(*arguments)
        sizes.append(len(lineages))
        return lineages

    monkeypatch.setattr(catalog_module, "load_lineages", counting)
    outcomes = [(await upload(services, days)).outcome for days in (20, 20, 25)]
    assert outcomes == ["added", "unchanged", "replaced"] and max(sizes) == 1
