"""Choose the few passages that are shown, so that near-copies do not crowd out the rest."""

from __future__ import annotations

from typing import ClassVar

from rag.answers import Passage
from rag.library.view import LibraryView
from rag.postprocessors.base import Stage, rescored
from rag.retrieval.asks import Ask
from rag.text.words import searchable

CHOSEN = 6
PENALTY = 0.15
ORDINARY_OVERLAP = 0.4
"""Passages on one subject share this many words without repeating each other."""


class DiversitySelector(Stage):
    name: ClassVar[str] = "diversity"

    async def process(self, passages: list[Passage], ask: Ask, view: LibraryView) -> list[Passage]:
        words = [frozenset(searchable(passage.text).split()) for passage in passages]
        repeats = dict.fromkeys(range(len(passages)), 0.0)
        chosen: list[Passage] = []
        while repeats and len(chosen) < CHOSEN:
            best = max(repeats, key=lambda position: passages[position].score - PENALTY * repeats[position])
            chosen.append(rescored(passages[best], passages[best].score, diversity=1 - repeats.pop(best)))
            for position, repeat in repeats.items():
                overlap = len(words[position] & words[best]) / max(len(words[position] | words[best]), 1)
                repeats[position] = max(repeat, (overlap - ORDINARY_OVERLAP) / (1 - ORDINARY_OVERLAP))
        return chosen
