"""Where a PDF page's words come from: its own text, or OCR of its picture."""

from __future__ import annotations

import re
from enum import Enum, auto

import pypdfium2

from ingestion.readers.pdf.annotations import open_with_overlay, placed
from ingestion.readers.pdf.drawings import add_drawings
from ingestion.readers.pdf.fields import add_fields
from ingestion.readers.pdf.geometry import Box, Page, Word
from ingestion.readers.pdf.pdfium import Frame
from ingestion.readers.pdf.redlines import struck_words
from ingestion.readers.pdf.text_layer import read_text_layer
from ingestion.readers.pdf.unseen import unseen_words, watermark_words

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


def load_page(pdf: pypdfium2.PdfDocument, number: int) -> tuple[pypdfium2.PdfPage, Page, Frame, Source]:
    """The open page, and what a person sees on it."""
    source, overlay = open_with_overlay(pdf, number)
    layer = read_text_layer(source)
    frame = layer.frame
    page = Page(number, *frame.size, layer.words)
    sketch = add_drawings(page, source, frame)
    page.links = [(placed(corners, frame), address) for corners, address in overlay.links]
    watermark = watermark_words(page, layer)
    page.stamp = " ".join([layer.slanted, *overlay.stamps, *(word.text for word in watermark)])
    _take_off(page, watermark)
    pictured = sum(picture.area for picture in page.pictures) > FULL_PAGE_SHARE * page.width * page.height
    unseen = unseen_words(page, layer, sketch, source)
    # A scanner lays its reading over the picture in no ink, or else under the picture.
    hidden = 2 * (len(unseen) + sum(layer.inks[word.drawn].invisible for word in page.words)) > len(page.words)
    if not (pictured and hidden):
        _take_off(page, unseen, "unseen")
    kind = _source(page, pictured, hidden)
    if kind is Source.TEXT:
        _take_off(page, struck_words(page, [placed(corners, frame) for corners in overlay.struck]), "struck")
        add_fields(page, overlay, sketch, frame)
    return source, page, frame, kind


def _take_off(page: Page, words: list[Word], kind: str = "") -> None:
    if words:
        gone = set(map(id, words))
        page.words = [word for word in page.words if id(word) not in gone]
        if kind and any(any(map(str.isalnum, word.text)) for word in words):
            page.left_out.add(kind)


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
