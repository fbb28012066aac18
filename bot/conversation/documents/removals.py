"""A file that is deleted or unshared leaves the library, whether or not the platform says so."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import asdict

from bot.conversation.actions import Action, button, opaque_id
from bot.conversation.desk import Desk
from bot.conversation.documents.names import roll_back_target
from bot.conversation.intake import place_of, take_in, upload_prefix
from bot.conversation.messages import REVISION, Attachment, FileRemoved, PlaceChanged, Reply
from bot.conversation.questions import corrections
from bot.conversation.surface import RateLimited
from ingestion.jobs import Job
from rag.errors import Refusal
from rag.library.records import OPERATOR, DocumentInfo, Withdrawal, now, place_key

# Slack allows about 100 look-ups of files a minute, and uploads need them too.
PAUSE_SECONDS = 2.0
AFTERMATH = "after_removal"


async def withdraw(desk: Desk, removed: FileRemoved) -> None:
    """Only the catalog is touched, so that no removal waits for a platform."""
    known = (each for document in await desk.library.documents(OPERATOR) for each in _file_ids(document))
    revisions = sorted({each for each in known if each.startswith(removed.file_id + REVISION)})
    withdrawals = [
        withdrawal
        for file_id in (removed.file_id, *revisions)
        for withdrawal in await desk.library.withdraw(removed.platform, file_id, removed.place)
    ]
    if removed.place is not None:
        # The file may be shared here again, and must then be taken again.
        key = upload_prefix(place_key(removed.platform, removed.place)) + removed.file_id
        await desk.ledger.note_unshared(key)
        await desk.services.jobs.forget(key)
    for withdrawal in withdrawals:
        if withdrawal.was_live:
            await desk.services.jobs.add(
                f"{AFTERMATH}:{withdrawal.version_id}", "background", AFTERMATH, asdict(withdrawal)
            )
    await corrections.look_for_outdated(desk)


async def close_place(desk: Desk, changed: PlaceChanged) -> None:
    """On the event's word. The platform is asked afterwards, in case the event came late."""
    place = place_of(changed.address)
    await desk.library.set_visibility(place, "private")
    await take_in(desk, changed.model_copy(update={"id": f"{changed.id}:again", "closed": False}))


async def reconcile(desk: Desk) -> None:
    """Ask the platforms about each place and file of the library, in case an event was missed."""
    for place, visibility in (await desk.library.places()).items():
        if visibility != "direct":
            with suppress(RateLimited):
                await desk.access.refresh(place, now())
            await asyncio.sleep(PAUSE_SECONDS)
    files = {
        (document.place, each.partition(REVISION)[0])
        for document in await desk.library.documents(OPERATOR)
        for each in _file_ids(document)
    }
    for place, file_id in sorted(files):
        await check_still_shared(desk, place, file_id)
        await asyncio.sleep(PAUSE_SECONDS)


async def check_still_shared(desk: Desk, place: str, file_id: str) -> None:
    if address := desk.address_of(place):
        with suppress(Refusal, RateLimited):
            if await desk.surfaces[address.platform].locate(Attachment(id=file_id), address) is None:
                event_id = opaque_id(place, file_id, now().isoformat())
                await take_in(
                    desk, FileRemoved(id=event_id, platform=address.platform, file_id=file_id, place=address.place)
                )


def _file_ids(document: DocumentInfo) -> list[str]:
    return [each for entry in document.history for each in entry.file_ids]


async def offer_earlier_version(desk: Desk, job: Job) -> None:
    """An old policy never comes back by itself, but whoever deleted a wrong upload will expect it to."""
    withdrawal = Withdrawal(**job.payload)
    document = await desk.library.document(OPERATOR, withdrawal.document_id)
    address = desk.address_of(withdrawal.place)
    if document is None or document.live or address is None or (earlier := roll_back_target(document)) is None:
        return
    notice = Reply(
        text=f"The latest {withdrawal.name} was deleted, so I no longer answer from any version of it.",
        buttons=[button(f"Use version {earlier.number} again", Action.ROLL_BACK, document.id, earlier.version.id)],
    )
    with suppress(Refusal):
        await desk.outbox.send(address, notice, opaque_id("withdrawal", withdrawal.version_id))
