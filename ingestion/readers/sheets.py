"""A sheet of cells, from a workbook or a CSV file, cut into the titles, tables and notes that lie on it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from ingestion.readers.blocks import text_block
from ingestion.structure.grid import Kind, lone_cell, select
from ingestion.structure.headers import SAMPLE_ROWS, column_kinds, starts_with_header
from rag.documents import Block, Table

MAX_PREAMBLE_ROWS = 10


def sheet_blocks(sheet: Table, bold_rows: Collection[int] = ()) -> Iterator[Block]:
    for rows in _stacked(sheet, bold_rows):
        band = select(sheet, rows)
        for columns in _side_by_side(band):
            part = band if len(columns) == band.width else select(band, range(len(rows)), columns)
            start = _preamble_length(part.rows)
            yield from (text_block(" ".join(filter(None, row))) for row in part.rows[:start])
            yield Block(type="table", text="", table=select(part, range(start, len(rows))) if start else part)


def _runs(filled: Sequence[bool]) -> list[list[int]]:
    return [list(run) for is_filled, run in groupby(range(len(filled)), key=filled.__getitem__) if is_filled]


def _stacked(sheet: Table, bold_rows: Collection[int]) -> list[list[int]]:
    """The rows of each table. An empty row alone does not end one: something new must begin after it."""
    bands: list[list[int]] = []
    titles: list[int] = []
    for run in _runs([any(row) for row in sheet.rows]):
        first = next((at for at, index in enumerate(run) if lone_cell(sheet.rows[index]) is None), None)
        if first is None:
            titles += run
            continue
        body = [sheet.rows[index] for index in run[first : first + SAMPLE_ROWS]]
        if not bands or _begins_table(
            body, [sheet.rows[index] for index in bands[-1][:SAMPLE_ROWS]], run[first] in bold_rows
        ):
            bands.append([])
        bands[-1] += titles + run
        titles = []
    # Lines after the last table are its notes, unless they are all that the sheet has.
    return [*bands, titles] if titles else bands


def _begins_table(rows: Sequence[Sequence[str]], previous: Sequence[Sequence[str]], bold: bool) -> bool:
    if len(rows) < 2:
        return False
    used, used_before = _used_columns(rows), _used_columns(previous)
    if used.isdisjoint(used_before) or (len(used) > len(used_before) + 1 and len(used_before) <= 2):
        return True
    if sum(lone_cell(row) is None for row in previous) < 2:
        return False
    is_all_text = all(kind in (Kind.TEXT, Kind.EMPTY) for kind in column_kinds(rows))
    return starts_with_header(rows) or (is_all_text and (bold or rows[0] in previous))


def _used_columns(rows: Sequence[Sequence[str]]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row) if cell}


def _side_by_side(band: Table) -> list[Sequence[int]]:
    """An empty column parts two tables if each has labels of its own, and their heights or their headers say so."""
    spanned = {column for span in band.spans for column in range(span.column, span.column + span.columns)}
    runs = _runs([column in spanned or any(row[column] for row in band.rows) for column in range(band.width)])
    starts = [0]
    for left, right in pairwise(runs):
        if min(len(left), len(right)) < 2:
            continue
        one, two = ([[row[column] for column in run] for row in band.rows] for run in (left, right))
        differ_in_height = list(map(any, one)) != list(map(any, two))
        has_labels = column_kinds(two[1:SAMPLE_ROWS])[:1] != [Kind.FIGURE]
        if has_labels and (differ_in_height or one[0] == two[0] or _has_own_title(one, two) or _are_lookups(one, two)):
            starts.append(right[0])
    return [range(start, end) for start, end in pairwise([*starts, band.width])]


def _has_own_title(*sides: Sequence[Sequence[str]]) -> bool:
    return all(lone_cell(side[0]) is not None for side in sides)


def _are_lookups(*sides: Sequence[Sequence[str]]) -> bool:
    """Whether each side is whole by itself: labels, and figures for them."""
    return all(Kind.FIGURE in column_kinds(side[1:SAMPLE_ROWS])[1:] for side in sides)


def _preamble_length(rows: Sequence[Sequence[str]]) -> int:
    """How many rows of titles and of "Exported by, …" lines come before a header that fills its width."""
    counts = [sum(map(bool, row)) for row in rows[: MAX_PREAMBLE_ROWS + 1]]
    start = next((index for index, count in enumerate(counts) if count > 2), 0)
    is_flush_left = all(row[0] and not any(row[2:]) for row in rows[:start]) and rows[start][0]
    is_header = start < len(rows) - 1 and counts[start] >= max(counts) - 1 and starts_with_header(rows[start:])
    body = rows[start + 1 : start + SAMPLE_ROWS]
    is_wider = 2 * sum(any(row[2:]) for row in body) >= len(body)
    return start if is_flush_left and is_header and is_wider else 0
