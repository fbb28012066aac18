"""List, history, roll back and remove, in chat. The last two ask first, and act on the button."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from bot.conversation.actions import Action, button, two_ids
from bot.conversation.desk import Denied, Exchange
from bot.conversation.documents import reviews
from bot.conversation.documents.names import SHORT_ID, current, named, roll_back_target, standing, summary
from bot.conversation.documents.receipts import MOST_CHANGES, changes_between
from bot.conversation.intents import Order
from bot.conversation.messages import Press, Reference, Reply
from bot.conversation.recall import recall_to_manage, require_manager
from rag.errors import PolicybotError
from rag.library.records import LOCAL, DocumentInfo, VersionInfo
from rag.text.phrases import counted, first_few, spelled

MOST_LISTED = 50
MOST_VERSIONS = 10
CANCEL = button("Cancel", Action.CANCEL)
HOW_TO_MANAGE = "You can tell me “history”, “roll back” or “remove”, followed by a document's name."


async def show_list(exchange: Exchange) -> None:
    documents = await exchange.desk.access.documents(exchange.reader)
    if not documents:
        await exchange.reply(Reply(text="I have no documents that I can use here."))
        return
    rows = [[each.name, spelled(current(each).version.uploaded_at), seen_by(each), summary(each)] for each in documents]
    more = [f"Only the first {MOST_LISTED} are listed."] if len(rows) > MOST_LISTED else []
    table = [["Document", "Uploaded", "Seen by", "Status"], *rows[:MOST_LISTED]]
    text = f"I have {counted(len(rows), 'document')} here."
    await exchange.reply(Reply(text=text, table=table, notes=[*more, HOW_TO_MANAGE]), holds=exchange.showing(documents))


async def obey(exchange: Exchange, order: Order, mentioned: Sequence[str]) -> bool:
    """False, with nothing said, where the words name no document and may be a question after all."""
    found = named(await exchange.desk.access.documents(exchange.reader), order.name)
    if not found and not order.is_certain:
        return False
    try:
        document = _the_one(exchange, order, found)
        if order.verb in ("review", "reviewed", "assign"):
            reply = await reviews.obey(exchange, order, document, mentioned)
        else:
            reply = await _carry_out(exchange, order, document)
    except Denied as denial:
        reply = Reply(text=str(denial))
    await exchange.reply(reply, holds=exchange.showing(found))
    return True


async def roll_back(exchange: Exchange, press: Press) -> None:
    document_id, version_id = two_ids(press.value)
    document = await recall_to_manage(exchange, document_id, "roll it back")
    entry = next((each for each in document.history if each.version.id == version_id), None)
    if entry is None:
        raise Denied("That version is no longer in the library.")
    await exchange.desk.library.roll_back(document.id, version_id)
    text = f"{exchange.reader.person.name} put {document.name} back to {_described(entry)}."
    await exchange.settle(press, Reply(text=text))


async def remove(exchange: Exchange, press: Press) -> None:
    document = await recall_to_manage(exchange, press.value, "remove it")
    await exchange.desk.library.remove(document.id)
    text = f"{exchange.reader.person.name} removed {document.name}, with its versions and the answers I had stored."
    await exchange.settle(press, Reply(text=text))


async def remove_new(exchange: Exchange, press: Press) -> None:
    """The button on the news of a document. One that has had more versions since is not removed without asking."""
    document = await recall_to_manage(exchange, press.value, "remove it")
    if len(document.history) == 1:
        await remove(exchange, press)
    else:
        await exchange.aside(await _carry_out(exchange, Order("remove", document.name), document))


async def cancel(exchange: Exchange, press: Press) -> None:
    await exchange.settle(press, Reply(text="Cancelled."))


def seen_by(document: DocumentInfo) -> str:
    if document.visibility == "public" or document.published:
        return "everyone"
    return "a private channel" if document.visibility == "private" else "only you"


def _the_one(exchange: Exchange, order: Order, found: list[DocumentInfo]) -> DocumentInfo:
    verb = order.verb.replace("_", " ")
    if not order.name:
        raise Denied(f"Which document? Tell me “{verb}” and its name. “list” shows the names.")
    if not found:
        raise Denied("I have no document of that name that I can use here. “list” shows those that I have.")
    found = [document for document in found if document.place == exchange.reader.place_key] or found
    if len(found) > 1:
        lines = [
            f"“{verb} {each.id[:SHORT_ID]}” for the one uploaded on {spelled(current(each).version.uploaded_at)} "
            f"and seen by {seen_by(each)}"
            for each in found
        ]
        raise Denied("\n".join(["Several documents have that name. Tell me:", *first_few(lines, MOST_VERSIONS)]))
    return found[0]


async def _carry_out(exchange: Exchange, order: Order, document: DocumentInfo) -> Reply:
    if order.verb == "history":
        return await _history(exchange, document)
    require_manager(exchange, document, "remove it" if order.verb == "remove" else "roll it back")
    if order.verb == "remove":
        return Reply(
            text=f"Remove {document.name}? I will delete my copy, its history and the answers that I stored from it.",
            notes=["This cannot be undone. The file itself and my past messages stay where they were posted."],
            buttons=[button("Remove", Action.REMOVE, document.id, style="danger"), CANCEL],
        )
    target = roll_back_target(document, order.version)
    if target is None:
        missing = "earlier version" if order.version is None else f"approved version {order.version}"
        raise Denied(f"{document.name} has no {missing} to go back to.")
    return Reply(
        text=f"Put {document.name} back to {_described(target)}? Later versions stay in its history, out of use.",
        notes=["The document that replaced it stays in use until it is removed."] if document.superseded_by else [],
        buttons=[button("Roll back", Action.ROLL_BACK, document.id, target.version.id, style="primary"), CANCEL],
    )


async def _history(exchange: Exchange, document: DocumentInfo) -> Reply:
    entries = document.history[:MOST_VERSIONS]
    names = {each: await _name_of(exchange, document, each) for each in {entry.uploader for entry in entries}}
    rows = [[str(e.number), spelled(e.version.uploaded_at), names[e.uploader], standing(e)] for e in entries]
    approved = [entry for entry in document.history if entry.status != "pending"]
    details = []
    if len(approved) > 1:
        new, old = approved[:2]
        changes = await changes_between(exchange, old.version, new.version) or ["Nothing in its wording or figures."]
        details = [f"From version {old.number} to {new.number}: {changes[0]}", *changes[1:]]
    stewardship = (await exchange.desk.stewardships.of([document.id]))[document.id]
    owner = (
        stewardship.owner_name or names.get(document.uploader) or await _name_of(exchange, document, document.uploader)
    )
    due = reviews.due_date(exchange.desk, document, stewardship)
    return Reply(
        notes=[f"Owner: {owner}." + (f" Due for review on {spelled(due)}." if due else "")],
        text=f"{document.name} has {counted(len(document.history), 'version')}.",
        table=[["Version", "Uploaded", "By", "Status"], *rows],
        details=first_few(details, MOST_CHANGES),
        sources=[Reference(document=document.name, link=current(document).version.link)],
    )


async def _name_of(exchange: Exchange, document: DocumentInfo, person_id: str) -> str:
    reader = exchange.reader
    if document.place.startswith(f"{reader.address.platform}:"):
        with suppress(PolicybotError):
            return (await reader.surface.person(person_id, reader.address)).name
    return "an operator" if document.place == LOCAL else "a colleague"


def _described(entry: VersionInfo) -> str:
    return f"version {entry.number}, uploaded on {spelled(entry.version.uploaded_at)}"
