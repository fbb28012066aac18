"""Working days in a stretch, with the steps."""

from datetime import date
from typing import NamedTuple

from rag.calendars.calendar import Calendar, Dated, long_date, names, quoted
from rag.calendars.dates import days_from
from rag.calendars.words import CONDITION, says, stem_set
from rag.question.periods import DAY
from rag.text.phrases import counted
from rag.text.values import WEEKDAYS

_LATER, _SATURDAY = stem_set("monday following next"), stem_set("saturday weekend")
_FOR_SOME = CONDITION | stem_set("school student")


class Count(NamedTuple):
    days: int
    text: str
    working: list[str]
    off: list[Dated]
    doubts: list[str]
    """What the document says of these days that the count could not apply."""


def count_workdays(calendar: Calendar, first: date, last: date, weekend: frozenset[int]) -> Count:
    days = days_from(first, last)
    workdays = {day for day in days if day.weekday() not in weekend}
    near = [each for each in calendar.between(first - 4 * DAY, last + 2 * DAY) if each.days]
    rules = [each for each in calendar.remarks if "fall" in each.text and not says(each.text, frozenset(["not"]))]
    rule = " ".join(each.text for each in rules)
    steps = {5: -1 if "Friday" in rule else 2 * says(rule, _LATER) * says(rule, _SATURDAY), 6: int(says(rule, _LATER))}
    lost = [each for each in near if not (each.holiday.optional or each.days[1:]) and each.days[0].weekday() in weekend]
    moved = [Dated(each, [day + steps.get(day.weekday(), 0) * DAY]) for each, [day] in lost]
    closed = [each for each in near if not each.holiday.optional and each not in lost] + moved
    off = [Dated(each, inside) for each, on in closed if (inside := sorted(workdays.intersection(on)))]
    left = workdays.difference(*(each.days for each in off))
    taken = f"{counted(len(days) - len(workdays), 'weekend day')} − {counted(len(workdays - left), 'holiday')}"
    working = [f"{counted(len(days), 'calendar day')} − {taken} = {len(left)}"]
    working.append(f"Weekend: {' and '.join(WEEKDAYS[day] for day in sorted(weekend)) or 'none'}.")
    if optional := [each for each in near if each.holiday.optional and left.intersection(each.days)]:
        working.append(f"Optional, so counted as working days: {names(optional)}.")
    doubts = [each.evidence for each, _ in off if says(f"{each.name} {each.written} {each.condition}", _FOR_SOME)]
    doubts += [each.evidence for each, named in calendar.remarked(first, last) if left.intersection(named)]
    doubts += [it.evidence for it, dates in calendar.between(first, last) if it.when and not (dates or it.optional)]
    if lost:
        working += [f"On a weekend: {names(lost)}.", *quoted(rules)]
    # Where a holiday is moved onto another, the document seldom says which gives way.
    doubts += rules * (bool(lost) and sum(len(each.days) for each in off) > len(workdays - left))
    text = f"{counted(len(left), 'working day')} from {long_date(first)} to {long_date(last)}, both included."
    text += f" Holidays not counted: {names(off)}." if off else ""
    return Count(len(left), text, working, off, [f"Not applied: “{each.text}”" for each in doubts])
