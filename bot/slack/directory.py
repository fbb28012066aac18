"""Who is in which channel, and which are public, in as few look-ups as will do.

A minute, Slack lists a person's channels some 20 times and a channel's members 100 times. So one list of channels is
tried first, and where that is used up, the channels' own lists are shared between askers.
"""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from cachetools import TTLCache

from bot.slack.api import SlackApi, SlackRefusal, SlackUnavailable
from rag.library.records import now

ROUGHLY = timedelta(seconds=60)
REMEMBERED = 5000
NO_LIST = ("ratelimited", "unknown_method", "missing_scope", "not_allowed_token_type")


class Heard(NamedTuple):
    asked_at: datetime
    ids: frozenset[str]


class Directory:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._channels: TTLCache[str, Heard] = TTLCache(REMEMBERED, ROUGHLY.seconds)
        self._members: TTLCache[str, Heard] = TTLCache(REMEMBERED, ROUGHLY.seconds)
        self._public_at: TTLCache[str, datetime] = TTLCache(10 * REMEMBERED, ROUGHLY.seconds)
        self._asking = asyncio.Lock()

    async def joined(self, person_id: str, place_ids: Collection[str], since: datetime, roughly: bool) -> set[str]:
        # One at a time, so that the questions of a burst share what the first of them found.
        async with self._asking:
            listed = _since(self._channels.get(person_id), since)
            unknown = [each for each in place_ids if not _since(self._members.get(each), since)]
            if listed is None and len(unknown) > 1:
                listed = await self._list(person_id)
            if listed is not None:
                return set(place_ids) & listed.ids
            oldest = now() - ROUGHLY if roughly and len(unknown) > 1 else since
            rosters = await asyncio.gather(*(self._roster(each, oldest) for each in place_ids), return_exceptions=True)
        found = set()
        for place_id, roster in zip(place_ids, rosters, strict=True):
            if isinstance(roster, BaseException):
                raise roster
            if person_id in roster.ids:
                found.add(place_id)
        return found

    async def still_public(self, place_ids: Collection[str], since: datetime, may_ask: bool) -> set[str]:
        def vouched() -> set[str]:
            return {each for each in place_ids if self._public_at.get(each, since) > since}

        if may_ask:
            async with self._asking:
                if len(vouched()) < len(place_ids) and not _since(self._channels.get(""), since):
                    await self._list("")
        return vouched()

    async def _list(self, person_id: str) -> Heard | None:
        """The channels of a person, or with no id the bot's. None where Slack will not list them just now."""
        asked_at, whose = now(), {"user": person_id} if person_id else {}
        listing = self._api.items(
            "users.conversations", "channels", types="public_channel,private_channel,mpim", **whose
        )
        try:
            channels = [channel async for channel in listing]
        except SlackRefusal:
            return None
        except SlackUnavailable as error:
            if error.code in NO_LIST:
                return None
            raise
        for channel in channels:
            if channel.get("is_private") is False and not channel.get("is_mpim"):
                self._public_at[channel["id"]] = asked_at
            else:
                self._public_at.pop(channel["id"], None)
        self._channels[person_id] = heard = Heard(asked_at, frozenset(channel["id"] for channel in channels))
        return heard

    async def _roster(self, place_id: str, since: datetime) -> Heard:
        if heard := _since(self._members.get(place_id), since):
            return heard
        asked_at = now()
        try:
            members = [each async for each in self._api.items("conversations.members", "members", channel=place_id)]
        except SlackRefusal:
            members = []
        self._members[place_id] = heard = Heard(asked_at, frozenset(members))
        return heard


def _since(heard: Heard | None, moment: datetime) -> Heard | None:
    return heard if heard and heard.asked_at > moment else None
