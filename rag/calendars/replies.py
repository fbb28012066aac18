"""One calendar's answer to a request. None means that it cannot be sure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Any

from rag.answers import Answer
from rag.calendars.calendar import Calendar, Dated, Holiday, left_out, line, long_date, period, quoted, uncovered
from rag.calendars.request import Request
from rag.calendars.workdays import count_workdays
from rag.evidence import Evidence
from rag.question.periods import DAY, Stretch
from rag.text.phrases import counted, shortened
from rag.text.values import WEEKDAYS, DateSpan

MOST_LINES, MOST_CITED, LONGEST_QUOTE = 12, 3, 300
YEAR = 365 * DAY
LONGEST_STRETCH = 5 * YEAR
Ranges = list[tuple[date, date]]
_WORKED = "open work working workday"


def reply(request: Request, calendar: Calendar, named: list[Holiday]) -> Answer | None:
    ranges = [_placed(request, calendar, each) for each in request.periods.stretches]
    if any(last - first > LONGEST_STRETCH for first, last in ranges):
        return None
    if named:
        return _dates_of(request, replace(calendar, holidays=tuple(named)), calendar, ranges)
    wanted = [each for each in calendar.holidays if request.optional in (None, each.optional)]
    if request.counts_workdays:
        return _workdays(request, calendar, ranges)
    if len(ranges) == 1 and ranges[0][0] == ranges[0][1]:
        return _one_day(request, calendar, ranges[0][0])
    # In British English "holiday" is one's own leave, and everywhere "days off" may be.
    plural = request.has("holidays hols closures closed shut stat") or (request.optional and not request.has("holiday"))
    singular = request.has("holiday closure") or (request.has("day days") and request.has("off"))
    by_order = request.has("next last previous recent first upcoming") and not request.has("holidays")
    is_limited = ranges or by_order or request.has("list calendar dates")
    if not wanted or request.has(_WORKED) or not (plural or (singular and is_limited)):
        return None
    if by_order and not request.yes_or_no and (request.has("holiday") or not request.has("days")):
        return _nearest(request, calendar, wanted, ranges)
    is_brief = bool(ranges) and ranges[0][1] - ranges[0][0] < YEAR / 4 and not request.has("holiday")
    is_allowance = request.has("many") and (request.has("get have") if request.optional else not (plural or is_brief))
    unclear = request.has("last previous recent first till until") or (request.yes_or_no and not ranges)
    return None if is_allowance or unclear else _listing(request, calendar, wanted, ranges)


def whole_list(calendar: Calendar, rows: Sequence[Evidence]) -> list[Evidence]:
    """The tables that the rows are in: for a long list, or an answer that rests on what the list lacks."""
    tables = {each.block_number: each for each in rows or [calendar.holidays[0].evidence]}
    return [Evidence(each.content, n, shortened(each.block.text, LONGEST_QUOTE)) for n, each in tables.items()]


def _answered(text: str, calendar: Calendar, basis: list[Evidence], yes: bool | None = None, **rest: Any) -> Answer:
    cited = list(dict.fromkeys(basis)) if 0 < len(basis) <= MOST_CITED else whole_list(calendar, basis)
    if yes is not None:
        text, rest["verdict"] = (f"Yes. {text}", "yes") if yes else (f"No. {text}", "no")
    return Answer(status="answered", text=text, citations=[each.citation() for each in cited], **rest)


def _told(text: str, request: Request, calendar: Calendar, found: list[Dated], **rest: Any) -> Answer:
    if request.has("till until") and found[0].days and found[0].days[0] >= request.today:
        text += f", {counted((found[0].days[0] - request.today).days, 'day')} from today"
    return _answered(text, calendar, [each.holiday.evidence for each in found], **rest)


def _missing(calendar: Calendar, first: date, last: date) -> Answer | None:
    """`not_found`, unless part of the stretch is covered: the rest may be in another file."""
    start, end = calendar.reach or (first, last)
    return Answer(status="not_found", text=uncovered(calendar, first, last)) if last < start or end < first else None


def _placed(request: Request, calendar: Calendar, stretch: Stretch) -> tuple[date, date]:
    """An open end stops with its year, and a stretch without a year goes to one that the calendar covers."""
    first = DateSpan(stretch.last.year).first if stretch.first == date.min else stretch.first
    closed = replace(stretch, first=first, last=DateSpan(first.year).last if stretch.last == date.max else stretch.last)
    tried = [closed.moved(years) for years in ([0] if stretch.year_stated else [0, request.today.year - first.year, 1])]
    best = next((each for each in tried if calendar.covers(each.first, each.last)), closed)
    is_ahead = best.first <= request.today <= best.last and request.has("left remaining upcoming coming next")
    return request.today if is_ahead else best.first, best.last


def _this_year(request: Request, calendar: Calendar) -> tuple[tuple[date, date], list[str]]:
    """Or the calendar's own, with a note, where it has none that holds today."""
    start, end = calendar.reach or (date.min, date.max)
    year = DateSpan(min(max(request.today, start), end).year)
    if end - start > YEAR + 9 * DAY:  # Several years.
        start, end = max(start, year.first), min(end, year.last)
    note = f"I have no calendar for today, so this is for {period(start, end)}."
    notes = [] if start <= request.today <= end else [note]
    return _placed(request, calendar, Stretch(start, end, (0, 0), by_day=True)), notes


def _workdays(request: Request, calendar: Calendar, ranges: Ranges) -> Answer | None:
    limits = request.periods
    vague = any(each.first in (each.last, date.min) or each.last == date.max for each in limits.stretches)
    overlap = any(one[1] >= two[0] for one, two in pairwise(ranges))
    other_days = limits.weekdays or request.optional or (limits.on_weekend and request.has("including incl work"))
    if vague or overlap or other_days or all(each.optional for each in calendar.holidays):
        return None
    if gap := next((each for each in ranges if not calendar.covers(*each)), None):
        return _missing(calendar, *gap)
    counts = [count_workdays(calendar, *each, request.weekend) for each in ranges]
    if any(count.doubts for count in counts):
        return None
    lines, totals = [count.text for count in counts], [count.days for count in counts]
    if counts[1:]:
        labels = [each.purpose[:1].upper() + each.purpose[1:] for each in limits.stretches]
        lines = [f"{label}: {text}" if label else text for label, text in zip(labels, lines, strict=True)]
        lines.append(f"{counted(sum(totals), 'working day')} in all.")
    basis, values = [each for count in counts for each in count.basis], [counted(n, "working day") for n in totals]
    working = list(dict.fromkeys(step for count in counts for step in count.working))
    notes = left_out(each for each in calendar.between(ranges[0][0], ranges[-1][1]) if not each.holiday.optional)
    return _answered("\n".join(lines), calendar, basis, values=values, working=working, notes=notes)


def _dates_of(request: Request, own: Calendar, calendar: Calendar, ranges: Ranges) -> Answer | None:
    today, notes = request.today, list[str]()
    if not ranges:
        year, notes = _this_year(request, calendar)
        ahead = any(days and days[-1] >= today for _, days in own.between(today, today + YEAR))
        passed = all(days and days[-1] < today for _, days in own.between(*year)) and not request.has("was did")
        ranges = [(today, today + YEAR) if ahead and passed and not notes else year]
    found = [each for stretch in ranges for each in own.between(*stretch)]
    if not found:
        return None if calendar.covers(*ranges[0]) else _missing(calendar, *ranges[0])
    if len(found) > MOST_LINES or not found[0].holiday.written or request.has("first last previous"):
        return None
    yes, name = None, found[0].holiday.name
    plain = not request.periods.on_weekend and all(WEEKDAYS[day] in name for day in request.periods.weekdays)
    if request.yes_or_no and plain and not any(each.optional or each.condition for each, _ in found):
        is_off = request.has("off holiday closed shut mandatory fixed")
        yes = False if request.has(_WORKED) or request.optional else is_off or None
    text = "\n".join(line(each).replace(": ", ": " if yes is None else " is a holiday: ", 1) for each in found)
    values = [each.holiday.written for each in found if each.holiday.written]
    return _told(text, request, calendar, found, yes=yes, values=values, notes=notes)


def _one_day(request: Request, calendar: Calendar, day: date) -> Answer | None:
    if request.has("many next till until") or not request.has(f"holiday holidays closed shut off {_WORKED}"):
        return None
    if not calendar.covers(day, day):
        return _missing(calendar, day, day)
    count, found = count_workdays(calendar, day, day, request.weekend), calendar.between(day, day)
    listed = [each for each in found if each.days]
    if count.doubts or not (request.yes_or_no or request.has("what which")):
        return None
    what = "; ".join(each.name + " (optional)" * each.optional for each, _ in listed)
    text = f"a holiday: {what}" if listed else "not a holiday" if count.days else "a weekend day, and not a holiday"
    yes = bool(count.days) if request.has(_WORKED) else bool(listed) if request.has("holiday") else not count.days
    is_plain = request.yes_or_no and not request.optional and not any(each.optional for each, _ in listed)
    basis, notes = [each.holiday.evidence for each in listed], [] if listed else left_out(found)
    fields = {"values": [each.name for each, _ in listed], "notes": notes, "working": count.working[2:]}
    return _answered(f"{long_date(day)} is {text}.", calendar, basis, yes if is_plain else None, **fields)


def _nearest(request: Request, calendar: Calendar, wanted: list[Holiday], ranges: Ranges) -> Answer | None:
    today, back = request.today, request.has("last previous recent")
    around = (today - YEAR, today - DAY) if back else (today + DAY, today + YEAR)
    first, last = ranges[0] if ranges else _this_year(request, calendar)[0] if request.has("first year") else around
    own = replace(calendar, holidays=tuple(each for each in wanted if each.optional == bool(request.optional)))
    found = own.between(first, last)
    dated = [each for each in found if each.days and request.periods.on_day(each.days[0], request.weekend)]
    if ranges[1:] or not dated or not calendar.covers(*[last if back else first] * 2):
        return None if calendar.covers(first, last) else _missing(calendar, first, last)
    nearest = dated[-1 if back else 0]
    order = "first" if request.has("first") else "next" if not back else "most recent" if last < today else "last"
    text = f"The {order} holiday is {line(nearest)}"
    return _told(text, request, calendar, [nearest], values=[nearest.holiday.name], notes=left_out(found))


def _listing(request: Request, calendar: Calendar, wanted: list[Holiday], asked: Ranges) -> Answer | None:
    limits = request.periods
    if gap := next((each for each in asked if not calendar.covers(*each)), None):
        return _missing(calendar, *gap)
    year, notes = (asked[0], []) if asked else _this_year(request, calendar)
    ranges = asked or [year]
    own = replace(calendar, holidays=tuple(wanted))
    found = list({line(each): each for stretch in ranges for each in own.between(*stretch)}.values())
    on = [f"{WEEKDAYS[day]}s" for day in sorted(limits.weekdays)]
    on += [] if limits.on_weekend is None else ["weekends" if limits.on_weekend else "weekdays"]
    listed = [each for each in found if any(limits.on_day(day, request.weekend) for day in each.days)]
    if not on and not any(each.by_day for each in limits.stretches):  # These are in it, though their days are unknown.
        listed += [each for each in found if not each.days and (each.holiday.when or year[1] - year[0] >= YEAR - DAY)]
    notes += left_out(each for each in found if each not in listed)
    known = {day for each in found for day in each.days}
    unlisted = [each.evidence for span in ranges for each, days in calendar.remarked(*span) if set(days) - known]
    notes += quoted(unlisted[:MOST_CITED])
    noun = {True: "optional holiday", False: "mandatory holiday", None: "holiday"}[request.optional]
    noun = noun if any(each.optional for each in calendar.holidays) else "holiday"
    total, optional = counted(len(listed), noun) if listed else f"No {noun}s", sum(each.optional for each, _ in listed)
    head = total + f" on {' or '.join(on)}" * bool(on)
    head += " and".join(f" {'from' if ' to ' in period(*each) else 'in'} {period(*each)}" for each in ranges)
    head += f", {len(listed) - optional} mandatory and {optional} optional" * (0 < optional < len(listed))
    lines = [line(each) for each in listed]
    table = [["Holiday", "Date"], *(list(each.partition(": ")[::2]) for each in lines)] if lines[MOST_LINES:] else None
    text = "\n".join([head + (":" if lines else "."), *(f"• {each}" for each in lines if not table)])
    yes = bool(listed) if request.yes_or_no else None
    return _told(text, request, calendar, listed, yes=yes, table=table, values=[total], notes=notes)
