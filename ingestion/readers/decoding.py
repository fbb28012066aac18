"""Bytes to text, whatever the encoding and line ends."""

from __future__ import annotations

import codecs
import re

from rag.errors import Refusal

SAMPLE_BYTES = 65_536
MAX_CONTROL_SHARE = 0.02
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
DECLARED_CHARSET = re.compile(rb"<(?:meta|\?xml)[^>]{0,200}(?:charset|encoding)=[\"']?([\w-]+)", re.IGNORECASE)
CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f\ufffd]")
NON_ASCII_WORD = re.compile(rb"[\x80-\xff]{3}")
NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")


def decode(data: bytes) -> str:
    """The text, with "\\n" for every line end. Refuses bytes that are not text."""
    text = data.decode(_encoding(data), errors="replace")
    sample = text[:SAMPLE_BYTES]
    if len(CONTROL.findall(sample)) > max(MAX_CONTROL_SHARE * len(sample), 1):
        raise Refusal("Its type is not supported: it is neither text nor a known kind of document.")
    return re.sub(r"\r+\n?", "\n", text.replace("\x00", "").lstrip("\ufeff").rstrip("\x1a"))


def _encoding(data: bytes) -> str:
    for mark, encoding in BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:SAMPLE_BYTES]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 > 4 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    if _decodes(data, "utf-8"):
        return "utf-8"
    if (declared := DECLARED_CHARSET.search(sample)) and _decodes(data, name := declared[1].decode()):
        # As in browsers: pages that say Latin-1 use Windows' quotes, dashes and euro sign.
        return "cp1252" if codecs.lookup(name).name == "iso8859-1" else name
    return _legacy_encoding(data)


def _legacy_encoding(data: bytes) -> str:
    """Detectors misread a lone "£" or "é" in English text, so they are asked only about other scripts."""
    lenient = data.decode("utf-8", errors="replace")
    damaged = lenient.count("\ufffd")
    if len(lenient) - len(lenient.encode("ascii", errors="ignore")) > 2 * damaged:
        return "utf-8"
    runs = NON_ASCII_RUN.findall(data)
    if sum(1 for run in runs if NON_ASCII_WORD.match(run)) < len(runs) / 4:
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return best.encoding if best else "cp1252"


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except (UnicodeError, LookupError):
        return False
    return True
