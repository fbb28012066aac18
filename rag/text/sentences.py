"""Sentence boundaries."""

from __future__ import annotations

import re

BOUNDARY = re.compile(r"(?<=[.?!])[\"”’)]?\s+(?=[\"“(]?[A-Z])|\n")
ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Nos?|Rs|Inc|Ltd|Co|Corp|Dept|Sec|Art|vs|etc|approx)|^\W*\d{1,3}(?:\.\d+)*)\.$"
)
LOOK_BACK = 12


def sentences(text: str) -> list[str]:
    parts, start = [], 0
    for boundary in BOUNDARY.finditer(text):
        if "\n" in boundary[0] or not ABBREVIATION.search(
            text[max(start, boundary.start() - LOOK_BACK) : boundary.start()]
        ):
            parts.append(text[start : boundary.end()].strip())
            start = boundary.end()
    return [part for part in (*parts, text[start:].strip()) if part]
