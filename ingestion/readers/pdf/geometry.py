"""What is on a page. Positions are in points from the top left, with the page turned so that its text is upright."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: Box) -> bool:
        """Whether the other's centre is inside."""
        return (
            self.top <= (other.top + other.bottom) / 2 <= self.bottom
            and self.left <= (other.left + other.right) / 2 <= self.right
        )

    def covers(self, other: Box, slack: float = 0) -> bool:
        return (
            self.top - slack <= other.top
            and other.bottom <= self.bottom + slack
            and self.left - slack <= other.left
            and other.right <= self.right + slack
        )

    def shared_width(self, other: Box) -> float:
        """Negative where there is a gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: Box) -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)


@dataclass(frozen=True, slots=True)
class Style:
    size: float
    bold: bool = False
    italic: bool = False
    colour: int = 0


@dataclass(slots=True)
class Word(Box):
    text: str
    style: Style
    turned: bool = False
    """A run of text at right angles to the rest of the page, kept as one word."""
    order: int = 0
    """Its place in the order that the page was written in."""
    drawn: int = 0
    """The address of its text object in PDFium, while the page is open."""


@dataclass(slots=True)
class Rule:
    """A drawn line: where it lies on one axis, and its extent on the other."""

    at: float
    start: float
    end: float
    shading: bool = False
    """Only the edge of a shaded area."""


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    words: list[Word]
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    curves: list[Box] = field(default_factory=list)
    """Slanted and curved strokes, which tell a chart from a table."""
    pictures: list[Box] = field(default_factory=list)
    ocr: bool = False
    fills: list[tuple[Box, str]] = field(default_factory=list)
    """Shaded rectangles, each with its colour in hex digits."""
    links: list[tuple[Box, str]] = field(default_factory=list)
    stamp: str = ""
    """The text of its watermarks and stamps."""
    left_out: set[str] = field(default_factory=set)
    """The kinds of text that were taken off it: "struck" and "unseen"."""


def bounds(boxes: Iterable[Box]) -> tuple[float, float, float, float]:
    # Spelled out, as it runs for every word several times over.
    left = top = math.inf
    right = bottom = -math.inf
    for box in boxes:
        if box.left < left:
            left = box.left
        if box.top < top:
            top = box.top
        if box.right > right:
            right = box.right
        if box.bottom > bottom:
            bottom = box.bottom
    return left, top, right, bottom


def clusters(values: Iterable[float], tolerance: float) -> list[float]:
    """The mean of each run of values that lie close together, in order."""
    runs: list[list[float]] = []
    for value in sorted(values):
        if runs and value - runs[-1][-1] <= tolerance:
            runs[-1].append(value)
        else:
            runs.append([value])
    return [sum(run) / len(run) for run in runs]


def merge_rules(rules: Sequence[Rule], snap: float, join: float) -> list[Rule]:
    """Make one rule of the pieces that lie within `snap` of one line and within `join` of each other."""
    lines: list[list[Rule]] = []
    for rule in sorted(rules, key=lambda rule: rule.at):
        if lines and rule.at - lines[-1][-1].at <= snap and rule.at - lines[-1][0].at <= 2 * snap:
            lines[-1].append(rule)
        else:
            lines.append([rule])
    merged: list[Rule] = []
    for line in lines:
        at, first = (line[0].at + line[-1].at) / 2, len(merged)
        for rule in sorted(line, key=lambda rule: rule.start):
            if len(merged) > first and rule.start - merged[-1].end <= join:
                merged[-1].end = max(merged[-1].end, rule.end)
                merged[-1].shading &= rule.shading
            else:
                merged.append(Rule(at, rule.start, rule.end, rule.shading))
    return merged
