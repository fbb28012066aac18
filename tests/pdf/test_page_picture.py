import io

import numpy as np
import pytest
from PIL import Image

from ingestion.page_picture import HIGHLIGHT, OUTLINE, PICTURE_PIXELS, mark_page
from rag.errors import PolicybotError
from tests.support.pdfs import drawn, write

ROWS = [["Band", "Step 1", "Step 10"], ["Clerk", "500", "500"], ["Senior clerk", "500", "640"]]


def page(canvas):
    write(canvas, 72, 150, "Claims are paid monthly. A meal may cost up to 40 euros when the")
    write(canvas, 72, 162, "journey is long. Keep every receipt.")
    canvas.grid([72, 172, 272, 372], [432, 452, 472, 492])
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            write(canvas, 76 + 100 * column, 314 + 20 * row, text)


PDF = drawn(page, [(72, 400, "Taxis need approval beforehand.")])


def extent(png, colour):
    """Left, top, right and bottom of a colour, in points."""
    pixels = np.asarray(Image.open(io.BytesIO(png)))
    ys, xs = np.nonzero((pixels == colour).all(axis=2))
    return [edge * 792 / PICTURE_PIXELS for edge in (xs.min(), ys.min(), xs.max(), ys.max())] if len(xs) else None


@pytest.mark.parametrize(
    ("quote", "box"),
    [
        ("Keep every receipt.", (141, 154, 227, 164)),
        ("A meal may cost up to 40 euros when the journey is long.", (72, 142, 366, 164)),
        ("Taxis need approval beforehand.", (72, 392, 217, 402)),
    ],
)
def test_the_quoted_sentence_is_highlighted(quote, box):
    assert extent(mark_page(PDF, 1, quote), HIGHLIGHT) == pytest.approx(box, abs=4)


@pytest.mark.parametrize(
    ("row", "column", "corner"),
    [("Clerk", "Step 1", (176, 326)), ("Clerk", "Step 10", (276, 326)), ("Senior clerk", "Step 1", (176, 346))],
)
def test_the_cell_is_found_by_its_labels_among_equal_figures(row, column, corner):
    assert extent(mark_page(PDF, 1, "500", row, column), OUTLINE)[:2] == pytest.approx(corner, abs=5)


@pytest.mark.parametrize(
    "quote", ["Hotels are booked centrally.", "A meal may cost up to 90 euros when the journey is long."]
)
def test_what_is_not_there_is_not_marked(quote):
    assert extent(mark_page(PDF, 1, quote), HIGHLIGHT) is None


def test_an_unknown_column_outlines_no_cell():
    assert extent(mark_page(PDF, 1, "", "Clerk", "Step 4"), OUTLINE) is None


def test_the_blank_part_of_a_short_page_is_cut_off():
    assert 360 < Image.open(io.BytesIO(mark_page(PDF, 1, "Claims"))).height * 792 / PICTURE_PIXELS < 420


def test_a_page_that_is_not_there_is_named():
    with pytest.raises(PolicybotError, match="no page 3"):
        mark_page(PDF, 3, "Claims")
