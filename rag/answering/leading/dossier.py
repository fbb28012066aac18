"""All that a model has been shown for one question, and the ids by which it may refer to it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from rag.answering.leading.prompts import tagged
from rag.answers import Passage
from rag.errors import PolicybotError
from rag.evidence import Evidence
from rag.library.view import Content, LibraryView
from rag.retrieval.candidates import Candidate
from rag.retrieval.units import in_order
from rag.text.phrases import shortened, spelled

PASSAGES, WHOLE_PASSAGES = 20, 4
LISTED_DOCUMENTS = 60
LONGEST_HEADING, LONGEST_NOTE = 50, 400
ID_CHARACTERS, HEADING_CHARACTERS = 7, 60


class Dossier:
    """Ids are only ever given to what the view holds, so nothing else can be looked up."""

    def __init__(self, view: LibraryView) -> None:
        self._view = view
        ordered = sorted(view.versions.values(), key=lambda version: (version.name, version.uploaded_at))
        self._document_ids = {version.id: f"D{number}" for number, version in enumerate(ordered, 1)}
        self._table_ids: dict[tuple[str, int], str] = {}
        self._numbers: dict[Evidence, int] = {}
        self._candidates: list[Candidate] = []
        self._contents: dict[str, Content] = {}

    @property
    def seen(self) -> list[Evidence]:
        return list(self._numbers)

    def cited(self, numbers: Iterable[int]) -> tuple[Evidence, ...]:
        seen = self.seen
        return tuple(seen[number - 1] for number in dict.fromkeys(numbers) if 0 < number <= len(seen))

    async def document(self, document_id: str) -> Content:
        for version_id, own in self._document_ids.items():
            if document_id.strip() in (own, self._view.versions[version_id].name):
                return await self._view.content(version_id)
        raise PolicybotError("The library has no such document.")

    def table(self, table_id: str) -> tuple[Content, int]:
        for (version_id, block), own in self._table_ids.items():
            if own == table_id.strip():
                return self._contents[version_id], block
        raise PolicybotError("No table that you were shown has that id.")

    def touch(self, content: Content) -> None:
        """Note that something of this document was shown."""
        self._contents.setdefault(content.version.id, content)

    async def context(self, said: str) -> list[Passage]:
        """The passages shown, and one of each other document that was looked into or that the reply names."""
        for version in self._view.versions.values():
            if any(name and name.casefold() in said.casefold() for name in (version.name, version.title)):
                self.touch(await self._view.content(version.id))
        searched = {each.content.version.id for each in self._candidates}
        others = [each for key, each in self._contents.items() if key not in searched and each.chunks]
        return [each.passage() for each in (*self._candidates, *(Candidate(c, c.chunks[0], 0, {}) for c in others))]

    def library(self, found: Sequence[Candidate], room: int) -> str:
        """Each document's name and dates. Those that the search found come first, with their headings if they fit."""
        contents = {each.content.version.id: each.content for each in found}
        listed = list(dict.fromkeys([*contents, *self._document_ids]))[:LISTED_DOCUMENTS]
        lines = {key: f"{self._document_ids[key]} {self._view.versions[key].name}" for key in listed}
        room -= sum(map(len, lines.values()))
        for key, content in contents.items():
            if key in lines:
                outline = _outline(content, room // 2)
                lines[key] += outline
                room -= len(outline)
        unlisted = len(self._document_ids) - len(listed)
        return tagged("library", "\n".join([*lines.values(), *[f"And {unlisted} more."] * bool(unlisted)]))

    def passages(self, found: Sequence[Candidate], room: int) -> str:
        """The first few with all that belongs with them, then the others, then what belongs with those."""
        found = found[:PASSAGES]
        own = [(each, [unit for unit in each.units if unit not in each.added]) for each in found]
        whole = [(each, each.units) for each in found]
        chosen: dict[Evidence, None] = {}
        for candidate, units in (*own[:1], *whole[:WHOLE_PASSAGES], *own, *whole):
            new = [unit for unit in units if unit not in chosen and unit not in self._numbers]
            cost = sum(len(unit.text) + ID_CHARACTERS for unit in new) + HEADING_CHARACTERS
            if new and cost <= room:
                room -= cost
                chosen |= dict.fromkeys(new)
                if not any(candidate is each for each in self._candidates):
                    self._candidates.append(candidate)
        return self.show(chosen)

    def show(self, units: Iterable[Evidence]) -> str:
        """By section, in the order first met, and each section in reading order."""
        sections: defaultdict[tuple[str, ...], list[Evidence]] = defaultdict(list)
        for unit in units:
            sections[unit.content.version.id, *unit.block.path].append(unit)
        return "\n".join(self._section(in_order(section)) for section in sections.values())

    def results(self, evidence: Sequence[Evidence]) -> str:
        """What a look-up gave: rows under their headers, then what was computed."""
        rows = self.show(each for each in evidence if each.row)
        lines = []
        for each in (each for each in evidence if not each.row):
            lines += [f"{self._id(each)} {self._document_ids[each.content.version.id]}: {each.text}", *each.working]
        return "\n".join([rows, tagged("result", "\n".join(lines))]).strip() if lines else rows

    def _section(self, units: Sequence[Evidence]) -> str:
        first = units[0]
        text = f"{self._document_ids[first.content.version.id]} {first.section or first.content.document.title}"
        before: Evidence | None = None
        for _, group in groupby(units, lambda unit: unit.block_number):
            block = list(group)
            if block[0].row:
                text += self._table(block)
                before = block[-1]
                continue
            for unit in block:
                gap = "… " if before and not unit.follows(before) else ""
                start = " " if unit.indent is None else "\n" + " " * unit.indent
                text += f"{start}{gap}{self._id(unit)} {unit.text}"
                before = unit
        return tagged("passage", text)

    def _table(self, units: Sequence[Evidence]) -> str:
        first, table = units[0], units[0].block.table
        assert table is not None
        table_id = self._table_ids.setdefault(
            (first.content.version.id, first.block_number), f"T{len(self._table_ids) + 1}"
        )
        count = len(table.rows) - table.header_rows - len(table.section_rows)
        extent = f"{len(units)} of {count} rows" if len(units) < count else "all rows"
        lines = [" ".join(filter(None, [f"{table_id} ({extent})", table.caption, *table.context]))]
        lines += [" | ".join(" ".join(labels) for labels in table.column_labels())] * bool(table.header_rows)
        for sections, rows in groupby(units, lambda unit: unit.row.sections if unit.row else list[str]()):
            lines += [" > ".join(sections) + ":"] * bool(sections)
            lines += [f"{self._id(unit)} {' '.join(unit.text.split())}" for unit in rows]
        lines += [f"Note: {shortened(note, LONGEST_NOTE)}" for note in table.notes]
        return "".join(f"\n{line}" for line in lines)

    def _id(self, evidence: Evidence) -> str:
        self.touch(evidence.content)
        return f"[#{self._numbers.setdefault(evidence, len(self._numbers) + 1)}]"


def _outline(content: Content, room: int) -> str:
    document = content.document
    facts = [shortened(document.title, LONGEST_HEADING * 2), document.status]
    facts += [
        f"{word} {spelled(day)}"
        for word, day in (("effective", document.effective), ("updated", document.updated))
        if day
    ]
    headings = [block for block in document.blocks if block.type == "heading" and block.text != document.title]
    outline = ""
    for depth in sorted({len(block.path) for block in headings}):
        names = dict.fromkeys(shortened(block.text, LONGEST_HEADING) for block in headings if len(block.path) <= depth)
        if len(deeper := ": " + "; ".join(names)) <= room:
            outline = deeper
    return (f" ({', '.join(filter(None, facts))})" if any(facts) else "") + outline
