"""What labour agreements print around their text and their pay tables."""

import textwrap

from tests.pdf.test_layouts import read
from tests.support.pdfs import PROSE, SIZE, drawn, stacked, write
from tests.support.reading import tables, texts

COLUMNS = (72, 200, 300, 400, 500)


def test_the_numbers_beside_every_line_are_dropped():
    lines = textwrap.wrap(" ".join([PROSE] * 5), 90)
    numbers = stacked(40, 100, map(str, range(1, len(lines) + 1)))
    assert " ".join(texts(read(drawn(numbers + stacked(72, 100, lines))))) == " ".join(lines)


def test_the_steps_of_a_table_are_not_line_numbers():
    rows = [["Step", "Day", "Night"], *([str(n), f"{20 + n}.10", f"{30 + n}.10"] for n in range(1, 13))]
    cells = [(x, 100 + 16 * n, text) for n, row in enumerate(rows) for x, text in zip(COLUMNS, row, strict=False)]
    assert tables(read(drawn(cells)))[0].rows == rows


def titled(title, base):
    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        for n, line in enumerate(title):
            canvas.drawCentredString(300, SIZE[1] - 76 - 13 * n, line)
        rows = [["Post", "Step 1", "Step 2", "Step 3", "Step 4"]]
        rows += [[post, *(f"{base + n}.{n}0" for n in range(4))] for post in ("Cook", "Baker", "Porter")]
        for n, row in enumerate(rows):
            for x, text in zip(COLUMNS, row, strict=True):
                write(canvas, x, 115 + 13 * n, text)

    return draw


def test_a_short_centred_title_heads_the_table_and_none_of_its_columns():
    pages = [titled(["Harbour Works", "Kitchen Wages", f"1 July {2010 + base}"], base) for base in (20, 21)]
    found = tables(read(drawn(*pages)))
    assert [table.column_labels()[2] for table in found] == [["Step 2"]] * 2
    assert ["1 July 2031" in " ".join([table.caption, *table.context]) for table in found] == [False, True]
