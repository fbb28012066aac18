"""The long-running processes: `serve` takes events and does their jobs, `work` only does jobs."""

from __future__ import annotations

import asyncio
import logging
import signal
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext

from bot.conversation.service import Conversation
from bot.gateway import Gateway
from bot.health import Health
from bot.installation import require
from bot.settings import Settings
from bot.web_server import serving
from bot.wiring import Services, open_services
from ingestion import chores
from rag.errors import PolicybotError

logger = logging.getLogger(__name__)
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


async def serve(settings: Settings, host: str, port: int) -> None:
    with _bind(host, port) as listener, _stop_on_signal() as stop:
        async with open_services(settings) as services:
            await run_until(stop, services, listener, take_events=True)


async def work(settings: Settings, host: str = "127.0.0.1", port: int | None = None) -> None:
    """With a port, a worker too answers probes and gives its metrics."""
    with nullcontext() if port is None else _bind(host, port) as listener, _stop_on_signal() as stop:
        async with open_services(settings) as services:
            await run_until(stop, services, listener, take_events=False)


async def run_until(
    stop: asyncio.Event, services: Services, listener: socket.socket | None, *, take_events: bool
) -> None:
    """Events are stored from the first moment, while the models still load, and probes are answered to the last."""
    async with _open_gateways(services.settings) as gateways:
        conversation = Conversation(services, [gateway.surface for gateway in gateways])
        listening = gateways if take_events else []
        health = Health(services, listening, stop)
        web = health.web_app()
        for gateway in listening:
            await gateway.listen(web, conversation.accept)
        async with serving(web, listener) if listener else nullcontext(), asyncio.TaskGroup() as tasks:
            tasks.create_task(chores.run_until(stop, health.warm_up()))
            tasks.create_task(services.upkeep.run(stop))
            tasks.create_task(services.syncer.run(stop))
            # With no platform to reply on, waiting jobs are left for a process that has one.
            if gateways:
                tasks.create_task(conversation.run(stop))
            await stop.wait()
            logger.info("Stopping: finishing the jobs in hand")
            for gateway in listening:
                await gateway.stop_listening()


@asynccontextmanager
async def _open_gateways(settings: Settings) -> AsyncIterator[list[Gateway]]:
    gateways: list[Gateway] = []
    if settings.slack_bot_token or settings.slack_app_token or settings.slack_signing_secret:
        from bot.slack.gateway import SlackGateway

        gateways.append(SlackGateway(settings))
    if settings.wants_teams:
        require("microsoft_teams")
        from bot.teams.gateway import TeamsGateway

        gateways.append(TeamsGateway(settings))
    if not gateways:
        logger.warning("No chat platform is set up, so no question can arrive. See docs/slack.md or docs/teams.md.")
    async with AsyncExitStack() as stack:
        for gateway in gateways:
            stack.push_async_callback(gateway.close)
        yield gateways


def _bind(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise PolicybotError(f"Cannot listen on {host} port {port}: {error}. Try another --host or --port.") from None


@contextmanager
def _stop_on_signal() -> Iterator[asyncio.Event]:
    """The first signal drains. A second ends the process at once, which loses nothing either."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def drain(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    before = {number: signal.signal(number, drain) for number in STOP_SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
