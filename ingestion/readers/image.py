"""Photographs, screenshots and scans saved as images."""

from __future__ import annotations

import io
from collections.abc import Callable

from PIL import Image, ImageOps

from ingestion.options import ReadingOptions
from ingestion.readers.pdf.layout import lay_out
from ingestion.readers.pdf.reader import Reading
from rag.documents import Document
from rag.errors import Refusal

MAX_PIXELS = 150_000_000
FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")


def read_image(data: bytes, name: str, options: ReadingOptions, progress: Callable[[int, int], None]) -> Document:
    image, pages = _open(data)
    reading = Reading(options, pages)
    for number in range(1, pages + 1):
        if page := reading.recognise(_page(image, number), number):
            reading.add(lay_out(page))
        progress(number, pages)
    return reading.finish(name)


def _open(data: bytes) -> tuple[Image.Image, int]:
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        # Only a TIFF's frames are pages; those of other formats are an animation or a preview.
        return image, getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        raise _damaged() from error


def _page(image: Image.Image, number: int) -> Image.Image:
    """The page upright and on white, whatever its transparency or depth."""
    try:
        image.seek(number - 1)
        if image.width * image.height > MAX_PIXELS:
            raise _too_large()
        upright = ImageOps.exif_transpose(image)
        if upright.mode.startswith("I;16"):
            upright = upright.point(lambda value: value / 256)
        if not upright.has_transparency_data:
            return upright.convert("RGB")
        return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA")).convert("RGB")
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise _damaged() from error


def _too_large() -> Refusal:
    return Refusal(f"The image is over the limit of {MAX_PIXELS // 1_000_000} megapixels. Upload a smaller copy.")


def _damaged() -> Refusal:
    return Refusal("The image is truncated or damaged. Save or scan it again.")
