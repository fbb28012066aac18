"""Finds the few labels of a long table that a question may name, without reading them all."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations

from rag.retrieval.words import stem
from rag.tables.labels import LONGEST_LABEL, Label

COMMON = 300
"""A key in more labels than this picks out none of them, except together with another."""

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
    def __init__(self, labels: Iterable[Label]) -> None:
        self._labels: dict[str, list[Label]] = defaultdict(list)
        for label in labels:
            for key in keys(label.text):
                self._labels[key].append(label)

    def __contains__(self, key: str) -> bool:
        return key in self._labels

    def find(self, wanted: Collection[str]) -> list[Label]:
        postings = sorted((self._labels[key] for key in sorted(wanted) if key in self._labels), key=len)
        found = [label for labels in postings if len(labels) <= COMMON for label in labels]
        common = [labels for labels in postings if COMMON < len(labels) <= 50 * COMMON]
        for one, two in combinations(common[:4], 2):
            shared = set(one).intersection(two)
            found += [label for label in one if label in shared] if len(shared) <= COMMON else []
        return found
