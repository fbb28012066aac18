"""The words that a PDF page holds as text."""

from __future__ import annotations

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterable
from ctypes import c_int, c_void_p
from dataclasses import dataclass, field
from itertools import pairwise, repeat

import numpy as np
import pypdfium2
from pypdfium2 import raw

from ingestion.readers.pdf.geometry import Style, Word, bounds
from ingestion.readers.pdf.pdfium import Floats, Frame, address, by_address
from ingestion.readers.symbols import symbol, symbol_font

# Distances are in ems.
ASCENT, DESCENT = 0.8, 0.2
TOUCHING = 0.13
TOUCHING_OVER_A_SPACE = 0.04
LETTER_SPACING = 0.1
OVERPRINT = 0.25
MAX_SLANT_DEGREES = 12
ORIENTATION_SAMPLES = 40
# Bitmap fonts state a size of about 1 point and scale their glyphs instead.
MIN_TYPE_SIZE = 2

BOLD_NAME = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx|[-.]bd?\b", re.IGNORECASE)
PLAIN_NAME = re.compile(rb"regular|roman|light|book|arial|calibri|helvetica|times", re.IGNORECASE)
ITALIC_NAME = re.compile(rb"ital|oblique", re.IGNORECASE)
BOLD_WEIGHT = 680
WHITE = 240
BLANKS = np.array([0, 9, 10, 13, 32, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000, 0xFEFF])
# PDFium marks a hyphen at a line's end with one of the first two.
SPELLINGS = str.maketrans(
    {"\x02": "-", "\ufffe": "-", "\xad": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st"}
    # The Symbol font's own codes.
    | {"\uf0b3": "≥", "\uf0a3": "≤", "\uf0b1": "±", "\uf0b4": "×", "\uf02d": "-", "\uf02a": "*", "\uf0b7": "•"}
)

_char_box = by_address(raw.FPDFText_GetLooseCharBox, c_int, c_void_p, c_int, c_void_p)
_char_origin = by_address(raw.FPDFText_GetCharOrigin, c_int, c_void_p, c_int, c_void_p, c_void_p)
_char_matrix = by_address(raw.FPDFText_GetMatrix, c_int, c_void_p, c_int, c_void_p)
_char_code = by_address(raw.FPDFText_GetUnicode, ctypes.c_uint, c_void_p, c_int)
_char_is_guessed = by_address(raw.FPDFText_IsGenerated, c_int, c_void_p, c_int)
_char_object = by_address(raw.FPDFText_GetTextObject, c_void_p, c_void_p, c_int)
_char_size = by_address(raw.FPDFText_GetFontSize, ctypes.c_double, c_void_p, c_int)
_object_font = by_address(raw.FPDFTextObj_GetFont, c_void_p, c_void_p)
_object_mode = by_address(raw.FPDFTextObj_GetTextRenderMode, c_int, c_void_p)
_object_colour = by_address(raw.FPDFPageObj_GetFillColor, c_int, *[c_void_p] * 5)


Piece = tuple[int, int, int, int, bool, list[float]]
"""A run's start and end in the text, its index and text object in PDFium, whether a space precedes it, and its box."""


@dataclass(frozen=True, slots=True)
class Ink:
    colour: tuple[int, ...]
    opacity: int
    invisible: bool

    @property
    def is_white(self) -> bool:
        return min(self.colour) > WHITE


@dataclass(slots=True)
class TextLayer:
    frame: Frame
    words: list[Word]
    inks: dict[int, Ink] = field(default_factory=dict)
    """By text object."""
    slanted: str = ""


@dataclass(slots=True)
class _Pen:
    """How one text object is drawn."""

    style: Style
    turns: int | None
    """None for slanted text, which is a watermark or a stamp."""
    ink: Ink
    font: str
    """Its name, if it is a font of symbols."""


class _Pens:
    """Looks up how a character is drawn, once for each text object and font."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self._objects: dict[int, _Pen] = {}
        self._pens: dict[tuple[object, ...], _Pen] = {}
        self._matrix = (ctypes.c_float * 6)()
        self._colour = (ctypes.c_uint * 4)()
        self._channels = [ctypes.addressof(self._colour) + 4 * channel for channel in range(4)]

    def at(self, index: int) -> _Pen:
        drawn = _char_object(self._handle, index)
        if (pen := self._objects.get(drawn)) is None:
            _char_matrix(self._handle, index, self._matrix)
            _object_colour(drawn, *self._channels)
            size, font, mode = _char_size(self._handle, index), _object_font(drawn), _object_mode(drawn)
            key = (size, font, mode, bytes(self._matrix)[:16], bytes(self._colour))
            if (pen := self._pens.get(key)) is None:
                pen = self._pens[key] = self._describe(size, font, mode)
            self._objects[drawn] = pen
        return pen

    def _describe(self, size: float, font_address: int | None, mode: int) -> _Pen:
        a, b, c, d = self._matrix[:4]
        degrees = math.degrees(math.atan2(b, a)) + (180 if size < 0 else 0)
        turns = round(degrees / 90)
        font, name = ctypes.cast(font_address or 0, raw.FPDF_FONT), ctypes.create_string_buffer(256)
        raw.FPDFFont_GetBaseFontName(font, name, len(name))
        heavy = not PLAIN_NAME.search(name.value) and raw.FPDFFont_GetWeight(font) >= BOLD_WEIGHT
        red, green, blue = (channel // 64 for channel in self._colour[:3])
        style = Style(
            size=round(abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1), 1),
            bold=heavy or bool(BOLD_NAME.search(name.value)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            italic=bool(ITALIC_NAME.search(name.value)),
            colour=red * 16 + green * 4 + blue,
        )
        upright = abs(degrees - turns * 90) <= MAX_SLANT_DEGREES
        is_filled = mode != raw.FPDF_TEXTRENDERMODE_STROKE
        invisible = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (is_filled and not self._colour[3])
        ink = Ink(tuple(self._colour[:3]), self._colour[3], invisible)
        return _Pen(style, turns % 4 if upright else None, ink, symbol_font(name.value.decode(errors="replace")))

    def inks(self) -> dict[int, Ink]:
        return {drawn: pen.ink for drawn, pen in self._objects.items()}


def read_text_layer(page: pypdfium2.PdfPage) -> TextLayer:
    text_page = page.get_textpage()
    try:
        handle = address(text_page.raw)
        codes = _codes(text_page, handle)
        inked = np.flatnonzero(~np.isin(codes, BLANKS))
        left, bottom, right, top = page.get_bbox()
        if not inked.size:
            return TextLayer(Frame(left, bottom, right, top, page.get_rotation() // 90), [])
        pens = _Pens(handle)
        sample = [pens.at(index) for index in inked[:: len(inked) // ORIENTATION_SAMPLES + 1].tolist()]
        frame = Frame(left, bottom, right, top, Counter(pen.turns or 0 for pen in sample).most_common(1)[0][0])
        words, slanted = _words(handle, codes, inked, pens, frame)
        return TextLayer(frame, words, pens.inks(), " ".join(slanted))
    finally:
        text_page.close()


def _codes(text_page: pypdfium2.PdfTextPage, handle: int) -> np.ndarray:
    count = max(text_page.count_chars(), 0)
    codes = np.zeros(2 * count + 1, np.uint16)
    written = raw.FPDFText_GetText(text_page.raw, 0, count, codes.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort)))
    if written == count + 1:
        return codes[:count].astype(np.uint32)
    # The bulk call leaves out characters that it cannot spell, which would shift every later box.
    return np.fromiter(map(_char_code, repeat(handle), range(count)), np.uint32, count)


def _char_boxes(handle: int, codes: np.ndarray, inked: np.ndarray, frame: Frame) -> Floats:
    """Asking for boxes is the main cost of a page, so letters inside a plain word share that of their neighbours."""
    small = (codes >= ord("a")) & (codes <= ord("z"))
    plain = small[:-1] & small[1:] & (codes[:-1] != codes[1:])
    asked = ~(np.append(False, plain) & np.append(plain, False))[inked]
    corners = np.zeros((np.count_nonzero(asked), 4), np.float32)
    start = corners.ctypes.data
    list(map(_char_box, repeat(handle), inked[asked].tolist(), range(start, start + corners.nbytes, 16)))
    known, before = frame.boxes(corners.astype(np.float64)), np.cumsum(asked) - 1
    first, second = known[before], known[before + ~asked]
    return np.hstack([np.minimum(first[:, :2], second[:, :2]), np.maximum(first[:, 2:], second[:, 2:])])


def _baseline(handle: int, index: int, frame: Frame) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    _char_origin(handle, index, ctypes.addressof(x), ctypes.addressof(y))
    return frame.points(x.value, y.value)[1]


def _words(
    handle: int, codes: np.ndarray, inked: np.ndarray, pens: _Pens, frame: Frame
) -> tuple[list[Word], list[str]]:
    """The upright words, and the slanted ones."""
    slanted: list[str] = []
    text, pieces = _pieces(handle, codes, inked, frame)
    words: list[Word] = []
    pen: _Pen | None = None
    last_object, last_bottom, ascent, descent, reach = None, math.nan, 0.0, 0.0, -math.inf
    for start, end, index, drawn, spaced, (left, top, right, bottom) in pieces:
        if pen is None or drawn != last_object or bottom != last_bottom:
            before, pen, last_object, last_bottom = pen, pens.at(index), drawn, bottom
            if before and before is not pen and _may_show(before.ink) != _may_show(pen.ink):
                reach = -math.inf
            baseline = _baseline(handle, index, frame)
            turned = pen.turns != frame.turns
            style = pen.style
            if style.size < MIN_TYPE_SIZE:
                style = Style(max(round(right - left if turned else bottom - top), 1), style.bold)
            ascent, descent = baseline - ASCENT * style.size, baseline + DESCENT * style.size
        letters = text[start:end]
        if pen.turns is None:
            slanted.append(letters if spaced or not slanted else slanted.pop() + letters)
            continue
        if pen.font or not (letters.isascii() and letters.isprintable()):
            letters = _spell(letters, pen.font)
        top, bottom = (top, bottom) if turned else (ascent, descent)
        word = Word(left, top, right, bottom, letters, style, turned, len(words), drawn)
        if spaced and left < reach - (TOUCHING - LETTER_SPACING) * style.size:
            spaced = turned or not _is_letter_spacing(handle, index)
        if not ((left < reach or (turned and words)) and _absorb(words[-1], word, spaced)):
            words.append(word)
        reach = right + TOUCHING * style.size
    return words, slanted


def _is_letter_spacing(handle: int, index: int) -> bool:
    """Whether PDFium guessed the space before a letter, at a gap much like the one between the letters before."""
    if index < 4 or not _char_is_guessed(handle, index - 1):
        return False
    earlier = index - (4 if _char_is_guessed(handle, index - 3) else 3)
    boxes = [raw.FS_RECTF() for _ in range(3)]
    for at, box in zip((earlier, index - 2, index), boxes, strict=True):
        _char_box(handle, at, ctypes.addressof(box))
    inner, gap = (after.left - before.right for before, after in pairwise(boxes))
    return bool(0 < gap < 2 * inner < 4 * gap)


def _may_show(ink: Ink) -> bool:
    """A word is seen or unseen as a whole, so it is never made of both kinds of ink."""
    return not (ink.invisible or ink.is_white)


def _pieces(handle: int, codes: np.ndarray, inked: np.ndarray, frame: Frame) -> tuple[str, Iterable[Piece]]:
    """The page's characters without spaces, and the unbroken runs among them."""
    boxes = _char_boxes(handle, codes, inked, frame)
    spaced = np.diff(inked, prepend=-2) > 1
    if (doubled := _overprinted(codes[inked], boxes)).size:
        inked, boxes, spaced = (np.delete(values, doubled, axis=0) for values in (inked, boxes, spaced))
    starts = np.flatnonzero(spaced | _jumps(boxes))
    ends = np.append(starts[1:], len(inked))
    extents = np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
    on_page = (extents[:, 2:] >= 0).all(axis=1) & (extents[:, :2] <= frame.size).all(axis=1)
    shown = on_page & ~_copies(np.add.reduceat(codes[inked], starts), extents)
    starts, ends, extents = starts[shown], ends[shown], extents[shown]
    indexes = inked[starts].tolist()
    objects = map(_char_object, repeat(handle), indexes)
    text = np.minimum(codes[inked], 0x10FFFF).astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    columns = starts.tolist(), ends.tolist(), indexes, objects, spaced[starts].tolist(), extents.tolist()
    return text, zip(*columns, strict=True)


def _spell(text: str, font: str) -> str:
    if font and len(text) == 1:
        return symbol(text, font) or "\ufffd"
    text = text.translate(SPELLINGS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return re.sub("[\x00-\x1f\U000f0000-\U000fffff]", "\ufffd", text)


def _overprinted(codes: np.ndarray, boxes: Floats) -> np.ndarray:
    """Where a character is struck again just beside itself to look bold. A ligature's letters share one box exactly."""
    again = np.flatnonzero(codes[1:] == codes[:-1]) + 1
    shift = np.abs(boxes[again] - boxes[again - 1]).max(axis=1)
    narrow = (boxes[again, 2:] - boxes[again, :2]).min(axis=1)
    doubled: np.ndarray = again[(shift > 0) & (shift < OVERPRINT * narrow)]
    return doubled


def _jumps(boxes: Floats) -> np.ndarray:
    """Characters that do not carry straight on from the one before."""
    before, after = boxes[:-1], boxes[1:]
    height = before[:, 3] - before[:, 1]
    apart = (after[:, 0] - before[:, 2] > TOUCHING * height / 1.2) | (after[:, 2] < before[:, 0] - height / 2)
    return np.append(True, apart | (np.abs(after[:, 3] - before[:, 3]) > 0.15 * height))


def _absorb(word: Word, piece: Word, spaced: bool) -> bool:
    """Add a piece to the word before it, if it belongs there."""
    size = max(word.style.size, piece.style.size)
    if word.turned or piece.turned:
        if word.turned != piece.turned or min(word.shared_width(piece), word.shared_height(piece)) < -size:
            return False
        word.text += " " * spaced + piece.text
        word.left, word.top, word.right, word.bottom = bounds([word, piece])
        return True
    gap = piece.left - word.right
    if not -0.3 * size < gap < (TOUCHING_OVER_A_SPACE if spaced else TOUCHING) * size:
        return False
    if abs(word.bottom - piece.bottom) > 0.6 * size:
        return False
    raised = piece.style.size < 0.85 * size and word.bottom - piece.bottom > 0.2 * size
    stem = word.text.rstrip(".,%)")
    if raised and piece.text[0].isdigit() and (stem[-1:].isdigit() or (len(stem) > 2 and stem[-3:].isalpha())):
        word.text += f" [{piece.text}]"  # A footnote's number must not become part of the figure or the word.
    elif word.style.size < 0.85 * size and piece.bottom - word.bottom > 0.2 * size:
        return False
    else:
        word.text += piece.text
    word.right = max(word.right, piece.right)
    return True


def _copies(checksums: np.ndarray, extents: Floats) -> np.ndarray:
    """Words printed a second time in the same place, as a shadow or to look bold."""
    order = np.lexsort((extents[:, 0] + math.pi * extents[:, 1], checksums))
    near = OVERPRINT * (extents[order[1:], 2:] - extents[order[1:], :2]).min(axis=1)
    same = (np.diff(checksums[order]) == 0) & (np.abs(np.diff(extents[order], axis=0)).max(axis=1) < near)
    copies = np.zeros(len(order), bool)
    copies[np.maximum(order[:-1], order[1:])[same]] = True
    return copies
