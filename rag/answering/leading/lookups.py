"""What a model may ask code to fetch or compute. Each look-up reads the asker's view and nothing else."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import islice

from rag.answering.arbiter import calendar_contents
from rag.answering.finder import Finder
from rag.answering.leading.dossier import ID_CHARACTERS, Dossier
from rag.answering.leading.prompts import tagged
from rag.answering.leading.replies import Days, LookUps, Read, Rows
from rag.calendars.answerer import CalendarAnswerer
from rag.documents import Document
from rag.errors import PolicybotError, Unavailable
from rag.evidence import Evidence
from rag.library.view import Content, LibraryView
from rag.question.ask import Ask
from rag.retrieval.units import units_of_block
from rag.tables.match import Wording
from rag.tables.rows import look_up_rows
from rag.text.phrases import shortened

MOST_REQUESTS = 4
PASSAGES_A_SEARCH = 8
ROWS_READ = 40
LONGEST_REQUEST = 300

Compare = Callable[[Document, Document], list[str]]
"""A line for each change from an old version to a new one."""
Calendar = Callable[[Mapping[str, Content], date, date, str, date], list[Evidence]]


@dataclass(frozen=True)
class Librarian:
    finder: Finder
    calendars: CalendarAnswerer
    compare: Compare
    ask: Ask
    view: LibraryView
    dossier: Dossier

    async def fetch(self, wanted: LookUps, room: int) -> str:
        """Each request with its results, or with why it has none, in about `room` characters."""
        requests = list(islice(self._requests(wanted), MOST_REQUESTS))
        parts = []
        for place, (name, request) in enumerate(requests):
            try:
                found = await request(room // (len(requests) - place)) or "It found nothing that you have not seen."
            except Unavailable:
                raise
            except PolicybotError as error:
                found = tagged("result", str(error))
            parts += [tagged("look_up", shortened(name, LONGEST_REQUEST)), found]
            room -= len(found)
        return "\n".join(parts)

    def _requests(self, wanted: LookUps) -> Iterator[tuple[str, Callable[[int], Awaitable[str]]]]:
        for rows in wanted.rows:
            yield f"rows {rows.model_dump_json(exclude_defaults=True)}", partial(self._rows, rows)
        for name, calendar in (("holidays", self.calendars.holidays), ("workdays", self.calendars.workdays)):
            for days in getattr(wanted, name):
                yield f"{name} {days.first} to {days.last} {days.place}", partial(self._days, calendar, days)
        for document in wanted.changes:
            yield f"changes {document}", partial(self._changes, document)
        for read in wanted.read:
            yield f"read {read.document} {read.section}", partial(self._read, read)
        for words in wanted.search:
            yield f"search {words}", partial(self._search, words)

    async def _search(self, words: str, room: int) -> str:
        ask = self.ask.about(shortened(words, LONGEST_REQUEST))
        found = await self.finder.grow(await self.finder.search(ask, self.view, {}), ask, self.view, {})
        return self.dossier.passages(found[:PASSAGES_A_SEARCH], room)

    async def _read(self, read: Read, room: int) -> str:
        content = await self.dossier.document(read.document)
        self.dossier.touch(content)
        blocks = content.document.blocks
        numbers = [number for number, block in enumerate(blocks) if block.type != "heading"]
        if wanted := read.section.split(" > ")[-1].strip().rstrip("…"):
            headings = list(dict.fromkeys(heading for block in blocks for heading in block.path))
            meant = {heading for heading in headings if heading.casefold().startswith(wanted.casefold())}
            meant = meant or {headings[place] for place in Wording(wanted).best(headings)}
            numbers = [number for number in numbers if meant.intersection(blocks[number].path)]
            if not numbers:
                raise PolicybotError(shortened(f"It has no such section, only these: {'; '.join(headings)}", room))
        seen, units = set(self.dossier.seen), list[Evidence]()
        for unit in (unit for number in numbers for unit in units_of_block(content, number, ROWS_READ)):
            if unit not in seen:
                if (room := room - len(unit.text) - ID_CHARACTERS) < 0:
                    return f"{self.dossier.show(units)}\nIt goes on: ask for one section, or search."
                units.append(unit)
        return self.dossier.show(units)

    async def _rows(self, rows: Rows, room: int) -> str:
        return self._shown(await asyncio.to_thread(look_up_rows, *self.dossier.table(rows.table), rows), room)

    async def _days(self, calendar: Calendar, days: Days, room: int) -> str:
        try:
            first, last = date.fromisoformat(days.first), date.fromisoformat(days.last)
        except ValueError:
            raise PolicybotError("Write both dates as YYYY-MM-DD.") from None
        contents = {each.content.version.id: each.content for each in self.dossier.seen}
        contents |= await calendar_contents(self.finder, self.ask, self.view)
        try:
            return self._shown(
                await asyncio.to_thread(calendar, contents, first, last, days.place, self.ask.today), room
            )
        except PolicybotError:
            # The reason may name any of these documents.
            for content in contents.values():
                self.dossier.touch(content)
            raise

    async def _changes(self, document: str, room: int) -> str:
        content = await self.dossier.document(document)
        previous = await self.view.previous(content.version.id)
        lines = ["The library holds no earlier version of it."]
        if previous:
            lines = await asyncio.to_thread(self.compare, previous.document, content.document)
        return self._shown([Evidence(content, 0, line) for line in lines or ["Its wording has not changed."]], room)

    def _shown(self, evidence: Sequence[Evidence], room: int) -> str:
        """What was computed is always shown, since it accounts for every row."""
        kept = []
        for each in evidence:
            room -= len(each.text) + ID_CHARACTERS
            if room >= 0 or each.basis or each.working:
                kept.append(each)
        cut = f"\n{len(evidence) - len(kept)} more did not fit. Say that a list from these is partial."
        return self.dossier.results(kept) + cut * (len(kept) < len(evidence))
