"""What a sheet shows, whichever program saved it, and the document that a workbook's sheets make."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ingestion.readers.blocks import CellBudget, text_block
from ingestion.readers.colours import Legend, Shades
from ingestion.readers.links import with_address
from ingestion.readers.sheets import sheet_blocks
from ingestion.structure.front_matter import GENERIC_HEADING, name_words
from rag.documents import Block, Document, Span, Table

MAX_SHADED_CELLS = 100_000
MAX_HEADER_SEARCH = 500
UNCALCULATED = "#N/A"


@dataclass
class Sheet:
    """Rows and columns are counted from 0."""

    title: str
    hidden: bool = False
    text: dict[int, dict[int, str]] = field(default_factory=dict)
    merged: list[Span] = field(default_factory=list)
    bold_rows: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    """Those hidden by hand. A filter or a folded group is only a way of looking, and its rows still hold."""
    hidden_columns: set[int] = field(default_factory=set)
    shades: Shades = field(default_factory=dict)
    notes: dict[tuple[int, int], str] = field(default_factory=dict)
    boxes: list[Block] = field(default_factory=list)
    """The text of its text boxes."""
    struck: dict[int, int] = field(default_factory=dict)
    """The first column of each row in which something is struck out."""
    status: str = ""
    uncalculated: int = 0
    has_pictures: bool = False

    def put(self, row: int, column: int, text: str, *, struck: bool = False) -> None:
        """`struck` is whether any of the cell was struck out, and so is not in `text`."""
        if struck:
            self.struck.setdefault(row, column)
        if text:
            self.text.setdefault(row, {})[column] = text

    def paint(self, row: int, column: int, shade: str) -> None:
        if shade and len(self.shades) < MAX_SHADED_CELLS:
            self.shades[row, column] = shade

    def link(self, row: int, column: int, target: str) -> None:
        self.put(row, column, with_address(self.text.get(row, {}).get(column, ""), target))

    def faults(self) -> Iterator[str]:
        if self.uncalculated:
            yield f"formulas with no saved result ({self.uncalculated:,}) were not read. Save it again in Excel."
        if any(not self.hidden_columns.isdisjoint(row) for row in self.text.values()):
            yield "hidden columns were not read."
        if count := len(self.hidden_rows & self.text.keys()):
            yield f"hidden rows ({count:,}) were not read."
        if self.struck:
            yield "struck-out text was left out."


def workbook_document(name: str, sheets: Sequence[Sheet], budget: CellBudget, warnings: Sequence[str] = ()) -> Document:
    grids = [_grid(sheet, budget) for sheet in sheets]
    _explain_colours(sheets, grids)
    blocks: list[Block] = []
    said = list(warnings)
    for sheet, (table, _, bold_rows) in zip(sheets, grids, strict=True):
        own = [*sheet_blocks(table, bold_rows), *_notes(sheet), *sheet.boxes]
        said += [f'In the sheet "{sheet.title}", {fault}' for fault in sheet.faults()]
        if sheet.hidden:
            said.append(f'The sheet "{sheet.title}" is hidden, and was not read.')
        elif not own and sheet.has_pictures:
            said.append(f'The sheet "{sheet.title}" has only pictures or charts, which were not read.')
        if own and (len(sheets) > 1 or not GENERIC_HEADING.fullmatch(sheet.title)):
            blocks.append(Block(type="heading", text=sheet.title, level=2))
        blocks += own
    status = next((sheet.status for sheet in sheets if not sheet.hidden), "")
    # Otherwise the first sheet's name would be taken for the title of them all.
    return Document(name=name, title=name_words(name), blocks=blocks, warnings=said, status=status)


def _grid(sheet: Sheet, budget: CellBudget) -> tuple[Table, Shades, set[int]]:
    """The cells that show, with their colours and the bold rows. One empty line is kept of each gap, to part tables."""
    # A row whose name is struck out is withdrawn, though its figures may not have been struck.
    gone = sheet.hidden_rows | {
        top for top, left in sheet.struck.items() if all(left < it for it in sheet.text.get(top, ()))
    }
    text = {top: row for top, row in sheet.text.items() if top not in gone}
    used = {left for row in text.values() for left in row}
    # A legend's sample may stand to the left of its words.
    near = {left + step for left in used for step in (-1, 0, 1)} - {-1, max(used, default=0) + 1}
    columns = {left: at for at, left in enumerate(sorted(near - sheet.hidden_columns))}
    shown = [top for top in range(max(text, default=-1) + 1) if top not in gone]
    kept = [top for above, top in pairwise([-1, *shown]) if top in text or above in text]
    tops = {top: at for at, top in enumerate(kept)}
    budget.spend(len(text) * len(columns) - sum(map(len, text.values())))
    rows = [[row.get(left, "") for left in columns] for row in (text.get(top, {}) for top in tops)]
    spans = []
    for span in sheet.merged:
        if span.column in text.get(span.row, {}) and span.column in columns:
            down = bisect_left(kept, span.row + span.rows) - tops[span.row]
            across = sum(span.column <= left < span.column + span.columns for left in columns)
            spans.append(Span(row=tops[span.row], column=columns[span.column], rows=down, columns=across))
    shades = {
        (tops[top], columns[left]): it for (top, left), it in sheet.shades.items() if top in tops and left in columns
    }
    return Table.model_construct(rows=rows, spans=spans), shades, {tops[top] for top in sheet.bold_rows & tops.keys()}


def _explain_colours(sheets: Sequence[Sheet], grids: Sequence[tuple[Table, Shades, set[int]]]) -> None:
    """A sheet's own legend comes first, and then that of a sheet with nothing but the key."""
    legends = [Legend() for _ in sheets]
    for legend, sheet, (table, shades, _) in (
        zip(legends, sheets, grids, strict=True) if any(it.shades for it in sheets) else ()
    ):
        legend.read_lines(
            [
                *(cell for row in sheet.text.values() for cell in row.values() if " " in cell or "=" in cell),
                *(box.text for box in sheet.boxes),
            ]
        )
        legend.read_samples(table.rows, shades, title=sheet.title)
    shared = max(legends, key=lambda legend: len(legend.meanings), default=Legend())
    for legend, (table, shades, _) in zip(legends, grids, strict=True):
        (legend if legend.meanings else shared).explain(table, shades)


def _notes(sheet: Sheet) -> Iterator[Block]:
    """Each under its cell's row and column, which a person sees by pointing at it."""
    for (top, left), note in sorted(sheet.notes.items()):
        if top in sheet.hidden_rows or left in sheet.hidden_columns:
            continue
        row, head = sheet.text.get(top, {}), top
        while head > top - MAX_HEADER_SEARCH and len(sheet.text.get(head - 1, {})) > 1:
            head -= 1
        labels = [row[min(row)] if row else "", sheet.text.get(head, {}).get(left, ""), row.get(left, "")]
        yield text_block(
            ": ".join(filter(None, ["Note", ", ".join(dict.fromkeys(filter(None, labels))), " ".join(note.split())]))
        )
