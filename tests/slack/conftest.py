import socket
from contextlib import aclosing, nullcontext

import pytest
from fastapi import FastAPI

from bot.slack.api import SlackApi
from bot.slack.gateway import SlackGateway
from bot.slack.options import SlackOptions
from bot.slack.surface import SlackSurface
from bot.web_server import serving
from tests.support.slack_workspace import LoopbackSlack


@pytest.fixture
async def slack():
    async with LoopbackSlack() as loopback:
        yield loopback


@pytest.fixture
def ada(slack):
    return slack.add_user("Ada")


@pytest.fixture
def general(slack, ada):
    return slack.add_channel("general", [ada])


@pytest.fixture
async def api(slack):
    async with aclosing(SlackApi(SlackOptions(**slack.environment()))) as opened:
        yield opened


@pytest.fixture
def surface(api):
    return SlackSurface(api)


@pytest.fixture(params=["socket", "http"])
def transport(request):
    return request.param


@pytest.fixture
def listener(slack, transport):
    with socket.create_server(("127.0.0.1", 0)) as bound:
        if transport == "http":
            slack.events_url = f"http://127.0.0.1:{bound.getsockname()[1]}/slack/events"
        yield bound


class Inbox(list):
    """Stands where the conversation layer would, and keeps what the real Bolt app hands in."""

    fault = None

    async def accept(self, event):
        if self.fault:
            raise self.fault
        self.append(event)


@pytest.fixture
async def inbox(slack, transport, listener):
    inbox, web = Inbox(), FastAPI()
    inbox.gateway = SlackGateway(SlackOptions(**slack.environment(transport)))
    await inbox.gateway.listen(web, inbox.accept)
    async with serving(web, listener) if transport == "http" else nullcontext():
        yield inbox
    await inbox.gateway.close()
