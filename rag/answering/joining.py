"""One answer from the answers to a question's parts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rag.answers import Answer

T = TypeVar("T")


def join_answers(parts: Sequence[Answer]) -> Answer:
    """Answered if any part is. A part that was not found says so in its place."""
    if len(parts) == 1:
        return parts[0]
    answered = [part for part in parts if part.status == "answered"]
    unclear = any(part.status == "clarify" for part in parts)
    tables = [part.table for part in parts if part.table]
    # An answer has room for one table, so any others are written out.
    rows = [" | ".join(row) for table in tables[1:] if table != tables[0] for row in table]
    return Answer(
        status="answered" if answered else "clarify" if unclear else "not_found",
        text="\n\n".join(filter(None, (*_distinct(part.text for part in parts), "\n".join(rows)))),
        table=tables[0] if tables else None,
        working=_distinct(step for part in parts for step in part.working),
        notes=_distinct(note for part in parts for note in part.notes),
        confidence=min((part.confidence for part in answered), default=0.0) * len(answered) / len(parts),
        citations=_distinct(citation for part in answered for citation in part.citations),
        choices=[choice for part in parts for choice in part.choices],
    )


def _distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))
