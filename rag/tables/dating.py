"""When a cell holds, and which of several is in force."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from rag.tables.sheets import Cell
from rag.tables.terms import STARTS, dates_in, read_terms, span_of, undated, years_in
from rag.text.values import Code
from rag.text.words import has_digit

_DIVISION = re.compile(r"^(?:appendix|annex|exhibit|attachment|table) \S+", re.IGNORECASE)


class Dating(NamedTuple):
    first: date
    last: date
    label: str
    """The row's cell, the header or the title that has the date."""
    takes_effect: bool
    """Whether it holds until a later one replaces it."""


def dating(cell: Cell) -> Dating | None:
    """The nearest date that says when a cell holds. A row's date counts only if it starts something or is a period."""
    sheet = cell.sheet
    labels = [(text, sheet.header(c)) for c, text in cell.labels if c != cell.column and sheet.kinds[c] != "code"]
    corner = sheet.header(0) if 0 in sheet.naming else ""
    outer = filter(has_digit, [*sheet.titles, corner, *sheet.rows[cell.place].sections, *sheet.headers[cell.column]])
    return _dating((*labels, *((each, None) for each in reversed([*outer]))))


@lru_cache(maxsize=4096)
def _dating(labels: tuple[tuple[str, str | None], ...]) -> Dating | None:
    for label, header in labels:
        for term in sorted(years_in(label), key=lambda term: term.fiscal is not term):
            starts = not STARTS.isdisjoint(each.word for each in read_terms(f"{header} {label}"))
            first, last = span_of(term.fiscal, 0)
            is_period = term.until or (last - first).days > 31
            if first.month == 7 and any(word in f"{header} {label}".lower() for word in ("tax", "financial")):
                first = first.replace(month=4)
            if starts or is_period or header is None:
                return Dating(first, last, label, not term.until and (starts or not is_period))
    return None


def lasting_names(cell: Cell) -> list[str]:
    """Those of its row's names that have no date."""
    row = cell.sheet.rows[cell.place]
    return [name for name in (*row.sections, *(row.cells[c] for c in cell.sheet.naming)) if not dates_in(name)]


def in_force(cells: Sequence[Cell], day: date) -> tuple[list[Cell], list[Cell]]:
    """Of cells that differ only by date, the last that began by that day; and what follows each."""
    series = defaultdict(list)
    for cell in cells:
        when = dating(cell)
        # The titles of a series differ in their figures and remarks, and those of two grades in their codes.
        codes = (
            term.word for term in read_terms(_DIVISION.sub("", cell.sheet.titles[-1])) if isinstance(term.value, Code)
        )
        levels = cell.sheet.headers[cell.column]
        rest = (*lasting_names(cell), *(undated(it) for it in levels if it == levels[-1] or not years_in(it)), *codes)
        rest += tuple(map(undated, cell.sheet.headers[0][-1:]))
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
