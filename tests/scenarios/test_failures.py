"""Every failure gets a reply, and no retry gets a second one."""

import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from bot.conversation.messages import Message
from bot.conversation.store.schema import turns
from rag.errors import Unavailable
from rag.library.records import now
from tests.scenarios.office import BEREAVEMENT, TRAVEL, leave_policy


async def test_a_reply_that_failed_is_sent_again(office):
    await office.ingest("leave.md", leave_policy())
    office.driver.fail("send")
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text


@pytest.mark.slack_only
async def test_a_reply_that_arrived_although_its_call_failed_is_not(office):
    office.driver.fail("send_reply_lost")
    assert "Added leave.md" in (await office.upload(office.ann, office.hr, "leave.md", leave_policy())).text
    office.driver.fail("send_reply_lost")
    assert "3 days" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text


@pytest.mark.parametrize("files", [None, {"travel.md": TRAVEL}])
async def test_a_job_that_is_cut_off_after_its_reply_does_not_reply_again(office, monkeypatch, files):
    jobs, finished = office.services.jobs, []
    finish = jobs.finish

    async def put_back_once(job):
        await (finish(job) if finished else jobs.release(job, 0, failed=True))
        finished.append(job.key)

    monkeypatch.setattr(jobs, "finish", put_back_once)
    await office.ask_directly(office.ann, "" if files else BEREAVEMENT, files=files)
    assert len(finished) == 2


async def test_a_fault_in_answering_gets_a_reply_and_leaves_the_question_out_of_the_log(office, monkeypatch, caplog):
    async def broken(question, view, **how):
        raise RuntimeError

    caplog.set_level("DEBUG", logger="bot")
    monkeypatch.setattr(office.services.engine, "answer", broken)
    assert "given up" in (await office.ask(office.bob, office.general, BEREAVEMENT)).text
    own = [record for record in caplog.records if record.name.startswith(("bot.", "ingestion.", "rag."))]
    assert own
    assert not any("bereavement" in str(vars(record)) for record in own)


async def test_a_download_that_keeps_failing_gets_a_reply(office, impatient):
    office.driver.fail("download", times=100)
    reply = await office.ask_directly(office.ann, "", files={"travel.md": TRAVEL})
    assert reply.text.startswith("I couldn't add travel.md. ")


@pytest.mark.settings(queue_limit=1)
async def test_a_full_queue_says_that_it_is_busy(office):
    await office.driver.say(office.ann, office.general, "help")
    second = await office.driver.say(office.bob, office.general, "help")
    replies = {reply.thread: reply.text for reply in await office.settle()}
    assert len(office.driver.seen) == 2
    assert "try again in a few minutes" in replies.pop(second.thread)
    assert "I answer questions" in replies.popitem()[1]


async def test_with_the_catalog_down_the_asker_is_told_and_the_event_is_not_acknowledged(office, monkeypatch):
    async def down(*arguments, **options):
        raise Unavailable("The library's database cannot be used just now.")

    monkeypatch.setattr(office.services.jobs, "add", down)
    message = Message(
        id="1700000000.000100",
        address=office.conversation.desk.surfaces[office.driver.platform].address_of(office.general),
        author=office.bob,
        sent_at=now(),
        text=BEREAVEMENT,
        addressed=True,
    )
    for _ in range(2):
        with pytest.raises(Unavailable):
            await office.conversation.accept(message)
    assert "cannot be used just now" in (await office.one()).text


@pytest.mark.settings(retention_days=7)
async def test_a_running_bot_forgets_old_questions_and_notices_the_command_lines_changes(office):
    await office.ingest("leave.md", leave_policy(3))
    await office.ask(office.ann, office.hr, BEREAVEMENT)
    async with office.services.database.write() as connection:
        await connection.execute(update(turns).values(created_at=now() - timedelta(days=8), watched_from=None))
    await office.ask(office.bob, office.general, BEREAVEMENT)
    await office.ingest("leave.md", leave_policy(5))

    async def askers():
        async with office.services.database.read() as connection:
            return set(await connection.scalars(select(turns.c.asker)))

    stop = asyncio.Event()
    running = asyncio.create_task(office.conversation.run(stop))
    async with asyncio.timeout(60):
        while len(office.driver.seen) < 3 or await askers() != {office.bob}:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    stop.set()
    await running
    assert "5 days" in (await office.one()).text
