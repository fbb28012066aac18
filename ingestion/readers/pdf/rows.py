"""Which of a table's lines make one row, where its cells wrap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from ingestion.readers.pdf.geometry import Box, Rule
from ingestion.readers.pdf.lines import UNFINISHED, Line, Phrase

# Distances are in ems.
ROW_PADDING = 0.18
INTERLEAVED = 0.75
MAX_LEADING = 1.6
MIN_LEADING = 0.95
CENTRED = 0.4

FULL_SHARE = 0.9
TIGHTER = 0.85
MIN_WRAPPED_SHARE = 0.75

Placed = dict[int, Phrase]
"""A line's text by column."""


def ruled_between(upper: Box, lower: Box, rules: Sequence[Rule]) -> bool:
    top, bottom, x = upper.y, lower.y, lower.x
    return any(top < rule.at < bottom and rule.start < x < rule.end for rule in rules)


def group_lines(lines: Sequence[Line], placed: Sequence[Placed], rules: Sequence[Rule]) -> list[list[int]]:
    """The lines of each row: as the rules or the spacing part them, or else as their words suggest."""
    if len(lines) < 2:
        return [[0]] if lines else []
    ruled = [ruled_between(a, b, rules) for a, b in pairwise(lines)]
    steps = [(b.y - a.y) / b.size for a, b in pairwise(lines)]
    leading = min((step for step in steps if step > MIN_LEADING), default=MAX_LEADING)
    spaced = [rule or step > min(leading, MAX_LEADING) + ROW_PADDING for rule, step in zip(ruled, steps, strict=True)]
    for breaks in (ruled, spaced):
        starts = [0, *(index for index, parted in enumerate(breaks, 1) if parted), len(lines)]
        bands = [list(range(start, end)) for start, end in pairwise(starts)]
        if len(bands) > 1 and _are_rows(bands, placed):
            return bands
    return _group_by_words(placed, ruled, steps)


def _are_rows(bands: list[list[int]], placed: Sequence[Placed]) -> bool:
    """Whether the bands are single rows that wrap, and not groups of rows."""
    widths: dict[int, float] = defaultdict(float)
    for line in placed:
        for column, phrase in line.items():
            widths[column] = max(widths[column], phrase.width)
    wrapped = []
    for band in (band for band in bands if len(band) > 1):
        cells = {column: [placed[i][column] for i in band if column in placed[i]] for column in widths}
        breaks = [(a, b, widths[column]) for column, cell in cells.items() for a, b in pairwise(cell)]
        if any(a.is_value and b.is_value for a, b, _ in breaks):
            return False
        full = sum(a.width + b.words[0].width + a.size / 2 > FULL_SHARE * width for a, b, width in breaks)
        uneven = len({len(cell) for cell in cells.values()}) > 1
        flows = any(b.text[0].islower() or UNFINISHED.search(a.text) for a, b, _ in breaks)
        # In a cell that holds a list or an address, the lines are short, but another cell has only one.
        has_one_label = len(cells[min(cells)]) == 1 and not any(it.is_value for cell in cells.values() for it in cell)
        wraps = full >= MIN_WRAPPED_SHARE * len(breaks) and (uneven or flows)
        wrapped.append(has_one_label or wraps or _is_centred_beside_a_list(cells))
    return sum(wrapped) >= MIN_WRAPPED_SHARE * len(wrapped)


def _is_centred_beside_a_list(cells: dict[int, list[Phrase]]) -> bool:
    """Whether one line of figures stands halfway down a label of several lines, and so holds for them all."""
    label, *rest = (cells[column] for column in sorted(cells))
    if len(label) < 2 or not rest or not all(len(cell) == 1 and cell[0].is_value for cell in rest):
        return False
    middle = (label[0].y + label[-1].y) / 2
    return all(abs(cell[0].y - middle) < CENTRED * label[0].size for cell in rest)


def _group_by_words(placed: Sequence[Placed], ruled: list[bool], steps: list[float]) -> list[list[int]]:
    usual = median(steps)
    rows = [[0]]
    for index, (rule, step) in enumerate(zip(ruled, steps, strict=True), 1):
        line, following = placed[index], placed[index + 1] if index + 1 < len(placed) else {}
        row = {column: phrase for member in rows[-1] for column, phrase in placed[member].items()}
        stacked = any(phrase.is_value and column in row and row[column].is_value for column, phrase in line.items())
        wraps = step < INTERLEAVED or (step < MAX_LEADING and _wraps(row, line, following, step < TIGHTER * usual))
        if rule or stacked or not wraps:
            rows.append([])
        rows[-1].append(index)
    return rows


def _wraps(row: Placed, line: Placed, following: Placed, tight: bool) -> bool:
    """Whether a line carries on the row above it, judging by its words."""
    row_has_values = any(phrase.is_value for column, phrase in row.items() if column)
    line_has_values = any(phrase.is_value for column, phrase in line.items() if column)
    if 0 not in line:
        return not (line_has_values and row_has_values) and (len(line) < len(row) or set(row) == {0} or tight)
    if 0 not in row:
        return False
    label, before = line[0].text, row[0].text
    continues = label[0].islower() or label[0] == "(" or bool(UNFINISHED.search(before))
    if before.endswith(":") or (line_has_values and row_has_values):
        return False
    # A wrapped label keeps its type, and is never further left than its start.
    tight &= line[0].words[0].style.bold == row[0].words[0].style.bold and line[0].left > row[0].left - 1
    if set(row) == {0}:
        return continues or tight
    if set(line) == {0}:
        starts_next = 0 in following and following[0].text[0].islower()
        return (continues and not (starts_next and before[0].islower())) or (tight and not starts_next)
    others_continue = len(line) > 2 and all(phrase.text[0].islower() for column, phrase in line.items() if column)
    return tight or (continues and (others_continue or not before[0].islower()))
