"""A table as facts: each cell under the labels that give it its meaning."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from rag.documents import Block
from rag.library.view import Version
from rag.tables.english import EFFECTIVE, PERSON, TOTAL
from rag.tables.index import LabelIndex
from rag.tables.labels import Column, Kind, Label
from rag.tables.layout import LONGEST_PRINTED, SAMPLE_ROWS, Part, Row, figure
from rag.text.values import (
    Blank,
    Contact,
    DateSpan,
    Interval,
    Number,
    Value,
    as_number,
    infer_day_first,
    infer_decimal_comma,
    parse_value,
)
from rag.text.words import stems

SECTION_AXIS = -1
MOST_NAMING_COLUMNS = 3
SCANNED_LABELS = 400
"""A table with more row labels is searched through an index."""

_MONEY = re.compile(r"[$£€₹] ?[\d,. ]+|[\d,]+\.\d\d")
_SERIAL = re.compile(r"(?:s[lri]?\.? ?no\.?|no\.?|#|serial.*|item)", re.IGNORECASE)
_EXPLAINED = re.compile(r"\b[A-Z][a-z]+ \(([A-Z])\)")
_FROM = re.compile(r"\b(?:from|min(?:imum)?|begin|start|lower|at least|over)\b", re.IGNORECASE)
_TO = re.compile(r"\b(?:to|max(?:imum)?|end|upper|until|through|not over|less than)\b", re.IGNORECASE)


class Sheet:
    """Data rows under one header. Rows and columns keep their numbers in the document's grid."""

    def __init__(
        self,
        name: str,
        version: Version,
        number: int,
        block: Block,
        grid: Sequence[Row],
        part: Part,
        scope: list[Label],
    ) -> None:
        self.name, self.version, self.number, self.block, self.grid = name, version, number, block, grid
        self.rows = part.rows
        self.scope = list(scope)
        """The labels of all its cells."""
        self.columns = self._read_columns(part.header)
        self.column_pages: dict[int, int | None] = {}
        """For the columns that were printed apart from the first ones."""
        self._numbers: dict[str, Number | None] = {}
        self._names: dict[int, list[Label]] = {}
        self._above = part.sections
        self._join_bounds()
        self._choose_names()
        self._sections = self._read_rows(part)

    def _read_columns(self, header: list[list[str]]) -> list[Column]:
        labels: dict[tuple[int, str], Label] = {}
        columns: list[Column] = []
        for index in range(len(self.grid[0])):
            texts = list(dict.fromkeys(row[index] for row in header if row[index]))
            cells = [self.grid[row][index] for row in self.rows[:: len(self.rows) // (4 * SAMPLE_ROWS) + 1]]
            day_first = infer_day_first(cells)
            column = Column(index, [], _kind(cells, day_first), day_first)
            for depth, text in enumerate(texts):
                # A header with nothing above it may be named by the corner cell: "Step | 1 | 2 | 3".
                heading = " ".join(texts[:depth]) or (columns[0].name if columns else "")
                label = labels.setdefault((depth, text), Label(text, "column", depth, heading))
                label.threshold = index > 0 and text.isdigit() and _opens_a_ladder(header[-1][1])
                label.places.append(index)
                column.labels.append(label)
            columns.append(column)
        return columns

    def _join_bounds(self) -> None:
        """Columns "From" and "To" are one band."""
        for low, high in pairwise(self.columns):
            bounds = low.kind == high.kind == "date" or (low.kind == "number" and low.index == 0)
            if bounds and _FROM.search(low.name) and _TO.search(high.name) and high is not self.columns[-1]:
                low.until, low.kind = high.index, "date" if low.kind == "date" else "band"
                high.names = low.index == 0

    def _choose_names(self) -> None:
        """The leading columns name a row, as many as it takes to tell rows apart, and so does a person."""
        serial = len(self.columns) > 2 and bool(_SERIAL.fullmatch(self.columns[0].name))
        first, *others = self._in_naming_order(self.columns[serial:])
        first.names = True
        names = [(*self._above.get(row, ()), self.grid[row][first.index]) for row in self.rows]
        for column in others[:-1]:
            distinct = len(set(names))
            if distinct == len(names) or len(names[0]) >= MOST_NAMING_COLUMNS or not self._may_name(column, names):
                break
            longer = [(*name, self.grid[row][column.index]) for name, row in zip(names, self.rows, strict=True)]
            if len(set(longer)) > distinct:
                column.names, names = True, longer
        for column in self.people:
            column.names = True

    def _in_naming_order(self, columns: list[Column]) -> list[Column]:
        """As they stand, unless the table starts with its sums of money and names its rows further on."""
        cells = [self.grid[row][columns[0].index] for row in self.rows[:SAMPLE_ROWS]]
        leads_with_money = columns[0].kind == "number" and all(map(_MONEY.fullmatch, filter(None, cells)))
        kinds = [column.kind for column in columns]
        if not leads_with_money or "text" not in kinds or kinds.count("number") < 2:
            return columns
        return sorted(columns, key=lambda column: (column.kind != "text", column.kind != "date"))

    def _may_name(self, column: Column, names: Sequence[tuple[str, ...]]) -> bool:
        """Of numbers, only small whole ones that count through a group of rows: "Step | 3"."""
        if column.kind != "number":
            return column.kind in ("text", "date", "band")
        cells = [self.grid[row][column.index] for row in self.rows[:SAMPLE_ROWS]]
        counting = sum(one.isdigit() and two == str(int(one) + 1) for one, two in pairwise(cells))
        return 2 * counting >= len(cells) - len(set(names[:SAMPLE_ROWS])) > 0

    @cached_property
    def _legend(self) -> dict[str, str]:
        """The letters that a caption explains, as in "Overtime (O)"."""
        return {match[1]: match[0] for label in self.scope for match in _EXPLAINED.finditer(label.text)}

    def _label_text(self, row: int, column: Column) -> str:
        text = self.grid[row][column.index]
        if column.until is None or not text:
            return self._legend.get(text, text)
        end = self.grid[row][column.until]
        return (
            f"{text} to {end}" if any(map(str.isdigit, end)) else f"{text} or more" if column.kind == "band" else text
        )

    def _read_rows(self, part: Part) -> dict[int, list[Label]]:
        ends = {column.until for column in self.columns}
        for column in self.columns:
            if column.index not in ends and (
                column.names or (column.kind != "number" and not _SERIAL.fullmatch(column.name))
            ):
                for row in self.rows:
                    if text := self._label_text(row, column):
                        if text not in column.cells:
                            column.cells[text] = Label(
                                text, "row", column.index, column.name, column.names, column.day_first
                            )
                        column.cells[text].places.append(row)
        labels: dict[str, Label] = {}
        sections: dict[int, list[Label]] = defaultdict(list)
        for row, texts in part.sections.items():
            for text in dict.fromkeys([*texts, *(["Total"] if self._is_unnamed_total(row) else [])]):
                label = labels.setdefault(text, Label(text, "section", SECTION_AXIS))
                label.places.append(row)
                sections[row].append(label)
        self.row_labels = [*labels.values(), *(label for column in self.columns for label in column.cells.values())]
        return dict(sections)

    def _is_unnamed_total(self, row: int) -> bool:
        unnamed = not any(self.grid[row][column.index] for column in self.columns if column.cells)
        return unnamed and row != self.rows[0] and bool(self.amounts)

    @cached_property
    def amounts(self) -> list[Column]:
        return [column for column in self.columns if column.kind in ("number", "band") and not column.names]

    @cached_property
    def decimal_comma(self) -> bool:
        rows = self.rows[:: len(self.rows) // LONGEST_PRINTED + 1]
        return infer_decimal_comma(self.grid[row][column.index] for row in rows for column in self.amounts)

    @cached_property
    def contacts(self) -> list[Column]:
        return [column for column in self.columns if column.kind in ("phone", "email")]

    @cached_property
    def people(self) -> list[Column]:
        """In a directory, the columns of people's names."""
        return [
            column for column in self.columns if self.contacts and column.kind == "text" and PERSON.search(column.name)
        ]

    @cached_property
    def steps(self) -> list[Column]:
        """The columns of a numbered series, such as "Step 1" to "Step 8"."""
        numbered = [column for column in self.amounts if column.labels and "number" in column.labels[-1].kinds]
        return numbered if len(numbered) > max(2, len(self.amounts) / 2) else []

    @cached_property
    def column_labels(self) -> list[Label]:
        return list(dict.fromkeys(label for column in self.columns for label in column.labels))

    def labels_of(self, row: int) -> list[Label]:
        cells = (column.cells.get(self._label_text(row, column)) for column in self.columns)
        return [*self._sections.get(row, ()), *filter(None, cells)]

    def row_name(self, row: int) -> list[Label]:
        if row not in self._names:
            self._names[row] = list({label.text: label for label in self.labels_of(row) if label.names}.values())
        return self._names[row]

    def is_total(self, row: int) -> bool:
        return any(TOTAL.match(label.text) for label in self.row_name(row)[-1:])

    @cached_property
    def has_total(self) -> bool:
        return any(map(self.is_total, self.rows[-LONGEST_PRINTED:]))

    @property
    def is_export(self) -> bool:
        """Whether its rows are records to be counted rather than lines of a statement."""
        return len(self.rows) > LONGEST_PRINTED or any(column.cells and not column.names for column in self.columns)

    @cached_property
    def dated_rows(self) -> bool:
        return len(self.rows) <= LONGEST_PRINTED and any(label.dates for label in self.row_labels if label.names)

    @cached_property
    def scope_words(self) -> frozenset[str]:
        return frozenset(word for label in self.scope for word in stems(label.text))

    @cached_property
    def caption(self) -> str:
        return next((label.text for label in self.scope if label.origin == "caption"), "")

    @cached_property
    def heading(self) -> Label | None:
        """Its caption, or else the nearest heading above it that is more than a date."""
        labels = (label for label in self.scope if label.origin in ("caption", "heading"))
        return next((label for label in labels if not EFFECTIVE.fullmatch(label.undated or "effective")), None)

    def looks_like(self, other: Sheet) -> bool:
        return not {column.name for column in self.amounts}.isdisjoint(column.name for column in other.amounts)

    @cached_property
    def schema(self) -> tuple[str, ...]:
        """The same for a family of tables, which their captions or dates tell apart."""
        return tuple(" ".join(label.undated for label in column.labels) for column in self.columns[:3]) + (
            (self.version.id,) if not self.columns[0].name else ()
        )

    @cached_property
    def axis_labels(self) -> list[Label]:
        """The labels that say where a cell is: all of the columns', and the names of some of the rows."""
        return [*self.column_labels, *[label for label in self.row_labels if label.names][:SCANNED_LABELS]]

    @cached_property
    def anchors(self) -> frozenset[str]:
        """The words that its numbered labels count, such as "step"."""
        words: set[str] = set()
        for label in (*self.axis_labels, *filter(None, [self.heading])):
            for term in label.terms:
                if term.kind == "number":
                    words |= {term.anchor} if term.anchor else label.heading_words
        return frozenset(words)

    def row_labels_with(self, words: set[str], dated: bool) -> list[Label]:
        """The row labels worth comparing with a question that has these stems."""
        if len(self.row_labels) <= SCANNED_LABELS:
            return self.row_labels
        found = self._index.find(words)
        for column in self.columns:
            if column.kind == "band" or (dated and column.kind == "date"):
                found += column.cells.values()
        return list(dict.fromkeys(found))

    def has_word(self, word: str) -> bool:
        """For a long table, whether a stem is in any of its labels, even if in too many to tell them apart."""
        return len(self.row_labels) > SCANNED_LABELS and word in self._index

    @cached_property
    def _index(self) -> LabelIndex:
        return LabelIndex(
            [label for label in self.row_labels if self.columns[label.axis].kind != "date" or label.names]
        )

    def number_in(self, text: str) -> Number | None:
        if text not in self._numbers:
            self._numbers[text] = figure(text, decimal_comma=self.decimal_comma)
        return self._numbers[text]


def _opens_a_ladder(text: str) -> bool:
    return isinstance(band := parse_value(text), Interval) and band.low is None


def _kind(cells: Sequence[str], day_first: bool | None) -> Kind:
    kinds: Counter[Kind] = Counter()
    for cell in [cell for cell in cells if cell][:SAMPLE_ROWS]:
        value = parse_value(cell, day_first=day_first)
        if isinstance(value, Contact):
            kinds[value.kind] += 1
        elif isinstance(value, DateSpan):
            kinds["date"] += 1
        elif isinstance(value, Interval):
            kinds["band"] += 1
        elif not isinstance(value, Blank):
            kinds["number" if figure(cell) else "email" if "@" in cell else "text"] += 1
    if kinds["number"] and 2 * kinds["number"] >= kinds.total() - kinds["date"] * all(map(str.isdigit, cells)):
        return "number"
    return kinds.most_common(1)[0][0] if kinds.total() else "number"


@dataclass(frozen=True, slots=True)
class Fact:
    sheet: Sheet
    row: int
    column: int

    @property
    def raw(self) -> str:
        """As the document spells it."""
        return self.sheet.grid[self.row][self.column]

    @property
    def header(self) -> Column:
        return self.sheet.columns[self.column]

    @property
    def value(self) -> Value:
        column = self.header
        value = parse_value(self.raw, day_first=column.day_first, decimal_comma=self.sheet.decimal_comma)
        return as_number(value) or value if column.kind == "number" else value

    @property
    def number(self) -> Number | None:
        raw = self.raw
        return self.sheet.number_in(raw) or (as_number(self.value) if raw.isdigit() else None)

    @property
    def row_name(self) -> list[Label]:
        return [label for label in self.sheet.row_name(self.row) if label.axis != self.column]

    @property
    def column_name(self) -> list[Label]:
        return self.sheet.columns[self.column].labels

    @property
    def labels(self) -> list[Label]:
        """Those that place it in its table."""
        return [*self.row_name, *self.column_name]

    @property
    def effective(self) -> Label | None:
        return next((label for label in (*self.labels, *self.sheet.scope) if label.effective), None)

    @property
    def period(self) -> DateSpan | None:
        """The time that it is for, put together from its labels: a year here, a quarter there."""
        if label := self.effective:
            return label.effective
        dates = list(_latest_dates(self.labels)) or list(_latest_dates(self.sheet.scope))[:1]
        year = next((span.year for span in dates if span.year), None)
        season = next((span for span in dates if span.month or span.quarter), DateSpan())
        return replace(season, year=year) if dates else None


def _latest_dates(labels: Sequence[Label]) -> Iterator[DateSpan]:
    for label in labels:
        if label.dates and label.origin != "prose":
            yield max(label.dates, key=lambda span: span.first)
