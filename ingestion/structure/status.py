"""Whether a document says of itself that it is not, or is no longer, in force."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rag.documents import Block

FRONT_BLOCKS = 12
MAX_STAMP_CHARS = 80
STATUSES = (
    "SUPERSEDED",
    "SUPERCEDED",
    "WITHDRAWN",
    "OBSOLETE",
    "RESCINDED",
    "REPEALED",
    "EXPIRED",
    "ARCHIVED",
    "RETIRED",
    "DEPRECATED",
    "CANCELLED",
    "CANCELED",
    "NOT APPROVED",
    "VOID",
    "DRAFT",
)
_STATUS = "|".join(STATUSES)
STATUS_WORD = re.compile(rf"\b(?:{_STATUS})\b")
STATUS_LINE = re.compile(
    rf"\W{{0,5}}(?:(?:document |policy )?status\W{{1,4}}|(?:final|working|confidential)\W{{1,3}})?({_STATUS})"
    r"(?:\W{1,4}(?:copy|only|v?\d[\d.]*|(?:not )?for \w+(?: \w+)?|do not \w+|confidential))?\W{0,5}",
    re.IGNORECASE,
)
TITLE_TAG = re.compile(rf"[\[(]((?i:{_STATUS}))[\])]|^({_STATUS})\b ?[:–—-]|[:–—-] ({_STATUS})$")
OTHER_STAMPS = re.compile(r"\b(?:COPY|CONFIDENTIAL|INTERNAL|SAMPLE|SPECIMEN|UNCONTROLLED|RESTRICTED|PROOF)\b")


def stamped_status(stamp: str) -> str:
    """The status in a watermark's text, whose letters may be spaced out or repeated across the page."""
    text = " ".join(stamp.upper().split())
    if found := STATUS_WORD.search(text):
        return found[0]
    letters = "".join(filter(str.isalpha, text))
    return next((status for status in STATUSES if letters and not letters.replace(status, "")), "")


def is_stamp_word(word: str) -> bool:
    return bool(stamped_status(word) or OTHER_STAMPS.search(word.upper()))


def status_of_line(line: str) -> str:
    """As in "DRAFT - not for circulation" or "Status: superseded"."""
    found = STATUS_LINE.fullmatch(line.strip()) if len(line) <= MAX_STAMP_CHARS else None
    return found[1].upper() if found else ""


def find_status(blocks: Sequence[Block]) -> str:
    """From a line of its own before the text begins, a field of the control box, or a tag on the title."""
    for number, block in enumerate(blocks[:FRONT_BLOCKS]):
        if block.table:
            fields = [" ".join(row) for row in block.table.rows[:FRONT_BLOCKS] if block.table.width == 2]
        else:
            fields = block.text.split("\n")[:FRONT_BLOCKS] if block.type != "list" else []
        for line in fields:
            # A heading "Draft" or "Retired" may be a section's, so a bare word must be in capitals at the very top.
            is_meant = "status" in line.casefold() or (number < 3 and STATUS_WORD.search(line))
            if is_meant and (status := status_of_line(line)):
                return status
        if number == 0 and block.type == "heading" and (tag := TITLE_TAG.search(block.text)):
            return next(filter(None, tag.groups())).upper()
    return ""
