"""The reply to "what's new?": the documents that were added or changed lately."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta

from bot.conversation.desk import Exchange
from bot.conversation.documents.receipts import changes_between
from bot.conversation.messages import Reference, Reply
from rag.library.records import DocumentInfo, VersionInfo, now
from rag.text.phrases import first_few, shortened, spelled

LATELY = timedelta(days=30)
MOST_DOCUMENTS, MOST_CHANGES, LONGEST_CHANGE = 8, 4, 200


async def show_news(exchange: Exchange) -> None:
    recent = [
        (document, entry)
        for document in await exchange.desk.access.documents(exchange.reader)
        if (entry := next((each for each in document.history if each.status in ("live", "scheduled")), None))
        and (now() - entry.version.uploaded_at < LATELY or entry.status == "scheduled")
    ]
    if not recent:
        await exchange.reply(Reply(text=f"No document that I can use here has changed in the last {LATELY.days} days."))
        return
    recent.sort(key=lambda pair: pair[1].version.uploaded_at, reverse=True)
    shown = recent[:MOST_DOCUMENTS]
    lines = [line for document, entry in shown for line in await _lines(exchange, document, entry)]
    reply = Reply(
        text="\n".join([f"In the last {LATELY.days} days:", *lines]),
        bold=[entry.version.name for _, entry in shown],
        notes=[f"And {len(recent) - len(shown):,} more: “list” shows all."] if len(recent) > len(shown) else [],
        sources=[Reference(document=e.version.name, link=e.version.link) for _, e in shown if e.version.link],
    )
    await exchange.reply(reply, holds=exchange.showing([document for document, _ in shown]))


async def _lines(exchange: Exchange, document: DocumentInfo, entry: VersionInfo) -> list[str]:
    version, changes = entry.version, []
    older = document.history[document.history.index(entry) + 1 :]
    if before := next((each for each in older if each.status in ("live", "replaced")), None):
        with suppress(KeyError):  # It has just been removed.
            changes = await changes_between(exchange, before.version, version)
    line = f"- {version.name} was {'updated' if entry.number > 1 else 'added'} on {spelled(version.uploaded_at)}"
    if entry.status == "scheduled" and version.effective:
        line += f", and takes effect on {spelled(version.effective)}"
    return [line, *(f"  - {shortened(change, LONGEST_CHANGE)}" for change in first_few(changes, MOST_CHANGES))]
