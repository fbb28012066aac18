"""The calendars in a document."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from rag.calendars.calendar import Calendar, Holiday
from rag.calendars.dates import read_when
from rag.calendars.rows import is_optional, line_holidays, table_holidays
from rag.calendars.words import HOLIDAY, own_words, says, stem_set
from rag.evidence import Evidence
from rag.library.view import Content
from rag.text.sentences import sentences
from rag.text.values import DateSpan, find_values
from rag.text.words import WORD, phrase, stem

SEVERAL, LONGEST_HEADING, LONGEST_LIST = 3, 60, 100_000
_PAYROLL = stem_set("pay payday payroll payment period timesheet deadline due cutoff entitlement accrual")
_EVENTS = _PAYROLL | stem_set("begins starts ends resume exam examination meeting registration party")
_WEEKEND = stem_set("weekend saturday sunday")


def read_calendars(content: Content) -> list[Calendar]:
    """One for each site that the document tells apart."""
    blocks, name = content.document.blocks, content.version.name.rpartition(".")[0].replace("_", " ")
    lists = [_read_block(content, number, [content.document.title, name]) for number in range(len(blocks))]
    holidays = tuple(holiday for found, _ in lists for holiday in found)
    if len(holidays) < SEVERAL:
        return []
    places = {phrase(each.place): each.place for each in holidays}
    places = places if len(places) > 1 else {}
    scope = tuple(
        {text: None for found, headings in lists for text in headings if found and phrase(text) not in places}
    )
    names = Counter(word for block in blocks for word in WORD.findall(block.text) if word[0].isupper())
    mentions = frozenset(stem(word) for word, count in names.items() if count >= SEVERAL)
    label = content.document.title if own_words(content.document.title) else name
    whole = Calendar(label, holidays, scope, mentions, tuple(_remarks(content, holidays)))
    common = replace(whole, holidays=tuple(each for each in holidays if not each.place))
    calendars = []
    for key in filter(None, places):
        own = replace(whole, holidays=tuple(each for each in holidays if phrase(each.place) == key), label=places[key])
        # A site's list adds to the common one, unless it repeats its holidays: then it stands alone.
        shared = () if len(own.names & common.names) > 1 else common.holidays
        calendars.append(replace(own, holidays=(*shared, *own.holidays)))
    stands_alone = common.holidays and (len(calendars) == 1 or any(each.holidays[0].place for each in calendars))
    return [common, *calendars] if stands_alone else calendars or [whole]


def _read_block(content: Content, number: int, titles: list[str]) -> tuple[list[Holiday], list[str]]:
    """A table's or a list's holidays, and the headings over them, nearest first."""
    block, before = content.document.blocks[number], content.document.blocks[max(number - 1, 0)].text
    if not (block.table or "\n" in block.text) or len(block.text) > LONGEST_LIST:
        return [], []
    header = [" ".join(label) for label in block.table.column_labels()] if block.table else []
    near = [block.table.caption, *block.table.context] if block.table else []
    near += [before] if before.endswith(":") else []
    headings = [*near, *reversed(block.path), *titles]
    is_payroll = any(says(label, _PAYROLL) and not says(label, HOLIDAY) for label in header)
    if is_payroll or not any(says(text, HOLIDAY) for text in (*headings, *header)):
        return [], []
    found = list(table_holidays(content, number, block.table)) if block.table else line_holidays(content, number)
    dated = sum(bool((each.when and each.when.first.day) or (each.when and each.when.days(2000))) for each in found)
    by_name = sum(each.name.endswith(" Day") for each in found) * SEVERAL >= len(found) > SEVERAL
    if not (dated * 2 > len(found) or by_name) or sum(says(each.name, _EVENTS) for each in found) > (len(found) > 4):
        return [], []
    optional = any(map(is_optional, (*near, *block.path[-2:], *header[:1], titles[1])))
    sites = [text for text in (*block.path, *near) if len(text) < LONGEST_HEADING]
    # A handbook's year says when it was written, not which year its list is for.
    dating = [text for text in headings if text not in titles or says(text, HOLIDAY | {"calendar"})]
    placed = []
    for each in _in_years(found, dating, content):
        above = (*sites, *(each.evidence.row.sections if each.evidence.row else ()))
        own = [text for text in above if own_words(text) - own_words(" ".join(titles))]
        kind, place = " | ".join([each.kind, *block.path[-1:]]), each.place or "".join(own[-1:])
        placed.append(replace(each, optional=each.optional or optional, place=place, kind=kind))
    return placed, headings


def _in_years(holidays: list[Holiday], headings: list[str], content: Content) -> Iterator[Holiday]:
    """Gives each the year of its row, else of its column, section or heading. Stated weekdays must agree."""
    for years, group in groupby(holidays, lambda each: next(filter(None, map(_years, (each.kind, *headings))), [])):
        rows = [(each, each.when.first if each.when else DateSpan()) for each in group]
        months = [first.month for _, first in rows if first.month] or [1]
        wraps = months[-1] < months[0] > SEVERAL
        ahead = [wraps and (first.month or 12) < months[0] for _, first in rows]
        ahead[-1] |= months[0] == 1 and months[-2:] == [12, 1]
        year = years[0] - (wraps and not years[1:]) if years else 0  # "FY2031" ends in 2031.
        stated = [(day, n) for (_, day), n in zip(rows, ahead, strict=True) if day.day and day.weekday is not None]
        if stated := [(day, n) for day, n in stated if not day.year]:
            others = (each for block in content.document.blocks for each in _years(block.text))
            for each in dict.fromkeys(filter(None, (year, *others))):
                if sum(day.in_year(each + n).first.weekday() == day.weekday for day, n in stated) * 2 > len(stated):
                    year, stated = each, []
                    break
        for (holiday, first), n in zip(rows, ahead, strict=True):
            yield replace(
                holiday, year=first.year or (year + n if year else None), when=None if stated else holiday.when
            )


def _years(text: str) -> list[int]:
    """The years that a heading names: two for "2030-31"."""
    years = []
    for found in find_values(text, intervals=False):
        if isinstance(found.value, DateSpan) and (year := found.value.year):
            years += [year, year + 1] if found.text.endswith(f"{(year + 1) % 100:02}") else [year]
    return years


def _remarks(content: Content, holidays: tuple[Holiday, ...]) -> Iterator[Evidence]:
    """A section on holidays may close more days than its list holds."""
    lists = {each.evidence.block_number for each in holidays}
    for number, block in enumerate(content.document.blocks):
        near = any(block.path == content.document.blocks[n].path for n in lists) or says(" ".join(block.path), HOLIDAY)
        if near and number not in lists and block.type != "heading":
            for text in sentences(block.text):
                if says(text, HOLIDAY) and (says(text, _WEEKEND) or ((when := read_when(text)) and when.first.day)):
                    yield Evidence(content, number, text)
