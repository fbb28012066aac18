"""How a link stands in text: "label (https://address)", so that every quotation carries the address."""

from __future__ import annotations

import re
from urllib.parse import parse_qs, quote, unquote, urljoin, urlsplit

MAX_ADDRESS_CHARS = 1000
SAFE_IN_ADDRESS = "%/:?#@!$&'*+,;=~"
WRAPPERS = {"www.google.com/url": "q", "safelinks.protection.outlook.com/": "url"}
"""Google Docs and Outlook send each link through a page of their own, which would hide its real host."""
PREFIX = re.compile(r"^(?:https?://)?(?:www\.)?")
LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"\s\\][^"\s]*)')
"""Word's instruction for a link."""
CLOSING = " \t\n\xa0.,;:"


def address_of(target: str, base: str = "") -> str:
    """A web or email address or a phone number. Nothing for any other scheme, or a place that cannot be resolved."""
    target = target.strip()
    try:
        parts = urlsplit(urljoin(base, target) if base and not target.startswith("#") else target)
        if parts.scheme in ("mailto", "tel"):
            address = "".join(unquote(parts.path).split())
            return address if parts.scheme == "tel" or "@" in address else ""
        if not parts.scheme and target.startswith(("www.", "//")):
            parts = urlsplit(f"https://{target.removeprefix('//')}")
        if parts.scheme not in ("http", "https") or "…" in (parts.hostname or "…") or len(target) > MAX_ADDRESS_CHARS:
            return ""
    except ValueError:
        return ""
    for wrapper, field in WRAPPERS.items():
        if f".{parts.hostname}{parts.path}".endswith(f".{wrapper}") and (inner := parse_qs(parts.query).get(field)):
            return address_of(inner[0])
    # What stands before an @ is a password, or is there to pass for the host.
    host = parts.netloc.rpartition("@")[2]
    return quote(parts._replace(netloc=host).geturl(), SAFE_IN_ADDRESS)


def shows(label: str, address: str) -> bool:
    """Whether the text gives the address already."""
    if "@" not in address and "/" not in address:
        return any(map(str.isdigit, label))
    wanted = re.escape(PREFIX.sub("", unquote(address).casefold()).rstrip("/"))
    return re.search(rf"(?:(?<=www\.)|(?<![\w.-])){wanted}(?!/?\w|[.-]\w)", unquote(label).casefold()) is not None


def with_address(label: str, target: str, base: str = "") -> str:
    address = address_of(target, base)
    words = label.rstrip(CLOSING)
    if not address or not words.strip() or shows(label, address):
        return label
    return f"{words} ({address}){label[len(words) :]}"
