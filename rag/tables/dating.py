"""Which of several dated figures is in force."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from rag.tables.sheets import Cell
from rag.tables.terms import Term, dates_in, read_terms, undated, years_in
from rag.text.values import DateSpan
from rag.text.words import word_set

_STARTS = word_set("effective effect from commencing starting beginning since")


class Dating(NamedTuple):
    first: date
    last: date
    label: str
    """The row's cell, the header or the title that has the date."""
    takes_effect: bool
    """Whether it holds until a later one replaces it."""


def span_of(term: Term, year: int) -> tuple[date, date]:
    """`year` stands in where neither end has one."""
    assert isinstance(term.value, DateSpan)
    end = (term.until or term.value).in_year(term.value.year or year)
    return term.value.in_year(end.last.year).first, end.last


def dating(cell: Cell) -> Dating | None:
    """The nearest date that says when a cell holds. A row's date counts only if it starts something or is a period."""
    sheet = cell.sheet
    labels = [(label, sheet.header(column)) for column, label in cell.labels if column != cell.column]
    outer = [*sheet.rows[cell.place].sections, *sheet.headers[cell.column]]
    for label, header in (*labels, *((each, None) for each in (*reversed(outer), *reversed(sheet.titles)))):
        for term in years_in(label):
            assert isinstance(term.value, DateSpan)
            starts = not _STARTS.isdisjoint(each.word for each in read_terms(f"{header} {label}"))
            is_period = term.until or not term.value.month
            if starts or is_period or header is None:
                return Dating(*span_of(term, 0), label, not term.until and (starts or not is_period))
    return None


def in_force(cells: Sequence[Cell], day: date) -> tuple[list[Cell], list[Cell]]:
    """Of cells that differ only by date, the last that began by that day; and what follows each."""
    series = defaultdict(list)
    for cell in cells:
        when = dating(cell)
        row = cell.sheet.rows[cell.place]
        names = [name for name in (*row.sections, *(row.cells[c] for c in cell.sheet.naming)) if not dates_in(name)]
        rest = (*names, undated(cell.sheet.header(cell.column)), undated(cell.sheet.titles[-1]))
        series[rest if when else (cell,)].append((when.first if when else date.min, cell))
    kept, coming = [], []
    for dated in series.values():
        dated.sort(key=lambda pair: pair[0])
        start = max((first for first, _ in dated if first <= day), default=dated[0][0])
        same = [cell for first, cell in dated if first == start]
        when = dating(same[0])
        # Of two rates from one day, the one printed later takes in the other.
        kept += same[-1:] if when and when.takes_effect and when.label in dict(same[0].labels).values() else same
        coming += [cell for first, cell in dated if first > start][:1]
    return kept, coming
