"""Cuts the sentences that matter out of a section, so that they still read as the document means them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from rag.answers import Citation
from rag.documents import unlinked
from rag.postprocessors.completeness import list_around
from rag.retrieval.units import Unit
from rag.text.phrases import shortened

GAP = "…"
LONGEST_LABEL = 60
_POINTS_BACK = ("This ", "These ", "It ", "They ", "Such ", "That ", "However", "Otherwise", "But ")
_EXCEPTS = ("However", "Except", "Unless", "But ", "Otherwise")


@dataclass(frozen=True)
class Excerpt:
    """Some units of one section, in reading order."""

    units: Sequence[Unit]
    linked: Collection[Unit] | None = None
    """Where set, only these keep their links' addresses, which take much of a short answer's room."""

    @property
    def label(self) -> str:
        evidence = self.units[0].evidence
        document = evidence.content.document
        heading = unlinked((evidence.block.path or [document.title or document.name])[-1])
        return shortened(heading.rstrip(":.?"), LONGEST_LABEL)

    @property
    def text(self) -> str:
        pieces = []
        for before, unit in zip([None, *self.units], self.units, strict=False):
            skips = before is not None and not unit.follows(before)
            text = unit.reading if self.linked is None or unit in self.linked else unlinked(unit.reading)
            if unit.evidence.row:
                pieces.append(f"\n- {text}")
            elif unit.indent is not None and unit.block.type in ("list", "contact"):
                pieces.append(f"{f' {GAP}' * skips}\n{' ' * unit.indent}{text}")
            else:
                leaves_list = before is not None and before.block.type != "paragraph" and before.block is not unit.block
                pieces.append(("\n" if leaves_list else " ") + f"{GAP} " * skips + text)
        return "".join(pieces).lstrip(" ")

    def citations(self) -> list[Citation]:
        """One for each row, and one for each page of prose."""
        citations = []
        for (is_row, _), group in groupby(self.units, lambda unit: (bool(unit.evidence.row), unit.block.page)):
            units = list(group)
            if is_row:
                citations += [unit.evidence.citation() for unit in units]
            else:
                citations.append(Excerpt(units).as_passage())
        return citations

    def as_passage(self) -> Citation:
        update = {"quote": self.text.strip(), "row": None, "ocr": any(unit.block.ocr for unit in self.units)}
        return self.units[0].evidence.citation().model_copy(update=update)


def size(units: Iterable[Unit]) -> int:
    return sum(len(unit.reading) + len(" … ") for unit in units)


def needed_with(unit: Unit, section: Sequence[Unit]) -> list[Unit]:
    """The unit and those without which it would mislead. Nothing, where it announces what is not at hand."""
    place = section.index(unit)
    needed = [unit, *_above(section, place)]
    if unit.leads:
        below = _announced(section, place)
        return [*needed, *below] if any(not each.leads for each in below) else []
    if place and unit.follows(section[place - 1]) and unit.text.startswith(_POINTS_BACK):
        needed.append(section[place - 1])
    after = section[place + 1 : place + 2]
    return needed + [each for each in after if each.follows(unit) and each.text.startswith(_EXCEPTS) and not each.leads]


def whole_list(unit: Unit, section: Sequence[Unit]) -> list[Unit]:
    """All that the section has of the list or table that the unit is in, with its lead-in."""
    if unit.block.type not in ("list", "table"):
        return []
    blocks = list_around(unit.evidence.content, unit.place[0])
    items = [each for each in section if each.place[0] in blocks]
    return [*_above(section, section.index(items[0])), *items]


def _above(section: Sequence[Unit], place: int) -> list[Unit]:
    """For a list item or row: the start of its line, the items that it is nested in, and the lead-in."""
    unit = section[place]
    if unit.block.type not in ("list", "table"):
        return []
    blocks = list_around(unit.evidence.content, unit.place[0])
    above, depth = list[Unit](), unit.indent
    for each in reversed(section[:place]):
        if each.place[0] not in blocks:
            return [*above, each] if each.place[0] == blocks.start - 1 and each.leads else above
        if each.indent is not None and (depth is None or each.indent < depth):
            above.append(each)
            depth = each.indent
    return above


def _announced(section: Sequence[Unit], place: int) -> list[Unit]:
    lead, after = section[place], section[place + 1 :]
    if not after or not after[0].follows(lead):
        return []
    first = after[0]
    if first.block is not lead.block and first.block.type in ("list", "table"):
        return [each for each in whole_list(first, section) if each.place > lead.place]
    if first.indent and lead.block.type == "list":
        return list(takewhile(lambda each: each.indent is None or each.indent >= (first.indent or 0), after))
    return [first, *(_announced(section, place + 1) if first.leads else ())]
