"""Slack as the conversation layer sees it."""

from __future__ import annotations

import asyncio
import logging
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from cachetools import TTLCache

from bot.conversation.messages import Address, Attachment, Home, Person, Place, Platform, Reply
from bot.conversation.surface import Download, RateLimited, Revision, Traits
from bot.slack import files
from bot.slack.api import HIDDEN_CHANNEL, SlackApi, SlackRefusal, SlackUnavailable, checked
from bot.slack.directory import Directory
from bot.slack.home import render_home
from bot.slack.posting import Poster
from bot.slack.route import Route
from bot.slack.text import typed_text
from rag.errors import PolicybotError

logger = logging.getLogger(__name__)
POST_LIMITS = ((1, 1.05),)
WORKING_REACTION = "eyes"
REACTION_SECONDS = 2
MESSAGES_ABOVE = 10
MAY_STILL_SHOW = ("no connection", "bad response", "ratelimited", "internal_error", "service_unavailable")
NOT_A_MEMBER = ("is_restricted", "is_ultra_restricted", "is_stranger", "is_bot", "deleted")
_PLACE_ID = re.compile(r"[CDGUW][A-Z0-9_]+")


class SlackSurface:
    platform: Platform = "slack"
    traits = Traits(hidden_replies=True, channel_files=True, post_limits=POST_LIMITS, private_command="/policy")

    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._poster = Poster(api)
        self._directory = Directory(api)
        # Whether the reaction may be showing. A job that waits is begun more than once.
        self._reacted: TTLCache[tuple[str, str], bool] = TTLCache(10_000, 3600)

    def address_of(self, place_id: str) -> Address | None:
        """A person's id stands for their direct chat."""
        return Route().to(place_id) if _PLACE_ID.fullmatch(place_id) else None

    async def direct(self, person_id: str, address: Address) -> Address:
        return Route().to((await self._api.call("conversations.open", users=person_id))["channel"]["id"])

    async def person(self, person_id: str, address: Address) -> Person:
        bot = await self._api.identity()
        user = (await self._api.call("users.info", user=person_id))["user"]
        profile = user.get("profile") or {}
        in_workspace = user.get("team_id") == bot.team_id
        in_grid = (
            bool(bot.enterprise_id) and (user.get("enterprise_user") or {}).get("enterprise_id") == bot.enterprise_id
        )
        member = (in_workspace or in_grid) and not any(user.get(flag) for flag in NOT_A_MEMBER)
        return Person(
            id=person_id,
            name=profile.get("real_name") or profile.get("display_name") or user.get("name") or person_id,
            member=member,
            admin=member and in_workspace and bool(user.get("is_admin") or user.get("is_owner")),
            timezone=user.get("tz"),
            bot=bool(user.get("is_bot")),
        )

    async def place(self, address: Address) -> Place:
        route = Route.of(address)
        # A command can also come from two people's own chat, whose id starts alike.
        if address.place.startswith(("U", "W")) or (address.place.startswith("D") and not route.response_url):
            return Place(id=address.place, kind="direct")
        try:
            channel = (await self._api.call("conversations.info", channel=address.place))["channel"]
        except SlackRefusal as refusal:
            if route.response_url and refusal.code in HIDDEN_CHANNEL:
                # A command also works where the bot is not. Take the place for the strictest kind.
                return Place(id=address.place, kind="private", shared=True)
            raise
        if channel.get("is_im"):
            return Place(id=address.place, kind="direct")
        return Place(
            id=address.place,
            kind="private" if channel.get("is_private") or channel.get("is_mpim") else "public",
            name="" if channel.get("is_mpim") else channel.get("name") or "",
            shared=route.shared or bool(channel.get("is_ext_shared") or channel.get("is_pending_ext_shared")),
        )

    async def joined(
        self, person_id: str, place_ids: Collection[str], since: datetime, *, roughly: bool = False
    ) -> set[str]:
        return await self._directory.joined(person_id, place_ids, since, roughly)

    async def still_public(self, place_ids: Collection[str], since: datetime, *, may_ask: bool) -> set[str]:
        return await self._directory.still_public(place_ids, since, may_ask)

    async def said_before(self, address: Address, message_id: str) -> list[str]:
        try:
            if address.thread in (None, message_id):
                where: dict[str, str | int] = {"channel": address.place, "latest": message_id, "limit": MESSAGES_ABOVE}
                messages = (await self._api.call("conversations.history", **where))["messages"]
            else:
                thread = self._api.items(
                    "conversations.replies", "messages", channel=address.place, ts=address.thread or ""
                )
                messages = [message async for message in thread]
        except SlackRefusal:
            return []
        bot = (await self._api.identity()).user_id
        spoken = [each for each in messages if each.get("user") not in (None, bot) and not each.get("bot_id")]
        above = sorted(
            (each for each in spoken if float(each["ts"]) < float(message_id)), key=lambda each: float(each["ts"])
        )
        return [typed_text(each.get("text") or "", bot) for each in reversed(above[-MESSAGES_ABOVE:])]

    async def locate(self, file: Attachment, address: Address) -> Address | None:
        return await files.locate(self._api, file, address)

    async def download(self, file: Attachment, max_bytes: int) -> Download:
        return await files.download(self._api, file, max_bytes)

    async def revision(self, file_id: str) -> Revision | None:
        return await files.revision(self._api, file_id)

    async def begin(self, address: Address, message_id: str) -> None:
        """An answer must not wait for a reaction, or fail with one."""
        if (address.place, message_id) not in self._reacted:
            self._reacted[address.place, message_id] = True
            try:
                await self._react("reactions.add", address, message_id)
            except PolicybotError as error:
                self._reacted[address.place, message_id] = not isinstance(error, RateLimited)
                logger.debug("Left a reaction out", extra={"cause": str(error)})

    async def end(self, address: Address, message_id: str) -> None:
        if self._reacted.pop((address.place, message_id), True):
            with suppress(SlackRefusal):
                try:
                    await self._react("reactions.remove", address, message_id)
                except SlackUnavailable as error:
                    if error.code.startswith(MAY_STILL_SHOW):
                        raise

    async def send(self, address: Address, reply: Reply, *, key: str, only_for: str | None = None) -> str:
        return await self._poster.send(address, reply, key, only_for)

    async def find(self, address: Address, key: str) -> str | None:
        return await self._poster.find(address, key)

    async def update(self, address: Address, message_id: str, reply: Reply) -> None:
        await self._poster.update(address, message_id, reply)

    async def show_home(self, person_id: str, address: Address, home: Home) -> None:
        await checked(self._api.client.views_publish(user_id=person_id, view=render_home(home, address.place)))

    async def _react(self, method: str, address: Address, message_id: str) -> None:
        if Route.of(address).response_url:
            return  # A command leaves no message to react to.
        reaction = {"channel": address.place, "timestamp": message_id, "name": WORKING_REACTION}
        try:
            async with asyncio.timeout(REACTION_SECONDS):
                await self._api.call(method, **reaction)
        except TimeoutError:
            raise SlackUnavailable("no connection: TimeoutError") from None
