"""Whether a new document looks like another's next version under a different name."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from pathlib import PurePosixPath

from rag.documents import Document
from rag.library.library import Library
from rag.library.records import Audience, DocumentInfo
from rag.library.view import Version
from rag.text.values import MONTHS, DateSpan, find_values

SAMPLE_LENGTH = 10_000
CALENDAR_DATES = 5
CALENDAR_DATES_PER_WORD = 1 / 40
_MARKS = re.compile(
    r"\(\d+\)|(?<![a-z])(?:v|ver|version|rev|revision|r|issue|edition)[ _.-]?\d+(?:[._]\d+)*"
    r"|(?<!\d)(?:fy ?)?(?:19|20)\d\d(?:[ _.-]?\d\d){0,2}(?!\d)"
)
_MARK_WORDS = {"final", "draft", "new", "latest", "updated", "update", "revised", "amended", "copy", "signed", "of"}
_MONTH_WORDS = {form for month in MONTHS for form in (month.casefold(), month.casefold()[:3])}
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_CALENDAR = re.compile(r"(?i)calendar|(?:holiday|pay ?day|closure)s|holiday.(?:list|schedule)")


async def forerunner(library: Library, audience: Audience, new: DocumentInfo, version: Version) -> DocumentInfo | None:
    """The document of the same place that `new` most likely replaces."""
    candidates = [
        (other, other.live.version)
        for other in await library.documents(audience)
        if other.live and other.place == new.place and other.id != new.id and not other.superseded_by
    ]
    for other, live in sorted(candidates, key=lambda pair: pair[1].uploaded_at, reverse=True):
        if live.uploaded_at < version.uploaded_at and is_alike(live, version.name, version.title):
            years = await calendar_years(library, audience, live, version)
            if None in years or years[0] == years[1]:
                return other
    return None


async def calendar_years(library: Library, audience: Audience, *versions: Version) -> list[int | None]:
    documents = [(await library.content(audience, version.id)).document for version in versions]
    return [await asyncio.to_thread(calendar_year, document) for document in documents]


def subject(name: str) -> tuple[str, ...]:
    """The words of a name or title, without those that only tell one version from another."""
    words = re.findall(r"[^\W\d_]+|\d+", _MARKS.sub(" ", name.casefold()))
    return tuple(word for word in words if word not in _MARK_WORDS and word not in _MONTH_WORDS)


def calendar_year(document: Document) -> int | None:
    """The year that a calendar is for; None for any other document."""
    text = "\n".join(block.text for block in document.blocks)[:SAMPLE_LENGTH]
    heading = f"{document.title} {document.name}"
    days = [found.value for found in find_values(text) if isinstance(found.value, DateSpan) and found.value.day]
    is_mostly_dates = len(days) >= max(CALENDAR_DATES, len(text.split()) * CALENDAR_DATES_PER_WORD)
    if not is_mostly_dates and not _CALENDAR.search(heading):
        return None
    years = Counter(map(int, _YEAR.findall(heading) or _YEAR.findall(text)))
    return years.most_common(1)[0][0] if years else None


def is_alike(old: Version, name: str, title: str) -> bool:
    old_name, new_name = (subject(PurePosixPath(each).stem) for each in (old.name, name))
    if old_name and old_name == new_name:
        return True
    # Names that each have words of their own, such as two sites, are siblings whatever their title.
    is_nested = set(old_name) <= set(new_name) or set(new_name) <= set(old_name)
    return is_nested and len(subject(old.title)) > 1 and subject(old.title) == subject(title)
