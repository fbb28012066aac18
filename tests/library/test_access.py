"""The catalog's contract, on SQLite and PostgreSQL: who sees what, and what removal leaves."""

from datetime import timedelta

import pytest
from sqlalchemy import func, select

from bot.settings import Settings
from bot.wiring import open_services
from rag.library import schema
from rag.library.records import MEMBER, OPERATOR, Audience, now
from tests.support.uploads import HR, found, statuses, upload

INSIDER = Audience(public=True, places=frozenset({HR}))


async def test_every_read_keeps_to_the_audience(services):
    library = services.library
    await upload(services, 20, place="slack:GENERAL", name="general.md")
    secret = (await upload(services, 77, visibility="private")).version
    view = await library.view(MEMBER)

    assert "77" not in await found(services) and "77" in await found(services, INSIDER)
    assert await found(services, Audience(places=frozenset({HR}))) == "Staff get 77 days of annual leave."
    assert await found(services, Audience()) == await found(services, Audience(public=True, platform="teams")) == ""
    assert (await view.search("leave", 5, within=[secret.id])).dense == []
    assert (await view.search("leave", 5, within=[])).keyword == []
    for read in (view.content, view.original, lambda key: library.content(MEMBER, key)):
        with pytest.raises(KeyError):
            await read(secret.id)
    assert await library.document(MEMBER, secret.document_id) is None
    assert list(await statuses(services)) == ["general.md"]
    assert b"77 days" in await (await library.view(INSIDER)).original(secret.id)


async def test_a_channel_that_turns_private_overrules_an_upload_under_way(services):
    received_at = now()
    await upload(services, 20)
    await services.library.set_visibility(HR, "private")
    await upload(services, 25, name="late.md", visibility="public", received_at=received_at)

    assert await found(services) == ""
    assert list(await statuses(services, INSIDER)) == ["late.md", "leave.md"]


async def test_publishing_a_private_file_does_not_publish_its_drafts(services):
    draft, final = [(await upload(services, days, visibility="direct")).version for days in (99, 20)]
    await services.library.publish(final.document_id)

    assert await statuses(services) == {"leave.md": ["live"]}
    with pytest.raises(KeyError):
        await services.library.content(MEMBER, draft.id)
    assert "99 days" in (await services.library.content(INSIDER, draft.id)).chunks[0].text
    await services.library.publish(final.document_id, False)
    assert await found(services) == ""


async def replaced_text(services, audience, version):
    content = await (await services.library.view(audience)).previous(version.id)
    return content and content.chunks[0].text


async def test_the_previous_version_is_only_for_those_who_may_see_the_drafts(services):
    library = services.library
    draft, final = [(await upload(services, days, visibility="private")).version for days in (99, 20)]
    with pytest.raises(KeyError):
        await replaced_text(services, MEMBER, final)
    await library.publish(final.document_id)

    assert "99 days" in await replaced_text(services, INSIDER, final)
    assert await replaced_text(services, MEMBER, final) is None
    # Or one's cached answer about what changed would be given to the other.
    assert (await library.view(MEMBER)).key != (await library.view(INSIDER)).key
    with pytest.raises(KeyError):
        await replaced_text(services, INSIDER, draft)


async def test_a_retired_or_removed_version_is_not_the_previous_one(services):
    first = (await upload(services, 20, file_id="F1")).version
    await upload(services, 25)
    await services.library.roll_back(first.document_id, first.id)
    assert await replaced_text(services, MEMBER, first) is None
    third = (await upload(services, 30)).version
    assert "20 days" in await replaced_text(services, MEMBER, third)
    await services.library.withdraw("slack", "F1")
    assert await replaced_text(services, MEMBER, third) is None


async def test_a_superseded_document_is_the_previous_version_for_its_own_audience(services):
    old = (await upload(services, 20, name="2025.md", visibility="private")).version
    new = (await upload(services, 25, name="2026.md", place="slack:GENERAL")).version
    await services.library.supersede(old.document_id, new.document_id)

    assert "20 days" in await replaced_text(services, INSIDER, new)
    assert await replaced_text(services, MEMBER, new) is None


async def test_removal_purges_rows_vectors_and_cache_and_cancels_uploads_under_way(services):
    received_at = now()
    await upload(services, 20, file_id="F1")
    document_id = (await upload(services, 25, file_id="F2")).version.document_id
    await services.cache.set("answer", "25 days", 60)

    assert await services.library.remove(document_id) and not await services.library.remove(document_id)
    assert (await upload(services, 30, received_at=received_at)).outcome == "cancelled"
    async with services.database.read() as connection:
        for table in (schema.documents, schema.contents, schema.chunks, schema.embeddings, schema.files):
            assert await connection.scalar(select(func.count()).select_from(table)) == 0
    assert await services.library.indexer.index.counts() == {}
    assert await services.cache.get("answer") is None
    assert (await upload(services, 30)).outcome == "added"


async def test_a_file_deleted_while_it_is_read_is_not_published(services, monkeypatch):
    embed = services.pipeline.embed

    async def delete_then_embed(*arguments):
        await services.library.withdraw("slack", "F1")
        return await embed(*arguments)

    monkeypatch.setattr(services.pipeline, "embed", delete_then_embed)

    assert (await upload(services, 20, file_id="F1")).outcome == "cancelled"
    assert await services.library.documents(OPERATOR) == []
    assert await services.library.indexer.index.counts() == {}


async def test_deleting_a_file_does_not_revive_what_it_replaced(services):
    first = await upload(services, 20, file_id="F1")
    await upload(services, 25, file_id="F2")
    await upload(services, 25, file_id="F3", uploaded_at=now() + timedelta(seconds=1))

    assert await services.library.withdraw("slack", "F2") == []
    assert await services.library.withdraw("slack", "F3", "ELSEWHERE") == []
    assert await services.library.withdraw("teams", "F3") == []
    assert [each.was_live for each in await services.library.withdraw("slack", "F3", "HR")] == [True]
    assert await statuses(services) == {"leave.md": ["retired"]}
    assert await services.library.roll_back(first.version.document_id, first.version.id) == first.version
    assert "20 days" in await found(services)


async def test_removing_a_document_does_not_revive_the_one_that_it_superseded(services):
    old, new = [(await upload(services, 20, name=name)).version.document_id for name in ("old.md", "new.md")]
    await services.library.supersede(old, new)
    await services.library.remove(new)

    assert await statuses(services) == {"old.md": ["retired"]}


async def test_no_file_in_the_data_folder_holds_a_removed_text(embedder, tmp_path):
    def holders():
        return [path.name for path in tmp_path.rglob("*") if path.is_file() and b"Zanzibar" in path.read_bytes()]

    async with open_services(Settings(), embedder) as services:
        receipt = await upload(services, b"# Plan\n\nThe office moves to Zanzibar.\n")
        assert holders()
        await services.library.remove(receipt.version.document_id)
        assert holders() == []
