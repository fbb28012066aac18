"""A web or wiki page as a document: its own content under its title, without the site around it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from html import escape
from urllib.parse import urljoin

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, tostring

from ingestion.options import MEGABYTE
from ingestion.readers.decoding import decode
from rag.errors import Refusal

NEVER_CONTENT = {"script", "style", "template", "noscript", "nav", "svg", "iframe", "dialog", "input", "select"}
AROUND_CONTENT = {"header", "footer", "aside"}
FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "menu", "menubar"}
FURNITURE_NAMES = {
    *("nav", "navbar", "navigation", "breadcrumb", "breadcrumbs", "sidebar", "toc", "toc-macro", "skip-link"),
    *("headerlink", "cookie-banner", "site-header", "site-footer"),
}
# It is parsed in the bot's own process, where it takes some ten times its size.
LARGEST_PAGE_BYTES = 20 * MEGABYTE
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}


@dataclass(frozen=True)
class Page:
    title: str
    content: bytes | None
    """None where it has nothing but headings and links to other pages."""
    links: list[str]
    """Whole addresses, those of the navigation too."""


def read_page(data: bytes, encoding: str | None, address: str) -> Page:
    root = _parse(_text_of(data, encoding))
    base = _joined(address, next(iter(root.xpath(".//base/@href")), "")) or address
    written = (link.get("href") for link in root.iterfind(".//a[@href]") if "nofollow" not in link.get("rel", ""))
    links = [_joined(base, link) for link in dict.fromkeys(written)]
    body = root if root.find("body") is None else root.find("body")
    main = _only(body.xpath(".//*[self::main or @role='main']"), body.xpath(".//article"))
    content = body if main is None else main
    heading = _only(content.xpath(".//h1")[:1], body.xpath(".//h1"))
    _trim(content, is_whole_page=main is None)
    # Outside the content, the one heading may as well be the site's name.
    is_own = heading is not None and content in heading.iterancestors()
    title = (_line(heading) if is_own else "") or _line(root.find(".//title")) or _line(heading)
    return Page(title, _as_document(content, "" if is_own else title, base), list(filter(None, links)))


def wiki_page(title: str, fragment: str, address: str) -> bytes | None:
    """None where it has nothing but headings and links to other pages."""
    body = _parse(f"<body>{fragment}</body>").find("body")
    _trim(body, is_whole_page=False)
    # A wiki's authors use the top level for sections.
    if body.find(".//h1") is not None:
        for heading in list(body.iter(*HEADINGS - {"h6"})):
            heading.tag = f"h{int(heading.tag[1]) + 1}"
    return _as_document(body, title, address)


def _text_of(data: bytes, encoding: str | None) -> str:
    if encoding:
        with suppress(LookupError, UnicodeError):
            return data.decode(encoding).removeprefix("\ufeff")
    return decode(data)


def _parse(markup: str) -> HtmlElement:
    if len(markup) > LARGEST_PAGE_BYTES:
        raise Refusal(f"It is larger than {LARGEST_PAGE_BYTES // MEGABYTE} MB, the limit for a page.")
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(errors="replace"), parser) if markup.strip() else None
    # The parser stops there, and half a policy is worse than none.
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise Refusal("Its markup is nested too deeply to read.")
    return parser.makeelement("html") if root is None else root


def _only(*choices: list[HtmlElement]) -> HtmlElement | None:
    return next((found[0] for found in choices if len(found) == 1), None)


def _line(element: HtmlElement | None) -> str:
    return "" if element is None else " ".join(element.text_content().split())


def _trim(content: HtmlElement, *, is_whole_page: bool) -> None:
    """Within the content, a header holds its title and an aside a note."""
    # A wrapper around the whole page often has the name of a part, such as "sidebar".
    wrappers = set(next((heading.iterancestors() for heading in content.xpath("(.//h1)[last()]")), []))
    dropped = []
    for element in content.iterdescendants():
        names = {*element.get("class", "").lower().split(), element.get("id", "").lower()}
        is_named = element.tag not in HEADINGS and element not in wrappers and bool(names & FURNITURE_NAMES)
        is_around = is_whole_page and element.tag in AROUND_CONTENT and not _is_in_section(element)
        if element.tag in NEVER_CONTENT or element.get("role") in FURNITURE_ROLES or is_named or is_around:
            dropped.append(element)
    # Emptied where they stand: to take each out would copy all the text before it.
    for element in dropped:
        element.clear(keep_tail=True)
        element.tag = "span"


def _is_in_section(element: HtmlElement) -> bool:
    return next(element.iterancestors("article", "section"), None) is not None


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


def _says_anything(content: HtmlElement) -> bool:
    """Beyond headings and links within its site. A list of links to other sites is worth answering from."""
    waiting = [content]
    while waiting:
        element = waiting.pop()
        is_menu = element.tag == "a" and ":" not in element.get("href", ":")
        if not (is_menu or element.tag in HEADINGS or element.tag == "title"):
            if any(map(str.isalnum, "".join([element.text or "", *(child.tail or "" for child in element)]))):
                return True
            waiting += element
    return False


def _as_document(content: HtmlElement, title: str, base: str) -> bytes | None:
    if not _says_anything(content):
        return None
    for link in content.iterfind(".//a[@href]"):
        if not link.get("href").startswith("#"):
            link.set("href", _joined(base, link.get("href")))
    content.tag = "div"
    content.attrib.clear()
    heading = f"<h1>{escape(title)}</h1>" if title else ""
    inner = tostring(content, encoding="unicode", with_tail=False).replace("<span></span>", "")
    return f'<!doctype html><html><head><meta charset="utf-8"></head><body>{heading}{inner}</body></html>'.encode()
