"""Lines gathered into paragraphs, across columns and pages."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ingestion.readers.pdf.grid import Grid
from ingestion.readers.pdf.layout import TextLine
from ingestion.readers.pdf.lines import BULLET, UNFINISHED, WRAP

# Distances are in ems.
DEFAULT_PITCH = 1.35
MAX_PITCH = 2.4
PARAGRAPH_SPACING = 0.22
RAGGED = 1.5
MIN_PITCH = 0.8
MIN_WRAPPED_WIDTH = 12
SPACE = 0.4
INDENT = 0.7
SAME_SIZE = 0.08
SAME_SIZE_BY_OCR = 0.25
# These are shares of the column.
SHORT_LINE = 0.3
HALF_LINE = 0.5
LONG_LINE = 0.6

DISPLAY_POINTS = 18
MIN_PROSE_LETTERS = 30
FOOTNOTE_SIZE, MAX_FOOTNOTES = 0.92, 10
NEARLY_FULL = 0.8
NEARBY_LINES = 4
SENTENCE_END = re.compile(r"[.!?:;][\"”’')\]]*$")


@dataclass(slots=True)
class Paragraph:
    lines: list[TextLine]
    text: str
    """With WRAP where a line ran on, and a newline where it was broken on purpose."""
    level: int = 0
    """Above 0 for a heading."""

    @property
    def first(self) -> TextLine:
        return self.lines[0]


def gather(items: Sequence[TextLine | Grid]) -> list[Paragraph | Grid]:
    pitches = _usual_pitches(items)
    gathered: list[Paragraph | Grid] = []
    for index, item in enumerate(items):
        if isinstance(item, Grid):
            gathered.append(item)
        elif (last := _open_paragraph(gathered, item)) and (
            joint := _joint(last, item, pitches, items[max(index - NEARBY_LINES, 0) : index + NEARBY_LINES])
        ):
            last.lines.append(item)
            last.text += joint + item.text
        else:
            gathered.append(Paragraph([item], item.text))
    return gathered


def _open_paragraph(gathered: list[Paragraph | Grid], line: TextLine) -> Paragraph | None:
    """The paragraph that a line might carry on. At the top of a column, that is the one before any footnotes."""
    for item in reversed(gathered[-MAX_FOOTNOTES:]):
        if isinstance(item, Grid) or line.turned:
            break
        last = item.lines[-1]
        is_footnote = last.style.size <= FOOTNOTE_SIZE * line.style.size and not line.style.bold
        if not last.turned and (last.column is line.column or not is_footnote):
            return item
    return None


def _usual_pitches(items: Sequence[TextLine | Grid]) -> dict[int, float]:
    """The distance between the lines of a sentence, in ems, for each size of type."""
    seen: dict[int, Counter[float]] = defaultdict(Counter)
    for above, line in pairwise(items):
        if isinstance(above, TextLine) and isinstance(line, TextLine) and line.text[0].islower() and not line.marker:
            pitch = (line.bottom - above.bottom) / line.style.size
            if MIN_PITCH < pitch < MAX_PITCH:
                seen[round(line.style.size)][round(pitch, 1)] += 1
    return {size: pitches.most_common(1)[0][0] for size, pitches in seen.items()}


def _joint(paragraph: Paragraph, line: TextLine, pitches: dict[int, float], nearby: Sequence[TextLine | Grid]) -> str:
    """What joins a line to the paragraph before it; nothing if it starts another."""
    above, size = paragraph.lines[-1], line.style.size
    if abs(above.style.size - size) > (SAME_SIZE_BY_OCR if line.ocr else SAME_SIZE) * size or above.in_contents:
        return ""
    finished, full = bool(SENTENCE_END.search(above.text[-5:])), _is_full(above, line)
    full = full or _fills_its_measure(above, line, nearby)
    mid_sentence = not finished and not line.marker and (line.text[0].islower() or _breaks_off(above))
    if line.marker and not (full and not finished and _only_looks_like_an_item(paragraph, line)):
        return ""
    restyled = above.style.bold != line.style.bold or above.style.colour != line.style.colour
    if restyled and above.uniform and not mid_sentence and (not full or (finished and line.uniform)):
        return ""
    if line.page != above.page or line.column is not above.column:
        return (
            WRAP
            if mid_sentence or (full and not finished and not restyled and len(above.text) > MIN_PROSE_LETTERS)
            else ""
        )
    pitch = (line.bottom - above.bottom) / size
    usual = pitches.get(round(size), DEFAULT_PITCH) + PARAGRAPH_SPACING * (2 if line.ocr else 1)
    if pitch < 0 or pitch > (MAX_PITCH if mid_sentence and full else usual) or line.shared_width(above) < 0:
        return WRAP if _is_display_type(above, line, pitch) else ""
    if mid_sentence and (above.width > HALF_LINE * above.column.width or _wraps(above, line)):
        return WRAP
    if not mid_sentence and _indent_changes(paragraph, line, finished):
        return ""
    if full:
        return WRAP
    if restyled and line.uniform and line.style.bold:
        return ""
    return "" if finished and above.width > SHORT_LINE * above.column.width else "\n"


def _breaks_off(line: TextLine) -> bool:
    return line.width > LONG_LINE * line.column.width and bool(UNFINISHED.search(line.text[-6:]))


def _is_display_type(above: TextLine, line: TextLine, pitch: float) -> bool:
    """A large title is often set with its lines far apart."""
    return line.style.size >= DISPLAY_POINTS and line.style == above.style and 0 < pitch < MAX_PITCH


def _is_full(line: TextLine, following: TextLine) -> bool:
    """Whether the next word could not have fitted, so that the line wrapped by itself."""
    room = line.column.right - line.right
    # A wide table or header may have stretched the column beyond the margin of its text.
    nearly = line.width > NEARLY_FULL * line.column.width and not SENTENCE_END.search(line.text[-5:])
    return (
        nearly or room < following.first_word + RAGGED * line.style.size
    ) and line.width > MIN_WRAPPED_WIDTH * line.style.size


def _wraps(line: TextLine, following: TextLine) -> bool:
    """Whether a sentence plainly runs on from one to the other."""
    word = following.text.partition(" ")[0].rstrip(".,;:")
    is_plain = word.islower() and word.replace("-", "").isalpha()
    return is_plain and not following.marker and line.text.count(" ") > 1 and not SENTENCE_END.search(line.text[-5:])


def _fills_its_measure(line: TextLine, following: TextLine, nearby: Sequence[TextLine | Grid]) -> bool:
    """Text may be set narrower than its column. The lines around it that wrap show how narrow."""
    ends = [
        above.right
        for above, below in pairwise(nearby)
        if isinstance(above, TextLine)
        and isinstance(below, TextLine)
        and above.column is line.column
        and above.style.size == line.style.size
        and _wraps(above, below)
    ]
    return (
        bool(ends)
        and line.width > MIN_WRAPPED_WIDTH * line.style.size
        and max(ends) - line.right < following.first_word
    )


def _only_looks_like_an_item(paragraph: Paragraph, line: TextLine) -> bool:
    """A sentence can wrap just before a dash, or before "(b)" or "30."."""
    if BULLET.fullmatch(line.marker) and line.marker not in "-–—":
        return False
    first = paragraph.first
    if first.marker:
        return abs(line.left - first.indent) < 2 and line.indent - line.left - line.first_word < SPACE * line.style.size
    above = paragraph.lines[-1]
    is_flush = line.left < above.left + 2 or abs(line.x - above.x) < 2
    return is_flush and not first.style.bold and not paragraph.text.endswith(",")


def _indent_changes(paragraph: Paragraph, line: TextLine, finished: bool) -> bool:
    above, first, size = paragraph.lines[-1], paragraph.first, line.style.size
    if abs(line.x - above.x) < size and abs(line.left - above.left) > size / 2 and not finished:
        return False  # Centred lines.
    if len(paragraph.lines) == 1:
        is_over = finished or above.width < HALF_LINE * above.column.width
        return is_over and bool(first.marker) and line.left < first.left - size / 2
    return finished and abs(line.left - above.left) > INDENT * size
