"""The calendars in a document's tables and lists."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from cachetools import LRUCache, cached

from rag.calendars.calendar import Calendar, Holiday
from rag.calendars.dates import When, read_when
from rag.calendars.words import CONDITION, HOLIDAY, MANDATORY, OPTIONAL, PLACES, own_words, says, stem_set
from rag.documents import DataRow, Table
from rag.evidence import Evidence
from rag.library.view import Content
from rag.question.periods import Stretch
from rag.tables.terms import span_of, years_in
from rag.text.sentences import sentences
from rag.text.values import MONTHS, Blank, DateSpan, infer_day_first, parse_value, weekday_named
from rag.text.values.types import LEAP_YEAR
from rag.text.words import WORD, has_digit, phrase, stem, word_set

SEVERAL, LONGEST_HEADING, LONGEST_LIST, CACHED_VERSIONS = 3, 60, 100_000, 256
_PAYROLL = stem_set("pay payday payroll payment period timesheet deadline due cutoff entitlement accrual")
_EVENTS = _PAYROLL | stem_set("begins starts ends resume exam meeting party effective updated reviewed issued dated")
_EVENTS |= stem_set("edited published revised modified")
_MONTHS = stem_set(" ".join(MONTHS))
_WEEKEND, _CALENDAR = stem_set("weekend saturday sunday"), HOLIDAY | stem_set("calendar schedule")
YEAR_REACH = 4
LONGEST_NAME = 12
"""In words. A longer line is a sentence."""
_NAME = stem_set("holiday occasion festival name event description observance")
_END, _OBSERVED = stem_set("to end until through"), stem_set("observed observance substitute")
_TICKS = word_set("yes y ✓ ✔ ☑ ✅ √ holiday closed true")
_CROSSES = word_set("no n ✗ ✘ ✕ × ❌ working open false")
_EDGES = " \t-–—:;,.*•|"


@cached(LRUCache(CACHED_VERSIONS), key=lambda content: content.version.id, lock=threading.Lock())
def read_calendars(content: Content) -> list[Calendar]:
    """One for each site that the document tells apart."""
    title, name = content.document.title, content.version.name.rpartition(".")[0].replace("_", " ")
    lists = [_read_block(content, number, [title, name]) for number in range(len(content.document.blocks))]
    holidays = tuple(holiday for found, _ in lists for holiday in _by_brackets(found))
    if len(holidays) < SEVERAL:
        return []
    places = {own_words(each.place): each.place for each in holidays}
    places = places if len(places) > 1 else {}
    sites = frozenset[str]().union(*places)
    scope = tuple({text: None for found, above in lists for text in above if found and not own_words(text) & sites})
    words = {word for block in content.document.blocks if not block.table for word in WORD.findall(block.text)}
    names = stem_set(" ".join(word for word in words if word.lower() not in words)) - sites
    # What every row says, such as the one region that an export covers, is said of the calendar.
    cells = [set(each.evidence.row.cells) if each.evidence.row else set() for each in holidays]
    scope += tuple(sorted(cell for cell in set.intersection(*cells) if own_words(cell)))
    label = name if own_words(name) and not own_words(title) else title or name
    whole = Calendar(label, holidays, scope, tuple(_remarks(content, holidays)), names)
    common, calendars = tuple(each for each in holidays if not each.place), []
    country = _country(holidays)
    for key in filter(None, places):
        own = tuple(each for each in holidays if own_words(each.place) == key or each.place == country)
        # A site's list adds to the common one, unless it repeats its holidays: then it stands alone.
        repeats = len({phrase(each.name) for each in own} & {phrase(each.name) for each in common}) > 1
        calendars.append(replace(whole, holidays=own if repeats else common + own, label=places[key]))
    stands_alone = len(calendars) == 1 or any(each.holidays[0].place for each in calendars)
    stands_alone &= sum(not each.optional for each in common) >= SEVERAL
    return [replace(whole, holidays=common), *calendars] if stands_alone else calendars or [whole]


def may_hold_calendar(content: Content, stretches: Sequence[Stretch]) -> bool:
    """Whether its name promises a calendar for one of these years, though none could be read."""
    name = f"{content.document.title} ; {content.version.name}".replace("_", " ")
    is_meant = any(each.first.year <= year <= each.last.year for each in stretches for year in _years(name))
    return is_meant and says(name, HOLIDAY | stem_set("calendar")) and not read_calendars(content)


def _by_brackets(holidays: list[Holiday]) -> list[Holiday]:
    """Where most names end as "Harvest Day (Chile, Peru)" does, and the same names recur, those are sites."""
    asides = [each.name.rpartition("(")[2][:-1] if each.name.endswith(")") else "" for each in holidays]
    marks = [_places([aside.partition(":")[0]]) for aside in asides]
    counts = Counter(place for each in marks for place in each if place[:1].isupper() and own_words(place))
    shares = any(sum(counts[place] > 1 for place in each) > 1 for each in marks)
    if not shares or sum(map(bool, asides)) * 2 <= len(holidays):
        return holidays
    # "Peru: Lima" is not all of Peru.
    return [
        replace(each, place=place * bool(counts[place]), condition=f"only {aside}" if ":" in aside else each.condition)
        for each, aside, places in zip(holidays, asides, marks, strict=True)
        for written in places
        # A forgotten comma must not cost two sites their holiday.
        for place in (written.split() if written and all(counts[it] for it in written.split()) else [written])
    ]


def _country(holidays: tuple[Holiday, ...]) -> str | None:
    """In one table whose places share no holiday, the place that has most of them is the country of the others."""
    place, count = Counter(each.place for each in holidays).most_common(1)[0]
    is_one_table = len({each.evidence.block_number for each in holidays}) == 1 and all(each.place for each in holidays)
    return (
        place if is_one_table and len({phrase(each.name) for each in holidays}) == len(holidays) < 2 * count else None
    )


def _read_block(content: Content, number: int, titles: list[str]) -> tuple[list[Holiday], list[str]]:
    """A table's or a list's holidays, and the headings over them, nearest first."""
    block, before = content.document.blocks[number], content.document.blocks[max(number - 1, 0)].text
    is_line = block.type in ("paragraph", "list") and "\n" not in block.text and not block.text.endswith((".", ":"))
    if not (block.table or is_line or "\n" in block.text) or len(block.text) > LONGEST_LIST:
        return [], []
    header = [" ".join(label) for label in block.table.column_labels()] if block.table else []
    near = [block.table.caption, *block.table.context] if block.table else []
    near += [before] if before.endswith(":") else []
    # A list that starts "2031: New Year" may go on in the next blocks.
    recent = content.document.blocks[max(number - YEAR_REACH, 0) : number + 1]
    lines = (each.text for each in recent if each.path == block.path)
    near += [text[:4] for text in lines if text[:4].isdigit() and text[4:5] == ":"][-1:]
    headings = [*near, *reversed(block.path), *titles]
    is_payroll = any(says(label, _PAYROLL) and not says(label, HOLIDAY) for label in header)
    is_headed = any(says(text, HOLIDAY) for text in (*headings, *header))
    if is_payroll or not (is_headed or (_says_closed(block.text) and says(" ".join(headings), _CALENDAR))):
        return [], []
    found = list(_table_holidays(content, number, block.table)) if block.table else _line_holidays(content, number)
    # A handbook's year says when it was written, not which year its list is for.
    found = list(_in_years(found, [each for each in headings if each not in titles or says(each, _CALENDAR)]))
    # Among other events, the days off are those that say so.
    if not is_headed or sum(says(each.name, _EVENTS) for each in found) > (len(found) > 2):
        found = [each for each in found if _says_closed(each.evidence.text) and not says(each.name, _EVENTS)]
    # A line alone must spell its month and have a name: the date of a letter has neither.
    if is_line and block.type != "list":
        found = [each for each in found if says(each.written, _MONTHS) and own_words(each.name)]
    dated = sum(bool(each.when and each.when.days(2000)) for each in found)
    if dated * 2 < max(len(found), 1):
        return [], []
    optional = any(map(_is_optional, (*near, *block.path[-2:], *header[:1], titles[1])))
    sites = [text for text in (*block.path, *near) if len(text) < LONGEST_HEADING and not _has_a_day(text)]
    placed = []
    for each in found:
        above = (*sites, *(each.evidence.row.sections if each.evidence.row else ()))
        own = [text for text in above if own_words(text) - own_words(" ".join(titles))]
        own = [text for text in own if own_words(text) == own_words(own[-1])]
        kind, place = " | ".join([each.kind, *block.path[-1:]]), each.place or next(iter(own), "")
        placed.append(replace(each, optional=each.optional or optional, place=place, kind=kind))
    # A caption says whose list it is only by the names in it.
    return placed, [" ".join(w for w in each.split() if each not in near or not w.islower()) for each in headings]


def _in_years(holidays: list[Holiday], headings: list[str]) -> Iterator[Holiday]:
    """Gives each the year of its row, else of its column, section or heading. Stated weekdays must agree."""
    for years, group in groupby(holidays, lambda each: next(filter(None, map(_years, (each.kind, *headings))), [])):
        rows = [(each, each.when.first if each.when else DateSpan()) for each in group]
        months = [first.month for _, first in rows if first.month] or [1]
        wraps = months[-1] < months[0] > SEVERAL and sum(one > two for one, two in pairwise(months)) == 1
        ahead = [wraps and (first.month or 12) < months[0] for _, first in rows]
        ahead[-1] |= months[0] == 1 and months[-2:] == [12, 1]
        year = years[0] - (wraps and not years[1:]) if years else 0  # "FY2031" ends in 2031.
        yearless = [(day, n) for (_, day), n in zip(rows, ahead, strict=True) if day.day and not day.year]
        agree = [day.weekday == day.in_year(year + n).first.weekday() for day, n in yearless if day.weekday is not None]
        is_doubtful = bool(agree) and (not year or sum(agree) * 2 <= len(agree))
        others = Counter(first.year for _, first in rows if first.year)
        for (holiday, first), n in zip(rows, ahead, strict=True):
            # A year far from the others is a slip, and the holiday must not vanish into it.
            is_stray = first.year and others.total() > 2 and sum(others[first.year + by] for by in (-1, 0, 1)) == 1
            own = None if is_stray else first.year or (year + n if year else None)
            yield replace(holiday, year=own, when=None if is_doubtful or is_stray else holiday.when)


def _years(text: str) -> list[int]:
    """The years that a heading names: two for "2030-31"."""
    return [year for term in years_in(text) for year in dict.fromkeys(day.year for day in span_of(term, 0))]


def _remarks(content: Content, holidays: tuple[Holiday, ...]) -> Iterator[Evidence]:
    """A section may close more days than its list holds, in a sentence, or in a list or table that was not read."""
    lists = {each.evidence.block_number for each in holidays}
    for number, block in enumerate(content.document.blocks):
        is_beside = any(block.path == content.document.blocks[n].path for n in lists)
        is_listed = block.table or (is_beside and block.type == "list")
        if (is_beside or says(" ".join(block.path), HOLIDAY)) and number not in lists and block.type != "heading":
            for text in sentences(block.text):
                is_a_move = "fall" in text and says(text, _WEEKEND)
                if is_a_move or (_has_a_day(text) and (is_listed or says(text, HOLIDAY))):
                    yield Evidence(content, number, text)


def _table_holidays(content: Content, number: int, table: Table) -> Iterator[Holiday]:
    if table.header_rows == 1 and any(map(_is_a_day, table.rows[0])):
        table = table.model_copy(update={"header_rows": 0})
    headers, rows = table.column_labels(), table.data_rows()
    labels = [" ".join(levels) for levels in headers]
    _join_days_to_months(rows, labels)
    cells = [[row.cells[n] for row in rows if not _is_blank(row.cells[n])] for n in range(table.width)]

    def columns(holds: Callable[[str], bool]) -> list[int]:
        return [n for n, column in enumerate(cells) if sum(map(holds, column)) * 2 > len(column)]

    dates, weekdays = columns(_is_a_day), columns(lambda cell: weekday_named(cell) is not None)
    dates = [n for n in dates if not (dates[1:] and stem_set(labels[n]) & _NAME and n == 0)]
    ticked = columns(lambda cell: cell.lower() in (*_TICKS, *_CROSSES, "x", "optional"))
    # Under one header that says "Location", any mark will do.
    placed = [n for n, levels in enumerate(headers) if levels[1:] and says(levels[0], PLACES)]
    ticked += [n for n in placed if placed[1:] and n not in (*dates, *ticked)]
    sites = [n for n in ticked if own_words(labels[n])] if ticked[1:] else []
    texts = [n for n in columns(lambda cell: any(map(str.isalpha, cell))) if n not in (*dates, *weekdays, *ticked)]
    where = [n for n in texts if says(labels[n], PLACES) and not says(labels[n], HOLIDAY)]
    texts = [n for n in texts if n not in where and table.kinds[n : n + 1] != ["date"]]
    keys = columns(lambda cell: " " not in cell and has_digit(cell))
    texts = [n for n in texts if n not in keys] or texts
    texts.sort(key=lambda n: (len(set(cells[n])) > 2, says(labels[n], _NAME), n in table.naming_columns), reverse=True)
    moved = [n for n in dates[1:] if says(labels[n], _OBSERVED) and not says(labels[dates[0]], _OBSERVED)]
    ends = [n for n in dates[1:] if says(labels[n], _END) and not has_digit(labels[n])]
    starts = [n for n in dates if n not in (*moved, *ends)]
    # Several columns of dates must be years or sites. Two lists side by side are not read.
    told_apart = {(*own_words(labels[n]), *_years(labels[n])) for n in starts} - {()}
    if starts[1:] and len(told_apart) < len(starts):
        return
    day_first = infer_day_first(cell for n in dates for cell in cells[n])
    # An export from a diary ends each day at the start of the next.
    spans = [read_when(f"{row.cells[starts[0]]} to {row.cells[n]}", day_first) for n in ends for row in rows]
    ends = [] if all(each and len(each.days(each.first.year or 2000)) == 2 for each in spans) else ends
    crosses = _CROSSES | {"x"} if any(cell.lower() in _TICKS for n in sites for cell in cells[n]) else _CROSSES
    for column in starts:
        earlier: dict[str, When] = {}
        for row in rows:
            name = "".join(row.cells[n] for n in texts[:1]).strip(_EDGES)
            written = next((row.cells[n] for n in moved if _is_a_day(row.cells[n])), row.cells[column])
            written = " to ".join(dict.fromkeys([written, *filter(_is_a_day, (row.cells[n] for n in ends))])).strip("*")
            is_worked = any(
                row.cells[n].lower() in _CROSSES and says(labels[n], HOLIDAY) and not _is_optional(labels[n])
                for n in ticked
            )
            if is_worked or name.lower().startswith("total") or (_is_blank(written) and (starts[1:] or not name)):
                continue
            if when := read_when(written, day_first, earlier):
                earlier[name] = when
                if len(weekdays) == len(dates) == 1:
                    when = replace(when, first=replace(when.first, weekday=weekday_named(row.cells[weekdays[0]])))
            said = [*row.sections, *(row.cells[n] for n in (*texts[1:], *where))]
            flags = [(labels[n], row.cells[n].lower()) for n in ticked if n not in sites]
            said += [label if mark in (*_TICKS, "x") else mark for label, mark in flags]
            holiday = Holiday(
                name or "Holiday",
                written,
                when,
                Evidence.of_row(content, number, row),
                optional=any(map(_is_optional, (name, written, *said))),
                kind=" | ".join([labels[column], *said]),
                condition="; ".join(
                    text for text in said if says(text, CONDITION) and not (where and text[LONGEST_HEADING:])
                ),
                place=labels[column] if starts[1:] and own_words(labels[column]) else "",
            )
            marks = {headers[n][-1]: row.cells[n].lower() for n in sites if row.cells[n]} or _places(
                [row.cells[n] for n in where]
            )
            for place, mark in marks.items():
                if not (_is_blank(mark) or mark in crosses):
                    yield replace(
                        holiday, place=place or holiday.place, optional=holiday.optional or _is_optional(mark)
                    )


def _join_days_to_months(rows: list[DataRow], labels: list[str]) -> None:
    """A "14" in the column of dates and a "March" in another make one date."""
    dates = [n for n, label in enumerate(labels) if label.lower() == "date" or (n and label.lower() in ("", "day"))]
    for column in dates:
        _spell_short_dates(rows, column)
    for cells in (row.cells for row in rows):
        months = [n for n, cell in enumerate(cells) if stem(cell) in _MONTHS]
        days = [n for n in dates if cells[n][:1].isdigit() and not _has_a_day(cells[n])]
        if months and days:
            cells[days[0]], cells[months[0]] = f"{cells[days[0]]} {cells[months[0]]}", ""


def _spell_short_dates(rows: list[DataRow], column: int) -> None:
    """Turns "03/14" into "14 March", if the column shows which comes first."""
    short = [(row.cells, f"{row.cells[column]}/{LEAP_YEAR}") for row in rows if row.cells[column].count("/") == 1]
    if (day_first := infer_day_first(text for _, text in short)) is None:
        return
    for cells, text in short:
        if isinstance(day := parse_value(text, day_first=day_first), DateSpan):
            cells[column] = f"{day.day} {day.first:%B}"


def _places(cells: list[str]) -> dict[str, str]:
    """A tick for each site that a row names, or else one for all, which has no name."""
    if not cells or _is_blank(cells[0]) or says(cells[0], CONDITION | stem_set("all national nationwide global")):
        return {"": "yes"}
    names = cells[0].translate(str.maketrans("&/;", ",,,")).replace(" and ", ",").split(",")
    return {name if name[3:] else name.upper(): "yes" for name in map(str.strip, names) if name}


def _line_holidays(content: Content, number: int) -> list[Holiday]:
    block, holidays = content.document.blocks[number], list[Holiday]()
    day_first = infer_day_first([block.text])
    for line in filter(None, map(str.strip, block.text.splitlines())):
        text = line.partition(" ")[2] if block.type == "list" else line
        text = text.partition(" (")[0] if len(text.split()) > 2 * LONGEST_NAME else text  # A long aside.
        when = read_when(text, day_first, {each.name: each.when for each in holidays if each.when})
        start, end = when.span if when else (0, 0)
        end += text[end : end + 1] == ")" and "(" in text[start:end]
        rest = (text[:start] + "|" + text[end:]).replace("(|)", "|").split("|")
        name = " ".join(part.strip(_EDGES).removesuffix(" on") for part in rest if weekday_named(part) is None).strip()
        if len(WORD.findall(name)) > LONGEST_NAME:
            name, when, end = text.strip(_EDGES), None, 0
        holidays.append(
            Holiday(name or "Holiday", text[start:end], when, Evidence(content, number, line), _is_optional(name))
        )
    return holidays


def _is_optional(label: str) -> bool:
    """False for "Fixed and floating holidays", and for "ten holidays plus two floating ones"."""
    is_added = says(label.lower().partition("holiday")[2], OPTIONAL) and says(label, stem_set("and plus addition also"))
    return says(label, OPTIONAL) and not says(label, MANDATORY | {"region"}) and not is_added


def _says_closed(text: str) -> bool:
    return "closed" in WORD.findall(text.lower())


def _has_a_day(text: str) -> bool:
    return bool((when := read_when(text)) and when.first.day)


def _is_a_day(cell: str) -> bool:
    when = read_when(cell) if len(cell.split()) <= LONGEST_NAME else None
    # "Pay for 4 July is doubled" has a date, and is not one.
    return bool(when and (when.first.day or when.days(2000)) and (when.span[1] - when.span[0]) * 3 >= len(cell))


def _is_blank(cell: str) -> bool:
    return isinstance(parse_value(cell), Blank)
