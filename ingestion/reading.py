"""From a file's bytes to a Document, in this process. Untrusted files go through `ingestion.isolation`."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module

from ingestion.options import MEGABYTE, ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress
from ingestion.readers.sniffing import Format, sniff
from ingestion.structure.document import structure
from rag.documents import Document
from rag.errors import Refusal

PARSER_VERSION = 2
"""Raise it when a change to reading or chunking should make stored files be read again."""

Reader = Callable[[bytes, str, ReadingOptions, Progress], Document]

# By name, since each reader brings libraries that are slow to import.
READERS: dict[Format, tuple[str, str]] = {
    "pdf": ("pdf", "read_pdf"),
    "image": ("image", "read_image"),
    "docx": ("word", "read_word"),
    "pptx": ("slides", "read_slides"),
    "xlsx": ("workbook.xlsx", "read_workbook"),
    "doc": ("converted", "read_old_word"),
    "ppt": ("converted", "read_old_slides"),
    "xls": ("workbook.xls", "read_old_workbook"),
    "odt": ("odf.text", "read_opendocument"),
    "ods": ("odf.sheets", "read_open_sheets"),
    "rtf": ("rtf", "read_rtf"),
    "msg": ("mail", "read_outlook_mail"),
    "email": ("mail", "read_mail"),
    "html": ("html", "read_html"),
    "markdown": ("markdown", "read_markdown"),
    "csv": ("delimited", "read_delimited"),
    "text": ("text", "read_text"),
}


def read_document(data: bytes, name: str, options: ReadingOptions, progress: Progress | None = None) -> Document:
    """Raises Refusal, with the cause, for a file that cannot be used."""
    check_size(len(data), options)
    module, function = READERS[sniff(data, name, options)]
    reader: Reader = getattr(import_module(f"ingestion.readers.{module}"), function)
    raw = reader(data, name, options, progress or (lambda done, total: None))
    CellBudget(options).spend(sum(len(block.table.rows) * block.table.width for block in raw.blocks if block.table))
    document = structure(raw)
    if not document.blocks:
        raise Refusal(" ".join(["It is empty: no text was found in it.", *document.warnings]))
    return document


def check_size(size: int, options: ReadingOptions) -> None:
    if size == 0:
        raise Refusal("It is empty.")
    if size > options.max_bytes:
        raise Refusal(f"It is larger than {options.max_bytes / MEGABYTE:,.4g} MB, the limit (POLICYBOT_MAX_BYTES).")
