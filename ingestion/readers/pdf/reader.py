"""Reading a PDF page by page, and saying which pages could not be read."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

import pypdfium2
from PIL.Image import Image

from ingestion.options import ReadingOptions
from ingestion.readers.pdf.addresses import Addresses
from ingestion.readers.pdf.assembly import assemble
from ingestion.readers.pdf.geometry import Box, Page
from ingestion.readers.pdf.grid import Grid
from ingestion.readers.pdf.layout import Sheet, lay_out
from ingestion.readers.pdf.pages import Source, large_pictures, load_page
from ingestion.readers.pdf.pdfium import TRUNCATED, Frame, is_cut_short, open_pdf, render
from ingestion.readers.pdf.recognition import LONGER_SIDE_PIXELS, missing_library
from ingestion.readers.pdf.title import find_title
from ingestion.structure.status import stamped_status
from rag.documents import Document
from rag.errors import Refusal

OCR_SHARE_OF_TIME = 0.8
FIGURES_WORTH_REREADING = 0.15

DAMAGED = "could not be read: the file is damaged there"
NO_TEXT = "gave no text: only a picture was found"
DOUBTFUL = "could be read only in part: the scan is unclear, or is not in a script that OCR knows"
LEFT_OUT = {
    "struck": "had struck-out text, which was left out",
    "unseen": "had covered or invisible text, which was left out",
}
NO_OCR = "went unread by OCR, as {} is not installed here: `policybot doctor` says what to do"
OUT_OF_TIME = "went unread by OCR, as time ran out: split the file, or raise POLICYBOT_MAX_READING_SECONDS"


class Reading:
    """The pages read so far, and what went wrong with any of them."""

    def __init__(self, options: ReadingOptions, pages: int) -> None:
        if pages > options.max_pages:
            raise Refusal(f"It has {pages:,} pages, over the limit of {options.max_pages:,} (POLICYBOT_MAX_PAGES).")
        self._options, self._pages = options, pages
        self._deadline = time.monotonic() + OCR_SHARE_OF_TIME * options.max_reading_seconds
        self._sheets: list[Sheet] = []
        self._faults: dict[str, list[int]] = defaultdict(list)
        self._cells = 0
        self._stamped: dict[str, list[int]] = defaultdict(list)
        self.addresses = Addresses()

    def add(self, sheet: Sheet) -> None:
        self._sheets.append(sheet)
        self._cells += sum(item.row_count * item.column_count for item in sheet.items if isinstance(item, Grid))
        if self._cells > (limit := self._options.max_cells):
            raise Refusal(f"Its tables have more than the limit of {limit:,} cells (POLICYBOT_MAX_CELLS).")

    def note(self, number: int, fault: str) -> None:
        if number not in self._faults[fault][-1:]:
            self._faults[fault].append(number)

    def note_marks(self, page: Page) -> None:
        for kind in sorted(page.left_out):
            self.note(page.number, LEFT_OUT[kind])
        if status := stamped_status(page.stamp):
            self._stamped[status].append(page.number)

    def recognise(self, picture: Image, number: int) -> Page | None:
        """The page by OCR. Once time is short there is no more of it, so that what has been read is not lost."""
        from ingestion.readers.pdf.scan import has_ink, read_scan

        if not has_ink(picture):
            return None
        if missing := missing_library():
            self.note(number, NO_OCR.format(missing))
            return None
        if time.monotonic() > self._deadline:
            self.note(number, OUT_OF_TIME)
            return None
        scan = read_scan(picture, number)
        if scan.doubtful or not scan.page.words:
            self.note(number, DOUBTFUL if scan.doubtful else NO_TEXT)
        return scan.page if scan.page.words else None

    def finish(self, name: str, stated_title: str = "") -> Document:
        title = find_title(self._sheets, stated_title)
        blocks, status = assemble(self._sheets, self.addresses)
        for stamp, numbers in self._stamped.items():
            if not status and (numbers[0] == 1 or 2 * len(numbers) >= self._pages):
                status = stamp
            elif stamp != status:
                self._faults[f"had the stamp {stamp}"] = numbers
        warnings = [f"{_name_pages(numbers)} {fault}." for fault, numbers in self._faults.items()]
        if not blocks:
            raise Refusal(" ".join(["No text was found in it.", *(warnings or ["It is empty."])]))
        return Document(name=name, title=title, blocks=blocks, pages=self._pages, warnings=warnings, status=status)


def read_pdf(data: bytes, name: str, options: ReadingOptions, progress: Callable[[int, int], None]) -> Document:
    with open_pdf(data) as pdf:
        # PDFium opens some truncated files, and shows the lost pages as blank.
        if is_cut_short(data):
            raise Refusal(TRUNCATED)
        reading = Reading(options, len(pdf))
        for number in range(1, len(pdf) + 1):
            try:
                source, page, frame, kind = load_page(pdf, number)
                reading.note_marks(page)
                reading.add(_read_page(source, page, frame, kind, reading))
                source.close()
            except pypdfium2.PdfiumError:
                reading.note(number, DAMAGED)
            progress(number, len(pdf))
        stated = pdf.get_metadata_value("Title")
    return reading.finish(name, stated)


def _read_page(source: pypdfium2.PdfPage, page: Page, frame: Frame, kind: Source, reading: Reading) -> Sheet:
    if kind is Source.TEXT:
        reading.addresses.mark(page)
        sheet = lay_out(page)
        if boxes := large_pictures(page):
            picture = render(source, frame, LONGER_SIDE_PIXELS)
            for box in boxes:
                _add_pictured_text(sheet, _crop(picture, frame, box), box, reading)
        return sheet
    picture = render(source, frame, LONGER_SIDE_PIXELS)
    if kind is Source.SEARCHABLE_SCAN:
        page.ocr = True
        if not _worth_rereading(page, picture):
            return lay_out(page)
    return lay_out(reading.recognise(picture, page.number) or page)


def _worth_rereading(page: Page, picture: Image) -> bool:
    """A scanner's own reading serves for plain prose, but seldom for tables and figures."""
    from ingestion.readers.pdf.scan import shows_a_table

    not_words = sum(not word.text.strip(".,;:()'’\"“”?").replace("-", "").isalpha() for word in page.words)
    return not_words > FIGURES_WORTH_REREADING * len(page.words) or shows_a_table(picture)


def _crop(picture: Image, frame: Frame, box: Box) -> Image:
    scale = LONGER_SIDE_PIXELS / max(frame.size)
    width, height = frame.size
    corners = max(box.left, 0), max(box.top, 0), min(box.right, width), min(box.bottom, height)
    left, top, right, bottom = (round(value * scale) for value in corners)
    return picture.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


def _add_pictured_text(sheet: Sheet, picture: Image, box: Box, reading: Reading) -> None:
    """Read a table or a notice that was pasted into a page as a picture."""
    from ingestion.readers.pdf.scan import shows_text

    if not shows_text(picture) or not (page := reading.recognise(picture, sheet.number)):
        return
    items = lay_out(page).items
    for item in items:
        item.top, item.bottom = (box.top + box.height * y / page.height for y in (item.top, item.bottom))
    position = next((index for index, item in enumerate(sheet.items) if item.y > box.y), len(sheet.items))
    sheet.items[position:position] = items


def _name_pages(numbers: Sequence[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), key=lambda it: it[1] - it[0])]
    ranges = ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"Page {ranges}" if len(numbers) == 1 else f"Pages {ranges}"
