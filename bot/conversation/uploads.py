"""A file's job: fetch it, have it read, and give one receipt."""

from __future__ import annotations

from contextlib import suppress

from bot.conversation import approvals, corrections
from bot.conversation.desk import Desk, Exchange, reply_key
from bot.conversation.intake import place_of
from bot.conversation.messages import Address, FileShared, Reply
from bot.conversation.receipts import word_receipt
from bot.conversation.surface import Download
from rag.errors import PolicybotError, Refusal
from rag.library.jobs import Job
from rag.library.records import Upload

NOT_A_MEMBER = "Only full members of the organisation can add documents."


async def take_upload(desk: Desk, job: Job, shared: FileShared) -> None:
    address = await _thread_of(desk, shared)
    if address is None and await desk.ledger.was_unshared(job.key):
        return  # A late delivery of a share that has since been taken back.
    address = address or shared.address
    if await desk.outbox.sent(address, reply_key(job)) is not None:
        return
    exchange = await desk.exchange(job, address, shared.author)
    if exchange.reader.person.bot:
        return
    if not exchange.reader.person.member:
        await exchange.reply(_refusal(shared.file.name, NOT_A_MEMBER))
    elif address.thread:
        async with desk.working_on(address, address.thread):
            await _ingest(exchange, shared)
    else:
        await _ingest(exchange, shared)


async def give_up_upload(desk: Desk, job: Job, shared: FileShared, reason: str) -> None:
    address = shared.address
    with suppress(PolicybotError):
        address = await _thread_of(desk, shared) or address
    await _record_failure(desk, shared, reason)
    await desk.outbox.send(address, _refusal(shared.file.name, reason), reply_key(job))


async def _ingest(exchange: Exchange, shared: FileShared) -> None:
    desk, reader = exchange.desk, exchange.reader
    download = await reader.surface.download(shared.file, desk.settings.max_bytes)
    try:
        receipt = await desk.services.pipeline.ingest(_upload(exchange, shared, download))
    except Refusal as refusal:
        await exchange.reply(_refusal(download.name, str(refusal)))
        return
    version = receipt.version
    document = version and await desk.library.document(reader.audience, version.document_id, reader.today)
    if version is None or document is None:
        await exchange.reply(_refusal(download.name, "It was removed while I was reading it."))
        return
    if receipt.outcome == "pending":
        await approvals.tell_owners(exchange, version)
    await exchange.reply(await word_receipt(exchange, receipt, version, document))
    await corrections.look_for_outdated(desk)


def _upload(exchange: Exchange, shared: FileShared, download: Download) -> Upload:
    reader = exchange.reader
    return Upload(
        name=download.name,
        data=download.data,
        place=reader.place_key,
        visibility=reader.place.kind,
        uploader=reader.person.id,
        by_owner=reader.is_owner,
        needs_approval=bool(exchange.desk.settings.owners) and not reader.is_owner and reader.place.kind != "direct",
        file_id=shared.file.id,
        link=download.link,
        uploaded_at=shared.sent_at,
        received_at=exchange.received_at,
    )


async def _thread_of(desk: Desk, shared: FileShared) -> Address | None:
    return await desk.surfaces[shared.address.platform].locate(shared.file, shared.address)


async def _record_failure(desk: Desk, shared: FileShared, reason: str) -> None:
    await desk.library.record_failure(
        place_of(shared.address), shared.file.name or shared.file.id, shared.author, reason
    )


def _refusal(name: str, reason: str) -> Reply:
    return Reply(text=f"I couldn't add {name or 'that file'}. {reason}")
