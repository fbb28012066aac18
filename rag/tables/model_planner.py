"""A model's plan: it names cells by their labels, and passes the same check and executor as the local planner's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel, Field

from rag.answers import Answer, Passage
from rag.tables.candidates import Search
from rag.tables.check import check
from rag.tables.executor import execute
from rag.tables.plans import PAIRED, Operation, Plan, Refused, Select, select
from rag.tables.sheets import Fact
from rag.text.values import Interval, Number, parse_value

V = TypeVar("V", Number, Interval)

PLANNING = """\
If the whole question is answered by listing, counting, ranking or doing arithmetic on a table's cells, give a `plan` \
and no claims: code runs it on the whole table, of which a passage may show only a part. Otherwise leave `plan` null.
Name cells by their labels, copied exactly. With no row labels you get every row, and with no column labels every \
column. difference, percent_change, share and ratio take two cells, the old value or the part first."""


class Cells(BaseModel):
    passage: int = Field(description="The number of the passage that shows the table.")
    row: list[str] = Field(description="Whole cells that name the row.")
    column: list[str] = Field(description="The column's header.")


class ModelPlan(BaseModel):
    operation: Operation
    cells: list[Cells]
    quantity: str | None = Field(default=None, description="For product: the asker's quantity, such as 30 hours.")
    where: str | None = Field(default=None, description="For list or count: the asker's limit, such as over $500.")


def run_plan(proposed: ModelPlan, passages: Sequence[Passage], search: Search) -> Answer:
    """Raises Refused."""
    facts = tuple(dict.fromkeys(fact for cells in proposed.cells for fact in _find(cells, passages, search)))
    if proposed.operation in PAIRED and len(facts) != 2:
        raise Refused("The plan does not name two cells to compare.")
    plan = Plan(proposed.operation, facts, _input(proposed.quantity, Number), _input(proposed.where, Interval))
    check(plan, search)
    return execute(plan)


def _find(cells: Cells, passages: Sequence[Passage], search: Search) -> list[Fact]:
    refusal = Refused("The plan names a table that does not exist.")
    if not 1 <= cells.passage <= len(passages):
        raise refusal
    passage = passages[cells.passage - 1]
    # A printed table that restarts under a second header is several sheets.
    for sheet in search.sources:
        if sheet.version.id == passage.version_id and sheet.number in range(*passage.chunk.blocks):
            headers = [label.text for label in sheet.column_labels]
            column = [part for text in cells.column for part in _unjoined(text, headers)]
            try:
                return select([sheet], Select(sheet.name, cells.row, column))
            except Refused as refused:
                refusal = refused
    raise refusal


def _unjoined(text: str, headers: Sequence[str]) -> list[str]:
    """A passage shows a column's nested headers run together, as in "Hotel Metro"."""
    if text not in headers:
        for header in headers:
            rest = _unjoined(text[len(header) + 1 :], headers) if text.startswith(f"{header} ") else []
            if rest and set(rest) <= set(headers):
                return [header, *rest]
    return [text]


def _input(text: str | None, kind: type[V]) -> V | None:
    if not text:
        return None
    value = parse_value(text)
    if not isinstance(value, kind):
        raise Refused("The plan uses a number that the question does not give.")
    return value
