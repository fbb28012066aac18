"""Decisions about an upload: an owner's approval, whether it replaces another document, and publishing it."""

from __future__ import annotations

from contextlib import suppress

from bot.conversation.actions import Action, button, opaque_id, two_ids
from bot.conversation.desk import Denied, Exchange
from bot.conversation.documents.lookalikes import forerunner
from bot.conversation.documents.names import current
from bot.conversation.documents.receipts import (
    MOST_CHANGES,
    NO_CHANGES,
    approval_buttons,
    changes_between,
    publishing_buttons,
    replacement_offer,
)
from bot.conversation.messages import Attachment, Press, Reference, Reply
from bot.conversation.outbox import Notice
from bot.conversation.owners.notices import tell_owners
from bot.conversation.recall import recall_document, recall_to_manage
from rag.errors import PolicybotError
from rag.library.records import DocumentInfo, VersionInfo
from rag.library.view import Version
from rag.text.phrases import first_few, spelled

NOT_WAITING = "That upload is no longer waiting for approval."


async def ask_owners(exchange: Exchange, version: Version) -> None:
    """Only about a file that all in their channel may see. Others wait in their own channel and on the home page."""
    reader = exchange.reader
    if reader.place.kind == "public":
        notice = Reply(
            text=f"{reader.person.name} posted a document that needs an owner's approval.",
            sources=[Reference(document=version.name, detail=f"in #{reader.place.name}", link=version.link)],
            buttons=approval_buttons(version),
        )
        await _tell_owners(exchange, notice, opaque_id("approval", version.id))


async def announce_new(exchange: Exchange, version: Version) -> None:
    reader = exchange.reader
    where = f"in #{reader.place.name}" if reader.place.name else ""
    notice = Reply(
        text=f"{reader.person.name} added a document that anyone can now ask me about.",
        sources=[Reference(document=version.name, detail=where, link=version.link)],
        buttons=[button("Remove", Action.REMOVE_NEW, version.document_id, style="danger")],
    )
    await _tell_owners(exchange, notice, opaque_id("new", version.id))


async def _tell_owners(exchange: Exchange, notice: Reply, key: str) -> None:
    address, person = exchange.reader.address, exchange.reader.person
    await tell_owners(exchange.desk, notice, key, platform=address.platform, but=(address.place, person.id))


async def approve(exchange: Exchange, press: Press) -> None:
    exchange.require_owner("approve an upload")
    before, entry = await _upload_in_question(exchange, press)
    await exchange.desk.library.approve(entry.version.id)
    document, entry = await _upload_in_question(exchange, press)
    version = entry.version
    text = f"{exchange.reader.person.name} approved {version.name}. {_standing(entry)}"
    outcome = Reply(text=text)
    if before.live and before.live.version.id != version.id:
        outcome = await _with_changes(exchange, text, before.live.version, version)
    elif old := await forerunner(exchange.desk.library, exchange.reader.audience, document, version):
        outcome = replacement_offer(outcome, old, document)
    await _announce(exchange, press, document, entry, outcome)


async def reject(exchange: Exchange, press: Press) -> None:
    exchange.require_owner("reject an upload")
    document, entry = await _upload_in_question(exchange, press)
    if not await exchange.desk.library.reject(entry.version.id):
        raise Denied(NOT_WAITING)
    outcome = Reply(text=f"{exchange.reader.person.name} rejected {entry.version.name}, so I won't use it.")
    await _announce(exchange, press, document, entry, outcome)


async def replace_older(exchange: Exchange, press: Press) -> None:
    old_id, new_id = two_ids(press.value)
    old, new = await recall_to_manage(exchange, old_id, "replace it"), await recall_document(exchange, new_id)
    accepted = [entry.version for entry in new.history if entry.status in ("live", "scheduled")]
    if not accepted or old.place != new.place or old.superseded_by not in (None, new.id):
        raise Denied("One of those documents has changed since I asked, so I have left both as they are.")
    await exchange.desk.library.supersede(old.id, new.id)
    start = accepted[0].effective
    when = f" from {spelled(start)}" if start and start > exchange.reader.today else ""
    text = f"{new.name} replaces {old.name}{when}."
    outcome = await _with_changes(exchange, text, current(old).version, accepted[0])
    await exchange.settle(press, outcome.model_copy(update={"buttons": publishing_buttons(exchange, new)}))


async def keep_both(exchange: Exchange, press: Press) -> None:
    old, new = [await recall_document(exchange, document_id) for document_id in two_ids(press.value)]
    if not (exchange.reader.may_manage(old) or exchange.reader.may_manage(new)):
        raise Denied("Only those who uploaded these documents, or an owner of the library, can decide that.")
    if old.superseded_by == new.id:
        raise Denied(f"{new.name} has already replaced {old.name}. To undo that, tell me “roll back {old.name}”.")
    outcome = Reply(text=f"Added {new.name}. I use both it and {old.name}.", buttons=publishing_buttons(exchange, new))
    await exchange.settle(press, outcome)


async def publish(exchange: Exchange, press: Press) -> None:
    exchange.require_owner("publish a document")
    document = await recall_document(exchange, press.value)
    await exchange.desk.library.publish(document.id)
    if not document.published:
        await announce_new(exchange, current(document).version)
    # The receipt stays as it is, since it may hold another question.
    undo = button("Make private again", Action.UNPUBLISH, document.id)
    text = f"Published {document.name}. Anyone in the organisation can ask me about it, and about its later versions."
    await exchange.reply(Reply(text=text, buttons=[undo]))


async def unpublish(exchange: Exchange, press: Press) -> None:
    document = await recall_to_manage(exchange, press.value, "make it private")
    await exchange.desk.library.publish(document.id, published=False)
    again = button("Publish to everyone", Action.PUBLISH, document.id, style="primary")
    await exchange.settle(press, Reply(text=f"{document.name} is private again.", buttons=[again]))


async def _upload_in_question(exchange: Exchange, press: Press) -> tuple[DocumentInfo, VersionInfo]:
    document_id, version_id = two_ids(press.value)
    document = await exchange.desk.access.document(exchange.reader, document_id)
    entry = next((each for each in document.history if each.version.id == version_id), None) if document else None
    if document is None or entry is None:
        raise Denied(NOT_WAITING)
    return document, entry


def _standing(entry: VersionInfo) -> str:
    if entry.status == "scheduled" and entry.version.effective:
        return f"It takes effect on {spelled(entry.version.effective)}."
    return "It is now in use." if entry.status == "live" else "Another version of it is in use."


async def _with_changes(exchange: Exchange, text: str, old: Version, new: Version) -> Reply:
    changes = await changes_between(exchange, old, new)
    return Reply(text=f"{text} {'What changed:' if changes else NO_CHANGES}", details=first_few(changes, MOST_CHANGES))


async def _announce(
    exchange: Exchange, press: Press, document: DocumentInfo, entry: VersionInfo, outcome: Reply
) -> None:
    """Settle the buttons; and where those were somewhere else, tell the uploader under their file."""
    await exchange.settle(press, outcome)
    platform, _, place_id = document.place.partition(":")
    surface = exchange.desk.surfaces.get(platform)
    if document.place == exchange.reader.place_key or surface is None or not entry.file_ids:
        return
    if place := surface.address_of(place_id):
        with suppress(PolicybotError):
            if thread := await surface.locate(Attachment(id=entry.file_ids[0]), place):
                await exchange.desk.outbox.notify(
                    Notice(address=thread, reply=outcome, key=opaque_id("decision", entry.version.id))
                )
