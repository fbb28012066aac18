"""How dates, holidays and their sources are put in an answer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from rag.answers import Citation
from rag.calendars.holidays import Calendar, Holiday, Period
from rag.text.values import MONTHS, WEEKDAYS

LONGEST_QUOTE = 600


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def joined(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def day_name(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()]} {day.day} {MONTHS[day.month - 1]} {day.year}"


def period_name(period: Period) -> str:
    """With its preposition: "in March 2026", "from Monday 2 March 2026 to …"."""
    first, last = period.first, period.last
    if first == last:
        return f"on {day_name(first)}"
    if first.day != 1 or (last + timedelta(1)).day != 1:
        return f"from {day_name(first)} to {day_name(last)}"
    start, end = (f"{MONTHS[day.month - 1]} {day.year}" for day in (first, last))
    if (first.year, first.month, last.month) == (last.year, 1, len(MONTHS)):
        return f"in {first.year}"
    return f"in {start}" if start == end else f"from {start} to {end}"


def coverage(calendar: Calendar) -> str:
    if not calendar.months:
        return f"{calendar.name} names no year, and its weekdays are those of another"
    first, last = (f"{MONTHS[month - 1]} {year}" for year, month in (min(calendar.months), max(calendar.months)))
    return f"{calendar.name} covers {first} to {last}"


def when(holiday: Holiday, days: Sequence[date]) -> str:
    """As the document spells it, with the date where it only gives a rule."""
    if holiday.rule and days:
        return f"{holiday.when}: {days[0].day} {MONTHS[days[0].month - 1]}"
    return holiday.when or "no date given"


def named(entries: Iterable[tuple[Holiday, list[date]]]) -> str:
    return "; ".join(f"{holiday.name} ({when(holiday, days)})" for holiday, days in entries)


def undated_line(holidays: Iterable[Holiday]) -> list[str]:
    names = list(dict.fromkeys(holiday.name for holiday in holidays if not holiday.dated))
    return [f"The calendar gives no date for {joined(names)}."] if names else []


def citations(calendar: Calendar, holidays: Sequence[Holiday]) -> list[Citation]:
    """One for each table or list that the holidays come from; with no holidays, the calendar's first."""
    version, blocks = calendar.content.version, calendar.content.document.blocks
    cited = []
    for number in dict.fromkeys(holiday.block for holiday in holidays or calendar.holidays[:1]):
        block, own = blocks[number], [holiday for holiday in holidays if holiday.block == number]
        lines = [line for line in block.text.splitlines() if not own or any(h.name in line for h in own)]
        cited.append(
            Citation(
                document=version.name,
                version_id=version.id,
                page=own[0].page if own else block.page,
                section=block.path[-1] if block.path else block.table.caption if block.table else "",
                quote="\n".join(lines or [block.text])[:LONGEST_QUOTE],
                row=own[0].name if len(own) == 1 and block.table else None,
                column=calendar.site or None,
                ocr=block.ocr,
            )
        )
    return cited
