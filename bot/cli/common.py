"""What the commands share."""

from __future__ import annotations

import re
from collections.abc import Coroutine
from typing import Any, TypeVar

from rich.console import Console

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
