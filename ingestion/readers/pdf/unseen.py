"""Text that a page holds but does not show, and watermarks, which it shows but does not say."""

from __future__ import annotations

from ctypes import c_int, c_void_p
from statistics import median

import numpy as np
import pypdfium2
from pypdfium2 import raw

from ingestion.readers.pdf.drawings import Sketch
from ingestion.readers.pdf.geometry import Page, Word
from ingestion.readers.pdf.pdfium import by_address, render
from ingestion.readers.pdf.text_layer import TextLayer
from ingestion.structure.status import is_stamp_word

# Colours and opacity run from 0 to 255.
SAME_COLOUR = 14
FAINT = 150
MAX_PAINTS = 1500
PICTURE_PIXELS = 900
WATERMARK_SIZE, FAINT_WATERMARK_SIZE = 3.0, 1.8
"""Times the size of the page's text."""

_set_active = by_address(raw.FPDFPageObj_SetIsActive, c_int, c_void_p, c_int)


def unseen_words(page: Page, layer: TextLayer, sketch: Sketch, source: pypdfium2.PdfPage) -> list[Word]:
    """Invisible words count only where no picture or outline is there to show them."""
    shapes = [*page.pictures, *page.curves]
    invisible = [word for word in page.words if layer.inks[word.drawn].invisible]
    if page.pictures and 2 * len(invisible) > len(page.words):
        return []
    unseen = [
        word
        for word in invisible
        if not any(shape.shared_height(word) > 0 < shape.shared_width(word) for shape in shapes[:MAX_PAINTS])
    ]
    words = [word for word in page.words if not layer.inks[word.drawn].invisible] if invisible else page.words
    suspects = _suspects(words, layer, sketch)
    return unseen + (_leave_no_mark(suspects, words, layer, source) if suspects else [])


def _suspects(words: list[Word], layer: TextLayer, sketch: Sketch) -> list[Word]:
    """Words that something is painted over, or that have the colour of what lies behind them."""
    pale = {drawn for drawn, ink in layer.inks.items() if ink.is_white}
    if not sketch.paints or not words:
        return [word for word in words if word.drawn in pale]
    paints = sketch.paints[-MAX_PAINTS:]
    left, top, right, bottom = layer.frame.boxes(np.array([paint.corners for paint in paints])).T
    x, y, depth = np.array([(word.x, word.y, sketch.depths.get(word.drawn, 0)) for word in words]).T[:, :, None]
    inside = (left < x) & (x < right) & (top < y) & (y < bottom)
    later = np.array([paint.depth for paint in paints]) > depth
    covered, behind = (inside & later).any(axis=1).tolist(), inside & ~later
    nearest = np.where(behind.any(axis=1), len(paints) - 1 - behind[:, ::-1].argmax(axis=1), -1).tolist()

    def blends_in(word: Word, index: int) -> bool:
        if index < 0:
            return word.drawn in pale
        colour, own = paints[index].colour, layer.inks[word.drawn].colour
        return colour is not None and all(abs(a - b) < SAME_COLOUR for a, b in zip(colour, own, strict=True))

    return [
        word for word, hidden, index in zip(words, covered, nearest, strict=True) if hidden or blends_in(word, index)
    ]


def _leave_no_mark(words: list[Word], inked: list[Word], layer: TextLayer, source: pypdfium2.PdfPage) -> list[Word]:
    """Shapes may be clipped, patterned or see-through, so the page is drawn with the words and without them."""
    objects = {word.drawn for word in words}
    before = np.asarray(render(source, layer.frame, PICTURE_PIXELS), np.int16)
    try:
        for drawn in objects:
            _set_active(drawn, False)
        change = np.abs(np.asarray(render(source, layer.frame, PICTURE_PIXELS), np.int16) - before)
    finally:
        for drawn in objects:
            _set_active(drawn, True)
    scale = PICTURE_PIXELS / max(layer.frame.size)

    def patch(picture: np.ndarray, word: Word) -> np.ndarray:
        # A cover often leaves the edges of the letters showing. A comma or a dash may lie outside the middle.
        across, down = (word.width / 8, word.height / 4) if any(map(str.isalnum, word.text)) else (0, 0)
        top, bottom = (max(round(edge * scale), 0) for edge in (word.top + down, word.bottom - down))
        left, right = (max(round(edge * scale), 0) for edge in (word.left + across, word.right - across))
        return picture[top : bottom + 1, left : right + 1].reshape(-1, 3)

    idle = [word for word in words if (own := patch(change, word)).size and own.max() <= SAME_COLOUR]
    gone = set(map(id, idle))
    shown = [word for word in inked if id(word) not in gone]
    # What shows in its place may be the same word again, or a picture of it, which the text must then stand for.
    return [
        word
        for word in idle
        if np.ptp(patch(before, word), axis=0).max() <= 2 * SAME_COLOUR
        or any(other.shared_height(word) > word.height / 2 and other.shared_width(word) > 1 for other in shown)
    ]


def watermark_words(page: Page, layer: TextLayer) -> list[Word]:
    """Upright watermarks: far larger than the text and lying across it, or a pale stamp such as DRAFT."""
    sizes = [word.style.size for word in page.words]
    usual = median(sizes) if sizes else 0
    styles = set()
    for word in page.words:
        if word.style.size < FAINT_WATERMARK_SIZE * usual:
            continue
        ink = layer.inks[word.drawn]
        faint = ink.opacity < FAINT or FAINT < min(ink.colour) < 255 - SAME_COLOUR
        if word.style in styles or not (faint or word.style.size >= WATERMARK_SIZE * usual):
            continue
        crossed = sum(
            other.style.size < word.style.size / FAINT_WATERMARK_SIZE
            and word.holds(other)
            and other.y < word.bottom - word.height / 5
            for other in page.words
        )
        if (faint and is_stamp_word(word.text)) or crossed >= (1 if faint else 3):
            styles.add(word.style)
    return [word for word in page.words if word.style in styles] if styles else []
