"""What the text around a table says about it: its caption, the lines that date it, its legend and footnotes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from ingestion.structure.headers import UNITS
from ingestion.structure.headings import LEGEND
from ingestion.structure.markers import without_marker
from ingestion.structure.tables import NOTE
from rag.documents import Block, Table
from rag.text.sentences import sentences
from rag.text.values import DateSpan, Number, find_values

MAX_TITLE_CHARS = 160
MAX_CAPTION_CHARS = 320
MAX_TITLE_LINES = 6
MAX_NOTES = 12
CLAUSE_REACH = 3
NUMBERED_CAPTION = re.compile(
    r"(?:table|exhibit|schedule)\s+[A-Z]?[\dIVX][\w.-]*(?:\s*[:.–—-]|\s+(?-i:[A-Z])|$)", re.IGNORECASE
)
TABLE_NUMBER = re.compile(r"table\s+[A-Z]?\d", re.IGNORECASE)
YEAR = re.compile(r"\b(?:19|20)\d\d(?:[-–/]\d{2,4})?\b ?")
POINTS_AT_TABLE = re.compile(r"\b(?:tables?|below|following|follows)\b|:$", re.IGNORECASE)
SCOPE = re.compile(
    r"\b(?:effective|(?:with|takes?|into) effect|w\.?e\.?f|in force|valid|appl(?:y|ies|icable) from)\b"
    r"|^(?:as (?:of|at|from)|from|for the (?:\w+ )?year)\b",
    re.IGNORECASE,
)
LEGEND_ENTRY = re.compile(r"\(?(?P<key>[^\s()]{1,4})(?:\)|\s?[=:–]\s)")


@dataclass(frozen=True)
class _Standing:
    """Lines that hold for every later table under the same headings, until others replace them."""

    lines: list[str]
    path: list[str]

    def over(self, block: Block) -> list[str]:
        return self.lines if block.path[: len(self.path)] == self.path else []


def describe_tables(blocks: Sequence[Block]) -> list[Block]:
    result = list(blocks)
    scope = legend = _Standing([], [])
    series, headed = _series_names(blocks), set[tuple[str, ...]]()
    for index, block in enumerate(blocks):
        if block.type == "heading":
            # Sibling sections may have the same heading, so the path alone does not end a scope.
            scope = scope if len(block.path) >= len(scope.path) else _Standing([], [])
        elif block.table:
            table = _captioned(block.table, result, index)
            dated = any(map(_dates_a_table, [table.caption, *table.context, *block.path[-1:]]))
            opening = _opening_date(blocks[max(index - CLAUSE_REACH, 0) : index])
            context = [series[it] for it in enumerate(block.path) if it in series]
            context += [*([] if dated else opening or scope.over(block)), *table.context]
            notes = [*_legend_for(table, legend.over(block)), *table.notes, *_notes_after(blocks, index)]
            update = {"context": list(dict.fromkeys(context)), "notes": list(dict.fromkeys(notes))}
            is_later = tuple(block.path) in headed
            path = block.path[:-1] if is_later and _ends_its_reach(block.path[-1], table) else block.path
            headed.update([tuple(block.path)] * bool(block.path))
            result[index] = block.model_copy(update={"table": table.model_copy(update=update), "path": path})
        elif entries := _legend_entries(block):
            legend = _Standing(entries, [heading for heading in block.path if not LEGEND.fullmatch(heading)])
        elif lines := _scope_lines(block):
            scope = _Standing(lines, block.path)
    return result


def _ends_its_reach(heading: str, table: Table) -> bool:
    """A heading such as "Table 2" or "Scale A, 2030" was one table's title, if the next has its own number or date."""
    if TABLE_NUMBER.match(heading) and TABLE_NUMBER.match(table.caption):
        return True
    theirs, own = (_first_date(text) for text in (heading, " ".join([table.caption, *table.context])))
    return bool(theirs and own and theirs.day and own.day and theirs.first < own.first)


def _first_date(text: str) -> DateSpan | None:
    return next((it.value for it in find_values(text) if isinstance(it.value, DateSpan) and it.value.year), None)


def _series_names(blocks: Sequence[Block]) -> dict[tuple[int, str], str]:
    """By depth and heading: "Effective 1 July 2031" after "Pay Scales, effective 1 July 2030" is more pay scales."""
    names: dict[tuple[int, str], str] = {}
    standing: dict[int, str] = {}
    for block in blocks:
        if block.type == "heading":
            depth, start = len(block.path), SCOPE.search(block.text) if _dates_a_table(block.text) else None
            if start and not start.start() and standing.get(depth):
                names[depth, block.text] = standing[depth]
                continue
            name = YEAR.sub("", block.text[: start.start()]).strip(" ,:(–—-") if start else ""
            standing = {at: text for at, text in standing.items() if at < depth} | {depth: name}
    return names


def _dates_a_table(line: str) -> bool:
    if len(line) > MAX_CAPTION_CHARS or not SCOPE.search(line):
        return False
    values = [found.value for found in find_values(line)]
    is_rule_of_its_own = any(isinstance(it, Number) and (it.currency or it.unit) and not it.ordinal for it in values)
    return any(isinstance(value, DateSpan) and value.year for value in values) and not is_rule_of_its_own


def _opening_date(before: Sequence[Block]) -> list[str]:
    """Of the clause above a table and its titles: "Effective 1 May 2030, rates shall rise by 2%."."""
    near = list(takewhile(lambda each: not each.table, reversed(before)))
    lines = [without_marker(each.text.rpartition("\n")[2]) for each in near]
    # A heading is passed over only by a clause that leads on to it.
    count = next((n for n, each in enumerate(near) if each.type == "heading"), len(near))
    lines = lines[:count] + [line for line in lines[count + 1 : count + 2] if line.endswith(":")]
    line = next(filter(SCOPE.match, lines), "")
    values = list(dropwhile(lambda each: isinstance(each.value, Number) and each.value.ordinal, find_values(line)))
    dates = list(takewhile(lambda each: isinstance(each.value, DateSpan), values))[:2]
    # Two dates with only a link between them are the ends of one period.
    ends = dates if dates[1:] and dates[1].start - dates[0].end <= len(" through ") else dates[:1]
    return [line[: each.end] for each in ends[-1:] if _dates_a_table(line[: each.end])]


def _scope_lines(block: Block) -> list[str]:
    """A line such as "Effective 1 April 2025". A sentence counts only if it speaks of tables or rates."""
    if block.type not in ("paragraph", "list") or not SCOPE.search(block.text) or NOTE.match(block.text):
        return []
    lines = [line for line in map(without_marker, block.text.split("\n")) for line in sentences(line)]
    dated = [line for line in lines if _dates_a_table(line) and (_is_title_line(line) or _speaks_of_tables(line))]
    return dated if len(dated) == 1 else []


def _speaks_of_tables(sentence: str) -> bool:
    about_rates = re.search(r"\b(?:rates|scales|salaries|allowances|fees|amounts)\b", sentence, re.IGNORECASE)
    return bool(about_rates or POINTS_AT_TABLE.search(sentence) or len(sentence.split()) <= 8)


def _is_title_line(text: str) -> bool:
    return len(text) <= MAX_TITLE_CHARS and not text.endswith((".", ";", ",")) and not NOTE.match(text)


def _captioned(table: Table, blocks: Sequence[Block], index: int) -> Table:
    if table.caption:
        return table
    before = blocks[index - 1] if index else None
    if before and before.table and before.table.width == table.width:
        return table.model_copy(update={"caption": before.table.caption, "context": before.table.context})
    lines = _lines_above(blocks, index)
    after = blocks[index + 1 : index + 3]
    below = after and NUMBERED_CAPTION.match(after[0].text) and not any(block.table for block in after)
    if below and len(after[0].text) <= MAX_CAPTION_CHARS and not any(map(NUMBERED_CAPTION.match, lines)):
        lines.append(after[0].text)
    names = [line for line in lines if not _dates_a_table(line) and not (UNITS.search(line) and line[0] == "(")]
    caption = next(filter(NUMBERED_CAPTION.match, lines), (names or [""])[-1])
    return table.model_copy(
        update={"caption": caption, "context": [*table.context, *(line for line in lines if line != caption)]}
    )


def _lines_above(blocks: Sequence[Block], index: int) -> list[str]:
    """The title lines right above a table, back to and with the sentence that introduces it."""
    lines: list[str] = []
    for block in reversed(blocks[max(index - MAX_TITLE_LINES, 0) : index]):
        if block.type != "paragraph":
            break
        own = block.text.split("\n")
        if len(own) <= MAX_TITLE_LINES and all(map(_is_title_line, own)):
            lines[:0] = own
            continue
        if NUMBERED_CAPTION.match(block.text) and len(block.text) <= MAX_CAPTION_CHARS:
            return [block.text, *lines]
        lead_in = next(filter(POINTS_AT_TABLE.search, reversed(sentences(block.text)[-3:])), "")
        return [lead_in, *lines] if 0 < len(lead_in) <= MAX_CAPTION_CHARS else lines
    return lines


def _legend_entries(block: Block) -> list[str]:
    if block.type not in ("paragraph", "list"):
        return []
    lines = [line.strip(" •-") for line in block.text.split("\n")]
    are_entries = all(LEGEND_ENTRY.match(line) and len(line) <= MAX_CAPTION_CHARS for line in lines)
    counts_on = lines[0].partition(")")[0].isdecimal() and not lines[0].startswith("1)")
    return lines if len(lines) > 1 and are_entries and not counts_on else []


def _legend_for(table: Table, entries: Sequence[str]) -> list[str]:
    """The entries whose key the table uses."""
    if not entries:
        return []
    used = {cell.split()[0].strip("():") for row in table.rows for cell in row if cell}
    return [entry for entry in entries if (found := LEGEND_ENTRY.match(entry)) and found["key"] in used]


def _notes_after(blocks: Sequence[Block], index: int) -> list[str]:
    notes: list[str] = []
    for block in blocks[index + 1 : index + 1 + MAX_NOTES]:
        introduced = block.type == "list" and bool(notes) and notes[-1].endswith(":")
        if block.type not in ("paragraph", "list") or not (
            introduced or NOTE.match(block.text) or _legend_entries(block)
        ):
            break
        notes += [line.strip() for line in block.text.split("\n")]
    return notes
