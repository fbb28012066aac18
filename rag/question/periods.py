"""The stretches of time that a question names: "Q1", "2 to 20 March", "two weeks from Monday, then a week off"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from rag.calendars.holidays import Period
from rag.text.values import WEEKDAYS, DateSpan, Found, Number, find_values

LONGEST_STRETCH = timedelta(days=3 * 366)
LENGTH_UNITS = ("day", "calendar day", "week", "month")

_RELATIVE = re.compile(
    rf"\b(?:(today|tomorrow)|(this|next|last) (week|month|quarter|year|{'|'.join(WEEKDAYS)}))\b", re.IGNORECASE
)
_ONE = re.compile(r"\b(?:an?|another) (week|fortnight|month)\b", re.IGNORECASE)
_UP_TO = re.compile(r"(?:[-–—]|\b(?:to|through|thru|till?|until)\b)\s*(?:and including |the |end of )*$", re.I)
_RETURN = re.compile(r"\b(?:back|return(?:ing)?|rejoin(?:ing)?)\b", re.IGNORECASE)
_THEN = re.compile(r"\b(?:then|followed by|after that|plus)\b", re.IGNORECASE)
_AT_WORK = re.compile(r"\b(?:wfh|remote(?:ly)?|from home)\b", re.IGNORECASE)
_AWAY = re.compile(r"\b(?:leave|vacation|pto|off)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Stretch:
    """A start with an end or a length. With no start, it follows the stretch before."""

    start: DateSpan | None
    end: DateSpan | None = None
    length: Number | None = None
    end_excluded: bool = False
    purpose: str = ""

    @property
    def by_day(self) -> bool:
        """It was given in days, not as whole months or years."""
        return self.start is None or bool(self.start.day and (self.end or self.length))


def read_stretches(text: str, today: date) -> tuple[list[Stretch], str]:
    """The stretches in the order given, and the text without them."""
    stretches: list[Stretch] = []
    rest = []
    for clause in _THEN.split(text):
        values = _time_values(clause, today)
        purpose = "working from home" if _AT_WORK.search(clause) else "leave" if _AWAY.search(clause) else ""
        stretches += [replace(stretch, purpose=purpose) for stretch in _clause_stretches(clause, values)]
        for found in reversed(values):
            clause = f"{clause[: found.start]} {clause[found.end :]}"
        rest.append(clause)
    if stretches and stretches[0].start is None:
        return [], text
    # In "the 2025 calendar for March" the year is no stretch of its own.
    years = [s for s in stretches if s.start and not s.end and len(s.start.months) == 12]
    if len(years) == 1 and len(stretches) > 1 and (year := years[0].start and years[0].start.year):
        stretches = [replace(s, start=s.start and s.start.in_year(year)) for s in stretches if s is not years[0]]
    return stretches, " ".join(rest)


def _time_values(text: str, today: date) -> list[Found]:
    values = [
        found
        for found in find_values(text, intervals=False)
        if isinstance(found.value, DateSpan) or (isinstance(found.value, Number) and found.value.unit in LENGTH_UNITS)
    ]
    for match in _ONE.finditer(text):
        weeks = Number(Decimal(2), "week") if match[1].lower() == "fortnight" else Number(Decimal(1), match[1].lower())
        values.append(Found(weeks, *match.span(), match[0]))
    for match in _RELATIVE.finditer(text):
        if not any(found.start < match.end() and match.start() < found.end for found in values):
            values += [Found(value, *match.span(), match[0]) for value in _relative(match, today)]
    return sorted(values, key=lambda found: found.start)


def _relative(match: re.Match[str], today: date) -> list[DateSpan | Number]:
    if match[1]:
        return [DateSpan.of(today + timedelta(match[1].lower() == "tomorrow"))]
    step, unit = ("last", "this", "next").index(match[2].lower()) - 1, match[3].lower()
    monday = today + timedelta(days=-today.weekday(), weeks=step)
    if unit == "year":
        return [DateSpan(today.year + step)]
    if unit == "week":
        return [DateSpan.of(monday), Number(Decimal(1), "week")]
    if unit in ("month", "quarter"):
        day = today + relativedelta(months=step * (1 if unit == "month" else 3))
        return [DateSpan(day.year, day.month) if unit == "month" else DateSpan(day.year, quarter=(day.month + 2) // 3)]
    return [DateSpan.of(monday + timedelta(WEEKDAYS.index(unit.title())))]


def _clause_stretches(clause: str, values: list[Found]) -> Iterator[Stretch]:
    stretches: list[Stretch] = []
    last_end = 0
    for found in values:
        if not isinstance(found.value, DateSpan):
            continue
        link, is_open = clause[last_end : found.start], bool(stretches) and stretches[-1].end is None
        between = "between" in clause[:last_end].lower() and link.strip().lower() in ("and", "&")
        if is_open and (between or _UP_TO.search(link) or _RETURN.search(link)):
            stretches[-1] = replace(stretches[-1], end=found.value, end_excluded=bool(_RETURN.search(link)))
        else:
            stretches.append(Stretch(found.value))
        last_end = found.end
    lengths = [found.value for found in values if isinstance(found.value, Number)]
    for stretch in stretches:
        takes_length = lengths and stretch.end is None and stretch.start and stretch.start.day
        yield replace(stretch, length=lengths.pop(0)) if takes_length else stretch
    if not stretches or any(not stretch.end and stretch.start and stretch.start.day for stretch in stretches):
        yield from (Stretch(None, length=length) for length in lengths)


def stated_year(stretches: list[Stretch]) -> int | None:
    """The year in which the first stretch starts, where the question gives any year."""
    spans = [span for stretch in stretches for span in (stretch.start, stretch.end) if span]
    return next((span.year - (spans[0].months[0] > span.months[0]) for span in spans if span.year), None)


def resolve(stretches: list[Stretch], year: int) -> list[Period]:
    """Each stretch as dates, the first of them starting in `year`. Raises ValueError for one that cannot be."""
    periods: list[Period] = []
    for stretch in stretches:
        if stretch.start is None:
            first = last = periods[-1].last + timedelta(1)
        else:
            start = _not_before(stretch.start, periods[-1].first if periods and stretch.by_day else date(year, 1, 1))
            first, last = start.first, start.last
        if stretch.end:
            end = _not_before(stretch.end, first)
            last = end.first - timedelta(1) if stretch.end_excluded else end.last
        elif stretch.length:
            last = _after(first, stretch.length) - timedelta(1)
        if not timedelta(0) <= last - first <= LONGEST_STRETCH:
            raise ValueError("its end is before its start, or more than three years after")
        periods.append(Period(first, last))
    return periods


def _not_before(span: DateSpan, day: date) -> DateSpan:
    same_year = span.in_year(day.year)
    return same_year if same_year.last >= day else span.in_year(day.year + 1)


def _after(first: date, length: Number) -> date:
    amount = min(length.amount, Decimal(LONGEST_STRETCH.days + 2))
    if length.unit == "month":
        later: date = first + relativedelta(months=int(amount), days=round(amount % 1 * 30))
        return later
    return first + timedelta(round(amount * (7 if length.unit == "week" else 1)))
