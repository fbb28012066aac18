"""What the sources that speak HTTP share: their addresses, waiting out a rate limit, and the words for a failure."""

from __future__ import annotations

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TypeVar

import httpx

from ingestion.options import ReadingOptions
from ingestion.reading import check_size
from ingestion.sources.base import Cause, SourceError, capped
from rag.library.records import now

Result = TypeVar("Result")

TIMEOUT_SECONDS = 60
DOWNLOAD_SECONDS = 600
MOST_REDIRECTS = 5
MOST_WAITS = 6
LONGEST_WAIT_SECONDS = 600
FIRST_WAIT_SECONDS = 1.0
# The last is Notion's for an overloaded service.
ASKS_TO_WAIT = (429, 529)
OWN_MACHINE = ("localhost", "127.0.0.1", "::1")
_CAUSES: dict[int, Cause] = {401: "credentials", 403: "forbidden", 404: "missing", 410: "missing"}


class Declined(SourceError):
    """A reply with a status that is no success."""

    def __init__(self, service: str, status: int, headers: Mapping[str, str], remedy: str = "") -> None:
        phrase = next((f" ({each.phrase})" for each in HTTPStatus if each == status), "")
        cause = "rate" if status in ASKS_TO_WAIT else _CAUSES.get(status, "unreachable")
        super().__init__(cause, f"{service} answered {status}{phrase}. {remedy}".strip())
        self.status = status
        self.wait = _seconds(headers.get("retry-after", ""))


async def patiently(request: Callable[[], Awaitable[Result]]) -> Result:
    """Ask again for as long as the service asks for a wait of a sensible length."""
    for waits in range(MOST_WAITS):
        try:
            return await request()
        except Declined as declined:
            asks_to_wait = declined.status in ASKS_TO_WAIT or (declined.status == 503 and declined.wait is not None)
            wait = FIRST_WAIT_SECONDS * 2**waits if declined.wait is None else declined.wait
            if not asks_to_wait or wait > LONGEST_WAIT_SECONDS:
                raise
            await asyncio.sleep(wait)
    return await request()


async def body_of(response: httpx.Response, options: ReadingOptions) -> bytes:
    """Raises `Refusal` for one that is too large, unread if it says so."""
    if (stated := response.headers.get("content-length", "")).isdecimal() and int(stated):
        check_size(int(stated), options)
    return await capped(response.aiter_bytes(), options)


def unreachable(service: str, error: BaseException) -> SourceError:
    """Only the error's type is told: its text can hold a signed address, or a proxy's password."""
    link: BaseException | None = error
    while link and not isinstance(link, ssl.SSLCertVerificationError):
        link = link.__cause__ or link.__context__
    if link:
        return SourceError("unreachable", f"{service} has a certificate that is not trusted. See POLICYBOT_CA_FILE.")
    return SourceError("unreachable", f"{service} cannot be reached ({type(error).__name__}).")


def address(text: str, example: str) -> httpx.URL:
    """An address that the operator gave, without its fragment."""
    try:
        url = httpx.URL(text.strip()).copy_with(fragment=None)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise SourceError("setup", f"Give a whole address, such as {example}.")
    if url.userinfo:
        raise SourceError("setup", "Leave the user and password out of the address, which is stored and shown.")
    return url


def require_https(url: httpx.URL, what: str) -> None:
    if url.scheme != "https" and url.host not in OWN_MACHINE:
        raise SourceError("setup", f"{what} must start with https://, since a credential is sent to it.")


def origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _seconds(retry_after: str) -> float | None:
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(retry_after) - now()).total_seconds())
    return None
