"""Running headers, footers and page numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ingestion.readers.pdf.grid import Grid
from ingestion.readers.pdf.layout import Sheet, TextLine

MARGIN_SHARE = 0.14
MAX_MARGIN_ITEMS = 4
SAME_PLACE = 6.0
PAGE_NUMBER = re.compile(
    r"[-–\[( ]*(?:page\W*)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?(?:\W*p ?a ?g ?e)?[-–\]) ]*", re.I
)
PAGE_LABEL = re.compile(r"\bpage\W*\d+(?: ?(?:of|/) ?\d+)?|\b\d+ ?\| ?p ?a ?g ?e\b", re.IGNORECASE)
DATED = re.compile(r"\b(?:updated|revised|reviewed|effective|version|rev|issued|approved|amended)\b.*\d", re.IGNORECASE)

Item = TextLine | Grid


def drop_running_text(sheets: Sequence[Sheet]) -> list[TextLine]:
    """Remove what repeats in the margins, but for a title on the first page. Returns the lines that date the document."""
    places: dict[str, list[tuple[Sheet, Item]]] = defaultdict(list)
    dropped: set[int] = set()
    for sheet in sheets:
        for item, outermost in _in_margins(sheet):
            if outermost and isinstance(item, TextLine) and _is_page_number(item.text, sheet.number):
                dropped.add(id(item))
            else:
                places[_signature(item)].append((sheet, item))
    dating: list[TextLine] = []
    for copies in places.values():
        if not _is_running(copies, len(sheets)):
            continue
        sheet, first = copies[0]
        heads_the_document = sheet is sheets[0] and first.y < sheet.height / 2
        dropped.update(id(item) for _, item in copies[heads_the_document:])
        if isinstance(first, TextLine):
            first.text = PAGE_LABEL.sub("", first.text).strip(" |-–") or first.text
            if not heads_the_document and DATED.search(first.text):
                dating.append(first)
        elif not heads_the_document and DATED.search(first.text):
            dropped.discard(id(first))
    for sheet in sheets:
        sheet.items = [item for item in sheet.items if id(item) not in dropped]
    return dating


def _in_margins(sheet: Sheet) -> Iterator[tuple[Item, bool]]:
    """Each item near an edge, and whether it is the nearest."""
    ordered = sorted(sheet.items, key=lambda item: item.y)
    margin = MARGIN_SHARE * sheet.height
    for item in ordered[:MAX_MARGIN_ITEMS]:
        if item.y < margin:
            yield item, item.top < ordered[0].bottom
    for item in ordered[-MAX_MARGIN_ITEMS:]:
        if item.y > sheet.height - margin:
            yield item, item.bottom > ordered[-1].top


def _is_page_number(text: str, page: int) -> bool:
    is_year = bool(re.fullmatch(r"(19|20)\d\d", text)) and abs(int(text) - page) > 50
    return bool(PAGE_NUMBER.fullmatch(text)) and not is_year


def _signature(item: Item) -> str:
    """The text without the numbers that may count pages: those at either end, or after "page"."""
    text = PAGE_LABEL.sub("", item.text)
    if isinstance(item, TextLine):
        text = re.sub(r"^\d{1,6} |[ -]\d{1,4}$", "", text)
    return "".join(text.casefold().split())


def _is_running(copies: list[tuple[Sheet, Item]], pages: int) -> bool:
    if len(copies) < min(max(pages, 2), 3 if pages > 4 else 2):
        return False
    steady = [
        (a, b)
        for (sheet_a, a), (sheet_b, b) in pairwise(copies)
        if 0 < sheet_b.number - sheet_a.number <= 2
        and min(abs(a.y - b.y), abs(sheet_a.height - a.y - sheet_b.height + b.y)) < SAME_PLACE
        and _differ_only_by_page(a, b)
    ]
    return 2 * len(steady) >= len(copies) - 1 and bool(steady)


def _differ_only_by_page(a: Item, b: Item) -> bool:
    """ "Grade 1" and "Grade 7" at the top of two pages are headings, although they look alike."""
    first, second = (sorted(map(int, re.findall(r"\d{1,9}", item.text))) for item in (a, b))
    changed = [(x, y) for x in first if x not in second for y in second if y not in first]
    if not changed:
        return True
    is_heading = isinstance(a, TextLine) and a.style.bold and len(a.text.split()) < 4 and not PAGE_LABEL.search(a.text)
    return not is_heading and any(y - x == b.page - a.page for x, y in changed)
