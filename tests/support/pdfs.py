"""Small PDFs made with reportlab, and their reading."""

import io

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from ingestion.options import ReadingOptions
from ingestion.readers.pdf import read_pdf

SIZE = (612, 792)
STYLES = getSampleStyleSheet()
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
PROSE = (
    "Requests are made in writing to the line manager, who answers within the week and keeps a copy for the file. "
    "Where the two cannot agree, the head of the department hears both and settles the matter without delay."
)


def drawn(*pages, **settings):
    """Each page is a function of the canvas, or a list of (x, y, text, [size, [font]]) with y from the top."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=SIZE, **settings)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            for line in page:
                write(canvas, *line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def write(canvas, x, y, text, size=10, font="Helvetica"):
    canvas.setFont(font, size)
    canvas.drawString(x, SIZE[1] - y, text)


def stacked(x, y, lines, step=12):
    return [(x, y + step * index, line) for index, line in enumerate(lines)]


def flowed(*story, **settings):
    file = io.BytesIO()
    SimpleDocTemplate(file, pagesize=SIZE).build(
        [paragraph(it) if isinstance(it, str) else it for it in story], **settings
    )
    return file.getvalue()


def paragraph(text, style="BodyText"):
    return Paragraph(text, STYLES[style])


def table(rows, style=GRID, **settings):
    return Table(rows, style=style, spaceBefore=12, spaceAfter=12, **settings)


def read(data, **limits):
    return read_pdf(data, "policy.pdf", ReadingOptions(**limits), lambda done, total: None)


def texts(data):
    return [block.text for block in read(data).blocks]


def tables(data):
    return [block.table for block in read(data).blocks if block.table]
