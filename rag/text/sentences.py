"""The one sentence splitter."""

import re

_BOUNDARY = re.compile(r"(?<=[.?!])[\"”’)]?\s+(?=[\"“(]?(?P<next>[^\W\d_]))|\n")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Nos?|Rs|Inc|Ltd|Co|Corp|Dept|Sec|Art|vs|etc|approx)|^\W*\d{1,3}(?:\.\d+)*)\.$"
)
LOOK_BACK = 12


def sentences(text: str, *, casual: bool = False) -> list[str]:
    """In `casual` text, such as a chat message, a sentence need not start with a capital."""
    parts, start = [], 0
    for boundary in _BOUNDARY.finditer(text):
        before = text[max(start, boundary.start() - LOOK_BACK) : boundary.start()]
        if "\n" in boundary[0] or ((casual or boundary["next"].isupper()) and not _ABBREVIATION.search(before)):
            parts.append(text[start : boundary.end()].strip())
            start = boundary.end()
    return [part for part in (*parts, text[start:].strip()) if part]
