"""The kinds of value. Two values that mean the same compare equal, however they were spelled."""

from __future__ import annotations

import calendar
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Literal

LEAP_YEAR = 2000
"""Stands in for a missing year, so that 29 February exists."""


@dataclass(frozen=True, slots=True)
class Number:
    amount: Decimal
    """As written: 1.2 for "$1.2 million"."""
    unit: str = ""
    """"%", or a singular noun such as "day", "working day" or "km"."""
    currency: str = ""
    """A symbol or an ISO code."""
    scale: int = 1
    ordinal: bool = False

    @property
    def total(self) -> Decimal:
        return self.amount if self.scale == 1 else self.amount * self.scale


@dataclass(frozen=True, slots=True)
class DateSpan:
    """A day, a month, a quarter or a year. The year may be missing."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    quarter: int | None = None
    weekday: int | None = field(default=None, compare=False)
    """As stated beside the date, which may be wrong. Monday is 0."""

    @classmethod
    def of(cls, day: date) -> DateSpan:
        return cls(day.year, day.month, day.day)

    @property
    def months(self) -> range:
        if self.month:
            return range(self.month, self.month + 1)
        return range(self.quarter * 3 - 2, self.quarter * 3 + 1) if self.quarter else range(1, 13)

    @property
    def first(self) -> date:
        """In the year 2000 where the year is missing: call `in_year` before."""
        return self._day(self.months[0], self.day or 1)

    @property
    def last(self) -> date:
        return self._day(self.months[-1], self.day or 31)

    def in_year(self, year: int) -> DateSpan:
        """With a missing year filled in."""
        return self if self.year else replace(self, year=year)

    def overlaps(self, other: DateSpan) -> bool:
        """A missing year matches any."""
        year = self.year or other.year or LEAP_YEAR
        one, two = self.in_year(year), other.in_year(year)
        return one.first <= two.last and two.first <= one.last

    def _day(self, month: int, day: int) -> date:
        year = self.year or LEAP_YEAR
        return date(year, month, min(day, calendar.monthrange(year, month)[1]))


@dataclass(frozen=True, slots=True)
class Interval:
    """A band such as "over 6" or "3-5 years". An open end does not include its bound."""

    low: Decimal | None = None
    high: Decimal | None = None
    low_open: bool = False
    high_open: bool = False
    unit: str = ""
    currency: str = ""

    def contains(self, amount: Decimal) -> bool:
        above = self.low is None or amount > self.low or (amount == self.low and not self.low_open)
        below = self.high is None or amount < self.high or (amount == self.high and not self.high_open)
        return above and below


@dataclass(frozen=True, slots=True)
class Code:
    key: str
    """Upper case, with no separators or leading zeros: "AB3" for "ab-03"."""


@dataclass(frozen=True, slots=True)
class Contact:
    kind: Literal["phone", "email", "link"]
    key: str
    """A phone's digits, without its extension; an address in lower case, a link without its scheme."""
    is_fax: bool = field(default=False, compare=False)

    @property
    def way(self) -> str:
        return "fax" if self.is_fax else self.kind


@dataclass(frozen=True, slots=True)
class Text:
    text: str


@dataclass(frozen=True, slots=True)
class Blank:
    """An empty cell, a dash or "n/a"."""


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A spreadsheet's error, or a figure that was garbled."""

    text: str


Value = Number | DateSpan | Interval | Code | Contact | Text | Blank | Unreadable


@dataclass(frozen=True, slots=True)
class Found:
    """A value in running text: `text` is `source[start:end]`."""

    value: Value
    start: int
    end: int
    text: str
