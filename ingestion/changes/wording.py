"""A change as a short line: where it is, and the few words that differ."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ingestion.structure.markers import CLAUSE, without_marker
from rag.text.values import find_values

MAX_QUOTE_CHARS = 160
MAX_LABEL_CHARS = 120
MAX_EDITS = 3
CONTEXT_WORDS = 2
KEPT_WORDS = 6
MAX_COMPARED_TERMS = 200
"""Comparing word by word takes up to the cube of their number."""
WORD = re.compile(r"\S+")
TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


def comparable(text: str) -> str:
    return " ".join(text.translate(TYPOGRAPHY).casefold().split()).rstrip(".,;:")


def unnumbered(text: str) -> str:
    """Without its bullet or number. A tick or a box is part of what it says."""
    text = text.strip() if text.lstrip().startswith(("✓", "✗", "☑", "☐", "☒")) else without_marker(text)
    return text[found.end() :] if (found := CLAUSE.match(text)) else text


def short(text: str, limit: int = MAX_QUOTE_CHARS) -> str:
    return text if len(text) <= limit else f"{text[:limit].rsplit(' ', 1)[0]}…"


def located(labels: Sequence[str], change: str) -> str:
    where = ", ".join(short(label.rstrip(":"), MAX_LABEL_CHARS) for label in dict.fromkeys(labels) if label)
    return f"{where}: {change}" if where else change


def difference(old: str, new: str) -> str:
    """As "3 days → 5 days". A changed word comes with its neighbours, and a rewritten sentence whole."""
    before, after = (_terms(text) for text in _differing_parts(old, new))
    if max(len(before), len(after)) > MAX_COMPARED_TERMS:
        return " → ".join(f"“{short(text)}”" for text in _differing_parts(old, new))
    matcher = SequenceMatcher(
        None, [comparable(t) for t, _ in before], [comparable(t) for t, _ in after], autojunk=False
    )
    edits = []
    for group in matcher.get_grouped_opcodes(CONTEXT_WORDS):
        changed = [step for step in group if step[0] != "equal"]
        sides = [(before[i:j], after[k:m]) for _, i, j, k, m in changed]
        if not all(len(gone) == len(come) == 1 and gone[0][1] and come[0][1] for gone, come in sides):
            sides = [(before[group[0][1] : group[-1][2]], after[group[0][3] : group[-1][4]])]
        edits += [" → ".join(short(" ".join(t for t, _ in side).rstrip(".,;:")) for side in pair) for pair in sides]
    if not edits or len(edits) > MAX_EDITS:
        return f"“{short(old)}” → “{short(new)}”"
    return "; ".join(edits)


def _differing_parts(old: str, new: str) -> tuple[str, str]:
    """A text with no full stops is one long sentence. Of that, only the stretch that differs is compared."""
    before, after = old.split(), new.split()
    if max(len(before), len(after)) <= MAX_COMPARED_TERMS:
        return old, new
    start = max(_shared_words(before, after) - KEPT_WORDS, 0)
    end = max(_shared_words(before[start:][::-1], after[start:][::-1]) - KEPT_WORDS, 0)
    return " ".join(before[start : len(before) - end]), " ".join(after[start : len(after) - end])


def _shared_words(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _terms(text: str) -> list[tuple[str, bool]]:
    """Words, and whether each is a value. A value such as "3 days" or "1 May 2026" is one term."""
    terms: list[tuple[str, bool]] = []
    values = [(found.start, found.end) for found in find_values(text, intervals=False)][::-1]
    previous = None
    for word in WORD.finditer(text):
        while values and values[-1][1] <= word.start():
            values.pop()
        value = values[-1] if values and values[-1][0] < word.end() else None
        if value and value == previous:
            terms[-1] = (f"{terms[-1][0]} {word[0]}", True)
        else:
            terms.append((word[0], value is not None))
        previous = value
    return terms
