"""What each column of a table holds, and which columns say which row is which."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ingestion.structure.grid import ABSENT, TOTAL, Kind, is_amount, kind_of
from ingestion.structure.ticks import NOT_TICKED
from rag.documents import ColumnKind, DataRow, Table
from rag.text.values import Code, DateSpan, Interval, find_values, parse_value, weekday_named
from rag.text.words import has_digit

SAMPLED_CELLS = 120
MAX_NAMING_COLUMNS = 4
MAX_NAME_CHARS = 120
MIN_SPINE_ROWS = 6
WIDE = 6
MAX_PERIOD_CHARS = 45
SAMPLED_KEYS = 5
MARKS = frozenset({*"✓✔☑☒☐✗✘×xyn•●", "yes", "no", "true", "false", NOT_TICKED})
SERIAL = re.compile(r"(?:s[lri]?\.? ?)?no\.?|s/?n|s[lr]\.?|#|serial(?: \w+\.?)?|item|", re.IGNORECASE)
MONEY = re.compile(r"[$£€₹] ?[\d,. ]+|[\d,]+\.\d\d")
FROM = re.compile(r"\b(?:from|min(?:imum)?|begin|start|lower|at least|over)\b", re.IGNORECASE)
TO = re.compile(r"\b(?:to|max(?:imum)?|end|upper|until|through|not over|less than)\b", re.IGNORECASE)
REMARKS = re.compile(r"\b(?:notes?|remarks?|comments?)\b", re.IGNORECASE)
KEY = re.compile(r"(?=.*\d)[A-Z\d-]{12,}|[a-f\d-]{32,}")
"""A database's key, by which nobody knows a row."""
NAME = re.compile(r"(?<!first.)(?<!last.)\bname\b", re.IGNORECASE)
KEEPS_BOOKS = re.compile(r"\b(?:id|ref(?:erence)?|version(?: number)?|clauses?)$", re.IGNORECASE)
"""The header of figures that measure nothing."""
WHOLE_NAME = re.compile(r"(?:(?:full|employee|staff) ?)?name", re.IGNORECASE)
NAME_PART = re.compile(r"(?:first|given|last|family|sur|fore) ?names?", re.IGNORECASE)
JOB = re.compile(r"(?:\w+ )?(?:job|post|position) title|designation", re.IGNORECASE)
COURTESY = re.compile(r"honorific|salutation|post.?nominals?|(?:name )?(?:prefix|suffix)", re.IGNORECASE)
RANK_HEADER = re.compile(r"\b(?:step|point|level|grade|band|increment)$", re.IGNORECASE)
PAGE = re.compile(r"pages?\b", re.IGNORECASE)
RANK = re.compile(r"\d{1,3}(?:[A-Za-z]|st|nd|rd|th)?|\d{1,2}\.[05]")


def with_roles(table: Table) -> Table:
    rows = table.data_rows()
    sample = [row.cells for row in rows[:: len(rows) // SAMPLED_CELLS + 1]]
    kinds = [_column_kind([cells[column] for cells in sample]) for column in range(table.width)]
    labels = [" ".join(each) for each in table.column_labels()]
    kinds = [
        "code"
        if (KEEPS_BOOKS.search(label) and kind == "number") or (label.lower() == "id" and kind == "date")
        else kind
        for kind, label in zip(kinds, labels, strict=True)
    ]
    return table.model_copy(update={"kinds": kinds, "naming_columns": _naming_columns(rows, kinds, labels)})


def _column_kind(cells: Sequence[str]) -> ColumnKind:
    filled = [cell for cell in cells if kind_of(cell) not in ABSENT]
    counts = Counter(map(_cell_kind, filled))
    years = sum(cell.isdecimal() and kind_of(cell) is Kind.YEAR for cell in filled)
    if counts["number"] and years:
        # Among other amounts, 2000 is one too.
        counts.update({"number": years, "date": -years})
    if (
        counts["band"]
        and 2 * counts["band"] >= counts["number"]
        and 2 * (counts["band"] + counts["number"]) > len(filled)
    ):
        return "band"
    # Pay points such as "3", "4th" and "Top of scale" are names, though most are bare figures.
    small = sum(RANK.fullmatch(cell) is not None for cell in filled)
    worded = {cell for cell in filled if not is_amount(cell) and has_digit(cell) and len(cell) <= MAX_PERIOD_CHARS}
    if counts["number"] and 10 * small >= 9 * counts["number"] and len(worded) >= MIN_SPINE_ROWS:
        return "code"
    if counts["number"] and 2 * counts["number"] >= len(filled):
        return "number"
    return counts.most_common(1)[0][0] if counts else "text"


def _cell_kind(cell: str) -> ColumnKind:
    if cell.casefold() in MARKS:
        return "mark"
    kind = kind_of(cell)
    if kind in (Kind.DATE, Kind.YEAR) or _is_period(cell):
        return "date"
    if kind is Kind.CONTACT or ("@" in cell and len(cell) <= MAX_NAME_CHARS):
        return "contact"
    value = parse_value(cell)
    if isinstance(value, Interval):
        return "band"
    if isinstance(value, Code):
        return "code"
    return "number" if is_amount(cell) else "text"


def _is_period(cell: str) -> bool:
    found = find_values(cell) if cell[:1].isdigit() and len(cell) <= MAX_PERIOD_CHARS else []
    return len(found) == 2 and all(isinstance(each.value, DateSpan) and each.value.day for each in found)


def _naming_columns(rows: Sequence[DataRow], kinds: Sequence[ColumnKind], labels: Sequence[str]) -> list[int]:
    """The leading columns, as many as it takes to tell the rows apart. The last column is always a value."""
    if len(kinds) < 2 or not rows:
        return list(range(len(kinds)))
    if len(rows) == 1 and len(kinds) > 2 and all(labels) and all(map(MONEY.fullmatch, rows[0].cells)):
        return []
    first, *others = _without_padding(_in_naming_order(rows, kinds, labels), rows, kinds, labels)
    keys = [it for it in (first, *others) if all(KEY.fullmatch(row.cells[it]) for row in rows[:SAMPLED_KEYS])]
    others = [it for it in others if it == others[-1] or not (it in keys or KEEPS_BOOKS.search(labels[it]))]
    chosen = [first]
    if len(others) > 1 and _are_bounds(first, others[0], kinds, labels):
        chosen.append(others.pop(0))
    names = [(*row.sections, *(row.cells[column] for column in chosen)) for row in rows]
    for column in others[:-1]:
        distinct = len(set(names))
        cells = [row.cells[column] for row in rows]
        if distinct == len(names) or len(chosen) == MAX_NAMING_COLUMNS:
            break
        longer = [(*name, cell) for name, cell in zip(names, cells, strict=True)]
        # A code that is printed only on a group's first row tells nothing apart.
        if len(set(longer)) > distinct and 2 * sum(map(bool, cells)) > len(cells):
            if not (
                _may_name(kinds[column], cells)
                or (RANK_HEADER.search(labels[column]) and RANK.fullmatch(max(cells, key=len)))
            ):
                break
            chosen.append(column)
            names = longer
    chosen = _with_people(chosen, rows, labels)
    if all(kinds[column] in ("number", "date", "code") or column in keys for column in chosen):
        worded = [it for it in others if kinds[it] == "text" and it not in keys and _has_names(rows, it, labels[it])]
        if worded:
            best = max(worded, key=lambda it: NAME.search(labels[it]) is not None)
            chosen = [*(column for column in chosen if column not in keys), best]
    return sorted(chosen)


def _without_padding(
    columns: Sequence[int], rows: Sequence[DataRow], kinds: Sequence[ColumnKind], labels: Sequence[str]
) -> Sequence[int]:
    """A wide export has columns that name nobody: its row count, honorifics, and what is the same in every row."""
    if len(kinds) <= WIDE or len(rows) < MIN_SPINE_ROWS:
        return columns

    def is_padding(column: int) -> bool:
        cells = [row.cells[column] for row in rows]
        is_index = not labels[column] and cells[0] == "0" and _counts_up(cells[:SAMPLED_CELLS])
        is_title = labels[column].lower() == "title" and any(map(NAME_PART.fullmatch, labels[column + 1 :]))
        return is_index or is_title or COURTESY.fullmatch(labels[column]) is not None or len(set(cells)) == 1

    kept = [column for column in columns[:-1] if not is_padding(column)]
    return [*kept, columns[-1]] if any(kinds[column] == "text" for column in kept) else columns


def _with_people(chosen: list[int], rows: Sequence[DataRow], labels: Sequence[str]) -> list[int]:
    """Half a name comes with its other half. In a wide table, a name and a job title replace a record's number."""

    def headed(pattern: re.Pattern[str]) -> list[int]:
        found = [column for column, label in enumerate(labels[:-1]) if pattern.fullmatch(label)]
        return [column for column in found if len({row.cells[column] for row in rows}) > 1]

    parts = headed(NAME_PART)
    if not set(parts).isdisjoint(chosen):
        return list({*chosen, *parts})
    whole = headed(WHOLE_NAME)
    if len(labels) <= WIDE or not set(whole).isdisjoint(chosen):
        return chosen
    people = [*(whole[:1] or parts), *headed(JOB)[:1]]
    return list({*(it for it in chosen if not KEEPS_BOOKS.search(labels[it])), *people}) if people else chosen


def _has_names(rows: Sequence[DataRow], column: int, label: str) -> bool:
    """Whether each row has a short text of its own there, by which people know it better than by a code or a date."""
    cells = {row.cells[column] for row in rows} - {""}
    sentences = sum(cell.endswith(".") and cell[-3:].islower() for cell in cells)
    are_names = 10 * sentences < len(cells) and all(len(cell) <= MAX_NAME_CHARS and "://" not in cell for cell in cells)
    is_weekdays = all(weekday_named(cell) is not None for cell in cells) if are_names else False
    share = 0.5 if NAME.search(label) else 0.9
    return len(cells) > max(share * len(rows), 1) and are_names and not is_weekdays and not REMARKS.search(label)


def _in_naming_order(rows: Sequence[DataRow], kinds: Sequence[ColumnKind], labels: Sequence[str]) -> list[int]:
    """As they stand, but for serial and page numbers, ticks, and sums of money in front of their words."""
    columns = list(range(len(kinds)))
    cells = [row.cells[0] for row in rows[:SAMPLED_CELLS] if row.cells[0] and not TOTAL.match(row.cells[0])]
    is_serial = SERIAL.fullmatch(labels[0]) and _counts_up(cells) and len(kinds) > 2 and kinds[1] != "number"
    is_page = PAGE.match(labels[0]) and kinds[0] == "number" and len(kinds) > 2
    if not rows[0].cells[0] and 2 * len(cells) < len(rows[:SAMPLED_CELLS]):
        # Remarks in the margin name no row.
        spines = [it for it in columns[1:-1] if _is_spine([row.cells[it] for row in rows[:SAMPLED_CELLS]])]
        if spines:
            spine = max(spines, key=lambda it: bool(labels[it]))
            return [spine, *(it for it in columns[1:] if it != spine)]
    if is_serial or is_page or (kinds[0] == "mark" and not all(map(str.isalpha, cells))) or not cells:
        return columns[1:]
    if len(rows) >= MIN_SPINE_ROWS and len(kinds) > WIDE and len(set(cells)) == 1 and kinds[0] == "number":
        # An export starts with its own bookkeeping.
        return sorted(columns[1:], key=lambda it: kinds[it] != "text" or kind_of(rows[0].cells[it]) in ABSENT)
    if kinds[0] in ("number", "code") and cells[0][0].isdigit() and not all(map(RANK.fullmatch, cells)):
        # A pay spine may stand in the middle, with costs to either side.
        spines = [it for it in columns[1:-1] if _is_spine([row.cells[it] for row in rows[:SAMPLED_CELLS]])]
        columns = [*spines[:1], *(it for it in columns if it not in spines[:1])]
    if kinds[0] == "number" and "text" in kinds and kinds.count("number") > 1 and all(map(MONEY.fullmatch, cells)):
        return sorted(columns, key=lambda column: (kinds[column] != "text", kinds[column] != "date"))
    return columns


def _counts_up(cells: Sequence[str]) -> bool:
    numbers = [int(digits) for cell in cells if (digits := cell.strip(".()")).isdecimal() and len(digits) < 10]
    return 2 * sum(two == one + 1 for one, two in pairwise(numbers)) >= len(cells) - 1


def _is_spine(cells: Sequence[str]) -> bool:
    ranks = [cell.rstrip("* ") for cell in cells]
    is_long = len(ranks) >= MIN_SPINE_ROWS and all(map(RANK.fullmatch, filter(None, ranks)))
    return is_long and (_counts_up(ranks) or _counts_up(ranks[::-1]))


def _are_bounds(low: int, high: int, kinds: Sequence[ColumnKind], labels: Sequence[str]) -> bool:
    """Whether two columns, such as "From" and "To", are the ends of one band."""
    return kinds[low] in ("number", "date") and bool(FROM.search(labels[low]) and TO.search(labels[high]))


def _may_name(kind: ColumnKind, cells: Sequence[str]) -> bool:
    """Of numbers, only small ones that count through each group or come back in several, as steps do."""
    if kind != "number":
        return kind != "contact" and 2 * sum(len(cell) > MAX_NAME_CHARS for cell in cells) < len(cells)
    ranks = [cell for cell in cells if cell]
    is_small = sum(RANK.fullmatch(cell) is not None for cell in ranks) >= max(
        0.75 * len(ranks), sum(map(is_amount, ranks)) * 0.9
    )
    return is_small and (_counts_up(ranks[:SAMPLED_CELLS]) or 2 * len(set(ranks)) <= len(ranks))
