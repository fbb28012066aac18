"""Excel workbooks: each visible sheet, with its merged cells, and values as Excel displays them."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_rels_path
from openpyxl.worksheet._reader import FORMULA_TAG, INLINE_STRING, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import MAX_COLUMN, MAX_ROW

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress
from ingestion.readers.number_formats import displayed
from ingestion.readers.sheets import sheet_blocks
from ingestion.structure.front_matter import GENERIC_HEADING, name_words
from rag.documents import Block, Document, Span, Table

ROWS_A_REPORT = 5000
PLAIN_INLINE_TEXT = f"{INLINE_STRING}/{{*}}t"
UNCALCULATED = "#N/A"


def read_workbook(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    budget = CellBudget(options)
    blocks: list[Block] = []
    warnings = [f'The sheet "{chart.title}" is a chart, and was not read.' for chart in book.chartsheets]
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            warnings.append(f'The sheet "{sheet.title}" is hidden, and was not read.')
            continue
        cells = _read_cells(sheet, budget, progress)
        warnings += [f'In the sheet "{sheet.title}", {warning}' for warning in cells.warnings()]
        own = list(sheet_blocks(cells.table(budget), cells.bold_rows))
        if not own and _has_drawing(sheet):
            warnings.append(f'The sheet "{sheet.title}" has only pictures or charts, which were not read.')
        is_named = not GENERIC_HEADING.fullmatch(sheet.title)
        if own and (is_named or len(book.worksheets) > 1):
            blocks.append(Block(type="heading", text=sheet.title, level=2))
        blocks += own
    # Otherwise the first sheet's name would be taken for the title of them all.
    return Document(name=name, title=name_words(name), blocks=blocks, warnings=warnings)


def _has_drawing(sheet: Any) -> bool:
    archive, links = sheet.parent._archive, get_rels_path(sheet._worksheet_path)
    return links in archive.namelist() and b"/drawing" in archive.read(links)


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's public read-only sheets tell neither merged cells, hidden columns nor formulas without a value."""

    uncalculated = 0

    def parse_cell(self, element: Any) -> Any:
        # openpyxl builds an object for every run of such a cell, at several times the cost of all the rest.
        if element.get("t") == "inlineStr" and (text := element.findtext(PLAIN_INLINE_TEXT)):
            del element[:]
            return {**super().parse_cell(element), "value": text}
        cell = super().parse_cell(element)
        is_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
        if cell["value"] is None and not is_empty_text and element.find(FORMULA_TAG) is not None:
            self.uncalculated += 1
            cell["value"] = UNCALCULATED
        return cell


@dataclass
class _Cells:
    """A sheet's text by row and column, both counted from 0."""

    text: dict[int, dict[int, str]] = field(default_factory=dict)
    merged: list[Span] = field(default_factory=list)
    bold_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: int = 0

    def warnings(self) -> Iterator[str]:
        if self.uncalculated:
            yield f"formulas with no saved result ({self.uncalculated:,}) were not read. Save it again in Excel."
        if any(not self.hidden_columns.isdisjoint(row) for row in self.text.values()):
            yield "hidden columns were not read."

    def table(self, budget: CellBudget) -> Table:
        height = max(self.text, default=-1) + 1
        used = {column for row in self.text.values() for column in row}
        # One empty column is kept of each gap, which is enough to part tables.
        columns = sorted((used | {column + 1 for column in used} - {max(used, default=0) + 1}) - self.hidden_columns)
        budget.spend(len(self.text) * len(columns) - sum(map(len, self.text.values())))
        empty = [""] * len(columns)
        rows = [
            [row.get(column, "") for column in columns] if (row := self.text.get(top)) else empty
            for top in range(height)
        ]
        spans = []
        for span in self.merged:
            covered = [at for at, column in enumerate(columns) if span.column <= column < span.column + span.columns]
            if covered and span.column in self.text.get(span.row, {}) and span.column not in self.hidden_columns:
                down = min(span.rows, height - span.row)
                spans.append(Span(row=span.row, column=covered[0], rows=down, columns=len(covered)))
        return Table.model_construct(rows=rows, spans=spans)


def _read_cells(sheet: Any, budget: CellBudget, progress: Progress) -> _Cells:
    book, cells = sheet.parent, _Cells()
    looks: dict[int, tuple[str, bool]] = {}
    with sheet._get_source() as source:
        parser = _Parser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, row in parser.parse():
            text, bold = {}, True
            for cell in row:
                if cell["value"] is None:
                    continue
                if (style := cell["style_id"]) not in looks:
                    styled = ReadOnlyCell(sheet, **cell)
                    looks[style] = (styled.number_format or "General", bool(styled.font and styled.font.b))
                if shown := displayed(cell["value"], looks[style][0]):
                    text[cell["column"] - 1], bold = shown, bold and looks[style][1]
            if text and number <= MAX_ROW:
                budget.spend(len(text))
                cells.text[number - 1] = text
                cells.bold_rows.update([number - 1] * bold)
            if number % ROWS_A_REPORT == 0:
                progress(number, max(sheet.max_row or 0, number))
    cells.uncalculated = parser.uncalculated
    for column in parser.column_dimensions.values():
        if column.get("hidden") in ("1", "true"):
            cells.hidden_columns.update(range(int(column["min"]) - 1, min(int(column["max"]), MAX_COLUMN)))
    for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
        size = area.size
        cells.merged.append(
            Span(row=area.min_row - 1, column=area.min_col - 1, rows=size["rows"], columns=size["columns"])
        )
    return cells
