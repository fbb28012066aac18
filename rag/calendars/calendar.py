"""A calendar: the holidays of one site, the time that it covers, and how they are written in a reply."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from rag.calendars.dates import When, read_when
from rag.evidence import Evidence
from rag.question.periods import DAY
from rag.text.phrases import counted, spelled
from rag.text.values import DateSpan, parse_value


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


def long_date(day: date) -> str:
    return f"{day:%A} {spelled(day)}"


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
    remarks: tuple[Evidence, ...]
    """Sentences beside it that close further days, or move a holiday off a weekend."""
    names: frozenset[str]
    """The stems of the names in its document's prose, but for those of other sites."""

    @cached_property
    def reach(self) -> tuple[date, date] | None:
        """Whole years, unless the holidays show a fiscal year or a term. None for a list that holds every year."""
        days = [day for each in self.holidays if each.when and each.year for day in each.when.days(each.year)]
        if len(days) * 2 <= sum(bool(each.when) for each in self.holidays):
            return None
        first, last = min(days), max(days)
        slack = 4 if first.year == last.year else 1
        start = DateSpan(first.year, first.month if first.month > 1 + slack else 1).first
        month = max(last.month, start.month - 1) if (last - first).days > 9 * 30 else last.month
        end = DateSpan(last.year, month if month < 12 - slack else 12).last
        # A New Year's Day that is added at the end does not cover its January.
        return first if first.month == 12 else start, last if last.month == 1 else end

    def covers(self, first: date, last: date) -> bool:
        return not self.reach or self.reach[0] <= first <= last <= self.reach[1]

    def remarked(self, first: date, last: date) -> list[Dated]:
        """The remarks that name days in a stretch, and the lines of the list that do but could not be read."""
        unread = (each.evidence for each in self.holidays if not (each.when or each.written))
        dated = [(each, when) for each in (*self.remarks, *unread) if (when := read_when(each.text))]
        notices = tuple(Holiday(each.text, "", when, each, year=when.first.year) for each, when in dated)
        return [each for each in replace(self, holidays=notices).between(first, last) if each.days]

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


def period(first: date, last: date) -> str:
    if (first, last) == (DateSpan(first.year).first, DateSpan(first.year).last):
        return str(first.year)
    by_month = first.day == (last + DAY).day == 1
    return " to ".join(dict.fromkeys(f"{day:%B %Y}" if by_month else spelled(day) for day in (first, last)))


def names(holidays: Iterable[Dated]) -> str:
    return "; ".join(f"{holiday.name}, {period(days[0], days[-1])}" for holiday, days in holidays)


def line(dated: Dated) -> str:
    """The name, and the date as the document spells it, with what that leaves unsaid."""
    (holiday, days), text, value = dated, dated.holiday.written, parse_value(dated.holiday.written)
    if days[1:]:
        text += f" ({counted(len(days), 'day')}, {days[0].year})"
    elif days and isinstance(value, DateSpan) and any(map(str.isalpha, text)):
        text = f"{days[0]:%A} " * (value.weekday is None) + text + f" {days[0].year}" * (not value.year)
    elif days:
        text += f" ({long_date(days[0])})"
    name = holiday.name + " (optional)" * (holiday.optional and "optional" not in holiday.name.lower())
    return ": ".join(filter(None, (name, text))) + f" – {holiday.condition}" * bool(holiday.condition)


def left_out(holidays: Iterable[Dated]) -> list[str]:
    lacking = "; ".join(line(each) for each in holidays if not each.days)
    return [f"Left out, for want of a date that I can use: {lacking}."] if lacking else []


def quoted(remarks: Iterable[Evidence]) -> list[str]:
    return [f"The document says: “{each.text}”" for each in remarks]


def uncovered(calendar: Calendar, first: date, last: date) -> str:
    reach = period(*calendar.reach or (first, last))
    return f"I have no holiday calendar for {period(first, last)}. “{calendar.label}” covers {reach}."
