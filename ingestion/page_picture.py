"""A picture of the PDF page that an answer cites, with its sentence or cell marked."""

from __future__ import annotations

import io
import re
import unicodedata
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import pypdfium2
from PIL import Image, ImageChops, ImageDraw
from rapidfuzz import fuzz

from ingestion.readers.pdf.columns import in_reading_order
from ingestion.readers.pdf.continuation import join_on_page, join_tables
from ingestion.readers.pdf.geometry import Box, Page, Word, bounds
from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.layout import lay_out
from ingestion.readers.pdf.lines import Phrase, level_with_each_other, lines_of
from ingestion.readers.pdf.lookalikes import settle_lookalikes
from ingestion.readers.pdf.margins import drop_running_text
from ingestion.readers.pdf.pages import Source, load_page
from ingestion.readers.pdf.pdfium import open_pdf, render
from ingestion.readers.pdf.recognition import LONGER_SIDE_PIXELS
from rag.errors import PolicybotError

PICTURE_PIXELS = 1600
HIGHLIGHT, OUTLINE = (255, 235, 90), (215, 40, 30)
PADDING = 1.5
MARGIN_PIXELS = 100
PAPER = 235
MIN_MATCH = 88
MIN_SENTENCE_LETTERS = 12
# A list is cited by the page that it starts on.
PAGES_AHEAD = 2
ADDED_IN_READING = re.compile(r" \((?:https?://[^\s()]+|[^\s()@]+@[^\s()]+|not ticked)\)")

Marks = tuple[list[Box], Box | None]
"""What to highlight, and the cell to outline."""


def mark_page(pdf_bytes: bytes, page: int, quote: str, row: str | None = None, column: str | None = None) -> bytes:
    """The page as a PNG. What cannot be found for certain is left unmarked, and a scan is read by OCR again."""
    quote = ADDED_IN_READING.sub("", quote)
    with open_pdf(pdf_bytes) as pdf:
        if not 1 <= page <= len(pdf):
            raise PolicybotError(f"The document has no page {page}.")
        try:
            opened, cited, frame, source = load_page(pdf, page)
            if source is Source.TEXT:
                return _mark_text_page(pdf, cited, quote, row, column)
            picture = render(opened, frame, LONGER_SIDE_PIXELS)
        except pypdfium2.PdfiumError as error:
            raise PolicybotError(f"Page {page} cannot be drawn: the file is damaged there.") from error
    return _mark_scan(picture, page, quote, row, column)


def _mark_text_page(pdf: pypdfium2.PdfDocument, cited: Page, quote: str, row: str | None, column: str | None) -> bytes:
    numbers = range(max(cited.number - 1, 1), min(cited.number + PAGES_AHEAD, len(pdf)) + 1)
    pages = [load_page(pdf, number)[1] for number in numbers]
    number, marks = _find(pages, cited.number, quote, row, column)
    opened, shown, frame, _ = load_page(pdf, number)
    picture = render(opened, frame, PICTURE_PIXELS)
    return _draw(picture, marks, picture.width / shown.width)


def _mark_scan(picture: Image.Image, number: int, quote: str, row: str | None, column: str | None) -> bytes:
    from ingestion.readers.pdf.scan import read_scan

    scan = read_scan(picture, number)
    _, (boxes, cell) = _find([scan.page], number, quote, row, column)
    return _draw(scan.picture, ([scan.pixels(box) for box in boxes], scan.pixels(cell) if cell else None), 1)


def _find(pages: list[Page], cited: int, quote: str, row: str | None, column: str | None) -> tuple[int, Marks]:
    if row and (cells := _find_row(_tables(pages), cited, row, quote)):
        grid, members = cells
        target, headings = _find_cell(grid, members, column, quote) if column else (None, [])
        shown = target.page if target else members[0].page
        labels = [cell for cell in members if _tokens(cell.text) <= _tokens(row)]
        chosen = [target, *labels, *headings] if target else members
        return shown, ([cell for cell in chosen if cell.page == shown], target)
    for page in pages:
        if page.number >= cited and (boxes := _find_quote(page, quote)):
            return page.number, (boxes, None)
    return cited, ([], None)


def _tables(pages: list[Page]) -> list[Grid]:
    sheets = [lay_out(page) for page in pages]
    for sheet in sheets:
        join_on_page(sheet)
    drop_running_text(sheets)
    join_tables(sheets)
    grids = [item for sheet in sheets for item in sheet.items if isinstance(item, Grid)]
    for grid in grids:
        if grid.ocr:
            settle_lookalikes(grid)
    return grids


def _tokens(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:[-.,/]\w+)*", unicodedata.normalize("NFKC", text).casefold()))


def _find_row(grids: Sequence[Grid], page: int, label: str, quote: str) -> tuple[Grid, list[Cell]] | None:
    """The one row that best fits the label, and after that the quote."""
    wanted, quoted = _tokens(label), _tokens(quote)
    scored = []
    for grid in grids:
        for cells in grid.by_row():
            if not any(cell.page == page for cell in cells):
                continue
            tokens = [_tokens(cell.text) for cell in cells]
            named = set().union(*(own for own in tokens if own <= wanted))
            if named:
                scored.append(((len(named), sum(len(own) for own in tokens if own <= quoted)), grid, cells))
    scored.sort(key=lambda entry: entry[0], reverse=True)
    if not scored or (len(scored) > 1 and scored[0][0] == scored[1][0]):
        return None
    return scored[0][1:]


def _find_cell(grid: Grid, row: list[Cell], label: str, quote: str) -> tuple[Cell | None, list[Cell]]:
    """The row's cell under the headings that make up the label, and those headings."""
    wanted = _tokens(label)
    above = [cell for cell in grid.cells if cell.row < row[0].row and set() < _tokens(cell.text) <= wanted]
    headings = [[it for it in above if it.column <= cell.column < it.column + it.columns] for cell in row]
    scores = [len(set().union(*(_tokens(heading.text) for heading in own))) for own in headings]
    if not max(scores):
        # The header is on a page too far back, so go by the value.
        scores = [set() < _tokens(cell.text) <= _tokens(quote) and cell is not row[0] for cell in row]
    elif 2 * max(scores) <= len(wanted):
        return None, []
    if scores.count(max(scores)) > 1 or not max(scores):
        return None, []
    best = scores.index(max(scores))
    nearest = {heading.text: heading for heading in sorted(headings[best], key=lambda heading: heading.row)}
    return row[best], list(nearest.values())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _find_quote(page: Page, quote: str) -> list[Box]:
    """A box for each line of the quote. Its sentences are sought apart, since it may skip text or leave the page."""
    phrases = [phrase for line in lines_of(page.words) for phrase in line.phrases]
    words = [
        word
        for pieces in in_reading_order(phrases, page)
        for line in level_with_each_other(piece for piece in pieces if isinstance(piece, Phrase))
        for phrase in line
        for word in phrase.words
    ]
    sentences = [it for it in re.split(r"(?<=[.!?])\s+|\n|…", quote) if len(_letters(it)) >= MIN_SENTENCE_LETTERS]
    runs = [run] if (run := _find_run(words, quote)) else [_find_run(words, sentence) for sentence in sentences]
    return [Box(*bounds(phrase.words)) for run in runs for line in lines_of(run) for phrase in line.phrases]


def _find_run(words: list[Word], text: str) -> list[Word]:
    spelled = [_letters(word.text) for word in words]
    whole, wanted = "".join(spelled), _letters(text)
    if not wanted or not whole:
        return []
    start = whole.find(wanted)
    end = start + len(wanted)
    if start < 0:
        match = fuzz.partial_ratio_alignment(wanted, whole, score_cutoff=MIN_MATCH)
        if match is None or len(wanted) < MIN_SENTENCE_LETTERS:
            return []
        start, end = match.dest_start, match.dest_end
        # A like sentence with another figure is not the one that was quoted.
        if not all(digits in whole[max(start - 10, 0) : end + 10] for digits in re.findall(r"\d+", wanted[:-1])):
            return []
    ends = list(accumulate(map(len, spelled)))
    return words[bisect(ends, start) : bisect(ends, end - 1) + 1]


def _draw(picture: Image.Image, marks: Marks, scale: float) -> bytes:
    def corners(box: Box, padding: float) -> tuple[float, float, float, float]:
        return (
            box.left * scale - padding,
            box.top * scale - padding,
            box.right * scale + padding,
            box.bottom * scale + padding,
        )

    boxes, cell = marks
    ink = Image.new("RGB", picture.size, "white")
    for box in boxes:
        ImageDraw.Draw(ink).rectangle(corners(box, PADDING), fill=HIGHLIGHT)
    marked = ImageChops.multiply(picture, ink)
    if cell:
        ImageDraw.Draw(marked).rectangle(corners(cell, 4 * PADDING), outline=OUTLINE, width=3)
    png = io.BytesIO()
    _trimmed(marked).save(png, "PNG", compress_level=3)
    return png.getvalue()


def _trimmed(picture: Image.Image) -> Image.Image:
    """Without the blank foot and side of a short page, which would make a chat's preview of it illegible."""
    ink = picture.convert("L").point(lambda grey: 255 * (grey < PAPER)).getbbox()
    if ink is None:
        return picture
    return picture.crop((0, 0, min(ink[2] + MARGIN_PIXELS, picture.width), min(ink[3] + MARGIN_PIXELS, picture.height)))
