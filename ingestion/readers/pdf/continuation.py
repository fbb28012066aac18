"""Tables that carry on over pages, down or sideways."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise, takewhile

from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.headers import has_header, take_header
from ingestion.readers.pdf.layout import Sheet, TextLine
from ingestion.readers.pdf.lines import FIGURE, WRAP
from ingestion.readers.pdf.mending import is_cut_figure

# Distances are in points.
SAME_EDGE, UNRULED_SAME_EDGE = 4.0, 24.0
SAME_ROW = 3.0
MAX_GROUP_GAP = 60.0
MAX_REPEATED_ROWS = 5
MIN_TITLE_WORDS = 5
FOOT_OF_PAGE = 0.7
CONTINUED = re.compile(
    r"(?:^|[(\[,:–—-] ?|\d )(?:continued|cont'?d|cont\.)(?:\W*$| (?:on|from|overleaf))|^table continue[sd]",
    re.IGNORECASE,
)
NOTE = re.compile(r"[*†‡]|(?:notes?|sources?|see (?:foot)?notes)\b", re.IGNORECASE)


def join_tables(sheets: Sequence[Sheet]) -> None:
    _join_sideways(sheets)
    table: Grid | None = None
    printed = [sheet for sheet in sheets if sheet.items]
    for previous, sheet in pairwise([*printed[:1], *printed]):
        body = [item for item in sheet.items if not _says_continued(item)]
        first, last = body[0] if body else None, _closing_table(body)
        if isinstance(first, Grid) and not table and previous is not sheet:
            take_header(previous.items, first)
        if (
            table
            and isinstance(first, Grid)
            and join_down(table, first, table.bottom >= FOOT_OF_PAGE * previous.height)
        ):
            sheet.items = body[1:]
            previous.items = [item for item in previous.items if not _says_continued(item)]
            if last is first:
                table.bottom, last = first.bottom, table
        table = last


def join_on_page(sheet: Sheet) -> None:
    """Puts back a header that stands apart from its table, and joins groups of rows that wide gaps part."""
    items: list[TextLine | Grid] = []
    for item in sheet.items:
        if isinstance(item, Grid):
            last = items[-1] if items else None
            if isinstance(last, Grid) and _is_next_group(last, item) and join_down(last, item, True):
                last.bottom = item.bottom
                continue
            take_header(items, item)
        items.append(item)
    sheet.items = items


def _is_next_group(table: Grid, part: Grid) -> bool:
    is_close = 0 < part.top - table.bottom < MAX_GROUP_GAP and abs(part.right - table.right) < UNRULED_SAME_EDGE
    return is_close and not part.ruled and not table.ruled and not has_header(part)


def _closing_table(items: Sequence[TextLine | Grid]) -> Grid | None:
    """The table that ends a page, with nothing after it but its notes."""
    after: list[TextLine] = []
    for item in reversed(items):
        if isinstance(item, Grid):
            notes = after and NOTE.match(after[-1].text) and all(it.style.size <= after[-1].style.size for it in after)
            return item if not after or (notes and not any(line.style.bold for line in after[:-1])) else None
        after.append(item)
    return None


def _says_continued(item: TextLine | Grid) -> bool:
    return isinstance(item, TextLine) and bool(CONTINUED.search(item.text))


def _key(row: list[Cell]) -> list[str]:
    return ["".join(cell.text.casefold().split()) for cell in row]


def _has_figures(row: list[Cell]) -> bool:
    return any(FIGURE.fullmatch(cell.text) for cell in row)


def join_down(table: Grid, part: Grid, may_lack_header: bool) -> bool:
    """Add the part's rows to the table, if it is the same table."""
    columns = _matching_columns(table, part)
    if columns is None:
        return False
    rows, ending = part.by_row(), table.last_rows(2)
    pairs = zip(table.first_rows(MAX_REPEATED_ROWS), rows, strict=False)
    repeated = len(list(takewhile(lambda pair: _key(pair[0]) == _key(pair[1]), pairs)))
    if not repeated and (not may_lack_header or _starts_with_header(rows, ending)):
        return False
    # A table with a title in its first row is not continued under another title.
    if not repeated and _has_title(table.first_rows(2)) and _has_title(rows[:2]) and not _has_figures(rows[1][:1]):
        return False
    for cell in part.cells:
        cell.column = columns[cell.column]
    rows = rows[repeated:]
    if rows and _finish_row(ending[-1], rows[0]):
        rows = rows[1:]
    for number, row in enumerate(rows, table.row_count):
        for cell in row:
            cell.row = number
        table.cells += row
    table.ocr |= part.ocr
    return True


def _has_title(rows: list[list[Cell]]) -> bool:
    return len(rows) > 1 and len(rows[0]) == 1 and len(rows[0][0].text.split()) >= MIN_TITLE_WORDS


def _matching_columns(table: Grid, part: Grid) -> list[int] | None:
    """The table's column for each of the part's."""
    if part.column_count == table.column_count:
        if _key(table.first_rows(1)[0]) == _key(part.first_rows(1)[0]):
            return list(range(part.column_count))
        if table.ruled and part.ruled:
            # Facing pages have different margins.
            shifts = [a - b for a, b in zip(table.edges, part.edges, strict=True)]
            fits = max(shifts) - min(shifts) < 2 * SAME_EDGE * (3 if part.ocr else 1)
            return list(range(part.column_count)) if fits else None
    if table.ruled != part.ruled or (table.ruled and abs(table.width - part.width) > 2 * SAME_EDGE):
        return None
    homes: list[set[int]] = [set() for _ in range(part.column_count)]
    for cell in part.cells:
        if cell.columns == 1:
            homes[cell.column].add(bisect(table.edges, cell.x, 1, table.column_count) - 1)
    columns = [min(home) for home in homes if len(home) == 1]
    if len(set(columns)) < part.column_count or any(cell.columns > 1 for cell in part.cells):
        return None
    return columns


def _starts_with_header(rows: list[list[Cell]], earlier: list[list[Cell]]) -> bool:
    first = rows[0]
    if len(first) < 2:
        return False
    if all(cell.bold for cell in first) and not all(cell.bold for cell in earlier[-1]):
        return len(rows) > 1
    return len(rows) > 1 and not _has_figures(first) and all(map(_has_figures, [*rows[1:3], *earlier[-2:]]))


def _finish_row(row: list[Cell], rest: list[Cell]) -> bool:
    """Add to a row the ends of its cells, where the page broke in the middle of it."""
    cells = {cell.column: cell for cell in row}
    if not rest or not all(cell.column in cells for cell in rest):
        return False
    is_cut = any(is_cut_figure(cells[cell.column].text, cell.text) for cell in rest) and len(rest) < len(row)
    lower_case = any(cell.text[0].islower() and not cells[cell.column].text[0].islower() for cell in rest)
    is_partial = rest[0].column > 0 and 2 * len(rest) <= len(row)
    if not is_cut and (_has_figures(rest) or not (lower_case or is_partial)):
        return False
    for cell in rest:
        cells[cell.column].text += WRAP + cell.text
    return True


def _join_sideways(sheets: Sequence[Sheet]) -> None:
    """A sheet too wide for its paper prints its last columns on a later page, with each row at the same height."""
    wide: list[Grid] = []
    for sheet in sheets:
        grids = [item for item in sheet.items if isinstance(item, Grid)]
        # A title of its own makes it another table.
        if len(grids) != 1 or any(isinstance(it, TextLine) and not _says_continued(it) for it in sheet.items):
            wide = grids[-1:]
            continue
        part = grids[0]
        table = next((table for table in wide[:1] + wide[-1:] if _lies_beside(table, part)), None)
        if table is None:
            wide.append(part)
            continue
        _add_columns(table, part)
        sheet.items = [item for item in sheet.items if item is not part]
        # Its pages run down and then across, so the next page lies beside the next part.
        wide = [*(other for other in wide if other is not table), table]


def _lies_beside(table: Grid, part: Grid) -> bool:
    if abs(table.top - part.top) > SAME_ROW or abs(table.bottom - part.bottom) > SAME_ROW:
        return False
    rows, new_rows = table.by_row(), part.by_row()
    if len(rows) != len(new_rows) or len(rows) < 3 or _key(rows[0]) == _key(new_rows[0]):
        return False
    if _repeated_columns(rows, new_rows):
        # A group's label may simply be the same all down both pages.
        return len({cell.text for cell in part.cells if cell.column == 0}) > len(rows) / 2
    if table.column_count != part.column_count:
        # Without rules, a column that is blank on one page cannot be seen there.
        return table.ruled or _matching_columns(table, part) is None
    slack = SAME_EDGE if table.ruled else UNRULED_SAME_EDGE
    same_columns = all(abs(a - b) < slack for a, b in zip(table.edges, part.edges, strict=True))
    labels = sum(row[0].column == 0 and not _has_figures(row[:1]) for row in new_rows[1:])
    return not same_columns and 2 * labels < len(rows)


def _repeated_columns(rows: list[list[Cell]], new_rows: list[list[Cell]]) -> int:
    """How many columns of row labels the later page prints again."""
    count = 0
    while all(
        _key([cell for cell in row if cell.column == count]) == _key([cell for cell in new if cell.column == count])
        for row, new in zip(rows, new_rows, strict=True)
    ) and any(cell.column > count for row in new_rows for cell in row):
        count += 1
    return count


def _add_columns(table: Grid, part: Grid) -> None:
    repeated = _repeated_columns(table.by_row(), part.by_row())
    for cell in part.cells:
        if cell.column >= repeated:
            cell.column += table.column_count - repeated
            table.cells.append(cell)
    table.sort()
    table.edges = table.edges + [table.edges[-1] + edge - part.edges[repeated] for edge in part.edges[repeated + 1 :]]
    table.ocr |= part.ocr
