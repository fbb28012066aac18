"""Cell colours that a legend on the same page explains."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ingestion.readers.colours import LEGEND_TITLE, MAX_MEANING_CHARS, Legend
from ingestion.readers.pdf.geometry import Box, Page
from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.lines import Phrase

MAX_FILLS = 2000
# Distances are in ems.
SAMPLE_WIDTH, SAMPLE_HEIGHT, SAMPLE_GAP = 7.0, 2.5, 2.5


def explain_fills(page: Page, grids: Sequence[Grid], phrases: Sequence[Phrase]) -> None:
    """`phrases` are the page's text outside its tables."""
    if not grids or not 0 < len(page.fills) <= MAX_FILLS:
        return
    legend = Legend(_samples(page, grids, phrases))
    legend.read_lines(phrase.text for phrase in phrases)
    meant = [(box, meaning) for box, digits in page.fills if legend.meanings and (meaning := legend.meaning(digits))]
    for grid in grids if meant else ():
        for row in grid.by_row()[1:]:
            _explain_row(grid, row, meant)
        grid.sort()


def _samples(page: Page, grids: Sequence[Grid], phrases: Sequence[Phrase]) -> dict[str, str]:
    """Small patches of colour, each just before its meaning. It takes two, or the word "Key"."""
    found = [
        (digits, phrase.text.lstrip("=–—- "))
        for box, digits in page.fills
        if not any(grid.holds(box) for grid in grids)
        for phrase in phrases
        if box.top < phrase.y < box.bottom
        and 0 <= phrase.left - box.right < SAMPLE_GAP * phrase.size
        and box.width < SAMPLE_WIDTH * phrase.size
        and box.height < SAMPLE_HEIGHT * phrase.size
        and len(phrase.text) <= MAX_MEANING_CHARS
    ]
    uses = Counter(digits for digits, _ in set(found))
    samples = {digits: meaning for digits, meaning in found if uses[digits] == 1}
    return samples if len(samples) > 1 or any(LEGEND_TITLE.fullmatch(phrase.text) for phrase in phrases) else {}


def _explain_row(grid: Grid, row: list[Cell], meant: Sequence[tuple[Box, str]]) -> None:
    first = min(row, key=lambda cell: cell.rows)
    places = [Box(left, first.top, right, first.bottom) for left, right in pairwise(grid.edges)]
    meanings = [next((meaning for box, meaning in reversed(meant) if box.holds(place)), "") for place in places]
    if len(set(meanings)) == 1:
        meanings = meanings[:1]
    for column, meaning in enumerate(meanings):
        over = (
            [
                cell
                for cell in grid.cells
                if cell.column <= column < cell.column + cell.columns and cell.row <= first.row < cell.row + cell.rows
            ]
            if meaning
            else []
        )
        if meaning and not over:
            place = places[column]
            grid.cells.append(
                Cell(place.left, place.top, place.right, place.bottom, meaning, False, first.page, first.row, column)
            )
        elif meaning and (over[0].row, over[0].column) == (first.row, column):
            over[0].text += f" ({meaning})"
