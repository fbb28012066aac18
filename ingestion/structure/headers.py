"""Which rows of a grid are its header, and which columns each header cell stands over."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from ingestion.structure.grid import ABSENT, PERIODS, VALUES, Kind, is_amount, is_section_row, kind_of, select
from rag.documents import Span, Table
from rag.text.words import RANKS

MAX_HEADER_ROWS = 6
SAMPLE_ROWS = 30
MAX_LABEL_CHARS = 120
MIN_NUMBERED_COLUMNS, SURELY_COUNTING = 3, 4
MAX_GROUP_COLUMNS = 12
MAX_YEARS_APART = 15
MIN_ROWS_TO_BE_EMPTY = 12
MIN_SENTENCE_WORDS = 10
FIELD_NAME = re.compile(
    r".*:|(?:\w+ )?(?:owner|version|author|title|status|number|date|reviewed|updated)|\w+ (?:by|to)", re.IGNORECASE
)
"""The first column of a form, or of a document's control box, which has no header."""
STARTS_WITH_AMOUNT = re.compile(r"[$£€₹] ?(?:[1-9]|0\.)|\d{1,3}%")
CONTACT_FIELD = re.compile(r"(?:\w+ )?(?:tel|telephone|phone|mobile|fax|e-?mail|address)(?: no| number)?\W*", re.I)
DIGITS = re.compile(r"\d+")
PRICE = re.compile(r"[$£€₹] ?\d")
COLUMN_NUMBER = re.compile(r"col(?:umn|\.)? ?(?:\d{1,2}|[A-Z]|[IVX]+)", re.IGNORECASE)
EMAIL = re.compile(r"\w@\w[\w-]*\.\w")
UNITS = re.compile(
    r"\b(?:in|[$£€]) ?(?:thousands|millions?|billions?|lakhs?|crores?|dollars|percent(?:ages?)?)\b|['’]000\b|unaudited",
    re.IGNORECASE,
)
PERIOD = re.compile(
    r"ended|ending|\bfiscal\b|\bas (?:of|at)\b|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.? \d",
    re.IGNORECASE,
)
HUMP = re.compile(r"(?<=[a-z]{2})(?=\d*[A-Z])|(?<=\d)(?=[A-Z][A-Za-z])|(?<=\w)_(?=\w)")
LENGTHS = frozenset({"years", "yrs", "months", "weeks", "days", "hours"})
NOTHING_IN_WORDS = frozenset({"none", "nil", "free", "no charge", "not covered"})
"""What stands in a column of figures where there is nothing to pay or to get."""

Row = Sequence[str]


def with_header(table: Table) -> Table:
    """The table with its header rows counted, and spans for labels that stand over several columns."""
    table = _without_column_numbers(table)
    count = count_header_rows(table)
    if not count and (numbered := _with_numbers_on_top(table)):
        return numbered
    table = table.model_copy(update={"header_rows": count})
    if count > 1 and _only_counts_columns(table.rows[count - 1], table.rows[count - 2]):
        table, count = select(table, [index for index in range(len(table.rows)) if index != count - 1]), count - 1
    for index in range(count if count > 1 else 0):
        table = _with_label_spans(table, index)
    return _with_corner_over_columns(_with_paired_labels(_with_spaced_labels(table))) if count == 1 else table


def _without_column_numbers(table: Table) -> Table:
    """Legal drafters put "Column 1 | Column 2" over the labels that say what the columns hold."""
    if len(table.rows) < 3 or not all(map(COLUMN_NUMBER.fullmatch, filter(None, table.rows[0]))):
        return table
    rest = select(table, range(1, len(table.rows)))
    return rest if count_header_rows(rest) else table


def _only_counts_columns(row: Row, labels: Row) -> bool:
    """As "1 | 2 | 3" does under columns that each have a name. Kept, its figures would pass for steps."""
    numbers, names = [cell.strip("()") for cell in row if cell], labels[not row[0] :]
    are_named = all(names) and len(set(names)) == len(names) and not any(it.lower() in RANKS for it in row)
    return len(numbers) > SURELY_COUNTING and numbers == [str(n + 1) for n in range(len(names))] and are_named


def _with_numbers_on_top(table: Table) -> Table | None:
    """In a matrix, rows such as "Pay band" may stand over the one that numbers the columns: "Level | 1 | 2 | 3"."""
    for index, (row, below) in enumerate(pairwise(table.rows[: MAX_HEADER_ROWS + 1])):
        if row[0] and below[0] == "1" and not table.spans and _numbers_the_columns(row[: MIN_NUMBERED_COLUMNS + 2]):
            header = ["", *(label and f"{row[0]} {label}" for label in row[1:])]
            rows = [header, *table.rows[:index], *table.rows[index + 1 :]]
            return table.model_copy(update={"rows": rows, "header_rows": 1})
    return None


def _with_spaced_labels(table: Table) -> Table:
    """An export's "OfficePhone" or "office_phone" is two words. One such label alone may be a brand."""
    header, *rows = table.rows
    spaced = [label if " " in label else HUMP.sub(" ", label.rpartition("__")[2] or label) for label in header]
    changes = sum(one != two for one, two in zip(header, spaced, strict=True))
    return table.model_copy(update={"rows": [spaced, *rows]}) if changes > 1 else table


def _with_paired_labels(table: Table) -> Table:
    """In "Step 1 | Hourly | Step 2 | Hourly", each "Hourly" is that of the step before it."""
    header, *rows = table.rows
    label = max(header, key=header.count)
    places = [column for column in range(1, table.width) if header[column] == label]
    before = {header[column - 1] for column in places} - {"", label}
    if (
        not label
        or table.spans
        or len(before) < len(places)
        or len(places) < MIN_NUMBERED_COLUMNS
        or header[0] == label
    ):
        return table
    if any(two - one != 2 for one, two in pairwise(places)):
        return table
    paired = [f"{header[column - 1]} {label}" if column in places else text for column, text in enumerate(header)]
    return table.model_copy(update={"rows": [paired, *rows]})


def _with_corner_over_columns(table: Table) -> Table:
    """In "Levels | 1 | 2 | 3" the plural names the columns, where "Level" would name the rows.

    So does a corner over more such labelled rows, such as "Grade pay", if the numbered rows start only below them.
    """
    corner, *labels = table.rows[0]
    is_plural = corner.isalpha() and corner.lower().endswith("s") and not corner.lower().endswith(("ss", "us"))
    names = [row[0] for row in table.rows[1 : MAX_HEADER_ROWS + MIN_NUMBERED_COLUMNS]]
    stacked = sum(1 for _ in takewhile(lambda name: name.replace(" ", "").isalpha(), names))
    is_stacked = corner.isalpha() and stacked > 1 and names[stacked : stacked + 3] == ["1", "2", "3"]
    names_columns = (is_plural or is_stacked) and corner.lower() not in LENGTHS
    if not names_columns or not _numbers_the_columns([corner, *labels[:MIN_NUMBERED_COLUMNS]]):
        return table
    noun = corner[:-1] if is_plural else corner
    header = ["", *(f"{noun} {label}" if label[:1].isdigit() else label for label in labels)]
    return table.model_copy(update={"rows": [header, *table.rows[1:]]})


def column_kinds(rows: Sequence[Row]) -> list[Kind]:
    """What most cells of each column hold."""
    kinds = []
    for column in zip(*rows, strict=True):
        counts = Counter(kind for cell in column if (kind := kind_of(cell)) not in ABSENT)
        kinds.append(counts.most_common(1)[0][0] if counts else Kind.EMPTY)
    return kinds


def holds_data(row: Row, kinds: Sequence[Kind]) -> bool | None:
    """Whether a row has values where the columns do. None if it has nothing in those columns to judge by."""
    pairs = [(kind_of(cell), kind) for cell, kind in zip(row, kinds, strict=False) if cell and kind in VALUES]
    if not pairs:
        return None
    years = _bare_years(row)
    if years and max(years) - min(years) > MAX_YEARS_APART:
        # 1950 and 2080 side by side are amounts.
        pairs = [(Kind.FIGURE if own is Kind.YEAR else own, kind) for own, kind in pairs]
    lengths = sum(
        cell.rpartition(" ")[2].lower().removesuffix("s") + "s" in LENGTHS and kind_of(cell) is Kind.FIGURE
        for cell in row[1:]
    )
    if lengths > 1 and sum(own is Kind.TEXT for own, _ in pairs) == len(pairs) - lengths > 0:
        return False  # "Now | At the start | 12 months | 24 months"
    alike = sum(own in (kind, Kind.NIL) or (kind is Kind.YEAR and own is Kind.FIGURE) for own, kind in pairs)
    return 2 * alike >= len(pairs) and not _numbers_the_columns(row)


def _bare_years(row: Row) -> list[int]:
    return [int(cell) for cell in row[1:] if cell.isdecimal() and kind_of(cell) is Kind.YEAR]


def _counts_years(row: Row) -> bool:
    years = _bare_years(row)
    return len(years) > 1 and all(abs(second - first) == 1 for first, second in pairwise(years))


def starts_with_header(rows: Sequence[Row]) -> bool:
    """Whether the first row is sure to be a header: labels over columns of values."""
    return sum(map(bool, rows[0])) > 1 and holds_data(rows[0], column_kinds(rows[1:SAMPLE_ROWS])) is False


def count_header_rows(table: Table) -> int:
    rows = table.rows[:SAMPLE_ROWS]
    if len(rows) < 2 or _starts_with_a_contact(rows) or _starts_with_a_value(rows):
        return 0
    surely_data = (index for index, row in enumerate(rows[: MAX_HEADER_ROWS + 1]) if _is_mostly_figures(row))
    body = rows[max(table.header_rows, next(surely_data, len(rows) // 3), 1) :]
    # A cell or two at the top of an empty column may be the header's own.
    kinds = [
        Kind.EMPTY if len(column) > MIN_ROWS_TO_BE_EMPTY and not any(column[2:]) else kind
        for kind, column in zip(column_kinds(body), zip(*body, strict=True), strict=True)
    ]
    count = table.header_rows or int(_is_first_header(rows, kinds))
    filled = select(table, range(len(rows))).filled()
    while 0 < count < min(MAX_HEADER_ROWS, len(rows) - 1) and _extends_header(table, filled, count, kinds):
        count += 1
    return min(count, len(table.rows) - 1)


def _starts_with_a_contact(rows: Sequence[Row]) -> bool:
    """Even in a declared header: Markdown demands one, so a list of people gives its first row up for it."""
    return any(
        EMAIL.search(first) and 2 * sum(EMAIL.search(cell) is not None for cell in rest) > len(rest)
        for first, *rest in zip(*rows, strict=True)
    )


def _starts_with_a_value(rows: Sequence[Row]) -> bool:
    """Whether labels stand beside their values from the first row on. This too overrules a declared header."""
    if len(rows[0]) != 2 or not all(rows[0]):
        return False
    labels, (first, *below) = zip(*rows, strict=True)
    if first.lower() in NOTHING_IN_WORDS:
        return any(map(PRICE.search, below))
    if any(map(CONTACT_FIELD.fullmatch, labels)) and sum(map(str.isdigit, first)) > len("2000"):
        return True
    if _is_written_alike(first, below[0]):
        return True
    words = len(first.split())
    is_sentence = words >= MIN_SENTENCE_WORDS or (first.endswith(".") and 2 * words >= MIN_SENTENCE_WORDS)
    return is_sentence and not first.endswith(("?", ":")) and any(2 * len(cell) > len(first) for cell in below)


def _is_written_alike(cell: str, below: str) -> bool:
    """Whether two cells differ only in their digits, as prices or hours do. A bare number or a year may be a label."""
    is_value = DIGITS.search(cell) and not cell.isdecimal() and kind_of(cell) is not Kind.YEAR
    return bool(is_value) and DIGITS.sub("0", cell) == DIGITS.sub("0", below)


def _is_mostly_figures(row: Row) -> bool:
    return 2 * sum(kind_of(cell) is Kind.FIGURE for cell in row[1:]) > sum(map(bool, row[1:]))


def _is_first_header(rows: Sequence[Row], kinds: Sequence[Kind]) -> bool:
    first = rows[0]
    if len(first) == 2 and all(FIELD_NAME.fullmatch(row[0]) for row in rows[:2]):
        return False
    if len(first) == 2 and all(STARTS_WITH_AMOUNT.match(row[1]) for row in rows[:2]):
        return False
    if len(first) == 2 and kind_of(first[1]) is Kind.TEXT and _is_like_the_rest(first[1], [row[1] for row in rows[1:]]):
        return False
    if _counts_years(first) and not _counts_years(rows[1]):
        return True
    if not first[0] and all(row[0] for row in rows[1:]):
        return True
    data = holds_data(first, kinds)
    if data is not None:
        return not data
    if is_section_row(first):
        return holds_data(rows[1], kinds) is False
    return not any(len(cell) > MAX_LABEL_CHARS or kind_of(cell) in (Kind.DATE, Kind.CONTACT) for cell in first)


def _is_like_the_rest(cell: str, below: Sequence[str]) -> bool:
    """As "Covered" is over more of the same, or "Up to $40 a visit" over other prices."""
    is_price = is_amount(cell) and PRICE.search(cell) is not None and all(map(PRICE.search, below))
    return is_price or 2 * below.count(cell) > len(below)


def _extends_header(table: Table, filled: Sequence[Row], index: int, kinds: Sequence[Kind]) -> bool:
    row, header = table.rows[index], filled[:index]
    data = holds_data(row, kinds)
    amounts = [pair for pair in zip(row, table.rows[index + 1], strict=True) if STARTS_WITH_AMOUNT.match(pair[0])]
    if data and amounts and all(_is_written_alike(*pair) for pair in amounts):
        return False
    wide = [span for span in table.spans if span.row + span.rows == index and span.columns > 1 and span.column]
    divides_a_label = any(len({*row[span.column : span.column + span.columns]} - {""}) > 1 for span in wide)
    if divides_a_label and (not row[0] or (data is None and index == 1 and not header[0][0])):
        return True
    if any(span.row < index < span.row + span.rows for span in table.spans):
        return not data
    if is_section_row(row):
        labels_follow = _is_unfinished(header, kinds) and holds_data(table.rows[index + 1], kinds) is False
        return labels_follow or (UNITS.search(row[0]) is not None and row[0].startswith("("))
    if data is None and not row[0] and _is_unfinished(header, kinds):
        return not table.rows[index + 1][0] and holds_data(table.rows[index + 1], kinds) is False
    is_over_steps = [line[0].lstrip("0") for line in table.rows[index + 1 : index + 4]] == ["1", "2", "3"]
    if (
        is_over_steps
        and index == 1
        and (row[0].lower().removesuffix("s") in RANKS or (data is False and _is_wrapped(row, kinds)))
    ):
        return True
    if data is not False:
        return False
    periods = [kind_of(cell) in PERIODS for cell in row[1:] if cell]
    if not row[0] or UNITS.search(row[0]) or (len(periods) > 1 and all(periods)):
        return True
    return _is_unfinished(header, kinds) or (not any(line[0] for line in header) and _is_wrapped(row, kinds))


def _is_unfinished(header: Sequence[Row], kinds: Sequence[Kind]) -> bool:
    """Whether some column of values has no label yet, or the same labels as another."""
    columns = list(zip(*header, strict=True))
    valued = [column for column, kind in zip(columns[1:], kinds[1:], strict=True) if kind in VALUES]
    return len(set(columns)) < len(columns) or not all(map(any, valued))


def _is_wrapped(row: Row, kinds: Sequence[Kind]) -> bool:
    """Whether a row reads as the last line of labels, and not as data that is in words, such as "None"."""
    row = [cell for cell, kind in zip(row, kinds, strict=True) if cell or kind is not Kind.EMPTY]
    says_nothing = any(kind_of(cell) in ABSENT or cell.lower() in NOTHING_IN_WORDS for cell in row)
    return not says_nothing and len(set(row)) > len(row) / 2


def _numbers_the_columns(row: Row) -> bool:
    """As in "Step | 1 | 2 | 3"."""
    cells = [cell for cell in row[1:] if cell and kind_of(cell) is not Kind.TEXT]
    if len(cells) < MIN_NUMBERED_COLUMNS or not all(re.fullmatch(r"[0-9]{1,2}", cell) for cell in cells):
        return False
    steps = [int(b) - int(a) for a, b in pairwise(cells)]
    # A long run may skip at its end, as years of service do.
    counts_up = all(step == 1 for step in steps[:SURELY_COUNTING]) and min(steps) > 0
    return cells[0] in ("0", "1") and kind_of(row[0]) is not Kind.FIGURE and counts_up


def _with_label_spans(table: Table, index: int) -> Table:
    """Markdown, CSV and unruled tables cannot merge cells: there a label just stands somewhere over its columns."""
    row = table.rows[index]
    if any(span.row <= index < span.row + span.rows and span.columns > 1 for span in table.spans):
        return table
    taken = {span.column for span in table.spans if span.row <= index < span.row + span.rows}
    labels = [column for column in range(1, table.width) if row[column] and column not in taken]
    if not labels:
        reaches = {0: range(table.width)} if is_section_row(row) and _is_general(row[0]) else {}
    elif len(labels) == 1:
        reaches = {labels[0]: _reach_of_lone_label(table, index, labels[0])}
    else:
        reaches = _reaches_of_labels(table, index, labels)
    cells, spans = list(row), list(table.spans)
    for column, reach in reaches.items():
        if len(reach) > 1 and taken.isdisjoint(reach):
            cells[column], cells[reach.start] = "", row[column]
            spans.append(Span(row=index, column=reach.start, columns=len(reach)))
    return table.model_copy(update={"rows": [*table.rows[:index], cells, *table.rows[index + 1 :]], "spans": spans})


def _is_general(label: str) -> bool:
    """Whether a label gives the period or the unit of all the figures."""
    return bool(UNITS.search(label) or PERIOD.search(label))


def _labels_below(table: Table, index: int) -> list[str]:
    """The fullest header row under this one."""
    below = table.rows[index + 1 : table.header_rows] or [[""] * table.width]
    return next((row for row in below if sum(map(bool, row[1:])) > 1), below[0])


def _reach_of_lone_label(table: Table, index: int, column: int) -> range:
    label, below = table.rows[index][column], _labels_below(table, index)
    kinds = column_kinds(table.rows[table.header_rows : table.header_rows + SAMPLE_ROWS])
    general = _is_general(label) or (kind_of(label) in PERIODS and any(below))
    if not general and (not below[column] or below[column][0].islower()):
        return range(column, column + 1)

    def is_dated(cell: str) -> bool:
        return re.search(r"\b(?:19|20)\d\d\b", cell) is not None

    def belongs(other: int) -> bool:
        if general:
            return kinds[other] is not Kind.TEXT
        return (
            bool(below[other]) and kinds[other] == kinds[column] and is_dated(below[other]) == is_dated(below[column])
        )

    left, right = column, column + 1
    while left > 1 and belongs(left - 1):
        left -= 1
    while right < table.width and belongs(right):
        right += 1
    return range(left, right)


def _reaches_of_labels(table: Table, index: int, labels: Sequence[int]) -> dict[int, range]:
    row, below = table.rows[index], _labels_below(table, index)
    if all(below[column][:1].islower() for column in labels):
        return {}
    if groups := _repeating_groups(below, labels):
        return dict(zip(labels, groups, strict=True))
    lower = table.rows[index + 1 : table.header_rows]
    reaches = {
        column: range(column, end)
        for column, end in pairwise([*labels, table.width])
        if any(below[column:end]) or (end - column > 1 and any(all(line[column:end]) for line in lower))
    }
    if all(len(reach) > 1 for reach in reaches.values()):
        return reaches
    # The rest may be the first lines of wrapped labels, which stand over one column.
    return {column: reach for column, reach in reaches.items() if _is_general(row[column])}


def _repeating_groups(below: Row, labels: Sequence[int]) -> list[range]:
    """Labels that repeat underneath show the groups, wherever over them each upper label stands."""
    for size in range(2, min((len(below) - 1) // len(labels), MAX_GROUP_COLUMNS) + 1):
        for first in range(1, len(below) - size * len(labels) + 1):
            groups = [range(first + n * size, first + (n + 1) * size) for n in range(len(labels))]
            alike = len({tuple(below[group.start : group.stop]) for group in groups}) == 1
            if alike and all(below[first : first + size]) and all(map(range.__contains__, groups, labels)):
                return groups
    return []
