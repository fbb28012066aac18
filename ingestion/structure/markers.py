"""The bullets and numbers that begin list items and clauses."""

from __future__ import annotations

import re

BULLETS = "•◦▪▫‣⁃●○■□◆◇►▶➢➤»✓✔✗✘☐☑☒·*+–—-"
_COUNTER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
_MARKER = rf"(?:[{BULLETS}]|{_COUNTER}[.)]|\((?!\d{{3}}){_COUNTER}\))"
MARKER = re.compile(rf"{_MARKER}|\d{{1,3}}(?:\.\d{{1,3}})+\.?")
ITEM = re.compile(rf"(?P<indent>[ \t]*)(?P<marker>{_MARKER})(?:\s+|(?<=[•◦▪●]))(?=\S)")
CLAUSE = re.compile(r"(?P<number>(?:[A-Z]-?)?\d{1,3}(?:\.\d{1,3})+)\.?\s*(?=[A-Z(“\"]|$)")


def is_marker(text: str) -> bool:
    return MARKER.fullmatch(text) is not None


def without_marker(item: str) -> str:
    found = ITEM.match(item)
    return item[found.end() :] if found else item.strip()


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
