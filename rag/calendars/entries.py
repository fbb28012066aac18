"""Named, dated entries, and how they are read from a list or a sentence."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from rag.calendars.holidays import Rule
from rag.calendars.words import says_optional, telling_words
from rag.text.values import (
    MONTHS,
    WEEKDAYS,
    DateSpan,
    Found,
    find_values,
    infer_day_first,
    weekday_named,
)

DATED_SHARE = 0.4
LONGEST_NAME = 100

_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "last": -1}
_ANY_NTH, _ANY_DAY = "|".join(_NTH), "|".join(WEEKDAYS)
_RULE = re.compile(
    rf"(?:(?P<after>day|{_ANY_DAY}) (?:after|following) (?:the )?)?"
    rf"(?:(?P<nth>{_ANY_NTH}) (?P<day>{_ANY_DAY})|(?P<day_of>{_ANY_DAY}) of (?:the )?(?P<week>{_ANY_NTH}) week)"
    rf" (?:of|in) (?P<month>{'|'.join(month[:3] for month in MONTHS)})[a-z]*",
    re.IGNORECASE,
)
_UP_TO = re.compile(r"\s*(?:[-–—]|to|through|thru|till|until)\s*", re.IGNORECASE)
OBSERVED = re.compile(r"observ|substitut|in lieu", re.IGNORECASE)
_NAME_RUNS_ON = re.compile(r"[^\W\d](?<!\bon)(?<!\bfrom)(?<!\bis)(?<!\bDay) $")
_MOVED_TO = re.compile(r"\W*(?:observ|substitut|in lieu).*", re.IGNORECASE)
_AROUND_A_NAME = re.compile(r"^[\s\-–—:,;|.)]+|(?:[\s\-–—:,;|.(]|\b(?:on|from|the|observed)\b)+$")
_NAME_AND_ASIDE = re.compile(r"([A-Z][\w'’.-]*(?: (?:[A-Z][\w'’.-]*|of|the|after))*) \(([^()]+)\)")
_BETWEEN_ITEMS = re.compile(r"(?:[,;] (?:and )?|(?<=\)) and )(?![^()]*\))")
_SENTENCE_END = re.compile(r"\.(?: |$)")
_BARE_DAYS = re.compile(
    r"^[-*•– ]*(\d\d?(?:st|nd|rd|th)?(?: ?[-–] ?\d\d?(?:st|nd|rd|th)?)?)(?: \([^()]*\))? ?[:–—-] ", re.MULTILINE
)
_MARKER = re.compile(r"^\s*(?:[-*•–]|\d{1,2}[.)](?=\s))\s*")


@dataclass(frozen=True)
class Entry:
    name: str
    when: str
    spans: tuple[tuple[DateSpan, DateSpan], ...] = ()
    rule: Rule | None = None
    optional: bool | None = None
    sites: tuple[str, ...] = ()
    """Empty where it holds for all."""
    year: int | None = None
    row: int | None = None

    @property
    def dated(self) -> bool:
        return bool(self.spans or self.rule)


def years_in(text: str) -> list[int]:
    """ "2025-26" gives both years."""
    years = []
    for year, short in re.findall(r"(?<!\d)((?:19|20)\d\d)(?!\d)(?:[-–/](\d\d)(?![\d/-]))?", text):
        years += [int(year), int(year) + 1] if short and int(short) == (int(year) + 1) % 100 else [int(year)]
    return sorted(set(years))


def days_in(text: str, day_first: bool | None) -> list[Found]:
    values = find_values(text, day_first=day_first, intervals=False)
    return [found for found in values if isinstance(found.value, DateSpan) and found.value.day]


def read_when(name: str, text: str, day_first: bool | None) -> Entry:
    days = days_in(text, day_first)
    if len(days) == 2 and OBSERVED.search(text[days[0].end :]):
        days = days[1:]
    spans: list[tuple[DateSpan, DateSpan]] = []
    for before, found in zip([None, *days], days, strict=False):
        assert isinstance(found.value, DateSpan)
        if before and _UP_TO.fullmatch(text[before.end : found.start]):
            first, last = spans[-1][0], found.value
            spans[-1] = (first.in_year(last.year - (first.months[0] > last.months[0])) if last.year else first, last)
        else:
            spans.append((found.value, found.value))
    return Entry(name, text, tuple(spans), None if spans else _read_rule(text))


def _read_rule(text: str) -> Rule | None:
    if not (match := _RULE.search(text)):
        return None
    weekday = WEEKDAYS.index((match["day"] or match["day_of"]).title())
    later = 0
    if match["after"]:
        following = weekday_named(match["after"])
        later = 1 if following is None else (following - weekday - 1) % len(WEEKDAYS) + 1
    month = [name[:3] for name in MONTHS].index(match["month"].title()) + 1
    return Rule(month, weekday, _NTH[(match["nth"] or match["week"]).lower()], later)


def list_entries(text: str) -> list[Entry]:
    """Lines such as "Labour Day: 1 May"; none unless many of the lines are so. No line is dropped."""
    lines = [_MARKER.sub("", line) for line in text.splitlines() if line.strip() and not line.rstrip().endswith(":")]
    day_first = infer_day_first(lines)
    entries = [_line_entry(line, day_first) for line in lines]
    typical = sum(entry.dated and len(entry.name) <= LONGEST_NAME for entry in entries)
    return entries if typical >= DATED_SHARE * len(lines) else []


def with_month(text: str, month: str) -> str:
    """A list under a month's heading gives only the days: "- 26-27 (Thu-Fri): closed"."""
    return _BARE_DAYS.sub(lambda days: f"- {days[1]} {month}: ", text)


def sentence_entries(text: str) -> list[Entry]:
    """A run such as "closed on Spring Day (1 May), Harvest Day (2 October) and the day after"."""
    text = " ".join(text.split())
    dated = [match for match in _NAME_AND_ASIDE.finditer(text) if read_when("", match[2], None).dated]
    if len(dated) < 2:
        return []
    end = _SENTENCE_END.search(text, dated[-1].end())
    items = _BETWEEN_ITEMS.split(text[dated[0].start() : end.start() if end else None])
    return [_line_entry(item, infer_day_first([text])) for item in items if item]


def _line_entry(line: str, day_first: bool | None) -> Entry:
    entry = replace(read_when(line, line, day_first), optional=says_optional(line))
    cuts = [(day.start, day.end) for day in days_in(line, day_first)] or [m.span() for m in _RULE.finditer(line)]
    if not cuts:
        name, *rest = re.split(r":| [-–—] | \(", line, maxsplit=1)
        return replace(entry, name=name.strip(), when="".join(rest).strip(" )"))
    start, end = cuts[0][0], cuts[-1][1]
    # In "Good Friday, 3 April" the weekday belongs to the name.
    if _NAME_RUNS_ON.search(line[:start]) and (weekday := re.match(rf"(?:{_ANY_DAY})\W*", line[start:end])):
        start += weekday.end()
    pieces, when = [line[:start], line[end:]], line[start:end]
    between = _MOVED_TO.sub("", line[cuts[0][1] : cuts[-1][0]])
    if telling_words(between):
        pieces.insert(1, between)
        link = ", observed " if OBSERVED.search(when) else ", "
        when = link.join(line[max(first, start) : last] for first, last in cuts)
    name = " ".join(filter(None, (_AROUND_A_NAME.sub("", piece) for piece in pieces)))
    return replace(entry, name=name or "Holiday", when=when + ")" * (when.count("(") - when.count(")")))
