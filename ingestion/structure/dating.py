"""When a document says that it takes effect, and that it was last changed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from ingestion.structure.front_matter import FRONT_BLOCKS, KINDS
from ingestion.structure.markers import without_marker
from rag.documents import Block
from rag.text.sentences import sentences
from rag.text.values import MONTHS, DateSpan, find_values, infer_day_first

SAMPLED_CHARS = 5000
DAY_THEN_MONTH = re.compile(rf"\b\d\d?(?:st|nd|rd|th)? (?:{'|'.join(MONTHS)}),? \d{{4}}")
MONTH_THEN_DAY = re.compile(rf"\b(?:{'|'.join(MONTHS)}) \d\d?(?:st|nd|rd|th)?,? \d{{4}}")
BACK_BLOCKS = 4
MAX_CONTROL_ROWS = 15
MAX_GAP_CHARS = 12
SEPARATORS = "/.-"
_LABEL = r"(?:^|[(|,;–—-]\s*|\d\s+)"
_ITSELF = rf"\b(?:this|these|the) (?:[\w-]+ ){{0,4}}?{KINDS}"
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


@dataclass(frozen=True)
class _Written:
    """A date as it stands in the text, and its reading in each order."""

    text: str
    day_first: date
    month_first: date

    def meaning(self, blocks: Sequence[Block]) -> date | None:
        """None where it could be either month: a wrong guess would hold a policy back or start it early."""
        if self.day_first == self.month_first:
            return self.day_first
        orders = set(_orders_shown(blocks, self.text))
        if len(orders) != 1:
            return None
        return self.day_first if orders.pop() else self.month_first


def find_effective(blocks: Sequence[Block]) -> date | None:
    """None where the opening names several dates: they then belong to parts of the document."""
    dates = _meanings(EFFECTIVE, [*_lines(blocks[:FRONT_BLOCKS])], blocks)
    if len(dates) == 1:
        later = [line for block in blocks if block.table for line in (*block.path, *block.table.context)]
        dates |= _meanings(EFFECTIVE, later, blocks)
    return dates.pop() if len(dates) == 1 else None


def find_updated(blocks: Sequence[Block]) -> date | None:
    lines = [*_lines(blocks[:FRONT_BLOCKS]), *_lines(blocks[-BACK_BLOCKS:])]
    return max(_meanings(UPDATED, lines, blocks), default=None)


def writes_day_first(blocks: Sequence[Block]) -> bool | None:
    """By its dates in figures, or else by those in words: whoever writes "1 July 2030" means that by 1/7/2030."""
    text = "\n".join(block.text[:SAMPLED_CHARS] for block in blocks)
    if "/" not in text or (order := infer_day_first([text])) is not None:
        return order if "/" in text else None
    day_first, month_first = (len(pattern.findall(text)) for pattern in (DAY_THEN_MONTH, MONTH_THEN_DAY))
    return day_first > month_first if max(day_first, month_first) > 2 * min(day_first, month_first) else None


def doubts_about_effective(blocks: Sequence[Block]) -> Iterator[str]:
    for written in _dates_after(EFFECTIVE, [*_lines(blocks[:FRONT_BLOCKS])]):
        if written.meaning(blocks) is None:
            one, other = (f"{day.day} {day:%B}" for day in (written.day_first, written.month_first))
            yield (
                f"The effective date {written.text} could be {one} or {other}, so the document does not wait for it. "
                "Write the month as a word."
            )


def _meanings(cue: re.Pattern[str], lines: Sequence[str], blocks: Sequence[Block]) -> set[date]:
    return {day for written in _dates_after(cue, lines) if (day := written.meaning(blocks))}


def _orders_shown(blocks: Sequence[Block], like: str) -> Iterator[bool]:
    """Whether the day is first, for each date that shows it. Clause 13.10.12 says nothing about dates with slashes."""
    mark = max(SEPARATORS, key=like.count)
    for word in (word for block in blocks for word in block.text.split() if word.count(mark) > 1):
        if (order := infer_day_first([word])) is not None and any(
            isinstance(found.value, DateSpan) and found.value.day for found in find_values(word)
        ):
            yield order


def _lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if block.table and len(block.table.rows) <= MAX_CONTROL_ROWS:
            yield from block.text.split("\n")
            if len(block.table.rows) == 2:
                yield from (": ".join(column) for column in zip(*block.table.rows, strict=True))
        elif not block.table:
            yield from (sentence for line in block.text.split("\n") for sentence in sentences(without_marker(line)))


def _dates_after(cue: re.Pattern[str], lines: Sequence[str]) -> Iterator[_Written]:
    for line in lines:
        for found in cue.finditer(line):
            rest = line[found.end() :]
            first, other = (next(iter(find_values(rest, day_first=order)), None) for order in (True, False))
            if not (first and other and isinstance(first.value, DateSpan) and isinstance(other.value, DateSpan)):
                continue
            # "Effective 1 May, meals are paid at cost" dates one rule only.
            dates_one_rule = not re.search(_ITSELF, line, re.IGNORECASE) and re.match(
                r",? [a-z]+ \w+ \w+", rest[first.end :]
            )
            if first.start <= MAX_GAP_CHARS and first.value.year and first.value.month and not dates_one_rule:
                yield _Written(first.text, first.value.first, other.value.first)
