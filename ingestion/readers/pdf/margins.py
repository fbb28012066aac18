"""Running headers, footers and page numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ingestion.readers.pdf.grid import Grid
from ingestion.readers.pdf.layout import Sheet, TextLine
from ingestion.structure.status import status_of_line
from rag.text.values import Contact, find_values

MARGIN_SHARE = 0.14
PAGE_COUNT_SHARE = 0.085
TITLE_SIZE = 12.5
MAX_MARGIN_ITEMS = 4
MAX_TITLE_LETTERS = 60
SAME_PLACE = 6.0
PAGE_NUMBER = re.compile(
    r"[-–\[( ]*(?:page\W*)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?(?:\W*p ?a ?g ?e)?[-–\]) ]*", re.I
)
PAGE_LABEL = re.compile(r"\bpage\W*\d+(?: ?(?:of|/) ?\d+)?|\b\d+ ?\| ?p ?a ?g ?e\b", re.IGNORECASE)
DATED = re.compile(r"\b(?:updated|revised|reviewed|effective|version|rev|issued|approved|amended)\b.*\d", re.IGNORECASE)

Item = TextLine | Grid


def drop_running_text(sheets: Sequence[Sheet]) -> tuple[list[TextLine], str]:
    """Remove what repeats in the margins, but for a title's first copy.

    Returns the lines among them that date the document or give a contact, and the status that they give it.
    """
    places: dict[str, list[tuple[Sheet, Item]]] = defaultdict(list)
    dropped: set[int] = set()
    for sheet in sheets:
        for item, outermost in _in_margins(sheet):
            if isinstance(item, TextLine) and (
                PAGE_LABEL.fullmatch(item.text) or (outermost and _is_page_number(item.text, sheet.number))
            ):
                dropped.add(id(item))
            else:
                places[_signature(item)].append((sheet, item))
    kept: list[TextLine] = []
    status = ""
    for copies in places.values():
        if not _is_running(copies, len(sheets)):
            continue
        first, is_title = copies[0][1], _is_title(copies, sheets)
        dropped.update(id(item) for _, item in copies[is_title:])
        if isinstance(first, TextLine):
            first.text = PAGE_LABEL.sub("", first.text).strip(" |-–") or first.text
            if 2 * len(copies) >= len(sheets):
                parts = [cell.text for cell in first.phrases] or [first.text]
                status = status or max(map(status_of_line, parts))
            if not is_title and _is_worth_a_copy(first):
                kept.append(first)
        elif not is_title and DATED.search(first.text):
            dropped.discard(id(first))
    for sheet in sheets:
        sheet.items = [item for item in sheet.items if id(item) not in dropped]
    return kept, status


def _is_worth_a_copy(item: TextLine) -> bool:
    """A footer is often the only place that gives the date, or whom to ask."""
    return bool(DATED.search(item.text)) or any(
        isinstance(found.value, Contact) and found.value.kind in ("email", "phone") for found in find_values(item.text)
    )


def _in_margins(sheet: Sheet) -> Iterator[tuple[Item, bool]]:
    """Each item near an edge, and whether it is the nearest."""
    ordered = sorted(
        (item for item in sheet.items if not (isinstance(item, TextLine) and item.turned)), key=lambda item: item.y
    )
    margin = MARGIN_SHARE * sheet.height
    yield from ((item, False) for item in sheet.items if isinstance(item, TextLine) and item.turned)
    for item in ordered[:MAX_MARGIN_ITEMS]:
        if item.y < margin:
            yield item, item.top < ordered[0].bottom
    for item in ordered[-MAX_MARGIN_ITEMS:]:
        if item.y > sheet.height - margin:
            yield item, item.bottom > ordered[-1].top


def _is_page_number(text: str, page: int) -> bool:
    return bool(PAGE_NUMBER.fullmatch(text)) and not (text.isdecimal() and _is_year(int(text), page))


def _is_title(copies: list[tuple[Sheet, Item]], sheets: Sequence[Sheet]) -> bool:
    """Whether the first copy heads the document, or heads a section whose later pages repeat it."""
    sheet, first = copies[0]
    prominent = isinstance(first, TextLine) and (first.style.bold or first.style.size >= TITLE_SIZE)
    return first.y < sheet.height / 2 and (sheet is sheets[0] or (prominent and len(copies) < len(sheets) - 2))


def _signature(item: Item) -> str:
    """The text without the numbers that may count pages."""
    text = PAGE_LABEL.sub("", item.text)
    if isinstance(item, TextLine) or _is_boxed_line(item):
        text = re.sub(r"\d+", "", text)
    return "".join(text.casefold().split())


def _is_boxed_line(item: Item) -> bool:
    """A footer whose page number has a box of its own looks like a table."""
    return (
        isinstance(item, Grid)
        and item.row_count == 1
        and sum(cell.text.isdecimal() for cell in item.cells) == 1
        and item.column_count < 4
    )


def _is_running(copies: list[tuple[Sheet, Item]], pages: int) -> bool:
    if len(copies) < min(max(pages, 2), 3 if pages > 4 else 2):
        return False
    steady = [
        (a, b)
        for (sheet_a, a), (sheet_b, b) in pairwise(copies)
        if 0 < sheet_b.number - sheet_a.number <= 2
        and min(abs(a.y - b.y), abs(sheet_a.height - a.y - sheet_b.height + b.y)) < SAME_PLACE
        and _differ_only_by_page(a, b, sheet_a.height)
    ]
    return 2 * len(steady) >= len(copies) - 1 and bool(steady)


def _differ_only_by_page(a: Item, b: Item, height: float) -> bool:
    """Titles such as "Grade 1" and "Grade 2" also count up from page to page, so few numbers are trusted to."""
    first, second = ({int(digits) for digits in re.findall(r"\d{1,9}", PAGE_LABEL.sub("", it.text))} for it in (a, b))
    if first == second:
        return True
    at_edge = a.y < PAGE_COUNT_SHARE * height or a.y > (1 - MARGIN_SHARE) * height
    plain = isinstance(a, TextLine) and (
        a.y > height / 2 or (a.style.size < TITLE_SIZE and not a.style.bold) or len(a.text) > MAX_TITLE_LETTERS
    )
    return (
        at_edge
        and (plain or _is_boxed_line(a))
        and all(number + b.page - a.page in second and not _is_year(number, a.page) for number in first - second)
    )


def _is_year(number: int, page: int) -> bool:
    return 1900 <= number < 2100 and abs(number - page) > 50
