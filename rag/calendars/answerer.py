"""Exact answers about holidays and working days."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rag.answers import Passage, Proposal
from rag.calendars.options import CalendarOptions
from rag.library.view import Content
from rag.question.ask import Ask


class CalendarAnswerer:
    def __init__(self, options: CalendarOptions) -> None:
        self._options = options

    def propose(self, ask: Ask, passages: Sequence[Passage], contents: Mapping[str, Content]) -> Proposal | None:
        """`passages` are the search's candidates, best first, and `contents` their versions, by id."""
        return None
