"""Calls to the Bot Connector, with failures in the conversation's terms."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import TypeVar

import httpx
from microsoft_teams.api import ApiClient
from microsoft_teams.api.clients import ConversationClient
from microsoft_teams.common import Client, ClientOptions

from bot.conversation.messages import Address
from bot.conversation.surface import RateLimited, retry_after
from bot.teams.identity import Identity
from rag.errors import Refusal, Unavailable

Result = TypeVar("Result")

GLOBAL_SERVICE_URL = "https://smba.trafficmanager.net/teams"
TIMEOUT_SECONDS = 15
PASSING_FAULTS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PRECONDITION_FAILED)


class TeamsRefusal(Refusal):
    def __init__(self, status: int) -> None:
        super().__init__(f"Teams refused the request (HTTP {status}).")
        self.status = status


class Connector:
    def __init__(self, identity: Identity, default_url: str | None) -> None:
        self._default_url = default_url or GLOBAL_SERVICE_URL
        self._http = Client(ClientOptions(timeout=TIMEOUT_SECONDS, token=identity.token))

    async def call(self, address: Address, request: Callable[[ConversationClient], Awaitable[Result]]) -> Result:
        client = ApiClient(address.route.get("service_url") or self._default_url, self._http).conversations
        try:
            return await request(client)
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            if status == HTTPStatus.TOO_MANY_REQUESTS:
                raise RateLimited(retry_after(error.response.headers.get("Retry-After"))) from None
            if error.response.is_client_error and status not in PASSING_FAULTS:
                raise TeamsRefusal(status) from None
            raise Unavailable(f"Teams is not answering (HTTP {status}).") from None
        except (httpx.HTTPError, ValueError) as error:
            raise Unavailable(f"Teams is not answering ({type(error).__name__}).") from None

    async def close(self) -> None:
        await self._http.http.aclose()
