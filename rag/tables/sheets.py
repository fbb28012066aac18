"""A stored table made ready for look-ups. Its structure is the reader's; nothing here guesses it again."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, product, takewhile
from pathlib import PurePath

from cachetools import LRUCache, cached

from rag.documents import ColumnKind
from rag.evidence import Evidence
from rag.library.view import Content
from rag.question.wants import CONTACT_HEADERS
from rag.tables.match import Wording
from rag.tables.series import families
from rag.tables.terms import SIDES, dates_in, read_terms, undated, units_in, years_in
from rag.text import values
from rag.text.phrases import spelled
from rag.text.values import Contact, DateSpan, Interval, Number, Value, find_values, parse_value, unit_named
from rag.text.words import has_digit, is_stop, stems, word_set

MOST_CACHED_CELLS = 500_000
SAMPLED_ROWS = 200
SHORT_AXIS, SHORTEST_EXTENSION = 40, 4
LARGEST_FIGURE, MOST_HOURLY = 10**13, 100
LONGEST_LABEL = 100
"""A longer cell or heading is prose."""
_CLAUSE_NUMBER = re.compile(r"^\d{1,2}[A-Za-z]?(?:(?:\.\d{1,2}){1,4}\.? |\. ?(?=\D))")
_RANKS = re.compile(r"\b([A-Za-z]{1,12}(?: [A-Za-z]{2,12})?[ -]?)(\d\d?) ?(?:to|-|–) ?\1(\d\d?)\b")
"""As in "Level 2 to Level 4" or "M1-M3", which name each rank between."""
_NAME_GAPS = re.compile(r"_|(?<!20\d\d)-|-(?!\d\d\b)")
"""In a file's name. The dash of "2030-31" is none."""
_SMALL = frozenset(("", *map(str, range(100))))
_TOTALS = word_set("total totals subtotal")
_LOW_ENDS, _HIGH_ENDS = word_set("from min minimum least over start begin beg"), word_set("to max maximum than up end")


@dataclass(frozen=True, eq=False)
class Axis:
    """One way to name rows: by a column, or by the sub-headings."""

    column: int | None
    rows: dict[str, list[int]]
    """Each label's places in `Sheet.rows`."""

    @cached_property
    def index(self) -> dict[str, list[str]]:
        """The labels by each of their stems, and by their initials."""
        labels = defaultdict(list)
        for label in self.rows:
            initials = "".join(word[0] for word in label.split() if word[0].isupper() and not is_stop(word))
            for key in {*stems(label), initials.lower()}:
                labels[key].append(label)
        return labels


class Sheet:
    def __init__(self, content: Content, block_number: int) -> None:
        self.content, self.block_number = content, block_number
        self.block = content.document.blocks[block_number]
        assert self.block.table
        self.table = table = self.block.table
        self.rows = table.data_rows()
        self.naming, self.family = table.naming_columns or [0] * (not table.kinds), families(content)[block_number]
        self.kinds: list[ColumnKind] = table.kinds or ["text"] * table.width
        self.figure_columns = {column for column, kind in enumerate(self.kinds) if kind == "number"}
        self.numbering = [column for column in self.naming if column in self.figure_columns]
        sample = [cell for row in self.rows[:SAMPLED_ROWS] for cell in row.cells if len(cell) < LONGEST_LABEL]
        own, self.decimal_comma = values.infer_day_first(sample), values.infer_decimal_comma(sample)
        self.day_first = content.document.day_first if own is None else own
        self.headers = [_with_units([self._spelled(level) for level in levels]) for levels in table.column_labels()]

    def _spelled(self, label: str) -> str:
        """Labels are matched as a question is read, with the month first, so "1/7/2030" may need its month named."""
        for found in reversed(find_values(label, day_first=True) if self.day_first and "/" in label else []):
            if isinstance(day := found.value, DateSpan) and day.day and day.year:
                label = label[: found.start] + spelled(day.first) + label[found.end :]
        return label

    def header(self, column: int) -> str:
        return " ".join(self.headers[column])

    @cached_property
    def kin(self) -> list[int]:
        """The blocks of its family in its document, the nearest first."""
        numbers = [number for number, family in families(self.content).items() if family == self.family]
        return sorted(numbers, key=lambda number: abs(number - self.block_number))

    @cached_property
    def titles(self) -> list[str]:
        """What is said of the whole table, from the outermost to the nearest."""
        name = _NAME_GAPS.sub(" ", PurePath(self.content.version.name).stem)
        name = "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in pairwise(f" {name}"))
        titles = (name, self.content.document.title, *self.block.path, *self.table.context, self.table.caption)
        return list(dict.fromkeys(filter(None, (self._spelled(_CLAUSE_NUMBER.sub("", title)) for title in titles))))

    @cached_property
    def is_dated(self) -> bool:
        """Whether a title, a header or the rows' names say when its figures hold."""
        names = (row.cells[column] for row in self.rows[:SAMPLED_ROWS] for column in self.naming)
        texts = (*self.titles, *map(self.header, range(self.table.width)), *names, *self.axes[0].rows)
        return "date" in self.kinds or any(map(dates_in, texts))

    @cached_property
    def totals(self) -> frozenset[int]:
        """The rows that add up others. So too those that top a matrix, as "Pay band" and "Grade pay" do its steps."""
        names = [row.cells[min(self.naming, default=0)].lower().replace(":", " ").split() for row in self.rows]
        worded = sum(1 for _ in takewhile(lambda words: "".join(words).isalpha(), names))
        # One row alone, such as "Entry", may be the lowest step.
        above = range(worded if worded > 1 and not self.header(0) and names[worded:][:1] == [["1"]] else 0)
        return frozenset(n for n, words in enumerate(names) if n in above or _TOTALS & {*words[:1], *words[-1:]})

    @cached_property
    def axes(self) -> list[Axis]:
        axes = [Axis(column, defaultdict(list)) for column in (None, *self.label_columns)]
        for axis, (place, row) in product(axes, enumerate(self.rows)):
            for label in filter(None, row.sections if axis.column is None else [self.label(row.cells, axis.column)]):
                axis.rows[_CLAUSE_NUMBER.sub("", label) if axis.column is None else label].append(place)
        # Who is in "Kitchen, Laundry" is in each, where both are among the column's own values.
        for rows in (axis.rows for axis in axes if axis.column not in (None, *self.naming)):
            for label in [it for it in rows if ", " in it and rows.keys() >= {*it.split(", ")}]:
                places = rows.pop(label)
                rows.update({item: sorted(rows[item] + places) for item in label.split(", ")})
        return axes

    @cached_property
    def label_columns(self) -> list[int]:
        columns = {column for column, kind in enumerate(self.kinds) if kind != "mark"} - self.figure_columns
        return sorted({*columns, *self.naming, *self.ranking} - {c for c in self.bounds[1:] if self.kinds[c] != "date"})

    @cached_property
    def ranking(self) -> list[int]:
        """Columns of small figures ahead of the amounts, such as a point or a percentage. They can pick rows too."""
        figures = sorted(self.figure_columns.difference(self.naming))
        cells = {column: [row.cells[column] for row in self.rows[:SAMPLED_ROWS]] for column in figures}
        small = list(takewhile(lambda c: all(it in _SMALL or it.endswith("%") for it in cells[c]), figures))
        return [column for column in small if undated(self.header(column))] if small != figures else []

    @cached_property
    def series(self) -> dict[str, int | None]:
        """The words that number its rows, each with its column, and with None those that number its columns."""
        figured = [c for c in self.naming if any(has_digit(row.cells[c]) for row in self.rows[:SHORT_AXIS])]
        figured = [column for column in figured if self.kinds[column] != "date"]
        numbered = (stems(level) for level in chain(*self.headers) if level[-1].isdigit())
        across: dict[str, int | None] = {words[-2]: None for words in numbered if words[1:]}
        cells = ((row.cells[column], column) for column in self.naming for row in self.rows[:SHORT_AXIS])
        within = {word: column for text, column in cells for word in _counting(text)}
        return (
            within | across | {word: column for column in self.ranking + figured for word in stems(self.header(column))}
        )

    @cached_property
    def value_columns(self) -> list[int]:
        """Those that do not name the rows, only number them, or only stand between a period's two ends."""
        is_numbered = self.rows[0].cells[0].strip(".()") in ("0", "1", "01")
        columns = (column for column in range(is_numbered, self.table.width) if column not in self.naming)
        return [c for c in columns if not all(row.cells[c].lower() == "to" for row in self.rows[:SHORT_AXIS])]

    @cached_property
    def has_known_axes(self) -> bool:
        """With no header over several columns of values, the 2 of "tier 2" may be a row or a column."""
        return bool(self.table.header_rows) or len(self.value_columns) == 1

    @cached_property
    def is_a_month(self) -> bool:
        """A wall calendar's grid, whose rows are no records."""
        days = ("".join(levels[-1:]).title() for levels in self.headers)
        return self.table.width > 4 and all(
            any(name.startswith(day or "?") for name in values.WEEKDAYS) for day in days
        )

    @cached_property
    def is_form(self) -> bool:
        """Whether its labels stand among its cells, as in "Phone: | 555-0100", and not over them."""
        pairs = (pair for row in self.table.rows[:SHORT_AXIS] for pair in pairwise(filter(None, row[1:])))
        return any(label.endswith(":") and isinstance(parse_value(cell), Contact) for label, cell in pairs)

    @cached_property
    def bounds(self) -> list[int]:
        """The two columns that hold the ends of a band or a period, if there are such."""
        ends = [c for c, kind in enumerate(self.kinds) if kind == "date" or c in self.numbering]
        words = {column: set(stems(self.header(column))) for column in ends}
        return next(([a, b] for a, b in pairwise(ends) if words[a] & _LOW_ENDS and words[b] & _HIGH_ENDS), [])

    def label(self, cells: list[str], column: int) -> str:
        """A cell with what it needs of its header: "Grade 5", "3-5 years", "From Leeds"."""
        if not (text := _RANKS.sub(_each_rank, cells[column])):
            return ""
        pair = self.bounds if column in self.bounds[:1] else [column]
        if self.kinds[column] == "date":
            ends = [parse_value(cells[each], day_first=self.day_first) for each in pair]
            days = [end.first for end in ends if isinstance(end, DateSpan) and end.day and end.year]
            # A season that ends before it starts runs over each new year.
            if len(days) == len(ends) and (ends[1:] or not any(map(str.isalpha, text))):
                return " to ".join(f"{day:%d %b}" if days[0] > days[-1] else str(day) for day in days)
        if pair[1:]:
            text += f" to {cells[pair[1]]}" if has_digit(cells[pair[1]]) else " or more"
        header = self.headers[column][-1] if self.headers[column] else ""
        is_rank = text.isdigit() or len(text) == 1 or (len(text) == 2 and not text.isalpha())
        if self.kinds[column] == "date" or not (is_rank or text[-1] in "0123456789+" or column in self.bounds):
            return f"{header} {text}" if header.lower() in SIDES else text
        if unit := _unit_in(header):
            return f"{text} {unit}s"
        return f"{header} {text}" if is_rank and column not in self.bounds and not has_digit(header) else text


@dataclass(frozen=True)
class Cell:
    sheet: Sheet
    place: int
    """Of its row in `Sheet.rows`."""
    column: int
    end: int | None = None
    """0 or 1 where only the bottom or the top of its range is meant."""

    @property
    def text(self) -> str:
        text = self.sheet.rows[self.place].cells[self.column]
        return text if self.end is None else find_values(text, intervals=False)[self.end].text

    @property
    def ends(self) -> list["Cell"]:
        """Both of a range such as "$40,000 - $50,000", or else itself."""
        is_range = isinstance(self.value, Interval) and len(find_values(self.text, intervals=False)) == 2
        return [replace(self, end=0), replace(self, end=1)] if is_range else [self]

    @property
    def value(self) -> Value:
        return parse_value(self.text, day_first=self.sheet.day_first, decimal_comma=self.sheet.decimal_comma)

    @property
    def number(self) -> Number | None:
        """Its figure, also where a few words stand beside it: "$40 a day"."""
        number, text = values.as_number(self.value), self.text
        if not number and len(text) <= LONGEST_LABEL / 2 and not isinstance(self.value, DateSpan):
            found = find_values(text, intervals=False) if " " in text or "/" in text else []
            found = [each for each in found if "(" not in text[: each.start]] or found
            number = values.as_number(found[0].value) if len(found) == 1 else None
        return number if number and abs(number.total) < LARGEST_FIGURE else None

    @property
    def is_second_line(self) -> bool:
        """Whether its row has nothing but figures, and so only the names of the row above."""
        sheet = self.sheet
        return not any(sheet.table.rows[sheet.rows[self.place].number][column] for column in sheet.label_columns)

    @property
    def has_money(self) -> bool:
        return any(isinstance(term.value, Number) and term.value.currency for term in read_terms(self.text))

    @property
    def units(self) -> set[str]:
        """What it may be a rate for."""
        sheet = self.sheet
        own = (*self.all_labels, *sheet.titles[-2:], self.text[:LONGEST_LABEL])
        # Another column of figures may be for another period.
        figures = sheet.figure_columns.difference(sheet.naming)
        names = (levels for column, levels in enumerate(sheet.headers) if column not in figures)
        named = (set[str]().union(*map(units_in, own)) or set[str]().union(*map(units_in, chain(*names)))) - {"%"}
        # Pay of a few dollars and cents that names no period is an hour's.
        is_hourly = not named and self.text[-3:-2] == "." and self.number and self.number.total < MOST_HOURLY
        return {"hour"} if is_hourly else named - {"year"}

    @property
    def contacts(self) -> set[str]:
        """The kinds of contact that it holds. A column of phones may hold bare extensions, so its header decides."""
        is_fax = self.sheet.rows[self.place].cells[0].lower() == "fax"
        header = {"fax"} if is_fax else set(stems(self.sheet.header(self.column)))
        if self.text.isdigit() and len(self.text) >= SHORTEST_EXTENSION:
            header.update(*map(stems, self.sheet.titles[:2]))
        header.update({"ext"}.intersection(stems(self.text)[:1]))
        is_words = bool(self.text) and not has_digit(self.text) and "@" not in self.text
        kinds = [kind for kind, words in CONTACT_HEADERS.items() if header.intersection(words) and not is_words]
        kinds += [term.value.way for term in read_terms(self.text) if isinstance(term.value, Contact)]
        kinds += ["phone"] * ("contact" in header and has_digit(self.text))
        return {*kinds[:1], *{"fax"}.intersection(stems(self.text) * has_digit(self.text))}

    @property
    def all_labels(self) -> list[str]:
        row = self.sheet.rows[self.place]
        return [*row.sections, *(label for _, label in self.labels), *self.sheet.headers[self.column]]

    @property
    def labels(self) -> list[tuple[int, str]]:
        """Its row's names, bands and dates as they are matched, each with its column."""
        sheet, cells = self.sheet, self.sheet.rows[self.place].cells
        columns = [c for c in sheet.label_columns if c in sheet.naming or sheet.kinds[c] in ("date", "band")]
        columns = [c for c in columns if not sheet.bounds or c in (*sheet.naming, sheet.bounds[0])]
        return [(column, label) for column in columns if (label := sheet.label(cells, column))]

    @property
    def note(self) -> str:
        """What a spreadsheet's author wrote on it or its row's name: "Note: row, column[, value]: words"."""
        start = f"Note: {self.sheet.rows[self.place].cells[0]}, "
        ends = f", {self.text}: ", f"{start}{self.sheet.header(0)}: "
        notes = [note for note in self.sheet.table.notes if note.startswith(start)]
        return " ".join(f"Note: {note.partition(end)[2]}" for note in notes for end in ends if end in note)

    @property
    def evidence(self) -> Evidence:
        row = self.sheet.rows[self.place]
        return Evidence.of_row(self.sheet.content, self.sheet.block_number, row).cell(self.column)


def without_totals(cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.place not in cell.sheet.totals]


def _with_units(levels: list[str]) -> list[str]:
    """Under "Days worked", the header 190 is 190 days."""
    unit = _unit_in(levels[-2]) if levels[1:] and levels[-1].isdigit() and not years_in(levels[-1]) else ""
    return [*levels[:-1], f"{levels[-1]} {unit}s"] if unit else levels


def _unit_in(header: str) -> str:
    return next(filter(None, (unit_named(term.text) for term in read_terms(header))), "")


def _counting(label: str) -> list[str]:
    """The "step" of "Step 3" and of "3rd step"."""
    wording = Wording(label)
    return [*wording.counters.values(), *(it.stem for it in wording.terms[1:][-1:] if wording.terms[0].is_ordinal)]


def _each_rank(match: re.Match[str]) -> str:
    low, high = sorted((int(match[2]), int(match[3])))
    return " or ".join(f"{match[1]}{number}" for number in range(low, high + 1))


def _size(sheet: Sheet) -> int:
    """A sheet keeps its whole document alive, so a block of that counts as ten cells."""
    cells = len(sheet.rows) * sheet.table.width + 10 * len(sheet.content.document.blocks)
    return min(cells, MOST_CACHED_CELLS * 4 // 5)


@cached(LRUCache(MOST_CACHED_CELLS, _size), lambda content, number: (content.version.id, number), threading.Lock())
def sheet_of(content: Content, number: int) -> Sheet:
    return Sheet(content, number)
