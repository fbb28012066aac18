"""From a page's words and rules to its lines of prose and its tables, in reading order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ingestion.readers.pdf.columns import in_reading_order
from ingestion.readers.pdf.fills import explain_fills
from ingestion.readers.pdf.flows import Piece, written_tables
from ingestion.readers.pdf.geometry import Box, Page, Rule, Style, Word, bounds
from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.line_numbers import drop_line_numbers
from ingestion.readers.pdf.lines import BULLETS, Line, Phrase, is_marker, level_with_each_other, lines_of
from ingestion.readers.pdf.ruled import find_ruled_tables
from ingestion.readers.pdf.unruled import CLAUSE_NUMBER, find_unruled_tables

TYPED_RULE = re.compile(r"[-=─—]{6,}|_{50,}")
BULLET_WITHOUT_SPACE = re.compile(rf"([{BULLETS}](?<![¾Ø\ufffd])|\d{{1,2}}\)|\([a-z]\))([A-Z].*)")


@dataclass(slots=True)
class TextLine(Box):
    """What is kept of a line once its page has been laid out. Words take too much memory to keep for a whole book."""

    text: str
    marker: str
    """Its bullet or number, which the text also starts with."""
    indent: float
    """Where the text starts after the marker."""
    first_word: float
    """The width of its first word, which tells whether the line above was broken on purpose."""
    style: Style
    uniform: bool
    """All its words are as bold as each other, and of one colour."""
    column: Box
    page: int
    ocr: bool
    in_contents: bool
    turned: bool
    phrases: list[Cell]
    """Its parts, if wide gaps part it: it may be the header of a table that starts further on."""


@dataclass(slots=True)
class Sheet:
    """A page, laid out."""

    number: int
    height: float
    items: list[TextLine | Grid]


def lay_out(page: Page) -> Sheet:
    _take_typed_rules(page)
    drop_line_numbers(page)
    grids, words = find_ruled_tables(page)
    phrases = [phrase for line in lines_of(word for word in words if not word.turned) for phrase in line.phrases]
    written, phrases = written_tables(phrases, page)
    grids += written
    leaders = [word for word in words if word.text == "." or "...." in word.text or "……" in word.text]
    items: list[TextLine | Grid] = []
    for pieces in in_reading_order([*phrases, *grids], page):
        column = Box(*bounds(pieces))
        for item in _read_down(pieces, page):
            items.append(_summarise(item, column, page, leaders) if isinstance(item, Line) else item)
    tables = [item for item in items if isinstance(item, Grid)]
    if tables and page.fills:
        explain_fills(page, tables, [it for it in phrases if not any(table.holds(it) for table in tables)])
    for word in words:
        if word.turned:
            items.append(_summarise(Line.of([Phrase.of([word])]), Box(*bounds([word])), page, []))
    return Sheet(page.number, page.height, items)


def _take_typed_rules(page: Page) -> None:
    """A row of dashes is a rule, not text."""
    typed = [word for word in page.words if word.text[0] in "-=_─—" and TYPED_RULE.fullmatch(word.text)]
    if typed:
        page.across += [Rule(word.y, word.left, word.right) for word in typed]
        page.words = [word for word in page.words if not TYPED_RULE.fullmatch(word.text)]


def _read_down(pieces: list[Piece], page: Page) -> Iterator[Line | Grid]:
    lines = [Line.of(row) for row in level_with_each_other(piece for piece in pieces if isinstance(piece, Phrase))]
    for row in level_with_each_other(piece for piece in pieces if isinstance(piece, Grid)):
        top = min(grid.top for grid in row)
        yield from find_unruled_tables([line for line in lines if line.y < top], page)
        yield from row
        lines = [line for line in lines if line.y >= top]
    yield from find_unruled_tables(lines, page)


def _summarise(line: Line, column: Box, page: Page, leaders: list[Word]) -> TextLine:
    words, text = line.words, line.text
    first, marker, indent = words[0], "", line.left
    if len(words) > 1 and (is_marker(first.text) or _numbers_a_clause(first, words[1])):
        marker, indent, words = first.text, words[1].left, words[1:]
    elif glued := BULLET_WITHOUT_SPACE.fullmatch(text):
        marker, indent, text = glued[1], line.left + first.style.size / 2, f"{glued[1]} {glued[2]}"
    styles = [word.style for word in words]
    style, uniform = styles[0], True
    if len(set(map(id, styles))) > 1:
        style = Counter(styles).most_common(1)[0][0]
        lettered = [word.style for word in words if word.text[0].isalnum()]
        uniform = all(other.bold == style.bold and other.colour == style.colour for other in lettered)
    led = bool(leaders) and sum(len(word.text) for word in leaders if line.holds(word)) > 5
    in_contents = led and bool(re.search(r"[ .](?:\d{1,3}|[ivx]{1,5})$", text))
    top, bottom = words[len(words) // 2].top, words[len(words) // 2].bottom
    return TextLine(
        line.left,
        top,
        line.right,
        bottom,
        text,
        marker,
        indent,
        first.width,
        style,
        uniform,
        column,
        page.number,
        page.ocr,
        in_contents,
        first.turned,
        [Cell.of(phrase.words, page.number, 0, 0) for phrase in line.phrases] if len(line.phrases) > 1 else [],
    )


def _numbers_a_clause(first: Word, second: Word) -> bool:
    set_apart = second.left - first.right > 0.6 * second.style.size
    return bool(CLAUSE_NUMBER.fullmatch(first.text)) and second.text[0].isupper() and (set_apart or "." in first.text)
