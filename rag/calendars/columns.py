"""The entries of a table: which columns hold the names, the dates, the kinds and the sites."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rag.calendars.entries import DATED_SHARE, OBSERVED, Entry, days_in, read_when, years_in
from rag.calendars.words import HOLIDAY, MANDATORY, OPTIONAL, says_optional, words_of
from rag.documents import Table
from rag.text.values import (
    MONTHS,
    Blank,
    DateSpan,
    infer_day_first,
    parse_value,
    weekday_named,
)

MARKED_SHARE = 0.8
_NAME_HEADER = re.compile(r"holiday|occasion|festival|event|name|description|observance|particular", re.IGNORECASE)
_SITE_HEADER = re.compile(r"location|site|office|state|region|countr|cit(?:y|ies)|province|branch|applic|campus", re.I)
_END_HEADER = re.compile(r"\b(?:to|end|until|last)\b", re.IGNORECASE)
_TICK = re.compile(r"[✓✔☑√●•x]\ufe0f?|y(?:es)?|h|m|(?:public )?holiday|closed|off", re.IGNORECASE)
_CROSS = re.compile(r"[✗✘×]|no?|open|work(?:ing)?(?: day)?", re.IGNORECASE)
_EVERYWHERE = re.compile(r"\b(?:all|national|nationwide|everywhere|pan)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Column:
    header: str
    cells: list[str]

    def share(self, marks: Iterator[object]) -> float:
        return sum(map(bool, marks)) / max(sum(map(bool, self.cells)), 1)

    @property
    def is_dates(self) -> bool:
        return self.share(read_when("", cell, None).dated for cell in self.cells) >= DATED_SHARE

    @property
    def is_marks(self) -> bool:
        return any(self.cells) and self.share(_mark(cell) != "other" for cell in self.cells if cell) >= MARKED_SHARE

    @property
    def distinct_names(self) -> int:
        return len({cell for cell in self.cells if _is_name(cell)})


def _is_name(cell: str) -> bool:
    words = [word for word in words_of(cell) if len(word) > 2 and weekday_named(word) is None]
    return bool(words) and not isinstance(parse_value(cell), DateSpan)


def _mark(cell: str) -> str:
    if OPTIONAL.search(cell) or cell.upper() == "O":
        return "optional"
    if MANDATORY.search(cell) or _TICK.fullmatch(cell):
        return "holiday"
    return "none" if _CROSS.fullmatch(cell) or parse_value(cell) == Blank() else "other"


def table_entries(table: Table) -> list[Entry]:
    """An entry for each row, and for each year or site where those have a column each."""
    body = table.filled()[table.header_rows :]
    headers = [" ".join(labels) for labels in table.column_labels()]
    # A long list is sometimes printed in two halves, side by side.
    halves = headers.index(headers[0], 1) if headers and headers[0] and headers[0] in headers[1:] else len(headers)
    entries = []
    for start in range(0, len(headers), halves or 1):
        numbers = range(start, min(start + halves, len(headers)))
        columns = _with_months([_Column(headers[n], [row[n] for row in body]) for n in numbers])
        entries += [replace(entry, row=table.header_rows + row) for row, entry in _column_entries(columns)]
    return entries


def _with_months(columns: list[_Column]) -> list[_Column]:
    """Join a column of days of the month to the column that names their months."""
    names = {*MONTHS, *(month[:3] for month in MONTHS)}
    months = next((c for c in columns if c.share(cell.title() in names for cell in c.cells) >= MARKED_SHARE), None)
    if not months or any(column.is_dates for column in columns):
        return columns
    return [
        _Column(c.header, [f"{day} {month}" for day, month in zip(c.cells, months.cells, strict=True)])
        if re.match(r"da(?:te|y)", c.header, re.IGNORECASE) and any(cell[:1].isdigit() for cell in c.cells)
        else c
        for c in columns
    ]


def _column_entries(columns: list[_Column]) -> Iterator[tuple[int, Entry]]:
    dates = [column for column in columns if column.is_dates]
    others = [column for column in columns if column not in dates]
    marks = [column for column in others if column.is_marks]
    named = [column for column in others if column not in marks and 2 * column.distinct_names >= len(column.cells)]
    if not dates or not named:
        return
    names = max(named, key=lambda column: (bool(_NAME_HEADER.search(column.header)), column.distinct_names))
    rest = [column for column in others if column is not names and column not in marks]
    sites = next((column for column in rest if _SITE_HEADER.search(column.header)), None)
    weekdays = next((c for c in rest if c.share(weekday_named(day) is not None for day in c.cells) > DATED_SHARE), None)
    # Beside an actual and an observed date, a weekday could be either's.
    weekdays = weekdays if len(dates) == 1 else None
    dates = _days_taken(dates)
    day_first = infer_day_first(cell for column in dates for cell in column.cells)
    section_optional = None
    for row, name in enumerate(names.cells):
        cells = {column.cells[row] for column in columns} - {""}
        if len(cells) == 1 and HOLIDAY.search(title := cells.pop()):
            section_optional = says_optional(title)
            continue
        if not _is_name(name) or name.lower().startswith("total"):
            continue
        optional = says_optional(" ".join(column.cells[row] for column in (names, *rest)))
        for column in dates:
            entry = read_when(name, column.cells[row], day_first)
            if weekdays and len(entry.spans) == 1:
                first, last = entry.spans[0]
                entry = replace(entry, spans=((replace(first, weekday=weekday_named(weekdays.cells[row])), last),))
            entry = replace(entry, optional=section_optional if optional is None else optional)
            if years := years_in(column.header):
                entry = replace(entry, year=years[0] if len(years) == 1 else None)
            elif len(dates) > 1:
                entry = replace(entry, sites=(column.header,))
            if sites and not _EVERYWHERE.search(sites.cells[row]):
                entry = replace(entry, sites=tuple(filter(None, re.split(r"\s*[,;/&]\s*| and ", sites.cells[row]))))
            if len(dates) == 1 or _mark(entry.when) != "none":
                yield from ((row, marked) for marked in _marked(entry, marks, row))


def _days_taken(dates: list[_Column]) -> list[_Column]:
    """One column from a start and an end, or from an actual and an observed date."""
    if len(dates) != 2:
        return dates
    first, second = dates
    if _END_HEADER.search(second.header):
        cells = [f"{a} to {b}" if b and a != b else a for a, b in zip(first.cells, second.cells, strict=True)]
        return [_Column("", cells)]
    if bool(OBSERVED.search(first.header)) != bool(OBSERVED.search(second.header)):
        observed, actual = dates if OBSERVED.search(first.header) else (second, first)
        pairs = zip(observed.cells, actual.cells, strict=True)
        return [_Column("", [moved if days_in(moved, None) else day for moved, day in pairs])]
    return dates


def _marked(entry: Entry, marks: list[_Column], row: int) -> Iterator[Entry]:
    """One column of marks gives the kind of holiday; several give it for a site each."""
    sites = [column for column in marks if says_optional(column.header) is None]
    if len(sites) > 1:
        for column in sites:
            if (mark := _mark(column.cells[row])) != "none":
                yield replace(entry, sites=(column.header,), optional=mark == "optional" or entry.optional)
        return
    for column in marks:
        mark, kind = _mark(column.cells[row]), says_optional(column.header)
        if mark == "optional":
            entry = replace(entry, optional=True)
        elif mark == "holiday":
            entry = replace(entry, optional=bool(kind))
        elif mark == "none" and kind is False:
            entry = replace(entry, optional=True)
    yield entry
