"""What a page shows beyond its words, and what it holds but does not show."""

import pytest
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName

from ingestion.page_picture import mark_page
from tests.support.pdfs import PROSE, SIZE, drawn, flowed, write
from tests.support.reading import read as read_any
from tests.support.reading import tables, texts

TOP = SIZE[1]


def read(*pages):
    return read_any(drawn(*pages), "policy.pdf")


def linked(markup):
    return texts(read_any(flowed(markup), "policy.pdf"))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('Use <a href="https://hr.example/a(1)">this form</a>.', "Use this form (https://hr.example/a%281%29)."),
        ('Ask <a href="mailto:pay@hr.example?subject=Hi">Mira</a> first', "Ask Mira (pay@hr.example) first"),
        ('See <a href="https://www.hr.example/">hr.example</a> today', "See hr.example today"),
        ('See <a href="https://other.example">hr.example</a> today', "See hr.example (https://other.example) today"),
        ('Run <a href="file:///c/tool.exe">the tool</a> today', "Run the tool today"),
    ],
)
def test_a_link_keeps_its_address(markup, expected):
    assert linked(markup) == [expected]


def test_a_link_over_two_lines_gives_its_address_once_and_can_be_pictured():
    markup = f'Read <a href="https://hr.example/rules">{PROSE}</a>'
    (text,) = linked(markup)
    assert text == f"Read {PROSE[:-1]} (https://hr.example/rules)."
    assert mark_page(flowed(markup), 1, text) == mark_page(flowed(markup), 1, f"Read {PROSE}")


def invisible(canvas):
    text = canvas.beginText(72, TOP - 130)
    text.setTextRenderMode(3)
    text.textLine("The old cap is $90.")
    canvas.drawText(text)


def white(canvas):
    canvas.setFillGray(1)
    write(canvas, 72, 130, "The old cap is $90.")


def covered(canvas, grey=1):
    write(canvas, 72, 130, "The old cap is $90.")
    canvas.setFillGray(grey)
    canvas.rect(70, TOP - 134, 200, 16, stroke=0, fill=1)


def struck(canvas):
    write(canvas, 72, 130, "The old cap is $90.")
    area = PDFArray([70, TOP - 134, 270, TOP - 118])
    canvas._addAnnotation(PDFDictionary({"Type": PDFName("Annot"), "Subtype": PDFName("StrikeOut"), "Rect": area}))


@pytest.mark.parametrize("hide", [invisible, white, covered, lambda canvas: covered(canvas, 0), struck])
def test_text_that_is_unseen_or_struck_out_is_left_out_and_named(hide):
    def page(canvas):
        write(canvas, 72, 100, "The cap for a night in a hotel is $120.")
        hide(canvas)

    document = read(page)
    assert texts(document) == ["The cap for a night in a hotel is $120."]
    assert "which was left out" in document.warnings[0]


def test_white_text_on_a_band_and_text_under_a_see_through_one_are_read():
    def page(canvas):
        canvas.rect(70, TOP - 104, 200, 16, stroke=0, fill=1)
        write(canvas, 72, 160, "Meals are paid at cost.")
        canvas.setFillGray(1)
        write(canvas, 72, 100, "Taxis need approval.")
        canvas.setFillColorRGB(1, 1, 0, alpha=0.4)
        canvas.rect(70, TOP - 164, 200, 16, stroke=0, fill=1)

    assert texts(read(page)) == ["Taxis need approval.", "Meals are paid at cost."]


def test_a_line_that_was_covered_and_typed_again_is_read_as_it_shows():
    def page(canvas):
        covered(canvas)
        canvas.setFillGray(0)
        write(canvas, 72, 130, "The old cap is $75.")

    assert texts(read(page)) == ["The old cap is $75."]


@pytest.mark.parametrize("degrees", [0, 40])
@pytest.mark.parametrize(("stamp", "status"), [("DRAFT", "DRAFT"), ("S U P E R S E D E D", "SUPERSEDED"), ("COPY", "")])
def test_a_watermark_is_a_status_and_never_text(degrees, stamp, status):
    lines = [f"Rule {name} holds for all of the staff in every office." for name in ("one", "two", "three")]

    def page(canvas):
        for number, line in enumerate(lines):
            write(canvas, 72, 300 + 30 * number, line)
        canvas.setFillGray(0.8)
        canvas.setFont("Helvetica", 50)
        canvas.translate(80, TOP - 340)
        canvas.rotate(degrees)
        canvas.drawString(0, 0, stamp)

    document = read(page)
    assert (texts(document), document.status) == (lines, status)


def test_a_running_footer_can_give_the_status():
    pages = [[(72, 200, f"The {name} rule holds."), (72, 770, "Draft - not for circulation")] for name in "ABC"]
    assert read(*pages).status == "DRAFT"


def form_box(canvas, y, is_on):
    canvas.acroForm.checkbox(name=f"box{y}", x=72, y=TOP - y - 2, size=11, checked=is_on)


def drawn_box(canvas, y, is_on):
    canvas.rect(72, TOP - y - 1, 9, 9)
    if is_on:
        tick = canvas.beginPath()
        tick.moveTo(73, TOP - y + 3)
        tick.lineTo(76, TOP - y)
        tick.lineTo(80, TOP - y + 7)
        canvas.drawPath(tick)


@pytest.mark.parametrize("box", [form_box, drawn_box])
def test_boxes_say_whether_they_are_ticked(box):
    def page(canvas):
        for y, label, is_on in ((100, "Dental", True), (120, "Optical", False)):
            box(canvas, y, is_on)
            write(canvas, 90, y, label)

    assert texts(read(page)) == ["☑ Dental\n☐ (not ticked) Optical"]


def test_ticks_in_a_font_of_symbols():
    rows = [(72, 100, "Cover"), (200, 100, "Staff"), (300, 100, "Interns")]
    for y, name, marks in ((115, "Dental", "✓✗"), (130, "Optical", "✓✓"), (145, "Travel", "✗✗")):
        rows += [(72, y, name), (200, y, marks[0], 10, "ZapfDingbats"), (300, y, marks[1], 10, "ZapfDingbats")]
    assert tables(read(rows))[0].rows[1] == ["Dental", "✓", "✗"]


@pytest.mark.parametrize("legend", ["in words", "by samples", None])
def test_a_cells_colour_is_read_only_with_a_legend(legend):
    def page(canvas):
        for y, colour, meaning in ((100, "red", "closed"), (120, "green", "half day")):
            canvas.setFillColor(colour)
            canvas.rect(172, TOP - y - 20, 100, 20, stroke=0, fill=1)
            if legend == "by samples":
                canvas.rect(72, TOP - y - 102, 10, 10, stroke=0, fill=1)
            canvas.setFillGray(0)
            if legend:
                write(canvas, 88, y + 100, meaning if legend == "by samples" else f"{colour} = {meaning}")
        canvas.grid([72, 172, 272], [TOP - y for y in (80, 100, 120, 140)])
        for x, y, text in (
            (76, 94, "Office"),
            (176, 94, "Eve"),
            (76, 114, "Leeds"),
            (76, 134, "York"),
            (176, 134, "Tom"),
        ):
            write(canvas, x, y, text)

    expected = [["Leeds", "closed"], ["York", "Tom (half day)"]] if legend else [["Leeds", ""], ["York", "Tom"]]
    assert tables(read(page))[0].rows[1:] == expected
