"""What the order in which a page was written says about it.

Whatever made the page wrote one column to its end before the next, and a table cell by cell. Where it went back up
the page, the lines that stand level with each other are not one line.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from ingestion.readers.pdf.geometry import Box, Page, bounds
from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.lines import Phrase, is_marker, level_with_each_other

# Distances are in ems.
LINE_GAP = 1.0
MAX_ROW_GAP = 4.0
HANGING = 2.5

MAX_LABEL_WORDS = 9
MIN_PROSE_WORDS = 7
PROSE_LINE_WORDS = 6
MIN_COLUMN_LINES = 3
LINES_A_SWITCH = 6
MAX_FIGURES_SHARE = 0.4
LEVEL_SHARE = 0.85
RULE_OVERHANG_POINTS = 30
MAX_GUTTERS = 12
MAX_HEADER_LINES = 10

Piece = Phrase | Grid


@dataclass(slots=True)
class Gutter:
    x: float
    top: float
    bottom: float
    right_first: bool = False
    """A sidebar is read last, so that its headings do not stand over the table beside it."""


@dataclass(slots=True)
class Stack(Box):
    """Lines that were written one under another."""

    phrases: list[Phrase]

    @property
    def word_count(self) -> int:
        return sum(len(phrase.words) for phrase in self.phrases)

    def add(self, phrases: list[Phrase]) -> None:
        self.phrases += phrases
        self.left, self.top, self.right, self.bottom = bounds([self, *phrases])


def order_of(piece: Piece) -> int:
    return piece.words[0].order if isinstance(piece, Phrase) else piece.cells[0].order


def _goes_back_up(written: Sequence[Piece]) -> bool:
    return any(b.top < a.top - 2 and a.shared_width(b) < 0 for a, b in pairwise(written))


def written_gutter(pieces: Sequence[Piece], page: Page) -> Gutter | None:
    """The tallest clear strip whose two sides were each written in one go."""
    written = sorted(pieces, key=order_of)
    if page.ocr or not _goes_back_up(written):
        return None
    gutters = [gutter for x in _likely_gutters(written) for gutter in _gutters_at(x, written, page)]
    return max(gutters, key=lambda gutter: (round(gutter.bottom - gutter.top), -gutter.x), default=None)


def _likely_gutters(written: Sequence[Piece]) -> list[float]:
    """Just left of the right-hand one of two runs of lines, wherever the writing went back up from one to the other."""
    places: dict[int, float] = {}
    for index, (a, b) in enumerate(pairwise(written)):
        if b.top < a.top - 2 and a.shared_width(b) < 0:
            left, right, run = (a, b, written[index + 1 :]) if a.x < b.x else (b, a, written[index::-1])
            edge = right.left
            for piece in run:
                if piece.left < left.right:
                    break
                edge = min(edge, piece.left)
            places.setdefault(round(edge), edge - 1)
            places.setdefault(round(right.left), right.left - 1)
    return list(places.values())[:MAX_GUTTERS]


def _gutters_at(x: float, written: Sequence[Piece], page: Page) -> Iterator[Gutter]:
    barriers = [piece.y for piece in written if piece.left < x < piece.right]
    barriers += [r.at for r in page.across if r.start < x - RULE_OVERHANG_POINTS and r.end > x + RULE_OVERHANG_POINTS]
    for top, bottom in pairwise([-1.0, *sorted(barriers), page.height + 1]):
        band = [piece for piece in written if top + 1 < piece.y < bottom - 1]
        parts = _parts(band) if len(band) >= 2 * MIN_COLUMN_LINES - 1 else []
        for index, part in enumerate(parts):
            if _are_columns(part, x) and not _heads_figures(part, x, written):
                # The longer column's end, and the head of one that starts higher, face nothing.
                before = _while_on_one_side(parts[:index][::-1], x, part[0].x < x)
                after = _while_on_one_side(parts[index + 1 :], x, part[-1].x < x)
                _, start, _, end = bounds([*before, *part, *after])
                yield Gutter(x, max(start, top + 1), min(end, bottom - 1))


def _parts(written: list[Piece]) -> list[list[Piece]]:
    """Cut wherever all that was written so far lies above all the rest."""
    highest_after = list(accumulate((piece.y for piece in reversed(written)), min))[::-1]
    parts: list[list[Piece]] = []
    lowest = -1.0
    for piece, highest in zip(written, highest_after, strict=True):
        if highest > lowest:
            parts.append([])
        parts[-1].append(piece)
        lowest = max(lowest, piece.bottom)
    return parts


def _while_on_one_side(parts: Sequence[list[Piece]], x: float, left: bool) -> Iterator[Piece]:
    for part in parts:
        if any((piece.x < x) != left for piece in part):
            return
        yield from part


def _are_columns(written: list[Piece], x: float) -> bool:
    sides = [piece for piece in written if piece.x < x], [piece for piece in written if piece.x >= x]
    lines = [
        sum(1 if isinstance(row[0], Phrase) else row[0].row_count for row in level_with_each_other(side))
        for side in sides
    ]
    switches = sum((a.x < x) != (b.x < x) for a, b in pairwise(written))
    if min(lines) < 2 or max(lines) < MIN_COLUMN_LINES or switches > 1 + min(lines) // LINES_A_SWITCH:
        return False
    left, right = ([piece for piece in side if isinstance(piece, Phrase)] for side in sides)
    if not left or not right:
        return True
    if any(_is_mostly_figures(side) for side in (left, right)):
        return False
    if all(map(_has_sentences_or_items, (left, right))):
        return True
    # Some programs write a table column by column, and its rows are then level all the way down.
    fewer, more = sorted((left, right), key=len)
    heights = {round(phrase.y) + step for phrase in more for step in (-1, 0, 1)}
    is_level = sum(round(phrase.y) in heights for phrase in fewer) >= LEVEL_SHARE * len(fewer)
    return min(lines) >= MIN_COLUMN_LINES and not is_level


def _heads_figures(part: list[Piece], x: float, written: Sequence[Piece]) -> bool:
    """The wrapped labels of a table's header were each written in one go too."""
    box = Box(*bounds(part))
    below = [it for it in written if isinstance(it, Phrase) and 0 < it.y - box.bottom < MAX_ROW_GAP * it.size]
    rows = [row for row in level_with_each_other(below) if row[0].x < x < row[-1].x and row[-1].is_value]
    return bool(rows) and box.height < MAX_HEADER_LINES * rows[0][0].size


def _is_mostly_figures(phrases: list[Phrase]) -> bool:
    """A column of prose may hold a small table, but then it has sentences too."""
    figures = sum(phrase.is_value for phrase in phrases)
    return figures > MAX_FIGURES_SHARE * len(phrases) and 3 * figures > sum(len(phrase.words) for phrase in phrases)


def _has_sentences_or_items(phrases: list[Phrase]) -> bool:
    wrapped = sum(len(a.words) > 2 and b.text[0].islower() and b.top > a.y for a, b in pairwise(phrases))
    items = sum(len(phrase.words) > 1 and is_marker(phrase.words[0].text) for phrase in phrases)
    return 4 * (wrapped + items) >= len(phrases) or median(len(phrase.words) for phrase in phrases) >= PROSE_LINE_WORDS


def written_tables(phrases: list[Phrase], page: Page) -> tuple[list[Grid], list[Phrase]]:
    """Borderless tables of wrapped text, whose cells need not start level, and the phrases that are in none."""
    written = sorted(phrases, key=order_of)
    if page.ocr or not _goes_back_up(written):
        return [], phrases
    runs: list[list[list[Stack]]] = [[]]
    for row in _rows(_stacks(written)):
        if runs[-1] and not _goes_under(runs[-1], row):
            runs.append([])
        if len(row) > 1:
            runs[-1].append(row)
    grids, taken = [], set[int]()
    for rows in filter(_is_table_of_text, runs):
        grid, own = _grid(rows, page), {id(phrase) for row in rows for stack in row for phrase in stack.phrases}
        if not any(id(phrase) not in own and grid.holds(phrase) for phrase in phrases):
            grids.append(grid)
            taken |= own
    return grids, [phrase for phrase in phrases if id(phrase) not in taken]


def _stacks(written: list[Phrase]) -> list[Stack]:
    stacks: list[Stack] = []
    for phrase in written:
        if stacks and _is_next_line(stacks[-1].phrases[-1], phrase):
            stacks[-1].add([phrase])
        else:
            stacks.append(Stack(phrase.left, phrase.top, phrase.right, phrase.bottom, [phrase]))
    return stacks


def _is_next_line(last: Phrase, phrase: Phrase) -> bool:
    offset = min(abs(last.left - phrase.left) / HANGING, abs(last.x - phrase.x), abs(last.right - phrase.right))
    is_close = last.y < phrase.top < last.bottom + LINE_GAP * phrase.size
    return is_close and offset < phrase.size and last.shared_width(phrase) > 0 and abs(last.size - phrase.size) < 2


def _rows(stacks: list[Stack]) -> list[list[Stack]]:
    """Stacks side by side. A cell's later paragraphs join its first."""
    rows: list[list[Stack]] = []
    for stack, following in zip(stacks, [*stacks[1:], None], strict=True):
        row = rows[-1] if rows else []
        if row and stack.left > row[-1].right and Box(*bounds(row)).shared_height(stack) > 0:
            row.append(stack)
        elif len(row) > 1 and _is_more_of(row, stack, following):
            row[-1].add(stack.phrases)
        else:
            rows.append([stack])
    return rows


def _is_more_of(row: list[Stack], stack: Stack, following: Stack | None) -> bool:
    cell, size = row[-1], stack.phrases[0].size
    is_under = stack.left > row[-2].right and stack.shared_width(cell) > 0 and 0 < stack.top - cell.bottom < 2 * size
    starts_a_row = following and following.left > stack.right and following.top > cell.bottom
    return is_under and not starts_a_row


def _goes_under(rows: list[list[Stack]], row: list[Stack]) -> bool:
    gap = min(stack.top for stack in row) - max(stack.bottom for stack in rows[-1])
    return (
        len(row) > 1
        and -1 < gap < MAX_ROW_GAP * row[0].phrases[0].size
        and len(_columns([*rows, row])) == max(map(len, [*rows, row]))
    )


def _columns(rows: list[list[Stack]]) -> list[Box]:
    columns: list[Box] = []
    for stack in sorted((stack for row in rows for stack in row), key=lambda stack: stack.left):
        if columns and stack.left < columns[-1].right:
            columns[-1].right = max(columns[-1].right, stack.right)
        else:
            columns.append(Box(stack.left, stack.top, stack.right, stack.bottom))
    return columns


def _is_table_of_text(rows: list[list[Stack]]) -> bool:
    """Short labels beside wrapped text. Tables of figures are better read by their alignment."""
    if len(rows) < 2 or not _goes_back_up([phrase for row in rows for stack in row for phrase in stack.phrases]):
        return False
    labels, cells = [row[0] for row in rows], [stack for row in rows for stack in row[1:]]
    if any(sum(phrase.is_value for phrase in stack.phrases) > 1 for stack in (*labels, *cells)):
        return False
    longest = max(
        median(row[column].word_count for row in rows if column < len(row)) for column in range(1, max(map(len, rows)))
    )
    return (
        sum(stack.phrases[0].is_value for stack in cells) <= MAX_FIGURES_SHARE * len(cells)
        and any(len(stack.phrases) > 1 and stack.word_count >= MIN_PROSE_WORDS for stack in cells)
        and median(label.word_count for label in labels) <= min(MAX_LABEL_WORDS, 0.8 * longest)
        and not all(label.word_count == 1 and label.phrases[0].text[0].isdigit() for label in labels)
    )


def _grid(rows: list[list[Stack]], page: Page) -> Grid:
    columns = _columns(rows)
    cells = [
        Cell.of(
            [word for phrase in stack.phrases for word in phrase.words],
            page.number,
            number,
            next(index for index, column in enumerate(columns) if stack.left < column.right),
        )
        for number, row in enumerate(rows)
        for stack in row
    ]
    edges = [columns[0].left, *((a.right + b.left) / 2 for a, b in pairwise(columns)), columns[-1].right]
    return Grid(*bounds(cells), cells, edges, page.number, False, page.ocr)
