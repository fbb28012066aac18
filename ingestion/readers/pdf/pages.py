"""Where a PDF page's words come from: its own text, or OCR of its picture."""

from __future__ import annotations

import re
from enum import Enum, auto

import pypdfium2

from ingestion.readers.pdf.drawings import add_drawings
from ingestion.readers.pdf.geometry import Box, Page
from ingestion.readers.pdf.pdfium import Frame
from ingestion.readers.pdf.text_layer import read_text_layer

FULL_PAGE_SHARE = 0.6
LARGE_PICTURE_SHARE = 0.08
STAMP_WORDS = 25
OUTLINED_LETTERS = 50
MAX_GARBLED_SHARE = 0.25
SAMPLED_WORDS = 80
SELDOM_IN_TEXT = re.compile(r"""[!"#&'+;<=>?@\\^`{|}~]""")
UNREADABLE = re.compile("[\ufffd\x80-\x9f\ue000-\uf8ff]")


class Source(Enum):
    TEXT = auto()
    PICTURE = auto()
    """A scan, letters drawn as shapes, or a font whose codes spell nothing."""
    SEARCHABLE_SCAN = auto()
    """A scan with a scanner's own reading hidden in it."""


def load_page(source: pypdfium2.PdfPage, number: int) -> tuple[Page, Frame, Source]:
    layer = read_text_layer(source)
    page = Page(number, *layer.frame.size, layer.words)
    add_drawings(page, source, layer.frame)
    pictured = sum(picture.area for picture in page.pictures) > FULL_PAGE_SHARE * page.width * page.height
    return page, layer.frame, _source(page, pictured, layer.hidden)


def _source(page: Page, pictured: bool, hidden: bool) -> Source:
    if len(page.words) < STAMP_WORDS and (pictured or len(page.curves) > OUTLINED_LETTERS):
        return Source.PICTURE
    if (not page.words and (page.pictures or page.curves)) or _is_garbled(page):
        return Source.PICTURE
    return Source.SEARCHABLE_SCAN if pictured and hidden else Source.TEXT


def large_pictures(page: Page) -> list[Box]:
    """Pictures big enough to hold a table, with no text of the page's own over them."""
    area = page.width * page.height
    return [
        picture
        for picture in page.pictures
        if picture.area > LARGE_PICTURE_SHARE * area and sum(map(picture.holds, page.words)) < 3
    ]


def _is_garbled(page: Page) -> bool:
    """Whether the font's codes spell nothing, judging by a sample."""
    text = "".join([word.text for word in page.words[:: len(page.words) // SAMPLED_WORDS + 1] if len(word.text) > 1])
    if len(text) < 20:
        return False
    if text.isascii():
        return len(SELDOM_IN_TEXT.findall(text)) > MAX_GARBLED_SHARE * len(text)
    return len(UNREADABLE.findall(text)) > MAX_GARBLED_SHARE * len(text)
