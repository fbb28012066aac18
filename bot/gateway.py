"""What the server asks of a chat platform."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Protocol

from fastapi import FastAPI

from bot.checks import Check
from bot.conversation.messages import Event
from bot.conversation.surface import Surface

Accept = Callable[[Event], Awaitable[object]]
"""Stores an event. If it raises, the event must not be acknowledged."""


class Gateway(Protocol):
    """One platform's ways in and out. A worker process uses only `surface` and `close`."""

    @property
    def surface(self) -> Surface: ...

    async def listen(self, web: FastAPI, accept: Accept) -> None:
        """Add routes or start connecting, without waiting for the platform."""

    async def check(self) -> Check:
        """Whether events can arrive. Asked on each readiness probe, so it makes no call."""

    async def stop_listening(self) -> None:
        """Take no more events. Replies can still be sent."""

    async def close(self) -> None: ...
