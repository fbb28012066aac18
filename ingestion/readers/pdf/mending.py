"""Words and addresses that were broken over lines."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ingestion.readers.pdf.lines import WRAP
from rag.text.values import MONTHS, WEEKDAYS

WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
BROKEN_WORD = re.compile(rf"([^\W\d_]+)-{WRAP}([^\W\d_]+)")
ADDRESS = re.compile(r"@|://|^\W?www\.")
ENDS_AN_ADDRESS = re.compile(r"(?:com|org|net|gov|edu|mil|int|[a-z]{2}(?=\.))\b|(?:uk|ca|in|au|nz|za|eu|us)\W*$")
HYPHENATED_PREFIXES = frozenset(
    {"self", "non", "well", "cross", "full", "half", "long", "short", "third", "one", "two"}
)
WHOLE_FIGURE = re.compile(
    r"\d\d?[-./](?:\d\d?|[A-Za-z]{3})[-./](?:19|20)\d\d|(?:19|20)\d\d-\d\d-\d\d"
    r"|[$£€₹]?\d{1,3}(?:,\d\d)*(?:,\d{3})+(?:\.\d\d)?|[$£€₹]\d+(?:\.\d\d)?"
)
LISTED_NUMBER = re.compile(r"\d+,")
WORD_AT_A_WRAP = re.compile(rf"(?:^|(?<={WRAP}))([^\W\d_]+){WRAP}(?=[^\W\d_])")
ENDING = re.compile(r"(?:[b-hk-z]|e[dres]|n[gst]|[lrt]y|ce|ing|t?ions?|m?ents?)\W*")
"""No word, so it can only be the rest of one."""
MIN_CUT_LETTERS = 6
CALENDAR_WORDS = frozenset(name.lower() for name in (*WEEKDAYS, *MONTHS))


def is_cut_figure(line: str, rest: str) -> bool:
    """Whether a cell was too narrow for a date or an amount, as "1,250,0" over "00" shows."""
    is_cut = not (WHOLE_FIGURE.fullmatch(line) or LISTED_NUMBER.fullmatch(line)) or rest.startswith(".")
    return is_cut and any(map(str.isdigit, line)) and WHOLE_FIGURE.fullmatch(line + rest) is not None


class Mender:
    """Joins wrapped lines, taking the document's own spelling as its dictionary."""

    def __init__(self, texts: Iterable[str]) -> None:
        tokens: set[str] = set()
        lone: set[str] = set()
        broken: list[tuple[str, str]] = []
        for text in texts:
            text = text.lower()
            if f"-{WRAP}" in text:
                broken += BROKEN_WORD.findall(text)
                text = BROKEN_WORD.sub(" ", text)
            # A word that has a line to itself may be only the start of one.
            lone.update(WORD_AT_A_WRAP.findall(text))
            tokens.update(WORD_AT_A_WRAP.sub(" ", text).split())
        self._whole_words = set(WORD.findall(" ".join(tokens))) | CALENDAR_WORDS
        self._words = self._whole_words | lone
        # Most word processors break lines only at hyphens that were typed.
        self._hyphenates = any(head + tail in self._words for head, tail in broken)

    def __call__(self, text: str) -> str:
        first, *rest = text.split(WRAP)
        parts = [first]
        for line in rest:
            before, after = parts[-1].rpartition(" ")[2], line.partition(" ")[0]
            is_cut = before == parts[-1] and (is_cut_figure(before, line) or self._is_cut_word(before, after))
            if len(before) > 1 and before[-1] == "-" and after not in ("and", "or", "to"):
                if self._is_one_word(before, after):
                    parts[-1] = parts[-1][:-1]
                parts[-1] += line
            elif is_cut or _is_one_address(before, after) or (len(before) > 1 and before[-1] in "–—"):
                parts[-1] += line
            else:
                parts.append(line)
        return " ".join(parts)

    def _is_cut_word(self, line: str, after: str) -> bool:
        """A word that is wider than its cell takes a line to itself, and breaks anywhere, with no hyphen."""
        tail = WORD.match(after)
        if not tail or not line.isalpha() or len(line) < MIN_CUT_LETTERS or line.lower() in self._whole_words:
            return False
        if not (tail[0].isupper() if line.isupper() else tail[0].islower()):
            return False
        return (line + tail[0]).lower() in self._whole_words or ENDING.fullmatch(after) is not None

    def _is_one_word(self, before: str, after: str) -> bool:
        match = BROKEN_WORD.search(f"{before}{WRAP}{after}")
        if not match or ADDRESS.search(before + after):
            return False
        head, tail = match[1].lower(), match[2].lower()
        if f"{head}-{tail}" in self._words:
            return False
        if head + tail in self._words:
            return True
        if match[2][0].isupper() or head in HYPHENATED_PREFIXES:
            return False
        both_are_words = head in self._words and tail in self._words
        return not both_are_words and (self._hyphenates or not (head in self._words or tail in self._words))


def _is_one_address(before: str, after: str) -> bool:
    if not before or not after:
        return False
    if after[0] == "@" and "." in after:
        return True
    if not ADDRESS.search(before):
        return before.endswith("_") and "@" in after
    if (
        before.endswith("://")
        or before[-1] in "@_=?&"
        or after[0] in "./"
        or ("@" in before and "." not in before.partition("@")[2])
    ):
        return True
    if before[-1] == ".":
        return after[0].islower() and bool(ENDS_AN_ADDRESS.match(after) or re.search(r"\w[./]\w", after))
    if "@" in before:
        # A narrow cell breaks an address anywhere, even inside its last part.
        return bool(re.search(r"\.(?:com|org|net|gov|edu)$", before + after)) and len(after) < 3
    return bool(re.search(r"\w[/_=]\w|\.(?:html?|pdf|aspx?|php)\b", after)) and "://" not in after
