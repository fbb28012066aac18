"""What every kind of source does: list what it holds, and give each file's bytes when asked."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal, NoReturn
from urllib.parse import quote

from ingestion.archives import DOCUMENTS, PICTURES
from ingestion.options import ReadingOptions
from ingestion.reading import check_size
from ingestion.sources.options import SourceOptions
from ingestion.sources.records import Known, Source
from rag.errors import PolicybotError

Cause = Literal["setup", "credentials", "forbidden", "missing", "unreachable", "rate", "limit", "held", "unexpected"]
Fetch = Callable[[], Awaitable[bytes]]

# Hidden files, and the lock files that Office leaves beside an open document.
NOT_DOCUMENTS = (".", "~$")
MOST_SETBACKS_IN_A_ROW = 20


class SourceError(PolicybotError):
    """Its message is stored and shown to owners, so it must hold no credential."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause: Cause = cause

    @property
    def is_general(self) -> bool:
        """The next file would fare no better."""
        return self.cause in ("setup", "credentials", "rate", "limit")


@dataclass(frozen=True)
class Item:
    key: str
    """The source's own id where it has one. An attachment's is its page's, a slash and its own."""
    name: str
    stamp: str
    """Changes whenever the content does. Empty where that cannot be told."""
    content: bytes | Fetch | None
    """None only with the stamp that is already known."""
    link: str | None = None
    path: str = ""
    """A file that has a new key but a vanished one's path is the same document."""
    size: int | None = None
    memo: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Waypoint:
    """A page that is no document, but leads to others."""

    key: str
    stamp: str
    memo: dict[str, Any]


@dataclass(frozen=True)
class Withheld:
    """A page that is restricted. It and its attachments leave the library at once, however the sync ends."""

    key: str
    is_certain: bool = True
    """False where its restrictions cannot be told. It is then only as good as vanished."""


Listing = AsyncGenerator[Item | Waypoint | Withheld, None]


class Connector(ABC):
    """Making one raises `SourceError` if its settings are lacking, and contacts nothing."""

    takes_link = False
    """Its files may have no web address but the one that the operator gives."""

    def __init__(self, source: Source, options: SourceOptions) -> None:
        self.source = source
        self.options = options

    @staticmethod
    @abstractmethod
    def location_of(text: str) -> str:
        """What the operator typed, in its stored form. Raises `SourceError`, which never repeats a credential."""

    @abstractmethod
    def items(self, known: Mapping[str, Known]) -> Listing:
        """Ends without `SourceError` only if nothing that the source holds was left out."""

    async def aclose(self) -> None:  # noqa: B027 (not every kind holds a connection)
        """Called once, after the last fetch."""

    def link_to(self, path: str) -> str | None:
        return f"{self.source.link.rstrip('/')}/{quote(path, errors='surrogateescape')}" if self.source.link else None


class Setbacks:
    """Lets a listing go on past a page that fails, so that one bad page does not hide all those after it."""

    def __init__(self) -> None:
        self.last: SourceError | None = None
        self._in_a_row = 0

    def note(self, error: SourceError | None) -> None:
        """None is a success. Raises where going on is of no use."""
        self._in_a_row = self._in_a_row + 1 if error else 0
        self.last = error or self.last
        if error and (error.is_general or self._in_a_row >= MOST_SETBACKS_IN_A_ROW):
            raise error


def is_document(path: str, *, pictures: bool) -> bool:
    """On a page, a picture is nearly always a logo or a screenshot, and each would take seconds to read."""
    file = PurePosixPath(path)
    suffix = file.suffix.lower()
    is_hidden = any(part.startswith(NOT_DOCUMENTS) for part in file.parts)
    return not is_hidden and (suffix in DOCUMENTS or (pictures and suffix in PICTURES))


async def capped(parts: AsyncIterable[bytes], options: ReadingOptions) -> bytes:
    """Raises `Refusal` as soon as a download passes the limit for one file."""
    data = bytearray()
    async for part in parts:
        data += part
        if data:
            check_size(len(data), options)
    return bytes(data)


def too_many(options: SourceOptions) -> SourceError:
    limit = f"{options.sync_max_items:,} files and pages, the limit (POLICYBOT_SYNC_MAX_ITEMS)"
    return SourceError("limit", f"It holds more than {limit}.")


def failing(error: PolicybotError) -> Fetch:
    """For a file that is there, and is already known not to be readable."""

    async def fetch() -> NoReturn:
        raise error

    return fetch
