"""Tables drawn in plain text: with bars, with tabs, or with columns lined up by spaces."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ingestion.structure.markers import is_marker

RULE = re.compile(r"[\s|+:]*[-=─━_]{2}[-=─━_\s|+:┼├┤┌┐└┘┬┴]*|[\s|:-]*-[\s:]*\|[\s|:-]*|\s*[┌├└][─┬┼┴]+[┐┤┘]\s*")
BAR = re.compile(r"(?<!\\)[|│]")
SPACED_CELL = re.compile(r"\S+(?: \S+)*")
SENTENCE_GAP = re.compile(r"[a-z]{2}[.?!]  (?=[A-Z])")
MIN_SPACED_ROWS = 3
MAX_FALSE_STARTS = 4
WIDE = 5


@dataclass(frozen=True)
class TextTable:
    rows: list[list[str]]
    header_rows: int
    end: int
    """The index of the first line after it."""


def is_rule(line: str) -> bool:
    return RULE.fullmatch(line) is not None


def table_at(lines: Sequence[str], start: int) -> TextTable | None:
    """The table that begins at this line, if one does."""
    above = lines[max(start - MAX_FALSE_STARTS, 0) : start]
    for could_be_row, parse in ((BAR.search, _barred), (_has_tabbed_cells, _tabbed), (_has_gap, _spaced)):
        # Trying again at every line of a long run that is no table would take quadratic time.
        was_tried = len(above) == MAX_FALSE_STARTS and all(map(could_be_row, above))
        if not was_tried and (table := parse(lines, start)):
            return table
    return None


def _barred(lines: Sequence[str], start: int) -> TextTable | None:
    rows: list[list[str]] = []
    rules: list[int] = []
    end = start
    while end < len(lines) and (BAR.search(lines[end]) or (rows and is_rule(lines[end]))):
        # Only the first rule is sure to be one: "| - | - |" further down is a row of nils.
        if is_rule(lines[end]) and (not rules or "--" in lines[end] or not BAR.search(lines[end])):
            rules.append(len(rows))
        else:
            rows.append(_between_bars(lines[end]))
        end += 1
    if not rows or not (rules or (len(rows) > 1 and len(rows[0]) == len(rows[1]) > 1)):
        return None
    return TextTable(rows, int(1 in rules and len(rows) > 1), end)


def _between_bars(line: str) -> list[str]:
    cells = BAR.split(line.strip())
    inner = cells[(not cells[0]) : len(cells) - (not cells[-1])]
    return [cell.strip().replace("\\|", "|") for cell in inner]


def _tabbed(lines: Sequence[str], start: int) -> TextTable | None:
    end = start
    while end < len(lines) and (_has_tabbed_cells(lines[end]) or (end > start and is_rule(lines[end]))):
        end += 1
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines[start:end] if not is_rule(line)]
    if len(rows) < 2 or all(is_marker(next(filter(None, row))) and sum(map(bool, row)) == 2 for row in rows):
        return None
    # People press Tab as often as it takes to line a column up; programs write one a cell.
    packed = [[cell for cell in row if cell] for row in rows]
    if len({len(row) for row in rows}) > 1 and len({len(row) for row in packed[1:]}) == 1:
        corner = [""] * (len(packed[1]) - len(packed[0])) if not rows[0][0] else []
        if len(corner) + len(packed[0]) == len(packed[1]):
            rows = [corner + packed[0], *packed[1:]]
    return TextTable(rows, 0, end)


def _has_tabbed_cells(line: str) -> bool:
    return "\t" in line.strip() or ("\t" in line and line.endswith("\t") and bool(line.strip()))


def _spaced(lines: Sequence[str], start: int) -> TextTable | None:
    end = start
    while end < len(lines) and (_has_gap(lines[end]) or (end > start and _belongs_inside(lines, end))):
        end += 1
    body = [line.expandtabs() for line in lines[start:end] if not is_rule(line)]
    if len(body) < 2:
        return None
    edges = _edges(body)
    rows = [_cells(line, edges) for line in body]
    if len(edges) < 2 or (len(edges) == 2 and all(is_marker(row[0]) for row in rows if row[0])):
        return None
    if len(rows) < MIN_SPACED_ROWS and len(edges) < 3:
        return None
    return TextTable(rows, 0, end)


def _edges(lines: Sequence[str]) -> list[int]:
    """A title or a page's footer across the columns would merge several. Then the fullest rows alone decide."""
    counts = [len(SPACED_CELL.findall(line)) for line in lines]
    most, edges = max(counts), _column_starts(lines)
    full = [line for line, count in zip(lines, counts, strict=True) if count == most]
    own = _column_starts(full) if len(full) >= MIN_SPACED_ROWS else []
    # In a narrow directory, a line across the columns is likelier an entry than a title.
    return own if len(own) >= max(len(edges) + 2, WIDE) else edges


def _cells(line: str, edges: Sequence[int]) -> list[str]:
    """A line across the columns stays whole, unless it has a cell for each."""
    if not any(line[at - 1 : at].strip() for at in edges[1:]):
        return [line[left:right].strip() for left, right in pairwise([*edges, None])]
    cells = SPACED_CELL.findall(line)
    return cells if len(cells) == len(edges) else [" ".join(cells), *[""] * (len(edges) - 1)]


def _has_gap(line: str) -> bool:
    return "  " in line.strip() and "  " in SENTENCE_GAP.sub("", line.strip()) and not is_rule(line)


def _belongs_inside(lines: Sequence[str], index: int) -> bool:
    """A rule, or a short label or lone value between two rows."""
    between = index + 1 < len(lines) and _has_gap(lines[index - 1]) and _has_gap(lines[index + 1])
    return is_rule(lines[index]) or (between and len(lines[index].strip()) < len(lines[index + 1]) / 2)


def _column_starts(lines: Sequence[str]) -> list[int]:
    """Columns are parted where no line has text."""
    extents = sorted({cell.span() for line in lines if _has_gap(line) for cell in SPACED_CELL.finditer(line)})
    starts, reach = [], -1
    for left, right in extents:
        if left > reach:
            starts.append(left)
        reach = max(reach, right)
    uncut = [at for at in starts[1:] if not any(line[at - 1 : at].strip() for line in lines)]
    return [0, *uncut]
