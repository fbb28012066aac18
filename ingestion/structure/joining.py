"""Sentences, fields and lists that came in pieces."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from itertools import groupby, zip_longest

from rag.documents import Block

MIN_WRAPPED_CHARS = 50
MAX_FIELD_CHARS = 40
LOWER_CASE_WORD = re.compile(r"[a-z][a-z-]*,?(?: |\.?$)|[ei]\.[ge]\.")


def join_broken_lines(blocks: Sequence[Block]) -> list[Block]:
    """Mends a sentence that Enter was pressed in, and puts "Owner:" back beside its value."""
    result: list[Block] = []
    for block, after in zip_longest(blocks, blocks[1:]):
        last = result[-1] if result else None
        if last and block.type == "paragraph" and block.page == last.page and _runs_on(last, block.text, after):
            kind = "list" if last.type == "list" else "paragraph"
            result[-1] = last.model_copy(update={"type": kind, "level": 0, "text": f"{last.text} {block.text}"})
        else:
            result.append(block)
    return result


def _runs_on(last: Block, text: str, after: Block | None) -> bool:
    if last.type == "heading":
        is_value = len(text) <= MAX_FIELD_CHARS and ":" not in text and not text.endswith(".")
        is_label = not last.level and last.text.endswith(":") and len(last.text) <= MAX_FIELD_CHARS
        return is_label and is_value and (after is None or after.type != "paragraph")
    line = last.text.rpartition("\n")[2]
    is_unfinished = len(line) >= MIN_WRAPPED_CHARS and (line[-1].isalnum() or line[-1] == ",")
    return last.type in ("paragraph", "list") and is_unfinished and LOWER_CASE_WORD.match(text) is not None


def join_lists(blocks: Sequence[Block]) -> list[Block]:
    """Makes one block of the items that follow each other on a page."""
    result: list[Block] = []
    for (is_list, _), run in groupby(blocks, key=lambda block: (block.type == "list", block.page)):
        members = list(run)
        if is_list:
            text = textwrap.dedent("\n".join(block.text for block in members))
            members = [members[0].model_copy(update={"text": text})]
        result += members
    return result
