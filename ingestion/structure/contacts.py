"""Contact blocks: a name, role, phone and email that must never be parted, or mixed with the next person's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ingestion.readers.blocks import UNRANKED
from rag.documents import Block, unlinked
from rag.text.values import Contact, find_values

MAX_LINE_CHARS = 120
MAX_SENTENCE_WORDS = 6
MAX_LINES_BEFORE = 6
FIELD = re.compile(
    r"(?:tel|telephone|phone|mobile|cell|fax|e-?mail|web(?:site)?|address|ext|office hours|hours)\b[^:]{0,15}:",
    re.IGNORECASE,
)
COULD_HOLD_DETAIL = re.compile(r"@|\d{3}")


def group_contacts(blocks: Sequence[Block]) -> list[Block]:
    result: list[Block] = []
    for is_short, run in groupby(blocks, key=_is_short_lines):
        members = list(run)
        if is_short and any(has_detail(block.text) for block in members):
            members = list(_contacts(members))
            # A name in bold looks like a heading.
            if result and _is_name_of(result[-1], members[0]):
                members[0] = members[0].model_copy(update={"text": f"{result.pop().text}\n{members[0].text}"})
        result += members
    return result


def _is_name_of(heading: Block, block: Block) -> bool:
    return (
        heading.type == "heading"
        and heading.level == UNRANKED
        and block.type == "contact"
        and _is_detail(block.text.split("\n")[0])
    )


def _is_short_lines(block: Block) -> bool:
    return block.type in ("paragraph", "contact") and all(map(is_card_line, block.text.split("\n")))


def is_card_line(line: str) -> bool:
    is_sentence = line.endswith((".", ":", "?")) and len(line.split()) > MAX_SENTENCE_WORDS
    return len(unlinked(line)) <= MAX_LINE_CHARS and not is_sentence


def has_detail(text: str) -> bool:
    return COULD_HOLD_DETAIL.search(text) is not None and any(
        isinstance(found.value, Contact) and found.value.kind != "link" for found in find_values(text)
    )


def _is_detail(line: str) -> bool:
    """A phone or an email with no owner of its own on the line."""
    if FIELD.match(line):
        return True
    contacts = [found for found in find_values(line) if isinstance(found.value, Contact)]
    return bool(contacts) and len(line[: contacts[0].start].split()) < 2


def _contacts(run: Sequence[Block]) -> Iterator[Block]:
    """A new entry begins at the first line after some details that is not itself a detail."""
    entries: list[list[Block]] = [[]]
    reachable = False
    for block in run:
        opening = block.text.split("\n")[:3]
        is_whole_card = len(opening) == 3 and not any(map(_is_detail, opening[:2])) and has_detail(block.text)
        if is_whole_card or (reachable and not _is_detail(opening[0])):
            entries.append([])
            reachable = False
        entries[-1].append(block)
        reachable = reachable or has_detail(block.text)
    for entry in entries:
        first = next((index for index, block in enumerate(entry) if has_detail(block.text)), None)
        start = len(entry) if first is None else max(first - MAX_LINES_BEFORE, 0)
        yield from entry[:start]
        if members := entry[start:]:
            yield members[0].model_copy(update={"type": "contact", "text": "\n".join(block.text for block in members)})
