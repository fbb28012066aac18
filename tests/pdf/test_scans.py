"""Real OCR is slow, so it runs on one small picture."""

import io

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from ingestion.options import ReadingOptions
from ingestion.readers.image import read_image
from ingestion.readers.pdf import recognition
from ingestion.readers.pdf.addresses import Addresses
from ingestion.readers.pdf.assembly import assemble
from ingestion.readers.pdf.layout import lay_out
from ingestion.readers.pdf.pages import load_page
from ingestion.readers.pdf.recognition import Reading
from tests.support.pdfs import PROSE, SIZE, drawn, flowed, read, table, write

ROWS = [["Grade", "Daily rate"], ["O-9", "184.20"], ["O-10", "7"]]


def picture_of(data, crop=None):
    picture = pypdfium2.PdfDocument(data)[0].render(scale=2.5).to_pil()
    return picture.crop(crop) if crop else picture


def scanned(picture, hidden=""):
    def page(canvas):
        canvas.drawImage(ImageReader(picture), 0, 0, *SIZE)
        text = canvas.beginText(72, 600)
        text.setTextRenderMode(3)
        text.textLines(hidden)
        canvas.drawText(text)

    return page


@pytest.fixture(scope="module")
def page_of_prose():
    return picture_of(flowed(PROSE, PROSE)).convert("L")


@pytest.fixture
def engine(monkeypatch):
    """Stands in for OCR where the test is of when it is used."""

    def answer(text, confidence=0.99):
        centres = [200.0 + 12 * index for index, letter in enumerate(text) if letter != " "]
        reading = Reading(text, confidence, [[194, 400], [900, 400], [900, 430], [194, 430]], centres)
        monkeypatch.setattr(recognition, "recognise", lambda image: [reading] if text else [])

    return answer


def test_a_skewed_picture_of_a_table_is_read_into_cells():
    picture = picture_of(flowed(table(ROWS, colWidths=80)), (520, 160, 1010, 370))
    file = io.BytesIO()
    picture.rotate(3, Image.Resampling.BICUBIC, fillcolor="white").save(file, "PNG")
    [block] = read_image(file.getvalue(), "rates.png", ReadingOptions(), lambda done, total: None).blocks
    assert (block.table.rows, block.ocr) == (ROWS, True)


def test_only_the_scanned_page_is_marked_as_ocr(engine, page_of_prose):
    engine("From the picture.")
    blocks = read(drawn([(72, 300, "Typed.")], scanned(page_of_prose))).blocks
    assert [(it.page, it.text, it.ocr) for it in blocks] == [(1, "Typed.", False), (2, "From the picture.", True)]


@pytest.mark.parametrize(
    ("hidden", "start"),
    [(PROSE.replace(", ", ",\n").replace(". ", ".\n"), "Requests"), ("l4.O1 2O25 9,1OO\n" * 9, "From the picture")],
)
def test_hidden_text_is_trusted_for_prose_and_not_for_figures(engine, page_of_prose, hidden, start):
    engine("From the picture.")
    block = read(drawn(scanned(page_of_prose, hidden))).blocks[0]
    assert block.text.startswith(start)
    assert block.ocr


def test_text_pasted_as_a_picture_is_read_in_its_place(engine, page_of_prose):
    def page(canvas):
        write(canvas, 72, 150, "Before.")
        canvas.drawImage(ImageReader(page_of_prose.crop((150, 150, 1400, 500))), 56, 450, 500, 140)
        write(canvas, 72, 500, "After.")

    engine("From the picture.")
    assert [block.text for block in read(drawn(page)).blocks] == ["Before.", "From the picture.", "After."]


@pytest.mark.parametrize(
    ("text", "confidence", "seconds", "warning"),
    [("", 1, 60, "gave no text"), ("Blurred words", 0.6, 60, "only in part"), ("Unread", 1, 1e-9, "time ran out")],
)
def test_pages_that_were_not_read_are_named(engine, page_of_prose, text, confidence, seconds, warning):
    engine(text, confidence)
    data = drawn([(72, 300, "Typed.")], scanned(page_of_prose), scanned(page_of_prose))
    [found] = read(data, max_reading_seconds=seconds).warnings
    assert found.startswith("Pages 2 to 3 ")
    assert warning in found


def test_a_zero_among_grades_is_a_letter():
    misread = [["Grade", "Rate"], ["O-8", "150"], ["O-9", "184"], ["0-10", "2O5"], ["O-11", "230"]]
    _, page, _, _ = load_page(pypdfium2.PdfDocument(flowed(table(misread))), 1)
    page.ocr = True
    assert assemble([lay_out(page)], Addresses())[0][0].table.rows[3] == ["O-10", "205"]
