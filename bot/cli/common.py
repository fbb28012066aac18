"""What the commands share."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from rich.console import Console

if TYPE_CHECKING:
    from rich.progress import Progress

    from bot.wiring import Services

Result = TypeVar("Result")

# Markup and emoji codes are off, so that a document's text stays text.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROL.sub("", text)


def run(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """A `PolicybotError` that escapes is shown by `main` as one line, with exit code 1."""
    import asyncio

    return asyncio.run(coroutine)


def with_services(action: Callable[[Services], Awaitable[Result]]) -> Result:
    from bot.settings import load_settings
    from bot.wiring import open_services

    async def act() -> Result:
        async with open_services(load_settings()) as services:
            return await action(services)

    return run(act())


def progress_bar() -> Progress:
    """On stderr, and only at a terminal."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False)


def above_bar(console: Console) -> Console:
    """While the bar is drawn, only its own console can print above it."""
    return err if err.is_terminal and console.is_terminal else console
