"""A zip of documents, such as Notion's or Confluence's export: each document in it is taken in as a file of its own."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ingestion.options import MEGABYTE, ReadingOptions
from ingestion.readers.sniffing import is_archive, open_zip
from rag.errors import Refusal
from rag.library.records import Upload

MAX_FILES = 5000
DOCUMENTS = {
    ".pdf",
    ".docx",
    ".doc",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".pptx",
    ".ppt",
    ".odt",
    ".ods",
    ".odp",
    ".rtf",
    ".msg",
    ".eml",
}
DOCUMENTS |= {".html", ".htm", ".md", ".markdown", ".mdx", ".txt", ".csv", ".tsv"}
PICTURES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"}
"""Read only where there is nothing else. Among pages they are logos and icons."""
NOTION_ID = re.compile(r" [0-9a-f]{32}(?:_all)?(?=[./]|$)")
CONFLUENCE_STYLE = "styles/site.css"
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


@dataclass(frozen=True)
class Member:
    name: str
    """The file's name, with its folders only where another has the same. A later export gives the same names."""
    _archive: zipfile.ZipFile
    _entry: zipfile.ZipInfo
    _limit: int

    def read(self) -> bytes:
        """Unpacks it. Raises Refusal, which is about this file alone."""
        return _unpack(self._archive, self._entry, self._limit)

    def upload(self, whole: Upload) -> Upload:
        """As if it had been uploaded by itself, where and when its archive was. Raises as `read` does."""
        return replace(whole, name=self.name, data=self.read(), path=whole.path and f"{whole.path}/{self.name}")


def documents_in(data: bytes, options: ReadingOptions) -> list[Member] | None:
    """None unless it is a zip of documents. Raises Refusal for a damaged one, an empty one, or one over a limit."""
    if not is_archive(data):
        return None
    entries = _entries(open_zip(data, options), options)
    wanted = _wanted(entries)
    if not wanted:
        raise Refusal("It is an archive with no documents in it.")
    if len(wanted) > MAX_FILES:
        raise Refusal(f"It holds more than {MAX_FILES:,} documents. Upload them in several archives.")
    return [Member(name, *entries[path], options.max_bytes) for path, name in zip(wanted, _names(wanted), strict=True)]


def _entries(archive: zipfile.ZipFile, options: ReadingOptions) -> dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]]:
    """By path. Notion wraps a large export's parts in a second zip, so one level more is opened."""
    archives, size = [archive], sum(entry.file_size for entry in archive.infolist())
    for entry in archive.infolist():
        if entry.filename.lower().endswith(".zip") and not _is_litter(entry.filename):
            archives.append(open_zip(_unpack(archive, entry, options.max_bytes), options, already=size))
            size += sum(inner.file_size for inner in archives[-1].infolist())
    return {
        entry.filename.replace("\\", "/"): (it, entry)
        for it in archives
        for entry in it.infolist()
        if not entry.is_dir()
    }


def _is_litter(path: str) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) and part != ".." for part in PurePosixPath(path).parts)


def _wanted(entries: dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]]) -> list[str]:
    paths = sorted(path for path in entries if not _is_litter(path))
    # Notion saves each database twice, as one view and whole. Confluence adds a list of its pages.
    doubles = {path.removesuffix("_all.csv") + ".csv" for path in paths if path.endswith("_all.csv")}
    doubles |= {path.removesuffix(CONFLUENCE_STYLE) + "index.html" for path in paths if path.endswith(CONFLUENCE_STYLE)}
    documents = [path for path in paths if PurePosixPath(path).suffix.lower() in DOCUMENTS and path not in doubles]
    return documents or [path for path in paths if PurePosixPath(path).suffix.lower() in PICTURES]


def _names(paths: list[str]) -> list[str]:
    """The shortest that tells each from the rest. None has a slash, so none can lead out of a folder."""
    plain = [PurePosixPath(NOTION_ID.sub("", path)).parts for path in paths]
    choices = [
        [parts[-1], " - ".join(parts[-2:]), " - ".join(parts), path.replace("/", " - ")]
        for parts, path in zip(([part for part in it if part not in ("/", "..")] for it in plain), paths, strict=True)
    ]
    taken = Counter(name.casefold() for own in choices for name in set(own))
    return [next((name for name in own if taken[name.casefold()] == 1), own[-1]) for own in choices]


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int) -> bytes:
    if entry.flag_bits & 1:
        raise Refusal("It is password-protected. Upload an archive made without the password.")
    if entry.file_size > limit:
        raise Refusal(f"It unpacks to more than {limit / MEGABYTE:,.4g} MB, the limit (POLICYBOT_MAX_BYTES).")
    # Only these two are unpacked no further than the size that the entry states.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("It is packed in a way that is not supported. Make an ordinary zip of it.")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except DAMAGED:
        raise Refusal("It is damaged inside its archive. Make the archive again.") from None
