"""Letters and digits that OCR confuses, settled by the rest of their column."""

from __future__ import annotations

import re

from ingestion.readers.pdf.grid import Cell, Grid
from ingestion.readers.pdf.lines import FIGURE

AS_DIGITS = str.maketrans("OolI", "0011")
AS_LETTERS = {"0": "O", "1": "I"}
CODE = re.compile(r"([A-Z])-\d{1,2}[A-Z]?")


def settle_lookalikes(grid: Grid) -> None:
    for column in range(grid.column_count):
        cells = [cell for cell in grid.cells if cell.column == column]
        if 2 * sum(bool(FIGURE.fullmatch(cell.text)) for cell in cells) > len(cells) and not _code_letters(cells):
            _settle_figures(cells)
        else:
            _settle_codes(cells)


def _code_letters(cells: list[Cell]) -> set[str]:
    return {match[1] for cell in cells if (match := CODE.fullmatch(cell.text))}


def _settle_figures(cells: list[Cell]) -> None:
    for cell in cells:
        digits = cell.text.translate(AS_DIGITS)
        if FIGURE.fullmatch(digits) and any(map(str.isdigit, cell.text)):
            cell.text = digits


def _settle_codes(cells: list[Cell]) -> None:
    """ "0-10" among "O-9" and "O-8" is a grade."""
    letters = _code_letters(cells)
    for cell in cells:
        letter = AS_LETTERS.get(cell.text[0])
        if letter in letters and CODE.fullmatch(f"{letter}{cell.text[1:]}"):
            cell.text = f"{letter}{cell.text[1:]}"
