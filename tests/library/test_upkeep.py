"""The index follows the catalog: across processes, after damage, and after an upgrade."""

import asyncio
import shutil
from datetime import timedelta

import pytest
from qdrant_client import AsyncQdrantClient

from bot.settings import Settings
from bot.wiring import open_services
from ingestion import pipeline, upkeep
from ingestion.embedding import EMBEDDED_ROW_GROUPS
from rag.errors import Unavailable
from rag.library import database
from rag.library.index import base, server
from rag.library.records import MEMBER
from tests.support.uploads import CountingEmbedder, found, leave_policy, upload
from tests.support.waiting import until


async def entries(services):
    return set(await services.library.indexer.index.counts())


async def test_processes_on_one_folder_see_each_others_changes_without_embedding_again(start, embedder, tmp_path):
    counting = CountingEmbedder(embedder)
    bot, command = await start(embedder=counting), await start()
    await bot.upkeep.catch_up()
    version = (await upload(command, 20)).version
    hits = await (await bot.library.view(MEMBER)).search("holiday", 1)
    assert "20 days" in hits.dense[0].chunk.text and counting.passages == []
    assert len([path for path in (tmp_path / "data/index").iterdir() if path.is_dir()]) == 2

    await bot.upkeep.catch_up()
    await bot.cache.set("answer", "20 days", 60)
    await command.library.remove(version.document_id)
    assert await found(bot) == ""
    await bot.upkeep.catch_up()
    assert (await entries(bot), await bot.cache.get("answer")) == (set(), None)


async def test_replaced_vectors_go_later_and_return_with_a_roll_back(start, monkeypatch):
    services = await start()
    old, new = [(await upload(services, days)).version for days in (20, 25)]
    await services.upkeep.catch_up()
    assert await entries(services) == {old.id, new.id}

    monkeypatch.setattr("ingestion.upkeep.GRACE", timedelta(0))
    await services.upkeep.catch_up()
    assert await entries(services) == {new.id}
    await services.library.roll_back(old.document_id, old.id)
    assert "20 days" in await found(services)


async def test_a_new_version_embeds_only_what_changed(start, embedder):
    counting = CountingEmbedder(embedder)
    services = await start(embedder=counting)
    rest = b"\n## Sick leave\n\nTell your manager by nine.\n"
    await upload(services, leave_policy(20) + rest)
    counting.passages.clear()
    await upload(services, leave_policy(25) + rest)

    assert len(counting.passages) == 1 and "25 days" in counting.passages[0]
    assert "by nine" in (await (await services.library.view(MEMBER)).search("I am ill", 1)).dense[0].chunk.text


async def test_the_last_row_of_a_long_table_is_found_though_few_rows_are_embedded(start, embedder):
    counting = CountingEmbedder(embedder)
    services = await start(embedder=counting)
    rows = "".join(f"Desk D-{number},Floor {number % 7}\n" for number in range(1500))
    receipt = await upload(services, f"Desk,Floor\n{rows}".encode(), name="desks.csv")
    hits = await (await services.library.view(MEMBER)).search("where is d1499?", 1)

    assert len(counting.passages) == EMBEDDED_ROW_GROUPS < receipt.chunks
    assert "D-1499" in hits.keyword[0].chunk.text


@pytest.mark.parametrize("mishap", ["deleted", "garbled", "new format"])
async def test_an_index_that_cannot_be_used_is_refilled(start, embedder, tmp_path, monkeypatch, mishap):
    async with open_services(Settings(), embedder) as services:
        await upload(services, 20)
    folder = tmp_path / "data/index"
    if mishap == "deleted":
        shutil.rmtree(folder)
    elif mishap == "garbled":
        for path in folder.rglob("*.json"):
            path.write_text("{")
    else:
        monkeypatch.setattr(base, "INDEX_FORMAT", base.INDEX_FORMAT + 1)
    services = await start()

    assert await entries(services) == set()
    assert "20 days" in await found(services)


async def test_a_new_embedder_answers_by_keyword_until_upkeep_has_rebuilt(start, embedder, catalog):
    await upload(await start(**catalog), 20)
    services = await start(embedder=CountingEmbedder(embedder, "another"), **catalog)
    before = await services.library.view(MEMBER)
    hits = await before.search("annual leave", 1)
    assert (len(hits.dense), len(hits.keyword)) == (0, 1)

    async def rebuilt():
        return not await services.upkeep.stale()

    stop = asyncio.Event()
    running = asyncio.create_task(services.upkeep.run(stop))
    await until(rebuilt)
    stop.set()
    await running
    after = await services.library.view(MEMBER)
    assert len((await after.search("annual leave", 1)).dense) == 1
    assert after.key != before.key and after.versions == before.versions


async def test_a_newer_parser_reads_again_and_only_a_changed_reading_gets_a_new_id(services, monkeypatch):
    same = (await upload(services, 20)).version
    changed = (await upload(services, b"# Parking\n\nIt is free.\n", name="parking.md", file_id="F1")).version
    chunk = pipeline.chunk_document
    for module in (pipeline, upkeep):
        monkeypatch.setattr(module, "PARSER_VERSION", module.PARSER_VERSION + 1)
    monkeypatch.setattr(
        pipeline,
        "chunk_document",
        lambda document: [c.model_copy(update={"text": c.text.replace("free", "gratis")}) for c in chunk(document)],
    )

    assert [await services.upkeep.refresh() for _ in range(2)] == [2, 0]
    versions = (await services.library.view(MEMBER)).versions
    assert same.id in versions and changed.id not in versions
    assert "gratis" in await found(services, query="parking")
    assert len(await services.library.withdraw("slack", "F1")) == 1


async def test_a_newer_parser_also_reads_the_version_that_a_live_one_replaced(start, embedder, monkeypatch):
    counting = CountingEmbedder(embedder)
    services = await start(embedder=counting)
    for days in (15, 20, 25):
        await upload(services, days)
    chunk = pipeline.chunk_document
    for module in (pipeline, upkeep):
        monkeypatch.setattr(module, "PARSER_VERSION", module.PARSER_VERSION + 1)
    monkeypatch.setattr(
        pipeline,
        "chunk_document",
        lambda document: [c.model_copy(update={"text": f"{c.text}!"}) for c in chunk(document)],
    )
    counting.passages.clear()

    assert [await services.upkeep.refresh() for _ in range(2)] == [2, 0] and len(counting.passages) == 1
    view = await services.library.view(MEMBER)
    previous = await view.previous(*view.versions)
    assert previous.chunks[0].text.endswith("20 days of annual leave.!")
    await services.library.roll_back(previous.version.document_id, previous.version.id)
    assert "20 days" in await found(services) and await services.upkeep.refresh() == 2


async def test_questions_are_answered_throughout_a_reindex(start):
    services, seen = await start(), set()
    for name in "abc":
        await upload(services, 20, name=f"{name}.md")
    reindexing = asyncio.create_task(services.upkeep.reindex(reread=True))
    while not reindexing.done():
        seen.add(len((await (await services.library.view(MEMBER)).search("annual leave", 9)).dense))

    assert (reindexing.result(), seen) == (3, {3})


async def test_the_index_is_not_written_on_a_nearly_full_disk(start, monkeypatch):
    services = await start()
    await upload(services, 20)
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIN_FREE_BYTES", 2**62)
        with pytest.raises(Unavailable, match="disk is full"):
            await upload(services, 25)
        assert "20 days" in await found(services)

    assert (await upload(services, 25)).outcome == "replaced"


@pytest.mark.filterwarnings("ignore:.*local", "ignore:.*Local")
async def test_a_shared_index_is_filled_once_spares_uploads_under_way_and_mends_a_loss(start, monkeypatch):
    client = AsyncQdrantClient(location=":memory:")
    monkeypatch.setattr(server, "connect", lambda options: client)
    one, other = [await start(qdrant_url="http://127.0.0.1") for _ in range(2)]
    commit = one.pipeline.intake.commit

    async def sweep_then_commit(*arguments):
        await other.upkeep.catch_up()
        return await commit(*arguments)

    monkeypatch.setattr(one.pipeline.intake, "commit", sweep_then_commit)
    version = (await upload(one, 20)).version
    assert await entries(other) == {version.id}
    assert "20 days" in await found(other)

    await one.library.indexer.index.drop([version.id])
    assert "20 days" in await found(other)
