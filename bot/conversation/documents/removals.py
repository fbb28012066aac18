"""A file that is deleted or unshared leaves the library, whether or not the platform says so."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from bot.conversation.actions import Action, button, opaque_id
from bot.conversation.desk import Desk
from bot.conversation.documents.names import roll_back_target
from bot.conversation.intake import take_in, upload_prefix
from bot.conversation.messages import Attachment, FileRemoved, Reply
from bot.conversation.questions import corrections
from bot.conversation.surface import Surface
from rag.errors import Refusal
from rag.library.records import OPERATOR, Withdrawal, now, place_key

# Slack allows about 100 look-ups of files a minute, and uploads need them too.
PAUSE_SECONDS = 2.0


async def withdraw(desk: Desk, removed: FileRemoved) -> None:
    withdrawals = await desk.library.withdraw(removed.platform, removed.file_id, removed.place)
    if removed.place is not None:
        # The file may be shared here again, and must then be taken again.
        key = upload_prefix(place_key(removed.platform, removed.place)) + removed.file_id
        await desk.ledger.note_unshared(key)
        await desk.services.jobs.forget(key)
    for withdrawal in withdrawals:
        if withdrawal.was_live:
            await _offer_earlier_version(desk, desk.surfaces[removed.platform], withdrawal)
    await corrections.look_for_outdated(desk)


async def reconcile(desk: Desk) -> None:
    """Ask the platforms about each place and file of the library, in case an event was missed."""
    for place, visibility in (await desk.library.places()).items():
        if visibility != "direct":
            await desk.access.refresh(place, now())
            await asyncio.sleep(PAUSE_SECONDS)
    for document in await desk.library.documents(OPERATOR):
        platform, _, place_id = document.place.partition(":")
        surface = desk.surfaces.get(platform)
        if surface is None or (address := surface.address_of(place_id)) is None:
            continue
        for file_id in (file_id for entry in document.history for file_id in entry.file_ids):
            with suppress(Refusal):
                if await surface.locate(Attachment(id=file_id), address) is None:
                    event_id = opaque_id(document.place, file_id, now().isoformat())
                    await take_in(
                        desk, FileRemoved(id=event_id, platform=surface.platform, file_id=file_id, place=place_id)
                    )
            await asyncio.sleep(PAUSE_SECONDS)


async def _offer_earlier_version(desk: Desk, surface: Surface, withdrawal: Withdrawal) -> None:
    """An old policy never comes back by itself, but whoever deleted a wrong upload will expect it to."""
    document = await desk.library.document(OPERATOR, withdrawal.document_id)
    address = surface.address_of(withdrawal.place.partition(":")[2])
    if document is None or document.live or address is None or (earlier := roll_back_target(document)) is None:
        return
    notice = Reply(
        text=f"The latest {withdrawal.name} was deleted, so I no longer answer from any version of it.",
        buttons=[button(f"Use version {earlier.number} again", Action.ROLL_BACK, document.id, earlier.version.id)],
    )
    with suppress(Refusal):
        await desk.outbox.send(address, notice, opaque_id("withdrawal", withdrawal.version_id))
