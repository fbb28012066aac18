"""A calendar: the holidays of one site, and the time that it covers."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from rag.calendars.dates import When
from rag.evidence import Evidence
from rag.text.values import DateSpan
from rag.text.words import phrase


@dataclass(frozen=True)
class Holiday:
    name: str
    written: str
    """Its date as the document gives it."""
    when: When | None
    evidence: Evidence
    optional: bool = False
    kind: str = ""
    """What its column, its headings and its other cells say of it."""
    condition: str = ""
    """A cell that limits it, such as "Half day" or "Only in Wales"."""
    place: str = ""
    year: int | None = None


class Dated(NamedTuple):
    """A holiday in one year. It has no days where the calendar gives none that can be read."""

    holiday: Holiday
    days: list[date]


@dataclass(frozen=True)
class Calendar:
    label: str
    holidays: tuple[Holiday, ...]
    scope: tuple[str, ...]
    """The titles, headings and captions that say whose it is."""
    mentions: frozenset[str]
    """The stems of names that its document uses throughout, such as its town's."""
    remarks: tuple[Evidence, ...]
    """Sentences beside it that close further days, or move a holiday off a weekend."""

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(phrase(holiday.name).removesuffix(" day") for holiday in self.holidays)

    @cached_property
    def reach(self) -> tuple[date, date] | None:
        """Whole years, unless the holidays show a fiscal year or a term. None for a list that holds every year."""
        days = [day for each in self.holidays if each.when and each.year for day in each.when.days(each.year)]
        if len(days) * 2 <= sum(bool(each.when) for each in self.holidays):
            return None
        first, last = min(days), max(days)
        slack = 4 if first.year == last.year else 1
        start = DateSpan(first.year, first.month if first.month > 1 + slack else 1).first
        end = DateSpan(last.year, last.month if last.month < 12 - slack else 12).last
        # A New Year's Day that is added at the end does not cover its January.
        return first if first.month == 12 else start, last if last.month == 1 else end

    def clip(self, first: date, last: date) -> tuple[date, date]:
        """The part of a stretch that is covered. It ends before it starts where there is none."""
        return (max(first, self.reach[0]), min(last, self.reach[1])) if self.reach else (first, last)

    def covers(self, first: date, last: date) -> bool:
        return self.clip(first, last) == (first, last)

    def between(self, first: date, last: date) -> list[Dated]:
        """The holidays that touch a stretch, in order, and then those without a date that might."""
        found: dict[tuple[object, ...], Dated] = {}
        for holiday in self.holidays:
            for year in [holiday.year] if holiday.year else range(first.year - 1, last.year + 1):
                days = holiday.when.days(year) if holiday.when else []
                vague = DateSpan(year, holiday.when.first.month if holiday.when else None)
                if any(first <= day <= last for day in days) if days else vague.first <= last and first <= vague.last:
                    found.setdefault((holiday.name, *days), Dated(holiday, days))
        return sorted(found.values(), key=lambda each: each.days or [date.max])
