"""A file's type, told from its content. The name only settles what the content leaves open."""

from __future__ import annotations

import io
import re
import struct
import zipfile
from pathlib import PurePath
from typing import Literal

from ingestion.options import MEGABYTE, ReadingOptions
from ingestion.readers.decoding import SAMPLE_BYTES, decode
from ingestion.readers.delimited import best_separator
from rag.errors import Refusal

Format = Literal[
    "pdf",
    "image",
    "docx",
    "pptx",
    "xlsx",
    "email",
    "html",
    "markdown",
    "csv",
    "text",
    "xls",
    "doc",
    "ppt",
    "msg",
    "odt",
    "ods",
    "rtf",
]

SUPPORTED = "PDF, Word, Excel, PowerPoint, OpenDocument, RTF, CSV, HTML, Markdown, text, email, an image or a zip"
DAMAGED = "It is truncated or damaged. Save it again and upload the new copy."
ZIP = b"PK\x03\x04"
IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*|GIF8[79]a|RIFF....WEBP|BM....\x00{4}", re.DOTALL)
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
OFFICE_FOLDERS: dict[str, Format] = {"word/document": "docx", "ppt/presentation": "pptx", "xl/workbook": "xlsx"}
OLD_OFFICE_STREAMS: dict[str, Format] = {
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
    "__properties_version1.0": "msg",
}
BINARY_SUFFIXES = {".pdf", ".docx", ".xlsx", ".pptx", ".png", ".jpg", ".jpeg"}
HTML_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html|head|body)\b", re.I | re.S)
HTML_FRAGMENT = re.compile(r"\s*<(?:table|div|p|h[1-6]|ul|ol|section|article|meta|title)\b", re.IGNORECASE)
MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}")
MAIL_ONLY = re.compile(r"^(?:mime-version|message-id|received|content-type):", re.IGNORECASE | re.MULTILINE)
MARKDOWN = re.compile(r"^(?:#{1,6} \S|```|\|? *:?-{3,}:? *\|)|\*\*\w|\]\(http", re.MULTILINE)
MIN_REGULAR_ROWS = 0.9


def sniff(data: bytes, name: str, options: ReadingOptions) -> Format:
    """Refuses what no reader takes."""
    if data.startswith(ZIP):
        if kind := _office_format(open_zip(data, options), data):
            return kind
        raise Refusal(
            "It is an archive, not a document. Upload it, or pass it to `policybot ingest`, to add what is in it."
        )
    if re.search(rb"%PDF-\d\.\d\s*(?:%|\d+ \d+ obj)", data[:1024]) or data.startswith(b"%PDF-"):
        return "pdf"
    if IMAGE.match(data):
        return "image"
    if data.startswith(OLD_OFFICE):
        return _old_office_format(data)
    if data.startswith(b"{\\rtf"):
        return "rtf"
    return _text_format(data, PurePath(name).suffix.lower())


def open_zip(data: bytes, options: ReadingOptions, already: int = 0) -> zipfile.ZipFile:
    """Refuses one that is damaged, or that unpacks to more than the limit less `already`."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Refusal(DAMAGED) from None
    # zipfile never unpacks more than a member's stated size, so the sum can be trusted.
    if already + sum(member.file_size for member in archive.infolist()) > options.max_unpacked_bytes:
        limit = options.max_unpacked_bytes / MEGABYTE
        raise Refusal(f"It unpacks to more than {limit:,.4g} MB, the limit (POLICYBOT_MAX_UNPACKED_BYTES).")
    return archive


def is_archive(data: bytes) -> bool:
    """Whether it is a sound zip, and not one of the office formats that are zips too."""
    try:
        return data.startswith(ZIP) and _office_format(zipfile.ZipFile(io.BytesIO(data)), data) is None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _office_format(archive: zipfile.ZipFile, data: bytes) -> Format | None:
    names = archive.namelist()
    for prefix, kind in OFFICE_FOLDERS.items():
        if any(name.startswith(prefix) and name.endswith(".xml") for name in names):
            return kind
    if "META-INF/manifest.xml" in names:
        # The format keeps its type unpacked at the start of the file, for this purpose.
        return "ods" if b"opendocument.spreadsheet" in data[:200] else "odt"
    return None


def _old_office_format(data: bytes) -> Format:
    import olefile

    if "EncryptedPackage".encode("utf-16-le") in data:
        raise Refusal("It is password-protected. Upload a copy saved without the password.")
    try:
        streams = {path[0] for path in olefile.OleFileIO(io.BytesIO(data)).listdir()}
    except (OSError, ValueError, LookupError, OverflowError, struct.error):
        raise Refusal(DAMAGED) from None
    if kind := next((kind for stream, kind in OLD_OFFICE_STREAMS.items() if stream in streams), None):
        return kind
    raise Refusal(f"Its type is not supported. Upload {SUPPORTED}.")


def _text_format(data: bytes, suffix: str) -> Format:
    try:
        text = decode(data[:SAMPLE_BYTES])
    except Refusal:
        if suffix in BINARY_SUFFIXES:
            raise Refusal(f"It is damaged: it does not begin as a {suffix} file does.") from None
        raise Refusal(f"Its type is not supported. Upload {SUPPORTED}.") from None
    if HTML_PAGE.match(text):
        return "html"
    if (headers := MAIL_HEADERS.match(text)) and (suffix == ".eml" or MAIL_ONLY.search(headers[0])):
        return "email"
    if suffix in (".md", ".markdown", ".mdx"):
        return "markdown"
    if HTML_FRAGMENT.match(text) or (suffix in (".html", ".htm") and "</" in text):
        return "html"
    if suffix in (".csv", ".tsv"):
        return "csv"
    if MARKDOWN.search(text):
        return "markdown"
    return "csv" if _is_delimited(text) else "text"


def _is_delimited(text: str) -> bool:
    separator, regularity = best_separator(text)
    lines = [line for line in text.split("\n") if line.strip()]
    is_prose = separator in ",;" and text.count(f"{separator} ") > text.count(separator) / 2
    return len(lines) > 2 and regularity >= MIN_REGULAR_ROWS and separator != "|" and not is_prose
