"""Which rows of a table belong together: under a label printed once beside them, or a sub-heading above them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ingestion.structure.grid import (
    ABSENT,
    TOTAL,
    Kind,
    covered_cells,
    is_amount,
    is_section_row,
    kind_of,
    lone_cell,
)
from ingestion.structure.headers import SAMPLE_ROWS, column_kinds
from rag.documents import Section, Span, Table
from rag.text.values import DateSpan, find_values

MIN_GROUPED_SHARE = 0.25
MIN_PAIRED_SHARE = 0.47
"""Every other row, with room for a header that is printed again at the foot."""
MAX_PRINTED_ROWS = 500
"""A longer table is taken for an export, in which a row with one cell is a record that lacks the rest."""
MAX_SECTION_DEPTH = MIN_CENTRED_GROUPS = 3
WORDED_RANK = re.compile(r"([A-Za-z]{2,12} )?(\d\d?(?:\.\d)?)")
ASIDE = re.compile(r"\((?=.*[A-Za-z]{2})[^()]{4,40}\)")
PERSON = re.compile(r"(?:(?:full|first|last|contact) ?)?name|surname|contact(?: person)?", re.IGNORECASE)


def with_group_spans(table: Table) -> Table:
    """Extends a label that is given only on its group's first row down over the group."""
    body = [row for row in table.rows[table.header_rows :] if lone_cell(row) is None or _is_member(row)]
    covered = covered_cells(table)
    spans: list[Span] = []
    ends: set[int] = set()
    for column in _group_columns(body, table.width):
        is_merged = any(
            span.row >= table.header_rows and span.rows > 1 and span.column <= column < span.column + span.columns
            for span in table.spans
        )
        # A desk with no name is not the person's above it.
        if is_merged or any(PERSON.fullmatch(row[column]) for row in table.rows[: table.header_rows]):
            continue
        for top, bottom in _groups(table, column, ends):
            ends.add(top)
            if bottom - top > 1 and covered.isdisjoint((row, column) for row in range(top, bottom)):
                spans.append(Span(row=top, column=column, rows=bottom - top))
    return table.model_copy(update={"spans": [*table.spans, *spans]}) if spans else table


def with_whole_ranks(table: Table) -> Table:
    """Under "Clerk 1.1", a bare "1.2" is Clerk 1.2: the word is printed once for the ranks that follow."""
    names = [row[0] for row in table.rows[table.header_rows :]]
    if len(names) > MAX_PRINTED_ROWS or not names or not (named := WORDED_RANK.fullmatch(names[0])) or not named[1]:
        return table
    rows, word, last = table.rows[: table.header_rows], "", 0.0
    for name, *cells in table.rows[table.header_rows :]:
        rank = WORDED_RANK.fullmatch(name)
        goes_on = rank and not rank[1] and word and 0 < float(rank[2]) - last <= 1
        rows.append([word + name if goes_on else name, *cells])
        word, last = (word if goes_on else rank[1] or "", float(rank[2])) if rank else ("", 0.0)
    return table.model_copy(update={"rows": rows})


def with_whole_names(table: Table) -> Table:
    """A name that is all in brackets, such as "(under 18)", qualifies the name above it."""
    rows, above = table.rows[: table.header_rows], ""
    for name, *cells in table.rows[table.header_rows :]:
        is_aside = above and ASIDE.fullmatch(name) and any(map(is_amount, cells))
        rows.append([f"{above} {name}" if is_aside else name, *cells])
        if is_aside and _is_words(cells[0]) and rows[-2][0] == above:
            # Where the next column tells the two rows apart, as "Min" and "Max" do, one name has only wrapped.
            rows[-2] = [rows[-1][0], *rows[-2][1:]]
        above = above if is_aside or not name else name * any(cells)
    return table if rows == table.rows else table.model_copy(update={"rows": rows})


def with_centred_names(table: Table) -> Table:
    """A name that is printed once in the middle of its three rows is moved to the first, and spans them all."""
    body = table.rows[table.header_rows :]
    is_centred = all(bool(row[0]) == (index % 3 == 1) and any(row[1:]) for index, row in enumerate(body))
    if (
        not is_centred
        or len(body) % 3 == 1
        or len(body) < 3 * MIN_CENTRED_GROUPS
        or any(it.row >= table.header_rows for it in table.spans)
    ):
        return table
    rows = [[body[index + 1][0] if index % 3 == 0 else "", *row[1:]] for index, row in enumerate(body)]
    spans = [
        Span(row=top, column=0, rows=min(3, len(table.rows) - top))
        for top in range(table.header_rows, len(table.rows), 3)
    ]
    return table.model_copy(update={"rows": table.rows[: table.header_rows] + rows, "spans": [*table.spans, *spans]})


def _is_member(row: Sequence[str]) -> bool:
    """In two columns, a group's later rows have one cell each. A lone figure there is more often a total."""
    return len(row) == 2 and not row[0] and _is_words(row[1])


def _group_columns(body: Sequence[Sequence[str]], width: int) -> list[int]:
    """The sparse columns of labels to the left of the first column that tells the rows apart."""
    if len(body) < min(width, 3):
        return []
    if _has_unnamed_variants(body):
        return [0]
    kinds = column_kinds(body[:SAMPLE_ROWS])
    sparse: dict[int, float] = {}
    for column in range(width):
        blank_share = sum(not row[column] for row in body) / len(body)
        if blank_share < MIN_GROUPED_SHARE / 2:
            if kinds[column] is not Kind.FIGURE:
                return list(sparse)
            if sparse:
                # Beside nothing but figures, an odd row without a label is a total.
                return [group for group, share in sparse.items() if share >= MIN_PAIRED_SHARE and width > column + 1]
        elif body[0][column] and blank_share >= MIN_GROUPED_SHARE and (column == 0 or kinds[column] is not Kind.FIGURE):
            sparse[column] = blank_share
    return []


def _has_unnamed_variants(body: Sequence[Sequence[str]]) -> bool:
    """As in "7 | Basic | 20" over " | Overtime | 30", however few of the rows have such a second line."""
    if len(body[0]) < 3 or not body[0][0] or len(body) > MAX_PRINTED_ROWS:
        return False
    unnamed = [(above, row) for above, row in pairwise(body) if not row[0] and not TOTAL.match(row[1])]
    return (
        bool(unnamed)
        and all(_is_words(row[1]) and is_amount(row[2]) for pair in unnamed for row in pair)
        and len({row[1] for row in body}) < len(body)
    )


def _is_words(cell: str) -> bool:
    return kind_of(cell) not in ABSENT and not is_amount(cell)


def _groups(table: Table, column: int, ends: set[int]) -> list[tuple[int, int]]:
    """Each label's rows, up to the next label, total or section, or the end of an outer group."""
    groups: list[tuple[int, int]] = []
    top: int | None = None
    for index in range(table.header_rows, len(table.rows) + 1):
        row = table.rows[index] if index < len(table.rows) else None
        if row is None or row[column] or index in ends or is_section_row(row) or TOTAL.match(next(filter(None, row))):
            if top is not None:
                groups.append((top, index))
            top = index if row and row[column] and not is_section_row(row) else None
    return groups


def with_sections(table: Table) -> Table:
    """Marks the sub-headings among the rows, and how far each one reaches."""
    grid = table.filled() if table.spans else table.rows
    headings = _section_rows(table, grid)
    sections = [*_section_in_header(table, grid, headings), *_reaches(grid, headings)]
    sections += _breakdowns(table, grid, headings, sections)
    return table.model_copy(update={"section_rows": list(headings), "sections": sections})


def _section_rows(table: Table, grid: Sequence[Sequence[str]]) -> dict[int, str]:
    body = range(table.header_rows, len(grid))
    lone = {index: column for index in body[:-1] if (column := lone_cell(table.rows[index])) is not None}
    if table.width < 2 or not lone:
        return {}
    sample = [grid[index] for index in body[: 2 * SAMPLE_ROWS] if index not in lone]
    kinds = column_kinds(sample)
    if not kinds:
        return {}
    has_figures = len(body) <= MAX_PRINTED_ROWS and 2 * sum(any(map(is_amount, row[1:])) for row in sample) > len(
        sample
    )
    opens_with_one = body[0] in lone and 2 * len(lone) <= len(body) + 1
    headings = {}
    for index, column in lone.items():
        text = table.rows[index][column]
        if not set(grid[index]) <= {"", text} or kind_of(text) in (Kind.FIGURE, Kind.NIL, Kind.CONTACT):
            continue
        out_of_place = kind_of(text) is not kinds[column] and kinds[column] is not Kind.TEXT
        is_merged = all(grid[index]) and table.width > 2
        if is_merged or (
            (has_figures or opens_with_one or text.endswith(":") or (out_of_place and len(body) <= MAX_PRINTED_ROWS))
            if column == 0
            else (out_of_place or opens_with_one) and not is_amount(text) and not text[0].islower()
        ):
            headings[index] = text
    return headings


def _section_in_header(table: Table, grid: Sequence[Sequence[str]], headings: dict[int, str]) -> list[Section]:
    """To save a line, the first group's name may stand in the header's last row, under the column's own label."""
    start, end = table.header_rows, min(headings, default=0)
    corner = [row[0] for row in table.rows[:start] if row[0]]
    names = [row[0] for row in grid[start:end]]
    if end <= start or len(corner) < 2 or names != [row[0] for row in grid[end + 1 : end + 1 + len(names)]]:
        return []
    return [Section(text=corner[-1], start=start, end=end)]


def _reaches(grid: Sequence[Sequence[str]], headings: dict[int, str]) -> list[Section]:
    """Sub-headings in a row nest. The next ones replace as many of them, a date only a date, and a total closes one."""
    spans: dict[int, int] = {}
    standing: list[int] = []

    def close(keep: int, end: int) -> None:
        spans.update(dict.fromkeys(standing[keep:], end))
        del standing[keep:]

    for index in range(min(headings, default=len(grid)), len(grid)):
        if index in headings:
            if index - 1 not in headings:
                run = next(count for count in range(1, len(grid)) if index + count not in headings)
                dated = [depth for depth, row in enumerate(standing) if _is_dated(headings[row])]
                if _is_dated(headings[index]):
                    close(dated[0] if dated else 0, index)
                else:
                    outer = 1 if dated[:1] == [0] else 0
                    close(max(len(standing) - run, outer), index)
            close(MAX_SECTION_DEPTH - 1, index)
            standing.append(index)
        elif standing and _is_total(grid[index]) and not _is_dated(headings[standing[-1]]):
            close(len(standing) - 1, index + 1)
    close(0, len(grid))
    return [Section(text=headings[row], start=row + 1, end=end) for row, end in sorted(spans.items()) if end > row + 1]


def _is_total(row: Sequence[str]) -> bool:
    """A sum is often printed with no label at all."""
    first = next(filter(None, row), "")
    return TOTAL.match(first) is not None or (not row[0] and is_amount(first))


def _is_dated(text: str) -> bool:
    return any(isinstance(found.value, DateSpan) and found.value.year for found in find_values(text))


def _breakdowns(
    table: Table, grid: Sequence[Sequence[str]], headings: dict[int, str], sections: Sequence[Section]
) -> list[Section]:
    """A name that comes back, such as "Part-time" under each office, belongs to the row above that does not."""
    rows = [index for index in range(table.header_rows, len(grid)) if index not in headings]
    if (
        len(rows) > MAX_PRINTED_ROWS
        or table.width < 2
        or not all(is_amount(grid[row][-1]) or kind_of(grid[row][-1]) in ABSENT for row in rows)
    ):
        return []
    names = {
        row: (*(each.start for each in sections if each.start <= row < each.end), *filter(_is_words, grid[row]))
        for row in rows
    }
    counts = Counter(names.values())
    if any(one == two for one, two in pairwise(names.values())):
        return []
    found: list[Section] = []
    parent = ""
    for row in rows:
        if counts[names[row]] == 1:
            parent = grid[row][0]
        elif parent and _is_words(grid[row][0]):
            start = found.pop().start if found and (found[-1].text, found[-1].end) == (parent, row) else row
            found.append(Section(text=parent, start=start, end=row + 1))
    return found
