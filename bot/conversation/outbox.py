"""Sends each reply once, in its turn, and only while it still holds, although its job may run more than once."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar

from bot.conversation.messages import Address, Reply
from bot.conversation.pacing import Pacer
from bot.conversation.store.ledger import Ledger
from bot.conversation.surface import RateLimited, Surface
from ingestion.jobs import Job, Jobs
from ingestion.worker import Later
from rag.documents import Record
from rag.errors import Refusal, Unavailable

NOTICE = "notice"
NOT_WORTH_A_JOB_SECONDS = 0.05
running_job: ContextVar[Job | None] = ContextVar("running_job", default=None)


class Notice(Record):
    """News of something that has been done, and so cannot be composed again by running its job again."""

    address: Address
    reply: Reply
    key: str
    only_for: str | None = None
    replaces: str | None = None
    """The message that it takes the place of."""


class Outbox:
    def __init__(self, ledger: Ledger, jobs: Jobs, surfaces: Mapping[str, Surface]) -> None:
        self._ledger = ledger
        self._jobs = jobs
        self._surfaces = surfaces
        self._pacers = {platform: Pacer(surface.traits.post_limits) for platform, surface in surfaces.items()}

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

    async def await_turn(self, address: Address, key: str) -> None:
        """Called before a reply is composed, so that the wait holds no worker and ages nothing."""
        seconds = self._pacers[address.platform].wait(address.place, key)
        if seconds > NOT_WORTH_A_JOB_SECONDS:
            raise Later(seconds)
        await asyncio.sleep(seconds)

    async def send(
        self,
        address: Address,
        reply: Reply,
        key: str,
        only_for: str | None = None,
        check: Callable[[], Awaitable[None]] | None = None,
    ) -> str:
        """`check` runs just before the post, and raises to stop it."""
        if (message_id := await self.sent(address, key)) is not None:
            return message_id
        pacer = self._pacers[address.platform]
        if only_for is None:
            pacer.wait(address.place, key)
        await self._ledger.begin_reply(key)
        try:
            if check:
                await check()
            await self._require_lease()
            message_id = await self._surfaces[address.platform].send(address, reply, key=key, only_for=only_for)
        except (RateLimited, Later) as wait:
            if isinstance(wait, RateLimited):
                pacer.forget(key)
            # It certainly has not arrived, so the next try need not look for it.
            if not isinstance(wait, LeaseLost):
                await self._ledger.drop_attempt(key)
            raise
        await self._record(key, message_id)
        return message_id

    async def notify(self, notice: Notice) -> None:
        """Now, or else by a job of its own. A document's figures do not wait, as they might not hold by then."""
        try:
            await self.deliver(notice)
        except RateLimited as wait:
            kept = notice.model_copy(update={"reply": notice.reply.model_copy(update={"details": []})})
            await self._jobs.add(
                f"{NOTICE}:{notice.key}", "background", NOTICE, kept.model_dump(mode="json"), delay=wait.seconds
            )

    async def deliver(self, notice: Notice) -> None:
        if notice.replaces is not None:
            with suppress(Refusal):
                return await self._surfaces[notice.address.platform].update(
                    notice.address, notice.replaces, notice.reply
                )
        await self.send(notice.address, notice.reply, notice.key, notice.only_for)
        return None

    async def _require_lease(self) -> None:
        if (job := running_job.get()) and not await self._jobs.renew([job.key]):
            raise LeaseLost(0)

    async def _record(self, key: str, message_id: str) -> None:
        # To fail now would run the job again, for a reply that has arrived.
        with suppress(Unavailable):
            await self._ledger.end_reply(key, message_id)


class LeaseLost(Later):
    """This process was paused for so long that another has taken its job, or the job was cancelled."""
