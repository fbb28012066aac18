"""The numbers that legal documents print in the margin beside every line."""

from __future__ import annotations

from ingestion.readers.pdf.geometry import Page, Word
from ingestion.readers.pdf.lines import level_with_each_other

MIN_LINES = 10
MAX_LINES_ABOVE = 1
"""A running header has no number. More above the first would be a table's title and header."""
MIN_SIGNS, MIN_PROSE_WORDS = 3, 6


def drop_line_numbers(page: Page) -> None:
    """Left in, they break each sentence, and pass for the steps of a pay table."""
    numbers = _counting_down_the_margin(page.words)
    if len(numbers) < MIN_LINES or any(rule.start < numbers[0].left < rule.end for rule in page.across):
        return
    taken = set(map(id, numbers))
    rows = level_with_each_other(word for word in page.words if not word.turned)
    numbered = [place for place, row in enumerate(rows) if id(row[0]) in taken]
    # The numbers of a list or table stand beside neither a blank line nor the middle of a sentence.
    signs = sum(len(rows[place]) == 1 or _goes_on(rows[place][1:]) for place in numbered)
    if numbered and numbered[0] <= MAX_LINES_ABOVE and signs >= MIN_SIGNS:
        page.words = [word for word in page.words if id(word) not in taken]


def _counting_down_the_margin(words: list[Word]) -> list[Word]:
    """1, 2, 3 and so on, to the left of all other words."""
    edge = min((word.left for word in words if not (word.text.isdecimal() or word.turned)), default=0.0)
    numbers = sorted((word for word in words if word.right < edge and not word.turned), key=lambda word: word.y)
    return numbers if all(word.text == str(count) for count, word in enumerate(numbers, 1)) else []


def _goes_on(line: list[Word]) -> bool:
    return len(line) >= MIN_PROSE_WORDS and line[0].text.isalpha() and line[0].text.islower()
