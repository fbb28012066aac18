"""What a Word file's styles and lists add to its text: inherited formatting, and automatic numbers."""

from __future__ import annotations

from typing import Any

from ingestion.readers.paragraphs import counter
from ingestion.readers.symbols import as_shown

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MAX_STYLE_ANCESTORS = 20
LEVELS = 9
FORMATS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}

Properties = dict[str, Any]
"""Elements such as `w:b`, by name."""


def value(element: Any, path: str = ".", attribute: str = "val") -> str:
    found = None if element is None else element.find(path.replace("w:", W))
    return "" if found is None else str(found.get(W + attribute, ""))


def number(element: Any, path: str = ".", default: int = 0) -> int:
    text = value(element, path)
    return int(text) if text.isdecimal() and len(text) < 10 else default


def is_on(element: Any) -> bool:
    return element is not None and value(element) not in ("0", "false", "off")


def properties(holder: Any) -> Properties:
    return {} if holder is None else {str(child.tag).removeprefix(W): child for child in holder}


class Styles:
    def __init__(self, root: Any) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iterchildren(f"{W}style")}
        self._known: dict[tuple[str, str], Properties] = {}
        usual = (key for key, it in self._styles.items() if it.get(f"{W}default") and it.get(f"{W}type") == "paragraph")
        self.usual: str = next(usual, "")

    def name(self, style: str) -> str:
        return value(self._styles.get(style), "w:name").lower()

    def of(self, style: str, kind: str) -> Properties:
        """A style's `pPr` or `rPr`, with all that it inherits."""
        if (style, kind) not in self._known:
            merged: Properties = {}
            ancestor = self._styles.get(style)
            for _ in range(MAX_STYLE_ANCESTORS):
                if ancestor is not None:
                    merged = properties(ancestor.find(W + kind)) | merged
                    ancestor = self._styles.get(value(ancestor, "w:basedOn"))
            self._known[style, kind] = merged
        return self._known[style, kind]


class Numbering:
    """Counts the paragraphs of each list as they are read."""

    def __init__(self, root: Any) -> None:
        children = [] if root is None else list(root)
        self._lists = {it.get(f"{W}numId"): it for it in children if it.tag == f"{W}num"}
        self._schemes = {it.get(f"{W}abstractNumId"): it for it in children if it.tag == f"{W}abstractNum"}
        self._named = {value(scheme, "w:styleLink"): key for key, scheme in self._schemes.items()}
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next(self, list_id: str, stated_depth: str, style: str) -> tuple[str, int]:
        """The paragraph's bullet or number, and its depth."""
        listing = self._lists.get(list_id)
        key = value(listing, "w:abstractNumId")
        if link := value(self._schemes.get(key), "w:numStyleLink"):
            key = self._named.get(link, key)
        if listing is None or key not in self._schemes:
            return "", 0
        levels = {it.get(f"{W}ilvl"): it for holder in (self._schemes[key], listing) for it in holder.iter(f"{W}lvl")}
        at = stated_depth or next((at for at, level in levels.items() if value(level, "w:pStyle") == style), "0")
        if at not in levels or at not in map(str, range(LEVELS)):
            return "", 0
        depth, counts = int(at), self._counts.setdefault(key, {})
        restart = listing.find(f"{W}lvlOverride[@{W}ilvl='{depth}']/{W}startOverride")
        if restart is not None and (list_id, depth) not in self._begun:
            counts[depth] = number(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else number(levels[at], "w:start", 1)
        self._begun.add((list_id, depth))
        for deeper in range(depth + 1, LEVELS):
            counts.pop(deeper, None)
        return _marker(levels, depth, counts), depth


def _marker(levels: dict[str, Any], depth: int, counts: dict[int, int]) -> str:
    level = levels[str(depth)]
    text = value(level, "w:lvlText")
    if value(level, "w:numFmt") == "bullet":
        shown = as_shown(text, value(level, "w:rPr/w:rFonts", "ascii"))
        return shown if shown in ("✓", "✗", "☐", "☑", "☒") else "•"
    for above in range(depth + 1):
        own = levels.get(str(above))
        style = "decimal" if level.find(f"{W}isLgl") is not None else value(own, "w:numFmt")
        count = counts.setdefault(above, number(own, "w:start", 1))
        text = text.replace(f"%{above + 1}", "" if style == "none" else counter(count, FORMATS.get(style, "1")))
    return text.strip()
