"""Finds the few labels of a long table that a question may name, without reading them all."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

from rag.tables.labels import LONGEST_LABEL, Label
from rag.text.words import stem

COMMON = 300
"""A key in more labels than this picks out none of them, except together with another."""

MOST_PAIRED = 50 * COMMON
MOST_ABBREVIATED = 2000
"""A column with more distinct names than this is not indexed by their initials."""

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CODE = re.compile(r"\b([^\W\d_]{1,4})[- ]?0*(\d+)")


def keys(text: str) -> set[str]:
    """Its stems and numbers, and its codes with no separators."""
    text = text[:LONGEST_LABEL].lower()
    return {
        *(word.lstrip("0") if word.isdigit() else stem(word) for word in _WORD.findall(text)),
        *map("".join, _CODE.findall(text)),
    }


class LabelIndex:
    def __init__(self, labels: Sequence[Label]) -> None:
        self._labels: dict[str, list[Label]] = defaultdict(list)
        sizes = Counter(label.axis for label in labels)
        for label in labels:
            short = label.short_forms if label.names and sizes[label.axis] <= MOST_ABBREVIATED else ()
            for key in keys(label.text).union(short):
                self._labels[key].append(label)

    def __contains__(self, key: str) -> bool:
        return key in self._labels

    def find(self, wanted: Collection[str]) -> list[Label]:
        postings = sorted((self._labels[key] for key in sorted(wanted) if key in self._labels), key=len)
        found = [label for labels in postings if len(labels) <= COMMON for label in labels]
        common = [labels for labels in postings if COMMON < len(labels) <= MOST_PAIRED]
        for one, two in combinations(common[:4], 2):
            shared = set(one).intersection(two)
            found += [label for label in one if label in shared] if len(shared) <= COMMON else []
        return found
