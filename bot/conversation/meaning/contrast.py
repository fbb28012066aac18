"""Whether two questions that sound alike ask different things.

An encoder puts "maternity" beside "paternity" and "over 500" beside "over 5,000", so their words are compared too.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations, pairwise, takewhile

from rapidfuzz import fuzz

from bot.conversation.meaning.vocabulary import Term, Thing
from rag.text.words import word_set

MISSPELT = 85
SAME_BUT_FOR_A_DENIAL = 70
NEAR_COPY = 0.7
_LIMITING = word_set("for in at as on from with without if")
_ARTICLES = word_set("a an the my our")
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
    """By their words alone, so it parts many paraphrases too."""
    return exclude_each_other(saved, asked) or _swap_a_word(saved, asked) or add_a_limit(saved, asked)


def exclude_each_other(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    return (
        _figures(saved) != _figures(asked)
        or _name_rivals(saved, asked)
        or _trade_places(saved, asked)
        or _leave_out_a_name(saved, asked)
    )


def want_different_things(saved: str, asked: str) -> bool:
    """One asks who and the other how much, or one is the other with a "not"."""
    one, other = ({kind for kind, words in _WANTED.items() if words.search(text)} for text in (saved, asked))
    if one and other and not one & other and one | other != _COMPATIBLE:
        return True
    is_copy = fuzz.ratio(saved.casefold(), asked.casefold()) >= SAME_BUT_FOR_A_DENIAL
    return is_copy and bool(_DENIAL.search(saved)) != bool(_DENIAL.search(asked))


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


def _trade_places(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    """As "old card at the new gate" and "new card at the old gate" do, which encoders hardly tell apart."""
    one, other = (set(pairwise(term.key for term in terms)) for terms in (saved, asked))
    return any({(a, d), (c, b)} <= other - one for (a, b), (c, d) in combinations(one - other, 2))


def _leave_out_a_name(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    names = [term for term in saved if term.is_name]
    initials = "".join(term.text[0] for term in names).casefold()
    if len(initials) > 1 and any(initials in (term.text.casefold(), term.text.casefold()[:-1]) for term in asked):
        return False
    starts = "".join(term.text[0] for term in asked).casefold()
    return any(not (name.text.isupper() and name.text.casefold() in starts) for name in unmatched(names, asked))


def _swap_a_word(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    """Whoever keeps a sentence and puts one thing in another's place means that thing."""
    missing, extra = unmatched(saved, asked), unmatched(asked, saved)
    one, other = [term.key for term in saved], [term.key for term in asked]
    if not (missing and extra):
        # The word on one side may be a light one, as in "short-term" and "long-term".
        is_swap = bool((missing and set(other) - set(one)) or (extra and set(one) - set(other)))
        return is_swap and kept(saved, asked) >= NEAR_COPY
    ends = _shared_start(one, other) + _shared_start(one[::-1], other[::-1])
    return 2 * ends >= min(len(one), len(other)) or kept(saved, asked) >= NEAR_COPY


def kept(saved: Sequence[Term], asked: Sequence[Term]) -> float:
    return SequenceMatcher(None, [term.key for term in saved], [term.key for term in asked]).ratio()


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def add_a_limit(saved: Sequence[Term], asked: Sequence[Term]) -> bool:
    """All of the saved question, and then "in Spain" or "for managers"."""
    extra = unmatched(asked, saved)
    words = [term for term in asked if term.key not in _ARTICLES]
    return not unmatched(saved, asked) and (
        any(term.is_name for term in extra)
        or any(before.key in _LIMITING and term in extra for before, term in pairwise(words))
        or any(before in extra and term in saved and not term.is_light for before, term in pairwise(asked))
    )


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
