"""The one reply to an upload: what became of it, what changed, and what there is left to decide."""

from __future__ import annotations

import asyncio

from bot.conversation.actions import Action, button
from bot.conversation.desk import Exchange
from bot.conversation.documents import vetting
from bot.conversation.documents.dating import run_out
from bot.conversation.documents.lookalikes import calendar_years, forerunner
from bot.conversation.messages import Button, Reply
from ingestion.changes import describe_changes
from ingestion.pipeline import Receipt
from rag.library.records import DocumentInfo
from rag.library.view import Version
from rag.text.phrases import counted, first_few, spelled

MOST_CHANGES = 15
NO_CHANGES = "Its wording and figures are the same."


async def word_receipt(
    exchange: Exchange, receipt: Receipt, version: Version, document: DocumentInfo
) -> tuple[Reply, list[DocumentInfo]]:
    """With the other documents that it names."""
    text = _outcome(receipt, version)
    if receipt.previous:
        text += " What changed:" if receipt.changes else f" {NO_CHANGES}"
    notes, named = await _doubts(exchange, receipt, version)
    notes += [*receipt.warnings, *await _other_year(exchange, receipt.previous, version)]
    if receipt.outcome == "added":
        notes += _who_can_ask(exchange, document)
    if receipt.outcome == "pending" and document.visibility == "private":
        notes.append("Only an owner who is in this conversation can see and approve it.")
    buttons = approval_buttons(version) if receipt.outcome == "pending" else publishing_buttons(exchange, document)
    reply = Reply(text=text, details=first_few(receipt.changes, MOST_CHANGES), notes=notes, buttons=buttons)
    library, audience = exchange.desk.library, exchange.reader.audience
    if receipt.outcome == "added" and (old := await forerunner(library, audience, document, version)):
        return replacement_offer(reply, old, document), [*named, old]
    return reply, named


def replacement_offer(reply: Reply, old: DocumentInfo, new: DocumentInfo) -> Reply:
    text = f"{reply.text}\nDoes this replace {old.name}? Until I am told so, I use both."
    choices = [
        button("Yes, replace it", Action.REPLACE, old.id, new.id, style="primary"),
        button("No, keep both", Action.KEEP_BOTH, old.id, new.id),
    ]
    return reply.model_copy(update={"text": text, "buttons": [*choices, *reply.buttons]})


def approval_buttons(version: Version) -> list[Button]:
    return [
        button("Approve", Action.APPROVE, version.document_id, version.id, style="primary"),
        button("Reject", Action.REJECT, version.document_id, version.id, style="danger"),
    ]


def publishing_buttons(exchange: Exchange, document: DocumentInfo) -> list[Button]:
    reader = exchange.reader
    if reader.surface.traits.channel_files or not reader.is_owner or document.visibility != "direct":
        return []
    return [] if document.published else [button("Publish to everyone", Action.PUBLISH, document.id, style="primary")]


async def changes_between(exchange: Exchange, old: Version, new: Version) -> list[str]:
    """Raises KeyError unless the reader may see both."""
    before, after = [await exchange.desk.library.content(exchange.reader.audience, each.id) for each in (old, new)]
    return await asyncio.to_thread(describe_changes, before.document, after.document)


def _outcome(receipt: Receipt, version: Version) -> str:
    sizes = [counted(number, noun) for number, noun in ((receipt.pages, "page"), (receipt.tables, "table")) if number]
    name = f"{version.name} ({', '.join(sizes)})" if sizes else version.name
    match receipt.outcome:
        case "added":
            return f"Added {name}."
        case "replaced":
            return f"Updated {name}. It replaces the earlier version."
        case "scheduled":
            day = spelled(version.effective) if version.effective else "a later day"
            return f"Added {name}. It takes effect on {day}; until then I answer from the current version."
        case "pending":
            return f"{name} is waiting for an owner's approval. I won't use it until then."
        case "unchanged":
            return f"I already have {version.name}, and this copy is the same, so nothing has changed."
        case _:
            return f"A later upload of {version.name} is already in use, so I have only kept this one in its history."


def _who_can_ask(exchange: Exchange, document: DocumentInfo) -> list[str]:
    if document.visibility == "public" or document.published:
        return ["Anyone in the organisation can ask me about it."]
    if document.visibility == "private":
        return ["Only members of this conversation can ask me about it."]
    if exchange.reader.surface.traits.channel_files:
        return ["Only you can ask me about it, here. To share it, post it in a channel that I am in."]
    advice = "" if exchange.reader.is_owner else " To share it, have an owner send it to me and publish it."
    return [f"Only you can ask me about it, here.{advice}"]


async def _doubts(exchange: Exchange, receipt: Receipt, version: Version) -> tuple[list[str], list[DocumentInfo]]:
    if receipt.outcome in ("unchanged", "outdated"):
        return [], []
    read = (await exchange.desk.library.content(exchange.reader.audience, version.id)).document
    rivals = [
        rival for rival in await vetting.rivals_of(exchange, read) if rival.is_newer or not rival.is_its_forerunner
    ]
    notes, named = await vetting.notes_on(exchange, rivals, is_waiting=receipt.outcome == "pending")
    stamp = f"It is marked {receipt.status}. Check that people should rely on it." if receipt.status else None
    return [*notes, *filter(None, (stamp, await asyncio.to_thread(run_out, read, exchange.reader.today)))], named


async def _other_year(exchange: Exchange, previous: Version | None, version: Version) -> list[str]:
    """The same name always makes a new version, but whoever posts next year's calendar still needs this year's."""
    if previous is None:
        return []
    old, new = await calendar_years(exchange.desk.library, exchange.reader.audience, previous, version)
    if old is None or new is None or old == new:
        return []
    return [
        f"This calendar is for {new}, and the earlier one is for {old}. To keep both, tell me "
        f"“roll back {version.name}” and post this one under another name."
    ]
