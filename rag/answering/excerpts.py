"""Cuts the sentences that matter out of a section, so that they still read as the document means them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from rag.answers import Citation
from rag.documents import unlinked
from rag.evidence import Evidence
from rag.postprocessors.completeness import lead_in, list_around
from rag.postprocessors.evidence import LIMITS
from rag.text.phrases import shortened
from rag.text.words import stems

GAP = "…"
LONGEST_LABEL, LONGEST_CONTEXT = 40, 120
_POINTS_BACK = ("This ", "These ", "It ", "They ", "Such ", "That ", "However", "Otherwise", "But ")
_EXCEPTS = ("However", "Except", "Unless", "But ", "Otherwise")


@dataclass(frozen=True)
class Excerpt:
    """Some units of one section, in reading order."""

    units: Sequence[Evidence]
    linked: Collection[Evidence] | None = None
    """Where set, only these keep their links' addresses, which take much of a short answer's room."""

    @property
    def label(self) -> str:
        """Its heading, after the one above it, which may say whom it is for."""
        document = self.units[0].content.document
        path = [unlinked(each).rstrip(":.?") for each in self.units[0].block.path if each != document.title]
        above = [shortened(each, LONGEST_LABEL) for each in path[-2:-1]]
        return " > ".join([*above, *path[-1:]]) or document.title or document.name

    @property
    def text(self) -> str:
        pieces = []
        for before, unit in zip([None, *self.units], self.units, strict=False):
            skips = before is not None and not unit.follows(before)
            text = unit.reading if self.linked is None or unit in self.linked else unlinked(unit.reading)
            if unit.row:
                if before is None or before.block is not unit.block:
                    pieces += [f"\n{line}" for line in _dating(unit) if before is None or line not in before.text]
                pieces.append(" ".join([f"\n- {text}", *_footnotes(unit)]))
                pieces.append(self._rows_left_out(unit))
            elif unit.indent is not None and unit.block.type in ("list", "contact"):
                pieces.append(f"{f' {GAP}' * skips}\n{' ' * unit.indent}{text}")
            else:
                leaves_list = before is not None and before.block.type != "paragraph" and before.block is not unit.block
                pieces.append(("\n" if leaves_list else " ") + f"{GAP} " * skips + text)
        last = self.units[-1]
        goes_on = last.block.type == "list" and not last.block.text.rstrip().endswith(last.text)
        return "".join(pieces).lstrip(" ") + f" {GAP}" * goes_on

    def _rows_left_out(self, row: Evidence) -> str:
        """Said after the last row that is quoted from a table, unless all are."""
        rows, table = [unit for unit in self.units if unit.block_number == row.block_number], row.block.table
        count = len(table.rows) - table.header_rows - len(table.section_rows) if table else 0
        return f"\n{GAP} {len(rows)} of {count:,} rows" if row is rows[-1] and len(rows) < count else ""

    def citations(self) -> list[Citation]:
        """One for each row, and one for each page of prose."""
        citations = []
        for (is_row, _), group in groupby(self.units, lambda unit: (bool(unit.row), unit.block.page)):
            units = list(group)
            if is_row:
                citations += [unit.citation() for unit in units]
            else:
                citations.append(Excerpt(units).as_passage())
        return citations

    def as_passage(self) -> Citation:
        update = {"quote": self.text.strip(), "row": None, "ocr": any(unit.block.ocr for unit in self.units)}
        return self.units[0].citation().model_copy(update=update)


def size(units: Iterable[Evidence]) -> int:
    return sum(len(unit.reading) + len(" … ") for unit in units)


def needed_with(unit: Evidence, section: Sequence[Evidence]) -> list[Evidence]:
    """The unit and those without which it would mislead. Nothing, where it announces what is not at hand."""
    place = section.index(unit)
    needed = [unit, *_above(section, place)]
    if unit.leads:
        below = _announced(section, place)
        return [*needed, *below] if any(not each.leads for each in below) else []
    if place and unit.follows(section[place - 1]) and unit.text.startswith(_POINTS_BACK):
        needed.append(section[place - 1])
    after = section[place + 1 : place + 2]
    if after and after[0].follows(unit) and _excepts(after[0]):
        needed += [after[0], *(_announced(section, place + 1) if after[0].leads else ())]
    return needed[:-1] if len(needed) > 1 and needed[-1] in after and needed[-1].leads else needed


def _excepts(unit: Evidence) -> bool:
    limits = not LIMITS.isdisjoint(stems(unit.text))
    return unit.text.startswith(_EXCEPTS) or (limits and unit.text.startswith(_POINTS_BACK))


def _dating(row: Evidence) -> list[str]:
    """The lines that date or scope its table."""
    return [line for line in (row.block.table.context if row.block.table else ()) if len(line) <= LONGEST_CONTEXT]


def _footnotes(row: Evidence) -> list[str]:
    notes = row.block.table.notes if row.block.table else []
    marks = [note[: len(note) - len(note.lstrip("*†‡"))] or f"[{note.split(' ')[0].strip('[]')}]" for note in notes]
    return [f"({note})" for note, mark in zip(notes, marks, strict=True) if mark in row.text]


def whole_list(unit: Evidence, section: Sequence[Evidence]) -> list[Evidence]:
    """All that the section has of the list or table that the unit is in, with its lead-in."""
    if unit.block.type not in ("list", "table"):
        return []
    blocks = list_around(unit.content, unit.block_number)
    items = [each for each in section if each.block_number in blocks]
    return [*_above(section, section.index(items[0])), *items]


def _above(section: Sequence[Evidence], place: int) -> list[Evidence]:
    """For a list item or row: the start of its line, the items that it is nested in, and the lead-in."""
    unit = section[place]
    if unit.block.type not in ("list", "table"):
        return []
    blocks = list_around(unit.content, unit.block_number)
    above, depth = lead_in(unit.content, blocks.start), unit.indent
    for each in takewhile(lambda each: each.block_number in blocks, reversed(section[:place])):
        if each.indent is not None and (depth is None or each.indent < depth):
            above.append(each)
            depth = each.indent
    return above


def _announced(section: Sequence[Evidence], place: int) -> list[Evidence]:
    lead, after = section[place], section[place + 1 :]
    if not after or not after[0].follows(lead):
        return []
    first = after[0]
    if first.block is not lead.block and first.block.type in ("list", "table"):
        return [each for each in whole_list(first, section) if each.block_number > lead.block_number]
    if first.indent and lead.block.type == "list":
        return list(takewhile(lambda each: each.indent is None or each.indent >= (first.indent or 0), after))
    return [first, *(_announced(section, place + 1) if first.leads else ())]
