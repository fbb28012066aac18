"""Count the working days of a stretch, and show the working."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, timedelta

from rag.answers import Answer
from rag.calendars import wording
from rag.calendars.holidays import Calendar, Holiday, Period
from rag.calendars.plans import Workdays
from rag.calendars.wording import counted, joined
from rag.text.values import WEEKDAYS

_MOVED = re.compile(r"[^.]*\bfalls? on\b[^.]*\b(?:weekend|saturday|sunday|day of rest)[^.]*\.", re.IGNORECASE)
_WEEKEND_LENGTH = timedelta(days=2)


@dataclass(frozen=True)
class Count:
    period: Period
    weekend_days: int
    days_closed: frozenset[date]
    """Weekdays only, so that no day is taken off twice."""
    holidays: list[tuple[Holiday, list[date]]]

    @property
    def calendar_days(self) -> int:
        return (self.period.last - self.period.first).days + 1

    @property
    def working_days(self) -> int:
        return self.calendar_days - self.weekend_days - len(self.days_closed)


def count_days(calendar: Calendar, period: Period, weekend: frozenset[int]) -> Count:
    """Optional holidays are working days: the office is open."""
    holidays = calendar.within(period)
    closed = {day for holiday, days in holidays if not holiday.optional for day in days if day.weekday() not in weekend}
    return Count(period, sum(day.weekday() in weekend for day in period.days()), frozenset(closed), holidays)


def answer_workdays(plan: Workdays, calendar: Calendar, periods: list[Period]) -> Answer:
    counts = [count_days(calendar, period, plan.weekend) for period in periods]
    holidays = list({holiday: (holiday, days) for count in counts for holiday, days in count.holidays}.values())
    closed = {day for count in counts for day in count.days_closed}
    taken_off = [(holiday, days) for holiday, days in holidays if not holiday.optional and closed.intersection(days)]
    on_weekend = [entry for entry in holidays if not entry[0].optional and entry not in taken_off]
    optional = [entry for entry in holidays if entry[0].optional]

    text = _totals(plan, counts, closed)
    text += f" Holidays not counted: {wording.named(taken_off)}." if taken_off else " No holiday reduces the count."
    working = [_sum(count) for count in counts]
    working.append(f"Weekend: {joined([WEEKDAYS[day] for day in sorted(plan.weekend)] or ['none'])}.")
    if on_weekend:
        working.append(f"On a weekend, so not taken off twice: {wording.named(on_weekend)}.")
    if optional:
        working.append(f"Optional, so counted as working days: {wording.named(optional)}.")
    working += wording.undated_line(holiday for holiday in calendar.holidays if not holiday.optional)
    return Answer(
        status="answered",
        text=text,
        working=working,
        notes=_caveats(calendar, periods, plan.weekend),
        citations=wording.citations(calendar, [holiday for holiday, _ in taken_off]),
    )


def _totals(plan: Workdays, counts: list[Count], closed: set[date]) -> str:
    parts = [f"{counted(count.working_days, 'working day')} {wording.period_name(count.period)}" for count in counts]
    if len(counts) == 1:
        return f"{parts[0]}{', both included' if plan.stretches[0].by_day else ''}."
    days = {day for count in counts for day in count.period.days() if day.weekday() not in plan.weekend} - closed
    parts = [f"{part} ({s.purpose})" if s.purpose else part for part, s in zip(parts, plan.stretches, strict=True)]
    return f"{counted(len(days), 'working day')} in all: {'; '.join(parts)}."


def _sum(count: Count) -> str:
    return (
        f"{counted(count.calendar_days, 'calendar day')} − {counted(count.weekend_days, 'weekend day')} − "
        f"{counted(len(count.days_closed), 'holiday')} = {count.working_days}"
    )


def _caveats(calendar: Calendar, periods: list[Period], weekend: frozenset[int]) -> list[str]:
    """What could make the true count lower."""
    notes = []
    if any(not holiday.dated and not holiday.optional for holiday in calendar.holidays):
        notes.append("Some holidays have no date in the calendar; one that falls in these days would lower the count.")
    around = Period(periods[0].first - _WEEKEND_LENGTH, periods[-1].last + _WEEKEND_LENGTH)
    if any(not h.optional and all(day.weekday() in weekend for day in days) for h, days in calendar.within(around)):
        blocks = calendar.content.document.blocks
        near = " ".join(block.text for block in blocks if block.path == blocks[calendar.holidays[0].block].path)
        if rule := _MOVED.search(near):
            notes.append(f"A holiday falls on a weekend, and I did not move it. The document says: “{rule[0].strip()}”")
    return notes
