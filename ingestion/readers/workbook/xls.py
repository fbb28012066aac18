"""Excel's workbooks from before 2007 (.xls)."""

from __future__ import annotations

import io
from itertools import pairwise
from typing import Any

import xlrd

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress
from ingestion.readers.colours import shade
from ingestion.readers.symbols import as_shown
from ingestion.readers.workbook.number_formats import displayed
from ingestion.readers.workbook.sheet import Sheet, workbook_document
from rag.documents import Document, Span
from rag.errors import Refusal


def read_old_workbook(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Refusal("It is password-protected. Upload a copy saved without the password.") from None
        raise
    budget = CellBudget(options)
    sheets = [Sheet(it.name, hidden=True) if it.visibility else _sheet(it, budget) for it in book.sheets()]
    return workbook_document(name, sheets, budget)


def _sheet(source: Any, budget: CellBudget) -> Sheet:
    book, sheet = source.book, Sheet(source.name)
    for top in range(source.nrows):
        bold = True
        for left, cell in enumerate(source.row(top)):
            if cell.ctype == xlrd.XL_CELL_EMPTY:
                continue
            look = book.xf_list[cell.xf_index]
            fill = book.colour_map.get(look.background.pattern_colour_index) if look.background.fill_pattern else None
            sheet.paint(top, left, shade(bytes(fill or ()).hex()))
            text = _displayed(cell, book.format_map[look.format_key].format_str, book.datemode)
            starts = [(0, look.font_index), *source.rich_text_runlist_map.get((top, left), []), (len(text), 0)]
            runs = [(text[start:end], book.font_list[font]) for (start, font), (end, _) in pairwise(starts)]
            shown = "".join(as_shown(part, font.name) for part, font in runs if not font.struck_out).strip()
            sheet.put(top, left, shown, struck=any(part and font.struck_out for part, font in runs))
            bold &= not text or bool(book.font_list[look.font_index].bold)
        budget.spend(len(sheet.text.get(top, ())))
        sheet.bold_rows.update([top] * bold)
    is_filtered = any(name.name == "_FilterDatabase" and name.scope == source.number for name in book.name_obj_list)
    sheet.hidden_rows = {
        top for top, row in source.rowinfo_map.items() if row.hidden and not (row.outline_level or is_filtered)
    }
    sheet.hidden_columns = {left for left, column in source.colinfo_map.items() if column.hidden}
    sheet.merged = [
        Span(row=top, column=left, rows=bottom - top, columns=right - left)
        for top, bottom, left, right in source.merged_cells
    ]
    sheet.notes = {place: note.text.removeprefix(f"{note.author}:") for place, note in source.cell_note_map.items()}
    for link in source.hyperlink_list:
        sheet.link(link.frowx, link.fcolx, link.url_or_path if link.type == "url" else "")
    return sheet


def _displayed(cell: Any, number_format: str, epoch: int) -> str:
    if cell.ctype == xlrd.XL_CELL_DATE:
        return displayed(xlrd.xldate_as_datetime(cell.value, epoch), number_format)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return displayed(bool(cell.value), number_format)
    return cell.value if isinstance(cell.value, str) else displayed(cell.value, number_format)
