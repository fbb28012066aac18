"""A label or a question as a run of words and values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from rag.tables.english import TELLING_STOP_WORDS, light_words
from rag.text.values import Code, DateSpan, Found, Interval, Number, Value, find_values, unit_named
from rag.text.words import fold, is_stop, stem

VALUE_WEIGHT, LIGHT_WEIGHT = 1.3, 0.3
ASIDE_SHARE = 0.25
"""What is left of a word's weight inside a label's brackets."""
LETTERS = "letter"
"""The series of "A" to "Z", as in "Grades A-D"."""
ACRONYM_LENGTHS = range(3, 7)

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|%")
_FOOTNOTE = re.compile(r"(?<=\S)\s*\((?:\d|[a-z]|i{2,3})\)")
_ASIDE = re.compile(r"\([^()]*\)")
_MAY_HOLD_A_VALUE = re.compile(
    r"[\d@½]|www\.|://|\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|one|two|thr|thi|fo[ur]|fi[vfr]|six|sev|sec"
    r"|eig|nin|ten|ele|twe)",
    re.IGNORECASE,
)
_THROUGH = re.compile(r"\s*(?:[-–—]|to|through|thru|until|till)\s*", re.IGNORECASE)
_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_ROMAN = re.compile(
    rf"\b(?:level|grade|tier|class|step|band|group|category|zone) ({'|'.join(_NUMERALS)})\b(?!['’]| am\b| get\b)", re.I
)
_RANK = r"(?:([A-Z]{1,4})-?(\d+)|([A-Z]))"
_RANKS = re.compile(rf"\b{_RANK}(?:(?:\s?[-–]\s?| to ){_RANK}\b|\+| (?:and|or|&) (above|higher|up|below|lower)\b)")


@dataclass
class Term:
    text: str
    start: int
    end: int
    key: str = ""
    """A word's stem, or the series that a range of codes is in."""
    value: Value | None = None
    weight: float = 1.0
    """How much it says: 0 for "the"."""
    anchor: str = ""
    """The word that says what a number counts: "step" in "step 5" and "5th step"."""
    aside: bool = False
    until: DateSpan | None = None
    """The far end of a range of dates."""
    whole: DateSpan | None = None
    """A question's date gives one term for its year and one for the rest; this is all of it."""

    @cached_property
    def kind(self) -> str:
        """Values of one kind are rivals: a cell under one of them is not under another."""
        match self.value:
            case DateSpan(year=year):
                return "year" if year else "season"
            case Code(key=key):
                return f"code {split_code(key)[0]}"
            case Interval() if self.key:
                return f"code {self.key}"
            case Number() | Interval():
                return "number"
        return ""


def split_code(key: str) -> tuple[str, Decimal | None]:
    """("AB", 3) for "AB3". A code with a suffix has no place in the series."""
    series = re.split(r"\d", key)[0]
    digits = key[len(series) :]
    return series, Decimal(digits) if digits.isdigit() else None


def read_terms(text: str, *, day_first: bool | None = None, asides: bool = False) -> list[Term]:
    """With `asides`, as for a label, footnote marks are dropped and words in brackets weigh little."""
    if asides:
        text = _FOOTNOTE.sub(lambda match: " " * len(match[0]), text)
    terms = [*_ranks(text), *_romans(text)]
    if _MAY_HOLD_A_VALUE.search(text):
        values = find_values(text, day_first=day_first)
        terms += [_value(found) for found in values if not _covered(terms, found.start, found.end)]
    shouted = text.isupper() and " " in text
    terms += [_word(match, shouted) for match in _WORD.finditer(text) if not _covered(terms, *match.span())]
    terms.sort(key=lambda term: term.start)
    for index, term in enumerate(terms):
        if isinstance(term.value, Number | Interval) or len(term.key) == 1:
            term.anchor = _anchor(text, terms, index)
        if asides and term.weight == LIGHT_WEIGHT:
            term.weight *= 2
    for aside in _ASIDE.finditer(text) if asides else ():
        for term in terms:
            if aside.start() <= term.start < aside.end():
                term.weight, term.aside = term.weight * ASIDE_SHARE, True
    return terms


def _covered(terms: Sequence[Term], start: int, end: int) -> bool:
    return any(term.start < end and start < term.end for term in terms)


def _value(found: Found) -> Term:
    spelled = isinstance(found.value, Number) and not any(map(str.isdigit, found.text))
    return Term(found.text, found.start, found.end, value=found.value, weight=1.0 if spelled else VALUE_WEIGHT)


def _word(match: re.Match[str], shouted: bool) -> Term:
    word = "percent" if match[0].lower() in ("%", "percentage") else match[0]
    word = word[:-1] if len(word) > 2 and word[:-1].isupper() and word[-1] == "s" else word
    key = stem(unit if len(word) > 1 and (unit := unit_named(word)) not in ("", "%", "minute") else word)
    capitals = word.isupper() and not shouted and word != "I" and (len(word) > 1 or match.start() > 0)
    capitals |= len(word) == 1 and (match.string[match.start() - 1 : match.start()].isdigit() or match.string == word)
    weight = 0.0 if is_stop(word) and not capitals else LIGHT_WEIGHT if key in light_words() else 1.0
    if word.lower() in TELLING_STOP_WORDS:
        weight = 2 * LIGHT_WEIGHT
    return Term(match[0], match.start(), match.end(), key, weight=weight)


def _ranks(text: str) -> Iterator[Term]:
    for match in _RANKS.finditer(text):
        series, low = _rank(*match.group(1, 2, 3))
        if match[4] or match[6]:
            other, high = _rank(*match.group(4, 5, 6))
            if other != series or high <= low:
                continue
            band = Interval(low, high)
        else:
            band = Interval(high=low) if match[7] in ("below", "lower") else Interval(low)
        yield Term(match[0], match.start(), match.end(), series, band, VALUE_WEIGHT)


def _romans(text: str) -> Iterator[Term]:
    for match in _ROMAN.finditer(text):
        number = Number(Decimal(_NUMERALS.index(match[1].upper()) + 1))
        yield Term(match[1], *match.span(1), value=number, weight=VALUE_WEIGHT)


def _rank(series: str | None, digits: str, letter: str) -> tuple[str, Decimal]:
    return (series, Decimal(digits)) if series else (LETTERS, Decimal(ord(letter)))


def _anchor(text: str, terms: Sequence[Term], index: int) -> str:
    term = terms[index]
    if isinstance(term.value, Number | Interval) and term.value.unit:
        return stem(term.value.unit)
    if isinstance(term.value, Number) and term.value.ordinal:
        return terms[index + 1].key if index + 1 < len(terms) else ""
    if index and not text[terms[index - 1].end : term.start].strip(" #-.+"):
        before = terms[index - 1]
        # In "steps 3 and 4", the second number counts the same thing as the first.
        if before.key in ("and", "or", "to", "vs", "than") and index > 1:
            return terms[index - 2].anchor
        return before.key if before.weight or before.key == "it" else ""
    return ""


def join_date_range(text: str, terms: list[Term]) -> list[Term]:
    """Makes one term of "April to June"."""
    dates = [term for term in terms if isinstance(term.value, DateSpan)]
    if len(dates) != 2:
        return terms
    first, last = dates
    link = text[first.end : last.start]
    between = link.strip() == "and" and text[: first.start].rstrip().lower().endswith("between")
    if not (_THROUGH.fullmatch(link) or between) or not isinstance(last.value, DateSpan):
        return terms
    joined = replace(first, text=text[first.start : last.end], end=last.end, until=last.value)
    return [joined if term is first else term for term in terms if not first.start < term.start < last.end]


def short_forms(terms: Sequence[Term]) -> dict[str, tuple[int, ...]]:
    """One-word spellings of runs of words, with the terms that each stands for: "payday", "CEO"."""
    forms: dict[str, tuple[int, ...]] = {}
    words = [index for index, term in enumerate(terms) if term.weight and term.value is None]
    for place, index in enumerate(words):
        if index + 1 in words:
            forms[stem(fold(terms[index].text + terms[index + 1].text))] = (index, index + 1)
        for length in ACRONYM_LENGTHS:
            if len(run := words[place : place + length]) == length:
                forms.setdefault("".join(terms[at].text[0] for at in run).lower(), tuple(run))
    if len(words) == 2:
        forms.setdefault("".join(terms[at].text[0] for at in words).lower(), tuple(words))
    return forms
