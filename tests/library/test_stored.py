"""Every release must open what earlier ones stored. Never regenerate a file in `stored`: add one for a new schema."""

import asyncio
import gzip
from datetime import date
from pathlib import Path

import pytest
from pydantic import TypeAdapter
from sqlalchemy import select

from bot.conversation.messages import Event
from bot.conversation.store.turns import Turns
from rag.answers import Question
from rag.library.records import MEMBER, OPERATOR, now
from rag.library.schema import jobs
from tests.support.uploads import found, statuses
from tests.support.waiting import until

STORED = sorted((Path(__file__).parent / "stored").glob("*.db.gz"))


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
async def test_a_stored_library_opens_with_all_that_was_in_it(stored, start, tmp_path):
    (tmp_path / "catalog.db").write_bytes(gzip.decompress(stored.read_bytes()))
    services = await start(data_dir=tmp_path)
    await services.upkeep.refresh()

    assert await statuses(services) == {"leave.md": ["replaced", "live"], "rates.csv": ["live"]}
    assert "5 days of paid bereavement" in await found(services, query="funeral")
    assert "41,500" in await found(services, OPERATOR) and "41,500" not in await found(services)
    view = await services.library.view(MEMBER)
    (rates,) = (version.id for version in view.versions.values() if version.name == "rates.csv")
    assert (await view.content(rates)).document.blocks[-1].table.rows[-1] == ["Bicycle", "$0.20"]
    assert (await view.original(rates)).startswith(b"Vehicle,")

    (turn,) = await Turns(services.database).latest(
        "slack:C000000005", "1798179974.317537", "U000000003", now().replace(year=9999), 1
    )
    assert "5 days" in turn.answer.text and turn.answer.citations[0].version_id in view.versions
    async with services.database.read() as connection:
        waiting = await connection.scalar(select(jobs.c.payload).where(~jobs.c.done))
    assert "sick leave" in TypeAdapter(Event).validate_python(waiting).text


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
async def test_a_stored_library_answers_throughout_its_own_upgrade(stored, start, tmp_path, monkeypatch):
    (tmp_path / "catalog.db").write_bytes(gzip.decompress(stored.read_bytes()))
    services = await start(embedder=None, data_dir=tmp_path)
    assert len(await services.upkeep.stale()) >= 3
    await services.warm_up()
    answers = []

    async def ask():
        view = await services.library.view(MEMBER)
        for text in ("How many days of bereavement leave do I get?", "What is the rate for a bicycle?"):
            answers.append(await services.engine.answer(Question(text=text, today=date.today()), view))

    read = services.pipeline.read

    async def ask_then_read(*arguments):
        await ask()
        return await read(*arguments)

    async def is_upgraded():
        return not await services.upkeep.stale()

    monkeypatch.setattr(services.pipeline, "read", ask_then_read)
    stop = asyncio.Event()
    running = asyncio.create_task(services.upkeep.run(stop))
    await until(is_upgraded, 500)
    stop.set()
    await running
    await ask()

    assert len(answers) >= 8 and {answer.status for answer in answers} == {"answered"}
    assert all("5 days" in each.text for each in answers[::2]) and all("$0.20" in each.text for each in answers[1::2])
    assert (await (await services.library.view(MEMBER)).search("funeral", 1)).dense
