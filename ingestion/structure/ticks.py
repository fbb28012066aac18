"""Check boxes, spelled so that nobody takes an unticked item for part of what is given."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from operator import methodcaller

from rag.documents import Block

TICKED, UNTICKED, CROSSED = "☑", "☐", "☒"
NOT_TICKED = f"{UNTICKED} (not ticked)"
NEARBY_BLOCKS = 12
BOX = re.compile(f"[{TICKED}{UNTICKED}{CROSSED}]")


def spell_out_boxes(blocks: Sequence[Block]) -> list[Block]:
    """An empty box says no only where others are ticked: a checklist to fill in has nothing but empty ones."""
    blocks = [_with_typed_boxes(block) if "[ ]" in block.text else block for block in blocks]
    boxes = [set(BOX.findall(block.text)) for block in blocks]
    result = list(blocks)
    for index, own in enumerate(boxes):
        if own:
            nearby = set().union(*boxes[max(index - NEARBY_BLOCKS, 0) : index + NEARBY_BLOCKS + 1])
            spelling = {UNTICKED: NOT_TICKED} if nearby - {UNTICKED} else {}
            # Word ticks a box with a cross. Beside real ticks, a cross says no.
            if UNTICKED in nearby and TICKED not in nearby:
                spelling[CROSSED] = TICKED
            result[index] = _respelled(blocks[index], methodcaller("translate", str.maketrans(spelling)))
    return result


def _with_typed_boxes(block: Block) -> Block:
    def drawn(text: str) -> str:
        return text.replace("[ ]", UNTICKED).replace("[x]", TICKED).replace("[X]", TICKED)

    return block if block.type == "code" else _respelled(block, drawn)


def _respelled(block: Block, spell: Callable[[str], str]) -> Block:
    update: dict[str, object] = {"text": spell(block.text)}
    if block.table:
        rows = [list(map(spell, row)) for row in block.table.rows]
        update["table"] = block.table.model_copy(update={"rows": rows})
    return block.model_copy(update=update)
