"""Fetch a file that was sent in personal chat. Its address holds its own permission, so no token is sent."""

from __future__ import annotations

import httpx

from bot.conversation.messages import Attachment
from bot.conversation.surface import Download
from rag.errors import Refusal, Unavailable

FILE_HOSTS = (".sharepoint.com", ".svc.ms")
MAX_REDIRECTS = 4
TIMEOUT_SECONDS = 60
WEB_PAGES = (".html", ".htm", ".xhtml")
EXPIRED = "Its download link has expired, or needs a sign-in. Please send it again."


async def download(file: Attachment, max_bytes: int, test_url: str | None) -> Download:
    try:
        url = httpx.URL(file.route.get("url", ""))
        async with httpx.AsyncClient(timeout=TIMEOUT_SECONDS) as client:
            for _ in range(MAX_REDIRECTS + 1):
                if not is_file_host(url, test_url):
                    break
                async with client.stream("GET", url) as response:
                    if response.next_request is None:
                        return Download(name=file.name or file.id, data=await _body(response, file.name, max_bytes))
                    url = response.next_request.url
    except httpx.InvalidURL:
        pass
    except httpx.HTTPError as error:
        raise Unavailable(f"The download broke off ({type(error).__name__}).") from None
    raise Refusal("It is not kept in SharePoint or OneDrive, and I fetch files from nowhere else.")


def is_file_host(url: httpx.URL, test_url: str | None) -> bool:
    if test_url and (url.scheme, url.netloc) == (httpx.URL(test_url).scheme, httpx.URL(test_url).netloc):
        return True
    return url.scheme == "https" and url.port is None and url.host.endswith(FILE_HOSTS)


async def _body(response: httpx.Response, name: str, max_bytes: int) -> bytes:
    if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise Unavailable(f"Microsoft's file host is not answering (HTTP {response.status_code}).")
    is_page = response.headers.get("Content-Type", "").startswith("text/html")
    if not response.is_success or (is_page and not name.lower().endswith(WEB_PAGES)):
        raise Refusal(EXPIRED)
    data = bytearray()
    async for part in response.aiter_bytes():
        data += part
        if len(data) > max_bytes:
            raise Refusal(f"It is larger than the limit of {max_bytes:,} bytes.")
    return bytes(data)
