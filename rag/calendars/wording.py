"""How days and holidays are written in a reply."""

from collections.abc import Iterable
from datetime import date

from rag.calendars.calendar import Calendar, Dated
from rag.evidence import Evidence
from rag.question.periods import DAY
from rag.text.phrases import counted, spelled
from rag.text.values import DateSpan, parse_value


def long_date(day: date) -> str:
    return f"{day:%A} {spelled(day)}"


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
        text += f" ({counted(len(days), 'day')}{'' if str(days[0].year) in text else f', {days[0].year}'})"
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
