"""An intranet or handbook site, below one address: what its sitemaps name and its pages link to."""

from __future__ import annotations

import asyncio
import zlib
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Iterable, Mapping
from email.message import Message
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

import httpx
from lxml import etree

from ingestion.archives import PICTURES
from ingestion.sources.base import (
    Connector,
    Item,
    Listing,
    Setbacks,
    SourceError,
    Waypoint,
    failing,
    is_document,
    too_many,
)
from ingestion.sources.markup import read_page
from ingestion.sources.options import SourceOptions
from ingestion.sources.records import Known, Source
from ingestion.sources.requesting import Declined, address, origin, require_https
from ingestion.sources.site_access import LedAway, Reply, SiteAccess, resolved
from rag.errors import Refusal

EXAMPLE = "https://intranet.example.com/handbook/"
PAGE_TYPES = ("text/html", "application/xhtml+xml")
FILE_TYPES = ("application/pdf", "application/vnd.openxmlformats", "text/csv", "text/markdown", "text/plain")
NEVER_FETCHED = {
    *PICTURES,
    *(".gif", ".svg", ".ico", ".css", ".js", ".json", ".xml", ".rss", ".ics", ".woff", ".woff2"),
    *(".mp3", ".mp4", ".mov", ".webm", ".zip", ".gz", ".exe", ".msi", ".dmg"),
}
# Closed to the bot, or gone. Any other failure says nothing of whether the page is still there.
GONE_STATUSES = (401, 403, 404, 410)
MOST_SITEMAPS = 50
LARGEST_SITEMAP_BYTES = 50 * 2**20
CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Website(Connector):
    def __init__(self, source: Source, options: SourceOptions) -> None:
        super().__init__(source, options)
        self._start = httpx.URL(source.location)
        headers = {origin(address(site, EXAMPLE)): header for site, header in options.web_authorization.items()}
        if header := headers.get(origin(self._start)):
            require_https(self._start, "A site in POLICYBOT_WEB_AUTHORIZATION")
        self._site = SiteAccess(self._start, header.get_secret_value() if header else None, options)
        self._signs_in = header is not None
        self._known: Mapping[str, Known] = {}
        self._queue: deque[tuple[httpx.URL, int]] = deque()
        self._queued: set[str] = set()
        self._has_doubts = False

    @staticmethod
    def location_of(text: str) -> str:
        url = address(text, EXAMPLE)
        if url.query:
            raise SourceError("setup", "Give the address without its ? part, since it is stored and shown.")
        return str(url.copy_with(raw_path=url.raw_path))

    async def aclose(self) -> None:
        await self._site.aclose()

    async def items(self, known: Mapping[str, Known]) -> Listing:
        self._known = known
        await self._site.read_robots()
        if not self._site.may_read(self._start):
            raise SourceError(
                "forbidden", "The site's robots.txt closes this address. Allow the agent policybot there."
            )
        self._enqueue([str(self._start)], 0)
        await asyncio.to_thread(self._enqueue, await self._mapped(), 1)
        contents: set[str] = set()
        visits, setbacks = 0, Setbacks()
        while self._queue or self._enqueue_doubtful():
            url, depth = self._queue.popleft()
            if (visits := visits + 1) > self.options.sync_max_items:
                raise too_many(self.options)
            try:
                entry = await self._visit(url, is_start=depth == 0)
                setbacks.note(None)
            except SourceError as error:
                if depth == 0:
                    raise
                setbacks.note(error)
                entry = self._unreadable(url, error)
            except Refusal as refusal:
                entry = self._unreadable(url, refusal)
            if entry is not None:
                self._queued.add(entry.key)
                self._enqueue(_unpacked(entry.memo.get("links")), depth + 1)
                yield _once(entry, contents)

    def _enqueue(self, addresses: Iterable[str], depth: int) -> None:
        for text in addresses:
            if depth <= self.options.sync_max_depth and text not in self._queued:
                self._queued.add(text)
                if self._site.may_read(url := httpx.URL(text)):
                    self._queue.append((url, depth))

    def _enqueue_doubtful(self) -> bool:
        """A page that failed may be the only way to others, so each that is known is then asked for by itself."""
        if self._has_doubts:
            self._enqueue(self._known, 1)
        return bool(self._queue)

    async def _visit(self, url: httpx.URL, *, is_start: bool) -> Item | Waypoint | None:
        try:
            reply = await self._site.get(url, self._site.may_read, self._conditions)
        except (Declined, LedAway) as error:
            if self._is_gone(url, error, is_start=is_start):
                return None
            raise
        if reply.data is None:
            known = self._known[str(reply.url)]
            return _entry(known.key, known.stamp, known.memo, None)
        return await asyncio.to_thread(self._read, reply, reply.data)

    def _is_gone(self, url: httpx.URL, error: Declined | LedAway, *, is_start: bool) -> bool:
        if is_start:
            # The top of a site that has a sitemap need not be a page.
            return isinstance(error, Declined) and error.cause == "missing" and bool(self._queue)
        if error.cause == "credentials" and self._signs_in and str(url) in self._known:
            return False  # The token has expired, which a public top page does not show.
        return isinstance(error, LedAway) or error.status in GONE_STATUSES

    def _conditions(self, url: httpx.URL) -> dict[str, str]:
        known = self._known.get(str(url))
        return known.memo.get("conditions", {}) if known and known.stamp else {}

    def _read(self, reply: Reply, data: bytes) -> Item | Waypoint | None:
        memo: dict[str, Any] = {"conditions": _conditions_of(reply)}
        name = _file_name(reply)
        content: bytes | None = data
        if reply.media_type in PAGE_TYPES:
            page = read_page(data, reply.encoding, str(reply.url))
            memo["links"] = _packed(self._within(reply.url, page.links))
            name, content = page.title or name, page.content
        elif not (data and (is_document(name, pictures=False) or reply.media_type.startswith(FILE_TYPES))):
            return None
        memo |= {"name": name} if content else {}
        return _entry(str(reply.url), sha256(content or b"").hexdigest(), memo, content)

    def _within(self, page: httpx.URL, links: Iterable[str]) -> list[str]:
        urls = filter(None, (resolved(page, link) for link in dict.fromkeys(links)))
        wanted = (url for url in urls if PurePosixPath(url.path).suffix.lower() not in NEVER_FETCHED)
        return list(dict.fromkeys(str(url) for url in wanted if self._site.is_within(url)))

    def _unreadable(self, url: httpx.URL, error: SourceError | Refusal) -> Item:
        self._has_doubts |= isinstance(error, SourceError)
        known = self._known.get(str(url), Known(str(url)))
        return Item(known.key, known.name or _last_part(url), "", failing(error), known.key, memo=known.memo)

    async def _mapped(self) -> list[str]:
        """A sitemap may lie above the source's address, but never on another site."""
        site = self._site
        usual = dict.fromkeys([f"{site.top}/sitemap.xml", "/sitemap.xml"])
        maps = [resolved(self._start, each) for each in list(site.robots.sitemaps) or usual]
        found: list[str] = []
        for number, url in enumerate(maps):
            if number >= MOST_SITEMAPS:
                self._has_doubts = True
            elif url and (root := await self._sitemap(url)) is not None:
                named = [each.text or "" for each in root.iterfind("{*}*/{*}loc")]
                if etree.QName(root).localname == "sitemapindex":
                    maps += [inner for each in named if (inner := resolved(url, each)) not in maps[:MOST_SITEMAPS]]
                else:
                    found += await asyncio.to_thread(self._within, url, named)
        return found

    async def _sitemap(self, url: httpx.URL) -> Any:
        try:
            reply = await self._site.get(url, lambda each: each.path.endswith((".xml", ".gz")) or each == url)
            if reply.media_type not in PAGE_TYPES:
                return await asyncio.to_thread(_parse_sitemap, reply.data or b"")
        except LedAway:
            pass
        except Declined as declined:
            self._has_doubts |= declined.status not in GONE_STATUSES
        except (SourceError, Refusal, etree.XMLSyntaxError, zlib.error):
            self._has_doubts = True
        return None


def _parse_sitemap(data: bytes) -> Any:
    if data.startswith(b"\x1f\x8b"):
        data = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, LARGEST_SITEMAP_BYTES)
    return etree.fromstring(data.strip(), etree.XMLParser(resolve_entities=False, no_network=True))


def _packed(links: list[str]) -> str:
    """Where each page has the whole menu, a site's links number the square of its pages."""
    return b64encode(zlib.compress("\n".join(links).encode())).decode()


def _unpacked(packed: str | None) -> list[str]:
    return zlib.decompress(b64decode(packed)).decode().splitlines() if packed else []


def _entry(key: str, stamp: str, memo: dict[str, Any], content: bytes | None) -> Item | Waypoint:
    return Item(key, memo["name"], stamp, content, key, memo=memo) if "name" in memo else Waypoint(key, stamp, memo)


def _once(entry: Item | Waypoint, contents: set[str]) -> Item | Waypoint:
    """A page with several addresses, such as / and /index.html, is one document. The others are fetched each time."""
    if isinstance(entry, Item) and entry.stamp:
        if entry.stamp in contents:
            return Waypoint(entry.key, "", entry.memo)
        contents.add(entry.stamp)
    return entry


def _conditions_of(reply: Reply) -> dict[str, str]:
    found = {condition: reply.headers[name] for name, condition in CONDITIONS.items() if name in reply.headers}
    # A time to the second says nothing of a second edit within that second.
    if reply.headers.get("last-modified") == reply.headers.get("date"):
        found.pop("If-Modified-Since", None)
    return {name: value for name, value in found.items() if value.isascii()}


def _file_name(reply: Reply) -> str:
    header = Message()
    header["content-disposition"] = reply.headers.get("content-disposition", "")
    return header.get_filename() or _last_part(reply.url)


def _last_part(url: httpx.URL) -> str:
    return PurePosixPath(url.path).name or url.host
