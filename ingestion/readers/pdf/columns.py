"""Reading order: a page cut into the columns that a person reads one after another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from ingestion.readers.pdf.flows import RULE_OVERHANG_POINTS, Gutter, Piece, order_of, written_gutter
from ingestion.readers.pdf.geometry import Box, Page, bounds
from ingestion.readers.pdf.grid import Grid
from ingestion.readers.pdf.lines import Line, Phrase, is_marker, level_with_each_other

MIN_PROSE_WORDS = 4
MIN_PROSE_LINES = 3
MIN_PROSE_EMS = 10
MAX_LINE_GAP_EMS = 1.2
MAX_TITLE_GAP_EMS = 2.0
MAX_COLUMN_SHARE = 0.7
ALIKE_SHARE = 0.75
MIN_FACING_SHARE = 0.6
TALL_PASSAGE_POINTS = 60
SAME_END_POINTS = 4
MIN_TABLE_RULES = 4
MAX_CUTS = 12


def in_reading_order(pieces: Sequence[Piece], page: Page, cuts: int = 0) -> Iterator[list[Piece]]:
    """Groups of pieces, each of which reads straight down."""
    found = [find(pieces, page) for find in (written_gutter, _find_gutter, _sidebar_gutter) if cuts < MAX_CUTS]
    gutter = max(
        filter(None, found), key=lambda it: sum(it.top <= piece.y <= it.bottom for piece in pieces), default=None
    )
    if gutter is None:
        if pieces:
            yield list(pieces)
        return
    gutter.top = _top_with_titles(gutter, pieces)
    beside = [piece for piece in pieces if gutter.top <= piece.y <= gutter.bottom]
    for part in (
        [piece for piece in pieces if piece.y < gutter.top],
        [piece for piece in beside if (piece.x < gutter.x) != gutter.right_first],
        [piece for piece in beside if (piece.x < gutter.x) == gutter.right_first],
        [piece for piece in pieces if piece.y > gutter.bottom],
    ):
        yield from in_reading_order(part, page, cuts + 1)


def _top_with_titles(gutter: Gutter, pieces: Sequence[Piece]) -> float:
    """Lists side by side may have their titles in one band, which a rule parts from them."""
    above = level_with_each_other(piece for piece in pieces if piece.y < gutter.top)
    below = level_with_each_other(piece for piece in pieces if gutter.top <= piece.y <= gutter.bottom)
    if not above or not below or not len(above[-1]) == len(below[0]) > 1:
        return gutter.top
    are_titles = all(
        isinstance(title, Phrase)
        and isinstance(item, Phrase)
        and is_marker(item.words[0].text)
        and not is_marker(title.words[0].text)
        and not title.left < gutter.x < title.right
        and title.shared_width(item) > 0
        and item.top - title.bottom < MAX_TITLE_GAP_EMS * title.size
        for title, item in zip(above[-1], below[0], strict=True)
    )
    return min(title.top for title in above[-1]) if are_titles else gutter.top


def _find_gutter(pieces: Sequence[Piece], page: Page) -> Gutter | None:
    if not pieces:
        return None
    whole = Box(*bounds(pieces))
    passages = _passages(
        [piece for piece in pieces if isinstance(piece, Phrase) and piece.width < MAX_COLUMN_SHARE * whole.width]
    )
    gutters = [
        gutter
        for passage in passages
        for x in (passage.left - 2, passage.right + 2)
        if whole.left < x < whole.right and (gutter := _gutter_beside(passage, x, pieces, passages, page))
    ]
    return max(gutters, key=lambda gutter: gutter.bottom - gutter.top, default=None)


def _sidebar_gutter(pieces: Sequence[Piece], page: Page) -> Gutter | None:
    """Where a table's rules end beside running text that was written apart from its rows."""
    rules = [rule for rule in page.across if rule.end - rule.start > page.width / 2]
    for ends, side in (([rule.start for rule in rules], -1), ([rule.end for rule in rules], 1)):
        edge = side * max((side * end for end in ends if _is_shared(end, ends)), default=0)
        heights = [rule.at for rule, end in zip(rules, ends, strict=True) if abs(end - edge) < SAME_END_POINTS]
        if len(heights) < MIN_TABLE_RULES:
            continue
        x = edge + side * SAME_END_POINTS
        barriers = [piece for piece in pieces if piece.left < x < piece.right]
        top = max((piece.bottom for piece in barriers if piece.y < min(heights)), default=0)
        bottom = min((piece.top for piece in barriers if piece.y >= min(heights)), default=page.height)
        beside = sorted((piece for piece in pieces if top <= piece.y <= bottom), key=order_of)
        outside = [(piece.x - x) * side > 0 for piece in beside]
        lines = [piece.text for piece in compress(beside, outside)]
        flows = MIN_PROSE_LINES <= sum(line[0].islower() for line in lines) > len(lines) / 3
        if flows and 0 < sum(one != two for one, two in pairwise(outside)) <= 2:
            top = min(piece.top for piece in beside if (piece.x - x) * side <= 0)
            return Gutter(x, top, bottom, right_first=side < 0)
    return None


def _is_shared(end: float, ends: Sequence[float]) -> bool:
    return sum(abs(end - other) < SAME_END_POINTS for other in ends) >= MIN_TABLE_RULES


def _passages(phrases: list[Phrase]) -> list[Box]:
    """Runs of lines of much the same width whose sentences flow from one to the next."""
    stacks: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.top):
        if len(phrase.words) < MIN_PROSE_WORDS or phrase.width < MIN_PROSE_EMS * phrase.size:
            continue
        for stack in reversed(stacks[-6:]):
            last = stack[-1]
            alike = phrase.shared_width(last) > ALIKE_SHARE * max(phrase.width, last.width)
            if alike and phrase.top - last.bottom < MAX_LINE_GAP_EMS * phrase.size:
                stack.append(phrase)
                break
        else:
            stacks.append([phrase])
    return [
        Box(*bounds(stack))
        for stack in stacks
        if len(stack) >= MIN_PROSE_LINES and 2 * sum(line.text[0].islower() for line in stack[1:]) >= len(stack) - 1
    ]


def _gutter_beside(passage: Box, x: float, pieces: Sequence[Piece], passages: list[Box], page: Page) -> Gutter | None:
    """The clear strip at `x`, if it parts the passage from another column and not from the rest of a table."""
    barriers: list[Box] = [piece for piece in pieces if piece.left < x < piece.right]
    if any(barrier.shared_height(passage) > 0 for barrier in barriers):
        return None
    rules = [
        rule for rule in page.across if rule.start < x - RULE_OVERHANG_POINTS and rule.end > x + RULE_OVERHANG_POINTS
    ]
    barriers += [Box(rule.start, rule.at, rule.end, rule.at) for rule in rules]
    barriers += _rows_of_figures_over(x, pieces)
    top = max((barrier.bottom for barrier in barriers if barrier.y < passage.y), default=0)
    bottom = min((barrier.top for barrier in barriers if barrier.y >= passage.y), default=page.height)
    on_left = x < passage.x
    beside = [piece for piece in pieces if top <= piece.y <= bottom]
    facing = [piece for piece in beside if (piece.x < x) == on_left]
    if not facing or not top <= passage.top + 2 < passage.bottom - 2 <= bottom:
        return None
    other = Box(*bounds(facing))
    if other.width < MIN_FACING_SHARE * passage.width or other.shared_height(passage) <= 0:
        return None
    tall = bottom - top > page.height / 4
    if len(rules) > 2 and not tall:
        return None
    prose = any(other.covers(it, 1) for it in passages)
    boxed = any(isinstance(piece, Grid) for piece in facing)
    return Gutter(x, top, bottom) if prose or boxed or passage.height > TALL_PASSAGE_POINTS else None


def _rows_of_figures_over(x: float, pieces: Sequence[Piece]) -> list[Box]:
    """A page-wide table may happen to have a gap where the gutter is."""
    figures = [piece for piece in pieces if isinstance(piece, Phrase) and len(piece.words) < 3 and piece.is_figure]
    rows = level_with_each_other(figures)
    return [Line.of(row) for row in rows if len(row) > 2 and row[0].x < x < row[-1].x]
