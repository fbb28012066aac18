"""A Socket Mode connection that is kept alive, and that knows when it is not."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp

from bot.network import proxy_for
from bot.slack.api import SlackApi
from rag.errors import PolicybotError

logger = logging.getLogger(__name__)
PING_SECONDS = 10
LOOK_SECONDS = 5
LOOKS_BEFORE_REPLACING = 3
CONNECT_SECONDS = 30
CLOSE_SECONDS = 3
RETRY_SECONDS = (1, 2, 5, 15, 30)


class SocketConnection:
    """The SDK reconnects by itself, but can retry one expired URL for ever. So one that stays down is replaced."""

    def __init__(self, api: SlackApi, app: AsyncApp, app_token: str) -> None:
        self._api, self._app, self._app_token = api, app, app_token
        self._handler: AsyncSocketModeHandler | None = None
        self._failures = 0
        self._is_closing = False
        self.fault = ""
        """Why the last try failed."""
        self._task = asyncio.create_task(self._keep_connected())

    async def is_connected(self) -> bool:
        return self._handler is not None and await self._handler.client.is_connected()

    async def close(self) -> None:
        """Cancelled until it ends, since a cancellation can be swallowed by a wait that ends at the same moment."""
        self._is_closing = True
        while not self._task.done():
            self._task.cancel()
            await asyncio.wait([self._task], timeout=CLOSE_SECONDS)

    async def _keep_connected(self) -> None:
        while not self._is_closing:
            self._handler = AsyncSocketModeHandler(self._app, self._app_token, ping_interval=PING_SECONDS)
            try:
                await self._connect(self._handler)
                await self._until_lost()
                self.fault = "The connection was lost."
            except PolicybotError as error:
                self.fault = str(error)
            except TimeoutError:
                self.fault = "The WebSocket could not be opened."
            finally:
                await _hang_up(self._handler)
            logger.error("Not connected to Slack. `policybot doctor` checks the tokens.", extra={"cause": self.fault})
            await asyncio.sleep(RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)])
            self._failures += 1

    async def _connect(self, handler: AsyncSocketModeHandler) -> None:
        handler.client.wss_uri = await self._api.socket_url(self._app_token)
        handler.client.proxy = proxy_for(handler.client.wss_uri)
        async with asyncio.timeout(CONNECT_SECONDS):
            await handler.client.connect()  # type: ignore[no-untyped-call]
        self._failures, self.fault = 0, ""
        logger.info("Connected to Slack by Socket Mode")

    async def _until_lost(self) -> None:
        misses = 0
        while misses < LOOKS_BEFORE_REPLACING:
            await asyncio.sleep(LOOK_SECONDS)
            misses = 0 if await self.is_connected() else misses + 1


async def _hang_up(handler: AsyncSocketModeHandler) -> None:
    """The SDK says goodbye before it stops its tasks, and a peer that is gone never answers."""
    client = handler.client
    client.closed, client.auto_reconnect_enabled = True, False
    try:
        with suppress(TimeoutError, OSError, aiohttp.ClientError):
            async with asyncio.timeout(CLOSE_SECONDS / 2):
                await client.disconnect()  # type: ignore[no-untyped-call]
    finally:
        client.current_session = None
        await client.close()  # type: ignore[no-untyped-call]
