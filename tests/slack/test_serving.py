"""The whole server, with its real library and engine, between people and the loopback Slack."""

import asyncio
import logging
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
import pytest
from aiohttp import web

from bot import health
from bot.conversation.questions import corrections
from bot.server import run_until, serve
from bot.settings import Settings
from bot.slack import socket_mode
from bot.wiring import Services, open_services
from ingestion import chores
from rag.errors import PolicybotError, Unavailable
from tests.support.slack_server import APP_TOKEN, BOT_TOKEN, SIGN_IN_PAGE

LEAVE = b"# Leave policy\n\n## Bereavement leave\n\nEmployees receive 3 days of paid bereavement leave.\n"
QUESTION = "How many days of bereavement leave do employees receive?"
socket_only = pytest.mark.parametrize("transport", ["socket"])
http_only = pytest.mark.parametrize("transport", ["http"])


@dataclass
class Running:
    services: Services
    stop: asyncio.Event
    task: asyncio.Task
    port: int

    async def idle(self):
        async with asyncio.timeout(120):
            while any((await self.services.jobs.depths()).values()):  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    async def get(self, path):
        async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}{path}") as response:
            return response.status, await response.text()

    async def readiness(self, status, saying=""):
        async with asyncio.timeout(120):
            while (found := await self.get("/readyz"))[0] != status or saying not in found[1]:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
        return found[1]


@pytest.fixture
async def services(slack, transport, embedder, cross_encoder):
    async with open_services(Settings(**slack.environment(transport)), embedder, cross_encoder) as opened:
        yield opened


@pytest.fixture
async def start(services, listener):
    stop, tasks = asyncio.Event(), []

    def start(take_events=True):
        tasks.append(asyncio.create_task(run_until(stop, services, listener, take_events=take_events)))
        return Running(services, stop, tasks[-1], listener.getsockname()[1])

    yield start
    stop.set()
    await asyncio.gather(*tasks)


async def test_upload_ask_and_replace_with_every_event_delivered_three_times(slack, start, ada, general, caplog):
    caplog.set_level(logging.WARNING, "aiosqlite")
    caplog.set_level(logging.DEBUG)
    bot = start()

    async def reply_to(text="", **options):
        slack.deliveries.clear()
        ts = await slack.say(ada, general, text, **options)
        await slack.redeliver(everything=True)
        await bot.idle()
        await slack.redeliver(everything=True)
        await bot.idle()
        (post,) = [post for post in slack.posts if post.thread == ts]
        assert all(delivery.acknowledged for delivery in slack.deliveries)
        return post

    assert "leave.md" in (await reply_to(files={"leave.md": LEAVE})).text
    answer = await reply_to(QUESTION, mention=True)
    assert "3 days" in answer.text and "leave.md" in answer.text and answer.links
    await reply_to(files={"leave.md": LEAVE.replace(b"3 days of", b"5 days <!channel> of")})
    (correction,) = [post for post in slack.posts if post.thread == answer.thread][1:]
    assert "5 days <!channel>" in correction.text
    answer = await reply_to(QUESTION, mention=True)
    assert "5 days" in answer.text and "3 days" not in answer.text
    assert len(slack.posts) == 5 and len(slack.downloads) == 2 and not slack.rejections and not slack.reactions
    assert not any(post.notifications for post in slack.posts)
    logged = " ".join(f"{record.getMessage()} {vars(record)}" for record in caplog.records)
    assert "Handled an event" in logged
    assert not [secret for secret in ("bereavement", BOT_TOKEN, APP_TOKEN) if secret in logged.lower()]


@socket_only
async def test_another_bots_upload_is_left_alone(slack, start, general):
    bot = start()
    _, (_, file_shared) = slack.compose(slack.add_user("Reports", is_bot=True), general, files={"leave.md": LEAVE})
    assert (await slack.emit(file_shared)).acknowledged
    await bot.idle()
    assert not slack.posts and not slack.downloads


@socket_only
async def test_one_message_in_several_events_none_marked_as_a_retry_gets_one_reply(slack, start, ada, general):
    bot = start()
    _, events = slack.compose(ada, general, "help", mention=True)
    await asyncio.gather(*(slack.emit(event) for event in events * 3))
    await bot.idle()
    assert len(slack.posts) == 1


@socket_only
async def test_a_cached_answer_does_not_reach_someone_who_may_not_see_its_source(slack, start, ada):
    bot, ben = start(), slack.add_user("Ben")
    await slack.say(ada, slack.add_channel("board", [ada], private=True), files={"leave.md": LEAVE})
    await bot.idle()
    for person in (ada, ben):
        await slack.say(person, slack.dm(person), QUESTION)
        await bot.idle()
    _, to_ada, to_ben = slack.posts
    assert "3 days" in to_ada.text
    assert "3 days" not in to_ben.text and "leave.md" not in to_ben.text


@socket_only
async def test_a_sign_in_page_adds_nothing_and_the_uploader_is_told_why(slack, start, ada, general):
    bot, file = start(), slack.add_file(ada, "leave.pdf", b"%PDF-1.7")
    file.response = lambda: web.Response(text=SIGN_IN_PAGE, content_type="text/html")
    await slack.say(ada, general, files=[file])
    await bot.idle()
    (post,) = slack.posts
    assert "leave.pdf" in post.text and "files:read" in post.text
    assert not await bot.services.library.places()


@http_only
async def test_events_are_taken_before_the_models_load_and_readiness_says_why_not(
    slack, start, services, ada, monkeypatch
):
    async def cannot_load():
        raise Unavailable("The embedder could not be downloaded.")

    monkeypatch.setattr(health, "WARM_UP_RETRY_SECONDS", 0.05)
    services.warm_up = cannot_load
    bot = start()
    await bot.readiness(503, "could not be downloaded")
    assert (await bot.get("/healthz"))[0] == 200
    assert (await slack.command(ada, slack.dm(ada), "help")).acknowledged
    del services.warm_up
    await bot.readiness(200)
    assert "policybot_queue_depth" in (await bot.get("/metrics"))[1]


@socket_only
async def test_readiness_covers_the_socket_and_the_stores(slack, start, services):
    async def down():
        raise Unavailable("The catalog is down.")

    bot = start()
    await bot.readiness(200, "Socket connected")
    assert (await bot.get("/slack/events"))[0] == 404
    services.library.check = down
    await bot.readiness(503, "The catalog is down.")
    del services.library.check
    slack.fail("apps.connections.open", "internal_error", 100)
    await slack.sockets[0].close()
    await bot.readiness(503, "Socket down")


@socket_only
async def test_it_stops_with_its_socket_down_although_a_wait_swallows_the_cancellation(slack, start, monkeypatch):
    waiting = asyncio.Event()

    async def deaf_once(*_):
        waiting.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()

    monkeypatch.setattr(chores, "CANCEL_AGAIN_SECONDS", 0.05)
    monkeypatch.setattr(socket_mode, "CLOSE_SECONDS", 0.05)
    monkeypatch.setattr(corrections, "look_for_outdated", deaf_once)
    monkeypatch.setattr(socket_mode.SocketConnection, "_connect", deaf_once)
    bot = start()
    await waiting.wait()
    await bot.readiness(503, "Socket down")
    bot.stop.set()
    await bot.task
    assert not slack.sockets


@socket_only
async def test_stopping_closes_the_socket_and_finishes_the_reply_in_hand(slack, start, ada):
    bot, held = start(), slack.hold("chat.postMessage")
    await slack.say(ada, slack.dm(ada), "help")
    await slack.until(lambda: any(method == "chat.postMessage" for method, _ in slack.calls))
    bot.stop.set()
    await slack.until(lambda: not slack.sockets)
    await bot.readiness(503, "Stopping")
    held.set()
    await bot.task
    await bot.idle()
    assert len(slack.posts) == 1


@socket_only
async def test_a_worker_is_ready_without_a_socket(slack, start):
    await start(take_events=False).readiness(200)
    assert not slack.sockets


async def test_with_no_platform_it_says_so_and_stops_on_sigterm(caplog, monkeypatch):
    async def warm_up(_):
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Services, "warm_up", warm_up)
    await serve(Settings(), "127.0.0.1", 0)
    assert "No chat platform is set up" in caplog.text


@pytest.mark.parametrize(
    ("left_out", "advice"), [("SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET"), ("SLACK_BOT_TOKEN", "SLACK_BOT_TOKEN is not")]
)
async def test_half_a_set_up_is_an_error(slack, left_out, advice):
    with pytest.raises(PolicybotError, match=advice):
        await serve(Settings(**slack.environment() | {left_out: None}), "127.0.0.1", 0)


async def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(PolicybotError, match="--port"):
        await serve(Settings(), *taken.getsockname())
