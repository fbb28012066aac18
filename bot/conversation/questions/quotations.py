"""The "Show source" button: the quoted passage and, for a PDF, a picture of its page with the place marked."""

from __future__ import annotations

import asyncio
import logging

from bot.conversation.access import Reader
from bot.conversation.actions import opaque_id
from bot.conversation.desk import Denied, Exchange
from bot.conversation.messages import Press, Reply
from bot.conversation.questions.replies import by_passage, source_of
from bot.conversation.recall import recall_with_sources
from rag.answers import Citation
from rag.library.view import LibraryView

log = logging.getLogger(__name__)

MOST_PASSAGES = 3
LONGEST_QUOTE = 2500
PDF_SIGNATURE = b"%PDF-"
SIGNATURE_WITHIN = 1024


async def show_source(exchange: Exchange, press: Press) -> None:
    turn, view = await recall_with_sources(exchange, press.value)
    reader = exchange.reader
    groups = by_passage([citation for citation in turn.answer.citations if citation.quote])[:MOST_PASSAGES]
    # A thread needs the source once, however many of its readers press the button.
    keys = [opaque_id(exchange.key if reader.is_alone else turn.id, "source", str(n)) for n in range(len(groups))]
    if keys and not reader.is_alone and await exchange.desk.ledger.was_sent_before(keys[-1], exchange.received_at):
        raise Denied("The source is already shown in this thread.")

    async def holds(current: Reader) -> bool:
        return (
            turn.sources.keys()
            <= (await exchange.desk.access.view(current, set(turn.sources.values()))).versions.keys()
        )

    for key, group in zip(keys, groups, strict=True):
        quote = "\n".join(dict.fromkeys(_labelled(citation, group) for citation in group))
        reply = Reply(
            text=f"{group[0].document} says:",
            quote=quote if len(quote) <= LONGEST_QUOTE else quote[:LONGEST_QUOTE] + "…",
            picture=await _picture(view, _to_mark(group)),
            notes=["This was read from a scan, so check it against the page."] if group[0].ocr else [],
            sources=[source_of(group, view)],
        )
        await exchange.reply(reply, key, holds=holds)


def _labelled(citation: Citation, group: list[Citation]) -> str:
    """A bare cell among others needs the labels that tell it from them."""
    rows, columns = {other.row for other in group}, {other.column for other in group}
    labels = [label for label, kinds in ((citation.row, rows), (citation.column, columns)) if label and len(kinds) > 1]
    lacking = [label for label in labels if label not in citation.quote]
    return f"{', '.join(lacking)}: {citation.quote}" if lacking else citation.quote


def _to_mark(group: list[Citation]) -> Citation:
    """The whole row, where several of its cells are cited."""
    first = group[0]
    if first.row and len(group) > 1 and all(other.row == first.row for other in group):
        return first.model_copy(update={"column": None})
    return first


async def _picture(view: LibraryView, citation: Citation) -> bytes | None:
    if citation.page is None:
        return None
    original = await view.original(citation.version_id)
    if PDF_SIGNATURE not in original[:SIGNATURE_WITHIN]:
        return None
    try:
        return await asyncio.to_thread(_marked_page, original, citation.page, citation)
    except Exception:
        # The quotation is worth sending without its picture, whatever went wrong in drawing a stranger's PDF.
        log.exception("Could not draw a page", extra={"version": citation.version_id})
        return None


def _marked_page(original: bytes, page: int, citation: Citation) -> bytes:
    from ingestion.page_picture import mark_page

    return mark_page(original, page, citation.quote, citation.row, citation.column)
