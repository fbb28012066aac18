"""A word processor's paragraph as a block, whichever program wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ingestion.readers.aligned import table_at
from ingestion.readers.blocks import table_block, text_block
from ingestion.structure.markers import CLAUSE, ITEM
from ingestion.structure.status import status_of_line
from rag.documents import Block

MAX_STYLED_HEADING_WORDS = 25
MAX_SENTENCE_LIKE_WORDS = 8
LETTERS = 26
MAX_ROMAN = 400
ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))
PAGE_NUMBER = re.compile(r"\bpage\s*\d*(?:\s*(?:of|/)\s*\d*)?|^\W*\d+\W*$", re.IGNORECASE)


def counter(count: int, style: str) -> str:
    """A number in the style whose first is `style`: "1", "01", "a", "A", "i" or "I"."""
    text = f"{count:02}" if style == "01" else str(count)
    if style in ("a", "A") and 0 < count < MAX_ROMAN:
        text = chr(ord("a") + (count - 1) % LETTERS) * ((count - 1) // LETTERS + 1)
    elif style in ("i", "I") and 0 < count < MAX_ROMAN:
        text = ""
        for worth, letters in ROMAN:
            times, count = divmod(count, worth)
            text += letters * times
    return text.upper() if style.isupper() else text


def paragraph_blocks(text: str, *, level: int = 0, bold: bool = False, marker: str = "", depth: int = 0) -> list[Block]:
    """Nothing for an empty one. `level` is its style's, which authors also give to whole numbered clauses."""
    if not text.strip():
        return []
    text, words = f"{marker} {text.strip()}".strip(), len(text.split())
    is_sentence = words > MAX_STYLED_HEADING_WORDS or (words > MAX_SENTENCE_LIKE_WORDS and text.endswith((".", ";")))
    if level and not is_sentence:
        return [Block(type="heading", text=text, level=level)]
    block = text_block(text, bold=bold and (marker[:1].isalnum() or not marker))
    if block.type == "paragraph" and ITEM.match(text) and not CLAUSE.match(text):
        return [Block(type="list", text="  " * depth + " ".join(text.split()))]
    return [block]


def with_tabbed_tables(blocks: Sequence[Block]) -> Iterator[Block]:
    """Paragraphs that were lined up with Tab are a table."""
    lines = [
        block.text if block.type in ("paragraph", "heading") and "\n" not in block.text else "" for block in blocks
    ]
    index = 0
    while index < len(blocks):
        if "\t" in lines[index] and (table := table_at(lines, index)):
            yield table_block(table.rows)
            index = table.end
        else:
            yield blocks[index]
            index += 1


def margin_blocks(blocks: Sequence[Block]) -> tuple[list[Block], str]:
    """Headers and footers, once each, since they often hold the only version or date; and the status that they give."""
    lines = [line for it in blocks for line in (map(" ".join, it.table.rows) if it.table else [it.text])]
    status = max((status_of_line(part) for line in lines for part in line.split("\t")), default="")
    kept = dict.fromkeys(PAGE_NUMBER.sub("", line) for line in lines if not status_of_line(line))
    return list(map(text_block, kept)), status


def raised(text: str) -> str:
    """Run together, 500 with a raised 1 would read as 5001."""
    return f" ({text})" if text.isdigit() else text


def unread(counts: dict[str, int]) -> list[str]:
    def counted(count: int, thing: str) -> str:
        return f"1 {thing}" if count == 1 else f"{count} {thing.replace(' or ', 's or ')}s"

    return [f"Any text in {counted(count, thing)} was not read." for thing, count in counts.items() if count]
