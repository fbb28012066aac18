"""The holidays in one table, or in the lines of a list."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from rag.calendars.calendar import Holiday
from rag.calendars.dates import When, read_when
from rag.calendars.words import HOLIDAY, MANDATORY, OPTIONAL, PLACES, own_words, says, stem_set
from rag.documents import Table
from rag.evidence import Evidence
from rag.library.view import Content
from rag.text.values import Blank, infer_day_first, parse_value, weekday_named
from rag.text.words import WORD, word_set

LONGEST_NAME = 12
"""In words. A longer line is a sentence."""
CONDITION = stem_set("only except excluding not half noon pm afternoon early")
_NAME = stem_set("holiday occasion festival name event description observance")
_END, _OBSERVED = stem_set("to end until through"), stem_set("observed observance substitute")
_TICKS = word_set("yes y ✓ ✔ ☑ √ holiday closed true")
_CROSSES = word_set("no n ✗ ✘ working open false")
_EDGES = " \t-–—:;,.*•|"


def table_holidays(content: Content, number: int, table: Table) -> Iterator[Holiday]:
    labels, rows = [" ".join(label) for label in table.column_labels()], table.data_rows()
    cells = [[row.cells[n] for row in rows if not _is_blank(row.cells[n])] for n in range(table.width)]

    def columns(holds: Callable[[str], bool]) -> list[int]:
        return [n for n, column in enumerate(cells) if sum(map(holds, column)) * 2 > len(column)]

    dates, weekdays = columns(_is_a_day), columns(lambda cell: weekday_named(cell) is not None)
    ticked = columns(lambda cell: cell.lower() in (*_TICKS, *_CROSSES, "x"))
    sites = [n for n in ticked if own_words(labels[n])] if ticked[1:] else []
    texts = [n for n in columns(lambda cell: any(map(str.isalpha, cell))) if n not in (*dates, *weekdays, *ticked)]
    where = [n for n in texts if says(labels[n], PLACES) and not says(labels[n], HOLIDAY)]
    texts = [n for n in texts if n not in where and table.kinds[n : n + 1] != ["date"]]
    texts.sort(key=lambda n: (len(set(cells[n])) > 2, says(labels[n], _NAME), n in table.naming_columns), reverse=True)
    moved = [n for n in dates[1:] if says(labels[n], _OBSERVED) and not says(labels[dates[0]], _OBSERVED)]
    ends = [n for n in dates[1:] if says(labels[n], _END) and not any(map(str.isdigit, labels[n]))]
    starts = [n for n in dates if n not in (*moved, *ends)]
    # Several columns of dates must be years or sites. Two lists side by side are not read.
    if not texts or len({labels[n] for n in starts}) < len(starts):
        return
    day_first = infer_day_first(cell for n in dates for cell in cells[n])
    crosses = _CROSSES | {"x"} if any(cell.lower() in _TICKS for n in sites for cell in cells[n]) else _CROSSES
    for column in starts:
        earlier: dict[str, When] = {}
        for row in rows:
            name = row.cells[texts[0]].strip(_EDGES)
            written = next((row.cells[n] for n in moved if _is_a_day(row.cells[n])), row.cells[column])
            written = " to ".join(dict.fromkeys([written, *filter(_is_a_day, (row.cells[n] for n in ends))])).strip("*")
            if name.lower().startswith("total") or (_is_blank(written) and (starts[1:] or not name)):
                continue
            if when := read_when(written, day_first, earlier):
                earlier[name] = when
                if len(weekdays) == len(dates) == 1:
                    when = replace(when, first=replace(when.first, weekday=weekday_named(row.cells[weekdays[0]])))
            said = [*row.sections, *(row.cells[n] for n in (*texts[1:], *where))]
            said += [labels[n] for n in ticked if n not in sites and row.cells[n].lower() in (*_TICKS, "x")]
            holiday = Holiday(
                name or "Holiday",
                written,
                when,
                Evidence.of_row(content, number, row),
                optional=any(map(is_optional, (name, written, *said))),
                kind=" | ".join([labels[column], *said]),
                condition="; ".join(text for text in said if says(text, CONDITION)),
                place=labels[column] if starts[1:] and own_words(labels[column]) else "",
            )
            marks = {labels[n]: row.cells[n].lower() for n in sites} or _places([row.cells[n] for n in where])
            for place, mark in marks.items():
                if not (_is_blank(mark) or mark in crosses):
                    yield replace(holiday, place=place or holiday.place, optional=holiday.optional or is_optional(mark))


def _places(cells: list[str]) -> dict[str, str]:
    """A tick for each site that a row names, or else one for all, which has no name."""
    if not cells or _is_blank(cells[0]) or says(cells[0], CONDITION | stem_set("all national nationwide global")):
        return {"": "yes"}
    names = cells[0].translate(str.maketrans("&/;", ",,,")).replace(" and ", ",").split(",")
    return {name.strip(): "yes" for name in names if name.strip()}


def line_holidays(content: Content, number: int) -> list[Holiday]:
    """One for each line, dated or not."""
    block, holidays = content.document.blocks[number], list[Holiday]()
    day_first = infer_day_first([block.text])
    for line in filter(None, map(str.strip, block.text.splitlines())):
        text = line.partition(" ")[2] if block.type == "list" else line
        when = read_when(text, day_first, {each.name: each.when for each in holidays if each.when})
        start, end = when.span if when else (0, 0)
        end += text[end : end + 1] == ")" and "(" in text[start:end]
        rest = (text[:start] + "|" + text[end:]).replace("(|)", "|").split("|")
        name = " ".join(part.strip(_EDGES).removesuffix(" on") for part in rest if weekday_named(part) is None).strip()
        if not 0 < len(WORD.findall(name)) <= LONGEST_NAME:
            name, when, end = text.strip(_EDGES), None, 0
        holidays.append(Holiday(name, text[start:end], when, Evidence(content, number, line), is_optional(name)))
    return holidays


def is_optional(label: str) -> bool:
    """False for "Fixed and floating holidays", and for "ten holidays plus two floating ones"."""
    words = WORD.findall(label)
    place = next((n for n, word in enumerate(words) if says(word, OPTIONAL)), None)
    is_added = says(" ".join(words[:place]), HOLIDAY) and says(label, stem_set("and plus addition also"))
    return place is not None and not says(label, MANDATORY) and not is_added


def _is_a_day(cell: str) -> bool:
    when = read_when(cell) if len(cell.split()) <= LONGEST_NAME else None
    # "Pay for 4 July is doubled" has a date, and is not one.
    return bool(when and (when.first.day or when.days(2000)) and (when.span[1] - when.span[0]) * 3 >= len(cell))


def _is_blank(cell: str) -> bool:
    return isinstance(parse_value(cell), Blank)
