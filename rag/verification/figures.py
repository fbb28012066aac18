"""The figures in a text, each with the unit, period and bound that its words give it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import chain, takewhile

from rag.text.values import (
    Code,
    Contact,
    DateSpan,
    Found,
    Interval,
    Number,
    as_number,
    find_values,
    periods_in,
    unit_named,
)
from rag.text.words import is_stop, word_pairs, words
from rag.verification import wording
from rag.verification.wording import clause_around

CLOCK = "o'clock"
"""The unit of a time of day, whose amount is the minutes since midnight."""

_MARKER = re.compile(r"\s*(?:step )?\d{1,2}[.):]\s", re.IGNORECASE)
_TIME = re.compile(
    r"(?<![\d.,:$£€])([0-2]?\d)(?:[:h]([0-5]\d)(?::00)?(?!\d)|(?:\.([0-5]\d))?(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b)?",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"(?<![\w@#./-])(?:[#@][a-z][\w-]*|(?:[a-zA-Z0-9-]{2,63}\.){1,8}[a-z]{2,12}\b(?:/[^\s<>\"|\])]*[\w/=])?)", re.ASCII
)
_DIGITS = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_COMMA_DECIMAL = re.compile(r"(?<![\d.,])(?:[1-9]\d{0,2}(?:[. ]\d{3}){1,4}(?:,\d+)?|\d+,\d\d?|0,\d+)(?![.,]?\d)")
_SWAP = str.maketrans(". ,", ",,.")
_CURRENCIES = word_pairs("dollars:$, cent:$, cents:$, euros:€, pounds:£, pence:£, rupees:₹")


@dataclass(frozen=True)
class Figure:
    value: Number | DateSpan | Code | Contact
    text: str
    start: int = 0
    end: int = 0
    period: str = ""
    band: Interval | None = None
    foreign: bool = False

    @cached_property
    def unit(self) -> str:
        """Its currency or other unit."""
        return self.value.currency or self.value.unit if isinstance(self.value, Number) else ""

    @property
    def bound(self) -> str:
        if not self.band or None not in (self.band.low, self.band.high):
            return ""
        if self.band.high is None:
            return "over" if self.band.low_open else "at least"
        return "under" if self.band.high_open else "at most"

    @cached_property
    def number(self) -> Number | None:
        return as_number(self.value)

    @cached_property
    def family(self) -> str:
        """The same for figures that could be taken for each other."""
        if isinstance(self.value, Number):
            return "money" if self.value.currency else self.value.unit.split(" ")[-1]
        if isinstance(self.value, DateSpan):
            return "date" if self.value.month else "year's number"
        kind = self.value.kind if isinstance(self.value, Contact) else "code"
        return "channel" if self.text[0] in "#@" else kind

    @property
    def is_loose(self) -> bool:
        """Whether it may be a turn of phrase: "one of", "the first day", "two things"."""
        if not isinstance(self.value, Number) or any(character.isdigit() for character in self.text):
            return self.text == "may"
        if self.family or self.period:
            return self.text.lower() == "first day"
        return self.value.ordinal or self.value.total <= 12


@lru_cache(maxsize=8192)
def read_figures(text: str, foreign: bool = False, day_first: bool | None = None) -> tuple[Figure, ...]:
    """Every digit in the text, but a list's own numbering, is in one of them."""
    marker = _MARKER.match(text)
    taken = bytearray(b"\1" * marker.end() if marker else b"").ljust(len(text), b"\0")
    # The marks are swapped in place, so that every span holds for the text as it was written.
    plain = _COMMA_DECIMAL.sub(lambda found: found[0].translate(_SWAP), text) if foreign else text
    values = find_values(plain, day_first=day_first, intervals=False)
    contacts = [found for found in find_values(text, intervals=False) if isinstance(found.value, Contact)]
    addresses = (Found(Contact("link", each[0].lower()), *each.span(), "") for each in _ADDRESS.finditer(text))
    strays = (Found(Number(Decimal(x[0].replace(",", ""))), *x.span(), "") for x in _DIGITS.finditer(plain))
    bands = find_values(plain) if values else []
    figures = []
    for found in chain(contacts, addresses, _times(text), values, strays):
        if isinstance(found.value, Number | DateSpan | Code | Contact) and not any(taken[found.start : found.end]):
            # In "thirty (30) days" the digits are left to be a figure of their own.
            written = text[found.start : found.end]
            written = written.partition(" (")[0] if isinstance(found.value, Number) else written
            figure = Figure(found.value, written, found.start, found.start + len(written), foreign=foreign)
            is_amount = isinstance(found.value, Number) or text.startswith((" a ", " an ", " per "), found.end)
            figure = _described(figure, text, bands) if figure.number and is_amount else figure  # "2000 a month"
            figure = _foreign_date(figure, text) if foreign else figure
            taken[figure.start : figure.end] = b"\1" * (figure.end - figure.start)
            figures.append(figure)
    return tuple(sorted(figures, key=lambda figure: figure.start))


@lru_cache(maxsize=8192)
def currency_named(mark: str) -> str:
    """The currency that a sign, code or word stands for, or ""."""
    amounts = [each.value for each in find_values(f"{mark} 1")] if len(mark) <= len("USD") else []
    return _CURRENCIES.get(mark.lower()) or next((each.currency for each in amounts if isinstance(each, Number)), "")


def _times(text: str) -> Iterator[Found]:
    for found in _TIME.finditer(text):
        hour = int(found[1]) % 12 + 12 * (found[4].lower() == "p") if found[4] else int(found[1])
        yield Found(Number(Decimal(hour * 60 + int(found[2] or found[3] or 0)), CLOCK), *found.span(), "")


def _described(figure: Figure, text: str, bands: list[Found]) -> Figure:
    number = figure.number
    assert number
    band = next((x.value for x in bands if isinstance(x.value, Interval) and x.start <= figure.start < x.end), None)
    # The unit of "thirty (30) days" stands outside the bracket, and that of "7 paid days" a word further on.
    after = clause_around(text, figure.start, figure.end + text.startswith(")", figure.end))[1]
    following = list(takewhile(lambda x: x.isalpha() and not is_stop(x), words(after)[: 1 if number.ordinal else 3]))
    named = [unit_named(" ".join(following[n : n + 2])) or unit_named(word) for n, word in enumerate(following)]
    named += [wording.FOREIGN_UNITS.get(word, "") for word in words(after)[:1] if figure.foreign]
    unit = number.unit or (band and band.unit) or next(filter(None, named), "")
    period = next(iter(periods_in(" ".join(_DIGITS.split(after, 1)[0].split(" ")[:6]))), "")
    currency = number.currency or (band.currency if band and not number.unit else "")
    number = replace(number, unit="" if currency else unit, currency=currency)
    return replace(figure, value=number, period=period * (period != unit), band=band)


def _foreign_date(figure: Figure, text: str) -> Figure:
    following = [word for word in words(text[figure.end : figure.end + 20]) if word not in ("de", "er")][:1]
    month = wording.FOREIGN_MONTHS.get(following[0]) if following else None
    if month and figure.text.isdigit() and 0 < int(figure.text) <= 31:
        return replace(figure, value=DateSpan(None, int(month), int(figure.text)))
    return figure
