"""Check boxes, drawn bullets, and field values that have no picture: each becomes a word."""

from __future__ import annotations

from ingestion.readers.pdf.annotations import Overlay, placed
from ingestion.readers.pdf.drawings import Sketch
from ingestion.readers.pdf.geometry import Box, Page, Style, Word
from ingestion.readers.pdf.pdfium import Frame
from ingestion.structure.ticks import TICKED, UNTICKED

MAX_SQUARES = 400
BULLET_GAP = 1.6
SLACK_POINTS = 3.0
LETTER_WIDTH = 0.5
USUAL_STYLE = Style(10)
BOXES = "☐☑☒□❑"
TICKS = frozenset("✓✔✗✘Xx")


def add_fields(page: Page, overlay: Overlay, sketch: Sketch, frame: Frame) -> None:
    boxes = [(placed(corners, frame), is_on) for corners, is_on in overlay.boxes]
    for box, is_on in boxes or _drawn_boxes(page, sketch, frame):
        # The tick itself may be a letter of a symbol font, and the box may be printed under its field.
        page.words = [word for word in page.words if len(word.text) > 1 or not _is_in(word, box)]
        for word in page.words:
            if (
                word.text[0] in BOXES
                and word.text[1:]
                and box.shared_height(word) > box.height / 2
                and word.left < box.x < word.left + word.height
            ):
                word.text, word.left = word.text[1:], min(box.right + SLACK_POINTS, word.right)
        page.across = [it for it in page.across if not box.covers(Box(it.start, it.at, it.end, it.at), SLACK_POINTS)]
        page.down = [it for it in page.down if not box.covers(Box(it.at, it.start, it.at, it.end), SLACK_POINTS)]
        page.curves = [curve for curve in page.curves if not box.covers(curve, SLACK_POINTS)]
        _add_word(page, box, TICKED if is_on else UNTICKED)
    for dot in (placed(corners, frame) for corners in sketch.dots[:MAX_SQUARES]):
        if _is_bullet(dot, page):
            _add_word(page, dot, "•")
    for corners, value in overlay.values:
        box = placed(corners, frame)
        if not any(map(box.holds, page.words)):
            box.right = min(box.right, box.left + LETTER_WIDTH * USUAL_STYLE.size * len(value))
            _add_word(page, box, value)


def _is_bullet(dot: Box, page: Page) -> bool:
    """A browser draws its bullets. One stands just before a line's first word."""
    level = [word for word in page.words if word.top < dot.y < word.bottom]
    near = [word for word in level if word.shared_width(dot) > -BULLET_GAP * word.height]
    return bool(near) and all(word.left > dot.right for word in near)


def _is_in(letter: Word, box: Box) -> bool:
    return box.holds(letter) or (letter.text in BOXES and min(box.shared_width(letter), box.shared_height(letter)) > 1)


def _drawn_boxes(page: Page, sketch: Sketch, frame: Frame) -> list[tuple[Box, bool]]:
    """Small squares are check boxes if one of them is ticked. Otherwise they may be bullets, or a chart's key."""
    boxes = []
    if 0 < len(sketch.squares) <= MAX_SQUARES:
        marks = [*(word for word in page.words if word.text in TICKS), *page.curves[: MAX_SQUARES * 2]]
        for box in (placed(corners, frame) for corners in dict.fromkeys(sketch.squares)):
            boxes.append((box, any(box.holds(mark) and mark.width < 2 * box.width for mark in marks)))
    return boxes if any(is_on for _, is_on in boxes) else []


def _add_word(page: Page, box: Box, text: str) -> None:
    """On the line of the nearest word, in its type, and in its place in the order of writing."""
    level = [word for word in page.words if word.shared_height(box) > min(word.height, box.height) / 3]
    near = max(level, key=box.shared_width, default=None)
    if near is None:
        size, order = USUAL_STYLE.size, max((word.order for word in page.words if word.y < box.y), default=0)
        page.words.append(Word(box.left, box.y - size / 2, box.right, box.y + size / 2, text, USUAL_STYLE, order=order))
    else:
        page.words.append(Word(box.left, near.top, box.right, near.bottom, text, near.style, order=near.order))
