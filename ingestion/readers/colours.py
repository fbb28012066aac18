"""Cell colours that a legend explains, put into words. A colour that nothing explains is only decoration."""

from __future__ import annotations

import colorsys
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rag.documents import Table

COLUMN_LABEL = "Colour key"
MAX_LEGEND_ROWS = 10
MAX_LINE_CHARS = 300
MAX_MEANING_CHARS = 60
HUES = ((15, "red"), (48, "orange"), (70, "yellow"), (170, "green"), (255, "blue"), (320, "purple"), (360, "red"))
ALSO_CALLED = {"amber": "orange", "gray": "grey", "pink": "red", "gold": "yellow", "violet": "purple"}
NEIGHBOURS = {"orange": "yellow", "yellow": "orange"}
_NAME = r"\b(?P<name>red|orange|amber|yellow|gold|green|blue|purple|violet|pink|gr[ae]y)"
_THINGS = r"(?: (?:cells?|rows?|shading|highlight(?:ing|s)?|boxes|background|fill))?"
NAMED_ENTRY = re.compile(
    rf"{_NAME}{_THINGS} ?(?P<sign>=|:|[–—-] |\b(?:means?|indicates?|denotes?|marks?|shows?|are|is)\b) ?"
    r"(?P<meaning>[^;,.|=]{1,60}?) ?(?=[;,.|]|$|(?:and )?\w+ ?=)",
    re.IGNORECASE,
)
LEGEND_TITLE = re.compile(r"(?:(?:colou?r )?(?:key|legend)|colou?r cod(?:e|es|ing))\W{0,2}", re.IGNORECASE)

Shades = dict[tuple[int, int], str]
"""The fill of each coloured cell, as six hex digits, by row and column."""
Rows = list[list[str]]


def shade(colour: str | None) -> str:
    """A colour as it is kept in `Shades`; nothing for white, or for what is no colour."""
    digits = (colour or "").strip().removeprefix("#").upper()
    digits = "".join(2 * digit for digit in digits) if len(digits) == 3 else digits[-6:]
    return digits if re.fullmatch("[0-9A-F]{6}", digits) and digits != "FFFFFF" else ""


def colour_name(digits: str) -> str:
    hue, saturation, _ = colorsys.rgb_to_hsv(*(channel / 255 for channel in bytes.fromhex(digits)))
    return "grey" if saturation < 0.06 else next(name for limit, name in HUES if hue * 360 <= limit)


@dataclass
class Legend:
    meanings: dict[str, str] = field(default_factory=dict)
    """By a sample's own digits, or by a colour's name."""

    def read_lines(self, lines: Iterable[str]) -> None:
        """Entries in words. "Red: call first" alone could be anything, so it takes "=" or a second colour."""
        entries = [found for line in lines if len(line) <= MAX_LINE_CHARS for found in NAMED_ENTRY.finditer(line)]
        if len({found["name"].lower() for found in entries}) > 1 or any(map(_is_plainly_a_key, entries)):
            for found in entries:
                name = found["name"].lower()
                self.meanings.setdefault(ALSO_CALLED.get(name, name), found["meaning"].strip())

    def read_samples(self, rows: Rows, shades: Shades, title: str) -> None:
        """Coloured samples by the word "Key", each with its meaning in it or beside it. They then become one line."""
        titles = [
            (top, left)
            for top, row in enumerate(rows)
            for left, cell in enumerate(row)
            if 2 < len(cell) < len(COLUMN_LABEL) + 6 and LEGEND_TITLE.fullmatch(cell)
        ]
        for top, left in titles[:MAX_LEGEND_ROWS] or (
            [(-1, 0)] if LEGEND_TITLE.fullmatch(title) and len(rows) <= MAX_LEGEND_ROWS else []
        ):
            near = [
                (row, column)
                for row, column in shades
                if (row == top and column > left)
                or (0 < row - top <= MAX_LEGEND_ROWS and (top < 0 or abs(column - left) < 2))
            ]
            samples = {shades[place]: _label(rows, *place) for place in near}
            # In a table whose first column happens to be called "Key", a colour comes back with other words.
            is_steady = all(_label(rows, *place) in ("", samples[shades[place]]) for place in near)
            if is_steady and any(samples.values()) and not any(_is_a_record(rows, shades, *place) for place in near):
                self.meanings |= {digits: label for digits, label in samples.items() if label}
                _as_one_line(rows, shades, near, (top, left))

    def meaning(self, digits: str) -> str:
        name = colour_name(digits)
        return next(filter(None, map(self.meanings.get, (digits, name, NEIGHBOURS.get(name, name)))), "")

    def explain(self, table: Table, shades: Shades) -> None:
        """A colour on a row's name or on all of it goes in a new column; any other, after its cell's text."""
        rows = table.rows
        header = next((number for number, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
        meant: dict[int, dict[int, str]] = {}
        for (top, left), digits in shades.items() if self.meanings else ():
            is_entry = any(map(NAMED_ENTRY.search, (cell[:MAX_LINE_CHARS] for cell in rows[top][left : left + 1])))
            if top > header and any(rows[top]) and not is_entry and (meaning := self.meaning(digits)):
                meant.setdefault(top, {})[left] = meaning
        if meant and all(_is_of_the_row(rows[top], own) for top, own in meant.items()):
            end = max(left for top in (header, *meant) for left, cell in enumerate(rows[top]) if cell) + 1
            table.spans[:] = [it.model_copy(update={"column": it.column + (it.column >= end)}) for it in table.spans]
            added = {header: COLUMN_LABEL} | {top: next(iter(own.values())) for top, own in meant.items()}
            rows[:] = [[*row[:end], added.get(top, ""), *row[end:]] for top, row in enumerate(rows)]
            return
        for top, own in meant.items():
            for left, meaning in own.items():
                rows[top][left] = f"{rows[top][left]} ({meaning})" if rows[top][left] else meaning


def _is_plainly_a_key(entry: re.Match[str]) -> bool:
    return entry["sign"] == "=" or entry.end("name") + 2 < entry.start("sign")


def _label(rows: Rows, top: int, left: int) -> str:
    text = next(filter(None, rows[top][left : left + 2]), "").lstrip("=–—- ")
    entry = NAMED_ENTRY.match(text[:MAX_LINE_CHARS])
    return entry["meaning"] if entry else text if len(text) <= MAX_MEANING_CHARS else ""


def _label_column(rows: Rows, top: int, left: int) -> int:
    return left if rows[top][left] else min(left + 1, len(rows[top]) - 1)


def _is_a_record(rows: Rows, shades: Shades, top: int, left: int) -> bool:
    """Whether more than a sample and its meaning stand there."""
    beyond = _label_column(rows, top, left) + 1
    return any(rows[top][beyond : beyond + 1]) and (top, beyond) not in shades


def _as_one_line(rows: Rows, shades: Shades, samples: Sequence[tuple[int, int]], title: tuple[int, int]) -> None:
    """Without its colours a legend would read as a table of its own, with its first entry for a header."""
    places = [(top, _label_column(rows, top, left)) for top, left in samples]
    line = "Key: " + "; ".join(dict.fromkeys(rows[top][left] for top, left in places if rows[top][left]))
    for sample, (top, left) in zip(samples, places, strict=True):
        del shades[sample]
        rows[top][left] = ""
    top, left = title if title[0] >= 0 else places[0]
    rows[top][left] = line


def _is_of_the_row(row: Sequence[str], meanings: dict[int, str]) -> bool:
    first = next(left for left, cell in enumerate(row) if cell)
    return len(set(meanings.values())) == 1 and first in meanings
