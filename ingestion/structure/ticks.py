"""Check boxes, spelled so that nobody takes an unticked item for part of what is given."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rag.documents import Block

TICKED, UNTICKED, CROSSED = "☑", "☐", "☒"
NOT_TICKED = f"{UNTICKED} (not ticked)"
NEARBY_BLOCKS = 12
BOX = re.compile(f"[{TICKED}{UNTICKED}{CROSSED}]")


def spell_out_boxes(blocks: Sequence[Block]) -> list[Block]:
    """An empty box says no only where others are ticked: a checklist to fill in has nothing but empty ones."""
    boxes = [set(BOX.findall(block.text)) for block in blocks]
    result = list(blocks)
    for index, own in enumerate(boxes):
        if own:
            nearby = set().union(*boxes[max(index - NEARBY_BLOCKS, 0) : index + NEARBY_BLOCKS + 1])
            spelling = {UNTICKED: NOT_TICKED} if nearby - {UNTICKED} else {}
            # Word ticks a box with a cross. Beside real ticks, a cross says no.
            if UNTICKED in nearby and TICKED not in nearby:
                spelling[CROSSED] = TICKED
            result[index] = _respelled(blocks[index], str.maketrans(spelling))
    return result


def _respelled(block: Block, spelling: dict[int, str]) -> Block:
    update: dict[str, object] = {"text": block.text.translate(spelling)}
    if block.table:
        rows = [[cell.translate(spelling) for cell in row] for row in block.table.rows]
        update["table"] = block.table.model_copy(update={"rows": rows})
    return block.model_copy(update=update)
