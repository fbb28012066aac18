"""A file's job: fetch it, have it read, and give one receipt."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial

from bot.conversation.desk import Desk, Exchange, reply_key
from bot.conversation.documents import approvals, archives, removals, vetting
from bot.conversation.documents.receipts import word_receipt
from bot.conversation.intake import place_of
from bot.conversation.messages import REVISION, Address, FileShared, Reply
from bot.conversation.questions import corrections
from bot.conversation.store.threads import Thread
from bot.conversation.surface import Download, FileRefusal, NotADocument, RateLimited
from ingestion.archives import documents_in
from ingestion.jobs import Job
from rag.errors import PolicybotError, Refusal
from rag.library.records import Upload

NOT_A_LIBRARY_CHANNEL = "I only take documents from the library's own channels, so I have not read that file."
FOLLOWED = "I will follow its edits."
NOT_A_MEMBER = "Only full members of the organisation can add documents."


async def take_upload(desk: Desk, job: Job, shared: FileShared) -> None:
    surface = desk.surfaces[shared.address.platform]
    if await desk.ledger.was_unshared(job.key) and await surface.locate(shared.file, shared.address) is None:
        return  # A late delivery of a share that has since been taken back.
    address = await _thread_of(desk, shared)
    if await desk.outbox.sent(address, reply_key(job)) is not None:
        return
    exchange = await desk.exchange(job, address, shared.author)
    if not shared.author_is_known:
        exchange = replace(exchange, reader=replace(exchange.reader, is_owner=False))
    if exchange.reader.person.bot:
        return
    channels = desk.settings.library_channels
    if channels and exchange.reader.place.kind != "direct" and address.place not in channels:
        await exchange.aside(Reply(text=NOT_A_LIBRARY_CHANNEL))
    elif not exchange.reader.person.member:
        await exchange.reply(_refusal(shared.file.name, NOT_A_MEMBER))
    elif message_id := shared.message_id or address.thread:
        async with desk.working_on(address, message_id):
            await _ingest(exchange, shared)
    else:
        await _ingest(exchange, shared)


async def give_up_upload(desk: Desk, job: Job, shared: FileShared, reason: str) -> None:
    name = shared.file.name or shared.file.id
    await desk.library.record_failure(place_of(shared.address), name, shared.author, reason)
    await desk.outbox.send(await _thread_of(desk, shared), _refusal(shared.file.name, reason), reply_key(job))


async def _ingest(exchange: Exchange, shared: FileShared) -> None:
    desk, reader = exchange.desk, exchange.reader
    try:
        download = await reader.surface.download(shared.file, desk.settings.max_bytes)
    except NotADocument:
        return
    except FileRefusal as refusal:
        await desk.library.record_failure(reader.place_key, refusal.name, reader.person.id, str(refusal))
        await exchange.reply(_refusal(refusal.name, str(refusal)))
        return
    upload, vet = _upload(exchange, shared, download), partial(vetting.must_wait, exchange)
    try:
        if await asyncio.to_thread(documents_in, download.data, desk.settings):
            outcomes = [each async for each in desk.services.pipeline.ingest_all(upload, vet=vet)]
            await archives.give_receipt(exchange, download.name, outcomes)
            return
        receipt = await desk.services.pipeline.ingest(upload, vet=vet)
    except Refusal as refusal:
        await exchange.reply(_refusal(download.name, str(refusal)))
        return
    if download.revision_id:
        # Its deletion meanwhile named the file, not this state of it.
        await removals.check_still_shared(desk, reader.place_key, shared.file.id.partition(REVISION)[0])
        if shared.is_edit and receipt.outcome == "unchanged":
            return
    version = receipt.version
    document = await desk.library.document(reader.audience, version.document_id, reader.today) if version else None
    if version is None or document is None:
        await exchange.reply(_refusal(download.name, "It was removed while I was reading it."))
        return
    if any(entry.version.id == version.id and entry.status == "pending" for entry in document.history):
        # Also where the same file is posted again while it waits.
        receipt = replace(receipt, outcome="pending")
        await approvals.ask_owners(exchange, version)
    elif receipt.outcome == "added" and document.visibility == "public":
        await approvals.announce_new(exchange, version)
    await _listen_under(exchange)
    reply, named = await word_receipt(exchange, receipt, version, document)
    if download.revision_id and not shared.is_edit:
        reply = reply.model_copy(update={"notes": [*reply.notes, FOLLOWED]})
    await exchange.reply(reply, holds=exchange.showing([document, *named]))
    await corrections.look_for_outdated(desk)


async def _listen_under(exchange: Exchange) -> None:
    """People ask about a document under its receipt, but they discuss it there too."""
    threads, reader = exchange.desk.threads, exchange.reader
    if (thread := reader.address.thread) and await threads.get(reader.place_key, thread) is None:
        await threads.put(reader.place_key, thread, Thread(reader.person.id, "company"))


def _upload(exchange: Exchange, shared: FileShared, download: Download) -> Upload:
    reader = exchange.reader
    return Upload(
        name=download.name,
        data=download.data,
        place=reader.place_key,
        visibility=reader.place.kind,
        uploader=reader.person.id,
        # Who may edit a page is the platform's affair. Whether their edit waits for an owner is still ours.
        by_owner=reader.is_owner or shared.is_edit,
        needs_approval=bool(exchange.desk.settings.owners) and not reader.is_owner and reader.place.kind != "direct",
        file_id=download.revision_id or shared.file.id,
        link=download.link,
        uploaded_at=shared.sent_at,
        received_at=exchange.received_at,
    )


async def _thread_of(desk: Desk, shared: FileShared) -> Address:
    """A file that came without its message is looked up. If that fails, the download will say why."""
    if shared.message_id is None:
        try:
            return await desk.surfaces[shared.address.platform].locate(shared.file, shared.address) or shared.address
        except RateLimited:
            raise
        except PolicybotError:
            pass
    return shared.address


def _refusal(name: str, reason: str) -> Reply:
    return Reply(text=f"I couldn't add {name or 'that file'}. {reason}")
