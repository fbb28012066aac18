"""The kinds of source, and what the operator's words become."""

from __future__ import annotations

import re
from importlib import import_module
from urllib.parse import quote, urlsplit

from ingestion.sources.base import Connector, SourceError
from ingestion.sources.options import SourceOptions
from ingestion.sources.records import Source
from rag.library.catalog import storable
from rag.library.records import LOCAL, place_key

# By name, since their clients are slow to import.
KINDS = {"folder": "Folder", "rclone": "Rclone", "web": "Website", "confluence": "Confluence", "notion": "Notion"}
CHANNEL_IDS = {"slack": re.compile(r"[CG][A-Z0-9]{6,}"), "teams": re.compile(r"19:\S+")}


def connect(source: Source, options: SourceOptions) -> Connector:
    return _connector_of(source.kind)(source, options)


def new_source(kind: str, location: str, channel: str | None = None, link: str | None = None) -> Source:
    """Checked as far as it can be without a connection. It gets its id when it is stored."""
    connector = _connector_of(kind)
    if link and not connector.takes_link:
        raise SourceError("setup", f"The pages of a {kind} source have their own addresses, so leave out --link.")
    if link and not _is_plain_address(link):
        raise SourceError("setup", "--link must be the web address of the top folder, with no password, ? or #.")
    if storable(location) != location:
        raise SourceError("setup", "The location holds characters that cannot be stored. Rename it.")
    place = LOCAL if channel is None else _place(channel)
    return Source("", kind, connector.location_of(location), place, quote(link or "", safe="%/:[]"))


def _connector_of(kind: str) -> type[Connector]:
    if kind not in KINDS:
        raise SourceError("setup", f"There is no kind of source called {kind}. Choose from {', '.join(KINDS)}.")
    connector: type[Connector] = getattr(import_module(f"ingestion.sources.{kind}"), KINDS[kind])
    return connector


def _place(channel: str) -> str:
    for platform, pattern in CHANNEL_IDS.items():
        if pattern.fullmatch(channel_id := channel.removeprefix(f"{platform}:")):
            return place_key(platform, channel_id)
    raise SourceError("setup", "Give the channel's id, not its name: such as C0123ABCD in Slack, or 19:… in Teams.")


def _is_plain_address(link: str) -> bool:
    try:
        url = urlsplit(link)
    except ValueError:
        return False
    return (
        url.scheme in ("http", "https") and bool(url.hostname) and not ("@" in url.netloc or url.query or url.fragment)
    )
