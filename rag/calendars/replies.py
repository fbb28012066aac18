"""One calendar's answer to a request. None means that it cannot be sure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Any

from rag.answers import Answer
from rag.calendars.calendar import Calendar, Dated, Holiday, left_out, line, long_date, names, period, quoted, uncovered
from rag.calendars.request import Request
from rag.calendars.words import says, stem_set
from rag.calendars.workdays import count_workdays
from rag.evidence import Evidence
from rag.question.periods import DAY, Stretch
from rag.text.phrases import counted, shortened
from rag.text.values import DateSpan

MOST_LINES, MOST_CITED, LONGEST_QUOTE = 12, 3, 300
YEAR = 365 * DAY
LONGEST_STRETCH = 5 * YEAR
Ranges = list[tuple[date, date]]
_AHEAD = stem_set("left remaining upcoming coming next")
_WORKED = "open work working workday"


def reply(request: Request, calendar: Calendar, named: list[Holiday]) -> Answer | None:
    ranges = [_placed(request, calendar, each) for each in request.periods.stretches]
    if any(last - first > LONGEST_STRETCH for first, last in ranges):
        return None
    if named and (answer := _dates_of(request, replace(calendar, holidays=tuple(named)), calendar, ranges)):
        return answer
    if gap := next((each for each in ranges if not calendar.covers(*each)), None):
        return _missing(calendar, *gap)
    if request.counts_workdays or named:
        return None if named else _workdays(request, calendar, ranges)
    if len(ranges) == 1 and ranges[0][0] == ranges[0][1]:
        return _one_day(request, calendar, ranges[0][0])
    by_order = request.has("next last previous recent first upcoming") and not request.has("holidays")
    # In British English "holiday" is one's own leave, and everywhere "days off" may be.
    plural = request.has("holidays hols closures closed shut stat") or (request.optional and not request.has("holiday"))
    singular = request.has("holiday closure") or (request.has("day days") and request.has("off"))
    if request.has(_WORKED) or not (plural or (singular and (ranges or by_order or request.has("list calendar")))):
        return None
    if by_order and not request.yes_or_no and (request.has("holiday") or not request.has("days")):
        return _nearest(request, calendar, ranges)
    is_allowance = request.has("many") and (request.has("get have") if request.optional else not plural)
    unclear = request.has("last previous recent first till until") or (request.yes_or_no and not ranges)
    return None if is_allowance or unclear else _listing(request, calendar, ranges)


def whole_list(calendar: Calendar, rows: Sequence[Evidence]) -> list[Evidence]:
    """The tables that the rows are in: for a long list, or an answer that rests on what the list lacks."""
    tables = {each.block_number: each for each in rows or [calendar.holidays[0].evidence]}
    return [Evidence(each.content, n, shortened(each.block.text, LONGEST_QUOTE)) for n, each in tables.items()]


def _answered(text: str, calendar: Calendar, rows: Sequence[Dated], yes: bool | None = None, **rest: Any) -> Answer:
    basis = list(dict.fromkeys(each.holiday.evidence for each in rows))
    cited = basis if 0 < len(basis) <= MOST_CITED else whole_list(calendar, basis)
    if yes is not None:
        text, rest["verdict"] = (f"Yes. {text}", "yes") if yes else (f"No. {text}", "no")
    return Answer(status="answered", text=text, citations=[each.citation() for each in cited], **rest)


def _until(request: Request, dated: Dated) -> str:
    ahead = (dated.days[0] - request.today).days if dated.days and request.has("till until") else -1
    return f", {counted(ahead, 'day')} from today" * (ahead >= 0)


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
    is_ahead = best.first <= request.today <= best.last and says(request.text, _AHEAD)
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
    other_days = (
        limits.days - {"weekend", "weekday"}
        or request.optional
        or any(f"{it} weekend" in request.text for it in ("including", "work"))
    )
    if vague or overlap or other_days or all(each.optional for each in calendar.holidays):
        return None
    counts = [count_workdays(calendar, *each, request.weekend) for each in ranges]
    if any(count.doubts for count in counts):
        return None
    lines, values = [count.text for count in counts], [counted(count.days, "working day") for count in counts]
    if counts[1:]:
        lines = [
            f"{it.purpose.capitalize()}: {text}".lstrip(": ") for it, text in zip(limits.stretches, lines, strict=True)
        ]
        lines.append(f"{counted(sum(count.days for count in counts), 'working day')} in all.")
    rows, working = (
        [each for it in counts for each in it.off],
        list(dict.fromkeys(s for it in counts for s in it.working)),
    )
    notes = left_out(each for each in calendar.between(ranges[0][0], ranges[-1][1]) if not each.holiday.optional)
    return _answered("\n".join(lines), calendar, rows, values=values, working=working, notes=notes)


def _dates_of(request: Request, own: Calendar, calendar: Calendar, ranges: Ranges) -> Answer | None:
    today, (year, notes) = request.today, (ranges[0], []) if ranges else _this_year(request, calendar)
    found = [each for stretch in ranges or [year] for each in own.between(*stretch)]
    if not (ranges or notes or request.has("was did")) and all(days and days[-1] < today for _, days in found):
        found = [each for each in own.between(today, today + YEAR) if each.days] or found
    if not 0 < len(found) <= MOST_LINES or not found[0].holiday.written or request.has("first last previous"):
        return None
    yes, plain = None, all(word in found[0].holiday.name.lower() for word in request.periods.days)
    if request.yes_or_no and plain and not any(each.optional or each.condition for each, _ in found):
        yes = False if request.has(_WORKED) or request.optional else request.has("off holiday closed shut") or None
    text = "\n".join(line(each).replace(": ", ": " if yes is None else " is a holiday: ", 1) for each in found)
    values = [each.holiday.written for each in found if each.holiday.written]
    return _answered(text + _until(request, found[0]), calendar, found, yes, values=values, notes=notes)


def _one_day(request: Request, calendar: Calendar, day: date) -> Answer | None:
    count, found = count_workdays(calendar, day, day, request.weekend), calendar.between(day, day)
    is_asked = request.has(f"holiday holidays closed shut off {_WORKED}") and not request.has("many next till until")
    if count.doubts or not is_asked or not (request.yes_or_no or request.has("what which")):
        return None
    listed = [each for each in found if each.days] or count.off
    what = "; ".join(each.name + " (optional)" * each.optional for each, _ in listed)
    text = f"a holiday: {what}" if listed else "not a holiday" if count.days else "a weekend day, and not a holiday"
    # A holiday that falls on a weekend is often listed under the day on which it is kept.
    around = [] if listed or count.days else calendar.between(day - 2 * DAY, day + 2 * DAY)
    if near := [each for each in around if each.days]:
        text += f" on the list, which has {names(near)}"
    yes = bool(count.days) if request.has(_WORKED) else bool(listed) if request.has("holiday") else not count.days
    is_plain = request.yes_or_no and not request.optional and not any(each.optional for each, _ in listed)
    fields = {"values": [each.name for each, _ in listed], "notes": left_out(found), "working": count.working[2:]}
    return _answered(f"{long_date(day)} is {text}.", calendar, listed, yes if is_plain else None, **fields)


def _wanted(request: Request, found: list[Dated], optional: bool | None) -> list[Dated]:
    """Those of the kind that is asked for, on the weekdays that are."""
    on = request.weekdays or range(7)
    return [
        it for it in found if optional in (None, it.holiday.optional) and any(day.weekday() in on for day in it.days)
    ]


def _nearest(request: Request, calendar: Calendar, ranges: Ranges) -> Answer | None:
    today, back = request.today, request.has("last previous recent")
    around = (today - YEAR, today - DAY) if back else (today + DAY, today + YEAR)
    first, last = ranges[0] if ranges else _this_year(request, calendar)[0] if request.has("first year") else around
    found = calendar.between(first, last)
    dated = _wanted(request, found, bool(request.optional))
    if ranges[1:] or not dated or not calendar.covers(*[last if back else first] * 2):
        return _missing(calendar, first, last)
    nearest = dated[-1 if back else 0]
    order = "first" if request.has("first") else "next" if not back else "most recent" if last < today else "last"
    text = f"The {order} holiday is {line(nearest)}{_until(request, nearest)}"
    return _answered(text, calendar, [nearest], values=[nearest.holiday.name], notes=left_out(found))


def _listing(request: Request, calendar: Calendar, asked: Ranges) -> Answer:
    year, notes = (asked[0], []) if asked else _this_year(request, calendar)
    ranges, on = asked or [year], " or ".join(f"{word.title()}s" for word in sorted(request.periods.days))
    found = list({line(each): each for stretch in ranges for each in calendar.between(*stretch)}.values())
    listed = _wanted(request, found, request.optional)
    # One that is dated only by its month is in a list of whole months.
    is_by_month = not (on or any(each.by_day for each in request.periods.stretches))
    found = [each for each in found if request.optional in (None, each.holiday.optional)]
    listed += [each for each in found if is_by_month and each.holiday.when and not each.days]
    notes += left_out(each for each in found if each not in listed)
    notes += quoted(each.evidence for span in ranges for each, _ in calendar.remarked(*span)[:MOST_CITED])
    noun = {True: "optional holiday", False: "mandatory holiday", None: "holiday"}[request.optional]
    noun = noun if any(each.optional for each in calendar.holidays) else "holiday"
    total, optional = counted(len(listed), noun) if listed else f"No {noun}s", sum(each.optional for each, _ in listed)
    head = total + f" on {on}" * bool(on)
    head += " and".join(f" {'from' if ' to ' in period(*each) else 'in'} {period(*each)}" for each in ranges)
    head += f", {len(listed) - optional} mandatory and {optional} optional" * (0 < optional < len(listed))
    lines = [line(each) for each in listed]
    table = [["Holiday", "Date"], *(list(each.partition(": ")[::2]) for each in lines)] if lines[MOST_LINES:] else None
    text = "\n".join([head + (":" if lines else "."), *(f"• {each}" for each in lines if not table)])
    yes = bool(listed) if request.yes_or_no else None
    return _answered(text, calendar, listed, yes, table=table, values=[total], notes=notes)
