"""Working days in a stretch, with the steps."""

from datetime import date
from typing import NamedTuple

from rag.calendars.calendar import Calendar, Dated
from rag.calendars.dates import days_from, read_when
from rag.calendars.rows import CONDITION
from rag.calendars.wording import long_date, names, quoted
from rag.calendars.words import says, stem_set
from rag.evidence import Evidence
from rag.question.periods import DAY
from rag.text.phrases import counted
from rag.text.values import WEEKDAYS

SATURDAY = 5


class Count(NamedTuple):
    days: int
    text: str
    off: list[Dated]
    working: list[str]
    basis: list[Evidence]
    doubts: list[str]
    """What the document says of these days that the count could not apply."""


def count_workdays(calendar: Calendar, first: date, last: date, weekend: frozenset[int]) -> Count:
    days = days_from(first, last)
    workdays = {day for day in days if day.weekday() not in weekend}
    near = [each for each in calendar.between(first - 4 * DAY, last + 2 * DAY) if each.days]
    closed = [each for each in near if not each.holiday.optional]
    rules = [each for each in calendar.remarks if says(each.text, stem_set("fall")) and says(each.text, _LATER)][:1]
    moves = _moves(rules[0].text, closed, weekend) if rules else []
    off = [Dated(each, inside) for each, on in (*closed, *moves) if (inside := sorted(workdays.intersection(on)))]
    left = workdays.difference(*(each.days for each in off))
    taken = f"{counted(len(days) - len(workdays), 'weekend day')} − {counted(len(workdays - left), 'holiday')}"
    working = [f"{counted(len(days), 'calendar day')} − {taken} = {len(left)}"]
    working.append(f"Weekend: {' and '.join(WEEKDAYS[day] for day in sorted(weekend)) or 'none'}.")
    if optional := [each for each in near if each.holiday.optional and left.intersection(each.days)]:
        working.append(f"Optional, so counted as working days: {names(optional)}.")
    applied = rules if any(workdays.intersection(each.days) for each in moves) else []
    doubts = [each.evidence for each, _ in off if says(f"{each.name} {each.written} {each.condition}", CONDITION)]
    doubts += [each for each in applied if says(each.text, stem_set("except unless"))]
    for remark in calendar.remarks:
        if when := read_when(remark.text):
            years = [when.first.year] if when.first.year else range(first.year - 1, last.year + 1)
            doubts += [remark] * any(left.intersection(when.days(year)) for year in years)
    text = f"{counted(len(left), 'working day')} from {long_date(first)} to {long_date(last)}, both included."
    text += f" Holidays not counted: {names(off)}." if off else ""
    basis = [*(each.holiday.evidence for each in off), *applied]
    return Count(len(left), text, off, working + quoted(applied), basis, [f"Check: “{each.text}”" for each in doubts])


_LATER = stem_set("monday following next")


def _moves(rule: str, closed: list[Dated], weekend: frozenset[int]) -> list[Dated]:
    """The days on which a weekend's holidays are kept instead."""
    moves: list[Dated] = []
    for holiday, (day, *more) in closed:
        listed_again = any(other.name.startswith(holiday.name) and day not in days for other, days in closed)
        if day.weekday() in weekend and not (more or listed_again) and says(rule, stem_set(f"weekend {day:%A}")):
            step = -DAY if day.weekday() == SATURDAY and says(rule, stem_set("friday")) else DAY
            while day.weekday() in weekend or any(day in days for _, days in (*closed, *moves)):
                day += step
            moves.append(Dated(holiday, [day]))
    return moves
