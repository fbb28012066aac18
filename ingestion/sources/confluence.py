"""A Confluence Cloud space, or a tree of its pages, with their attachments."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote, urlsplit

import httpx
import requests
from atlassian import ConfluenceV2

from ingestion.reading import check_size
from ingestion.sources.base import (
    Connector,
    Item,
    Listing,
    Setbacks,
    SourceError,
    Waypoint,
    Withheld,
    failing,
    is_document,
)
from ingestion.sources.markup import wiki_page
from ingestion.sources.options import SourceOptions
from ingestion.sources.records import Known, Source
from ingestion.sources.requesting import (
    TIMEOUT_SECONDS,
    Declined,
    address,
    origin,
    patiently,
    require_https,
    unreachable,
)
from rag.errors import Refusal

Json = dict[str, Any]
Result = TypeVar("Result")

SERVICE = "Confluence"
EXAMPLE = "https://example.atlassian.net/wiki/spaces/HR"
PATH = re.compile(r"/wiki/spaces/([^/]+)(?:/(pages|folder)/(?:edit-v2/)?(\d+))?")
SETTINGS = "POLICYBOT_CONFLUENCE_EMAIL and POLICYBOT_CONFLUENCE_TOKEN"
PAGE_SIZE = 100
MOST_LISTED = 200_000


@dataclass(frozen=True)
class Node:
    """A page, or a folder or the like that has pages under it."""

    id: str
    parent: str | None
    parent_type: str


class Confluence(Connector):
    def __init__(self, source: Source, options: SourceOptions) -> None:
        super().__init__(source, options)
        if not (options.confluence_email and options.confluence_token):
            raise SourceError("setup", f"Set {SETTINGS}. docs/sources.md says how to get a token.")
        url = httpx.URL(source.location)
        self._space, _, self._top = _parts(url)
        self._site = origin(url)
        api = address(options.confluence_api_url or self._site, "https://api.atlassian.com/ex/confluence/CLOUD_ID")
        require_https(api, "POLICYBOT_CONFLUENCE_API_URL")
        self._api = f"{str(api).rstrip('/').removesuffix('/wiki')}/wiki"
        token = options.confluence_token.get_secret_value()
        # Its own wait for a 429 would sleep in a thread, where a stop cannot end it.
        self._client: Any = ConfluenceV2(
            self._api,
            username=options.confluence_email,
            password=token,
            timeout=TIMEOUT_SECONDS,
            retry_with_header=False,
        )
        self._nodes: dict[str, Node | None] = {}
        self._restricted: dict[str, bool | None] = {}

    @staticmethod
    def location_of(text: str) -> str:
        url = address(text, EXAMPLE)
        require_https(url, "A Confluence address")
        space, kind, top = _parts(url)
        return f"{origin(url)}/wiki/spaces/{quote(space)}" + (f"/{kind}/{top}" if top else "")

    async def aclose(self) -> None:
        self._client.close()

    async def items(self, known: Mapping[str, Known]) -> Listing:
        spaces = (await self._get("api/v2/spaces", keys=self._space))["results"]
        if not spaces:
            raise SourceError("missing", f"Confluence shows this account no space {self._space}. Check {SETTINGS}.")
        # Without the status, archived pages are listed too.
        listing = self._each(f"api/v2/spaces/{spaces[0]['id']}/pages", status="current")
        pages = {str(page["id"]): page async for page in listing}
        self._nodes = {key: _node(page) for key, page in pages.items()}
        lines = {key: line for key in pages if (line := await self._line_of(key))}
        if self._top and not any(self._top in line for line in lines.values()):
            raise SourceError("missing", "That page is not in its space any more, or this account cannot see it.")
        setbacks = Setbacks()
        for key, line in sorted(lines.items(), key=lambda pair: len(pair[1])):
            if self._is_wanted(line):
                try:
                    async for entry in self._entries(pages[key], line, known.get(key)):
                        yield entry
                    setbacks.note(None)
                except SourceError as error:
                    setbacks.note(error)
        if setbacks.last:
            raise setbacks.last

    def _is_wanted(self, line: list[str]) -> bool:
        top = self._top or line[0]
        return top in line and len(line) - 1 - line.index(top) <= self.options.sync_max_depth

    async def _entries(self, page: Json, line: list[str], known: Known | None) -> Listing:
        is_restricted = await self._is_restricted(line)
        if is_restricted is not False:
            yield Withheld(line[-1], is_certain=bool(is_restricted))
        else:
            yield await self._page(page, known)
            async for attachment in self._attachments(line[-1]):
                yield attachment

    async def _line_of(self, key: str) -> list[str] | None:
        """The ids from the top of the space down to this page. None if one of them cannot be seen."""
        line, node = [key], self._nodes[key]
        while node and node.parent and node.parent not in line:
            line.insert(0, node.parent)
            if node.parent not in self._nodes:
                found = await self._find(f"api/v2/{node.parent_type}s/{node.parent}")
                self._nodes[node.parent] = _node(found) if found else None
            node = self._nodes[node.parent]
        return line if node and not node.parent else None

    async def _is_restricted(self, line: list[str]) -> bool | None:
        """Confluence tells only a page's own restriction, but a reader must pass every ancestor's. None if unknown."""
        for key in line:
            if key not in self._restricted:
                path = f"rest/api/content/{key}/restriction/byOperation/read"
                found = await self._find(path, expand="restrictions.user,restrictions.group")
                self._restricted[key] = None if found is None else _names_anyone(found)
            if self._restricted[key] is not False:
                return self._restricted[key]
        return False

    async def _page(self, page: Json, known: Known | None) -> Item | Waypoint:
        key, stamp = str(page["id"]), str(page["version"]["number"])
        link = f"{self._site}/wiki/spaces/{quote(self._space)}/pages/{key}"
        item = partial(Item, key, page["title"], stamp, link=link)
        if known and known.stamp == stamp:
            return Waypoint(key, stamp, known.memo) if known.memo.get("empty") else item(None)
        try:
            # The stored form has macros unexpanded, and a list can give no other.
            body = (await self._get(f"api/v2/pages/{key}", **{"body-format": "export_view"}))["body"]
            content = await asyncio.to_thread(wiki_page, page["title"], body["export_view"]["value"], link)
        except (SourceError, Refusal) as error:
            if isinstance(error, SourceError) and error.is_general:
                raise
            return item(failing(error))
        return item(content) if content else Waypoint(key, stamp, {"empty": True})

    async def _attachments(self, page: str) -> AsyncIterator[Item]:
        async for file in self._each(f"api/v2/pages/{page}/attachments", status="current"):
            if is_document(file["title"].replace("/", " "), pictures=False):
                # The `downloadLink` refuses API tokens.
                url = f"{self._api}/rest/api/content/{page}/child/attachment/{file['id']}/download"
                yield Item(
                    key=f"{page}/{file['id']}",
                    name=file["title"],
                    stamp=str(file["version"]["number"]),
                    content=partial(self._call, partial(self._download, url)),
                    link=f"{self._site}/wiki/download/attachments/{page}/{quote(file['title'], safe='')}",
                    size=file.get("fileSize"),
                )

    async def _each(self, path: str, **parameters: str) -> AsyncIterator[Json]:
        """Not by the client's own paging, which takes a reply without results for the end of the list."""
        query: dict[str, str] = {**parameters, "limit": str(PAGE_SIZE)}
        for _ in range(MOST_LISTED // PAGE_SIZE):
            response = await self._call(partial(self._request, path, query))
            reply = response.json()
            for result in reply["results"]:
                yield result
            following = reply.get("_links", {}).get("next") or response.links.get("next", {}).get("url")
            if not following:
                return
            # Only its query: the path would double /wiki, or lose the gateway's prefix.
            query = query | dict(parse_qsl(urlsplit(following).query))
        raise SourceError("limit", f"Confluence lists more than {MOST_LISTED:,} pages or attachments there.")

    async def _find(self, path: str, **parameters: str) -> Json | None:
        try:
            return await self._get(path, **parameters)
        except Declined as declined:
            if declined.cause != "missing":
                raise
            return None

    async def _get(self, path: str, **parameters: str) -> Json:
        reply: Json = (await self._call(partial(self._request, path, parameters))).json()
        return reply

    async def _call(self, request: Callable[[], Result]) -> Result:
        try:
            return await patiently(partial(asyncio.to_thread, request))
        except requests.RequestException as error:
            raise unreachable(SERVICE, error) from error

    def _request(self, path: str, query: Mapping[str, str]) -> requests.Response:
        url = f"{self._api}/{path}"
        return _checked(self._client.request(path=url, params=query, absolute=True, advanced_mode=True))

    def _download(self, url: str) -> bytes:
        """It redirects to a media host, and requests sends no credential to another host."""
        data = bytearray()
        with self._client.session.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            for part in _checked(response).iter_content(2**16):
                data += part
                check_size(len(data), self.options)
        return bytes(data)


def _checked(response: requests.Response) -> requests.Response:
    if response.status_code != httpx.codes.OK:
        remedy = f"Check {SETTINGS}: a token expires." if response.status_code in (401, 403) else ""
        raise Declined(SERVICE, response.status_code, response.headers, remedy)
    return response


def _parts(url: httpx.URL) -> tuple[str, str, str]:
    """The space's key, and for a tree the kind and id of its top."""
    found = PATH.match(url.path)
    if found is None or (not found[3] and url.path[found.end() :].strip("/") not in ("", "overview", "pages")):
        raise SourceError("setup", f"Give the address of a space, page or folder in Confluence Cloud, as in {EXAMPLE}.")
    return found[1], found[2] or "", found[3] or ""


def _names_anyone(restriction: Json) -> bool:
    return any(restriction["restrictions"][who]["results"] for who in ("user", "group"))


def _node(content: Json) -> Node:
    parent = content.get("parentId")
    return Node(str(content["id"]), str(parent) if parent else None, content.get("parentType") or "page")
