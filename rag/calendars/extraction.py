"""The calendars of a document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations

from rag.calendars.columns import table_entries
from rag.calendars.entries import Entry, list_entries, sentence_entries, with_month, years_in
from rag.calendars.holidays import Calendar, Holiday, weekdays_fit
from rag.calendars.words import HOLIDAY, says_optional, telling_words
from rag.documents import Block, Document
from rag.library.view import Content
from rag.text.values import DateSpan, parse_value

FEWEST_HOLIDAYS = 3
MOST_ROWS = 1000
HALF_A_YEAR = 6
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{2})\. (?=[A-Z])")


@dataclass(frozen=True)
class _Group:
    """The holidays of one table or list, each with the sites that it is for."""

    label: str
    holidays: list[tuple[Holiday, tuple[str, ...]]]


def find_calendars(content: Content) -> list[Calendar]:
    """One for each site. Tables are one calendar unless they repeat each other's holidays, as two sites' would."""
    groups = list(_groups(content.document))
    dates = [{(h.name, h.spans, h.year) for h, _ in group.holidays if h.dated} for group in groups]
    if any(one & two and a.label != b.label for (a, one), (b, two) in combinations(zip(groups, dates, strict=True), 2)):
        groups = [_for_its_label(group) for group in groups]
    holidays = [entry for group in groups for entry in group.holidays]
    calendars = []
    for site in dict.fromkeys(site for _, sites in holidays for site in sites) or [""]:
        own = {(h.name, h.when, h.year): h for h, sites in holidays if not sites or site in sites}
        if sum(holiday.dated for holiday in own.values()) >= FEWEST_HOLIDAYS:
            calendars.append(Calendar(content, site, tuple(own.values())))
    return calendars


def _for_its_label(group: _Group) -> _Group:
    own = (group.label,) if group.label else ()
    return replace(group, holidays=[(holiday, sites or own) for holiday, sites in group.holidays])


def _groups(document: Document) -> Iterator[_Group]:
    whole = [document.title, document.name.replace("_", " ")]
    for number, block in enumerate(document.blocks):
        if block.type == "heading" or (block.table and len(block.table.rows) > MOST_ROWS):
            continue
        near = _lines_around(document, number)
        headers = [" ".join(labels) for labels in block.table.column_labels()] if block.table else []
        month = next((line for line in near[:2] if _month_named(line)), "") if block.type == "list" else ""
        entries = _entries(block, month, all_holidays=any(HOLIDAY.search(line) for line in (*near, *headers, *whole)))
        if not entries or (block.type != "list" and not block.table and len(entries) < FEWEST_HOLIDAYS):
            continue
        # The nearest line that speaks of holidays says which kind these are.
        optional = next((says_optional(line) for line in near if HOLIDAY.search(line) or says_optional(line)), None)
        optional = optional or any(says_optional(header) and HOLIDAY.search(header) for header in headers)
        years = _years(entries, [*near, *whole], document.blocks[: number + 1])
        if month and len(years) > 1:
            years = [years[-1] if _month_named(month) <= HALF_A_YEAR else years[0]]
        titles = [block.table.caption if block.table else "", *reversed(block.path)]
        label = next((line for line in titles if telling_words(line) - telling_words(document.title)), "")
        holidays = [(_holiday(entry, block, number, optional), entry.sites) for entry in _with_years(entries, years)]
        yield _Group(" ".join(word for word in label.split() if telling_words(word)), holidays)


def _month_named(line: str) -> int:
    """The month that a line consists of, or 0."""
    value = parse_value(line)
    return value.month or 0 if isinstance(value, DateSpan) and not value.day else 0


def _entries(block: Block, month: str, *, all_holidays: bool) -> list[Entry]:
    """A list that is not called one of holidays may hold other events too, so each entry must say what it is."""
    is_prose = block.type == "paragraph" and (all_holidays or HOLIDAY.search(block.text))
    if is_prose and (entries := sentence_entries(block.text)):
        return entries
    if not (all_holidays or month) and len(HOLIDAY.findall(block.text)) < FEWEST_HOLIDAYS:
        return []
    entries = (
        table_entries(block.table)
        if block.table
        else list_entries(with_month(block.text, month) if month else block.text)
    )
    rows = block.table.filled() if block.table else []
    return [
        entry
        for entry in entries
        if all_holidays
        or entry.optional
        or HOLIDAY.search(entry.name if entry.row is None else " ".join(rows[entry.row]))
    ]


def _lines_around(document: Document, number: int) -> list[str]:
    """What introduces a block, the nearest first."""
    block, before = document.blocks[number], document.blocks[number - 1] if number else None
    lines = [block.table.caption] if block.table else [line for line in block.text.splitlines()[:1] if line[-1:] == ":"]
    headings = list(reversed(block.path))
    lead_in = [before.text.rsplit(". ", 1)[-1]] if before and before.type == "paragraph" else []
    # A heading that names the kind outranks a sentence that merely mentions one.
    named = [heading for heading in headings[:1] if says_optional(heading) is not None]
    return [*lines, *named, *lead_in, *headings, *(block.table.context if block.table else [])]


def _years(entries: list[Entry], titles: list[str], before: list[Block]) -> list[int]:
    """The years that the nearest title names, or else a sentence on holidays, unless the weekdays say otherwise."""
    prose = (block.text for block in reversed(before) if block.type == "paragraph")
    sentences = (sentence for text in prose for sentence in _SENTENCE_END.split(text) if HOLIDAY.search(sentence))
    days = [first for entry in entries for first, _ in entry.spans if not (first.year or entry.year)]
    named = (years for line in chain(titles, sentences) if (years := years_in(line)))
    return next((years for years in named if len(years) > 1 or weekdays_fit(days, years[0])), [])


def _with_years(entries: list[Entry], years: list[int]) -> Iterator[Entry]:
    """Give each entry its year. Under "2025-26" the second year starts where the months wrap round."""
    stated = {entry.spans[0][0].year for entry in entries if entry.spans} - {None}
    year = years[0] if years else min(filter(None, stated), default=None)
    last_month = 0
    for entry in entries:
        first = entry.spans[0][0] if entry.spans else None
        if first and not entry.year:
            month = first.months[0]
            if first.year:
                year = first.year
            elif year and month < last_month - HALF_A_YEAR and (len(years) > 1 or entry is entries[-1]):
                year += 1
            last_month = month
        yield replace(entry, year=(first and first.year) or entry.year or year)


def _holiday(entry: Entry, block: Block, number: int, optional: bool) -> Holiday:
    pages = block.table.row_pages if block.table else []
    return Holiday(
        name=entry.name,
        when=entry.when,
        spans=entry.spans,
        rule=entry.rule,
        optional=optional if entry.optional is None else entry.optional,
        block=number,
        page=pages[entry.row] if pages and entry.row is not None else block.page,
        year=entry.year,
    )
