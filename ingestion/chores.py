"""Work that goes on in the background, and is sure to end when the process stops."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import suppress
from typing import Any

from rag.errors import Unavailable

log = logging.getLogger(__name__)

# Long enough for a task that did hear the first time to finish tidying up.
CANCEL_AGAIN_SECONDS = 3.0


async def run_until(stop: asyncio.Event, *chores: Coroutine[Any, Any, None]) -> None:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(chore) for chore in chores]
        await stop.wait()
        await cancel_all(tasks)


async def cancel_all(tasks: Collection[asyncio.Task[Any]]) -> None:
    """On Python 3.11 a `wait_for` that ends just as it is cancelled swallows that, and the database's pool uses one."""
    while tasks:
        for task in tasks:
            task.cancel()
        _, tasks = await asyncio.wait(tasks, timeout=CANCEL_AGAIN_SECONDS)


async def repeat(chore: Callable[[], Awaitable[object]], seconds: float) -> None:
    while True:
        try:
            # Outages are logged by the workers and shown by the readiness check.
            with suppress(Unavailable):
                await chore()
        except Exception:
            log.exception("A background chore failed")
        await asyncio.sleep(seconds)
