"""Bands that were typed across three cells, as in "3,250 | - | 3,750", so that their ends line up."""

from ingestion.structure.grid import Kind, kind_of, select
from ingestion.structure.headers import SAMPLE_ROWS
from rag.documents import Table

LINKS = ("-", "–", "—", "to")
MIN_BANDS = 3


def with_whole_bands(table: Table) -> Table:
    for column in range(table.width - 2, 0, -1):
        if _links_two_columns(table, column):
            start, end = column - 1, column + 2
            rows = [[*row[:start], " ".join(filter(None, row[start:end])), *row[column:]] for row in table.rows]
            kept = [each for each in range(table.width) if each not in (column, column + 1)]
            return with_whole_bands(select(table.model_copy(update={"rows": rows}), range(len(rows)), kept))
    return table


def _links_two_columns(table: Table, column: int) -> bool:
    """A dash may also stand for nothing, but then its column has a label, and so has the next."""
    cells = [row[column - 1 : column + 2] for row in table.rows[:SAMPLE_ROWS] if row[column] or row[column + 1]]
    ends = [kind_of(cell) for low, _, high in cells for cell in (low, high)]
    are_figures = sum(kind in (Kind.FIGURE, Kind.YEAR) for kind in ends) >= max(len(ends) - 2, 2 * MIN_BANDS)
    is_labelled = any(row[column - 1] and not row[column] for row in table.rows[:MIN_BANDS])
    return is_labelled and are_figures and all(link in LINKS for _, link, _ in cells)
