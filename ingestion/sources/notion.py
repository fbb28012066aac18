"""A Notion page or database and all below it, with their files.

It walks down from the top, since Notion's search lags and need not list everything. It reads blocks, not Notion's
Markdown, because only their shapes are specified.
"""

from __future__ import annotations

import asyncio
import logging
import re
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import partial
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

import httpx
from notion_client import AsyncClient
from notion_client.errors import HTTPResponseError, RequestTimeoutError

from ingestion.sources.base import Connector, Item, Listing, Setbacks, SourceError, Waypoint, is_document
from ingestion.sources.markup import wiki_page
from ingestion.sources.notion_blocks import CHILDREN, Json, blocks_html, rows_html, title_of
from ingestion.sources.options import SourceOptions
from ingestion.sources.records import Known, Source
from ingestion.sources.requesting import (
    DOWNLOAD_SECONDS,
    MOST_REDIRECTS,
    TIMEOUT_SECONDS,
    Declined,
    address,
    body_of,
    patiently,
    require_https,
    unreachable,
)
from rag.errors import Refusal
from rag.library.records import now

SERVICE = "Notion"
API_VERSION = "2026-03-11"
SITE = "https://www.notion.so/"
ID_AT_END = re.compile(r"[0-9a-f]{32}$")
NOT_SHARED = "Notion does not show that page to the integration. Add the integration under the page's Connections."
# An edit's time is rounded down to the minute, and the clocks may differ by another.
SETTLING = timedelta(minutes=2)
MOST_BLOCKS = 50_000
CLOSED_STATUSES = (400, 404)
# The API does not open the last three, and the original of the first may be on a page that is not shared.
MAY_BE_CLOSED = ("synced_block", "unsupported", "meeting_notes", "transcription")
BELOW = {"child_page": "page", "child_database": "database"}


class Notion(Connector):
    def __init__(self, source: Source, options: SourceOptions) -> None:
        super().__init__(source, options)
        if options.notion_token is None:
            raise SourceError("setup", "Set POLICYBOT_NOTION_TOKEN. docs/sources.md says how to get one.")
        require_https(address(options.notion_api_url, "https://api.notion.com"), "POLICYBOT_NOTION_API_URL")
        # Its own retries know no 529, and wait a minute at most.
        self._client = AsyncClient(
            auth=options.notion_token.get_secret_value(),
            base_url=options.notion_api_url.rstrip("/"),
            notion_version=API_VERSION,
            timeout_ms=TIMEOUT_SECONDS * 1000,
            logger=logging.getLogger("notion_client"),
            retry=False,
        )
        # Files are on another host, which must not get the token.
        self._files = httpx.AsyncClient(timeout=TIMEOUT_SECONDS, follow_redirects=True, max_redirects=MOST_REDIRECTS)
        self._rows: dict[str, Json] = {}
        self._blocks_left = MOST_BLOCKS

    @staticmethod
    def location_of(text: str) -> str:
        path, _, query = text.strip().partition("#")[0].partition("?")
        # A page that is open over a database is named in the query.
        peeked = httpx.QueryParams(query).get("p")
        if found := ID_AT_END.search(_key((peeked or path).rstrip("/"))[-32:]):
            return SITE + found[0]
        raise SourceError("setup", "Give the link to a Notion page or database, from Share > Copy link.")

    async def aclose(self) -> None:
        await self._client.aclose()
        await self._files.aclose()

    async def items(self, known: Mapping[str, Known]) -> Listing:
        top = self.source.location.removeprefix(SITE)
        queue, seen = deque([(await self._kind_of(top), top, 0)]), {top}
        setbacks = Setbacks()
        while queue:
            kind, key, depth = queue.popleft()
            try:
                entry = await (self._page(key, known.get(key)) if kind == "page" else self._database(key))
            except (SourceError, Refusal) as error:
                setbacks.note(
                    error if isinstance(error, SourceError) else SourceError("unexpected", f"A page: {error}")
                )
                below = known[key].memo["below"] if key in known else []
            else:
                setbacks.note(None)
                below = entry.memo["below"] if entry else []
                if entry:
                    yield entry
                for block, name, stamp in entry.memo["files"] if entry else []:
                    yield Item(f"{key}/{block}", name, stamp, partial(self._download, block), f"{SITE}{key}#{block}")
            for kind, child in below:
                if child not in seen and depth < self.options.sync_max_depth:
                    seen.add(child)
                    queue.append((kind, child, depth + 1))
        if setbacks.last:
            raise setbacks.last

    async def _kind_of(self, key: str) -> str:
        """A link does not say which of the two it leads to."""
        for kind, endpoint in (("page", self._client.pages), ("database", self._client.databases)):
            if await self._find(endpoint.retrieve, key):
                return kind
        raise SourceError("missing", NOT_SHARED)

    async def _page(self, key: str, known: Known | None) -> Item | Waypoint | None:
        page = self._rows.pop(key, None) or await self._find(self._client.pages.retrieve, key)
        if page is None:
            return None
        stamp = _settled(page["last_edited_time"])
        if known and stamp and known.stamp == stamp:
            return _entry(key, title_of(page), stamp, known.memo, None)
        self._blocks_left = MOST_BLOCKS
        blocks = await self._blocks(key)
        flat = list(_flattened(blocks))
        content = await asyncio.to_thread(lambda: wiki_page(title_of(page), blocks_html(blocks), SITE))
        memo = {
            "below": [[BELOW[block["type"]], _key(block["id"])] for block in flat if block["type"] in BELOW],
            "files": [file for block in flat if (file := _file_of(block))],
            "empty": content is None,
        }
        # A synced block is edited on another page, which leaves this one's time as it was.
        is_steady = all(block["type"] != "synced_block" for block in flat)
        return _entry(key, title_of(page), stamp if is_steady else "", memo, content)

    async def _database(self, key: str) -> Item | Waypoint | None:
        """Its own time does not follow its rows', so they are always listed."""
        database = await self._find(self._client.databases.retrieve, key)
        if database is None:
            return None
        tables, rows = [], []
        for data_source in database["data_sources"]:
            pages = await self._rows_of(data_source["id"])
            tables.append(rows_html(pages))
            rows += pages
        self._rows |= {_key(row["id"]): row for row in rows}
        content = await asyncio.to_thread(wiki_page, title_of(database), "".join(tables), SITE)
        memo = {"below": [["page", _key(row["id"])] for row in rows], "files": [], "empty": content is None}
        return _entry(key, title_of(database), sha256(content or b"").hexdigest(), memo, content)

    async def _rows_of(self, data_source: str) -> list[Json]:
        oldest_first = [{"timestamp": "created_time", "direction": "ascending"}]
        # A database may also show another's rows, which need not be shared.
        if await self._find(self._client.data_sources.retrieve, data_source) is None:
            return []
        found = await self._all(self._client.data_sources.query, data_source, sorts=oldest_first)
        return [row for row in found if row["object"] == "page"]

    async def _blocks(self, key: str) -> list[Json]:
        blocks = await self._all(self._client.blocks.children.list, key)
        self._blocks_left -= len(blocks)
        if self._blocks_left < 0:
            raise SourceError("unexpected", f"A page has more than {MOST_BLOCKS:,} blocks.")
        for block in blocks:
            if block["has_children"] and block["type"] not in BELOW:
                try:
                    block[CHILDREN] = await self._blocks(block["id"])
                except Declined as declined:
                    if block["type"] not in MAY_BE_CLOSED or declined.status not in CLOSED_STATUSES:
                        raise
        return blocks

    async def _download(self, block_id: str) -> bytes:
        """A file's address lasts an hour, so it is asked for only now."""
        block = await self._call(self._client.blocks.retrieve, block_id)
        url = httpx.URL(block[block["type"]]["file"]["url"])
        try:
            async with asyncio.timeout(DOWNLOAD_SECONDS), self._files.stream("GET", url) as response:
                if response.status_code != httpx.codes.OK:
                    raise SourceError("unreachable", f"Notion's file store answered {response.status_code}.")
                return await body_of(response, self.options)
        except (httpx.HTTPError, TimeoutError) as error:
            raise unreachable("Notion's file store", error) from error

    async def _all(self, method: Callable[..., Any], key: str, **arguments: Any) -> list[Json]:
        results: list[Json] = []
        while len(results) <= MOST_BLOCKS:
            reply = await self._call(method, key, **arguments)
            results += [each for each in reply["results"] if not _is_discarded(each)]
            if (reply.get("request_status") or {}).get("type") == "incomplete":
                break
            if not reply["has_more"]:
                return results
            if reply["next_cursor"] == arguments.get("start_cursor"):
                break
            arguments["start_cursor"] = reply["next_cursor"]
        raise SourceError("unexpected", "Notion gave only a part of a long page or database.")

    async def _find(self, method: Callable[..., Any], key: str) -> Json | None:
        """None for what is gone, in the bin, closed to the integration, or only a view of another database."""
        try:
            found = await self._call(method, key)
        except Declined as declined:
            if declined.status not in CLOSED_STATUSES:
                raise
            return None
        return None if _is_discarded(found) else found

    async def _call(self, method: Callable[..., Awaitable[Json]], key: str, **arguments: Any) -> Json:
        async def request() -> Json:
            try:
                return await method(key, **arguments)
            except HTTPResponseError as error:
                remedy = "Check POLICYBOT_NOTION_TOKEN." if error.status in (401, 403) else ""
                raise Declined(SERVICE, error.status, error.headers, remedy) from None
            except (httpx.HTTPError, RequestTimeoutError) as error:
                raise unreachable(SERVICE, error) from error

        return await patiently(request)


def _key(notion_id: str) -> str:
    return notion_id.replace("-", "").lower()


def _is_discarded(found: Json) -> bool:
    return bool(found.get("in_trash") or found.get("is_archived"))


def _settled(edited: str) -> str:
    return edited if now() - datetime.fromisoformat(edited) > SETTLING else ""


def _entry(key: str, title: str, stamp: str, memo: Json, content: bytes | None) -> Item | Waypoint:
    return Waypoint(key, stamp, memo) if memo["empty"] else Item(key, title, stamp, content, SITE + key, memo=memo)


def _flattened(blocks: list[Json]) -> Iterator[Json]:
    for block in blocks:
        yield block
        yield from _flattened(block.get(CHILDREN, []))


def _file_of(block: Json) -> list[str] | None:
    """Only a file that Notion holds. One that is merely linked could be at any address, and is never fetched."""
    content = block.get(block["type"]) or {}
    if block["type"] not in ("file", "pdf") or content.get("type") != "file":
        return None
    stored = httpx.URL(content["file"]["url"]).path
    names = (name for name in (content.get("name"), PurePosixPath(stored).name) if name)
    name = next((name for name in names if is_document(name.replace("/", " "), pictures=False)), None)
    return [_key(block["id"]), name, f"{block['last_edited_time']} {stored}"] if name else None
