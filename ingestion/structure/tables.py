"""From grids as they were drawn to tables as they were meant: one header each, and every row labelled."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat

from ingestion.structure.bands import with_whole_bands
from ingestion.structure.cards import cards_in
from ingestion.structure.folded import listed, unfolded
from ingestion.structure.grid import (
    PERIODS,
    TOTAL,
    VALUES,
    Kind,
    is_section_row,
    kind_of,
    lone_cell,
    row_text,
    select,
    without_empty_lines,
)
from ingestion.structure.groups import (
    with_centred_names,
    with_group_spans,
    with_sections,
    with_whole_names,
    with_whole_ranks,
)
from ingestion.structure.headers import (
    MAX_HEADER_ROWS,
    SAMPLE_ROWS,
    column_kinds,
    count_header_rows,
    holds_data,
    starts_with_header,
    with_header,
)
from ingestion.structure.markers import CLAUSE
from ingestion.structure.roles import with_roles
from ingestion.structure.wide import join_wide_tables
from rag.documents import Block, Table

MAX_TITLE_ROWS = 8
MAX_LISTED_CHARS = 60
MIN_NOTE_CHARS = 60
MIN_CORNER_NOTE_CHARS = 160
MAX_BLOCKS_AFTER_HEADER = 2
PACKED_DATE = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)")
NOTE = re.compile(r"(?:notes?|source|legend|key|n\.?b\.?)\s*\d*\s*[:.–-]|[*†‡#]+\s*\w|\(\w\)\s|\[\w\]\s", re.IGNORECASE)


def shape_tables(blocks: Sequence[Block]) -> list[Block]:
    parts = [part for block in blocks for part in (_parts(block, block.table) if block.table else [block])]
    headed = [
        block.model_copy(update={"table": with_header(block.table)}) if block.table else block
        for block in _rejoin_headers(parts)
    ]
    joined = join_wide_tables(_with_borrowed_headers(headed))
    return [_finished(block, block.table) if block.table else block for block in joined]


def _finished(block: Block, table: Table) -> Block:
    for step in (_with_plain_dates, unfolded, with_whole_ranks, with_whole_names, with_centred_names, with_group_spans):
        table = step(table)
    table = with_roles(with_sections(table))
    return block.model_copy(update={"table": table, "text": "\n".join(map(row_text, table.rows))})


def _with_plain_dates(table: Table) -> Table:
    """Under a header that says "date", 20310126 is one."""
    header, *rows = table.rows
    dated = [column for column, label in enumerate(header) if "date" in label.lower()]
    packed = {it for it in dated if all(PACKED_DATE.fullmatch(row[it]) for row in rows if row[it])}
    if not packed:
        return table
    rows = [[PACKED_DATE.sub(r"\1-\2-\3", cell) if n in packed else cell for n, cell in enumerate(row)] for row in rows]
    return table.model_copy(update={"rows": [header, *rows]})


def _parts(block: Block, table: Table) -> Iterator[Block]:
    """The titles, tables and notes that share one grid."""
    table = with_whole_bands(without_empty_lines(table))
    if _holds_clauses(table):
        yield from (
            _line(block, row, page)
            for row, page in zip(table.rows, table.row_pages or repeat(block.page), strict=False)
        )
        return
    if cards := cards_in(table):
        yield from (_line(block, [card], block.page) for card in cards)
        return
    if items := listed(table):
        yield Block(type="list", text="\n".join(f"- {item}" for item in items), page=block.page, ocr=block.ocr)
        return
    cuts = _cuts(table)
    for start, end in pairwise([0, *cuts, len(table.rows)]):
        part = without_empty_lines(select(table, range(start, end))) if cuts else table
        page = part.row_pages[0] if part.row_pages else block.page
        first, last = _table_rows(part)
        lines = [_line(block, row, page) for row in part.rows[:first] + part.rows[last:]]
        yield from lines[:first]
        if first < last:
            body = without_empty_lines(select(part, range(first, last))) if lines else part
            if _has_note_in_corner(body):
                yield _line(block, body.rows[0][:1], page)
                body = body.model_copy(update={"rows": [["", *body.rows[0][1:]], *body.rows[1:]]})
            yield block.model_copy(update={"table": _without_repeated_header(body), "page": page})
        yield from lines[first:]


def _has_note_in_corner(table: Table) -> bool:
    """The empty corner over the row labels is a handy place for a few sentences, which label nothing."""
    is_merged = any((span.row, span.column) == (0, 0) for span in table.spans)
    return (
        is_merged
        and len(table.rows[0][0]) > MIN_CORNER_NOTE_CHARS
        and all(len(row[0]) < MAX_LISTED_CHARS for row in table.rows[1:SAMPLE_ROWS])
        and any(table.rows[0][1:])
    )


def _line(block: Block, row: Sequence[str], page: int | None) -> Block:
    return Block(type="paragraph", text=" ".join(filter(None, row)), page=page, ocr=block.ocr)


def _holds_clauses(table: Table) -> bool:
    """Whether a grid only keeps clause numbers in the margin of their text."""
    rows = table.rows
    return (
        table.width > 1
        and all(not row[0] or CLAUSE.fullmatch(row[0]) for row in rows)
        and bool(rows[0][0])
        and any(len(row[1]) >= MIN_NOTE_CHARS for row in rows)
        and 2 * sum(any(row[2:]) for row in rows) < len(rows)
    )


def _table_rows(table: Table) -> tuple[int, int]:
    """The range of rows that is left without the titles above and the notes below."""
    rows = table.rows
    if table.width < 2:
        is_listing = len(rows) > 2 and all(len(row[0]) <= MAX_LISTED_CHARS for row in rows)
        return (0, len(rows)) if is_listing else (len(rows), len(rows))
    first, last = 0, len(rows)
    while first < min(last, MAX_TITLE_ROWS) and _is_title(table, first):
        first += 1
    if first < last and first and holds_data(rows[first], column_kinds(rows[first + 1 : first + SAMPLE_ROWS])):
        # With no header under it, the last label may be one of several that head groups of rows.
        first -= any(map(is_section_row, rows[first : first + SAMPLE_ROWS]))
    for index in range(last - 1, first, -1):
        if not is_section_row(rows[index]):
            break
        if NOTE.match(rows[index][0]) or len(rows[index][0]) >= MIN_NOTE_CHARS:
            last = index
    return first, last


def _is_title(table: Table, index: int) -> bool:
    column = lone_cell(table.rows[index])
    if column is None:
        return False
    span = next((span for span in table.spans if (span.row, span.column) == (index, column)), None)
    if span and span.rows > 1:
        return False
    if span and span.columns == table.width:
        return True
    # A label over an empty corner is part of the header; one further right stands over some columns only.
    below = next((row for row in table.rows[index + 1 : index + MAX_TITLE_ROWS] if lone_cell(row) is None), None)
    return column == 0 and (below is None or bool(below[0]) or len(table.rows[index][0].split()) > 2)


def _cuts(table: Table) -> list[int]:
    """The rows at which another table begins: a header among the data, with the titles above it."""
    rows = table.rows
    if table.width < 2:
        return []
    first = _table_rows(table)[0]
    head = select(table, range(first, min(first + SAMPLE_ROWS, len(rows))))
    start = first + count_header_rows(head)
    kinds = column_kinds(rows[start : start + SAMPLE_ROWS])
    valued = [column for column, kind in enumerate(kinds) if column and kind in (Kind.FIGURE, Kind.DATE)]
    cuts: list[int] = []
    body = start
    labels = head.model_copy(update={"header_rows": start - first}).column_labels()[1:]
    is_vague = start > first and len(labels) > 1 and len({*map(tuple, filter(None, labels))}) == 1
    for index in range(start + 1, len(rows) - 1):
        row = rows[index]
        if is_vague and not cuts and _heads_figures(row, rows[index + 1 : index + 3]):
            cuts.append(index)
            body = index + 1
        if index <= body or not _has_labels(row, valued, kinds):
            continue
        if not any(starts_with_header([row, *rows[index + skip : index + 6]]) for skip in (1, 2)):
            continue
        top = index
        while top > body + 1 and lone_cell(rows[top - 1]) is not None:
            top -= 1
        same_corner = row[0].casefold() in {"", *(line[0].casefold() for line in rows[first:start])}
        same_labels = len(row) > 2 and any(row[1:] == line[1:] for line in rows[first:start])
        is_new = (same_corner or same_labels) and row not in rows[first:start]
        if (top < index or is_new) and not TOTAL.match(row[0]):
            cuts.append(top)
            body = index + max(count_header_rows(Table(rows=rows[index : index + SAMPLE_ROWS])), 1)
    return cuts


def _heads_figures(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether it names the columns of the figures under it, where the table's own header has one name for them all."""
    are_labels = all(kind_of(cell) is Kind.TEXT for cell in row) and len(set(row)) == len(row)
    return are_labels and len(below) > 1 and all(kind_of(cell) is Kind.FIGURE for it in below for cell in it[1:])


def _has_labels(row: Sequence[str], valued: Sequence[int], kinds: Sequence[Kind]) -> bool:
    """Whether a row has distinct labels in the columns of values. This is asked of every row, so it ends early."""
    cells = [(row[column], kinds[column]) for column in valued if row[column]]
    for cell, kind in cells:
        plain_figure = len(cell) != len("2000") and cell.replace(",", "").replace(".", "").isdigit()
        if plain_figure or kind_of(cell) in (kind, Kind.NIL):
            return False
    are_amounts = all(cell[0].isdigit() and kind_of(cell) is Kind.TEXT for cell, _ in cells)
    return not are_amounts and len({cell for cell, _ in cells}) >= min(2, len(valued))


def _without_repeated_header(table: Table) -> Table:
    """A long table repeats its header for each printed page."""
    first = table.rows[0]
    if table.rows.count(first) == 1 or sum(map(bool, first)) < 2 or any(kind_of(cell) is Kind.FIGURE for cell in first):
        return table
    header = table.rows[: count_header_rows(table)]
    repeats = {
        index + offset
        for index in range(len(header), len(table.rows))
        if table.rows[index : index + len(header)] == header
        for offset in range(len(header))
    }
    return select(table, [index for index in range(len(table.rows)) if index not in repeats])


def _rejoin_headers(blocks: Sequence[Block]) -> list[Block]:
    """Puts a header that stands as a table of its own on the rows that follow it."""
    result: list[Block] = []
    header: Table | None = None
    header_at, last_use = -1, -1
    for block in blocks:
        table = block.table
        if table and header and len(result) - last_use <= MAX_BLOCKS_AFTER_HEADER + 1 and _fits(header, table):
            if header_at >= 0:
                del result[header_at]
            block, header_at = block.model_copy(update={"table": _stacked(header, table, block.page)}), -1
            last_use = len(result)
        elif table:
            header, header_at, last_use = (table if _is_only_header(table) else None), len(result), len(result)
        result.append(block)
    return result


def _with_borrowed_headers(blocks: Sequence[Block]) -> list[Block]:
    """More rows of figures under a small title of their own have the columns of the table above."""
    result = list(blocks)
    for index, block in enumerate(blocks):
        table = block.table
        before = [
            it
            for it in result[max(index - 2, 0) : index]
            if it.table or it.type != "paragraph" or len(it.text) > MAX_LISTED_CHARS
        ]
        above = before[-1].table if before else None
        # Any two columns of names and figures are alike, so there only a new page says that the table goes on.
        may_go_on = table and before and (table.width > 2 or block.page != before[-1].page)
        if table and above and above.header_rows and not table.header_rows and may_go_on:
            header = select(above, range(above.header_rows))
            bodies = (it.rows[it.header_rows : SAMPLE_ROWS] for it in (above, table))
            if len({tuple(column_kinds(body)) for body in bodies}) == 1 and _fits(header, table):
                result[index] = block.model_copy(update={"table": _stacked(header, table, block.page)})
    return result


def _is_only_header(table: Table) -> bool:
    if table.width < 2 or len(table.rows) > (MAX_HEADER_ROWS // 2 if table.spans or not all(table.rows[0]) else 1):
        return False
    return all(kind_of(cell) not in VALUES - PERIODS for row in table.rows for cell in row)


def _fits(header: Table, table: Table) -> bool:
    if header.width != table.width:
        return False
    kinds = column_kinds(table.rows[:SAMPLE_ROWS])
    first = next((row for row in table.rows if not is_section_row(row)), table.rows[0])
    return bool(holds_data(first, kinds)) and holds_data(header.rows[-1], kinds) is False


def _stacked(header: Table, body: Table, page: int | None) -> Table:
    shift = len(header.rows)
    spans = [*header.spans, *(span.model_copy(update={"row": span.row + shift}) for span in body.spans)]
    pages = [page or 1] * shift + body.row_pages if body.row_pages else []
    update = {"rows": header.rows + body.rows, "header_rows": shift, "spans": spans, "row_pages": pages}
    return body.model_copy(update=update)
