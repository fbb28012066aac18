"""Text that has been struck out, which a revised policy no longer says."""

from __future__ import annotations

from bisect import bisect

from ingestion.readers.pdf.geometry import Page

# A strike runs through this part of a word's height, from its top, and overshoots it by less than an em.
THROUGH = (0.38, 0.66)
DEEPEST = 12.0


def drop_struck_words(page: Page) -> bool:
    """Whether there were any."""
    rules = [rule for rule in page.across if not rule.shading]
    if not rules:
        return False
    words = sorted(page.words, key=lambda word: word.top)
    tops = [word.top for word in words]
    struck: set[int] = set()
    for rule in rules:
        crossed = [
            word
            for word in words[bisect(tops, rule.at - DEEPEST) : bisect(tops, rule.at)]
            if THROUGH[0] < (rule.at - word.top) / word.style.size < THROUGH[1] and rule.start < word.x < rule.end
        ]
        if crossed and not any(word.turned for word in crossed):
            left, right, size = min(it.left for it in crossed), max(it.right for it in crossed), crossed[0].style.size
            if abs(left - rule.start) < size and abs(right - rule.end) < size:
                struck.update(map(id, crossed))
    page.words = [word for word in page.words if id(word) not in struck]
    return bool(struck)
