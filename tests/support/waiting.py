"""Waiting for what another task or process does."""

import asyncio
import inspect


async def until(condition, seconds=120):
    """Returns the condition's first true result. It may be a coroutine function."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.1)
