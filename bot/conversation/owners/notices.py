"""News for the owners: in their channel, or without one by direct message to those whom the settings name."""

from __future__ import annotations

import logging
from collections.abc import Collection

from bot.conversation.actions import opaque_id
from bot.conversation.desk import Desk
from bot.conversation.messages import Address, Place, Reply
from bot.conversation.outbox import Notice
from bot.conversation.surface import Surface
from rag.errors import Refusal

log = logging.getLogger(__name__)


async def tell_owners(
    desk: Desk, reply: Reply, key: str, *, platform: str | None = None, but: Collection[str] = ()
) -> bool:
    """Only of what any full member may see. `but` names those who know already. False if nobody was told."""
    told = False
    for address, _ in await ways_to_owners(desk, platform):
        if address.place not in but:
            try:
                await desk.outbox.notify(Notice(address=address, reply=reply, key=opaque_id(key, address.place)))
                told = True
            except Refusal as refusal:
                log.warning("Cannot write to the owners: %s", refusal)
    return told


async def ways_to_owners(desk: Desk, platform: str | None = None) -> list[tuple[Address, Place]]:
    ways = []
    for surface in desk.surfaces.values():
        if platform in (None, surface.platform):
            try:
                ways += await _ways_on(desk, surface)
            except Refusal as refusal:
                log.warning("Cannot write to the owners: %s", refusal)
    return ways


async def _ways_on(desk: Desk, surface: Surface) -> list[tuple[Address, Place]]:
    if channel := next(filter(None, map(surface.address_of, desk.settings.owners_channel)), None):
        place = await surface.place(channel)
        return [] if place.shared else [(channel, place)]
    people = filter(None, map(surface.address_of, desk.settings.owners))
    return [(each, await surface.place(each)) for each in people if (await surface.person(each.place, each)).member]
