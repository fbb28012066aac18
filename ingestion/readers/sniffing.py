"""A file's type, told from its content. The name only settles what the content leaves open."""

from __future__ import annotations

import io
import re
import zipfile
from pathlib import PurePath
from typing import Literal

from ingestion.options import MEGABYTE, ReadingOptions
from ingestion.readers.decoding import SAMPLE_BYTES, decode
from ingestion.readers.delimited import best_separator
from rag.errors import Refusal

Format = Literal["pdf", "image", "docx", "pptx", "xlsx", "email", "html", "markdown", "csv", "text"]

SUPPORTED = "PDF, Word (.docx), Excel (.xlsx), PowerPoint (.pptx), CSV, HTML, Markdown, text, email (.eml) or an image"
IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*|GIF8[79]a|RIFF....WEBP|BM....\x00{4}", re.DOTALL)
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
OFFICE_FOLDERS: dict[str, Format] = {"word/document": "docx", "ppt/presentation": "pptx", "xl/workbook": "xlsx"}
BINARY_SUFFIXES = {".pdf", ".docx", ".xlsx", ".pptx", ".png", ".jpg", ".jpeg"}
HTML_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html|head|body)\b", re.I | re.S)
HTML_FRAGMENT = re.compile(r"\s*<(?:table|div|p|h[1-6]|ul|ol|section|article|meta|title)\b", re.IGNORECASE)
MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*){2,}")
MAIL_ONLY = re.compile(r"^(?:mime-version|message-id|received|content-type):", re.IGNORECASE | re.MULTILINE)
MARKDOWN = re.compile(r"^(?:#{1,6} \S|```|\|? *:?-{3,}:? *\|)|\*\*\w|\]\(http", re.MULTILINE)
MIN_REGULAR_ROWS = 0.9


def sniff(data: bytes, name: str, options: ReadingOptions) -> Format:
    """Refuses what no reader takes."""
    if data.startswith(b"PK\x03\x04"):
        return _office_format(data, options)
    if re.search(rb"%PDF-\d\.\d\s*(?:%|\d+ \d+ obj)", data[:1024]) or data.startswith(b"%PDF-"):
        return "pdf"
    if IMAGE.match(data):
        return "image"
    if data.startswith(OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Refusal("It is password-protected. Upload a copy saved without the password.")
        raise Refusal(
            "Its type is not supported: it is in an old Office format. Save it as .docx, .xlsx, .pptx or PDF."
        )
    if data.startswith(b"{\\rtf"):
        raise Refusal("Its type is not supported: it is RTF. Save it as .docx or PDF.")
    return _text_format(data, PurePath(name).suffix.lower())


def _office_format(data: bytes, options: ReadingOptions) -> Format:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Refusal("It is truncated or damaged. Save it again and upload the new copy.") from None
    # zipfile never unpacks more than a member's stated size, so the sum can be trusted.
    if sum(member.file_size for member in members) > options.max_unpacked_bytes:
        limit = options.max_unpacked_bytes / MEGABYTE
        raise Refusal(f"It unpacks to more than {limit:,.4g} MB, the limit (POLICYBOT_MAX_UNPACKED_BYTES).")
    names = [member.filename for member in members]
    for prefix, kind in OFFICE_FOLDERS.items():
        if any(name.startswith(prefix) and name.endswith(".xml") for name in names):
            return kind
    if "content.xml" in names:
        raise Refusal("Its type is not supported: it is OpenDocument. Save it as .docx, .xlsx, .pptx or PDF.")
    raise Refusal("Its type is not supported: it is an archive. Upload the documents in it.")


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
    if suffix in (".md", ".markdown"):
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
