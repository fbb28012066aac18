"""A calendar: one site's holidays, from one document."""

from __future__ import annotations

import calendar
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from rag.library.view import Content
from rag.text.values import DateSpan

MONTHS_A_YEAR = 12
# A year with less than this share of the fullest year's holidays is only touched on, as by "1 January" of the next.
COVERED_SHARE = 0.34


@dataclass(frozen=True)
class Period:
    """Both ends are included."""

    first: date
    last: date

    def days(self) -> Iterator[date]:
        return (self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1))

    def months(self) -> set[tuple[int, int]]:
        return {(day.year, day.month) for day in self.days()}

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last


@dataclass(frozen=True)
class Rule:
    """A date such as "the last Monday in May"."""

    month: int
    weekday: int
    nth: int
    """From 1, or -1 for the last."""
    days_later: int = 0

    def in_year(self, year: int) -> date:
        weeks = calendar.Calendar().monthdayscalendar(year, self.month)
        days = [week[self.weekday] for week in weeks if week[self.weekday]]
        return date(year, self.month, days[self.nth - 1 if self.nth > 0 else -1]) + timedelta(self.days_later)


@dataclass(frozen=True)
class Holiday:
    name: str
    when: str
    """As the document spells it."""
    spans: tuple[tuple[DateSpan, DateSpan], ...]
    """The first and last day of each stretch. With no rule either, the date is not given."""
    rule: Rule | None
    optional: bool
    block: int
    page: int | None
    year: int | None = None

    @property
    def dated(self) -> bool:
        return bool(self.spans or self.rule)

    def days(self, period: Period) -> list[date]:
        """Its days within the period. A holiday with no year comes round in every one."""
        years = [self.year] if self.year else range(period.first.year - 1, period.last.year + 1)
        return [day for year in years for day in self.days_from(year) if day in period]

    def days_from(self, year: int) -> Iterator[date]:
        if self.rule:
            yield self.rule.in_year(year)
        for first, last in self.spans:
            start = first.in_year(year).first
            end = last.in_year(start.year).first
            yield from Period(start, end if end >= start else last.in_year(start.year + 1).first).days()


@dataclass(frozen=True)
class Calendar:
    content: Content
    site: str
    """Empty where the document has one calendar only."""
    holidays: tuple[Holiday, ...]

    @property
    def name(self) -> str:
        return f"{self.content.version.name} ({self.site})" if self.site else self.content.version.name

    @cached_property
    def months(self) -> frozenset[tuple[int, int]]:
        """The (year, month) pairs that it speaks for; empty where it names no year."""
        days = sorted(day for holiday in self.holidays if holiday.year for day in holiday.days_from(holiday.year))
        if not days:
            return frozenset()
        named = {(day.year, day.month) for day in days}
        start, end = (day.year * MONTHS_A_YEAR + day.month - 1 for day in (days[0], days[-1]))
        if days[0].year < days[-1].year and days[0].month > 2 and end - start <= MONTHS_A_YEAR:
            # An academic or fiscal year.
            months = range(start, start + MONTHS_A_YEAR)
            return frozenset(named | {(month // MONTHS_A_YEAR, month % MONTHS_A_YEAR + 1) for month in months})
        counts = Counter(holiday.year for holiday in self.holidays if holiday.year)
        years = [year for year, count in counts.items() if count >= COVERED_SHARE * max(counts.values())]
        return frozenset(named | {(year, month) for year in years for month in range(1, MONTHS_A_YEAR + 1)})

    def covers(self, period: Period) -> bool:
        if self.months:
            return period.months() <= self.months
        # With no year named, the weekdays beside its dates still tell which years it cannot be for.
        days = [first for holiday in self.holidays for first, _ in holiday.spans]
        return all(weekdays_fit(days, year) for year in range(period.first.year, period.last.year + 1))

    def within(self, period: Period) -> list[tuple[Holiday, list[date]]]:
        """The holidays in the period with their days there, in order of date."""
        found = [(holiday, days) for holiday in self.holidays if (days := holiday.days(period))]
        return sorted(found, key=lambda entry: entry[1][0])


def weekdays_fit(days: Iterable[DateSpan], year: int) -> bool:
    """Whether most of the weekdays that stand beside these dates are right in that year."""
    stated = [day for day in days if day.weekday is not None]
    return 2 * sum(day.in_year(year).first.weekday() == day.weekday for day in stated) >= len(stated)
