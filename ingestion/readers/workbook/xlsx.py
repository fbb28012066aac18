"""Excel workbooks (.xlsx)."""

from __future__ import annotations

import io
import re
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, INLINE_STRING, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import MAX_COLUMN, MAX_ROW

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress
from ingestion.readers.symbols import as_shown
from ingestion.readers.workbook.formulas import Calculator
from ingestion.readers.workbook.number_formats import displayed
from ingestion.readers.workbook.parts import Package, RichText, rich_text
from ingestion.readers.workbook.sheet import UNCALCULATED, Sheet, workbook_document
from ingestion.structure.status import status_of_line
from rag.documents import Document, Span

ROWS_A_REPORT = 5000
MAX_LINKED_CELLS = 100
PLAIN_INLINE_TEXT = f"{INLINE_STRING}/{{*}}t"
LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)


class _Look(NamedTuple):
    number_format: str
    bold: bool
    struck: bool
    font: str
    shade: str


def read_workbook(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader = _Reader(Package(book._archive), Calculator(data), CellBudget(options), progress)
    sheets = [
        reader.sheet(it) if it.sheet_state == "visible" else Sheet(it.title, hidden=True) for it in book.worksheets
    ]
    charts = [f'The sheet "{chart.title}" is a chart, and was not read.' for chart in book.chartsheets]
    return workbook_document(name, sheets, reader.budget, charts)


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's public read-only sheets tell neither merged cells, hidden lines nor formulas without a value."""

    rich_strings: dict[str, RichText]

    def parse_cell(self, element: Any) -> Any:
        kind = element.get("t")
        # openpyxl builds an object for every run of such a cell, at several times the cost of all the rest.
        if kind == "inlineStr" and (inline := element.find(INLINE_STRING)) is not None:
            text = element.findtext(PLAIN_INLINE_TEXT) or rich_text(inline)
            del element[:]
            return {**super().parse_cell(element), "value": text}
        cell = super().parse_cell(element)
        if kind == "s" and self.rich_strings:
            cell["value"] = self.rich_strings.get(element.findtext(VALUE_TAG), cell["value"])
        elif (formula := element.findtext(FORMULA_TAG)) is not None:
            cell["formula"] = formula
            if cell["value"] is None and not (kind == "str" and element.find(VALUE_TAG) is not None):
                cell["value"] = UNCALCULATED
                cell["is_unsaved"] = True
        return cell


class _Reader:
    def __init__(self, package: Package, calculator: Calculator, budget: CellBudget, progress: Progress) -> None:
        self._package, self._calculator, self.budget, self._progress = package, calculator, budget, progress
        self._rich_strings = package.rich_strings()
        self._looks: dict[int, _Look] = {}

    def sheet(self, source: Any) -> Sheet:
        book, sheet = source.parent, Sheet(source.title)
        with source._get_source() as stream:
            parser = _Parser(
                stream,
                source._shared_strings,
                data_only=True,
                epoch=book.epoch,
                date_formats=book._date_formats,
                timedelta_formats=book._timedelta_formats,
            )
            parser.rich_strings = self._rich_strings
            self._read_cells(parser, source, sheet)
        _read_layout(parser, sheet, self._package.has_filtered_table(source._worksheet_path))
        self._package.add_attachments(source._worksheet_path, sheet)
        links = self._package.links(source._worksheet_path)
        for link in parser.hyperlinks.hyperlink:
            left, top, right, bottom = range_boundaries(link.ref)
            if link.id in links and top and left and (bottom - top + 1) * (right - left + 1) <= MAX_LINKED_CELLS:
                for row, column in ((y, x) for y in range(top - 1, bottom) for x in range(left - 1, right)):
                    sheet.link(row, column, links[link.id] + (f"#{link.location}" if link.location else ""))
        return sheet

    def _read_cells(self, parser: _Parser, source: Any, sheet: Sheet) -> None:
        doubtful, has_results = [], False
        for number, row in parser.parse():
            if number > MAX_ROW:
                continue
            bold = True
            for cell in row:
                look = self._looks.get(cell["style_id"]) or self._look(source, cell)
                place, value = (number - 1, cell["column"] - 1), cell["value"]
                sheet.paint(*place, look.shade)
                if value is None:
                    continue
                _put(sheet, place, value, look)
                bold &= look.bold
                if "formula" in cell and not look.struck:
                    if value == 0 or "is_unsaved" in cell:
                        doubtful.append((place, look, "is_unsaved" in cell, cell["formula"]))
                    else:
                        has_results = True
                        _link_formula(sheet, place, cell["formula"])
            if text := sheet.text.get(number - 1):
                self.budget.spend(len(text))
                sheet.bold_rows.update([number - 1] * bold)
            if number % ROWS_A_REPORT == 0:
                self._progress(number, max(source.max_row or 0, number))
        # A program that writes a workbook cannot calculate it. It saves a 0 or nothing, and leaves the rest to Excel.
        is_stale = self._package.asks_for_calculation
        for place, look, is_unsaved, formula in doubtful:
            if is_unsaved or is_stale or not has_results:
                if (value := self._calculator.value(sheet.title, *place)) is not None:
                    sheet.text.get(place[0], {}).pop(place[1], None)
                    _put(sheet, place, value, look)
                    _link_formula(sheet, place, formula)
                elif is_unsaved or is_stale:
                    sheet.put(*place, UNCALCULATED)
                    sheet.uncalculated += 1

    def _look(self, source: Any, cell: dict[str, Any]) -> _Look:
        styled = ReadOnlyCell(source, cell["row"], cell["column"], None, style_id=cell["style_id"])
        font, fill = styled.font, styled.fill
        shade = self._package.shade(fill.fgColor) if getattr(fill, "patternType", None) else ""
        look = _Look(styled.number_format or "General", bool(font.b), bool(font.strike), font.name or "", shade)
        self._looks[cell["style_id"]] = look
        return look


def _put(sheet: Sheet, place: tuple[int, int], value: object, look: _Look) -> None:
    if isinstance(value, RichText):
        runs = [
            (run.text, run.font or look.font, look.struck if run.struck is None else run.struck) for run in value.runs
        ]
        shown = "".join(as_shown(text, font) for text, font, struck in runs if not struck).strip()
        sheet.put(*place, shown, struck=any(struck for _, _, struck in runs))
    else:
        sheet.put(
            *place, "" if look.struck else as_shown(displayed(value, look.number_format), look.font), struck=look.struck
        )


def _link_formula(sheet: Sheet, place: tuple[int, int], formula: str) -> None:
    if found := LINK_FORMULA.match(formula):
        sheet.link(*place, found[1])


def _read_layout(parser: _Parser, sheet: Sheet, is_filtered: bool) -> None:
    for column in parser.column_dimensions.values():
        if column.get("hidden") in ("1", "true"):
            sheet.hidden_columns.update(range(int(column["min"]) - 1, min(int(column["max"]), MAX_COLUMN)))
    filters = getattr(parser, "auto_filter", None)
    is_filtered |= bool(filters and filters.filterColumn)
    for number, row in parser.row_dimensions.items():
        if row.get("hidden") in ("1", "true") and row.get("outlineLevel", "0") == "0" and not is_filtered:
            sheet.hidden_rows.add(int(number) - 1)
    for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
        size = area.size
        sheet.merged.append(
            Span(row=area.min_row - 1, column=area.min_col - 1, rows=size["rows"], columns=size["columns"])
        )
    if margins := getattr(parser, "HeaderFooter", None):
        parts = [
            part.text or ""
            for it in (margins.oddHeader, margins.oddFooter)
            if it
            for part in (it.left, it.center, it.right)
        ]
        sheet.status = max(map(status_of_line, parts), default="")
