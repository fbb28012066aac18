"""Opening a PDF with PDFium, and the way from its coordinates to ours."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from PIL.Image import Image
from pypdfium2 import raw

from rag.errors import Refusal

Floats = NDArray[np.float64]
Corners = tuple[float, float, float, float]
Coordinate = TypeVar("Coordinate", float, Floats)

TRUNCATED = "The PDF is truncated: its end is missing. Download or export it again."

# PDFium is not thread-safe, even across documents.
_LOCK = threading.RLock()


@contextmanager
def open_pdf(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    with _LOCK:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            raise Refusal(_cause(error.err_code, data)) from error
        try:
            yield document
        finally:
            document.close()


def is_cut_short(data: bytes) -> bool:
    return b"endobj" in data[data.rfind(b"%%EOF") + 1 :] or b"%%EOF" not in data


def _cause(code: int | None, data: bytes) -> str:
    if code == raw.FPDF_ERR_PASSWORD:
        return "The PDF needs a password. Save a copy without one and upload that."
    if code == raw.FPDF_ERR_SECURITY:
        return "The PDF is locked by rights management. Save an unprotected copy and upload that."
    if code == raw.FPDF_ERR_SUCCESS:
        return "The PDF is empty: it has no pages."
    if is_cut_short(data):
        return TRUNCATED
    return "The PDF is damaged and cannot be opened. Export it again."


def by_address(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    """A PDFium function that takes plain addresses, which halves the cost of a call made for every character."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result, *arguments))


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


@dataclass(frozen=True, slots=True)
class Frame:
    """A page's visible area, and the clockwise quarter turns that bring its text upright."""

    left: float
    bottom: float
    right: float
    top: float
    turns: int

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.right - self.left, self.top - self.bottom
        return (height, width) if self.turns % 2 else (width, height)

    def points(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        match self.turns:
            case 0:
                return x - self.left, self.top - y
            case 1:
                return y - self.bottom, x - self.left
            case 2:
                return self.right - x, y - self.bottom
            case _:
                return self.top - y, self.right - x

    def boxes(self, corners: Floats) -> Floats:
        """Rows of two opposite corners in PDF space, as rows of left, top, right and bottom."""
        (x0, y0), (x1, y1) = self.points(corners[:, 0], corners[:, 1]), self.points(corners[:, 2], corners[:, 3])
        return np.column_stack([np.minimum(x0, x1), np.minimum(y0, y1), np.maximum(x0, x1), np.maximum(y0, y1)])


def render(page: pypdfium2.PdfPage, frame: Frame, pixels: int) -> Image:
    """The upright page, with `pixels` on its longer side."""
    rotation = (frame.turns * 90 - page.get_rotation()) % 360
    picture: Image = page.render(scale=pixels / max(frame.size), rotation=rotation).to_pil().convert("RGB")
    return picture
