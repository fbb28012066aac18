"""Getting a reply to its readers."""

from __future__ import annotations

import hashlib
import logging
import re
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus

import aiohttp
from cachetools import TTLCache
from yarl import URL

from bot.conversation.messages import Address, Reply
from bot.conversation.surface import retry_after
from bot.network import proxy_for
from bot.slack.api import (
    BAD_BLOCKS,
    HIDDEN_CHANNEL,
    Json,
    SlackApi,
    SlackRateLimited,
    SlackRefusal,
    SlackUnavailable,
    checked,
    failure,
)
from bot.slack.files import upload_picture
from bot.slack.rendering import SlackMessage, render_reply
from bot.slack.route import Route
from rag.errors import PolicybotError, Refusal

logger = logging.getLogger(__name__)
MAX_UPDATE_TEXT = 4000
RECENT_MESSAGES = 100
AS_WRITTEN: Json = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}
Post = Callable[[str, list[Json]], Awaitable[str]]
"""Takes text and blocks, and gives the message's id."""


class Poster:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        # What a reply has already cost, for when its last message has to wait.
        self._parts_posted: TTLCache[str, list[SlackMessage]] = TTLCache(1000, 3600)
        self._pictures: TTLCache[str, str] = TTLCache(1000, 3600)

    async def send(self, address: Address, reply: Reply, key: str, only_for: str | None) -> str:
        """The last message of a long reply bears the key, so that `find` never takes a part for the whole."""
        post = partial(self._whisper, address, only_for) if only_for else partial(self._say, address)
        *earlier, last = await self._render(reply, key)
        for number, message in enumerate(earlier):
            if self._parts_posted.get(key, [])[: number + 1] != earlier[: number + 1]:
                await _post_plainer_until_taken(post, message)
                self._parts_posted[key] = earlier[: number + 1]
        message_id = await _post_plainer_until_taken(post, last, _marker(key))
        self._parts_posted.pop(key, None)
        self._pictures.pop(key, None)
        return message_id

    async def find(self, address: Address, key: str) -> str | None:
        try:
            if address.thread:
                thread = self._api.items("conversations.replies", "messages", channel=address.place, ts=address.thread)
                messages = [message async for message in thread]
            else:
                history = await self._api.call("conversations.history", channel=address.place, limit=RECENT_MESSAGES)
                messages = history["messages"]
        except SlackRefusal:
            return None
        except SlackUnavailable as error:
            if error.code in ("missing_scope", "not_allowed_token_type", "unknown_method"):
                return None
            raise
        marker = _marker(key)
        for message in messages:
            if any(block.get("block_id") == marker for block in message.get("blocks") or []):
                return str(message["ts"])
        return None

    async def update(self, address: Address, message_id: str, reply: Reply) -> None:
        first, *rest = render_reply(reply)
        if Route.of(address).ephemeral:
            replace: Post = partial(self._respond, address, replace=True)
            add: Post = partial(self._respond, address)
        else:
            replace, add = partial(self._edit, address, message_id), partial(self._say, address)
        await _post_plainer_until_taken(replace, first)
        for message in rest:
            await _post_plainer_until_taken(add, message)

    async def _render(self, reply: Reply, key: str) -> list[SlackMessage]:
        if reply.picture and key not in self._pictures:
            try:
                self._pictures[key] = await upload_picture(self._api, reply.picture)
            except PolicybotError as error:
                logger.warning("Left a picture out of a reply", extra={"cause": str(error)})
        return render_reply(reply, self._pictures.get(key) if reply.picture else None)

    async def _say(self, address: Address, text: str, blocks: list[Json]) -> str:
        where: Json = {"channel": address.place, "thread_ts": address.thread}
        call = partial(self._api.client.chat_postMessage, **where, text=text, blocks=blocks or None, **AS_WRITTEN)
        return str((await self._api.limited(f"chat.postMessage {address.place}", call))["ts"])

    async def _whisper(self, address: Address, person_id: str, text: str, blocks: list[Json]) -> str:
        route = Route.of(address)
        # Nobody sees an ephemeral message in a thread that has no replies.
        thread = None if route.starts_thread else address.thread
        call = self._api.client.chat_postEphemeral(
            channel=address.place, user=person_id, thread_ts=thread, text=text, blocks=blocks or None, **AS_WRITTEN
        )
        try:
            return str((await checked(call))["message_ts"] or "")
        except SlackRefusal as refusal:
            if route.response_url and refusal.code in {*HIDDEN_CHANNEL, "user_not_in_channel"}:
                return await self._respond(address, text, blocks)
            raise

    async def _edit(self, address: Address, message_id: str, text: str, blocks: list[Json]) -> str:
        if len(text) > MAX_UPDATE_TEXT:
            text = text[: MAX_UPDATE_TEXT - 1].rpartition(" ")[0] + "…"
        call = self._api.client.chat_update(
            channel=address.place, ts=message_id, text=text, blocks=blocks, parse="none"
        )
        await checked(call)
        return message_id

    async def _respond(self, address: Address, text: str, blocks: list[Json], *, replace: bool = False) -> str:
        url = URL(Route.of(address).response_url)
        if not self._api.is_own_host(url, "hooks"):
            raise Refusal("The address for a private reply is not Slack's.")
        body = {"response_type": "ephemeral", "replace_original": replace, "text": text, **AS_WRITTEN}
        body |= {"blocks": blocks} if blocks else {}
        try:
            async with self._api.session.post(
                url, json=body, allow_redirects=False, proxy=proxy_for(str(url))
            ) as response:
                if response.status == HTTPStatus.OK:
                    return ""
                if response.status == HTTPStatus.TOO_MANY_REQUESTS:
                    raise SlackRateLimited(retry_after(response.headers.get("Retry-After")))
                # The error's code comes either bare or in JSON.
                code = re.search(r"[a-z]+(?:_[a-z]+)+", (await response.text())[:500])
        except (aiohttp.ClientError, TimeoutError) as error:
            raise SlackUnavailable(f"no connection: {type(error).__name__}") from None
        raise failure(code[0] if code else f"status {response.status}")


async def _post_plainer_until_taken(post: Post, message: SlackMessage, marker: str | None = None) -> str:
    for blocks in filter(None, message.layouts):
        marked = [blocks[0] | {"block_id": marker}, *blocks[1:]] if marker else blocks
        try:
            return await post(message.text, marked)
        except SlackRefusal as refusal:
            if refusal.code not in BAD_BLOCKS:
                raise
            logger.warning("Slack rejected a reply's blocks", extra={"cause": refusal.code})
    return await post(message.text, [])


def _marker(key: str) -> str:
    """A block id. Unlike message metadata, it needs no registering and always comes back."""
    return "reply-" + hashlib.sha256(key.encode()).hexdigest()[:24]
