"""HTML, as a browser shows it: with cell spans, and without scripts, navigation or hidden parts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import UNRANKED, CellBudget, Progress, could_be_heading, table_block, text_block
from ingestion.readers.decoding import decode
from ingestion.readers.text import text_blocks
from rag.documents import Block, Document, Span
from rag.errors import Refusal

UNSEEN = {"head", "script", "style", "template", "noscript", "nav", "svg", "select", "del", "s", "strike", "title"}
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
BOLD_STYLE = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.IGNORECASE)
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BREAKING = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}
MAX_COLUMN_SPAN = 1000
WHITESPACE = re.compile(r"\s+")
ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv")


def read_html(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    root = _parse(decode(data))
    if root is None:
        return Document(name=name, blocks=[])
    title = "" if root.find(".//h1") is not None else root.findtext(".//title") or ""
    return Document(name=name, title=title, blocks=_Page(CellBudget(options)).read(root))


def html_blocks(markup: str, budget: CellBudget) -> list[Block]:
    root = _parse(markup)
    return [] if root is None else _Page(budget).read(root)


def with_address(label: str, target: str) -> str:
    """A link's text, with its email address or phone number where the text does not show it."""
    scheme, _, rest = target.partition(":")
    address = unquote(rest.partition("?")[0])
    shown = {"mailto": "@" in label, "tel": any(character.isdigit() for character in label)}
    return label if shown.get(scheme.lower(), True) or not address else f"{label} ({address})"


def _parse(markup: str) -> HtmlElement | None:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = etree.fromstring(markup.encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        return None
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise Refusal("Its markup is nested too deeply to read.")
    return root


def _is_seen(element: HtmlElement) -> bool:
    return not (
        element.tag in UNSEEN
        or element.get("hidden") not in (None, "until-found")
        or element.get("role") == "navigation"
        or HIDDEN_STYLE.search(element.get("style", ""))
    )


def _text(element: HtmlElement) -> str:
    """All the text in an element, with a line break where a browser would start a line."""
    parts = [WHITESPACE.sub(" ", element.text or "")]
    for child in element:
        if _is_seen(child):
            parts.append(f"\n{_text(child)}\n" if child.tag in BREAKING or child.tag == "br" else _text(child))
        parts.append(WHITESPACE.sub(" ", child.tail or ""))
    text = "".join(parts)
    if element.tag == "sup" and text.strip().isdigit():
        # Run together, 500 with footnote 1 would read as 5001.
        return f" ({text.strip()})"
    return with_address(text, element.get("href", "")) if element.tag == "a" else text


def _line(element: HtmlElement) -> str:
    return " ".join(_text(element).split())


class _Page:
    """Walks the tree, gathering inline text until an element that starts a new block."""

    def __init__(self, budget: CellBudget) -> None:
        self._budget = budget
        self._blocks: list[Block] = []
        self._run: list[str] = []
        self._all_bold = True

    def read(self, root: HtmlElement) -> list[Block]:
        try:
            self._visit(root, bold=False)
        except RecursionError:
            raise Refusal("Its markup is nested too deeply to read.") from None
        self._end_paragraph()
        return self._blocks

    def _visit(self, element: HtmlElement, bold: bool) -> None:
        if not _is_seen(element):
            return
        tag = element.tag
        if tag in BREAKING:
            self._end_paragraph()
        if tag in HEADINGS:
            self._blocks.append(Block(type="heading", text=_line(element), level=int(tag[1])))
        elif tag == "summary" and could_be_heading(_line(element)):
            self._blocks.append(Block(type="heading", text=_line(element), level=UNRANKED))
        elif tag in ("ul", "ol") and not _holds(element, "table", *HEADINGS):
            self._blocks.append(Block(type="list", text="\n".join(_items(element, 0))))
        elif tag == "table" and not _is_layout(element):
            self._blocks += _table_blocks(element, self._budget)
        elif tag == "pre" and element.find("code") is not None:
            self._blocks.append(Block(type="code", text=element.text_content()))
        elif tag == "pre":
            self._blocks += text_blocks(element.text_content(), self._budget)
        elif tag == "br":
            self._run.append("\n")
        elif tag in ("a", "sup") and not _holds(element, *BREAKING):
            self._add(_text(element), bold)
        else:
            self._descend(element, bold or tag in ("b", "strong") or bool(BOLD_STYLE.search(element.get("style", ""))))

    def _descend(self, element: HtmlElement, bold: bool) -> None:
        self._add(element.text, bold)
        for child in element:
            self._visit(child, bold)
            self._add(child.tail, bold)
        if element.tag in BREAKING:
            self._end_paragraph()

    def _add(self, text: str | None, bold: bool) -> None:
        if text:
            self._run.append(WHITESPACE.sub(" ", text))
            self._all_bold &= bold or not text.strip(" \n\t\xa0:")

    def _end_paragraph(self) -> None:
        for paragraph in re.split(r"\n\s*\n", "".join(self._run)):
            if paragraph.strip():
                self._blocks.append(text_block(paragraph.strip(), bold=self._all_bold))
        self._run, self._all_bold = [], True


def _holds(element: HtmlElement, *tags: str) -> bool:
    return next(element.iterdescendants(*tags), None) is not None


def _items(listing: HtmlElement, depth: int) -> Iterator[str]:
    number = _integer(listing.get("start"), 1)
    if (listing.text or "").strip():
        yield listing.text.strip()
    for item in list(listing):
        if _is_seen(item) and item.tag in ("ul", "ol"):
            yield from _items(item, depth + 1)
        elif _is_seen(item):
            nested = [child for child in item if child.tag in ("ul", "ol")]
            for child in nested:
                child.drop_tree()
            number = _integer(item.get("value"), number)
            if text := _line(item):
                yield f"{'  ' * depth}{_marker(listing, number)} {text}"
                number += 1
            for child in filter(_is_seen, nested):
                yield from _items(child, depth + 1)
        if (item.tail or "").strip():
            yield item.tail.strip()


def _marker(listing: HtmlElement, number: int) -> str:
    if listing.tag == "ul":
        return "•"
    style = listing.get("type", "1")
    counters = {"a": tuple("abcdefghijklmnopqrstuvwxyz"), "i": ROMAN}.get(style.lower(), ())
    counter = counters[number - 1] if 0 < number <= len(counters) else str(number)
    return f"{counter.upper() if style.isupper() else counter}."


def _integer(value: str | None, default: int) -> int:
    found = re.match(r"\s*([0-9]{1,9})", value or "")
    return int(found[1]) if found else default


def _is_layout(table: HtmlElement) -> bool:
    """Whether a table only places things on the page, as in mail and on old sites."""
    if table.get("role") == "presentation" or not _holds(table, "tr"):
        return True
    has_header = bool(table.xpath("./thead|./tr/th|./tbody/tr/th"))
    return not has_header and (_holds(table, "table", "h1", "h2") or not table.xpath("(.//tr/*[2])[1]"))


def _table_blocks(table: HtmlElement, budget: CellBudget) -> list[Block]:
    rows = [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]
    rows = [row for row in rows if _is_seen(row) and _is_seen(row.getparent())]
    rows.sort(key=lambda row: {"thead": 0, "tfoot": 2}.get(row.getparent().tag, 1))
    grid: list[dict[int, str]] = [{} for _ in rows]
    spans = []
    for top, row in enumerate(rows):
        left = 0
        for cell in filter(_is_seen, row.iterchildren("td", "th")):
            while left in grid[top]:
                left += 1
            across = min(_integer(cell.get("colspan"), 1) or 1, MAX_COLUMN_SPAN)
            down = min(_integer(cell.get("rowspan"), 1) or len(rows), len(rows) - top)
            budget.spend(across * down)
            for covered in grid[top : top + down]:
                covered.update(dict.fromkeys(range(left, left + across), ""))
            grid[top][left] = _line(cell)
            if across * down > 1:
                spans.append(Span(row=top, column=left, rows=down, columns=across))
    width = max((max(row) + 1 for row in grid if row), default=0)
    budget.spend(width * len(grid) - sum(map(len, grid)))
    cells = [[row.get(column, "") for column in range(width)] for row in grid]
    header_rows = next((index for index, row in enumerate(rows) if not _is_header(row)), 0)
    captions = [text_block(_line(caption)) for caption in table.iterchildren("caption")]
    return [*captions, table_block(cells, header_rows, spans)]


def _is_header(row: HtmlElement) -> bool:
    if row.getparent().tag == "thead":
        return True
    labels = [cell for cell in row if _line(cell)]
    return len(labels) > 1 and all(cell.tag == "th" and cell.get("scope") != "row" for cell in labels)
