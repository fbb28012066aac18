"""Files: fetching people's, and uploading the bot's own pictures."""

from __future__ import annotations

import asyncio
import re
from datetime import UTC, datetime
from http import HTTPStatus

import aiohttp
from yarl import URL

from bot.conversation.messages import REVISION, Address, Attachment
from bot.conversation.surface import Download, FileRefusal, NotADocument, Revision, retry_after
from bot.network import proxy_for
from bot.slack.api import MISSING_FILE, Json, SlackApi, SlackRateLimited, SlackRefusal, SlackUnavailable, checked
from bot.slack.route import Route, reply_address
from rag.errors import Refusal

DOWNLOAD_TIMEOUT = aiohttp.ClientTimeout(total=300, sock_connect=20, sock_read=60)
MAX_REDIRECTS = 4
PICTURE_WAITS_SECONDS = (0, 0.5, 1, 1.5, 2)
# Slack keeps an uploaded text, Markdown or CSV file as a snippet.
STORED_MODES = ("hosted", "snippet")
CANVAS_MODES = ("quip", "canvas")
NO_MARKDOWN = ("missing_scope", "unknown_method", "not_allowed_token_type")
SLACK_DOMAINS = (".slack.com", ".slack-edge.com", ".slack-files.com", ".slack-gov.com")
MAY_HOLD_HTML = (".html", ".htm", ".xhtml", ".md", ".txt")
NOT_THE_FILE = (
    "Slack sent a sign-in page in place of the file. The app probably lacks the files:read scope: "
    "an admin can add it and reinstall the app."
)
_CANVAS_MARKS = re.compile(rb"quip-canvas-content|id=['\"]temp:C:")
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)


async def locate(api: SlackApi, file: Attachment, address: Address) -> Address | None:
    try:
        info = await _describe(api, file.id)
    except SlackRefusal as refusal:
        if refusal.code in MISSING_FILE:
            return None
        raise
    if info.get("mode") == "tombstone":
        return None
    place = address.place
    shares = [share for by_place in (info.get("shares") or {}).values() for share in by_place.get(place, [])]
    if shares and address.thread is None:
        share = max(shares, key=lambda share: float(share["ts"]))
        direct, shared = place.startswith("D"), Route.of(address).shared
        return reply_address(place, share["ts"], share.get("thread_ts"), direct=direct, shared=shared)
    listed = any(place in (info.get(kind) or []) for kind in ("channels", "groups", "ims"))
    cannot_tell = "shares" not in info or info.get("has_more_shares")
    return address if shares or listed or cannot_tell else None


async def download(api: SlackApi, file: Attachment, max_bytes: int) -> Download:
    """An event may hold only a stub of its file, so Slack is always asked."""
    try:
        info = await _describe(api, file.id)
    except SlackRefusal as refusal:
        raise Refusal(f"Slack no longer lets me see the file ({refusal.code}).") from None
    except SlackUnavailable as error:
        if error.code == "missing_scope":
            raise Refusal("The app lacks the files:read scope: an admin can add it and reinstall the app.") from None
        raise
    name = info.get("name") or file.name or file.id
    try:
        if info.get("mode") in CANVAS_MODES:
            return await _canvas(api, info, file, max_bytes)
        return Download(name=name, data=await _contents(api, info, name, max_bytes), link=info.get("permalink"))
    except Refusal as refusal:
        raise FileRefusal(name, str(refusal)) from None


async def revision(api: SlackApi, file_id: str) -> Revision | None:
    try:
        info = await _describe(api, file_id)
    except SlackRefusal:
        return None
    return _revision(info) if info.get("mode") in CANVAS_MODES else None


async def upload_picture(api: SlackApi, png: bytes) -> str:
    """The file is shared nowhere, so only the readers of the message that shows it can see it."""
    upload = await checked(api.client.files_upload_v2(file=png, filename="source.png", title="Source"))
    file_id: str = upload["files"][0]["id"]
    # Slack rejects a block that shows a file which it has not yet processed.
    for seconds in PICTURE_WAITS_SECONDS:
        await asyncio.sleep(seconds)
        if (await _describe(api, file_id)).get("mimetype"):
            break
    return file_id


async def _describe(api: SlackApi, file_id: str) -> Json:
    return dict((await api.call("files.info", file=file_id.partition(REVISION)[0]))["file"])


def _revision(info: Json) -> Revision:
    stamp = max(int(info.get(name) or 0) for name in ("edit_timestamp", "updated", "created"))
    return Revision(f"{info['id']}{REVISION}{stamp}", datetime.fromtimestamp(stamp, UTC), info.get("last_editor"))


async def _canvas(api: SlackApi, info: Json, file: Attachment, max_bytes: int) -> Download:
    """As Markdown where the app has canvases:read, and else as the page that files:read gives.

    A later state keeps the name, and so the format, of the document that it is a version of.
    """
    if info.get("is_huddle_canvas"):
        raise NotADocument
    title = " ".join(str(info.get("title") or info.get("name") or "Canvas").replace("/", " ").split())
    kept, markdown = file.name if REVISION in file.id else "", None
    if not kept.endswith(".html"):
        try:
            markdown = str((await api.call("canvases.getContent", canvas_id=info["id"]))["content"] or "").encode()
        except SlackUnavailable as error:
            if error.code not in NO_MARKDOWN:
                raise
            if kept:
                raise Refusal("The app has lost the canvases:read scope: an admin can add it again.") from None
    if markdown is None:
        data = await _fetched(api, _own_url(api, info), max_bytes)
        # A canvas comes as a fragment, or at least with Quip's marks. A sign-in page has neither.
        if _WEB_PAGE.match(data) and not _CANVAS_MARKS.search(data):
            raise Refusal(NOT_THE_FILE)
    elif len(data := markdown) > max_bytes:
        raise _too_large(max_bytes)
    name = kept or f"{title}.{'html' if markdown is None else 'md'}"
    return Download(name, data, info.get("permalink"), _revision(info).id)


async def _fetched(api: SlackApi, url: URL, max_bytes: int) -> bytes:
    try:
        return await _fetch(api, url, max_bytes)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise SlackUnavailable(f"download broken off: {type(error).__name__}") from None


async def _contents(api: SlackApi, info: Json, name: str, max_bytes: int) -> bytes:
    url = _download_url(api, info)
    if (info.get("size") or 0) > max_bytes:
        raise _too_large(max_bytes)
    data = await _fetched(api, url, max_bytes)
    if _is_another_page(data, name, info.get("size")):
        raise Refusal(NOT_THE_FILE)
    return data


def _download_url(api: SlackApi, info: Json) -> URL:
    if info.get("mode") == "hidden_by_limit":
        raise Refusal("Slack hides this file because of the workspace's plan. Upload it again.")
    if info.get("is_external") or info.get("mode", "hosted") not in STORED_MODES:
        raise Refusal("It is a link, not an uploaded file. Export it as PDF or DOCX, and upload that.")
    return _own_url(api, info)


def _own_url(api: SlackApi, info: Json) -> URL:
    url = _parse(info.get("url_private_download") or info.get("url_private") or "")
    if not api.is_own_host(url, "files"):
        raise Refusal("Slack gave no address on its own file host for it.")
    return url


async def _fetch(api: SlackApi, url: URL, max_bytes: int) -> bytes:
    for _ in range(MAX_REDIRECTS + 1):
        headers = {"Authorization": f"Bearer {api.client.token}"} if api.is_own_host(url, "files") else {}
        async with api.session.get(
            url, headers=headers, allow_redirects=False, timeout=DOWNLOAD_TIMEOUT, proxy=proxy_for(str(url))
        ) as response:
            if response.status == HTTPStatus.OK:
                return await _read(response, max_bytes)
            url = url.join(_redirect(response))
        on_slack = url.scheme == "https" and (url.host or "").endswith(SLACK_DOMAINS)
        if not on_slack and not api.is_own_host(url, "files"):
            break
    raise Refusal(NOT_THE_FILE)


def _redirect(response: aiohttp.ClientResponse) -> URL:
    if response.status == HTTPStatus.TOO_MANY_REQUESTS:
        raise SlackRateLimited(retry_after(response.headers.get("Retry-After")))
    if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise SlackUnavailable(f"file host status {response.status}")
    if response.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise Refusal("Slack no longer has the file.")
    if "Location" not in response.headers:
        raise Refusal(NOT_THE_FILE)
    return _parse(response.headers["Location"])


async def _read(response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    data = bytearray()
    async for part in response.content.iter_any():
        data += part
        if len(data) > max_bytes:
            raise _too_large(max_bytes)
    return bytes(data)


def _is_another_page(data: bytes, name: str, size: int | None) -> bool:
    """A failed sign-in has status 200."""
    as_described = len(data) == size
    if _WEB_PAGE.match(data):
        return not (as_described and name.lower().endswith(MAY_HOLD_HTML))
    return name.lower().endswith(".pdf") and b"%PDF-" not in data[:1024] and not as_described


def _parse(url: str) -> URL:
    try:
        return URL(url)
    except ValueError:
        raise Refusal("Slack gave a malformed address for the file.") from None


def _too_large(max_bytes: int) -> Refusal:
    return Refusal(f"It is over the limit of {max_bytes / 2**20:.3g} MB.")
