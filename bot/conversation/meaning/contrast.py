"""Whether two questions that sound alike ask different things.

An encoder puts "maternity" beside "paternity" and "over 500" beside "over 5,000", so their words are compared too.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise, takewhile

from rapidfuzz import fuzz

from bot.conversation.meaning.vocabulary import Term, Thing
from rag.text.words import word_set

MISSPELT = 85
SAME_BUT_FOR_A_DENIAL = 70
NEAR_COPY = 0.7
_LIMITING = word_set("for in at as on from with without if")
_ARTICLES = word_set("a an the my our")
_ASKING = word_set("what how when who where which")
_DENIAL = re.compile(r"(?i)\b(?:not|never|cannot|without)\b|n['’]t\b")
_WANTED = {
    "a person": re.compile(r"(?i)\b(?:who|whos|whom)\b"),
    "a place": re.compile(r"(?i)(?:^|[,.?] )where"),
    "a reason": re.compile(r"(?i)\bwhy\b"),
    "a time": re.compile(r"(?i)(?:^|[,.?] )when|\bhow (?:long|soon|early|often)\b|\bwhat (?:date|day|month|time)\b"),
    "an amount": re.compile(r"(?i)\bhow (?:much|many|long|often|big)\b"),
    "a way": re.compile(r"(?i)\bhow (?:do|can|to|should)\b"),
}
_COMPATIBLE = {"a place", "a way"}


def differ(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    return (
        _figures(saved) != _figures(asked)
        or _name_rivals(saved, asked)
        or _leave_out_a_name(saved, asked)
        or _swap_a_word(saved, asked)
        or _add_a_limit(saved, asked)
    )


def want_different_things(saved: str, asked: str) -> bool:
    """One asks who and the other how much, or one is the other with a "not"."""
    one, other = ({kind for kind, words in _WANTED.items() if words.search(text)} for text in (saved, asked))
    if one and other and not one & other and one | other != _COMPATIBLE:
        return True
    is_copy = fuzz.ratio(saved.casefold(), asked.casefold()) >= SAME_BUT_FOR_A_DENIAL
    return is_copy and bool(_DENIAL.search(saved)) != bool(_DENIAL.search(asked))


def doubts(saved: Sequence[Term], asked: Sequence[Term]) -> int:
    """How many lesser signs there are that they differ. The more, the more alike they must sound."""
    missing, extra = unmatched(saved, asked), unmatched(asked, saved)
    subject = [term for term in saved if not term.is_light]
    is_open = [any(term.key in _ASKING for term in terms) for terms in (saved, asked)]
    return (
        sum(bool(term.thing and term.thing.family) for term in (*missing, *extra))
        + 2 * (3 * len(missing) > 2 * len(subject))
        + 2 * (is_open == [False, True])
        + 3 * _qualify_differently(saved, asked)
    )


def unmatched(some: Sequence[Term], others: Sequence[Term]) -> list[Term]:
    return [term for term in some if not term.is_light and not _is_among(term, others)]


def _figures(terms: Sequence[Term]) -> set[str]:
    return {term.key for term in terms if term.is_figure}


def _name_rivals(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    one, other = defaultdict[str, set[Thing]](set), defaultdict[str, set[Thing]](set)
    for named, terms in ((one, saved), (other, asked)):
        for thing in (term.thing for term in terms if term.thing and term.thing.family):
            named[thing.family].add(thing)
    for family in {*one, *other}:
        if one[family] and other[family] and not one[family] & other[family]:
            return True
        if any(thing.must_be_named for thing in one[family] ^ other[family]):
            return True
    return False


def _leave_out_a_name(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    names = [term for term in saved if term.is_name]
    initials = "".join(term.text[0] for term in names).casefold()
    if len(initials) > 1 and any(initials in (term.text.casefold(), term.text.casefold()[:-1]) for term in asked):
        return False
    return bool(unmatched(names, asked))


def _swap_a_word(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    """Whoever keeps a sentence and puts one thing in another's place means that thing."""
    if not (unmatched(saved, asked) and unmatched(asked, saved)):
        return False
    one, other = [term.key for term in saved], [term.key for term in asked]
    kept = _shared_start(one, other) + _shared_start(one[::-1], other[::-1])
    return 2 * kept >= min(len(one), len(other)) or SequenceMatcher(None, one, other).ratio() >= NEAR_COPY


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _add_a_limit(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    """All of the saved question, and then "in Spain" or "for managers"."""
    extra = unmatched(asked, saved)
    words = [term for term in asked if term.key not in _ARTICLES]
    return not unmatched(saved, asked) and (
        any(term.is_name for term in extra)
        or any(before.key in _LIMITING and term in extra for before, term in pairwise(words))
        or any(before in extra and term in saved and not term.is_light for before, term in pairwise(asked))
    )


def _qualify_differently(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    """A "travel advance" is no "salary advance". It is only a doubt, as a "meeting room" is a "conference room"."""
    missing, extra = unmatched(saved, asked), unmatched(asked, saved)
    qualified = {term.key for before, term in pairwise(saved) if before in missing and not term.is_light}
    return any(before in extra and term.key in qualified for before, term in pairwise(asked))


def _is_among(term: Term, others: Sequence[Term]) -> bool:
    return any(_is_same(term, other) for other in others)


def _is_same(one: Term, other: Term) -> bool:
    """Allowing for a slip of the finger, and for a word cut short."""
    if one.key == other.key:
        return True
    if (one.thing and other.thing) or one.is_figure or one.is_light or other.is_light:
        return False
    short, long = sorted((one.text.casefold(), other.text.casefold()), key=len)
    return short[0] == long[0] and len(short) >= 3 and (long.startswith(short) or fuzz.ratio(short, long) >= MISSPELT)
