"""A model's statement without the markup and the talk of its prompt that it was asked to leave out."""

from __future__ import annotations

import re
import unicodedata

from rag.answering.prompts import ANSWERING
from rag.text.words import searchable

SHORTEST_ECHO = 6
"""In words. Anything shorter may be in the instructions by chance."""

_SOURCES = (
    r"(?:the )?(?:provided |given |above )?(?:passages?|context|excerpts?)(?: \d+(?:(?:,| and) \d+)*| provided| above)?"
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"<(question|hint|background)>.*?</\1>", ""),
        (r"<br ?/?>", "\n"),
        (r"</?(?:passage|answer|p|b|i|u|a|em|strong|span|div|ul|ol|li|code)\b(?: [^<>]*)?>|<\|\w+\|>", ""),
        (r"!?\[([^\]]*)\]\((?:mailto:|tel:)[^)]*\)|\[(https?://[^\]]*)\]\(\2\)", r"\1\2"),
        # The address stays in sight, so that it is checked like any other.
        (r"!?\[([^\]]*)\]\((\S+?)\)", r"\1 (\2)"),
        (r" ?\[(?:passage |source )?\d+(?:, ?\d+)*\]| ?\((?:see |source: )?passages? \d[^()]*\)", ""),
        (r"^[ \t]*[*•+] +", "- "),
        (r"\*\*|```\w*|`|(?<!\w)__|__(?!\w)|^#+ |^> ", ""),
        (r"(?<![\w*])\*(\w[^*\n]*)\*(?![\w*])", r"\1"),
        (r"^(?:(?:final )?answer|statement|response|assistant): *", ""),
        (rf"^(?:based on|according to|as (?:stated|shown) in|from|per) {_SOURCES},? *", ""),
        (rf"^{_SOURCES} (?:says?|states?|shows?) that ", ""),
        (rf",? (?:according to|as (?:stated|shown) in) {_SOURCES}", ""),
        (r"[ \t]+", " "),
    )
]


def clean(statement: str, question: str) -> str:
    """Empty if it only repeats the question or the instructions."""
    text = "".join(letter for letter in statement if letter in "\n\t" or unicodedata.category(letter)[0] != "C")
    original = text.strip()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = "\n".join(line.strip() for line in text.split("\n") if not _is_echo(line, question))
    first = text.split(" ", 1)[0].rstrip(",")
    lost_its_start = first.isalpha() and first.islower() and not original.startswith(first)
    return text[0].upper() + text[1:] if lost_its_start else text


def _is_echo(line: str, question: str) -> bool:
    words = searchable(re.sub(r"(?i)^\s*question:", "", line))
    from_instructions = len(words.split()) >= SHORTEST_ECHO and words in searchable(ANSWERING)
    return not words.strip() or words == searchable(question) or from_instructions
