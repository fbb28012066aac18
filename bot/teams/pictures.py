"""A page's picture within the 1024 by 1024 pixels that Teams allows."""

from __future__ import annotations

import io

from PIL import Image, ImageChops

LONGEST_SIDE = 1024
AROUND_MARKS = 160
# The highlighter is the only thing on most pages with this much more red and green than blue.
LEAST_YELLOW = 120


def fitted(png: bytes) -> bytes:
    """Cropped to the marked part before it is shrunk, so that the words stay legible."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    red, green, blue = picture.split()
    yellow = ImageChops.subtract(ImageChops.darker(red, green), blue)
    if marked := yellow.point(lambda level: 255 * (level > LEAST_YELLOW)).getbbox():
        _, top, _, bottom = marked
        margin = max(AROUND_MARKS, (picture.width // 2 - (bottom - top)) // 2)
        picture = picture.crop((0, max(top - margin, 0), picture.width, min(bottom + margin, picture.height)))
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    smaller = io.BytesIO()
    # A palette keeps a scan under the megabyte that Teams allows too.
    picture.quantize(128).save(smaller, "PNG")
    return smaller.getvalue()
