"""Changes to tables, cell by cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ingestion.changes.matching import ALIKE_ELSEWHERE, ALIKE_IN_PLACE, Matching
from ingestion.changes.wording import comparable, located, short, unnumbered
from ingestion.structure.grid import row_text
from ingestion.structure.groups import with_sections
from ingestion.structure.roles import with_roles
from rag.documents import Block, Document, Table
from rag.text.values import Number, parse_value

MAX_CAPTION_CHARS = 70
SAMPLE_CHARS = 2000


@dataclass(frozen=True)
class _Row:
    section: str
    cells: Sequence[str]


@dataclass(frozen=True)
class _Grid:
    """A table without its serial numbers, which shift whenever a row is added."""

    scope: tuple[str, ...]
    """All that sets it apart from its like: headings, caption and date."""
    name: str
    columns: list[str]
    naming: list[int]
    rows: list[_Row]
    text: str


def table_changes(old: Document, new: Document) -> Iterator[str]:
    matching = Matching(_grids(old), _grids(new))
    matching.by_key(lambda grid: (grid.scope, grid.text))
    matching.by_likeness(_sample, ALIKE_IN_PLACE, within=lambda grid: grid.scope)
    matching.by_key(lambda grid: (grid.scope, *grid.columns))
    matching.by_key(lambda grid: grid.text)
    matching.by_likeness(
        lambda grid: f"{grid.name} {_sample(grid)}", ALIKE_IN_PLACE, within=lambda grid: len(grid.columns)
    )
    matching.by_likeness(_sample, ALIKE_ELSEWHERE)
    for before, after in matching.pairs:
        if before.scope != after.scope and before.name and comparable(before.name) != comparable(after.name):
            yield f"Table: {short(before.name)} → {short(after.name)}"
        if before.text != after.text:
            yield from _grid_changes(before, after)
    for verb, side in (("added", matching.new), ("removed", matching.old)):
        for grid in side:
            yield located([grid.name], f"{verb} a table of {short(', '.join(filter(None, grid.columns)))}")


def _sample(grid: _Grid) -> str:
    return grid.text[:SAMPLE_CHARS]


def _grids(document: Document) -> list[_Grid]:
    return [_grid(block, block.table) for block in document.blocks if block.table]


def _grid(block: Block, table: Table) -> _Grid:
    if not table.kinds:
        # Parser 1 stored no structure, and the version that is being replaced may still be its reading.
        table = with_roles(with_sections(table))
    rows = [_Row(", ".join(row.sections), row.cells) for row in table.data_rows()]
    columns = [" ".join(labels) or f"column {number}" for number, labels in enumerate(table.column_labels(), 1)]
    naming = table.naming_columns
    if 0 not in naming and all(row.cells[0].rstrip(".") == str(n) for n, row in enumerate(rows, 1)):
        columns, naming = columns[1:], [column - 1 for column in naming]
        rows = [_Row(row.section, row.cells[1:]) for row in rows]
    caption = (
        table.caption if len(table.caption) <= MAX_CAPTION_CHARS and not table.caption.endswith((".", ":")) else ""
    )
    headings = [unnumbered(heading) for heading in block.path]
    name = ", ".join(filter(None, [caption or "".join(headings[-1:]), *table.context[:1]]))
    return _Grid(tuple(map(comparable, (*headings, caption, *table.context))), name, columns, naming, rows, block.text)


def _grid_changes(old: _Grid, new: _Grid) -> Iterator[str]:
    columns = Matching(list(enumerate(old.columns)), list(enumerate(new.columns)))
    columns.by_key(lambda column: comparable(column[1]))
    for (_, before), (_, after) in columns.by_key(lambda column: column[0]):
        yield located([new.name], f"column {before} → {after}")
    for verb, side in (("added", columns.new), ("removed", columns.old)):
        yield from (located([new.name], f"{verb} the column {label}") for _, label in side)
    shared = sorted((at, index) for (index, _), (at, _) in columns.pairs)
    labels = [new.columns[at] for at, _ in shared]
    before_rows = [_Row(row.section, tuple(row.cells[index] for _, index in shared)) for row in old.rows]
    after_rows = [_Row(row.section, tuple(row.cells[at] for at, _ in shared)) for row in new.rows]
    keys = [place for place, (at, _) in enumerate(shared) if at in new.naming]
    if shared:
        yield from _row_changes(before_rows, after_rows, new.name, labels, keys or [0])


def _row_changes(
    old: list[_Row], new: list[_Row], name: str, labels: Sequence[str], keys: Sequence[int]
) -> Iterator[str]:
    rows = Matching(old, new)
    rows.by_key(lambda row: row)
    edited = rows.by_key(lambda row: (comparable(row.section), *(comparable(row.cells[key]) for key in keys)))
    edited += rows.by_key(lambda row: row.cells)
    # A holiday that moves has a new date for its label, and is still the same row.
    edited += rows.by_likeness(lambda row: row_text(row.cells), ALIKE_ELSEWHERE, within=lambda row: row.section)
    for before, after in edited:
        for column, (was, now) in enumerate(zip(before.cells, after.cells, strict=True)):
            if not _mean_the_same(was, now):
                named = [after.cells[key] for key in keys if key != column] or [it for it in after.cells if it != now][
                    :1
                ]
                where = [name, after.section, *named, labels[column]]
                yield located(where, f"{short(was) or 'blank'} → {short(now) or 'blank'}")
    for verb, side in (("added", rows.new), ("removed", rows.old)):
        for row in side:
            yield located([name, row.section], f"{verb} the row {short(', '.join(filter(None, row.cells)))}")


def _mean_the_same(was: str, now: str) -> bool:
    """As 1200 and 1,200.00 do."""
    return comparable(was) == comparable(now) or (
        isinstance(value := parse_value(was), Number) and value == parse_value(now)
    )
