"""A table too wide for its page, printed in parts that each repeat the rows' names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rag.documents import Block, Table

MAX_BLOCKS_BETWEEN = 12
MAX_LINE_CHARS = 160
CONTINUED = re.compile(r"\bcont(?:inued|['’]?d\b|\.)", re.IGNORECASE)
NUMBER = re.compile(r"\d+")


def join_wide_tables(blocks: Sequence[Block]) -> list[Block]:
    """Joins parts that have the same rows, where the numbered columns go on and no new title comes between."""
    result: list[Block] = []
    for block in blocks:
        first = _first_part(result, block.table) if block.table else None
        if first is None:
            result.append(block)
        else:
            result[first] = _joined(result[first], block)
    return result


def _first_part(before: Sequence[Block], rest: Table) -> int | None:
    for index in range(len(before) - 1, max(len(before) - 1 - MAX_BLOCKS_BETWEEN, -1), -1):
        table = before[index].table
        if table and _goes_on(table, rest):
            title, known = _lines_above(before, len(before)), " ".join(_lines_above(before, index))
            if table.caption == rest.caption and all(_says_nothing_new(line, known) for line in title):
                return index
    return None


def _lines_above(blocks: Sequence[Block], index: int) -> list[str]:
    """The short lines right above a table, which may be its title."""
    lines = []
    for block in reversed(blocks[max(index - MAX_BLOCKS_BETWEEN, 0) : index]):
        if block.table or len(block.text) > MAX_LINE_CHARS:
            break
        if not block.text.endswith(".") or CONTINUED.search(block.text):
            lines.append(block.text)
    return lines


def _says_nothing_new(line: str, known: str) -> bool:
    """A title may differ by "continued", or by the columns that it is for, as in "Steps 6 to 10"."""
    line = re.sub(r"\b[A-Za-z]{1,12} \d{1,2} ?(?:to|and|[-–]) ?\d{1,2}\b", "", CONTINUED.sub("", line))
    return set(re.findall(r"\w+", line.casefold())) <= {"table", *re.findall(r"\w+", known.casefold())}


def _goes_on(table: Table, rest: Table) -> bool:
    if not 0 < table.header_rows == rest.header_rows or rest.width < 2 or len(table.rows) != len(rest.rows):
        return False
    last, first = table.rows[table.header_rows - 1][-1], rest.rows[rest.header_rows - 1][1]
    ends, begins = NUMBER.findall(last), NUMBER.findall(first)
    return (
        len(ends) == len(begins) == 1
        and NUMBER.sub("", last) == NUMBER.sub("", first)
        and len(ends[0]) <= len(begins[0]) <= 2
        and int(ends[0]) < int(begins[0])
        and all(one[0] == two[0] for one, two in zip(table.rows, rest.rows, strict=True))
        and all(span.column or span.columns == 1 for span in rest.spans)
    )


def _joined(block: Block, more: Block) -> Block:
    table, rest = block.table, more.table
    assert table and rest
    shift = table.width - 1
    spans = [span.model_copy(update={"column": span.column + shift}) for span in rest.spans if span.column]
    pages = []
    if block.page and more.page and (table.column_pages or block.page != more.page):
        pages = (table.column_pages or [block.page] * table.width) + [more.page] * (rest.width - 1)
    rows = [left + right[1:] for left, right in zip(table.rows, rest.rows, strict=True)]
    update = {"rows": rows, "spans": [*table.spans, *spans], "column_pages": pages}
    return block.model_copy(update={"table": table.model_copy(update=update)})
