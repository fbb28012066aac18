"""A zip of documents: each is taken as if it had been posted by itself, and all share one receipt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from bot.conversation.actions import opaque_id
from bot.conversation.desk import Exchange
from bot.conversation.documents import approvals
from bot.conversation.messages import Reply
from bot.conversation.owners.notices import tell_owners
from bot.conversation.questions import corrections
from ingestion.pipeline import Receipt
from rag.errors import Refusal
from rag.text.phrases import counted, first_few

MOST_LINES = 15
MOST_NOTICES = 3
_OUTCOMES = {
    "added": "added",
    "replaced": "updated",
    "scheduled": "to take effect later",
    "pending": "waiting for an owner's approval",
    "unchanged": "unchanged",
    "outdated": "older than the copy in use",
    "cancelled": "removed meanwhile",
}


async def give_receipt(exchange: Exchange, name: str, outcomes: Sequence[tuple[str, Receipt | Refusal]]) -> None:
    desk, lines = exchange.desk, []
    receipts = [outcome for _, outcome in outcomes if isinstance(outcome, Receipt)]
    refusals = [f"{member} was refused. {outcome}" for member, outcome in outcomes if isinstance(outcome, Refusal)]
    documents = await desk.access.documents(exchange.reader, {r.version.document_id for r in receipts if r.version})
    present = {entry.version.id for document in documents for entry in document.history}
    for receipt in receipts:
        if (version := receipt.version) and version.id in present and receipt.outcome != "unchanged":
            remarks = ["It waits for an owner."] if receipt.outcome == "pending" else []
            remarks += [f"It is marked {receipt.status}."] if receipt.status else []
            lines += [f"{version.name}: {remark}" for remark in (*remarks, *receipt.warnings)]
    counts = Counter(_OUTCOMES[receipt.outcome] for receipt in receipts) + Counter(refused=len(refusals))
    tally = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    if exchange.reader.place.kind == "public":
        await _tell_owners(exchange, name, receipts, tally)
    text = f"{name} holds {counted(len(outcomes), 'document')}: {tally}."
    reply = Reply(text=text, details=first_few([*refusals, *lines], MOST_LINES))
    await exchange.reply(reply, holds=exchange.showing(documents))
    await corrections.look_for_outdated(desk)


async def _tell_owners(exchange: Exchange, name: str, receipts: Sequence[Receipt], tally: str) -> None:
    news = [(each.outcome, each.version) for each in receipts if each.version and each.outcome in ("added", "pending")]
    if len(news) > MOST_NOTICES:
        reader = exchange.reader
        notice = Reply(text=f"{reader.person.name} posted {name} in #{reader.place.name}: {tally}. See my home page.")
        key, known = opaque_id("archive", exchange.key), (reader.address.place, reader.person.id)
        await tell_owners(exchange.desk, notice, key, platform=reader.address.platform, but=known)
        return
    for outcome, version in news:
        await (approvals.ask_owners if outcome == "pending" else approvals.announce_new)(exchange, version)
