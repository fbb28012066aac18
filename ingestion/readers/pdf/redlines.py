"""Text that has been struck out, which a revised policy no longer says."""

from __future__ import annotations

from bisect import bisect

from ingestion.readers.pdf.geometry import Box, Page, Word

# A strike runs through this part of a word's height, from its top, and overshoots it by less than an em.
THROUGH = (0.38, 0.66)
DEEPEST = 12.0


def struck_words(page: Page, marked: list[Box]) -> list[Word]:
    """Those that a line is drawn through, and those in the areas that a reviewer marked as struck out."""
    struck = [word for box in marked for word in page.words if box.holds(word)]
    rules = [rule for rule in page.across if not rule.shading]
    if not rules:
        return struck
    words = sorted(page.words, key=lambda word: word.top)
    tops = [word.top for word in words]
    for rule in rules:
        crossed = [
            word
            for word in words[bisect(tops, rule.at - DEEPEST) : bisect(tops, rule.at)]
            if THROUGH[0] < (rule.at - word.top) / word.style.size < THROUGH[1] and rule.start < word.x < rule.end
        ]
        if crossed and not any(word.turned for word in crossed):
            left, right, size = min(it.left for it in crossed), max(it.right for it in crossed), crossed[0].style.size
            if abs(left - rule.start) < size and abs(right - rule.end) < size:
                struck += crossed
    return struck
