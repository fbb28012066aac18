"""Reading a PDF page by page."""

from __future__ import annotations

from collections.abc import Callable

from ingestion.options import ReadingOptions
from ingestion.readers.pdf.assembly import assemble
from ingestion.readers.pdf.drawings import add_drawings
from ingestion.readers.pdf.geometry import Page
from ingestion.readers.pdf.layout import lay_out
from ingestion.readers.pdf.pdfium import open_pdf
from ingestion.readers.pdf.text_layer import read_text_layer
from rag.documents import Document


def read_pdf(data: bytes, name: str, options: ReadingOptions, progress: Callable[[int, int], None]) -> Document:
    with open_pdf(data) as pdf:
        sheets = []
        for index in range(len(pdf)):
            source = pdf[index]
            layer = read_text_layer(source)
            page = Page(index + 1, *layer.frame.size, layer.words)
            add_drawings(page, source, layer.frame)
            sheets.append(lay_out(page))
            source.close()
            progress(index + 1, len(pdf))
    return Document(name=name, blocks=assemble(sheets), pages=len(sheets))
