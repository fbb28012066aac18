"""Slack's Web API, with its failures turned into ours."""

from __future__ import annotations

import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from http import HTTPStatus
from typing import Any

import aiohttp
from cachetools import TTLCache
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from bot.conversation.surface import LONGEST_WAIT_SECONDS, RateLimited, retry_after
from bot.network import proxy_for
from bot.slack.options import SlackOptions
from rag.documents import Record
from rag.errors import PolicybotError, Refusal, Unavailable

Json = dict[str, Any]

TIMEOUT_SECONDS = 20
PAGE_SIZE = 999

HIDDEN_CHANNEL = {"channel_not_found", "not_in_channel"}
MISSING_FILE = {"file_not_found", "file_deleted"}
BAD_BLOCKS = {
    "invalid_attachments",
    "invalid_blocks",
    "invalid_blocks_format",
    "msg_blocks_too_long",
    "only_one_table_allowed",
}
# A bad token or scope is not among these: once it is mended, the same call works.
FINAL_ERRORS = {
    *HIDDEN_CHANNEL,
    *MISSING_FILE,
    *BAD_BLOCKS,
    "access_denied",
    "cannot_dm_bot",
    "cannot_reply_to_message",
    "cant_update_message",
    "edit_window_closed",
    "expired_url",
    "is_archived",
    "message_not_found",
    "msg_too_long",
    "not_visible",
    "restricted_action",
    "restricted_action_read_only_channel",
    "restricted_action_thread_locked",
    "thread_not_found",
    "used_url",
    "user_disabled",
    "user_not_found",
    "user_not_in_channel",
    "user_not_visible",
}

# Below this level the SDKs log whole payloads.
sdk_logger = logging.getLogger("slack_sdk")
sdk_logger.setLevel(logging.ERROR)


class SlackRefusal(Refusal):
    def __init__(self, code: str) -> None:
        super().__init__(f"Slack refused the request ({code}).")
        self.code = code


class SlackUnavailable(Unavailable):
    def __init__(self, code: str) -> None:
        remedy = " The app lacks a scope: `policybot doctor` names it." if code == "missing_scope" else ""
        super().__init__(f"Slack could not be used ({code}).{remedy}")
        self.code = code


class SlackRateLimited(RateLimited, SlackUnavailable):
    def __init__(self, seconds: float) -> None:
        Unavailable.__init__(self, "Slack could not be used (ratelimited).")
        self.code, self.seconds = "ratelimited", seconds


class Identity(Record):
    """The bot and its workspace, as `auth.test` gives them."""

    user_id: str
    team_id: str
    user: str = ""
    team: str = ""
    bot_id: str | None = None
    enterprise_id: str | None = None


def failure(code: str) -> PolicybotError:
    return SlackRefusal(code) if code in FINAL_ERRORS else SlackUnavailable(code)


async def checked(call: Awaitable[AsyncSlackResponse]) -> AsyncSlackResponse:
    """The SDK's own errors quote the response, which may hold someone's text, so only the code is kept."""
    try:
        return await call
    except SlackApiError as error:
        if getattr(error.response, "status_code", None) == HTTPStatus.TOO_MANY_REQUESTS:
            headers = {name.lower(): value for name, value in error.response.headers.items()}
            raise SlackRateLimited(retry_after(headers.get("retry-after"))) from None
        data = getattr(error.response, "data", None)
        raise failure(str(data.get("error", "bad response")) if isinstance(data, dict) else "bad response") from None
    except (SlackClientError, aiohttp.ClientError, TimeoutError) as error:
        raise SlackUnavailable(f"no connection: {type(error).__name__}") from None


class SlackApi:
    def __init__(self, options: SlackOptions) -> None:
        if options.slack_bot_token is None:
            raise PolicybotError("SLACK_BOT_TOKEN is not set.")
        self.base_url = URL(options.slack_api_url)
        self.session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS), cookie_jar=aiohttp.DummyCookieJar()
        )
        # Nothing is retried here: a post may have been made, or be out of date after a wait, so its job looks first.
        self.client = AsyncWebClient(
            token=options.slack_bot_token.get_secret_value(),
            base_url=options.slack_api_url,
            session=self.session,
            logger=sdk_logger,
            retry_handlers=[],
        )
        # Set afterwards, since the constructor would read HTTPS_PROXY and ignore NO_PROXY.
        self.client.proxy = proxy_for(options.slack_api_url)
        self._paused_until: TTLCache[str, float] = TTLCache(10_000, LONGEST_WAIT_SECONDS)
        self._identity: Identity | None = None

    async def aclose(self) -> None:
        await self.session.close()

    async def identity(self) -> Identity:
        if self._identity is None:
            self._identity = Identity.model_validate((await checked(self.client.auth_test())).data)
        return self._identity

    async def socket_url(self, app_token: str) -> str:
        return str((await checked(self.client.apps_connections_open(app_token=app_token)))["url"])

    async def call(self, method: str, **arguments: str | int) -> AsyncSlackResponse:
        """A method with flat arguments. They go as a form, where the SDK would put them in the URL."""
        return await self.limited(method, lambda: self.client.api_call(method, data=arguments))

    async def limited(self, limit: str, call: Callable[[], Awaitable[AsyncSlackResponse]]) -> AsyncSlackResponse:
        """Once Slack has asked for a wait, no call under the same limit is made until it is over."""
        if (seconds := self._paused_until.get(limit, 0) - time.monotonic()) > 0:
            raise SlackRateLimited(seconds)
        try:
            return await checked(call())
        except RateLimited as refusal:
            self._paused_until[limit] = time.monotonic() + refusal.seconds
            raise

    async def items(self, method: str, field: str, **arguments: str) -> AsyncIterator[Any]:
        """Each item of a list that comes in pages."""
        page_arguments: Json = {**arguments, "limit": PAGE_SIZE}
        while True:
            page = await self.call(method, **page_arguments)
            for item in page[field] or []:
                yield item
            if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
                return
            page_arguments["cursor"] = cursor

    def is_own_host(self, url: URL, subdomain: str) -> bool:
        """Whether a URL is on this subdomain of Slack's, or on the Web API's own host and port."""
        if (url.scheme, url.host, url.port) == (self.base_url.scheme, self.base_url.host, self.base_url.port):
            return True
        hosts = (f"{subdomain}.slack.com", f"{subdomain}.slack-gov.com")
        return url.scheme == "https" and url.host in hosts and url.is_default_port()
