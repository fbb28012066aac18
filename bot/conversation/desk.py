"""What every flow works with: the parts of the bot, and the one exchange that it is handling."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from bot.conversation.access import Access, Reader
from bot.conversation.actions import opaque_id
from bot.conversation.messages import Address, Press, Reply
from bot.conversation.outbox import Outbox
from bot.conversation.store.ledger import Ledger
from bot.conversation.store.referrals import Referrals
from bot.conversation.store.threads import Threads
from bot.conversation.store.turns import Turns
from bot.conversation.store.verified import VerifiedAnswers
from bot.conversation.surface import Surface
from rag.errors import Refusal
from rag.library.jobs import Job

if TYPE_CHECKING:
    from bot.wiring import Services


class Denied(Refusal):
    """Something that this person may not do, or that can no longer be done. Only they need to hear why."""


class Desk:
    def __init__(self, services: Services, surfaces: Iterable[Surface]) -> None:
        self.services = services
        self.settings = services.settings
        self.library = services.library
        self.surfaces: dict[str, Surface] = {surface.platform: surface for surface in surfaces}
        self.access = Access(self.library, self.surfaces, self.settings)
        self.ledger = Ledger(services.database)
        self.threads = Threads(services.database)
        self.turns = Turns(services.database)
        self.referrals = Referrals(services.database)
        self.verified = VerifiedAnswers(services.database)
        self.outbox = Outbox(self.ledger, self.surfaces)

    async def exchange(self, job: Job, address: Address, person_id: str, *, hidden: bool = False) -> Exchange:
        reader = await self.access.reader(address, person_id, job.created_at, hidden=hidden)
        return Exchange(self, reader, reply_key(job))

    def owners_channel(self, reader: Reader) -> Address | None:
        """The one on the reader's platform, or else the other platform's."""
        surfaces = [reader.surface, *self.surfaces.values()]
        addresses = (surface.address_of(place) for surface in surfaces for place in self.settings.owners_channel)
        return next((address for address in addresses if address), None)

    @asynccontextmanager
    async def working_on(self, address: Address, message_id: str) -> AsyncIterator[None]:
        surface = self.surfaces[address.platform]
        await surface.begin(address, message_id)
        try:
            yield
        finally:
            await surface.end(address, message_id)


@dataclass(frozen=True)
class Exchange:
    """One event from one person, and the way back to them."""

    desk: Desk
    reader: Reader
    key: str
    """That of the one reply to the event."""

    @property
    def received_at(self) -> datetime:
        return self.reader.since

    async def reply(self, reply: Reply, key: str | None = None) -> str:
        reader = self.reader
        only_for = reader.person.id if reader.hidden and reader.place.kind != "direct" else None
        return await self.desk.outbox.send(reader.address, reply, key or self.key, only_for)

    async def aside(self, reply: Reply) -> None:
        """Say what is no secret but interests nobody else: to this person alone, where the platform can."""
        hidden = self.reader.hidden or self.reader.surface.traits.hidden_replies
        await replace(self, reader=replace(self.reader, hidden=hidden)).reply(reply)

    async def settle(self, press: Press, outcome: Reply) -> None:
        """Put the outcome in place of the message that offered the choice. The home page is drawn again instead."""
        if press.home:
            return
        if press.message_id is not None:
            with suppress(Refusal):
                await self.reader.surface.update(press.address, press.message_id, outcome)
                return
        await self.reply(outcome)

    async def at_full_reach(self) -> Exchange:
        """Among outsiders, a member hears about the whole library, but privately."""
        if self.reader.is_among_outsiders:
            return replace(self, reader=await self.desk.access.privately(self.reader))
        return self

    def require_owner(self, deed: str) -> None:
        if not self.reader.is_owner:
            raise Denied(f"Only an owner of the library can {deed}.")


def reply_key(job: Job) -> str:
    """With the time, since a file that is unshared and shared again has a second job with the same key."""
    return opaque_id(job.key, job.created_at.isoformat())
