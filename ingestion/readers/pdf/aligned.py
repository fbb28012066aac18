"""The rows, columns and header of a table that shows them by alignment alone."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby, pairwise

from ingestion.readers.pdf.geometry import Box, Page, Rule, Word, bounds
from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.lines import UNFINISHED, Line, Phrase
from ingestion.readers.pdf.rows import Placed, group_lines, ruled_between

# Distances are in ems, but for the indent, which is in points.
NARROW_GUTTER = 1.5
MORE_THAN_A_SPACE = 0.4
SPACE = 0.27
CENTRED = 1.2
LABEL_INDENT = 20
WIDER_SPACE = 1.4
EVEN_SPACES = 1.2
LONG_RULE_SHARE = 0.8
MAX_HEADER_LINES = 9
YEARS = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\D{0,2}")


def tabulate(lines: list[Line], page: Page) -> Grid | None:
    box = Box(*bounds(lines))
    rules = [r for r in page.across if box.top < r.at < box.bottom and r.start < box.right and r.end > box.left]
    depth = _header_depth(lines, rules, box)
    columns = find_columns(lines[depth:])
    if len(columns) < 2:
        return None
    columns = _with_header_columns(columns, lines[:depth])
    edges = [box.left, *((a.right + b.left) / 2 for a, b in pairwise(columns)), box.right]
    cells = _header_cells(lines[:depth], columns, rules, page.number)
    start = max((cell.row + cell.rows for cell in cells), default=0)
    placed = [_place(line, columns) for line in lines[depth:]]
    _move_stray_dashes(placed, len(columns))
    for row, members in enumerate(group_lines(lines[depth:], placed, rules), start):
        for column in sorted({column for index in members for column in placed[index]}):
            words = [word for index in members if column in placed[index] for word in placed[index][column].words]
            cells.append(Cell.of(words, page.number, row, column))
    grid = Grid(box.left, box.top, box.right, box.bottom, cells, edges, page.number, False, page.ocr)
    grid.close_up()
    return grid


def find_columns(lines: Sequence[Line]) -> list[Box]:
    """The strips that text keeps to. The fullest lines set them, so that a phrase over two columns joins neither."""
    columns: list[Box] = []
    for line in sorted(lines, key=lambda line: -len(line.phrases)):
        if len(line.phrases) < 2:
            break
        for phrase in line.phrases:
            touched = [column for column in columns if column.left < phrase.right and phrase.left < column.right]
            if not touched:
                columns.append(Box(phrase.left, phrase.top, phrase.right, phrase.bottom))
            elif len(touched) == 1:
                touched[0].left, touched[0].right = (
                    min(touched[0].left, phrase.left),
                    max(touched[0].right, phrase.right),
                )
    return _without_strays(sorted(columns, key=lambda column: column.left), lines)


def _without_strays(columns: list[Box], lines: Sequence[Line]) -> list[Box]:
    """Join neighbouring strips that are really one: text often runs over both, or no line has text in each."""
    index = 0
    while index + 1 < len(columns):
        first, second = columns[index : index + 2]
        parted = bridged = 0
        for line in lines:
            starts = [p for p in line.phrases if p.left < first.right and p.right > first.left]
            if starts and starts[-1].right > second.left:
                bridged += len(line.phrases) > 1
            elif starts:
                parted += any(p.left < second.right and p.right > second.left for p in line.phrases)
        if bridged > parted or (not parted and second.left - first.right < NARROW_GUTTER * first.height):
            first.right = columns.pop(index + 1).right
        else:
            index += 1
    return columns


def _with_header_columns(columns: list[Box], header: Sequence[Line]) -> list[Box]:
    """Add the columns that have a heading and nothing under it."""
    if not header:
        return columns
    lowest = max(reversed(header), key=lambda line: len(line.phrases))
    if len(lowest.phrases) <= len(columns):
        return columns
    unused = [phrase for phrase in lowest.phrases if all(phrase.shared_width(column) <= 0 for column in columns)]
    return sorted([*columns, *unused[: len(lowest.phrases) - len(columns)]], key=lambda column: column.left)


def covered(box: Box, columns: Sequence[Box]) -> list[int]:
    """The columns that a box lies over, or else the nearest."""
    shares = [box.shared_width(column) for column in columns]
    return [index for index, share in enumerate(shares) if share > 0] or [shares.index(max(shares))]


def _place(line: Line, columns: Sequence[Box]) -> Placed:
    placed: Placed = {}
    for whole in line.phrases:
        for phrase in _parted(whole, columns):
            column = covered(phrase, columns)[0]
            placed[column] = Phrase.of(placed[column].words + phrase.words) if column in placed else phrase
    return placed


def _move_stray_dashes(placed: list[Placed], width: int) -> None:
    """A spreadsheet sets a dash at the left of its cell, right against the figure in the cell before."""
    for line, below in zip(placed, [*placed[1:], {}], strict=False):
        for column, phrase in sorted(line.items(), reverse=True):
            if len(phrase.words) != 2 or phrase.words[1].text != "-" or column + 1 == width:
                continue
            figure, dash = (Phrase.of([word]) for word in phrase.words)
            # A range that wraps ends in a dash too, but its next line has no label.
            if figure.is_figure and column and (0 in below or not below) and line.get(column + 1, dash).text == "-":
                line[column], line[column + 1] = figure, dash


def _parted(phrase: Phrase, columns: Sequence[Box]) -> list[Phrase]:
    """Part a phrase that is really the cells of neighbouring columns, set close together."""
    if len(phrase.words) == 1 or len(over := covered(phrase, columns)) == 1:
        return [phrase]
    groups: dict[int, list[Word]] = {}
    for word in phrase.words:
        own = covered(word, columns)
        if len(own) > 1:
            return [phrase]
        groups.setdefault(own[0], []).append(word)
    parts = [Phrase.of(words) for words in groups.values()]
    wide = all(b.left - a.right > MORE_THAN_A_SPACE * phrase.size for a, b in pairwise(parts))
    return parts if len(parts) == len(over) and (wide or all(part.is_value for part in parts[1:])) else [phrase]


def has_data(line: Line) -> bool:
    """Whether a line gives figures, years over columns aside."""
    later = line.phrases[1:]
    figures = [phrase for phrase in later if phrase.is_figure and not YEARS.fullmatch(phrase.text)]
    return bool(figures) and 2 * sum(phrase.is_value for phrase in later) >= len(later)


def _header_depth(lines: list[Line], rules: list[Rule], box: Box) -> int:
    """How many lines the header takes: those above the first long rule, or else above the first figures."""
    first_data = next((index for index, line in enumerate(lines) if has_data(line)), None)
    ruled = [
        bisect([line.y for line in lines], rule.at)
        for rule in rules
        if rule.end - rule.start > LONG_RULE_SHARE * box.width
        and rule.start < box.left + (1 - LONG_RULE_SHARE) / 2 * box.width
    ]
    ruled = [depth for depth in ruled if 0 < depth <= min(MAX_HEADER_LINES, len(lines) - 1)]
    ruled = [depth for depth in ruled if any(len(line.phrases) > 1 for line in lines[:depth])]
    if ruled and (first_data is None or sum(map(has_data, lines[: ruled[0]])) <= (len(lines) > 2 * ruled[0] + 1)):
        return ruled[0]
    bold = next((index for index, line in enumerate(lines) if not all(word.style.bold for word in line.words)), 0)
    rows = [line for line in lines[first_data:] if len(line.phrases) > 1]
    if first_data is None or first_data > MAX_HEADER_LINES or 2 * sum(map(has_data, rows)) < len(rows):
        first_data = bold if bold <= MAX_HEADER_LINES else 0
    elif bold and any(len(line.phrases) > 1 and line.left < box.left + LABEL_INDENT for line in lines[:bold]):
        first_data = min(first_data, bold)
    while (
        first_data and len(lines[first_data - 1].phrases) == 1 and lines[first_data - 1].left < box.left + LABEL_INDENT
    ):
        first_data -= 1
    return first_data


def _header_cells(lines: list[Line], columns: list[Box], rules: list[Rule], page: int) -> list[Cell]:
    """Stack the header's phrases into cells, each in the row below the cells that are over it."""
    stacks: list[tuple[range, list[Word]]] = []
    parted = [[part for phrase in line.phrases for part in _parted_heading(phrase, line, columns)] for line in lines]
    for index, phrases in enumerate(parted):
        below = [phrase for line in parted[index + 1 :] for phrase in line]
        for phrase, extent in zip(phrases, _header_extents(phrases, below, columns, rules), strict=True):
            above = next((stack for stack in reversed(stacks) if set(stack[0]) & set(extent)), None)
            if above and above[0] == extent and not ruled_between(Box(*bounds(above[1])), phrase, rules):
                above[1].extend(phrase.words)
            else:
                stacks.append((extent, list(phrase.words)))
    cells: list[Cell] = []
    depths = [0] * len(columns)
    for extent, words in stacks:
        row = max(depths[column] for column in extent)
        cells.append(Cell.of(words, page, row, extent.start, 1, len(extent)))
        depths[extent.start : extent.stop] = [row + 1] * len(extent)
    for cell in cells:
        if all(depth == cell.row + 1 for depth in depths[cell.column : cell.column + cell.columns]):
            cell.rows = max(depths) - cell.row
    return cells


def _parted_heading(phrase: Phrase, line: Line, columns: list[Box]) -> list[Phrase]:
    """Part the headings of neighbouring columns where they nearly touch."""
    by_column = [Phrase.of(list(words)) for _, words in groupby(phrase.words, lambda it: _main_column(it, columns))]
    if len(by_column) > 1 and len(line.phrases) > 1 and all(_keeps_to_a_column(it, columns) for it in by_column):
        return by_column
    spaces = [b.left - a.right for it in line.phrases for a, b in pairwise(it.words)]
    groups = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        wide = word.left - before.right > max(
            min(WIDER_SPACE * min(spaces), MORE_THAN_A_SPACE * phrase.size), SPACE * phrase.size
        )
        if wide and _main_column(before, columns) != _main_column(word, columns):
            groups.append([])
        groups[-1].append(word)
    parts = [Phrase.of(words) for words in groups]
    apart = all(_main_column(a, columns) < _main_column(b, columns) for a, b in pairwise(parts))
    evenly_spaced = (
        len(phrase.words) > 2
        and len(parts) > 1
        and max(spaces) < EVEN_SPACES * min(spaces) < 2 * MORE_THAN_A_SPACE * phrase.size
    )
    return parts if apart and not (evenly_spaced or len(line.phrases) == 1) else _parted(phrase, columns)


def _keeps_to_a_column(phrase: Phrase, columns: Sequence[Box]) -> bool:
    column = columns[_main_column(phrase, columns)]
    offset = min(abs(phrase.left - column.left), abs(phrase.x - column.x), abs(phrase.right - column.right))
    return len(covered(phrase, columns)) == 1 and offset < MORE_THAN_A_SPACE * phrase.size


def _main_column(box: Box, columns: Sequence[Box]) -> int:
    return max(range(len(columns)), key=lambda column: box.shared_width(columns[column]))


def _header_extents(phrases: list[Phrase], below: list[Phrase], columns: list[Box], rules: list[Rule]) -> list[range]:
    """The columns that each phrase of a header line stands for: those of its underline, or those it is centred on."""
    if len(phrases) == len(columns) and not below:
        # A spreadsheet sets labels at the left of their cells and figures at the right, so only their order tells.
        return [range(column, column + 1) for column in range(len(columns))]
    own = [covered(phrase, columns) for phrase in phrases]
    extents = []
    for index, (phrase, over) in enumerate(zip(phrases, own, strict=True)):
        low = min(own[index - 1][-1] + 1, over[0]) if index else min(1, over[0])
        high = max(own[index + 1][0], over[-1] + 1) if index + 1 < len(own) else len(columns)
        under = [it for it in below if it.top < phrase.bottom + phrase.size / 2 and it.shared_width(phrase) > 0]
        wraps = len(under) == 1 and _is_one_heading(phrase, under[0]) and not ruled_between(phrase, under[0], rules)
        if wraps and len(over) == 1:
            pass
        elif len(phrases) >= len(columns) - 1 and len(over) > 1:
            over = [_main_column(phrase, columns)]
        elif underlined := _underlined(phrase, phrases, columns, rules):
            over = underlined
        elif below or 2 * len(phrases) <= len(columns):
            over = _centred_on(phrase, over, range(low, high), columns, len(phrases))
        extents.append(range(over[0], over[-1] + 1))
    return extents


def _is_one_heading(upper: Phrase, lower: Phrase) -> bool:
    flush = min(abs(upper.left - lower.left), abs(upper.right - lower.right)) < 1
    return flush or lower.text[0].islower() or bool(UNFINISHED.search(upper.text))


def _underlined(phrase: Phrase, line: list[Phrase], columns: list[Box], rules: list[Rule]) -> list[int]:
    for rule in rules:
        if phrase.y < rule.at < phrase.bottom + 2 * phrase.size and rule.start < phrase.x < rule.end:
            over = [index for index, column in enumerate(columns) if rule.start < column.x < rule.end]
            alone = sum(rule.start < other.x < rule.end for other in line) == 1
            centred = abs((rule.start + rule.end) / 2 - phrase.x) < 2 * phrase.size
            near = rule.at < phrase.bottom + phrase.size
            return over if alone and len(over) < len(columns) and (centred or near) else []
    return []


def _centred_on(phrase: Phrase, over: list[int], free: range, columns: list[Box], peers: int) -> list[int]:
    if len(over) == 1 and phrase.shared_width(columns[over[0]]) > 0 and (2 * peers > len(columns) or peers == 1):
        return over
    fitting = [
        list(range(start, end + 1))
        for start in range(free.start, over[0] + 1)
        for end in range(over[-1], free.stop)
        if abs((columns[start].left + columns[end].right) / 2 - phrase.x) < CENTRED * phrase.size
        and end - start < len(columns) / peers
    ]
    return max(fitting, key=len, default=over)
