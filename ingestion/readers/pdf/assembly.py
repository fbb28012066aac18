"""From laid-out pages to the document's blocks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from ingestion.readers.pdf.addresses import Addresses
from ingestion.readers.pdf.continuation import join_on_page, join_tables
from ingestion.readers.pdf.grid import Grid
from ingestion.readers.pdf.headings import mark_headings
from ingestion.readers.pdf.layout import Sheet, TextLine
from ingestion.readers.pdf.lines import BULLET, NOTE_MARK, WRAP
from ingestion.readers.pdf.lookalikes import settle_lookalikes
from ingestion.readers.pdf.margins import drop_running_text
from ingestion.readers.pdf.mending import Mender
from ingestion.readers.pdf.paragraphs import Paragraph, gather
from rag.documents import Block

SAME_INDENT = 6.0
MIN_CONTENTS_LINES = 4
MAX_ENTRY_LINES = 3
MEANINGFUL_BULLETS = "☐☑☒✓✔✗✘"
CONTENTS_HEADING = re.compile(r"(?:table of )?contents", re.IGNORECASE)
SPACED_LETTERS = re.compile(r"(?<!\S)(?<!\b[A-Za-z] )(?:[A-Za-z] ){4,11}[A-Za-z](?=\W*$)")
SENTENCE_BREAK = re.compile(r"(?<=[a-z)]{2}[.!?])\s(?=[A-Z])")

Mend = Callable[[str], str]


def assemble(sheets: Sequence[Sheet], addresses: Addresses) -> tuple[list[Block], str]:
    """The blocks, and the status that a running header or footer gives the document."""
    for sheet in sheets:
        join_on_page(sheet)
    kept, status = drop_running_text(sheets)
    join_tables(sheets)
    items = gather([item for sheet in sheets for item in _without_contents(sheet)])
    mark_headings(items)
    mender = Mender(part.text for item in items for part in (item.cells if isinstance(item, Grid) else [item]))

    def mend(text: str) -> str:
        return addresses.spell_out(mender(text))

    blocks = list(_blocks(items, mend))
    # A footer left where it was would part a sentence or a table that runs over the page.
    after_title = int(bool(blocks) and blocks[0].type == "heading")
    blocks[after_title:after_title] = [
        Block(type="paragraph", text=mend(line.text), page=line.page, ocr=line.ocr) for line in kept
    ]
    return blocks, status


def _without_contents(sheet: Sheet) -> list[TextLine | Grid]:
    """A table of contents only repeats the headings, and would be found in place of the sections themselves."""
    entries = [item for item in sheet.items if isinstance(item, TextLine) and item.in_contents]
    pages = [int(match[0]) for entry in entries if (match := re.search(r"\d+$", entry.text))]
    title = next((index for index, item in enumerate(sheet.items) if CONTENTS_HEADING.fullmatch(item.text)), None)
    if title is not None and len(pages) >= MIN_CONTENTS_LINES:
        led = (index for index, it in enumerate(sheet.items) if "...." in it.text or any(it is own for own in entries))
        return sheet.items[:title] + sheet.items[max(title, *led) + 1 :]
    if len(pages) < MIN_CONTENTS_LINES or pages != sorted(pages):
        return sheet.items
    # An entry's first lines have no leader, nor has one that fills its line.
    places = [index for index, item in enumerate(sheet.items) if isinstance(item, TextLine) and item.in_contents]
    dropped = {index for a, b in pairwise(places) if b - a <= MAX_ENTRY_LINES for index in range(a, b)}.union(places)
    return [item for index, item in enumerate(sheet.items) if not (isinstance(item, TextLine) and index in dropped)]


def _blocks(items: Sequence[Paragraph | Grid], mend: Mend) -> Iterator[Block]:
    entries: list[Paragraph] = []
    for item in items:
        if isinstance(item, Paragraph) and not item.level and (_is_item(item) or _hangs_under(entries, item)):
            entries.append(item)
            continue
        if entries:
            yield _list(entries, mend)
            entries = []
        if isinstance(item, Grid):
            yield _table(item, mend)
        elif item.level:
            text = SPACED_LETTERS.sub(lambda word: word[0].replace(" ", ""), " ".join(mend(item.text).split()))
            yield Block(type="heading", text=text, page=item.first.page, level=item.level, ocr=item.first.ocr)
        else:
            yield from _paragraphs(item, mend)
    if entries:
        yield _list(entries, mend)


def _table(grid: Grid, mend: Mend) -> Block:
    if grid.ocr:
        settle_lookalikes(grid)
    table = grid.to_table(mend)
    if len(table.rows) == 1 and table.width < 3:
        return Block(type="paragraph", text=" ".join(table.rows[0]), page=grid.page, ocr=grid.ocr)
    text = "\n".join(" | ".join(row) for row in table.rows)
    return Block(type="table", text=text, page=grid.page, table=table, ocr=grid.ocr)


def _is_item(paragraph: Paragraph) -> bool:
    return bool(paragraph.first.marker) and not NOTE_MARK.fullmatch(paragraph.first.marker)


def _hangs_under(entries: list[Paragraph], paragraph: Paragraph) -> bool:
    """Whether a paragraph is more of a list's last item, set in line with its text."""
    if not entries or not entries[-1].first.marker or paragraph.first.marker:
        return False
    item, left = entries[-1].first, paragraph.first.left
    return (
        item.indent - item.column.left > 1.5 * item.style.size
        and left > item.indent - 2
        and left < item.indent + 4 * item.style.size
    )


def _list(entries: list[Paragraph], mend: Mend) -> Block:
    lines: list[str] = []
    levels: list[TextLine] = []
    for entry in entries:
        first, text = entry.first, mend(entry.text).replace("\n", " ")
        if not first.marker:
            lines[-1] += f" {text}"
            continue
        while levels and not _is_under(first, levels):
            levels.pop()
        if BULLET.fullmatch(first.marker) and first.marker not in MEANINGFUL_BULLETS:
            text = "-" + text.removeprefix(first.marker)
        lines.append("  " * len(levels) + text)
        levels.append(first)
    return Block(type="list", text="\n".join(lines), page=entries[0].first.page, ocr=entries[0].first.ocr)


def _is_under(line: TextLine, levels: Sequence[TextLine]) -> bool:
    """Letters under a number are nested even if they are not indented, and the next number is not even if it is."""
    last = levels[-1]
    if (
        last.marker[0].isdigit()
        and line.marker.startswith(f"{last.marker.rstrip('.')}.")
        and line.marker != last.marker
    ):
        return True
    if _is_deeper(line, last):
        return not (line.marker[0].isdigit() and _follows(line.marker, last.marker))
    is_lettered = line.marker.strip("(.)").islower() and not BULLET.fullmatch(line.marker)
    return is_lettered and last.marker.strip("(.)").isdigit() and not _is_deeper(last, line)


def _follows(marker: str, before: str) -> bool:
    number, previous = marker[:-1], before[:-1]
    return number.isdecimal() and previous.isdecimal() and int(number) == int(previous) + 1


def _is_deeper(line: TextLine, other: TextLine) -> bool:
    """Numbers may be aligned on their right, so both the marker and the text must be further in."""
    shift = line.column.left - other.column.left if line.column.shared_width(other.column) < 0 else 0
    return min(line.left - other.left, line.indent - other.indent) - shift > SAME_INDENT


def _paragraphs(paragraph: Paragraph, mend: Mend) -> Iterator[Block]:
    """A block for each page that the paragraph is on, so that citations name the right one. No sentence is parted."""
    text, start, end = paragraph.text, 0, 0
    for page, lines in groupby(paragraph.lines, key=lambda line: line.page):
        end += sum(len(line.text) + len(WRAP) for line in lines)
        if end > start < len(text):
            stop = match.end() if (match := SENTENCE_BREAK.search(text, end - 1)) else len(text)
            yield Block(type="paragraph", text=mend(text[start:stop].strip()), page=page, ocr=paragraph.first.ocr)
            start = stop
