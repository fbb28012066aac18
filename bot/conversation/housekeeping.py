"""Work that no event asks for: outdated answers, old questions, missed events, the digest and reminders."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

from bot.conversation.desk import Desk
from bot.conversation.documents import canvases, removals, reviews, sources
from bot.conversation.owners import digest
from bot.conversation.questions import corrections
from bot.conversation.store.purge import purge_old
from ingestion.chores import repeat, run_until
from rag.errors import PolicybotError

# The command line and the calendar also change what is live, and neither tells this process.
LOOK_SECONDS = 15
FORGET_SECONDS = 3600
RECONCILE_SECONDS = 3600
# Not at once: after a restart the platform's rate limit is needed for the questions that have piled up.
FIRST_RECONCILE_SECONDS = 600
CANVAS_SECONDS = 300
FIRST_DIARY_SECONDS, DIARY_SECONDS = 60, 3600


async def keep_house(desk: Desk, stop: asyncio.Event) -> None:
    await run_until(
        stop,
        _warm_up(desk),
        repeat(lambda: corrections.look_for_outdated(desk), LOOK_SECONDS),
        repeat(lambda: sources.look_for_summaries(desk), LOOK_SECONDS),
        repeat(lambda: forget_old(desk), FORGET_SECONDS),
        _later(FIRST_DIARY_SECONDS, lambda: keep_diary(desk), DIARY_SECONDS),
        _later(CANVAS_SECONDS, lambda: canvases.look_for_edits(desk), CANVAS_SECONDS),
        _later(FIRST_RECONCILE_SECONDS, lambda: _reconcile_once(desk), RECONCILE_SECONDS),
    )


async def keep_diary(desk: Desk) -> None:
    await digest.schedule(desk)
    await reviews.schedule(desk)


async def _warm_up(desk: Desk) -> None:
    """If the encoder cannot be had, the first question says so."""
    with suppress(PolicybotError):
        await desk.troubles.may_be_personal(["policy"])
        await desk.small_talk.kind_of("policy")
        await asyncio.to_thread(desk.services.entailment.fetch)


async def forget_old(desk: Desk) -> None:
    await purge_old(desk.services.database, timedelta(days=desk.settings.retention_days))


async def _reconcile_once(desk: Desk) -> None:
    """Of processes that share a cache, the first in each period does it."""
    if await desk.services.cache.count("reconciled", RECONCILE_SECONDS - FIRST_RECONCILE_SECONDS) <= 1:
        await removals.reconcile(desk)


async def _later(first: float, chore: Callable[[], Awaitable[None]], seconds: float) -> None:
    await asyncio.sleep(first)
    await repeat(chore, seconds)
