"""From a picture of a page to its words and rules."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median

import cv2
import numpy as np
from PIL.Image import Image, Resampling

from ingestion.readers.pdf import recognition
from ingestion.readers.pdf.geometry import Box, Page, Style, Word, merge_rules
from ingestion.readers.pdf.recognition import LONGER_SIDE_PIXELS, Reading
from ingestion.readers.pdf.ruled import find_lattices
from ingestion.readers.pdf.scan_rules import Ruling, Skew, Stroke, find_ruling, straighten

POINTS_A_PIXEL = 0.4
SNAP, JOIN = 3.0, 8.0
SURE, DOUBTFUL = 0.85, 0.7
MAX_TILT_DEGREES, MIN_TILT_DEGREES = 10, 1.5
TYPE_SIZE_SHARE = 0.8
SAME_SIZE = 1.4
BOLDER = 1.22
MAX_MISSED_MARKS = 200
PAPER = 200
LETTER_PIXELS = range(7, 45)
MIN_LETTERS = 60


@dataclass(slots=True)
class Scan:
    page: Page
    picture: Image
    """As it was read: upright, and with no more than a slight skew."""
    doubtful: bool
    """The engine was unsure of much of it."""
    rows: Skew
    columns: Skew

    def pixels(self, box: Box) -> Box:
        """Where a box of the straightened page is in the picture."""
        x, y = box.x / POINTS_A_PIXEL, box.y / POINTS_A_PIXEL
        across, down = x - self.columns.level(y, x), y - self.rows.level(x, y)
        left, top, right, bottom = (edge / POINTS_A_PIXEL for edge in (box.left, box.top, box.right, box.bottom))
        return Box(left + across, top + down, right + across, bottom + down)


def has_ink(picture: Image) -> bool:
    grey = np.asarray(picture.convert("L").reduce(2))
    return bool((np.abs(grey.astype(np.int16) - np.median(grey)) > 60).mean() > 0.0003)


def shows_a_table(picture: Image) -> bool:
    """Whether a grid of rules can be seen, which costs far less to learn than the text does."""
    page, _, _ = _ruled_page(find_ruling(np.asarray(picture.convert("L"))), [], 0)
    return any(len(lattice.ys) > 3 and len(lattice.across) > 3 for lattice in find_lattices(page))


def shows_text(picture: Image) -> bool:
    """Whether most of a picture's ink is in marks the size of letters, unlike a photograph's or a chart's."""
    grey = np.asarray(picture.convert("L"))
    if np.mean(grey > PAPER) < 0.5:
        return False
    _, _, stats, _ = cv2.connectedComponentsWithStats(find_ruling(grey).text_ink)
    _, _, widths, heights, areas = stats[1:].T
    letters = (heights >= LETTER_PIXELS.start) & (heights < LETTER_PIXELS.stop) & (widths < 3 * heights)
    return bool(letters.sum() > MIN_LETTERS and areas[letters].sum() > 0.8 * areas.sum())


def read_scan(picture: Image, number: int) -> Scan:
    picture = picture.convert("RGB")
    picture.thumbnail((LONGER_SIDE_PIXELS, LONGER_SIDE_PIXELS), Resampling.LANCZOS)
    picture, readings = _read_upright(_untilted(picture))
    ruling = find_ruling(np.asarray(picture.convert("L")))
    page, rows, columns = _ruled_page(ruling, readings, number)
    if legible := [reading for reading in readings if not _is_scrawl(reading, readings)]:
        legible += _missed_marks(picture, ruling, readings, page)
        for reading, style in zip(legible, _styles(legible, ruling), strict=True):
            page.words += _words(reading, style, page, rows, columns)
    return Scan(page, picture, bool(readings) and _confidence(readings) < SURE, rows, columns)


def _untilted(picture: Image) -> Image:
    """Turn the picture to the angle at which its rows of ink are most distinct."""
    small = np.asarray(picture.convert("L").reduce(3))
    ys, xs = np.nonzero(cv2.adaptiveThreshold(small, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 18))
    if len(ys) < 100:
        return picture

    def sharpness(degrees: float) -> float:
        heights = ys - xs * math.tan(math.radians(degrees))
        return float((np.bincount((heights - heights.min()).astype(int)).astype(float) ** 2).sum())

    tilt = max(np.arange(-MAX_TILT_DEGREES, MAX_TILT_DEGREES + 0.1, 0.5).tolist(), key=sharpness)
    if abs(tilt) < MIN_TILT_DEGREES or sharpness(tilt) < 1.1 * sharpness(0):
        return picture
    return picture.rotate(tilt, Resampling.BICUBIC, fillcolor="white")


def _read_upright(picture: Image) -> tuple[Image, list[Reading]]:
    readings = recognition.recognise(np.asarray(picture))
    worded = [reading for reading in readings if len(reading.text) > 3]
    if 2 * sum(_height(reading) > _width(reading) for reading in worded) > len(worded):
        picture = picture.rotate(90, expand=True)
        readings = recognition.recognise(np.asarray(picture))
    if readings and _confidence(readings) < SURE:
        flipped = picture.rotate(180)
        others = recognition.recognise(np.asarray(flipped))
        if others and _confidence(others) > _confidence(readings):
            return flipped, others
    return picture, readings


def _confidence(readings: list[Reading]) -> float:
    return fmean([it.confidence for it in readings], [max(len(it.text), 1) for it in readings])


def _is_scrawl(reading: Reading, readings: list[Reading]) -> bool:
    """A signature, an emblem or an unknown script comes out as nonsense, larger than the text or read with doubt."""
    if reading.confidence > SURE and len(reading.text) > 3:
        return False
    large = _height(reading) > SAME_SIZE * median(map(_height, readings))
    return large and (reading.confidence < SURE or _height(reading) > _width(reading) / 2)


def _width(reading: Reading) -> float:
    return math.dist(reading.corners[0], reading.corners[1])


def _height(reading: Reading) -> float:
    return math.dist(reading.corners[0], reading.corners[3])


def _box(reading: Reading) -> Box:
    xs, ys = zip(*reading.corners, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _ruled_page(ruling: Ruling, readings: list[Reading], number: int) -> tuple[Page, Skew, Skew]:
    """A page with only its rules, and the skew of its rows and of its columns."""
    height, width = ruling.text_ink.shape
    baselines = [
        Stroke(x0, x1, _box(reading).y, (y1 - y0) / (x1 - x0))
        for reading in readings
        for (x0, y0), (x1, y1) in [reading.corners[:2]]
        if x1 - x0 > width / 3
    ]
    rows = Skew.of(ruling.across if len(ruling.across) > 3 else baselines, width / 2)
    columns = Skew.of(ruling.down, height / 2)
    across = merge_rules(straighten(ruling.across, rows, columns, POINTS_A_PIXEL), SNAP, JOIN)
    down = merge_rules(straighten(ruling.down, columns, rows, POINTS_A_PIXEL), SNAP, JOIN)
    return Page(number, width * POINTS_A_PIXEL, height * POINTS_A_PIXEL, [], across, down, ocr=True), rows, columns


def _missed_marks(picture: Image, ruling: Ruling, readings: list[Reading], page: Page) -> list[Reading]:
    """The engine's detector often passes over a lone digit in a cell."""
    lattices = list(find_lattices(page))
    size = median(map(_height, readings))
    ink = ruling.text_ink.copy()
    for reading in readings:
        cv2.fillConvexPoly(ink, np.array(reading.corners, np.int32), (0,))
    _, _, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(ink, np.ones((1, int(size / 2) + 1), np.uint8)))
    marks = [
        Box(left, top - size / 5, left + width, top + height + size / 5)
        for left, top, width, height, _ in stats[1:].tolist()
        if 0.35 * size < height < size
    ]
    found = []
    for mark in marks[:MAX_MISSED_MARKS]:
        x, y = mark.x * POINTS_A_PIXEL, mark.y * POINTS_A_PIXEL
        if not any(lattice.holds(Box(x, y, x, y)) for lattice in lattices):
            continue
        left, top, right, bottom = mark.left, max(mark.top, 0), mark.right, min(mark.bottom, picture.height)
        text, confidence = recognition.recognise_line(np.asarray(picture.crop((left, top, right, bottom))))
        if text and text.isascii() and confidence > DOUBTFUL:
            centres = np.linspace(left, right, len("".join(text.split())) + 2)[1:-1].tolist()
            found.append(
                Reading(text, confidence, [[left, top], [right, top], [right, bottom], [left, bottom]], centres)
            )
    return found


def _styles(readings: list[Reading], ruling: Ruling) -> list[Style]:
    """Heights vary with the letters in a line, so only a clear difference counts as another size."""
    usual = median(map(_height, readings))
    weights = [_stroke_width(ruling.text_ink, _box(reading)) for reading in readings]
    styles = []
    for reading, weight in zip(readings, weights, strict=True):
        height = _height(reading) if _height(reading) > SAME_SIZE * usual and len(reading.text) > 3 else usual
        size = round(height * TYPE_SIZE_SHARE * POINTS_A_PIXEL, 1)
        styles.append(Style(size, bold=weight > BOLDER * median(weights)))
    return styles


def _stroke_width(ink: np.ndarray, box: Box) -> float:
    patch = ink[max(int(box.top), 0) : int(box.bottom), max(int(box.left), 0) : int(box.right)] > 0
    outline = np.count_nonzero(np.diff(patch, axis=0)) + np.count_nonzero(np.diff(patch, axis=1))
    return 2 * int(np.count_nonzero(patch)) / max(int(outline), 1)


def _words(reading: Reading, style: Style, page: Page, rows: Skew, columns: Skew) -> Iterator[Word]:
    """Part a reading at its spaces, and wherever it ran over a rule into the next cell."""
    box = _box(reading)
    y = rows.level(box.x, box.y) * POINTS_A_PIXEL
    centres = [columns.level(box.y, x) * POINTS_A_PIXEL for x in reading.centres]
    walls = [rule.at for rule in page.down if rule.start < y < rule.end and rule.end - rule.start > 2 * style.size]
    reach, start = 0.3 * style.size, 0
    for token in reading.text.split():
        xs = centres[start : start + len(token)]
        start += len(token)
        cuts = [i for i in range(1, len(xs)) if any(xs[i - 1] < wall <= xs[i] for wall in walls)]
        for first, last in zip([0, *cuts], [*cuts, len(xs)], strict=True):
            if text := token[first:last].strip("|"):
                top, bottom = y - style.size / 2, y + style.size / 2
                text = unicodedata.normalize("NFKC", text)
                yield Word(xs[first] - reach, top, xs[last - 1] + reach, bottom, text, style)
