"""Real bots on the loopback Slack, while stores stop and processes die: every message gets exactly one reply."""

import asyncio
import json
import os
from collections import Counter
from pathlib import Path

import pytest

from bot.conversation.store.ledger import Ledger
from rag.library.database import UNREACHABLE
from tests.support.bots import policybot, running_bot
from tests.support.slack_workspace import LoopbackSlack
from tests.support.uploads import leave_policy, upload
from tests.support.waiting import until

SECONDS = 300


class Office:
    """Each message comes from a new person, so that no rate limit is met."""

    def __init__(self, slack):
        self.slack = slack
        self.channel = slack.add_channel("general", [])
        self.said = []

    async def say(self, text="", **options):
        person = self.slack.add_user(f"Person {len(self.said)}", admin=True)
        self.slack.channels[self.channel].members.append(person)
        ts, events = self.slack.compose(person, self.channel, text, **options)
        self.said.append(ts)
        for event in events:
            await self.slack.emit(event)
        return ts

    async def ask(self, times=1):
        return await asyncio.gather(*(self.say("How much annual leave do I get?", mention=True) for _ in range(times)))

    async def replies(self, threads):
        await self.slack.until(lambda: set(threads) <= {post.thread for post in self.posts}, SECONDS)
        return [post.text for post in self.posts if post.thread in threads]

    @property
    def posts(self):
        """Without the apologies for messages that could not be stored, which Slack delivers again."""
        return [post for post in self.slack.posts if post.thread and UNREACHABLE not in post.text]

    def assert_one_reply_each(self):
        assert Counter(post.thread for post in self.posts) == Counter(self.said)


@pytest.fixture
async def office(monkeypatch):
    # The bots then share the embedder of the test's own process.
    monkeypatch.setenv("POLICYBOT_SECOND_EMBEDDER", "none")
    async with LoopbackSlack() as slack:
        yield Office(slack)


async def test_two_bots_lose_and_double_nothing_while_stores_and_a_bot_die(office, postgres, redis, start, tmp_path):
    slack, url = office.slack, postgres.new_database()
    services = await start(database_url=url)
    # A correction is a second reply that is meant.
    await Ledger(services.database).switch_corrections(False)
    shared = os.environ | slack.environment() | {"DATABASE_URL": url, "REDIS_URL": redis.url}
    first, second = (
        shared | {"POLICYBOT_DATA_DIR": str(tmp_path / machine), "POLICYBOT_LEASE_SECONDS": "6"} for machine in "ab"
    )
    async with running_bot(first) as one, running_bot(second) as other:
        await asyncio.gather(one.ready(), other.ready())
        await office.replies([await office.say(files={"leave.md": leave_policy(20)})])
        asked = await office.ask(10)
        redis.stop()
        asked += await office.ask(10)
        await slack.redeliver(everything=True)
        assert all("20 days" in reply for reply in await office.replies(asked))

        redis.start()
        asked = await office.ask(10)
        postgres.stop()
        slack.ack_seconds = 2
        during = await office.ask(2)
        assert not await one.is_ready()
        await slack.until(lambda: {post.thread for post in slack.posts if UNREACHABLE in post.text} >= set(during))
        await asyncio.to_thread(postgres.start)
        await asyncio.gather(one.ready(), other.ready())
        slack.ack_seconds = SECONDS
        await slack.redeliver()
        await office.replies(asked + during)

        asked = [await office.say(files={"leave.md": leave_policy(25)}), *await office.ask(10)]
        await one.kill()
        await office.replies(asked)
        assert all("25 days" in reply for reply in await office.replies(await office.ask(2)))

        async def idle():
            return not (await services.jobs.depths())["questions"]

        await until(idle)
        assert await other.terminate() == 0
    office.assert_one_reply_each()


async def test_on_one_machine_commands_work_beside_the_bot_and_a_restart_finishes_its_jobs(office, start):
    # This process holds the first copy of the index while the bot starts, as a slow command would.
    services = await start()
    await upload(services, b"# Parking\n\nParking is free.\n", name="parking.md", place="local")
    environment = os.environ | office.slack.environment() | {"POLICYBOT_LEASE_SECONDS": "3600"}
    await asyncio.to_thread(Path("leave.md").write_bytes, leave_policy(20))
    async with running_bot(environment) as bot:
        await bot.ready()
        assert "added" in await policybot("ingest", "leave.md")
        assert "20 days" in (await office.replies(await office.ask()))[0]
        assert "20 days" in json.loads(await policybot("ask", "How much annual leave?", "--json"))["text"]
        assert "leave.md" in await policybot("docs", "list")

        await office.say(files={"sick.md": b"# Sick leave\n\nCall by nine.\n"})
        await office.slack.until(lambda: office.slack.downloads)
        await office.ask(3)
        await bot.kill()
    assert sum((await services.jobs.depths()).values())
    async with running_bot(environment) as bot:
        await office.replies(office.said)
        assert await bot.terminate() == 0
    office.assert_one_reply_each()
