"""The ruled lines in a picture of a page, and the skew that they show."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from ingestion.readers.pdf.geometry import Rule

# Distances are in pixels, on a page of 2,000.
MIN_ACROSS, MIN_DOWN = 70, 36
MAX_THICKNESS = 9
LONG_ENOUGH_TO_STEER = 200


@dataclass(slots=True)
class Stroke:
    """A nearly level line. For a nearly upright one, x and y are swapped."""

    start: float
    end: float
    y: float
    """At its middle."""
    slope: float


@dataclass(slots=True)
class Skew:
    """How far lines slope at each height. A photographed or fed page slopes differently at its top and its foot."""

    heights: list[float]
    slopes: list[float]
    middle: float

    @classmethod
    def of(cls, strokes: list[Stroke], middle: float) -> Skew:
        long = [stroke for stroke in strokes if stroke.end - stroke.start > LONG_ENOUGH_TO_STEER]
        steering = sorted((it.y + it.slope * (middle - (it.start + it.end) / 2), it.slope) for it in long)
        slopes = [slope for _, slope in steering]
        smooth = [float(np.median(slopes[max(index - 2, 0) : index + 3])) for index in range(len(slopes))]
        return cls([height for height, _ in steering] or [0.0], smooth or [0.0], middle)

    def level(self, x: float, y: float) -> float:
        return y - float(np.interp(y, self.heights, self.slopes)) * (x - self.middle)


@dataclass(slots=True)
class Ruling:
    across: list[Stroke]
    down: list[Stroke]
    text_ink: np.ndarray
    """The ink that is in no rule."""


def find_ruling(grey: np.ndarray) -> Ruling:
    ink = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 18)
    across, across_ink = _strokes(ink, MIN_ACROSS)
    down, down_ink = _strokes(np.ascontiguousarray(ink.T), MIN_DOWN)
    ruled = cv2.dilate(across_ink | down_ink.T, np.ones((3, 3), np.uint8))
    return Ruling(across, down, cv2.subtract(ink, ruled))


def _strokes(ink: np.ndarray, shortest: int) -> tuple[list[Stroke], np.ndarray]:
    # Thickened first, so that a sloping hairline still has long level runs.
    thick = cv2.dilate(ink, np.ones((2, 1), np.uint8))
    runs = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, shortest + 1), np.uint8))
    runs = cv2.morphologyEx(runs, cv2.MORPH_CLOSE, np.ones((1, 15), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(runs)
    strokes, drawn = [], np.zeros_like(ink)
    for label in range(1, count):
        left, top, width, height, area = stats[label].tolist()
        if area / width > MAX_THICKNESS:
            continue
        ys, xs = np.nonzero(labels[top : top + height, left : left + width] == label)
        slope, offset = np.polyfit(xs, ys, 1)
        strokes.append(Stroke(left, left + width, float(top + offset + slope * width / 2), float(slope)))
        drawn[top + ys, left + xs] = 255
    return strokes, drawn


def straighten(strokes: list[Stroke], own: Skew, crossing: Skew, scale: float) -> list[Rule]:
    return [
        Rule(
            own.level((stroke.start + stroke.end) / 2, stroke.y) * scale,
            crossing.level(stroke.y, stroke.start) * scale,
            crossing.level(stroke.y, stroke.end) * scale,
        )
        for stroke in strokes
    ]
