"""Sends each reply once, although the job that makes it may run more than once."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from bot.conversation.messages import Address, Reply
from bot.conversation.store.ledger import Ledger
from bot.conversation.surface import Surface
from rag.errors import Refusal, Unavailable


class Outbox:
    def __init__(self, ledger: Ledger, surfaces: Mapping[str, Surface]) -> None:
        self._ledger = ledger
        self._surfaces = surfaces

    async def sent(self, address: Address, key: str) -> str | None:
        """The id of the reply with this key. After a crash in mid-send, the platform is asked whether it arrived."""
        attempt = await self._ledger.attempt(key)
        if attempt is None:
            return None
        if attempt.message_id is not None:
            return attempt.message_id
        with suppress(Refusal):
            if message_id := await self._surfaces[address.platform].find(address, key):
                await self._record(key, message_id)
                return message_id
        return None

    async def send(self, address: Address, reply: Reply, key: str, only_for: str | None = None) -> str:
        if (message_id := await self.sent(address, key)) is not None:
            return message_id
        await self._ledger.begin_reply(key)
        message_id = await self._surfaces[address.platform].send(address, reply, key=key, only_for=only_for)
        await self._record(key, message_id)
        return message_id

    async def _record(self, key: str, message_id: str) -> None:
        # To fail now would run the job again, for a reply that has arrived.
        with suppress(Unavailable):
            await self._ledger.end_reply(key, message_id)
