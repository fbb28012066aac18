"""What a document calls itself."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePath

from ingestion.readers.blocks import could_be_heading
from ingestion.structure.headings import DIVISION, NUMBERED
from ingestion.structure.markers import CLAUSE
from rag.documents import Block

FRONT_BLOCKS = 15
TITLE_BLOCKS = 3
SAMPLE_CHARS = 1000
KINDS = r"(?:policy|policies|handbook|agreement|document|guide(?:lines?)?|procedures?|manual|rules|version)"
OPAQUE_WORD = re.compile(r"(?=.*\d)[0-9a-f]{4,}|\d+", re.IGNORECASE)
GENERIC_HEADING = re.compile(
    r"(?:table of )?contents|introduction|overview|purpose|summary|scope|background|sheet ?\d*"
    r"|circular|notice|memo(?:randum)?",
    re.IGNORECASE,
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
    if heading.type != "heading" or re.search(KINDS, heading.text, re.IGNORECASE):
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
