"""Links in a PDF. Each is one marker character while the page is laid out, and is spelled out at the end."""

from __future__ import annotations

import re

from ingestion.readers.links import shows
from ingestion.readers.pdf.geometry import Box, Page, Word

FIRST_MARKER, MARKERS = 0xF0000, 0xFFFE
MARKER = re.compile("[\U000f0000-\U000ffffd]")
CLOSING = ".,;:!?)]”’\"'"
LABEL_SLACK = 40
MAX_WORDS_BETWEEN = 1


class Addresses:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._addresses: list[str] = []

    def mark(self, page: Page) -> None:
        """Marks the last word of each link, which may run over lines."""
        linked: dict[int, tuple[Word, str]] = {}
        for box, address in page.links:
            linked |= {word.order: (word, address) for word in page.words if _is_under(word, box)}
        for order, (word, address) in linked.items():
            following = (linked.get(order + step) for step in range(1, MAX_WORDS_BETWEEN + 2))
            if not any(other and other[1] == address and _runs_on(word, other[0]) for other in following):
                stem = word.text.rstrip(CLOSING) or word.text
                word.text = stem + self._marker(address) + word.text[len(stem) :]

    def _marker(self, address: str) -> str:
        if address not in self._numbers:
            self._numbers[address] = len(self._addresses)
            self._addresses.append(address)
        return chr(FIRST_MARKER + number) if (number := self._numbers[address]) < MARKERS else ""

    def spell_out(self, text: str) -> str:
        def spelled(found: re.Match[str]) -> str:
            address = self._addresses[ord(found[0]) - FIRST_MARKER]
            near = text[max(found.start() - len(address) - LABEL_SLACK, 0) : found.end() + len(address) + LABEL_SLACK]
            return "" if shows(MARKER.sub("", near), address) else f" ({address})"

        return MARKER.sub(spelled, text)


def _is_under(word: Word, box: Box) -> bool:
    return box.top <= word.y <= box.bottom and word.shared_width(box) > min(word.width, box.width) / 2


def _runs_on(word: Word, other: Word) -> bool:
    """The same address in the next row of a table is another link."""
    return other.y - word.y < word.height / 2 or (other.y - word.y < 1.7 * word.height and other.left < word.left + 1)
