"""Words as they are compared: folded, stemmed, and told apart from those that carry no subject."""

import re
import sys
import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

CACHED_WORDS = 50_000
WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W\d_]+(?:['’][^\W\d_]+)?|\d+")
RANKS = ("step", "level", "grade", "band", "tier")
_DIGIT = re.compile(r"\d")


def has_digit(text: str) -> bool:
    return bool(_DIGIT.search(text))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def word_pairs(pairs: str) -> dict[str, str]:
    return {word: other for word, _, other in (pair.strip().partition(":") for pair in pairs.split(","))}


STOP_WORDS = word_set(
    """a about above actually after again against all allowed already also am an and another any anybody anyone
    anything anyway are aren't around as at back be because been before being below between both but by came can
    can't cannot come comes could couldn't did didn't do does doesn't doing don't done down during each either
    else etc even ever every exactly few for from gave get gets getting give given gives go goes going gone got
    had hadn't has hasn't have haven't having he hello her here hers hey hi him his how however i i'd i'll i'm
    i've if im in into is isn't it its itself ive just kind know let let's like long many may me might mine more most
    much must my myself need needed needs no nor not now of off often ok okay on once one ones only onto or
    other our ours out over own per please pls plz put quick quite really right said same say says shall she should
    shouldn't show so some somebody someone something soon still stuff such supposed sure tell than thank thanks
    that the their theirs them then there these they they're thing things think this those through thx to too under
    until up upon us very via vs want wanted wants was wasn't we we'll we're we've well went were weren't what
    whatever whats when where whether which while who whoever whom whose why will with within without won't wondering
    would wouldn't yes yet you you're your yours"""
)

_stemmer = Stemmer("english", maxCacheSize=0)
_stemmer_lock = threading.Lock()  # The stemmer keeps the word that it is working on in itself.

# One form for British and American spellings, which the stemmer keeps apart.
_SPELLINGS = (
    (re.compile(r"(?<=\w{3})is(?=(?:e[ds]?|ing|ations?)$)"), "iz"),
    (re.compile(r"(?<=\w{3})our(?=(?:s|ed|ing|al|able)?$)"), "or"),
    (re.compile(r"(?<=^(?:lic|def|off))enc(?=e)"), "ens"),
    (re.compile(r"(?<=\w{2})tre(?=s?$)"), "ter"),
    (re.compile(r"(?<=gram)me(?=s?$)"), ""),
)
_IRREGULAR = word_pairs(
    """paid:pay, payable:pay, children:child, people:person, bought:buy, brought:bring, took:take, taken:take,
    lost:lose, stolen:steal, stole:steal, spent:spend, kept:keep, held:hold, made:make, sent:send, told:tell,
    worn:wear, wore:wear, drove:drive, driven:drive, flew:fly, flown:fly, broke:break, broken:break, written:write,
    wrote:write, chosen:choose, began:begin, begun:begin, built:build, sold:sell, women:woman, men:man, wives:wife,
    annum:annual, accrual:accrue, probationary:probation, pregnancy:pregnant, died:die, dies:die, forgot:forget,
    jan:january, feb:february, mar:march, apr:april, jun:june, jul:july, aug:august, sep:september, sept:september,
    forgotten:forget, oct:october, nov:november, dec:december"""
)
# The stemmer would confuse these with "parent", "intern", "train" and so on.
_UNSTEMMED = word_set(
    """business customs department dependent executive hearing housing internal international leaving meeting
    organization parental parking personal secondment training"""
)


@lru_cache(maxsize=CACHED_WORDS)
def fold(word: str) -> str:
    """Lower case, without accents, a possessive ending or the plural of initials such as "VPs"."""
    is_initials = word[2:] and word.isalpha() and word[:-1].isupper()
    word = (word.removesuffix("s") if is_initials else word).casefold()
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word.replace("’", "'")) if not unicodedata.combining(c))
    return word if word == "let's" else word.removesuffix("'s")


@lru_cache(maxsize=CACHED_WORDS)
def stem(word: str) -> str:
    if word == "IT":  # The department, not the pronoun.
        return word
    word = fold(word)
    if word[:1].isdigit():
        return word.replace(",", "").lstrip("0") or "0"
    word = _IRREGULAR.get(word, word)
    for pattern, replacement in _SPELLINGS:
        word = pattern.sub(replacement, word)
    if kept := _UNSTEMMED & {word, word.removesuffix("s"), word.removesuffix("ly")}:
        return min(kept)
    with _stemmer_lock:
        return sys.intern(_stemmer.stemWord(word))


@lru_cache(maxsize=CACHED_WORDS)
def is_stop(word: str) -> bool:
    return word not in ("IT", "US") and fold(word) in STOP_WORDS


def is_plural(word: str) -> bool:
    return not is_stop(word) and word.endswith(("s", "children", "people"))


class Token(NamedTuple):
    """A word or figure: `text` is `source[start:end]`."""

    text: str
    stem: str
    start: int
    end: int
    is_stop: bool


def tokenize(text: str) -> tuple[Token, ...]:
    return tuple(Token(each[0], stem(each[0]), *each.span(), is_stop(each[0])) for each in WORD.finditer(text))


def subject_stems(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about."""
    return frozenset(stem(word) for word in WORD.findall(text) if not is_stop(word))


def words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(text)]


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, WORD.findall(text)))


def phrase(text: str) -> str:
    """A word or phrase in the form that is compared."""
    return " ".join(stems(text))
