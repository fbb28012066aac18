"""The conversation layer as a server sees it: events go in, and workers turn them into replies."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from bot import logs
from bot.conversation import buttons, router
from bot.conversation.actions import opaque_id
from bot.conversation.desk import TIDYING, Desk, reply_key
from bot.conversation.documents import canvases, removals, reviews, sources, uploads
from bot.conversation.housekeeping import keep_house
from bot.conversation.intake import place_of, take_in
from bot.conversation.messages import (
    Address,
    Event,
    FileChanged,
    FileRemoved,
    FileShared,
    HomeOpened,
    Message,
    PlaceChanged,
    Press,
    Reply,
)
from bot.conversation.outbox import NOTICE, Notice, running_job
from bot.conversation.owners import digest
from bot.conversation.questions import corrections, troubles
from bot.conversation.surface import RateLimited, Surface
from ingestion.jobs import Busy, Job, Lane
from ingestion.worker import ABANDON_AFTER, Later, Worker
from rag.errors import PolicybotError, Unavailable
from rag.library.records import now

if TYPE_CHECKING:
    from bot.wiring import Services

log = logging.getLogger(__name__)

LANES: tuple[Lane, ...] = ("questions", "uploads", "removals", "background")
IDLE_LOOK_SECONDS = 0.025
APOLOGY_SECONDS = 3600
OTHER_PLATFORM_SECONDS = 2.0
_EVENTS: TypeAdapter[Event] = TypeAdapter(Event)


async def _tidy(desk: Desk, job: Job) -> None:
    address = Address.model_validate(job.payload["address"])
    if surface := desk.surfaces.get(address.platform):
        await surface.end(address, job.payload["message"])


async def _give_notice(desk: Desk, job: Job) -> None:
    notice = Notice.model_validate(job.payload)
    if notice.address.platform not in desk.surfaces:
        return _leave_to_others(job)
    await desk.outbox.await_turn(notice.address, notice.key)
    return await desk.outbox.deliver(notice)


# The jobs that the bot sets itself. All others are events.
CHORES: dict[str, Callable[[Desk, Job], Awaitable[None]]] = {
    corrections.KIND: corrections.correct,
    removals.AFTERMATH: removals.offer_earlier_version,
    digest.KIND: digest.send,
    reviews.KIND: reviews.remind,
    troubles.SCRUBBING: troubles.scrub,
    NOTICE: _give_notice,
    TIDYING: _tidy,
    sources.SUMMARY: sources.send_summary,
}


class Conversation:
    def __init__(self, services: Services, surfaces: Iterable[Surface]) -> None:
        self.desk = Desk(services, surfaces)
        self._apologies: set[asyncio.Task[None]] = set()

    async def accept(self, event: Event) -> None:
        """Store an event, unless it is a repeat or chatter. Acknowledge it only after this returns.

        If it cannot be stored, its author is told so. Where the queue is full that is the end of it; otherwise this
        raises `Unavailable`, so that the platform delivers the event again.
        """
        try:
            await take_in(self.desk, event)
        except Unavailable as error:
            apology = asyncio.create_task(self._apologise(event, str(error)))
            self._apologies.add(apology)
            apology.add_done_callback(self._apologies.discard)
            if not isinstance(error, Busy):
                raise

    async def run(self, stop: asyncio.Event) -> None:
        """Work until `stop` is set, then drain."""
        async with asyncio.TaskGroup() as group:
            for lane in LANES:
                group.create_task(self.worker(lane).run(stop))
            group.create_task(keep_house(self.desk, stop))
        await asyncio.gather(*self._apologies)

    async def run_until_idle(self) -> None:
        """Work until no job is left, not even a delayed one."""
        stop, jobs = asyncio.Event(), self.desk.services.jobs
        async with asyncio.TaskGroup() as group:
            for lane in LANES:
                group.create_task(self.worker(lane).run(stop))
            while await self._has_work():  # noqa: ASYNC110
                await asyncio.sleep(IDLE_LOOK_SECONDS)
            stop.set()
            for lane in LANES:
                jobs.arrivals[lane].set()
        await asyncio.gather(*self._apologies)

    def worker(self, lane: Lane) -> Worker:
        return Worker(self.desk.services.jobs, lane, self._handle, self._give_up)

    async def _has_work(self) -> bool:
        depths = await self.desk.services.jobs.depths()
        return any(depths[lane] for lane in LANES)

    async def _handle(self, job: Job) -> None:
        running_job.set(job)
        with logs.request(reply_key(job)):
            try:
                await self._dispatch(job)
            except RateLimited as limit:
                self.desk.turned_away[job.key] = True
                log.info("Waiting out a rate limit", extra={"job": job.key, "seconds": round(limit.seconds, 1)})
                raise Later(limit.seconds) from None
            seconds = round((now() - job.created_at).total_seconds(), 3)
            log.info("Handled an event", extra={"kind": job.kind, "job": job.key, "seconds": seconds})

    async def _dispatch(self, job: Job) -> None:
        desk = self.desk
        if job.kind in CHORES:
            return await CHORES[job.kind](desk, job)
        event = _EVENTS.validate_python(job.payload)
        if isinstance(event, FileRemoved):
            return await removals.withdraw(desk, event)
        if isinstance(event, FileChanged):
            return await canvases.note_change(desk, event)
        if isinstance(event, PlaceChanged) and event.closed:
            return await removals.close_place(desk, event)
        if event.address.platform not in desk.surfaces:
            return _leave_to_others(job)
        match event:
            case Message():
                await router.hear(desk, job, event)
            case FileShared():
                await uploads.take_upload(desk, job, event)
            case Press():
                await buttons.take_press(desk, job, event)
            case HomeOpened():
                await buttons.open_home(desk, job, event)
            case PlaceChanged():
                await desk.access.refresh(place_of(event.address), now(), even_if_empty=True)
        return None

    async def _give_up(self, job: Job, reason: str) -> None:
        desk = self.desk
        if job.kind == corrections.KIND:
            return await corrections.give_up_correction(desk, job)
        if job.kind in CHORES:
            return None
        event = _EVENTS.validate_python(job.payload)
        if isinstance(event, FileShared):
            await uploads.give_up_upload(desk, job, event, reason)
        elif isinstance(event, Press) or (isinstance(event, Message) and not await router.is_doubtful(desk, event)):
            # With the key of the reply that it stands in for, so that nobody gets both.
            await desk.outbox.send(event.address, Reply(text=reason), reply_key(job), self._only_for(event))
        return None

    async def _apologise(self, event: Event, reason: str) -> None:
        """Straight to the platform, since the catalog takes nothing. The cache keeps repeats quiet."""
        if isinstance(event, Press) or (isinstance(event, Message) and (event.addressed or event.files)):
            key = opaque_id("apology", place_of(event.address), event.id)
            if await self.desk.services.cache.count(f"apology:{key}", APOLOGY_SECONDS) <= 1:
                with suppress(PolicybotError):
                    surface = self.desk.surfaces[event.address.platform]
                    await surface.send(event.address, Reply(text=reason), key=key, only_for=self._only_for(event))

    def _only_for(self, event: Message | Press) -> str | None:
        can_hide = self.desk.surfaces[event.address.platform].traits.hidden_replies
        return event.author if event.private or (isinstance(event, Press) and can_hide and not event.home) else None


def _leave_to_others(job: Job) -> None:
    """Another process may serve the job's platform; if none has in a day, none does."""
    if now() - job.created_at < ABANDON_AFTER:
        raise Later(OTHER_PLATFORM_SECONDS)
