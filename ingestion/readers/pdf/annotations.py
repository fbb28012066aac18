"""What lies over a page's own content: links, strike-outs, stamps and form fields."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pypdfium2
from pypdfium2 import raw

from ingestion.readers.links import address_of
from ingestion.readers.pdf.geometry import Box
from ingestion.readers.pdf.pdfium import Corners, Frame

MAX_ANNOTATIONS = 5000
MAX_BOX_POINTS = 30
PRINTED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


@dataclass(slots=True)
class Overlay:
    """Places are in PDF space, since the page's frame is known only once its text has been read."""

    links: list[tuple[Corners, str]] = field(default_factory=list)
    struck: list[Corners] = field(default_factory=list)
    boxes: list[tuple[Corners, bool]] = field(default_factory=list)
    """Check boxes and radio buttons, and whether each is on."""
    values: list[tuple[Corners, str]] = field(default_factory=list)
    """Fields that hold a value, but no picture of it."""
    stamps: list[str] = field(default_factory=list)


def placed(corners: Corners, frame: Frame) -> Box:
    return Box(*frame.boxes(np.array([corners])).tolist()[0])


def open_with_overlay(document: pypdfium2.PdfDocument, number: int) -> tuple[pypdfium2.PdfPage, Overlay]:
    """The page, with what was typed into its form fields and text boxes made part of its text."""
    page, overlay = document[number - 1], Overlay()
    flatten = False
    for index in range(min(raw.FPDFPage_GetAnnotCount(page.raw), MAX_ANNOTATIONS)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        if not raw.FPDFAnnot_GetFlags(annotation) & UNSHOWN:
            flatten |= _note(annotation, document, overlay)
        raw.FPDFPage_CloseAnnot(annotation)
    if flatten:
        raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
        page.close()
        page = document[number - 1]
    return page, overlay


def _note(annotation: Any, document: pypdfium2.PdfDocument, overlay: Overlay) -> bool:
    """Whether it has text of its own for the page."""
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_LINK:
        if address := address_of(_target(annotation, document)):
            overlay.links += [(corners, address) for corners in _areas(annotation)]
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        overlay.struck += _areas(annotation)
    elif kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK):
        overlay.stamps += [_string(annotation, key).removeprefix("SB") for key in (b"Name", b"Subj", b"Contents")]
    elif kind == raw.FPDF_ANNOT_WIDGET:
        _note_field(annotation, overlay)
    elif kind == raw.FPDF_ANNOT_FREETEXT and _string(annotation, b"IT") == "FreeTextCallout":
        # A box with an arrow is a reviewer's remark.
        raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        return False
    return kind in PRINTED


def _note_field(annotation: Any, overlay: Overlay) -> None:
    corners = _rectangle(annotation)
    state, value = _string(annotation, b"AS"), _string(annotation, b"V")
    is_small = max(abs(corners[2] - corners[0]), abs(corners[3] - corners[1])) < MAX_BOX_POINTS
    kind = _string(annotation, b"FT")
    if is_small and (kind == "Btn" or (state and not kind)):
        overlay.boxes.append((corners, (state or value) not in ("", "Off")))
    elif value.strip() and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
        overlay.values.append((corners, " ".join(value.split())))


def _string(annotation: Any, key: bytes) -> str:
    def fill(buffer: Any, size: int) -> int:
        return int(
            raw.FPDFAnnot_GetStringValue(annotation, key, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
        )

    return _fetched(fill).decode("utf-16-le", "replace").rstrip("\0")


def _target(annotation: Any, document: pypdfium2.PdfDocument) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    if not action:
        return ""
    path = _fetched(lambda buffer, size: raw.FPDFAction_GetURIPath(document.raw, action, buffer, size))
    return path.decode(errors="replace").rstrip("\0")


def _fetched(fill: Callable[[Any, int], int]) -> bytes:
    """PDFium is asked once for the length, and again for the bytes."""
    buffer = ctypes.create_string_buffer(fill(None, 0))
    fill(buffer, len(buffer))
    return buffer.raw


def _rectangle(annotation: Any) -> Corners:
    rectangle = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rectangle)
    return rectangle.left, rectangle.bottom, rectangle.right, rectangle.top


def _areas(annotation: Any) -> list[Corners]:
    """One for each line of text that it marks."""
    areas = []
    for index in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), MAX_ANNOTATIONS)):
        quad = raw.FS_QUADPOINTSF()
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append((min(xs), min(ys), max(xs), max(ys)))
    return areas or [_rectangle(annotation)]
