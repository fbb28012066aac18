"""A PDF's title, which a cover often sets over several lines and in several sizes."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

from ingestion.readers.pdf.addresses import MARKER
from ingestion.readers.pdf.layout import Sheet, TextLine

SAMPLED_PAGES = 10
DISPLAY_SIZE = 1.7
"""Times the size of the text."""
MAX_TITLE_WORDS = 16
MAX_COVER_LINES = 25
LINE_GAP = 1.2


def find_title(sheets: Sequence[Sheet], stated: str) -> str:
    """Nothing where it is not plain, and the structure pass must choose among the headings."""
    pages = [
        [it for it in sheet.items if isinstance(it, TextLine) and not it.turned] for sheet in sheets[:SAMPLED_PAGES]
    ]
    if not pages or not pages[0]:
        return ""
    usual = median(line.style.size for lines in pages for line in lines)
    # The title in a file's properties is often a template's, so it counts only if the first page shows it too.
    prominent = "".join(line.text for line in pages[0] if line.style.size > usual or line.style.bold)
    if " " in stated.strip() and _letters(stated) and _letters(stated) in _letters(prominent):
        return stated
    is_cover = len(pages) > 1 and len(pages[0]) <= MAX_COVER_LINES
    return _largest_lines(pages[0], DISPLAY_SIZE * usual) if is_cover else ""


def _largest_lines(lines: Sequence[TextLine], smallest: float) -> str:
    runs: list[list[TextLine]] = []
    for line in (line for line in lines if line.style.size >= smallest and not line.marker):
        above = runs[-1][-1] if runs else None
        if (
            above
            and line.top - above.bottom < LINE_GAP * min(line.height, above.height)
            and line.shared_width(above) > 0
        ):
            runs[-1].append(line)
        else:
            runs.append([line])
    best = max(runs, key=lambda run: max(line.style.size for line in run), default=[])
    title = MARKER.sub("", " ".join(line.text for line in best))
    return title if 1 < len(title.split()) <= MAX_TITLE_WORDS else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
