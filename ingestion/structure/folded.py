"""Lists that are printed side by side in one grid, whose rows would otherwise pair strangers."""

from __future__ import annotations

from collections import Counter
from itertools import repeat

from ingestion.structure.grid import Kind, kind_of
from ingestion.structure.headers import SAMPLE_ROWS, column_kinds
from rag.documents import Table

MIN_DIRECTORY_ROWS, MAX_ITEM_CHARS = 4, 60
LISTED_ROWS = range(3, 20)
EXTENSION_DIGITS = (3, 4, 5)
MOSTLY, NEARLY_ALL = 0.6, 0.85


def unfolded(table: Table) -> Table:
    """One under the other: halves that repeat their headers, or directories with at most a title each."""
    header, titled = table.rows[0], _titled_size(table)
    is_headed = table.header_rows == 1
    size = (titled or _repeated_size(table)) if is_headed else 2 * _is_paired_directory(table)
    if not size:
        return table
    pages = list(zip(table.rows, table.row_pages or repeat(0), strict=False))[table.header_rows :]
    keeps_header = is_headed and not titled
    lines = [(header[:size], pages[0][1])] if keeps_header else []
    for start in range(0, table.width, size):
        lines += [([header[start], *[""] * (size - 1)], pages[0][1])] if titled else []
        lines += [(part, page) for row, page in pages if any(part := row[start : start + size])]
    return table.model_copy(
        update={
            "rows": [row for row, _ in lines],
            "row_pages": [page for _, page in lines] if table.row_pages else [],
            "header_rows": int(keeps_header),
            "spans": [],
            "column_pages": [],
        }
    )


def _repeated_size(table: Table) -> int:
    header = table.rows[0]
    size = header.index(header[0], 1) if header[0] and header[0] in header[1:] else 0
    return size if size > 1 and not table.spans and header == header[:size] * (table.width // size) else 0


def _titled_size(table: Table) -> int:
    sizes = [span.columns for span in table.spans if span.row == 0]
    if len(sizes) < 2 or len(set(sizes)) > 1 or sum(sizes) != table.width:
        return 0
    kinds, size = column_kinds(table.rows[1:SAMPLE_ROWS]), sizes[0]
    is_directory = kinds[:1] == [Kind.TEXT] and Kind.CONTACT in kinds
    return size if is_directory and kinds == kinds[:size] * len(sizes) else 0


def _is_paired_directory(table: Table) -> bool:
    """Names and their numbers in several columns, with no header. Extensions have one length, and are seldom round."""
    if table.header_rows or table.spans or table.width < 4 or table.width % 2 or len(table.rows) < MIN_DIRECTORY_ROWS:
        return False
    names, numbers = ([cell for row in table.rows for cell in row[at::2] if cell] for at in (0, 1))
    lengths = Counter(len(cell) for cell in numbers if cell.isdecimal() and not cell.endswith("00"))
    dialled = max(lengths[n] for n in EXTENSION_DIGITS) + sum(kind_of(cell) is Kind.CONTACT for cell in numbers)
    are_names = all(kind_of(cell) is Kind.TEXT for cell in names) and len(set(names)) >= MOSTLY * len(names)
    return are_names and dialled >= NEARLY_ALL * len(numbers) and len(numbers) >= NEARLY_ALL * len(names)


def listed(table: Table) -> list[str]:
    """Holidays' names that were set in columns to save room. Other such grids may pair their cells, and stay tables."""
    if table.width < 2 or table.spans or len(table.rows) not in LISTED_ROWS or not all(map(all, table.rows[:-1])):
        return []
    items = [cell for column in zip(*table.rows, strict=True) for cell in column if cell]
    days = {item for item in items if "Day" in item.split()[1:]}
    are_names = all(kind_of(item) is Kind.TEXT and len(item) <= MAX_ITEM_CHARS for item in items)
    return items if are_names and len(days) >= MOSTLY * len(items) and days.issuperset(table.rows[0]) else []
