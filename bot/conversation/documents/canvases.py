"""A page that is edited in place, such as a Slack canvas, is followed: each settled edit is a new version."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from bot.conversation.desk import Desk
from bot.conversation.documents import removals
from bot.conversation.intake import take_in
from bot.conversation.messages import REVISION, Attachment, FileChanged, FileShared
from bot.conversation.surface import RateLimited
from ingestion.worker import Later
from rag.library.records import OPERATOR, DocumentInfo, now, platform_of

# Someone who is still typing should not get a receipt for each sentence.
SETTLE_SECONDS = 90.0


async def note_change(desk: Desk, changed: FileChanged) -> None:
    for document, file_id in await _followed(desk):
        is_it = (platform_of(document.place), file_id) == (changed.platform, changed.file_id)
        if is_it and (wait := await _take_edit(desk, document, file_id)):
            raise Later(wait)


async def look_for_edits(desk: Desk) -> None:
    """Slack does not promise an event for each edit, and an app from an older manifest gets none."""
    for document, file_id in await _followed(desk):
        with suppress(RateLimited):
            await _take_edit(desk, document, file_id)
        await asyncio.sleep(removals.PAUSE_SECONDS)


async def _followed(desk: Desk) -> list[tuple[DocumentInfo, str]]:
    found = []
    for document in await desk.library.documents(OPERATOR):
        if not document.superseded_by:
            pages = {each.partition(REVISION)[0] for each in document.history[0].file_ids if REVISION in each}
            found += [(document, file_id) for file_id in sorted(pages)]
    return found


async def _take_edit(desk: Desk, document: DocumentInfo, file_id: str) -> float:
    """The seconds until it will have settled, if it is still being edited."""
    if (address := desk.address_of(document.place)) is None:
        return 0
    revision = await desk.surfaces[address.platform].revision(file_id)
    if revision is None or any(revision.id in entry.file_ids for entry in document.history):
        return 0
    if (left := SETTLE_SECONDS - (now() - revision.edited_at).total_seconds()) > 0:
        return min(left, SETTLE_SECONDS)
    edit = FileShared(
        address=address,
        author=revision.editor or document.uploader,
        author_is_known=revision.editor is not None,
        sent_at=now(),
        file=Attachment(id=revision.id, name=document.history[0].version.name),
        is_edit=True,
    )
    await take_in(desk, edit)
    return 0
