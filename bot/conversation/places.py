"""What the platforms say about places, shared between events that were already waiting when they said it."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from datetime import datetime, timedelta

from bot.conversation.messages import Address, Place
from bot.conversation.surface import Surface
from rag.library.records import now

BUSY_LOOK_UPS, BUSY_WITHIN = 10, timedelta(seconds=15)
LONGEST_KEPT = timedelta(seconds=10)


class Places:
    """Slack describes only some 50 channels a minute, which a burst of questions would use up on a single one."""

    def __init__(self, surfaces: Mapping[str, Surface]) -> None:
        self._surfaces = surfaces
        self._asked: deque[datetime] = deque(maxlen=BUSY_LOOK_UPS)
        self._heard: dict[str, tuple[datetime, Place]] = {}

    @property
    def is_busy(self) -> bool:
        """Places are being looked up one by one faster than Slack will allow for long."""
        return len(self._asked) == BUSY_LOOK_UPS and now() - self._asked[0] < BUSY_WITHIN

    async def as_of(self, address: Address, moment: datetime) -> Place:
        """The place as it was at `moment` or later."""
        key = address.model_dump_json(exclude={"thread": True, "route": {"starts_thread"}})
        asked_at = now()
        self._heard = {each: heard for each, heard in self._heard.items() if asked_at - heard[0] < LONGEST_KEPT}
        if (heard := self._heard.get(key)) and heard[0] > moment:
            return heard[1]
        self._heard.pop(key, None)
        self._asked.append(asked_at)
        place = await self._surfaces[address.platform].place(address)
        self._heard[key] = (asked_at, place)
        return place
