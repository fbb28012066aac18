"""A label, a question or a claim as the words and values that can be matched."""

import re
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from string import ascii_uppercase

from rag.text.values import Code, DateSpan, Number, Value, find_values, periods_in, unit_named
from rag.text.words import RANKS, fold, phrase, tokenize, word_pairs, word_set

LONGEST_CACHED = 200
DENIALS = word_set("not non no without except excluding excl neither nor never cannot unless besides")
SIDES = word_pairs(
    """above:above, over:above, below:below, under:below, before:before, pre:before, prior:before, after:after,
    post:after, from:from, to:to, inside:inside, within:inside, in:inside, outside:outside, out:outside"""
)
OPPOSITES = word_pairs("above:below, below:above, before:after, after:before, from:to, to:from")
OPPOSITES |= {"inside": "outside", "outside": "inside"}
STARTS = word_set("effective effect from commencing starting beginning since")
_ROMAN = {numeral: n for n, numeral in enumerate(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"], 1)}
_LINKS = word_set("a an the of in on at for any have get be been include including")
_PER = word_pairs("ie:day, meals:day, hotel:night, lodging:night, accommodation:night, nightly:night")
_CAPITALS = frozenset(ascii_uppercase)
_SUFFIXES = _CAPITALS.union("abcdef") - {"X"}
_NTH_YEAR = re.compile(r"\byear \d\b", re.IGNORECASE)
_SHORT_YEARS = frozenset(map(str, range(13, 40)))
"""None of them is a month, so "30/31" is no day."""
_RANGE_LINKS = word_set("- – — to through thru until")


@dataclass(frozen=True, slots=True)
class Term:
    """A word, or a whole value such as "3-5 years" or "1 April 2025". `text` is `source[start:end]`."""

    text: str
    stem: str
    start: int
    end: int
    is_stop: bool = False
    value: Value | None = None
    until: DateSpan | None = None
    """Where the value is a date that opens a range: the date that closes it."""
    denied: bool = False
    """Whether it follows "not", "non-", "without" or the like."""
    side: str = ""
    """The word before it that has an opposite: a key of `OPPOSITES`."""
    letters: tuple[str, ...] = ()
    """Each letter of a range such as "B to E"."""

    @property
    def word(self) -> str:
        return fold(self.text)

    @property
    def is_ordinal(self) -> bool:
        return isinstance(self.value, Number) and self.value.ordinal

    @property
    def has_year(self) -> bool:
        return isinstance(end := self.until or self.value, DateSpan) and bool(end.year)

    @property
    def is_remark(self) -> bool:
        """As all of "Effective 1 May 2030, 3%" is: it tells the headers of a series apart only by time."""
        return isinstance(self.value, DateSpan) or self.word in STARTS or (bool(self.value) and "%" in self.text)

    @property
    def fiscal(self) -> "Term":
        """Beside a date that is not a plain year, FY2031 is the year that ends in 2031."""
        year = self.value.year if isinstance(self.value, DateSpan) and self.word.startswith("fy") else None
        return straddling(self, year - 1) if year and not self.until else self


def read_terms(text: str) -> tuple[Term, ...]:
    return (_read_terms if len(text) <= LONGEST_CACHED else _read_terms.__wrapped__)(text)


@lru_cache(maxsize=10_000)
def _read_terms(text: str) -> tuple[Term, ...]:
    tokens = tokenize(text.replace("w/o", "not"))
    terms = [
        Term(found.text, fold(found.text), found.start, found.end, value=found.value)
        for found in find_values(text)
        if found.text.lower() != "first day"
    ]
    taken = {place for term in terms for place in range(term.start, term.end)}
    terms += [Term(*token) for token in tokens if token.start not in taken]
    terms += [Term("%", "percent", at, at + 1) for at, sign in enumerate(text) if sign == "%" and at not in taken]
    terms.sort(key=lambda term: term.start)
    return tuple(_with_modifiers(text, _with_ranks_and_ranges(text, _rejoined(text, terms))))


def dates_in(text: str) -> list[Term]:
    return [term for term in read_terms(text) if isinstance(term.value, DateSpan)]


def years_in(text: str) -> list[Term]:
    """The dates that have a year."""
    return [term for term in read_terms(text) if term.has_year]


def span_of(term: Term, year: int) -> tuple[date, date]:
    """`year` stands in where neither end has one. A season may run over the new year."""
    assert isinstance(term.value, DateSpan)
    start, end = term.value, term.until or term.value
    wraps = (end.months[-1], end.day or 31) < (start.months[0], start.day or 1)
    year = start.year or (end.year - wraps if end.year else year)
    return start.in_year(year).first, end.in_year(year + wraps).last


def straddling(term: Term, year: int) -> Term:
    """A year such as 2030-31. Most run from July."""
    return replace(term, value=DateSpan(year, 7), until=DateSpan(year + 1, 6))


@lru_cache(maxsize=1000)
def units_in(text: str) -> frozenset[str]:
    """Those that a figure under these words may be a rate for."""
    named = (unit_named(_PER.get(term.word, term.word)) for term in read_terms(text))
    return frozenset((*periods_in(text), *named)) - {""}


def undated(text: str) -> str:
    """Beside its dates, an agreement's "Year 2" says no more than they do."""
    text = _NTH_YEAR.sub("", text) if years_in(text) else text
    return " ".join(phrase(term.text) or term.text for term in read_terms(text) if not term.is_remark)


def _rejoined(text: str, terms: list[Term]) -> list[Term]:
    """Reads "2030-31" and "2030-2031" as one year, and "8a" as a code."""
    read: list[Term] = []
    for term in terms:
        last = read[-1] if read else term
        gap, both = text[last.end : term.start], text[last.start : term.end]
        joined = Term(both, fold(both), last.start, term.end)
        year = term.value.year or 0 if isinstance(term.value, DateSpan) and not term.value.month else 0
        if year and term.text[-3] in "-–/" and term.text[-2:] == str(year + 1)[2:]:
            read.append(straddling(term, year))
        elif year and last.text == str(year - 1) and gap.strip() in ("-", "–", "/"):
            read[-1] = straddling(joined, year - 1)
        elif gap == "/" and last.text in _SHORT_YEARS and term.text == str(int(last.text) + 1):
            read[-1] = straddling(joined, 2000 + int(last.text))
        elif last.text.isdigit() and last.end == term.start and term.text in _SUFFIXES:
            read[-1] = replace(joined, value=Code(both.upper()))
        else:
            read.append(term)
    return read


def _with_ranks_and_ranges(text: str, terms: list[Term]) -> list[Term]:
    """Reads "Clerk II" as a number, "Band A" as a name, and two linked dates or letters as one range."""
    read: list[Term] = []
    for term in terms:
        opens = not read or text[read[-1].end : term.start] not in (" ", "-")
        is_verb = not opens and read[-1].text.islower() and read[-1].word not in (*RANKS, "column")
        has_no_verb = f"{text[term.end : term.end + 5]}?".startswith((",", "?", " and ", " or "))
        place = len(read) - (2 if read and read[-1].word in _RANGE_LINKS else 1)
        first = read[place] if place >= 0 else term
        is_linked, both = text[first.end : term.start].strip().lower() in _RANGE_LINKS, text[first.start : term.end]
        if is_linked and {first.text, term.text} <= _CAPITALS and first.text < term.text and first.text != "I":
            letters = tuple(sorted(each for each in _CAPITALS if first.text <= each <= term.text))
            term = Term(both, fold(both), first.start, term.end, letters=letters)
            del read[place:]
        elif term.word in _ROMAN and term.text not in ("I", "i", "v", "x", "X"):
            term = replace(term, value=Number(Decimal(_ROMAN[term.word])))
        elif term.text == "I" and (len(terms) == 1 or not (opens or read[-1].is_stop or (is_verb and not has_no_verb))):
            may_be_pronoun = not (has_no_verb or term is terms[-1] or read[-1].text.islower())
            term = replace(term, value=Number(Decimal(1)), is_stop=may_be_pronoun)
        elif (term.text == "A" and not opens) or (term.text.isupper() and term is terms[-1]):
            term = replace(term, is_stop=False)
        elif is_linked and isinstance(term.value, DateSpan) and isinstance(first.value, DateSpan):
            term = replace(first, text=both, end=term.end, until=term.until or term.value)
            del read[place:]
        read.append(term)
    return read


def _with_modifiers(text: str, terms: list[Term]) -> list[Term]:
    """A denial or a side holds for the next run of words that carry a subject."""
    read: list[Term] = []
    denied, side, in_run = False, "", False
    for term in terms:
        gap = text[read[-1].end : term.start] if read else ""
        denies = term.word in DENIALS or term.word.endswith(("n't", "snt", "dont"))
        denies &= not (term.word == "no" and text[term.end :].startswith((" for", " of")))  # "Fax no for Leeds"
        denies |= term.word == "than" and bool(read) and read[-1].word == "other"
        modifies = denies or term.word in SIDES
        if gap.strip(" -") or (in_run and modifies) or (term.is_stop and (in_run or term.word not in _LINKS)):
            denied, side, in_run = False, "", False
        if (
            denies and term is terms[-1] and term.word != "no"
        ):  # "That Leeds doesn't" denies something, though nothing follows.
            term = replace(term, is_stop=False, denied=True)
        elif modifies:
            denied, side = denied or denies, SIDES.get(term.word, side)
            term = replace(term, is_stop=True)
        elif not term.is_stop:
            term, in_run = replace(term, denied=denied, side=side), True
            denied = denied and read[-1].word != "non"
        read.append(term)
    return read
