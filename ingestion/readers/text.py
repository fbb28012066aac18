"""Plain text, and the lines of a Markdown paragraph: prose, lists and tables told apart by their layout."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ingestion.options import ReadingOptions
from ingestion.readers.aligned import is_rule, table_at
from ingestion.readers.blocks import CellBudget, Progress, could_be_heading, table_block
from ingestion.readers.decoding import decode
from ingestion.structure.contacts import has_detail, is_card_line
from ingestion.structure.markers import BULLETS, CLAUSE, ITEM, indent_of
from rag.documents import Block, Document

WRAP_WIDTHS = range(50, 133)
"""How long the longest line is, in text that was wrapped by an editor or a mail program."""
WRAP_SLACK = 8
MAX_CARD_LINES = 9
LABELLED = re.compile(r"[*_]*[A-Z][\w ./-]{0,24}[*_]*:[*_]*\s")
SENTENCE_END = re.compile(r"[.:;?!][\"”’)*_]*$")
DANGLING = re.compile(r"(?:,|\b(?:a|an|and|at|by|for|from|in|of|on|or|the|to|with))$")


def read_text(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    return Document(name=name, blocks=text_blocks(decode(data), CellBudget(options)))


def text_blocks(text: str, budget: CellBudget) -> list[Block]:
    groups = re.split(r"\n(?:[ \t]*\n)+", text.replace("\f", "\n\n"))
    return [block for group in groups for block in line_blocks(group.split("\n"), budget)]


def line_blocks(lines: Sequence[str], budget: CellBudget) -> Iterator[Block]:
    """The blocks in lines that no empty line parts."""
    lines = [line for line in lines if line.strip()]
    start = index = 0
    while index < len(lines):
        if table := table_at(lines, index):
            yield from _prose_blocks(lines[start:index])
            budget.spend(len(table.rows) * max(map(len, table.rows)))
            yield table_block(table.rows, table.header_rows)
            start = index = table.end
        else:
            index += 1
    yield from _prose_blocks(lines[start:])


def _prose_blocks(lines: Sequence[str]) -> Iterator[Block]:
    units = _unwrap([line.expandtabs(4).rstrip() for line in lines])
    if _is_contact_card(units):
        yield Block(type="paragraph", text="\n".join(units))
        return
    items: list[str] = []
    for unit, following in zip(units, [*units[1:], ""], strict=False):
        underlined = is_rule(following) and could_be_heading(unit.strip())
        if ITEM.match(unit) and not underlined and not is_rule(unit):
            items.append(unit)
            continue
        if items:
            yield Block(type="list", text="\n".join(items))
            items = []
        if underlined:
            yield Block(type="heading", text=unit.strip(), level=1 if "=" in following else 2)
        elif not is_rule(unit):
            yield Block(type="paragraph", text=unit.strip())
    if items:
        yield Block(type="list", text="\n".join(items))


def _is_contact_card(lines: Sequence[str]) -> bool:
    """Empty lines are the best sign of where one person's details end, and only the reader sees them."""
    is_plain = 1 < len(lines) <= MAX_CARD_LINES and not any(ITEM.match(line) or is_rule(line) for line in lines)
    return is_plain and all(map(is_card_line, lines)) and any(map(has_detail, lines))


def _unwrap(lines: Sequence[str]) -> list[str]:
    """One string for each paragraph or list item."""
    # An address cannot be wrapped, so its line says nothing of the width.
    width = max((len(line) for line in lines if "://" not in line and "](" not in line), default=0)
    # Some line is always the longest, in a list of names too. Only sentences are wrapped.
    width *= any(line.lstrip()[0].islower() or SENTENCE_END.search(line) is not None for line in lines)
    units: list[list[str]] = []
    for line in lines:
        if units and _continues(units[-1], line, width):
            units[-1].append(line.strip())
        else:
            units.append([line])
    return [" ".join(unit) for unit in units]


def _continues(unit: Sequence[str], line: str, width: int) -> bool:
    previous, text = unit[-1], line.strip()
    if is_rule(line) or is_rule(previous) or not any(character.isalnum() for character in previous):
        return False
    was_full = width in WRAP_WIDTHS and len(previous) + len(text.split()[0]) + WRAP_SLACK >= width
    in_item = ITEM.match(unit[0]) is not None
    if item := ITEM.match(line):
        # "…must not exceed\n30. Any more…" is a sentence that ends in a number.
        counted = item["marker"] not in BULLETS and item["marker"][:-1].isdigit() and item["marker"][:-1] != "1"
        return was_full and counted and not in_item and previous[-1].isalpha()
    # An editor wraps early before a long Markdown link, or inside its label.
    if previous.rfind("[") > previous.rfind("]") or (
        text[0] == "[" and previous[-1].isalpha() and len(previous.split()) > 3
    ):
        return True
    if in_item and indent_of(line) > indent_of(unit[0]):
        is_heading = len(unit) == 1 and previous[0].isdigit() and could_be_heading(previous) and text[0].isupper()
        return not is_heading or (was_full and not previous.isupper())
    if LABELLED.match(text) or "@" in text.split()[0]:
        return was_full and DANGLING.search(previous) is not None
    if previous.endswith((".", ":", "?", "!")):
        return was_full and not in_item and not CLAUSE.match(text) and not could_be_heading(text)
    return was_full or text[0].islower() or (DANGLING.search(previous) is not None and not in_item)
