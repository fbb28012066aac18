"""A new document beside those in use: what it conflicts with, and whether it must wait for an owner."""

from __future__ import annotations

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from bot.conversation.access import Reader
from bot.conversation.desk import Exchange
from bot.conversation.documents import conflicts
from bot.conversation.documents.dating import is_older
from bot.conversation.documents.lookalikes import calendar_year, is_alike
from rag.documents import Document
from rag.library.records import Audience, DocumentInfo
from rag.library.view import LibraryView
from rag.text.phrases import counted, shortened

MOST_SEARCHES, HITS, MOST_COMPARED = 12, 4, 6
COPY = 0.5
MOST_NAMED, LONGEST_QUOTE = 3, 160
IN_USE = "a document that is in use"


@dataclass(frozen=True)
class Rival:
    """A document in use that the new one resembles or contradicts."""

    document: DocumentInfo
    is_its_forerunner: bool
    """It has the same name in the same place."""
    is_copy: bool
    is_newer: bool
    conflicts: list[tuple[str, str]]

    def holds_up(self, reader: Reader) -> bool:
        """People may replace and contradict their own documents, but not go back in time."""
        return self.is_newer or (not reader.may_manage(self.document) and (self.is_copy or bool(self.conflicts)))


async def must_wait(exchange: Exchange, document: Document) -> bool:
    reader = exchange.reader
    if reader.is_owner or reader.place.kind == "direct":
        return False
    return any(rival.holds_up(reader) for rival in await rivals_of(exchange, document))


async def rivals_of(exchange: Exchange, new: Document) -> list[Rival]:
    """Among all that its readers would see beside it, which in a shared channel is more than the receipt may name."""
    reader, library = exchange.reader, exchange.desk.library
    audience = Audience(public=True, places=frozenset({reader.place_key}), platform=reader.audience.platform)
    view = await library.view(audience, reader.today)
    said = await asyncio.to_thread(conflicts.statements, new)
    alike = [key for key, version in view.versions.items() if is_alike(version, new.name, new.title)]
    rivals = []
    for version_id in list(dict.fromkeys([*alike[:MOST_COMPARED], *await _nearest(view, new, said)])):
        version = view.versions[version_id]
        with suppress(KeyError):  # It has just been removed.
            old = (await view.content(version_id)).document
            if (document := await library.document(audience, version.document_id, reader.today)) and old != new:
                is_forerunner = document.place == reader.place_key and version.name.casefold() == new.name.casefold()
                rival = await asyncio.to_thread(
                    _rival, reader, new, said, old, document, is_forerunner, version_id in alike
                )
                rivals += [rival] if rival.is_copy or rival.conflicts else []
    return rivals


async def notes_on(
    exchange: Exchange, rivals: list[Rival], *, is_waiting: bool
) -> tuple[list[str], list[DocumentInfo]]:
    """For the receipt, with the documents that they name."""
    visible = await exchange.desk.access.documents(exchange.reader, [rival.document.id for rival in rivals])
    names, notes = {document.id: document.name for document in visible}, []
    for rival in rivals:
        name = names.get(rival.document.id)
        if rival.is_newer:
            notes.append(f"It looks like an older copy of {name or IN_USE}.")
        elif is_waiting and rival.is_copy and rival.holds_up(exchange.reader) and not rival.conflicts:
            notes.append(f"It looks like another copy of {name or IN_USE}.")
        if rival.conflicts and not rival.is_its_forerunner and (name or is_waiting):
            notes.append(_conflict(rival, name) if name else f"It conflicts with {IN_USE}.")
    return list(dict.fromkeys(notes))[: 2 * MOST_NAMED], visible


def _conflict(rival: Rival, name: str) -> str:
    ours, theirs = (shortened(text, LONGEST_QUOTE) for text in rival.conflicts[0])
    more = f" They differ in {counted(len(rival.conflicts) - 1, 'more place')}." if len(rival.conflicts) > 1 else ""
    return f"It conflicts with {name}: this says “{ours}” and that says “{theirs}”{more}"


def _rival(
    reader: Reader,
    new: Document,
    said: list[conflicts.Statement],
    old: Document,
    document: DocumentInfo,
    is_forerunner: bool,
    is_named_alike: bool,
) -> Rival:
    years = calendar_year(new), calendar_year(old)
    if None not in years and years[0] != years[1] and not is_forerunner:
        return Rival(document, is_forerunner, is_copy=False, is_newer=False, conflicts=[])
    compared = conflicts.compare(said, conflicts.statements(old))
    is_copy = is_named_alike or compared.overlap >= COPY
    is_newer = (is_copy or bool(compared.conflicts)) and is_older(new, old, reader.today)
    return Rival(document, is_forerunner, is_copy, is_newer, compared.conflicts)


async def _nearest(view: LibraryView, new: Document, said: list[conflicts.Statement]) -> list[str]:
    """The versions that a search for its statements finds most often, those with figures first."""
    if len(view.versions) <= MOST_COMPARED:
        return list(view.versions)
    telling = [each for each in said if each.figures] or said
    found: Counter[str] = Counter()
    for text in [new.title or new.name, *(each.text for each in telling[:: len(telling) // MOST_SEARCHES + 1])]:
        hits = await view.search(text, HITS)
        found.update({hit.version_id for hit in (*hits.dense, *hits.keyword)})
    return [version_id for version_id, _ in found.most_common(MOST_COMPARED)]
