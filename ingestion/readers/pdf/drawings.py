"""The rules, shading, curves and pictures that a PDF page draws."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from ctypes import c_int, c_void_p
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pypdfium2
from pypdfium2 import PdfMatrix, raw

from ingestion.readers.pdf.geometry import Box, Page, Rule, merge_rules
from ingestion.readers.pdf.pdfium import Corners, Frame, address, by_address

# Distances are in points.
MAX_RULE_THICKNESS = 3.2
STRAIGHT = 0.8
SNAP, JOIN = 2.2, 3.0
MIN_RULE_LENGTH = 5.0
MAX_FORM_DEPTH = 8
MAX_SEGMENTS = 20_000
BULLET, CHECK_BOX = (2.0, 6.5), (6.0, 17.0)
WHITE, OPAQUE = 250, 230

Point = tuple[float, float]

_page_object = by_address(raw.FPDFPage_GetObject, c_void_p, c_void_p, c_int)
_form_object = by_address(raw.FPDFFormObj_GetObject, c_void_p, c_void_p, ctypes.c_ulong)
_form_count = by_address(raw.FPDFFormObj_CountObjects, c_int, c_void_p)
_type = by_address(raw.FPDFPageObj_GetType, c_int, c_void_p)
_matrix = by_address(raw.FPDFPageObj_GetMatrix, c_int, c_void_p, c_void_p)
_bounds = by_address(raw.FPDFPageObj_GetBounds, c_int, *[c_void_p] * 5)
_fill_colour = by_address(raw.FPDFPageObj_GetFillColor, c_int, *[c_void_p] * 5)
_draw_mode = by_address(raw.FPDFPath_GetDrawMode, c_int, *[c_void_p] * 3)
_segment_count = by_address(raw.FPDFPath_CountSegments, c_int, c_void_p)
_segment = by_address(raw.FPDFPath_GetPathSegment, c_void_p, c_void_p, c_int)
_segment_point = by_address(raw.FPDFPathSegment_GetPoint, c_int, *[c_void_p] * 3)
_segment_type = by_address(raw.FPDFPathSegment_GetType, c_int, c_void_p)


class Paint(NamedTuple):
    """An opaque area, which may hide text."""

    corners: Corners
    depth: int
    """How many objects were drawn before it."""
    colour: tuple[int, ...] | None
    """None for a picture or a gradient."""


def add_drawings(page: Page, source: pypdfium2.PdfPage, frame: Frame) -> Sketch:
    sketch, handle = Sketch(), address(source.raw)
    sketch.visit([_page_object(handle, index) for index in range(raw.FPDFPage_CountObjects(source.raw))], None, 0)

    def place(corners: list[Corners]) -> list[Box]:
        return [Box(*box) for box in frame.boxes(np.array(corners)).tolist()] if corners else []

    across, down = [], []
    for box in place(sketch.strokes):
        if box.width > box.height:
            across.append(Rule(box.y, box.left, box.right))
        else:
            down.append(Rule(box.x, box.top, box.bottom))
    for colour, shades in sketch.shades.items():
        for box in _outermost(place(shades)):
            if box.area < page.width * page.height / 2:
                page.fills.append((box, colour))
                across += [Rule(y, box.left, box.right, shading=True) for y in (box.top, box.bottom)]
                down += [Rule(x, box.top, box.bottom, shading=True) for x in (box.left, box.right)]
    page.across = [rule for rule in merge_rules(across, SNAP, JOIN) if rule.end - rule.start >= MIN_RULE_LENGTH]
    page.down = [rule for rule in merge_rules(down, SNAP, JOIN) if rule.end - rule.start >= MIN_RULE_LENGTH]
    page.curves, page.pictures = place(sketch.curves), place(sketch.pictures)
    return sketch


def _outermost(shades: list[Box]) -> list[Box]:
    """Word processors shade a cell and then each line of text in it again."""
    kept: list[Box] = []
    edges = np.empty((len(shades), 4))
    for box in sorted(shades, key=lambda box: -box.area):
        outward = (-box.left, -box.top, box.right, box.bottom)
        if not (edges[: len(kept)] + 1 >= outward).all(axis=1).any():
            edges[len(kept)] = outward
            kept.append(box)
    return kept


class Sketch:
    """Collects what a page's objects draw, in PDF space."""

    def __init__(self) -> None:
        self.strokes: list[Corners] = []
        self.shades: dict[str, list[Corners]] = {}
        self.curves: list[Corners] = []
        self.pictures: list[Corners] = []
        self.paints: list[Paint] = []
        self.squares: list[Corners] = []
        """Outlines the size of a check box."""
        self.dots: list[Corners] = []
        """Round shapes the size of a bullet."""
        self.depths: dict[int, int] = {}
        """For each object, how many were drawn before it."""
        self._floats, self._integers = (ctypes.c_float * 6)(), (ctypes.c_uint * 4)()
        self._float_slots = [ctypes.addressof(self._floats) + 4 * slot for slot in range(4)]
        self._integer_slots = [ctypes.addressof(self._integers) + 4 * slot for slot in range(4)]

    def visit(self, objects: list[int], outer: PdfMatrix | None, depth: int) -> None:
        for drawn, kind in zip(objects, map(_type, objects), strict=True):
            self.depths[drawn] = len(self.depths)
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._path(drawn, outer)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                corners = self._corners(drawn, outer)
                (self.strokes if _is_thin(corners) else self.pictures).append(corners)
                self.paints.append(Paint(corners, len(self.depths), None))
            elif kind == raw.FPDF_PAGEOBJ_SHADING:
                self.paints.append(Paint(self._corners(drawn, outer), len(self.depths), None))
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_FORM_DEPTH:
                inside = [_form_object(drawn, index) for index in range(_form_count(drawn))]
                self.visit(inside, self._transform(drawn, outer), depth + 1)

    def _transform(self, drawn: int, outer: PdfMatrix | None) -> PdfMatrix:
        _matrix(drawn, self._floats)
        own = PdfMatrix(*self._floats)
        return own.multiply(outer) if outer else own

    def _corners(self, drawn: int, outer: PdfMatrix | None) -> Corners:
        _bounds(drawn, *self._float_slots)
        left, bottom, right, top = self._floats[:4]
        return outer.on_rect(left, bottom, right, top) if outer else (left, bottom, right, top)

    def _path(self, drawn: int, outer: PdfMatrix | None) -> None:
        corners, count = self._corners(drawn, outer), _segment_count(drawn)
        width, height = corners[2] - corners[0], corners[3] - corners[1]
        if BULLET[0] < width < BULLET[1] and abs(width - height) < 0.5 and count > 5:
            self.dots.append(corners)
        if _is_thin(corners):
            self.strokes.append(corners)
            return
        if count > MAX_SEGMENTS:
            self.curves.append(corners)
            return
        _draw_mode(drawn, *self._integer_slots[:2])
        filled, stroked = self._integers[:2]
        _fill_colour(drawn, *self._integer_slots)
        is_shaded = filled and self._integers[3] and min(self._integers[:3]) < WHITE
        shade = bytes(self._integers[:3]).hex().upper() if is_shaded else None
        if filled and self._integers[3] > OPAQUE:
            self.paints.append(Paint(corners, len(self.depths), tuple(self._integers[:3])))
        is_box = stroked and CHECK_BOX[0] < width < CHECK_BOX[1] and abs(width - height) < 1
        slanted = False
        for outline in self._outlines(drawn, count, self._transform(drawn, outer)):
            sides = [(*a, *b) for a, b in pairwise(outline)]
            straight = [side for side in sides if min(abs(side[0] - side[2]), abs(side[1] - side[3])) <= STRAIGHT]
            xs, ys = zip(*outline, strict=True)
            extent = (min(xs), min(ys), max(xs), max(ys))
            if _is_thin(extent):
                self.strokes.append(extent)
            elif stroked:
                self.strokes += straight
            elif shade and len(straight) == len(sides):
                self.shades.setdefault(shade, []).append(extent)
            slanted |= len(straight) < len(sides) / 2
        if slanted:
            self.curves.append(corners)
        elif is_box:
            self.squares.append(corners)

    def _outlines(self, drawn: int, count: int, matrix: PdfMatrix) -> Iterator[list[Point]]:
        a, b, c, d, e, f = matrix.get()
        outline: list[Point] = []
        for index in range(count):
            segment = _segment(drawn, index)
            if outline and _segment_type(segment) == raw.FPDF_SEGMENT_MOVETO:
                yield outline
                outline = []
            _segment_point(segment, *self._float_slots[:2])
            x, y = self._floats[:2]
            outline.append((a * x + c * y + e, b * x + d * y + f))
        if outline:
            yield outline


def _is_thin(corners: Corners) -> bool:
    return min(corners[2] - corners[0], corners[3] - corners[1]) <= MAX_RULE_THICKNESS
