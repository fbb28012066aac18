"""Lists that came in pieces."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import groupby

from rag.documents import Block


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
