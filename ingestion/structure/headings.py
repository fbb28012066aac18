"""Headings that authors marked only by numbering, capitals or bold; their depth; and each block's path."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ingestion.readers.blocks import UNRANKED, could_be_heading
from ingestion.structure.markers import CLAUSE, ITEM
from rag.documents import LINK, Block, unlinked
from rag.text.values import Contact, DateSpan, Number, find_values

DIVISION = re.compile(
    r"(?P<kind>part|chapter|article|section|appendix|schedule|annex(?:ure)?)\s+[“\"]?(?:\d+|[IVX]+|[A-Z])\b[”\"]?"
    r"(?:\s*[:.–—-]|\s+(?-i:[A-Z])|$)",
    re.IGNORECASE,
)
NUMBERED = re.compile(r"(?:(?P<arabic>\d{1,2})|(?P<roman>[IVX]{1,4})|(?P<letter>[A-H]))[.)]\s+(?=[A-Z])")
BARE_NUMBER = re.compile(r"\d{1,2}\s+(?=[A-Z])")
LEGEND = re.compile(r"(?:table )?(?:legend|key|abbreviations)\W*", re.IGNORECASE)
RECORD = re.compile(r"(?:document|revision|version|change|amendment) (?:history|control|log|record)\b.{0,12}", re.I)
UNFINISHED = re.compile(r"\b(?:and|or|of|the|to|a|an|in|for|with|is|are|shall|will|must|may|be)$|\.{3}|\s\d{1,3}$")
WRAPS = re.compile(r" (?:and|&|or|of|the|to|for|during|between)$", re.IGNORECASE)
CONTINUED = re.compile(r"[ ,(–-]{1,3}cont(?:inued|['’]?d|\.)\)?$", re.IGNORECASE)
MAX_UNMARKED_WORDS = 10
MIN_CAPITALS = 5
MIN_BODY_CHARS = 60


@dataclass(frozen=True)
class _Open:
    """A heading whose section has not ended yet."""

    text: str
    level: int
    style: str
    declared: int
    """The level that the file gave it."""
    number: tuple[str, ...]
    groups_clauses: bool
    """Whether it has no number of its own, and stands over numbered clauses."""


def find_headings(blocks: Sequence[Block]) -> list[Block]:
    """Turns short lines that are numbered or in capitals into headings, where a body follows them."""
    blocks = [part for block in blocks for part in _split_off_heading(block)]
    result = list(blocks)
    for index in range(len(blocks) - 2, -1, -1):
        block, before = blocks[index], blocks[index - 1] if index else None
        if block.type in ("paragraph", "list") and _is_heading(block, before, result[index + 1]):
            result[index] = block.model_copy(update={"type": "heading", "text": block.text.strip(), "level": UNRANKED})
    return result


def unlink_headings(blocks: Sequence[Block]) -> list[Block]:
    """A heading stands in every path under it and is never quoted, so a link in it gets a line of its own."""
    result = []
    for block in blocks:
        if block.type == "heading" and LINK.search(block.text):
            result.append(block.model_copy(update={"text": unlinked(block.text)}))
            block = block.model_copy(update={"type": "paragraph", "level": 0})
        result.append(block)
    return result


def join_division_titles(blocks: Sequence[Block]) -> list[Block]:
    """A division's number, such as "Chapter 5", and the title under it are one heading. So is a title that wraps."""
    result: list[Block] = []
    for block in blocks:
        last = result[-1] if result and result[-1].type == block.type == "heading" else None
        if (
            last
            and DIVISION.fullmatch(last.text)
            and (last.page, last.level) == (block.page, block.level)
            and _style(block.text) in ("bold", "capitals")
        ):
            result[-1] = last.model_copy(update={"text": f"{last.text.rstrip(':.–—- ')}: {block.text}"})
        elif last and (last.page, last.level) == (block.page, block.level) and WRAPS.search(last.text):
            result[-1] = last.model_copy(update={"text": f"{last.text} {block.text}"})
        else:
            result.append(block)
    return result


def drop_repeated_titles(blocks: Sequence[Block]) -> list[Block]:
    """A section's title that is printed again at the top of its next page would end the subsection that runs on."""
    result: list[Block] = []
    standing: dict[int, str] = {}
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.type == "heading":
            title = CONTINUED.sub("", block.text).casefold()
            if before and before.page != block.page and block.level and standing.get(block.level) == title:
                continue
            standing = {level: text for level, text in standing.items() if level < block.level or not block.level}
            standing[block.level] = title
        result.append(block)
    return result


def demote_statements(blocks: Sequence[Block]) -> list[Block]:
    """A date or a sentence in large type that has nothing under it is text. As a heading it would not be quoted."""
    result = list(blocks)
    for index, (block, after) in enumerate(zip_longest(blocks, blocks[1:])):
        is_empty = block.type == "heading" and index > 0 and (after is None or len(after.path) <= len(block.path))
        if is_empty and (len(block.text.split()) > MAX_UNMARKED_WORDS or _has_value(block.text)):
            result[index] = block.model_copy(update={"type": "paragraph", "level": 0})
    return result


def _has_value(text: str) -> bool:
    days = (found.value.day for found in find_values(text) if isinstance(found.value, DateSpan))
    return any(days) or _states_a_fact(text)


def _split_off_heading(block: Block) -> Iterator[Block]:
    """A numbered heading straight after a list is easily taken for one of its items."""
    lines = block.text.split("\n") if block.type == "list" else []
    numbered = [index for index, line in enumerate(lines) if NUMBERED.match(line)]
    if len(lines) > 1 and numbered == [len(lines) - 1] and could_be_heading(lines[-1]):
        yield block.model_copy(update={"text": "\n".join(lines[:-1])})
        yield block.model_copy(update={"text": lines[-1]})
    else:
        yield block


def _is_heading(block: Block, before: Block | None, after: Block) -> bool:
    text = block.text
    if not could_be_heading(text) or text[0] in "☑☐☒" or (text.endswith(":") and not text.isupper()):
        return False
    if DIVISION.match(text):
        return "..." not in text and not (after.type == "paragraph" and DIVISION.match(after.text))
    found = CLAUSE.match(text) or NUMBERED.match(text)
    title = text[found.end() :] if found else text
    if not title or len(title.split()) > MAX_UNMARKED_WORDS or UNFINISHED.search(title) or _states_a_fact(title):
        return False
    has_body = after.type != "paragraph" or len(after.text) >= MIN_BODY_CHARS or after.text.endswith((".", ":"))
    if CLAUSE.match(text):
        return has_body and (after.type != "heading" or len(_number(after.text)) != len(_number(text)))
    if found:
        lists = [other for other in (before, after) if other and other.type == "list"]
        is_item = any(_ends_or_starts_alike(other, text) for other in lists)
        is_empty = after.type == "heading" and _style(after.text) in (_style(text), "bold")
        return has_body and not is_item and not is_empty
    is_capitals = text.isupper() and sum(map(str.isalpha, text)) >= MIN_CAPITALS
    # Plain capitals that end a page sign it.
    return is_capitals and block.type == "paragraph" and has_body and block.page == after.page


def _ends_or_starts_alike(other: Block, text: str) -> bool:
    """Whether a neighbouring list has the item that comes just before or after this one."""
    own, lines = ITEM.match(text), other.text.split("\n")
    if not own or not own["marker"][:-1].isdigit():
        return any(_style(line) == _style(text) for line in lines)
    number = int(own["marker"][:-1])
    return lines[0].startswith(f"{number + 1}.") or any(line.startswith(f"{number - 1}.") for line in lines)


def _states_a_fact(text: str) -> bool:
    """As in "TEL 555 0100" or "Meals $40": a heading is not quoted as an answer, so this must stay text."""
    return any(
        isinstance(found.value, Contact)
        or (isinstance(found.value, Number) and (found.value.unit or found.value.currency))
        for found in find_values(text, intervals=False)
    )


def _number(text: str) -> tuple[str, ...]:
    if found := CLAUSE.match(text):
        return tuple(found["number"].removesuffix(".0").split("."))
    return (found["arabic"],) if (found := NUMBERED.match(text)) and found["arabic"] else ()


def _style(text: str) -> str:
    """Headings of one style are taken to be of one depth."""
    if found := DIVISION.match(text):
        return found["kind"].lower()
    if depth := len(_number(text)) or bool(BARE_NUMBER.match(text)):
        return f"number {depth:d}"
    if found := NUMBERED.match(text):
        return str(found.lastgroup)
    return "capitals" if text.isupper() else "bold"


def with_paths(blocks: Sequence[Block]) -> list[Block]:
    """Gives each heading its depth, and each block the headings above it."""
    stack: list[_Open] = []
    clause_levels: dict[tuple[str, ...], int] = {}
    has_numbered_list = ends_record = False
    result = []
    for block, after in zip_longest(blocks, blocks[1:]):
        number = _number(block.text) if block.type == "heading" or CLAUSE.match(block.text) else ()
        level = clause_levels.get(number[:-1]) if len(number) > 1 else None
        if block.type == "heading":
            if ends_record and stack and RECORD.fullmatch(stack[-1].text):
                # The list of versions at the front is no parent of the sections after it, however large its title.
                stack.pop()
            level = block.level or level or _rank(_style(block.text), stack)
            stack = [heading for heading in stack if heading.level < level]
            result.append(block.model_copy(update={"level": level, "path": [heading.text for heading in stack]}))
            groups_clauses = not number and after is not None and CLAUSE.match(after.text) is not None
            stack.append(_Open(block.text, level, _style(block.text), block.level, number, groups_clauses))
            has_numbered_list = ends_record = False
            # Numbering starts again in each appendix.
            clause_levels = {parent: depth for parent, depth in clause_levels.items() if depth <= level}
            if len(number) > 1:
                clause_levels[number[:-1]] = level
            continue
        if level and block.type == "paragraph" and not any(heading.number == number for heading in stack):
            # A clause without a title ends the titled clause before it.
            stack = [heading for heading in stack if heading.level < level or heading.groups_clauses]
        if block.type == "list" and stack:
            if _is_next_clause(block.text, stack[-1]) and not has_numbered_list:
                stack.pop()
            has_numbered_list |= block.text[0].isdigit()
        ends_record |= block.table is not None
        if block.table and stack and LEGEND.fullmatch(stack[-1].text):
            stack.pop()
        result.append(block.model_copy(update={"path": [heading.text for heading in stack]}))
    return result


def _is_next_clause(text: str, heading: _Open) -> bool:
    """Whether it is "3. …" under "2. Procedure": a clause with no title, which is not part of the one before."""
    return (
        len(heading.number) == 1
        and heading.number[0].isdecimal()
        and text.startswith(f"{int(heading.number[0]) + 1}. ")
    )


def _rank(style: str, stack: Sequence[_Open]) -> int:
    for heading in reversed(stack):
        if heading.style == style and (not heading.declared or style not in ("bold", "capitals")):
            return heading.level
        if heading.declared and style in ("bold", "capitals"):
            break
    return stack[-1].level + 1 if stack else 1
