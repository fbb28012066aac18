"""The named, dated entries of a table or list."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rag.documents import Table
from rag.tables.calendar.holidays import Rule
from rag.tables.calendar.words import HOLIDAY, MANDATORY, OPTIONAL, says_optional, telling_words, words_of
from rag.tables.values import (
    MONTHS,
    WEEKDAYS,
    Blank,
    DateSpan,
    Found,
    find_values,
    infer_day_first,
    parse_value,
    weekday_named,
)

DATED_SHARE = 0.4
MARKED_SHARE = 0.8
LONGEST_NAME = 100

_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "last": -1}
_ANY_NTH, _ANY_DAY = "|".join(_NTH), "|".join(WEEKDAYS)
_RULE = re.compile(
    rf"(?:(?P<after>day|{_ANY_DAY}) (?:after|following) (?:the )?)?"
    rf"(?:(?P<nth>{_ANY_NTH}) (?P<day>{_ANY_DAY})|(?P<day_of>{_ANY_DAY}) of (?:the )?(?P<week>{_ANY_NTH}) week)"
    rf" (?:of|in) (?P<month>{'|'.join(month[:3] for month in MONTHS)})[a-z]*",
    re.IGNORECASE,
)
_UP_TO = re.compile(r"\s*(?:[-–—]|to|through|thru|till|until)\s*", re.IGNORECASE)
_OBSERVED = re.compile(r"observ|substitut|in lieu", re.IGNORECASE)
_NAME_HEADER = re.compile(r"holiday|occasion|festival|event|name|description|observance|particular", re.IGNORECASE)
_SITE_HEADER = re.compile(r"location|site|office|state|region|countr|cit(?:y|ies)|province|branch|applic|campus", re.I)
_END_HEADER = re.compile(r"\b(?:to|end|until|last)\b", re.IGNORECASE)
_TICK = re.compile(r"[✓✔☑√●•x]\ufe0f?|y(?:es)?|h|m|(?:public )?holiday|closed|off", re.IGNORECASE)
_CROSS = re.compile(r"[✗✘×]|no?|open|work(?:ing)?(?: day)?", re.IGNORECASE)
_EVERYWHERE = re.compile(r"\b(?:all|national|nationwide|everywhere|pan)\b", re.IGNORECASE)
_NAME_RUNS_ON = re.compile(r"[^\W\d](?<!\bon)(?<!\bfrom)(?<!\bis)(?<!\bDay) $")
_MOVED_TO = re.compile(r"\W*(?:observ|substitut|in lieu).*", re.IGNORECASE)
_AROUND_A_NAME = re.compile(r"^[\s\-–—:,;|.)]+|(?:[\s\-–—:,;|.(]|\b(?:on|from|the)\b)+$")
_MARKER = re.compile(r"^\s*(?:[-*•–]|\d{1,2}[.)](?=\s))\s*")


@dataclass(frozen=True)
class Entry:
    name: str
    when: str
    spans: tuple[tuple[DateSpan, DateSpan], ...] = ()
    rule: Rule | None = None
    optional: bool | None = None
    sites: tuple[str, ...] = ()
    """Empty where it holds for all."""
    year: int | None = None
    row: int | None = None

    @property
    def dated(self) -> bool:
        return bool(self.spans or self.rule)


def years_in(text: str) -> list[int]:
    """ "2025-26" gives both years."""
    years = []
    for year, short in re.findall(r"(?<!\d)((?:19|20)\d\d)(?!\d)(?:[-–/](\d\d)(?![\d/-]))?", text):
        years += [int(year), int(year) + 1] if short and int(short) == (int(year) + 1) % 100 else [int(year)]
    return sorted(set(years))


def _days_in(text: str, day_first: bool | None) -> list[Found]:
    values = find_values(text, day_first=day_first, intervals=False)
    return [found for found in values if isinstance(found.value, DateSpan) and found.value.day]


def _read_when(name: str, text: str, day_first: bool | None) -> Entry:
    days = _days_in(text, day_first)
    if len(days) == 2 and _OBSERVED.search(text[days[0].end :]):
        days = days[1:]
    spans: list[tuple[DateSpan, DateSpan]] = []
    for before, found in zip([None, *days], days, strict=False):
        assert isinstance(found.value, DateSpan)
        if before and _UP_TO.fullmatch(text[before.end : found.start]):
            first, last = spans[-1][0], found.value
            spans[-1] = (first.in_year(last.year - (first.months[0] > last.months[0])) if last.year else first, last)
        else:
            spans.append((found.value, found.value))
    return Entry(name, text, tuple(spans), None if spans else _read_rule(text))


def _read_rule(text: str) -> Rule | None:
    if not (match := _RULE.search(text)):
        return None
    weekday = WEEKDAYS.index((match["day"] or match["day_of"]).title())
    later = 0
    if match["after"]:
        following = weekday_named(match["after"])
        later = 1 if following is None else (following - weekday - 1) % len(WEEKDAYS) + 1
    month = [name[:3] for name in MONTHS].index(match["month"].title()) + 1
    return Rule(month, weekday, _NTH[(match["nth"] or match["week"]).lower()], later)


def list_entries(text: str) -> list[Entry]:
    """Lines such as "Labour Day: 1 May"; none unless many of the lines are so. No line is dropped."""
    lines = [_MARKER.sub("", line) for line in text.splitlines() if line.strip() and not line.rstrip().endswith(":")]
    day_first = infer_day_first(lines)
    entries = [_line_entry(line, day_first) for line in lines]
    typical = sum(entry.dated and len(entry.name) <= LONGEST_NAME for entry in entries)
    return entries if typical >= DATED_SHARE * len(lines) else []


def _line_entry(line: str, day_first: bool | None) -> Entry:
    entry = replace(_read_when(line, line, day_first), optional=says_optional(line))
    cuts = [(day.start, day.end) for day in _days_in(line, day_first)] or [m.span() for m in _RULE.finditer(line)]
    if not cuts:
        name, *rest = re.split(r":| [-–—] | \(", line, maxsplit=1)
        return replace(entry, name=name.strip(), when="".join(rest).strip(" )"))
    start, end = cuts[0][0], cuts[-1][1]
    # In "Good Friday, 3 April" the weekday belongs to the name.
    if _NAME_RUNS_ON.search(line[:start]) and (weekday := re.match(rf"(?:{_ANY_DAY})\W*", line[start:end])):
        start += weekday.end()
    pieces, when = [line[:start], line[end:]], line[start:end]
    between = _MOVED_TO.sub("", line[cuts[0][1] : cuts[-1][0]])
    if telling_words(between):
        pieces.insert(1, between)
        link = ", observed " if _OBSERVED.search(when) else ", "
        when = link.join(line[max(first, start) : last] for first, last in cuts)
    name = " ".join(filter(None, (_AROUND_A_NAME.sub("", piece) for piece in pieces)))
    return replace(entry, name=name or "Holiday", when=when + ")" * (when.count("(") - when.count(")")))


@dataclass(frozen=True)
class _Column:
    header: str
    cells: list[str]

    def share(self, marks: Iterator[object]) -> float:
        return sum(map(bool, marks)) / max(sum(map(bool, self.cells)), 1)

    @property
    def is_dates(self) -> bool:
        return self.share(_read_when("", cell, None).dated for cell in self.cells) >= DATED_SHARE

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
            entry = _read_when(name, column.cells[row], day_first)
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
    if bool(_OBSERVED.search(first.header)) != bool(_OBSERVED.search(second.header)):
        observed, actual = dates if _OBSERVED.search(first.header) else (second, first)
        pairs = zip(observed.cells, actual.cells, strict=True)
        return [_Column("", [moved if _days_in(moved, None) else day for moved, day in pairs])]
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
