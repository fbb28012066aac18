"""Calls to the Bot Connector, within its rate limits, with failures in the conversation's terms."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import TypeVar

import httpx
from cachetools import LRUCache
from microsoft_teams.api import ApiClient
from microsoft_teams.api.clients import ConversationClient
from microsoft_teams.common import Client, ClientOptions

from bot.conversation.messages import Address
from bot.teams.identity import Identity
from rag.errors import Refusal, Unavailable

Result = TypeVar("Result")

GLOBAL_SERVICE_URL = "https://smba.trafficmanager.net/teams"
TIMEOUT_SECONDS = 15
# (sends, seconds) in one conversation.
SEND_LIMITS = ((7, 1.0), (8, 2.0), (60, 30.0), (1800, 3600.0))
THROTTLED_TRIES = 3
LONGEST_WAIT_SECONDS = 30
PASSING_FAULTS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PRECONDITION_FAILED, HTTPStatus.TOO_MANY_REQUESTS)


class TeamsRefusal(Refusal):
    def __init__(self, status: int) -> None:
        super().__init__(f"Teams refused the request (HTTP {status}).")
        self.status = status


class Connector:
    def __init__(self, identity: Identity, default_url: str | None) -> None:
        self._default_url = default_url or GLOBAL_SERVICE_URL
        self._http = Client(ClientOptions(timeout=TIMEOUT_SECONDS, token=identity.token))
        self._sent: LRUCache[str, deque[float]] = LRUCache(maxsize=10_000)

    async def call(self, address: Address, request: Callable[[ConversationClient], Awaitable[Result]]) -> Result:
        """The SDK does not wait out a 429 by itself."""
        client = ApiClient(address.route.get("service_url") or self._default_url, self._http).conversations
        for tries_left in reversed(range(THROTTLED_TRIES)):
            try:
                return await request(client)
            except httpx.HTTPStatusError as error:
                status = error.response.status_code
                if status == HTTPStatus.TOO_MANY_REQUESTS and tries_left:
                    await asyncio.sleep(_retry_after(error.response))
                elif error.response.is_client_error and status not in PASSING_FAULTS:
                    raise TeamsRefusal(status) from None
                else:
                    raise Unavailable(f"Teams is not answering (HTTP {status}).") from None
            except (httpx.HTTPError, ValueError) as error:
                raise Unavailable(f"Teams is not answering ({type(error).__name__}).") from None
        raise AssertionError("the last try returns or raises")

    async def take_turn(self, address: Address) -> None:
        """Book the earliest moment at which the conversation may be sent to, and wait for it."""
        sent = self._sent.setdefault(address.place, deque(maxlen=SEND_LIMITS[-1][0]))
        now = time.monotonic()
        moment = max([now, *(sent[-sends] + seconds for sends, seconds in SEND_LIMITS if len(sent) >= sends)])
        if moment - now > LONGEST_WAIT_SECONDS:
            raise Unavailable("This conversation has had as many messages as Teams allows for now.")
        sent.append(moment)
        await asyncio.sleep(moment - now)

    async def close(self) -> None:
        await self._http.http.aclose()


def _retry_after(response: httpx.Response) -> float:
    seconds = response.headers.get("Retry-After", "")
    return min(int(seconds), LONGEST_WAIT_SECONDS) if seconds.isdecimal() else 1
