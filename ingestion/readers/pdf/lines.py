"""Words gathered into lines, and each line into the phrases that wide gaps part."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

from ingestion.readers.pdf.geometry import Box, Word, bounds

T = TypeVar("T", bound=Box)

# Distances are in ems.
SAME_LINE = 0.45
PHRASE_GAP = 0.75
FIGURE_GAP = 0.45
MAX_JUSTIFIED_GAP = 1.6
EVEN_GAPS = 0.04
SENTENCE_GAP = 1.25
LETTER_WIDTH = 0.55
MAX_MARKER_GAP = 5.0

WRITTEN_APART = 12
"""Neighbours with more words than this written between them are in two columns, however narrow the gutter."""

WRAP = "\v"
"""Stands where text ran on to the next line, until the whole document can say how to mend the break."""

BULLETS = "•●○◦▪■□▫◆◇❖►▶➢➤➔→»›✓✔✗✘☐☑☒❑·‣⁃∙¾Ø\ufffd\ue000-\uf8ff"
BULLET = re.compile(f"[{BULLETS}o–—-]")
NOTE_MARK = re.compile(r"[*†‡]{1,3}")
NUMBERING = re.compile(
    r"(?!\(\d{3})\(?(?:\d{1,3}[A-Za-z]?|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})[.)]|\d{1,2}(?:\.\d{1,2})+\.|\d{1,2}(?:\.\d{1,2}){2,}"
)
# Only the look of a figure, which is all that layout needs. One that ends in a dash or a comma is broken off.
FIGURE = re.compile(
    r"(?:[A-Z]{3} |Rs\.? ?)?[-–−+(<>≤≥~±$€£₹¥ ]*[.,]?\d[\d.,/:–\- ]*(?<![-–,/])[%¢€)*†‡]*(?: ?\[.+\]|\(\w\))?"
)
PLACEHOLDER = re.compile(r"[-–—.…*†‡#xX]{1,3}|\(?[nN][./]?[aA]\.?\)?")
LEADER = re.compile(r"(?:\.{4,}|…{2,}[.…]*)$")
UNFINISHED = re.compile(r"(?:[,&/(-]|\b(?:and|or|of|the|for|to|in|with|by|from|on|at|a))$")
CURRENCY_SIGNS = frozenset("$€£₹¥")


@dataclass(slots=True)
class Phrase(Box):
    words: list[Word]
    text: str

    @classmethod
    def of(cls, words: list[Word]) -> Phrase:
        return cls(*bounds(words), words, " ".join([word.text for word in words]))

    @property
    def size(self) -> float:
        return self.words[len(self.words) // 2].style.size

    @property
    def is_figure(self) -> bool:
        return bool(FIGURE.fullmatch(self.text))

    @property
    def is_value(self) -> bool:
        """A figure, or a mark that stands where one is missing."""
        return self.is_figure or bool(PLACEHOLDER.fullmatch(self.text))


@dataclass(slots=True)
class Line(Box):
    phrases: list[Phrase]

    @classmethod
    def of(cls, phrases: list[Phrase]) -> Line:
        return cls(*bounds(phrases), phrases)

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def size(self) -> float:
        return max([phrase.size for phrase in self.phrases])


def level_with_each_other(boxes: Iterable[T]) -> list[list[T]]:
    """Boxes grouped into rows from the top down, each from left to right."""
    rows: list[list[T]] = []
    middle, height = -math.inf, 0.0
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        y, own = (box.top + box.bottom) / 2, box.bottom - box.top
        if y == middle or y - middle <= SAME_LINE * min(max(height, own), 1.5 * min(height, own)):
            rows[-1].append(box)
            if own > 1.15 * height:  # A line that starts with a superscript is where its full-size text is.
                middle, height = y, own
        else:
            rows.append([box])
            middle, height = y, own
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def lines_of(words: Iterable[Word]) -> list[Line]:
    return [Line.of(phrases) for row in level_with_each_other(words) if (phrases := _phrases(row))]


def wrapped_text(words: Sequence[Word]) -> str:
    if len(words) == 1:
        return words[0].text
    return WRAP.join(" ".join(word.text for word in row) for row in level_with_each_other(words))


def is_marker(text: str) -> bool:
    return bool(BULLET.fullmatch(text) or NOTE_MARK.fullmatch(text) or NUMBERING.fullmatch(text))


def _phrases(row: list[Word]) -> list[Phrase]:
    text = " ".join([word.text for word in row])
    if ("...." in text or ". . . " in text or "……" in text) and not (row := _without_leaders(row)):
        return []
    gaps = [(b.left - a.right) / b.style.size for a, b in pairwise(row)]
    if not gaps or max(gaps) < FIGURE_GAP:
        return [Phrase.of(row)]
    groups = [[row[0]]]
    for index, word in enumerate(row[1:]):
        if gaps[index] < FIGURE_GAP or _carries_on(groups[-1], word, gaps, index):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [Phrase.of(group) for group in groups]


def _without_leaders(row: list[Word]) -> list[Word]:
    """Dots that lead the eye along a row are a gap, not text."""
    spaced_dots = sum(word.text == "." for word in row) > 3
    kept = []
    for word in row:
        if spaced_dots and word.text == ".":
            continue
        if word.text[-1] in ".…" and (leader := LEADER.search(word.text)):
            if leader.start():
                # Dots are about half as wide as letters.
                share = 2 * leader.start() / (len(word.text) + leader.start())
                right = word.left + min(word.width * share, LETTER_WIDTH * word.style.size * leader.start())
                kept.append(
                    Word(
                        word.left,
                        word.top,
                        right,
                        word.bottom,
                        word.text[: leader.start()],
                        word.style,
                        order=word.order,
                    )
                )
        else:
            kept.append(word)
    return kept


def _carries_on(phrase: list[Word], word: Word, gaps: list[float], index: int) -> bool:
    gap, last = gaps[index], phrase[-1]
    figures = bool(FIGURE.fullmatch(last.text)), bool(FIGURE.fullmatch(word.text))
    if last.text in CURRENCY_SIGNS and figures[1]:
        return True
    if all(figures) or (word.text in CURRENCY_SIGNS and figures[0]):
        return False
    if abs(word.order - last.order) > WRITTEN_APART and not is_marker(last.text):
        return False
    if gap < PHRASE_GAP:
        return True
    if len(phrase) == 1 and gap < MAX_MARKER_GAP and not figures[1] and _leads_an_item(last, word, index):
        return True
    if gap > MAX_JUSTIFIED_GAP or any(figures):
        return False
    stretched = any(
        abs(gap - other) < EVEN_GAPS for other in gaps[max(index - 1, 0) : index] + gaps[index + 1 : index + 2]
    )
    return stretched or (len(phrase) > 3 and last.text[-1] in ".:?" and gap < SENTENCE_GAP)


def _leads_an_item(marker: Word, word: Word, index: int) -> bool:
    if PLACEHOLDER.fullmatch(word.text) or (index and PLACEHOLDER.fullmatch(marker.text)):
        return False
    return is_marker(marker.text)
