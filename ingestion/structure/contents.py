"""A table of contents, which only repeats the headings and would be found in place of the sections themselves."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ingestion.structure.markers import without_marker
from rag.documents import Block, unlinked

MIN_ENTRIES = 3
MAX_ENTRY_CHARS = 160
MATCHING_SHARE = 0.6
TITLE = re.compile(
    r"(?:(?:table of |page )?contents?|index|on this page|in this (?:article|page|section|guide|document)|jump to)\W*",
    re.IGNORECASE,
)
PAGE = re.compile(r"[ .|…](\d{1,3})(?: ?[-–] ?\d{1,3})?$")


def drop_contents(blocks: Sequence[Block]) -> list[Block]:
    """Entries are known by their title or their page numbers. A plain list of what follows may be the answer itself."""
    headings = {_words(block.text) for block in blocks if block.type == "heading"}
    result: list[Block] = []
    index = 0
    while index < len(blocks):
        titled = TITLE.fullmatch(blocks[index].text[:MAX_ENTRY_CHARS].partition("\n")[0]) is not None
        end = _end_of_entries(blocks, index, headings) if titled else index
        if end == index and _is_paged_contents(_lines(blocks[index]), headings):
            end += 1
        if end == index:
            result.append(blocks[index])
        index = max(end, index + 1)
    return result


def _end_of_entries(blocks: Sequence[Block], title: int, headings: set[str]) -> int:
    """Where the entries under a title end; the title's own place if they are not there."""
    lines, end = _lines(blocks[title])[1:], title + 1
    seen: set[str] = set()
    for index in range(title + 1, len(blocks)):
        block, own = blocks[index], _lines(blocks[index])
        is_entry = [PAGE.search(line) is not None or _words(line) in headings for line in own]
        begins_the_text = block.type == "heading" and (_words(block.text) in seen or not PAGE.search(block.text))
        if begins_the_text or not own or index - end > 1:
            break
        if sum(is_entry) >= MATCHING_SHARE * len(own):
            lines, end = lines + own, index + 1
            seen.update(_words(PAGE.sub("", line)) for line in own)
        elif len(own) > 1 or block.text.endswith("."):
            break
    named = sum(_words(line) in headings or _words(PAGE.sub("", line)) in headings for line in lines)
    is_contents = named >= MATCHING_SHARE * len(lines) or _pages_rise(lines)
    return end if len(lines) >= MIN_ENTRIES and is_contents else title


def _is_paged_contents(lines: Sequence[str], headings: set[str]) -> bool:
    """With no title, "Annual leave | 25" could be days, so the names must be the headings and the numbers rise."""
    return (
        len(lines) > MIN_ENTRIES
        and _pages_rise(lines)
        and all(PAGE.search(line) and _words(PAGE.sub("", line)) in headings for line in lines)
    )


def _pages_rise(lines: Sequence[str]) -> bool:
    pages = [int(found[1]) for line in lines if (found := PAGE.search(line))]
    return len(pages) >= MATCHING_SHARE * len(lines) and pages == sorted(pages)


def _lines(block: Block) -> list[str]:
    """Nothing for a block that cannot be entries."""
    if block.table and block.table.width > MIN_ENTRIES:
        return []
    lines = [unlinked(line).strip(" |") for line in block.text.split("\n")]
    # One entry of a long list may run on, as when it names every annex.
    return lines if sum(len(line) > MAX_ENTRY_CHARS for line in lines) <= len(lines) // 10 else []


def _words(line: str) -> str:
    return "".join(filter(str.isalpha, without_marker(line).casefold()))
