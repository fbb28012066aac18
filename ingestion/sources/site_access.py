"""Requests to one site: within its address, by its robots.txt, and with redirects checked before they are followed."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from urllib.parse import unquote

import httpx
from protego import Protego

from ingestion.options import ReadingOptions
from ingestion.sources.base import SourceError
from ingestion.sources.requesting import (
    DOWNLOAD_SECONDS,
    MOST_REDIRECTS,
    TIMEOUT_SECONDS,
    Declined,
    body_of,
    origin,
    patiently,
    unreachable,
)

AGENT = "policybot"
SERVICE = "The site"
SIGN_IN = "If it needs a sign-in, see POLICYBOT_WEB_AUTHORIZATION."
PAGE_SUFFIXES = (".html", ".htm", ".php", ".asp", ".aspx", ".jsp")
LONGEST_ADDRESS = 1000
LONGEST_DELAY_SECONDS = 30.0
UNREAD_TYPES = ("image/", "audio/", "video/", "font/")


class LedAway(SourceError):
    def __init__(self) -> None:
        super().__init__("missing", f"It redirects to an address outside the source. Add that one instead. {SIGN_IN}")


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    headers: httpx.Headers
    data: bytes | None
    """None if it has not changed."""
    encoding: str | None

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()


class SiteAccess:
    def __init__(self, start: httpx.URL, authorization: str | None, options: ReadingOptions) -> None:
        self.origin = origin(start)
        path = start.path
        self.top = (path.rpartition("/")[0] if path.lower().endswith(PAGE_SUFFIXES) else path).rstrip("/")
        self.robots = Protego.parse("")
        headers = {"User-Agent": f"{AGENT}/{version('policybot')}"}
        headers |= {"Authorization": authorization} if authorization else {}
        self._client = httpx.AsyncClient(headers=headers, timeout=TIMEOUT_SECONDS)
        self._options = options

    async def aclose(self) -> None:
        await self._client.aclose()

    def is_on_site(self, url: httpx.URL) -> bool:
        return origin(url) == self.origin and not url.userinfo and len(str(url)) <= LONGEST_ADDRESS

    def is_within(self, url: httpx.URL) -> bool:
        # A server may decode twice, take a backslash for a slash, or drop what follows a semicolon.
        segments = unquote(url.path).replace("\\", "/").split("/")
        climbs = any(segment.partition(";")[0].strip() == ".." for segment in segments)
        return self.is_on_site(url) and not climbs and f"{url.path}/".startswith(f"{self.top}/")

    def may_read(self, url: httpx.URL) -> bool:
        return self.is_within(url) and self.robots.can_fetch(str(url), AGENT)

    async def read_robots(self) -> None:
        """As RFC 9309 has it: a site without the file allows all, and one that fails to give it allows nothing."""
        try:
            reply = await self.get(httpx.URL(f"{self.origin}/robots.txt"), lambda url: url.path == "/robots.txt")
        except LedAway:
            return
        except Declined as declined:
            if declined.status >= 500 or declined.cause == "rate":
                raise
            return
        self.robots = await asyncio.to_thread(Protego.parse, (reply.data or b"").decode("utf-8-sig", "replace"))

    async def get(
        self,
        url: httpx.URL,
        is_allowed: Callable[[httpx.URL], bool],
        conditions: Callable[[httpx.URL], Mapping[str, str]] = lambda url: {},
    ) -> Reply:
        for _ in range(MOST_REDIRECTS + 1):
            if not (self.is_on_site(url) and is_allowed(url)):
                raise LedAway
            await asyncio.sleep(min(self.robots.crawl_delay(AGENT) or 0, LONGEST_DELAY_SECONDS))
            reply = await patiently(partial(self._request, url, conditions(url)))
            if isinstance(reply, Reply):
                return reply
            url = reply
        raise SourceError("unreachable", "It redirects too many times.")

    async def _request(self, url: httpx.URL, headers: Mapping[str, str]) -> Reply | httpx.URL:
        try:
            async with asyncio.timeout(DOWNLOAD_SECONDS), self._client.stream("GET", url, headers=headers) as response:
                reply = partial(Reply, url, response.headers, encoding=response.charset_encoding)
                if response.status_code == httpx.codes.NOT_MODIFIED and headers:
                    return reply(None)
                if response.has_redirect_location:
                    return resolved(url, response.headers["location"]) or httpx.URL()
                if response.status_code != httpx.codes.OK:
                    remedy = SIGN_IN if response.status_code in (401, 403) else ""
                    raise Declined(SERVICE, response.status_code, response.headers, remedy)
                if reply(None).media_type.startswith(UNREAD_TYPES):
                    return reply(b"")
                return reply(await body_of(response, self._options))
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            raise unreachable(SERVICE, error) from error


def resolved(page: httpx.URL, link: str) -> httpx.URL | None:
    """Without its fragment and the parameters that only track readers. None for what is no address."""
    try:
        url = page.join(link.strip())
        query = b"&".join(part for part in url.query.split(b"&") if not part.startswith(b"utm_"))
        return url.copy_with(fragment=None, raw_path=url.raw_path.partition(b"?")[0] + (query and b"?" + query))
    except (httpx.InvalidURL, ValueError):
        return None
