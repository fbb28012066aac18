"""What a button refers to, if the person who pressed it may still have it. A button's value proves nothing."""

from __future__ import annotations

from bot.conversation.desk import Denied, Exchange
from bot.conversation.store.turns import Turn
from rag.library.records import DocumentInfo
from rag.library.view import LibraryView

FORGOTTEN = "I no longer have that answer. Please ask again."
OUTDATED = "The document behind that answer has changed, or can no longer be used here. Please ask again."
GONE = "That document is no longer in the library, or cannot be used here."


async def recall(exchange: Exchange, turn_id: str) -> Turn:
    reader = exchange.reader
    turn = await exchange.desk.turns.get(turn_id)
    if turn is None:
        raise Denied(FORGOTTEN)
    is_own = turn.asker == reader.person.id and reader.is_alone
    if not is_own and (turn.hidden or turn.place != reader.place_key):
        raise Denied(FORGOTTEN)
    return turn


async def recall_with_sources(exchange: Exchange, turn_id: str) -> tuple[Turn, LibraryView]:
    """A turn all of whose sources are live, and in the reader's view."""
    turn = await recall(exchange, turn_id)
    view = await exchange.desk.access.view(exchange.reader, set(turn.sources.values()))
    if not turn.sources.keys() <= view.versions.keys():
        raise Denied(OUTDATED)
    return turn, view


async def recall_document(exchange: Exchange, document_id: str) -> DocumentInfo:
    document = await exchange.desk.access.document(exchange.reader, document_id)
    if document is None:
        raise Denied(GONE)
    return document


async def recall_to_manage(exchange: Exchange, document_id: str, deed: str) -> DocumentInfo:
    document = await recall_document(exchange, document_id)
    require_manager(exchange, document, deed)
    return document


def require_manager(exchange: Exchange, document: DocumentInfo, deed: str) -> None:
    if not exchange.reader.may_manage(document):
        raise Denied(f"Only the person who uploaded {document.name}, or an owner of the library, can {deed}.")
