import asyncio
from contextlib import suppress

from ingestion import chores


async def test_a_stop_ends_a_chore_that_swallows_its_cancellation(monkeypatch):
    monkeypatch.setattr(chores, "CANCEL_AGAIN_SECONDS", 0.01)
    stop, turns = asyncio.Event(), []

    async def deaf_once():
        turns.append("begun")
        stop.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        turns.append("went on")

    await chores.run_until(stop, chores.repeat(deaf_once, 3600))
    assert turns == ["begun", "went on"]
