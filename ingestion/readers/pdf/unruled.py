"""Finding the tables that have no drawn cells among a column's lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from ingestion.readers.pdf.aligned import covered, find_columns, has_data, tabulate
from ingestion.readers.pdf.geometry import Box, Page, bounds
from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.lines import FIGURE, Line, is_marker

# Distances are in ems.
MAX_ROW_GAP = 2.6
MAX_HEADER_GAP = 1.6
BLANK_LINE = 0.8
WRAPPED_GAP = 0.5
RULE_REACH = 1.5
MIN_TEXT_GUTTER = 1.3
TITLE_OFFSET = 3.0

RULE_SLACK_POINTS = 10
LARGER_TYPE = 1.15
FIGURES_SHARE = 0.5
DRAWN_SHARE = 0.15
MIN_FILLED_SHARE = 0.35
MAX_GROUP_LABEL_WORDS = 10
MAX_LINES_BETWEEN_ROWS = 6
CAPTION = re.compile(
    r"(?:table|exhibit|figure|chart|schedule|annex|appendix)\s+[A-Z]{0,3}[-.]?[\dIVX]|(?:source|note)s?\s?[:.]", re.I
)
CLAUSE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?")


def find_unruled_tables(lines: list[Line], page: Page) -> Iterator[Line | Grid]:
    """The lines in order, with each table in place of its own."""
    done = index = 0
    while index < len(lines):
        if not _is_row(lines[index]):
            index += 1
            continue
        end = _last_row(lines, index) + 1
        if end - index > 1 and len(columns := find_columns(lines[index:end])) > 1:
            start, stop = _header_start(lines, index, done, columns, page), _tail_end(lines, end, columns)
            start += _title_lines(lines[start:stop], columns)
            title = _centred_title(lines[start:stop], columns)
            grid = tabulate(lines[start + len(title) : stop], page)
            if grid and _is_table(grid, lines[start:stop], page):
                yield from lines[done:start]
                yield _with_title(grid, title) if title else grid
                done = end = stop
        index = end
    yield from lines[done:]


def _is_row(line: Line) -> bool:
    if len(line.phrases) < 2 or CAPTION.match(line.phrases[0].text):
        return False
    first, second = line.phrases[:2]
    is_clause = "." in first.text and CLAUSE_NUMBER.fullmatch(first.text) and second.text.endswith((".", ":", ";"))
    return not (len(line.phrases) == 2 and (is_marker(first.text) or is_clause) and not second.is_value)


def _last_row(lines: list[Line], first: int) -> int:
    last = first
    for index in range(first + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        if line.top - above.bottom > MAX_ROW_GAP * line.size or index - last > MAX_LINES_BETWEEN_ROWS:
            break
        if CAPTION.match(line.text) or _heads_another_table(line, above, lines[index + 1 : index + 2]):
            break
        if _is_row(line):
            if line.top - above.bottom > line.size and not _fits(line, lines[first : last + 1]):
                break
            last = index
        elif _runs_across(line, lines[last], lines[index + 1 : index + 3]):
            break
    return last


def _heads_another_table(line: Line, above: Line, following: list[Line]) -> bool:
    """Whether, after figures and a gap, a lone phrase stands over the columns and over a line of headings."""
    if (
        len(line.phrases) > 1
        or not has_data(above)
        or line.top - above.bottom < BLANK_LINE * line.size
        or not following
    ):
        return False
    return line.left > above.phrases[0].right and following[0].phrases[0].is_figure != above.phrases[0].is_figure


def _fits(line: Line, rows: list[Line]) -> bool:
    """Whether a line after a gap keeps to the columns of the rows above."""
    if len(rows) < 3:
        return True
    columns = find_columns(rows[-8:])
    if len(columns) < 2:
        return False
    homes = [covered(phrase, columns) for phrase in line.phrases]
    clashes = sum(len(home) > 1 for home in homes) + len(homes) - len({home[0] for home in homes})
    return 2 * clashes < len(homes)


def _runs_across(line: Line, row: Line, following: list[Line]) -> bool:
    """Whether a line is prose, which starts at the left and passes over the columns."""
    second = row.phrases[1]
    if line.left > row.phrases[0].right or line.right < second.x:
        return False
    heads_a_group = (
        len(line.words) < MAX_GROUP_LABEL_WORDS and any(map(has_data, following[:1])) and not line.text.endswith(".")
    )
    # A bold label may have a remark in brackets after it, however long.
    is_remarked = line.words[0].style.bold and line.text.endswith(")") and line.right < row.right
    resumes = any(
        len(it.phrases) >= len(row.phrases) - 1 > 1 and any(p.is_value for p in it.phrases) for it in following
    )
    return not (heads_a_group or (is_remarked and resumes))


def _header_start(lines: list[Line], first: int, limit: int, columns: list[Box], page: Page) -> int:
    """Take in the lines above the first full row that head its columns."""
    left, right = columns[0].left, columns[-1].right
    start = first
    while start > limit and first - start < 5:
        line, below = lines[start - 1], lines[start]
        if below.top - line.bottom > MAX_HEADER_GAP * line.size or CAPTION.match(line.text):
            break
        if line.size > LARGER_TYPE * below.size or (start > limit + 1 and _wraps_a_caption(lines[start - 2], line)):
            break
        long_rules = [
            r for r in page.across if r.start < left + RULE_SLACK_POINTS and r.end > right - RULE_SLACK_POINTS
        ]
        if any(line.y < rule.at < below.y for rule in long_rules) and not has_data(below):
            break
        boxed = any(line.top - RULE_REACH * line.size < rule.at < line.y for rule in long_rules)
        if line.left < columns[0].right and not (boxed and line.right < columns[1].left):
            break
        start -= 1
    return start


def _title_lines(lines: list[Line], columns: list[Box]) -> int:
    """A title at the left with a date at the right looks like a row, but a gap parts it from the real header."""
    first = lines[0]
    if (
        len(columns) < 4
        or len(first.phrases) != 2
        or first.left > columns[0].left + RULE_SLACK_POINTS
        or has_data(first)
    ):
        return 0
    for count, (above, line) in enumerate(pairwise(lines[:4]), 1):
        if line.top - above.bottom > BLANK_LINE * line.size:
            return count if len(line.phrases) > 2 and not has_data(line) else 0
        if len(line.phrases) > 2:
            break
    return 0


def _centred_title(lines: list[Line], columns: list[Box]) -> list[Line]:
    """Two lines or more that are centred on the whole table head none of its columns, however short they are."""
    first, middle = lines[0], (columns[0].left + columns[-1].right) / 2
    centred = list(takewhile(lambda line: len(line.phrases) == 1 and abs(line.x - first.x) < line.size, lines))
    return (
        centred if len(centred) > 1 and len(columns) > 3 and abs(first.x - middle) < TITLE_OFFSET * first.size else []
    )


def _with_title(grid: Grid, title: list[Line]) -> Grid:
    """In one cell across the top. Left as lines, each would pass for a heading that ends the one before it."""
    for cell in grid.cells:
        cell.row += 1
    words = [word for line in title for word in line.words]
    grid.cells.insert(0, Cell.of(words, grid.page, 0, 0, 1, grid.column_count))
    grid.top = title[0].top
    return grid


def _wraps_a_caption(above: Line, line: Line) -> bool:
    return bool(CAPTION.match(above.text)) and line.top - above.bottom < WRAPPED_GAP * line.size


def _tail_end(lines: list[Line], end: int, columns: list[Box]) -> int:
    """Take in the wrapped ends of the last row's cells."""
    centred_end = end + _lines_over_centred_figures(lines[:end])
    while end < len(lines):
        line = lines[end]
        over = covered(line, columns)
        if line.top - lines[end - 1].bottom > WRAPPED_GAP * line.size or len(over) > 1 or CAPTION.match(line.text):
            break
        if over == [0] and end >= centred_end and not (line.text[0].islower() or line.text[0] == "("):
            break
        end += 1
    return end


def _lines_over_centred_figures(lines: list[Line]) -> int:
    """The lines of the last label above its figures, if the label before ends below its own. As many will follow."""
    for count, (line, above) in enumerate(pairwise(reversed(lines[-2 * MAX_LINES_BETWEEN_ROWS :]))):
        if len(above.phrases) > 1:
            break
        if line.top - above.bottom > WRAPPED_GAP * above.size:
            return count
    return 0


def _is_table(grid: Grid, lines: list[Line], page: Page) -> bool:
    full = [row for row in grid.by_row() if len(row) > 1]
    if len(full) < 2 or _is_chart(grid, page):
        return False
    later = [cell for row in full for cell in row[1:]]
    figures = sum(bool(FIGURE.fullmatch(cell.text)) for cell in later) / len(later)
    if len(full) == 2 and (grid.column_count < 3 or len(later) < 2 * (grid.column_count - 1) - 1):
        return False
    if len(full) == 2 and not figures and any(len(cell.text.split()) > 5 for cell in full[0]):
        return False
    if grid.column_count == 2 and figures < FIGURES_SHARE and all(_only_numbers_a_clause(row[0].text) for row in full):
        return False
    if _is_contents(grid, page):
        return False
    rows = [line for line in lines if len(line.phrases) > 1]
    gaps = sorted(max(b.left - a.right for a, b in pairwise(row.phrases)) / row.size for row in rows)
    return figures >= FIGURES_SHARE or gaps[len(gaps) // 2] > MIN_TEXT_GUTTER


def _only_numbers_a_clause(text: str) -> bool:
    return is_marker(text) or bool(CLAUSE_NUMBER.fullmatch(text))


def _is_chart(grid: Grid, page: Page) -> bool:
    """Whether the text only labels a drawing."""
    drawn = [curve for curve in page.curves if grid.holds(curve) and curve.area < 2 * grid.area]
    if drawn and Box(*bounds(drawn)).area > DRAWN_SHARE * grid.area:
        return True
    return len(grid.cells) < MIN_FILLED_SHARE * grid.row_count * grid.column_count


def _is_contents(grid: Grid, page: Page) -> bool:
    """Whether the rows are titles with rising page numbers."""
    if grid.column_count > 3:
        return False
    numbers = [cell.text for cell in grid.cells if cell.column == grid.column_count - 1]
    if len(numbers) < 4 or not all(number.isdecimal() and len(number) < 4 for number in numbers):
        return False
    led = sum("...." in word.text or word.text == "." for word in page.words) >= len(numbers) / 2
    return led and sorted(numbers, key=int) == numbers
