"""How old a document says it is, and whether it has run out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date

from bot.conversation.documents.lookalikes import calendar_year
from rag.documents import Document
from rag.text.phrases import spelled
from rag.text.values import DateSpan, find_values

MOST_READ = 200_000
AFTER_THE_WORDS = 40
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ENDS = re.compile(
    r"(?i)\b(?:(?:valid|effective|in effect|in force|appl(?:y|ies|icable))\b[^.\n]{0,50}?\b(?:until|through|thru|to)"
    r"|expir(?:es?|ed|y|ation)(?: date)?(?: on)?):? "
)


def is_older(new: Document, old: Document, today: date) -> bool:
    """By the dates that they give themselves. Beside an undated one, a document of two or more years ago is older."""
    days = [each.effective or each.updated for each in (new, old)]
    if days[0] and days[1]:
        return days[0] < days[1]
    year, other = _year(new), _year(old)
    return year is not None and year < (other or today.year - 1)


def run_out(document: Document, today: date) -> str | None:
    """A warning for its receipt."""
    year = calendar_year(document)
    if (
        year is not None
        and max(_years(f"{document.name} {document.title}") or _years(_text(document)) or [year]) < today.year
    ):
        return f"This calendar is for {year}, which is over, so it cannot tell anyone about this year's days."
    # Where several periods are given, the last is the one that counts.
    if (end := max(_ends(_text(document)), default=today)) < today:
        return f"It says that it, or a rate in it, ran out on {spelled(end)}."
    return None


def _year(document: Document) -> int | None:
    day = document.effective or document.updated
    return day.year if day else max(_years(f"{document.name} {document.title}"), default=None)


def _years(text: str) -> list[int]:
    return list(map(int, _YEAR.findall(text)))


def _text(document: Document) -> str:
    lines = (line for block in document.blocks for line in (block.text, *(block.table.context if block.table else ())))
    return "\n".join(lines)[:MOST_READ]


def _ends(text: str) -> Iterator[date]:
    for words in _ENDS.finditer(text):
        for found in find_values(text[words.end() : words.end() + AFTER_THE_WORDS], intervals=False)[:1]:
            if found.start == 0 and isinstance(found.value, DateSpan) and found.value.year:
                yield found.value.last
