"""Lists that are printed side by side in one grid, whose rows would otherwise pair strangers."""

from __future__ import annotations

from itertools import repeat

from ingestion.structure.grid import Kind
from ingestion.structure.headers import SAMPLE_ROWS, column_kinds
from rag.documents import Table


def unfolded(table: Table) -> Table:
    """One under the other: halves that repeat their headers, or directories that each have only a title."""
    header, *rows = table.rows
    titled = _titled_size(table)
    size = titled or _repeated_size(table)
    if not size or table.header_rows != 1:
        return table
    pages = list(zip(rows, table.row_pages[1:] or repeat(0), strict=False))
    lines = [] if titled else [(header[:size], pages[0][1])]
    for start in range(0, table.width, size):
        lines += [([header[start], *[""] * (size - 1)], pages[0][1])] if titled else []
        lines += [(part, page) for row, page in pages if any(part := row[start : start + size])]
    return table.model_copy(
        update={
            "rows": [row for row, _ in lines],
            "row_pages": [page for _, page in lines] if table.row_pages else [],
            "header_rows": int(not titled),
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
