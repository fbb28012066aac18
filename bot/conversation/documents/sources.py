"""What owners hear of sources: one summary of each sync that changed something, and their standing on Home."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Sequence

from bot.conversation.actions import Action, button, opaque_id, two_ids
from bot.conversation.desk import Denied, Desk, Exchange
from bot.conversation.messages import Button, HomeItem, Press, Reply
from bot.conversation.owners.notices import ways_to_owners
from ingestion.changes import describe_changes
from ingestion.jobs import Job
from ingestion.sources.records import LABELS, News, Source, Standing, Summary, tally
from rag.errors import Refusal
from rag.library.records import LOCAL, MEMBER
from rag.text.phrases import counted, first_few, shortened

log = logging.getLogger(__name__)

SUMMARY = "sync_summary"
MOST_LINES = 20
MOST_DOCUMENTS_COMPARED = 5
MOST_CHANGES_EACH = 3
LONGEST_LINE = 300
MOST_URGENT_FIRST = ("changed", "refused", "removed", "held", "added")


async def look_for_summaries(desk: Desk) -> None:
    """A sync may have run in another process, or at the command line."""
    if any(surface.address_of(each) for surface in desk.surfaces.values() for each in _recipients(desk)):
        for summary in await desk.services.sources.summaries():
            await desk.services.jobs.add(f"{SUMMARY}:{summary.id}", "background", SUMMARY, {"summary": summary.id})


async def send_summary(desk: Desk, job: Job) -> None:
    """It is composed anew after each wait, so that it never shows a document that has been removed meanwhile."""
    sources = desk.services.sources
    for summary in await sources.summaries():
        if summary.id == job.payload["summary"]:
            for address, _ in await ways_to_owners(desk):
                key = opaque_id(SUMMARY, summary.id, address.place)
                if await desk.outbox.sent(address, key) is None:
                    await desk.outbox.await_turn(address, key)
                    try:
                        await desk.outbox.send(address, await _worded(desk, summary), key)
                    except Refusal as refusal:
                        log.warning("Cannot tell the owners of a sync: %s", refusal)
            await sources.forget_summary(summary.id)


async def source_items(exchange: Exchange) -> list[HomeItem]:
    """For an owner's Home, those that fail first."""
    sources = exchange.desk.services.sources
    found = sorted(await sources.all(), key=lambda source: not source.error)
    readable = await _readable(exchange, found)
    return [_home_item(await sources.standing(source), source.place in readable) for source in found]


async def confirm_removals(exchange: Exchange, press: Press) -> None:
    exchange.require_owner("remove a source's documents")
    sources, (source_id, token) = exchange.desk.services.sources, two_ids(press.value)
    source = await sources.get(source_id)
    standing = (
        await sources.standing(source) if source and source.place in await _readable(exchange, [source]) else None
    )
    if standing is None or standing.held_token != token:
        raise Denied("That source has changed since I asked, so I have removed nothing.")
    removed = counted(await sources.confirm_removals(standing), "document")
    await exchange.settle(press, Reply(text=f"{exchange.reader.person.name} removed the {removed} that had vanished."))


async def _worded(desk: Desk, summary: Summary) -> Reply:
    """An owner need not be in a source's own channel, so of such a source there are only counts."""
    source, is_open = summary.source, summary.source.place == LOCAL
    text = f"I synced {_name(source) if is_open else f'source {source.id}'}: {tally(summary.news)}."
    buttons = []
    if any(each.what == "held" for each in summary.news):
        text += " Most of its documents vanished at once, so I keep them until an owner says that they are gone."
        buttons = _removal_buttons(await desk.services.sources.standing(source))
    return Reply(text=text, details=await _lines(desk, summary.news), buttons=buttons) if is_open else Reply(text=text)


async def _lines(desk: Desk, news: Sequence[News]) -> list[str]:
    """Without what an owner has removed since."""
    stored = (await desk.library.catalog.snapshot()).stored
    news = [each for each in news if each.version_id is None or each.version_id in stored]
    lines = []
    for number, each in enumerate(sorted(news, key=lambda each: MOST_URGENT_FIRST.index(each.what))):
        changes = await _changes(desk, each) if number < MOST_DOCUMENTS_COMPARED else []
        facts = ["; ".join(first_few(changes, MOST_CHANGES_EACH)), each.detail]
        lines.append(shortened(" ".join([f"{each.name}: {LABELS[each.what]}.", *facts]), LONGEST_LINE))
    return first_few(lines, MOST_LINES)


async def _changes(desk: Desk, news: News) -> list[str]:
    if news.previous_id is None or news.version_id is None:
        return []
    try:
        before, after = [await desk.library.content(MEMBER, key) for key in (news.previous_id, news.version_id)]
    except KeyError:
        return []
    return await asyncio.to_thread(describe_changes, before.document, after.document)


def _home_item(standing: Standing, is_readable: bool) -> HomeItem:
    source = standing.source
    if not is_readable:
        state = "It is failing." if source.error else ""
        return HomeItem(
            text=f"Source {source.id}, for another channel", detail=f"{source.last_success}. {state}".strip()
        )
    faults = [f"{each.name}: {each.fault}" for each in standing.faults[:1]]
    detail = shortened(" ".join([f"{standing}.", *([source.error] if source.error else faults)]), 2 * LONGEST_LINE)
    return HomeItem(text=_name(source), detail=detail, buttons=_removal_buttons(standing))


def _removal_buttons(standing: Standing) -> list[Button]:
    label = f"Remove {counted(len(standing.held), 'document')}"
    confirm = button(label, Action.CONFIRM_REMOVALS, standing.source.id, standing.held_token, style="danger")
    return [confirm] if standing.held else []


def _name(source: Source) -> str:
    return shortened(f"{source.kind} {source.location}", LONGEST_LINE // 2)


async def _readable(exchange: Exchange, sources: Sequence[Source]) -> set[str]:
    return {LOCAL} | await exchange.desk.access.readable(exchange.reader, {each.place for each in sources} - {LOCAL})


def _recipients(desk: Desk) -> list[str]:
    return [*desk.settings.owners_channel, *desk.settings.owners]
