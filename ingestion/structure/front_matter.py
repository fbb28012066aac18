"""What a document says of itself: its title, when it takes effect and when it was last changed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import PurePath

from ingestion.readers.blocks import could_be_heading
from ingestion.structure.headings import DIVISION, NUMBERED
from ingestion.structure.markers import CLAUSE, without_marker
from ingestion.structure.sentences import sentences
from rag.documents import Block
from rag.tables.values import DateSpan, find_values

FRONT_BLOCKS = 15
TITLE_BLOCKS = 3
SAMPLE_CHARS = 1000
BACK_BLOCKS = 4
MAX_CONTROL_ROWS = 15
MAX_GAP_CHARS = 12
_LABEL = r"(?:^|[(|,;–—-]\s*|\d\s+)"
_KINDS = r"(?:policy|policies|handbook|agreement|document|guide(?:lines?)?|procedures?|manual|rules|version)"
_ITSELF = rf"\b(?:this|these|the) (?:[\w-]+ ){{0,4}}?{_KINDS}"
EFFECTIVE = re.compile(
    rf"{_LABEL}(?:effective(?: date| from| as of| on)?|date effective|w\.e\.f\.?|(?:with effect|valid|in force) from)"
    rf"|{_ITSELF} (?:is|are|shall|will|becomes?|takes?|comes?|applies|apply)\b"
    r"[a-z ]{0,20}?\b(?:effect(?:ive)?|force|from)\b(?: as of| from| on)?",
    re.IGNORECASE,
)
UPDATED = re.compile(
    rf"(?:\blast |{_LABEL}(?:date )?)(?:updated|revised|reviewed|modified|amended)(?: on)?|\brevision date",
    re.IGNORECASE,
)
OPAQUE_WORD = re.compile(r"(?=.*\d)[0-9a-f]{4,}|\d+", re.IGNORECASE)
GENERIC_HEADING = re.compile(
    r"(?:table of )?contents|introduction|overview|purpose|summary|scope|background|sheet ?\d*", re.IGNORECASE
)


def find_title(blocks: Sequence[Block], name: str) -> str:
    """A heading that stands over the whole document or opens it, else the words of the file's name."""
    headings = [block for block in blocks if block.type == "heading"]
    top = [block for block in headings if block.level == 1]
    opening = [block for block in blocks[:TITLE_BLOCKS] if block.type == "heading"]
    candidates = top if len(top) == 1 and top[0] in headings[:FRONT_BLOCKS] else opening
    if (
        blocks
        and blocks[0].type == "paragraph"
        and could_be_heading(blocks[0].text)
        and not blocks[0].text.endswith(":")
    ):
        candidates = [*candidates, blocks[0]] if any(block.level == 1 for block in candidates) else [blocks[0]]
    for block in candidates:
        is_section = any(pattern.match(block.text) for pattern in (CLAUSE, NUMBERED, DIVISION))
        if is_section or GENERIC_HEADING.fullmatch(block.text) or _is_one_section_of_several(block, blocks):
            break
        # A letterhead may give the name in two scripts: the one that the body is written in is of more use.
        if _is_latin(block.text) == _is_latin("".join(other.text[:SAMPLE_CHARS] for other in blocks[:FRONT_BLOCKS])):
            return block.text
    return name_words(name) or PurePath(name).stem


def _is_one_section_of_several(heading: Block, blocks: Sequence[Block]) -> bool:
    """As the title, "Full-time staff" would also stand over the section on part-time staff."""
    if heading.type != "heading" or re.search(_KINDS, heading.text, re.IGNORECASE):
        return False
    later = blocks[blocks.index(heading) + 1 :]
    body = [block for block in later[:1] if heading.text in block.path]
    # What stands under a letterhead is an address, not a sentence.
    has_body = any(block.type not in ("paragraph", "contact") or block.text.endswith((".", ":")) for block in body)
    return has_body and any(other.level == heading.level and other.text != heading.text for other in later)


def _is_latin(text: str) -> bool:
    return 2 * len(text.encode("ascii", errors="ignore")) > len(text)


def name_words(name: str) -> str:
    """A file's name as words, without its serial numbers and hashes."""
    words = re.findall(r"[^\W_]+", PurePath(name).stem)
    return " ".join(word for word in words if re.fullmatch(r"(?:19|20)\d\d", word) or not OPAQUE_WORD.fullmatch(word))


def find_effective(blocks: Sequence[Block]) -> date | None:
    """None where the opening names several dates: they then belong to parts of the document."""
    own = [*_lines(blocks[:FRONT_BLOCKS])]
    dates = set(_dates_after(EFFECTIVE, own))
    if len(dates) == 1:
        later = [line for block in blocks if block.table for line in (*block.path, *block.table.context)]
        dates.update(_dates_after(EFFECTIVE, later))
    return dates.pop() if len(dates) == 1 else None


def find_updated(blocks: Sequence[Block]) -> date | None:
    return max(_dates_after(UPDATED, [*_lines(blocks[:FRONT_BLOCKS]), *_lines(blocks[-BACK_BLOCKS:])]), default=None)


def _lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if block.table and len(block.table.rows) <= MAX_CONTROL_ROWS:
            yield from block.text.split("\n")
            if len(block.table.rows) == 2:
                yield from (": ".join(column) for column in zip(*block.table.rows, strict=True))
        elif not block.table:
            yield from (sentence for line in block.text.split("\n") for sentence in sentences(without_marker(line)))


def _dates_after(cue: re.Pattern[str], lines: Sequence[str]) -> Iterator[date]:
    for line in lines:
        for found in cue.finditer(line):
            rest = line[found.end() :]
            readings = [next(iter(find_values(rest, day_first=order)), None) for order in (True, False)]
            first = readings[0]
            # 01/02/2026 could be either month, and a wrong guess would hold a policy back or start it early.
            if (
                not first
                or first != readings[1]
                or first.start > MAX_GAP_CHARS
                or not isinstance(first.value, DateSpan)
            ):
                continue
            # "Effective 1 May, meals are paid at cost" dates one rule only.
            dates_one_rule = not re.search(_ITSELF, line, re.IGNORECASE) and re.match(
                r",? [a-z]+ \w+ \w+", rest[first.end :]
            )
            if first.value.year and first.value.month and not dates_one_rule:
                yield first.value.first
