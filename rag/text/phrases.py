"""How counts, days and lists are worded."""

from collections.abc import Sequence
from datetime import date


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spelled(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def first_few(lines: Sequence[str], limit: int) -> list[str]:
    """At most `limit` lines, of which the last says how many are left out."""
    if len(lines) <= limit:
        return list(lines)
    return [*lines[: limit - 1], f"… and {len(lines) - limit + 1:,} more"]
