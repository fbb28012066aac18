"""What every flow works with: the parts of the bot, and the one exchange that it is handling."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from cachetools import TTLCache

from bot.conversation.access import AGAIN_SECONDS, Access, Reader
from bot.conversation.actions import opaque_id
from bot.conversation.meaning.small_talk import SmallTalk
from bot.conversation.meaning.troubles import Troubles
from bot.conversation.messages import Address, Press, Reply
from bot.conversation.outbox import Notice, Outbox
from bot.conversation.store.glossary import Glossary
from bot.conversation.store.ledger import Ledger
from bot.conversation.store.profiles import Profiles
from bot.conversation.store.referrals import Referrals
from bot.conversation.store.stewardships import Stewardships
from bot.conversation.store.threads import Threads
from bot.conversation.store.turns import Turns
from bot.conversation.store.verified import VerifiedAnswers
from bot.conversation.surface import RateLimited, Surface
from ingestion.jobs import Job
from ingestion.worker import Later
from rag.errors import Refusal, Unavailable
from rag.library.records import DocumentInfo, now

if TYPE_CHECKING:
    from bot.wiring import Services

REMOVAL_PREFIX = "removal:"
TIDYING = "tidying"
Holds = Callable[[Reader], Awaitable[bool]]
"""Whether a reply that has been composed may still be shown to its reader, as they are now."""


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
        self.profiles = Profiles(services.database)
        self.glossary = Glossary(services.database)
        self.stewardships = Stewardships(services.database)
        self.troubles = Troubles(services.sentence_encoder, services.model)
        self.likeness = services.likeness
        self.small_talk = SmallTalk(services.sentence_encoder)
        self.outbox = Outbox(self.ledger, services.jobs, self.surfaces)
        self.turned_away: TTLCache[str, bool] = TTLCache(10_000, 3600)
        """The jobs that have met a rate limit. They share no look-up from before their wait."""

    async def exchange(self, job: Job, address: Address, person_id: str, *, hidden: bool = False) -> Exchange:
        since = now() if job.key in self.turned_away else job.created_at
        reader = await self.access.reader(address, person_id, since, hidden=hidden)
        return Exchange(self, reader, reply_key(job), job.created_at)

    def address_of(self, place: str) -> Address | None:
        """None for a place of the command line, or of a platform that this process does not serve."""
        platform, _, place_id = place.partition(":")
        return self.surfaces[platform].address_of(place_id) if platform in self.surfaces else None

    def owners_channel(self, reader: Reader) -> Address | None:
        """The one on the reader's platform, or else the other platform's."""
        surfaces = [reader.surface, *self.surfaces.values()]
        addresses = (surface.address_of(place) for surface in surfaces for place in self.settings.owners_channel)
        return next((address for address in addresses if address), None)

    @asynccontextmanager
    async def working_on(self, address: Address, message_id: str) -> AsyncIterator[None]:
        await self.surfaces[address.platform].begin(address, message_id)
        is_waiting = False
        try:
            yield
        except (Later, RateLimited):
            is_waiting = True
            raise
        finally:
            if not is_waiting:
                await self.done_with(address, message_id)

    async def done_with(self, address: Address, message_id: str) -> None:
        """A sign of work that cannot be taken back now is left to a job."""
        try:
            await self.surfaces[address.platform].end(address, message_id)
        except Unavailable as error:
            payload = {"address": address.model_dump(mode="json"), "message": message_id}
            delay = error.seconds if isinstance(error, RateLimited) else 0
            with suppress(Unavailable):
                key = f"{TIDYING}:{opaque_id(address.place, message_id, now().isoformat())}"
                await self.services.jobs.add(key, "background", TIDYING, payload, delay=delay)


@dataclass(frozen=True)
class Exchange:
    """One event from one person, and the way back to them."""

    desk: Desk
    reader: Reader
    key: str
    """That of the one reply to the event."""
    received_at: datetime

    async def reply(self, reply: Reply, key: str | None = None, *, holds: Holds | None = None) -> str:
        """A reply that shows anything of the library says by `holds` what must still be true as it is posted."""
        check = partial(self._check, holds) if holds else None
        return await self.desk.outbox.send(self.reader.address, reply, key or self.key, self._only_for, check)

    def showing(self, documents: Collection[DocumentInfo]) -> Holds:
        """The reader may still see these documents, and none has lost a version."""

        async def holds(reader: Reader) -> bool:
            current = await self.desk.access.documents(reader, [document.id for document in documents])
            return _version_ids(documents) <= _version_ids(current)

        return holds

    async def aside(self, reply: Reply) -> None:
        """Say what is no secret but interests nobody else: to this person alone, where the platform can."""
        hidden = self.reader.hidden or self.reader.surface.traits.hidden_replies
        await replace(self, reader=replace(self.reader, hidden=hidden)).reply(reply)

    async def in_private(self) -> Exchange:
        """For a reply that nobody else may see, on any platform."""
        return self if self.reader.is_alone else replace(self, reader=await self.desk.access.privately(self.reader))

    async def settle(self, press: Press, outcome: Reply) -> None:
        """Put the outcome in place of the message that offered the choice. The home page is drawn again instead."""
        if not press.home:
            await self.desk.outbox.notify(
                Notice(
                    address=press.address,
                    reply=outcome,
                    key=self.key,
                    only_for=self._only_for,
                    replaces=press.message_id,
                )
            )

    async def at_full_reach(self) -> Exchange:
        """Among outsiders, a member hears about the whole library, but privately."""
        return await self.in_private() if self.reader.is_among_outsiders else self

    def require_owner(self, deed: str) -> None:
        if not self.reader.is_owner:
            raise Denied(f"Only an owner of the library can {deed}.")

    @property
    def _only_for(self) -> str | None:
        return self.reader.person.id if self.reader.hidden and self.reader.place.kind != "direct" else None

    async def _check(self, holds: Holds) -> None:
        """The job runs again, and so composes its reply anew, if this one no longer holds."""
        reader = await self.desk.access.afresh(self.reader)
        # Twice, since the first may wait on the platform. The second is answered from what the first heard.
        is_sound = await holds(reader) and not await self.desk.ledger.is_under_way(REMOVAL_PREFIX, now())
        if not (is_sound and await holds(reader)):
            raise Later(AGAIN_SECONDS)


def _version_ids(documents: Collection[DocumentInfo]) -> set[str]:
    return {entry.version.id for document in documents for entry in document.history}


def reply_key(job: Job) -> str:
    """With the time, since a file that is unshared and shared again has a second job with the same key."""
    return opaque_id(job.key, job.created_at.isoformat())
