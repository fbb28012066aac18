"""Finds which part of a new version stands for which part of the old."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from rapidfuzz import fuzz, process

MAX_COMPARISONS = 1_000_000
MAX_COMPARED_CHARS = 2000
ALIKE_IN_PLACE = 55
ALIKE_ELSEWHERE = 80

Item = TypeVar("Item")


@dataclass
class Matching(Generic[Item]):
    """Pairs old items with new ones in rounds. What is left was removed or added."""

    old: list[Item]
    new: list[Item]
    pairs: list[tuple[Item, Item]] = field(default_factory=list)

    def by_key(self, key: Callable[[Item], Hashable]) -> list[tuple[Item, Item]]:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, item in enumerate(self.old):
            waiting[key(item)].append(index)
        return self._take({at: same.popleft() for at, item in enumerate(self.new) if (same := waiting.get(key(item)))})

    def by_likeness(
        self, text: Callable[[Item], str], cutoff: int, within: Callable[[Item], Hashable] = lambda _: None
    ) -> list[tuple[Item, Item]]:
        if len(self.old) * len(self.new) > MAX_COMPARISONS:
            return []
        choices: dict[Hashable, dict[int, str]] = defaultdict(dict)
        for index, item in enumerate(self.old):
            choices[within(item)][index] = text(item)[:MAX_COMPARED_CHARS]
        scored = [
            (-score, at, index)
            for at, item in enumerate(self.new)
            for _, score, index in process.extract(
                text(item)[:MAX_COMPARED_CHARS], choices[within(item)], scorer=fuzz.ratio, score_cutoff=cutoff
            )
        ]
        chosen: dict[int, int] = {}
        used: set[int] = set()
        for _, at, index in sorted(scored):
            if at not in chosen and index not in used:
                chosen[at] = index
                used.add(index)
        return self._take(dict(sorted(chosen.items())))

    def _take(self, chosen: dict[int, int]) -> list[tuple[Item, Item]]:
        pairs = [(self.old[index], self.new[at]) for at, index in chosen.items()]
        used = set(chosen.values())
        self.old = [item for index, item in enumerate(self.old) if index not in used]
        self.new = [item for at, item in enumerate(self.new) if at not in chosen]
        self.pairs += pairs
        return pairs
