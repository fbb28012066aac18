"""A question as the things that it names, whichever of their names it uses."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from rag.text.words import fold, is_stop, stem, word_set

LONGEST_NAME = 4
WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’][^\W\d_]+)?")
_THOUSANDS = re.compile(r"(?<=\d)(?<!40[13])(?<!\.\d)k\b")  # A 401k is no sum.
_COUNTS = "two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(number) for number, word in enumerate(_COUNTS.split(), 2)} | {
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "fifty": "50",
}
# Chat's own spellings, and words that any question about a policy might have.
_LIGHT = word_set(
    """im ive id whats whos hows wheres whens dont cant doesnt didnt pls plz u ur company policy rule use take find see
    make possible allow able way work working time day question employee current exactly"""
)


@dataclass(frozen=True)
class Thing:
    name: str
    family: str = ""
    """Things of one family exclude each other."""

    @property
    def must_be_named(self) -> bool:
        return self.family.startswith("!")


@dataclass(frozen=True)
class Term:
    key: str
    text: str
    """As written, or a known thing's usual name."""
    thing: Thing | None = None
    is_light: bool = False
    is_name: bool = False
    """It has a capital letter that the start of a sentence does not explain."""

    @property
    def is_figure(self) -> bool:
        return self.key[0].isdigit()


def sections(file_name: str) -> dict[str, list[str]]:
    """The lines of one of this package's text files, by the heading in brackets above them."""
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in files("bot.conversation.meaning").joinpath(file_name).read_text("utf-8").splitlines():
        if line.startswith("["):
            lines = found.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return found


def terms(text: str) -> list[Term]:
    words = WORD.findall(_THOUSANDS.sub("000", text.replace("fortnight", "2 weeks")))
    keys = [_key(word) for word in words]
    has_case = not (text.isupper() or text.istitle())
    found, at = [], 0
    while at < len(words):
        names = (tuple(keys[at : at + length]) for length in range(LONGEST_NAME, 0, -1))
        if name := next((name for name in names if name in _things()), None):
            thing = _things()[name]
            found.append(Term(thing.name, thing.name, thing, is_light=thing.name in _LIGHT))
            at += len(name)
            continue
        word = words[at]
        is_light = not keys[at][0].isdigit() and (is_stop(word) or bool({fold(word), keys[at]} & _LIGHT))
        is_name = has_case and not is_light and len(word) > 1 and (word.isupper() or (at > 0 and word[0].isupper()))
        found.append(Term(keys[at], word, is_light=is_light, is_name=is_name))
        at += 1
    return found


def in_usual_words(named: Sequence[Term]) -> str:
    return " ".join(term.text for term in named)


def _key(word: str) -> str:
    if word.lower().startswith("employer"):
        return "employer"  # The stemmer makes one word of it and "employee".
    return _NUMBERS.get(word.casefold()) or stem(word.lower()) or word


@cache
def _things() -> dict[tuple[str, ...], Thing]:
    things = {}
    for family, lines in sections("vocabulary.txt").items():
        for line in lines:
            name, _, others = line.partition(": ")
            for each in filter(None, (name, *others.split(", "))):
                things[tuple(map(_key, WORD.findall(each)))] = Thing(name, family)
    return things
