"""Work that no event asks for: finding outdated answers, forgetting old questions, catching missed events."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

from bot.conversation.desk import Desk
from bot.conversation.documents import canvases, removals, reviews, sources
from bot.conversation.owners import digest
from bot.conversation.questions import corrections
from bot.conversation.store.purge import purge_old
from rag.errors import PolicybotError, Unavailable

log = logging.getLogger(__name__)

# The command line and the calendar also change what is live, and neither tells this process.
LOOK_SECONDS = 15
FORGET_SECONDS = 3600
RECONCILE_SECONDS = 3600
# Not at once: after a restart the platform's rate limit is needed for the questions that have piled up.
FIRST_RECONCILE_SECONDS = 600
CANVAS_SECONDS = 300
FIRST_DIARY_SECONDS = 60
CANCEL_AGAIN_SECONDS = 0.5


async def keep_house(desk: Desk, stop: asyncio.Event) -> None:
    chores = {
        asyncio.create_task(_repeat(stop, LOOK_SECONDS, 0, lambda: corrections.look_for_outdated(desk))),
        asyncio.create_task(_repeat(stop, LOOK_SECONDS, 0, lambda: sources.look_for_summaries(desk))),
        asyncio.create_task(_repeat(stop, FORGET_SECONDS, 0, lambda: forget_old(desk))),
        asyncio.create_task(_repeat(stop, FORGET_SECONDS, FIRST_DIARY_SECONDS, lambda: keep_diary(desk))),
        asyncio.create_task(_repeat(stop, CANVAS_SECONDS, CANVAS_SECONDS, lambda: canvases.look_for_edits(desk))),
        asyncio.create_task(_warm_up(desk)),
        asyncio.create_task(_repeat(stop, RECONCILE_SECONDS, FIRST_RECONCILE_SECONDS, lambda: _reconcile_once(desk))),
    }
    try:
        await stop.wait()
    finally:
        # A wait that ends just as it is cancelled can swallow the cancellation, so one is not enough.
        while chores:
            for chore in chores:
                chore.cancel()
            _, chores = await asyncio.wait(chores, timeout=CANCEL_AGAIN_SECONDS)


async def keep_diary(desk: Desk) -> None:
    await digest.schedule(desk)
    await reviews.schedule(desk)


async def _warm_up(desk: Desk) -> None:
    """If the encoder cannot be had, the first question says so."""
    with suppress(PolicybotError):
        await desk.troubles.may_be_personal(["policy"])
        await desk.small_talk.kind_of("policy")


async def forget_old(desk: Desk) -> None:
    await purge_old(desk.services.database, timedelta(days=desk.settings.retention_days))


async def _reconcile_once(desk: Desk) -> None:
    """Of processes that share a cache, the first in each period does it."""
    if await desk.services.cache.count("reconciled", RECONCILE_SECONDS - FIRST_RECONCILE_SECONDS) <= 1:
        await removals.reconcile(desk)


async def _repeat(stop: asyncio.Event, seconds: float, first: float, chore: Callable[[], Awaitable[None]]) -> None:
    await asyncio.sleep(first)
    while not stop.is_set():
        try:
            await chore()
        except Unavailable as error:
            log.debug("Housekeeping is held up: %s", error)
        except Exception:
            log.exception("Housekeeping failed")
        await asyncio.sleep(seconds)
