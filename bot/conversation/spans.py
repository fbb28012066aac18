"""Which parts of a plain text a surface sets in bold, makes a link, or draws as a list. No markup is read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

# Each costs a surface some hundred bytes of a message's allowance.
MOST_OF_A_KIND = 12
LONGEST_ADDRESS = 900
_ADDRESS = re.compile(r"(?i)(?<![a-z0-9])(?:https?://|mailto:)[^\s<>\"“”|\\]+")
# A name and a password before the host, or a letter of another alphabet, could make one host read as another.
_HONEST = re.compile(
    r"(?ai)https?://[a-z0-9][a-z0-9.-]*(?::\d{1,5})?(?:[/?#].*)?|mailto:[\w.+'-]+@[a-z0-9][a-z0-9.-]*(?:\?.*)?"
)
_BULLET = re.compile(r"( *)[-•*◦▪–] +(?=\S)")


class Span(NamedTuple):
    text: str
    bold: bool = False
    is_link: bool = False
    """Its text is its address, so that a reader sees where it leads."""


class Item(NamedTuple):
    text: str
    nested: bool = False


def spans(text: str, bold: Sequence[str] = ()) -> list[Span]:
    found, done = [], 0
    for start, end in islice(_addresses(text), MOST_OF_A_KIND):
        found += [*_emphasised(text[done:start], bold), Span(text[start:end], is_link=True)]
        done = end
    return [span for span in (*found, *_emphasised(text[done:], bold)) if span.text]


def paragraphs_and_lists(text: str) -> Iterator[str | list[Item]]:
    for is_list, group in groupby(((line, _BULLET.match(line)) for line in text.split("\n")), lambda x: bool(x[1])):
        if is_list:
            yield [Item(line[bullet.end() :], bool(bullet[1])) for line, bullet in group if bullet]
        else:
            yield "\n".join(line for line, _ in group)


def with_bullets(text: str) -> str:
    """For a quotation, which can hold no real list."""
    return "\n".join(_BULLET.sub(r"\1• ", line, count=1) if _BULLET.match(line) else line for line in text.split("\n"))


def pieces(text: str, limit: int) -> Iterator[str]:
    """Split after a line if possible, else after a word, so that no figure is cut in two."""
    rest = text.strip()
    while len(rest) > limit:
        breaks = (rest.rfind(separator, limit // 2, limit) for separator in "\n ")
        end = next((position for position in breaks if position > 0), limit)
        yield rest[:end]
        rest = rest[end:].lstrip()
    if rest:
        yield rest


def _addresses(text: str) -> Iterator[tuple[int, int]]:
    for match in _ADDRESS.finditer(text):
        address = _without_closing_marks(match[0])
        if len(address) <= LONGEST_ADDRESS and "…" not in address and _HONEST.fullmatch(address):
            yield match.start(), match.start() + len(address)


def _without_closing_marks(address: str) -> str:
    """The sentence's own punctuation goes; a bracket that the address opened stays closed."""
    bare = address.rstrip(".,;:!?'’)]*")
    open_brackets = max(bare.count("(") - bare.count(")"), 0)
    rest = address[len(bare) :]
    return bare + ")" * min(open_brackets, len(rest) - len(rest.lstrip(")")))


def _emphasised(text: str, bold: Sequence[str]) -> list[Span]:
    values = sorted({value.strip() for value in bold} - {""}, key=len, reverse=True)
    if not values:
        return [Span(text)]
    # Not the 3 of "13" or of "3.5".
    whole = rf"(?<!\w)(?<!\d[.,])({'|'.join(map(re.escape, values))})(?!\w|[.,]\d)"
    parts = re.split(whole, text, maxsplit=MOST_OF_A_KIND)
    return [Span(part, bold=bool(number % 2)) for number, part in enumerate(parts)]
