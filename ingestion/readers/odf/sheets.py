"""OpenDocument spreadsheets (.ods). They keep each cell's text as it is displayed."""

from __future__ import annotations

from datetime import date
from typing import Any

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress, text_block
from ingestion.readers.colours import shade
from ingestion.readers.odf.file import MAX_REPEATS, OpenDocument, attributes, count, tag
from ingestion.readers.workbook.number_formats import displayed
from ingestion.readers.workbook.sheet import Sheet, workbook_document
from rag.documents import Document, Span

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384


def read_open_sheets(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    file, budget = OpenDocument(data), CellBudget(options)
    sheets = []
    for table in file.content.iterfind("{*}body/*/{*}table"):
        sheet = Sheet(attributes(table).get("name", ""), hidden=file.look_of(table).get("display") == "false")
        if not sheet.hidden:
            _read_sheet(file, table, sheet, budget)
        sheets.append(sheet)
    return workbook_document(name, sheets, budget)


def _read_sheet(file: OpenDocument, table: Any, sheet: Sheet, budget: CellBudget) -> None:
    styles: list[str] = []
    for column in table.iter("{*}table-column"):
        own, repeats = attributes(column), min(count(column, "number-columns-repeated"), MAX_COLUMNS - len(styles))
        if own.get("visibility") == "collapse":
            sheet.hidden_columns.update(range(len(styles), len(styles) + repeats))
        styles += [own.get("default-cell-style-name", "")] * repeats
    top = 0
    for row in table.iter("{*}table-row"):
        repeats = min(count(row, "number-rows-repeated"), MAX_ROWS - top)
        if repeats:
            _read_row(file, row, top, styles, sheet)
        if text := sheet.text.get(top):
            budget.spend(len(text) * repeats)
            sheet.text.update(dict.fromkeys(range(top, top + repeats), text))
            if attributes(row).get("visibility") == "collapse" and tag(row.getparent()) != "table-row-group":
                sheet.hidden_rows.update(range(top, top + repeats))
        top += repeats
    for box in table.iter("{*}text-box", "{*}custom-shape"):
        sheet.boxes += [text_block(file.text(line, {})[0]) for line in box.iter("{*}p")]


def _read_row(file: OpenDocument, row: Any, top: int, styles: list[str], sheet: Sheet) -> None:
    left, bold = 0, True
    for cell in row:
        own, repeats = attributes(cell), count(cell, "number-columns-repeated")
        look = file.look(own.get("style-name") or "".join(styles[left : left + 1]))
        file.has_struck_text = False
        lines = [file.text(line, look) for line in cell.iterchildren("{*}p")]
        text = " ".join(line for line, _ in lines).strip()
        bold &= all(is_bold for _, is_bold in lines)
        for column in (
            range(left, min(left + min(repeats, MAX_REPEATS), MAX_COLUMNS)) if tag(cell) == "table-cell" else ()
        ):
            sheet.put(top, column, _with_month_named(text, own.get("date-value", "")), struck=file.has_struck_text)
            sheet.paint(top, column, shade(look.get("background-color")))
        if note := " ".join(file.text(line, {})[0] for line in cell.iterfind("{*}annotation/{*}p")):
            sheet.notes[top, left] = note
        down, across = count(cell, "number-rows-spanned"), count(cell, "number-columns-spanned")
        if down * across > 1:
            sheet.merged.append(Span(row=top, column=left, rows=down, columns=across))
        left += repeats
    sheet.bold_rows.update([top] * bold)


def _with_month_named(text: str, value: str) -> str:
    """The file knows which number is the month, and a reader of 02/04/26 would not."""
    if not value or ":" in text or sum(map(text.count, "/.-")) != 2 or any(map(str.isalpha, text)):
        return text
    try:
        return displayed(date.fromisoformat(value[:10]), "d mmmm yyyy")
    except ValueError:
        return text
