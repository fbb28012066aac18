"""Other ways to say a word: everyday English, and the owners' glossary."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

from rag.text.words import phrase, word_pairs

Thesaurus = Mapping[str, tuple[str, ...]]
"""From a stemmed phrase to the spelled phrases that may stand for it."""

SHORTHAND = word_pairs(
    """pls:please, plz:please, thx:thanks, bc:because, cuz:because, abt:about, u:you, ur:your, im:I'm, ive:I've,
    dont:don't, doesnt:doesn't, didnt:didn't, cant:can't, wont:won't, isnt:isn't, havent:haven't, whats:what is,
    what's:what is, whos:who is, who's:who is, whens:when is, when's:when is, wheres:where is, where's:where is,
    hows:how is, how's:how is, wat:what, thats:that is, theres:there is, yr:year, yrs:years, hrs:hours, mins:minutes,
    wk:week, wks:weeks, mth:month, mths:months, mos:months, thru:through, til:until, incl:including, excl:excluding,
    approx:about, info:information, dept:department, mgr:manager, mgmt:management, appt:appointment, amt:amount,
    acct:account, govt:government, intl:international, ot:overtime, hols:holidays, vacay:vacation, xmas:Christmas,
    ppl:people, uni:university, biz:business, tix:tickets, gonna:going to, wanna:want to, gotta:have to,
    tmrw:tomorrow, rn:right now"""
)


@cache
def everyday() -> Thesaurus:
    entries: dict[str, dict[str, None]] = {}
    for line in files(__package__).joinpath("everyday.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            left, _, right = line.partition(" > ")
            for word in left.split(", "):
                entries.setdefault(phrase(word), {}).update(dict.fromkeys((right or left).split(", ")))
    return {key: tuple(word for word in words if phrase(word) != key) for key, words in entries.items()}


def both_ways(pairs: Iterable[tuple[str, str]]) -> Thesaurus:
    """A thesaurus in which each side of a pair stands for the other."""
    entries: dict[str, tuple[str, ...]] = {}
    for pair in pairs:
        for word, other in (pair, pair[::-1]):
            entries[phrase(word)] = (*entries.get(phrase(word), ()), other)
    return entries
