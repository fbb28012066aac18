"""What a question asks of a calendar."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date

from rag.calendars.words import HOLIDAY, MANDATORY, OPTIONAL
from rag.question.periods import Stretch, read_stretches
from rag.text.values import WEEKDAYS, weekday_named

_DAY = rf"(?:{'|'.join(WEEKDAYS)}|{'|'.join(day[:3] for day in WEEKDAYS)}|Tues|Thurs?)"
_OWN_WEEK = re.compile(rf"\b({_DAY}) ?(?:[-–]|to|through|thru) ?({_DAY})\b", re.IGNORECASE)
_ON_WEEKDAY = re.compile(rf"\bon (?:an? |the )?((?:{_DAY}s?(?: or | and |, |/)?(?:an? )?)+)\b", re.IGNORECASE)
_WORKING_DAYS = re.compile(r"\b(?:work(?:ing)?|business|week)[ -]?days\b", re.IGNORECASE)
_COUNT_DAYS = re.compile(r"\b(?:days|how many|how much (?:\w+ )?(?:leave|pto|vacation|holiday|time))\b", re.IGNORECASE)
_ASKS_WHICH = re.compile(r"\b(?:which|what|list|many)\b(?: \w+){0,2} (?:holidays|hols)\b", re.IGNORECASE)
_EXCLUDING = r"\b(?:not?|non|without|excluding|except|ignor\w+|skip\w*)\b[ -](?:\w+ ){0,3}"
_NOT_OPTIONAL = re.compile(_EXCLUDING + OPTIONAL.pattern, re.IGNORECASE)
_NOT_MANDATORY = re.compile(_EXCLUDING + MANDATORY.pattern, re.IGNORECASE)
_ALSO = re.compile(r"\b(?:incl\w*|inc|both|too|as well|plus|also|along with)\b", re.IGNORECASE)
_CLOSED = re.compile(r"\b(?:closed|shut)\b", re.IGNORECASE)
_TO_COME = re.compile(r"\b(?:upcoming|remaining|left|rest of|coming up|to come)\b", re.IGNORECASE)
_NEXT = re.compile(r"\bnext (?:\w+ ){0,2}(?:holiday|day off|closure)\b", re.IGNORECASE)
_WHEN = re.compile(r"\b(?:when|whens|dates?|(?:what|which) days?)\b", re.IGNORECASE)
# Rules about holidays are in the prose, not in the list of them.
_ABOUT_RULES = re.compile(
    r"\b(?:pay|salary|overtime|rate|premium|carr(?:y|ied)|accru\w+|entitle\w*|allowance|happens?|lieu|notice|polic\w+"
    r"|eligib\w+|approv\w+|request|book|sick|how much|how do|who|why|per year|a year)\b"
    r"|\bhow many\b.*\b(?:can|may|allowed|take|pick|choose|avail)\b|\bhow many (?:\w+ )?days\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Workdays:
    stretches: list[Stretch]
    weekend: frozenset[int]
    rest: str
    """The question without its dates: it may say whose calendar is meant."""


@dataclass(frozen=True)
class Holidays:
    stretches: list[Stretch]
    rest: str
    optional: bool | None = None
    """None for both kinds."""
    weekdays: frozenset[int] | None = None
    to_come: bool = False
    next_only: bool = False
    needs_name: bool = False
    """The question is about a calendar only if it names one of its holidays."""


def plan_question(text: str, today: date, weekend: frozenset[int]) -> Workdays | Holidays | None:
    if own_week := _OWN_WEEK.search(text):
        first, last = (weekday_named(day) or 0 for day in own_week.groups())
        weekend = frozenset(range(7)) - {(first + n) % 7 for n in range((last - first) % 7 + 1)}
        text = text.replace(own_week[0], " ")
    stretches, rest = read_stretches(text, today)
    by_day = any(stretch.by_day for stretch in stretches)
    names_holidays = bool(HOLIDAY.search(rest))
    if stretches and not _ASKS_WHICH.search(rest):
        counts_leave = by_day and _COUNT_DAYS.search(rest) and not re.search(r"\b(?:earn|paid|salary|cost)\b", rest)
        if counts_leave or (_WORKING_DAYS.search(rest) and not _ABOUT_RULES.search(_WORKING_DAYS.sub("", rest))):
            return Workdays([stretch for stretch in stretches if stretch.by_day == by_day], weekend, rest)
    if _ABOUT_RULES.search(rest) and not (stretches and _CLOSED.search(rest)):
        return None
    if not names_holidays and not _WHEN.search(rest):
        return None
    return Holidays(
        stretches,
        _ON_WEEKDAY.sub(" ", rest),
        optional=_kind_wanted(rest),
        weekdays=_weekdays_wanted(rest, weekend),
        to_come=bool(_TO_COME.search(rest) or _NEXT.search(rest)),
        next_only=bool(_NEXT.search(rest)),
        needs_name=not names_holidays,
    )


def _kind_wanted(text: str) -> bool | None:
    if _NOT_OPTIONAL.search(text):
        return False
    if _NOT_MANDATORY.search(text):
        return True
    if OPTIONAL.search(text):
        return None if MANDATORY.search(text) or _ALSO.search(text) else True
    return False if MANDATORY.search(text) or _CLOSED.search(text) else None


def _weekdays_wanted(text: str, weekend: frozenset[int]) -> frozenset[int] | None:
    if re.search(r"\bweekdays?\b|\bnot (?:\w+ ){0,3}weekends?\b", text, re.IGNORECASE):
        return frozenset(range(7)) - weekend
    if re.search(r"(?<!long )\bweekends?\b", text, re.IGNORECASE):
        return weekend
    if named := _ON_WEEKDAY.search(text):
        return frozenset(weekday_named(day) or 0 for day in re.findall(_DAY, named[1], re.IGNORECASE))
    return None
