"""Complete lists of holidays, and the date of one."""

from __future__ import annotations

from datetime import date

from rag.answers import Answer
from rag.calendars import wording
from rag.calendars.holidays import Calendar, Holiday, Period
from rag.calendars.plans import Holidays
from rag.calendars.wording import counted, joined
from rag.text.values import WEEKDAYS

LONGEST_IN_A_SENTENCE = 8
KINDS = {False: "mandatory", True: "optional"}

Entries = list[tuple[Holiday, list[date]]]


def answer_list(plan: Holidays, calendar: Calendar, periods: list[Period], today: date) -> Answer:
    if plan.to_come:
        periods = [
            Period(max(period.first, today), period.last) for period in periods if period.last >= today
        ] or periods
    entries = _selected(plan, calendar, periods)
    wanted = [holiday for holiday in calendar.holidays if plan.optional in (None, holiday.optional)]
    if plan.next_only and entries:
        return _next_holiday(calendar, entries)
    undated = wording.undated_line(wanted)
    if not (plan.stretches or plan.weekdays or plan.to_come):
        entries, undated = [*entries, *((holiday, []) for holiday in wanted if not holiday.dated)], []

    scope = joined(wording.period_name(period) for period in periods)
    if plan.weekdays is not None:
        scope = f"on a {' or '.join(WEEKDAYS[day] for day in sorted(plan.weekdays)) or 'weekend'} {scope}"
    scope += f" for {calendar.site}" if calendar.site else ""
    has_kinds = any(holiday.optional for holiday in calendar.holidays)
    noun = f"{KINDS[plan.optional]} holiday" if plan.optional or (has_kinds and plan.optional is False) else "holiday"
    answer = Answer(
        status="answered",
        text=f"No {noun}s {'are dated ' if undated else ''}{scope}.",
        working=undated,
        citations=wording.citations(calendar, [holiday for holiday, _ in entries]),
    )
    if not entries:
        return answer
    text, table = _listed(f"{counted(len(entries), noun)} {scope}", entries, has_kinds and plan.optional is None)
    return answer.model_copy(update={"text": text, "table": table})


def _selected(plan: Holidays, calendar: Calendar, periods: list[Period]) -> Entries:
    found = {holiday: (holiday, days) for period in periods for holiday, days in calendar.within(period)}
    return [
        (holiday, days)
        for holiday, days in found.values()
        if plan.optional in (None, holiday.optional)
        and (plan.weekdays is None or any(day.weekday() in plan.weekdays for day in days))
    ]


def _listed(lead: str, entries: Entries, by_kind: bool) -> tuple[str, list[list[str]] | None]:
    groups = {name: [entry for entry in entries if entry[0].optional == optional] for optional, name in KINDS.items()}
    if len(entries) <= LONGEST_IN_A_SENTENCE:
        if not by_kind:
            return f"{lead}: {wording.named(entries)}.", None
        lines = [f"{name.title()} ({len(own)}): {wording.named(own)}." for name, own in groups.items() if own]
        return "\n".join([f"{lead}.", *lines]), None
    rows = [[h.name, wording.when(h, days), name] for name, own in groups.items() for h, days in own]
    table = [["Holiday", "Date", "Kind"], *rows]
    if not by_kind:
        return f"{lead}:", [row[:2] for row in table]
    return f"{lead}, {joined(f'{len(own)} {name}' for name, own in groups.items() if own)}:", table


def _next_holiday(calendar: Calendar, entries: Entries) -> Answer:
    """The next day off for all, and any optional ones before it."""
    main = next((entry for entry in entries if not entry[0].optional), entries[0])
    earlier = entries[: entries.index(main)]
    holiday, days = main
    text = f"The next {'optional ' * holiday.optional}holiday is {holiday.name}, on {wording.day_name(days[0])}."
    text += f" Optional before then: {wording.named(earlier)}." if earlier else ""
    cited = wording.citations(calendar, [holiday for holiday, _ in (main, *earlier)])
    return Answer(status="answered", text=text, working=wording.undated_line(calendar.holidays), citations=cited)


def answer_dates(calendar: Calendar, holidays: list[Holiday], periods: list[Period]) -> Answer | None:
    """When the named holidays are; None if none of them is in the periods."""
    dated = [(holiday, [day for period in periods for day in holiday.days(period)]) for holiday in holidays]
    entries = [(holiday, days) for holiday, days in dated if days or not holiday.dated]
    if not entries:
        return None
    has_kinds = any(holiday.optional for holiday in calendar.holidays)
    lines = []
    for holiday, days in entries:
        details = [wording.day_name(days[0])] if len(days) == 1 and not holiday.rule else []
        details = [WEEKDAYS[days[0].weekday()]] if details and str(days[0].year) in holiday.when else details
        details = [detail for detail in details if detail not in holiday.when]
        details += [f"{KINDS[holiday.optional]} holiday"] if has_kinds else []
        details += [calendar.site] if calendar.site else []
        aside = f" ({'; '.join(details)})" if details else ""
        lines.append(f"{holiday.name}: {wording.when(holiday, days)}{aside}.")
    return Answer(
        status="answered", text="\n".join(lines), citations=wording.citations(calendar, [h for h, _ in entries])
    )
