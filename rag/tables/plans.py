"""What to do with which cells. The local planner and a model both make these, and one executor runs them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from rag.tables.labels import Label
from rag.tables.sheets import Fact, Sheet
from rag.text.values import Interval, Number, Text, parse_value


class Operation(StrEnum):
    LOOKUP = "lookup"
    LIST = "list"
    COUNT = "count"
    HIGHEST = "highest"
    LOWEST = "lowest"
    SUM = "sum"
    AVERAGE = "average"
    DIFFERENCE = "difference"
    """From the first cell to the second."""
    PERCENT_CHANGE = "percent_change"
    """From the first cell to the second."""
    SHARE = "share"
    """The first cell as a percentage of the second."""
    RATIO = "ratio"
    PRODUCT = "product"
    """One cell, a rate, times the asker's quantity."""


PAIRED = frozenset((Operation.DIFFERENCE, Operation.PERCENT_CHANGE, Operation.SHARE, Operation.RATIO))


@dataclass(frozen=True)
class Plan:
    operation: Operation
    facts: tuple[Fact, ...]
    quantity: Number | None = None
    """For a product: a number from the question."""
    where: Interval | None = None
    """For a list or a count: keeps the cells whose amounts are in a band from the question."""


class Refused(Exception):
    """A plan that must not be run. The message says why, in words fit for the asker."""


@dataclass(frozen=True)
class Select:
    """Cells named by the text of their labels. With no row labels it takes every row, and so for columns."""

    table: str
    """A sheet's name."""
    row: Sequence[str] = ()
    """Cells of the row, or sub-headings above it."""
    column: Sequence[str] = ()
    """The column's headers."""


def select(sheets: Sequence[Sheet], wanted: Select) -> list[Fact]:
    """Raises Refused for a table or a label that does not exist, or labels that never meet."""
    sheet = next((sheet for sheet in sheets if sheet.name == wanted.table), None)
    if sheet is None:
        raise Refused("The plan names a table that does not exist.")
    rows = _places(sheet.row_labels, wanted.row, sheet.rows)
    every = [column.index for column in sheet.columns if wanted.column or not column.names] or [0]
    facts = [Fact(sheet, row, column) for column in _places(sheet.column_labels, wanted.column, every) for row in rows]
    if not facts:
        raise Refused("No cell has all of the plan's labels.")
    return sorted(facts, key=lambda fact: (fact.row, fact.column))


def _places(labels: Sequence[Label], texts: Sequence[str], every: Sequence[int]) -> list[int]:
    places = set(every)
    for text in texts:
        spelled, value = text.casefold().split(), parse_value(text)
        named = [label for label in labels if label.text.casefold().split() == spelled]
        if not named and not isinstance(value, Text):
            named = [label for label in labels if parse_value(label.text, day_first=label.day_first) == value]
        if not named:
            raise Refused("The plan names a label that the table does not have.")
        places &= {place for label in named for place in label.places}
    return sorted(places)
