"""When each reply may be posted, so that a burst in one place keeps to its platform's limits and delays no other."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence

from cachetools import LRUCache

REMEMBERED = 10_000


class Pacer:
    """For one process. Where several share a place, the platform's 429 does the rest."""

    def __init__(self, limits: Sequence[tuple[int, float]]) -> None:
        """Each limit is so many posts in so many seconds."""
        self._limits = limits
        self._booked: LRUCache[str, deque[float]] = LRUCache(REMEMBERED)
        self._turns: LRUCache[str, float] = LRUCache(REMEMBERED)

    def wait(self, place: str, key: str) -> float:
        """Seconds until this reply's turn, which is booked when it is first asked for."""
        now = time.monotonic()
        if key not in self._turns:
            booked = self._booked.setdefault(place, deque(maxlen=max(posts for posts, _ in self._limits)))
            moments = (booked[-posts] + seconds for posts, seconds in self._limits if len(booked) >= posts)
            booked.append(max([now, *moments]))
            self._turns[key] = booked[-1]
        return max(self._turns[key] - now, 0)

    def forget(self, key: str) -> None:
        """A reply that was turned away joins the queue again, or all that were would come back at once."""
        self._turns.pop(key, None)
