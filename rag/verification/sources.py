"""Where a claim's figures may come from: its units, their context, and the asker."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, auto
from threading import Lock

from cachetools import LRUCache, cached

from rag.evidence import Evidence
from rag.library.view import Content
from rag.tables.calculator import written
from rag.text.sentences import sentences
from rag.text.values import infer_day_first, infer_decimal_comma
from rag.text.words import WORD
from rag.verification.figures import Figure, currency_named, read_figures
from rag.verification.wording import is_foreign

MOST_BASIS = 60
"""Of a look-up's rows, how many are read for figures that its result does not repeat."""


class Origin(Enum):
    CITED = auto()
    CONTEXT = auto()
    COMPUTED = auto()
    ASKER = auto()


@dataclass(frozen=True)
class Source:
    figure: Figure
    origin: Origin
    text: str = ""
    """The text that the figure's span is in."""
    unit: Evidence | None = None
    """Narrowed to the cell, for a figure in a row."""
    labels: tuple[str, ...] = field(default=(), compare=False)
    """Where to look for a unit or period that the figure itself lacks, nearest first."""
    operands: tuple[Source, ...] = field(default=(), compare=False)
    """For a computed figure: what it rests on, through any earlier results."""
    working: tuple[str, ...] = ()

    @property
    def in_cell(self) -> bool:
        return bool(self.origin is Origin.CITED and self.unit and self.unit.row)

    def is_beside(self, other: Source) -> bool:
        """Whether both are in one row."""
        return bool(self.unit and other.unit and self.in_cell and self.unit.key[:3] == other.unit.key[:3])

    @property
    def is_bare(self) -> bool:
        """Whether it is a cell or a result that leaves its unit to its labels. 2000 may be no year."""
        alone = self.in_cell and not (self.is_label or any(map(str.isalpha, self.text)))
        return self.figure.family in ("", "year's number") and bool(self.working or alone)

    @property
    def lacks_header(self) -> bool:
        """Whether it is, or rests on, a cell of a table whose header was not read."""
        tables = (each.unit.block.table for each in self.operands or [self] if each.unit and each.in_cell)
        return any(table and not table.header_rows for table in tables)

    @property
    def is_label(self) -> bool:
        table = self.unit.block.table if self.unit else None
        return bool(self.unit and table and self.unit.column in (table.naming_columns or [0]))


def headers(unit: Evidence) -> list[list[str]]:
    """Each column's, outermost first. Where no header was recognised, the first row stands in."""
    table = unit.block.table
    assert table is not None
    return table.column_labels() if table.header_rows else [[text] for text in table.rows[0]]


def lead_in(unit: Evidence) -> list[str]:
    """What introduces a list item or table: the nearest line with a colon, and the words before its block."""
    block = unit.block
    above = block.text.partition(unit.text[:60])[0].split("\n") if block.type == "list" else []
    lines = [line for line in above if line.endswith(":")][-1:]
    before = unit.content.document.blocks[unit.block_number - 1] if unit.block_number else None
    if before and before.type == "paragraph" and (block.type != "paragraph" or before.text.endswith(":")):
        lines += sentences(before.text)[-1:]
    return lines


def context_of(unit: Evidence) -> list[str]:
    """The lines that a unit is read under, nearest first."""
    document, version, block = unit.content.document, unit.content.version, unit.block
    lines = [*(unit.row.sections if unit.row else ()), *lead_in(unit), *reversed(block.path)]
    if table := block.table:
        lines = [table.caption, *table.context, *lines, *table.notes, *map(" ".join, headers(unit))]
    for basis in unit.basis[:MOST_BASIS]:
        lines += [basis.text, *context_of(basis)]
    days = (document.effective, document.updated, version.effective)
    lines += [document.title, version.name, version.name.replace("_", " ").replace(".", " "), document.status]
    lines += [*(written(day) for day in days if day), currency_of(unit.content)]
    return list(dict.fromkeys(filter(None, lines)))


def text_of(units: Sequence[Evidence]) -> str:
    """The units with their context."""
    blocks = {(unit.key[:2], tuple(unit.row.sections) if unit.row else unit.basis[:1]): unit for unit in units}
    lines = [line for unit in units for line in (unit.text, *unit.working)]
    return "\n".join(dict.fromkeys([*lines, *(line for unit in blocks.values() for line in context_of(unit))]))


def own_sources(unit: Evidence) -> Iterator[Source]:
    context = context_of(unit)
    if not (unit.row and (table := unit.block.table)):
        for text in (unit.text, *unit.working):
            stated = (*read_figures(text, is_foreign(text)), *read_figures(text, False, True))
            yield from (Source(figure, Origin.CITED, text, unit, (text, *context)) for figure in dict.fromkeys(stated))
        return
    names = headers(unit)
    for column, text in enumerate(unit.row.cells):
        cell, above = unit.cell(column), [row[column] for row in table.rows[:MOST_BASIS]]
        orders = [True, False] if (day_first := infer_day_first(above)) is None and "/" in text else [day_first]
        readings = [figure for order in orders for figure in read_figures(text, infer_decimal_comma(above), order)]
        words = " \n".join(other for other in unit.row.cells if other != text)
        labels = (" \n".join([text, *names[column]]), words, *context)
        yield from (Source(figure, Origin.CITED, text, cell, labels) for figure in dict.fromkeys(readings))


def context_sources(unit: Evidence) -> list[Source]:
    return [Source(x, Origin.CONTEXT, text, unit, (text,)) for text in context_of(unit) for x in read_figures(text)]


def askers_sources(text: str, today: date) -> Iterator[Source]:
    figures = dict.fromkeys((*read_figures(text), *read_figures(text, True)))
    yield from (Source(figure, Origin.ASKER, text, labels=(text,)) for figure in figures)
    years = f"{written(today)}, {today.year - 1}, {today.year + 1}"
    yield from (Source(replace(figure, start=0, end=0), Origin.ASKER) for figure in read_figures(years))


@cached(LRUCache(64), key=lambda content: (content.version.id, id(content.document)), lock=Lock())
def currency_of(content: Content) -> str:
    """The sign or name that a document writes most."""
    text = "\n".join(block.text for block in content.document.blocks)
    marks = Counter(text) + Counter(WORD.findall(text))
    return max(filter(currency_named, marks), key=marks.__getitem__, default="")
