"""The stretches of time that a question names. What cannot be placed is left out of `spans`, for callers to notice."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from rag.text.values import WEEKDAYS, DateSpan, Found, Number, find_values, unit_named, weekday_named

DAY = timedelta(days=1)
LOOK_BACK = timedelta(days=183)
"""A date without a year that lies further back than this is next year's."""
LONGEST_LENGTH = 400

_DAYS = "|".join(WEEKDAYS)
_RELATIVE = re.compile(
    rf"\b(?:(?P<day>yesterday|today|tomorrow)|(?P<rest>(?:rest|remainder) of (?:the|this))\s(?P<of>week|month|year)"
    rf"|(?P<which>this|next|last(?! \w+ of (?:the|my|our|this)\b)|current|coming)"
    rf"\s(?:(?P<unit>week|month|quarter|year|yr)|(?P<weekday>{_DAYS})"
    r"|(?P<own>school|academic|fiscal|financial|tax|contract) year))\b",
    re.IGNORECASE,
)
_HALF = re.compile(r"\b(?:(first|1st|second|2nd|last)[ -]half(?: of)?(?: the year)?|H([12]))\b", re.IGNORECASE)
_A_LENGTH = re.compile(r"(?<!days )(?<!day )(?<!hours )(?<!times )(?<!ce )\ba(?= (?:week|month)\b)", re.IGNORECASE)
_ON_DAYS = re.compile(
    r"(?P<also>\bincl\w* (?:\w+ ){0,3}|, and also (?:\w+ ){0,5})?"
    r"(?P<no>\b(?:not|except|exclud\w+|without|other than) (?:\w+ ){0,3}?)?"
    rf"\b(?P<day>{_DAYS}|sat|sun|weekend|weekday)s?\b(?P<too>(?: \w+)? (?:too|included|as well))?",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[;?!]|[,.:]\s|\b(?:and|then|plus|followed by)\b", re.IGNORECASE)
_PURPOSE = re.compile(
    r"\b(?:(?:(?:annual|sick|casual|earned|unpaid|parental|[mp]aternity|study) )?leave|vacation|pto|time off"
    r"|work(?:ing)? (?:from home|remotely|abroad)|(?:home|remote) ?work(?:ing)?|wfh|telework|training|travel)\b",
    re.IGNORECASE,
)
_THROUGH = ("-", "–", "—", "to", "through", "thru", "till", "til", "until", "up to")
_END_OF = "end of "
_OTHER_DAYS = {"weekend": "weekday", "weekday": "weekend"}
_STEPS = {"yesterday": -1, "last": -1, "tomorrow": 1, "next": 1, "coming": 1}


@dataclass(frozen=True)
class Stretch:
    first: date
    last: date
    """Both are included. An open end is `date.min` or `date.max`."""
    span: tuple[int, int]
    by_day: bool = False
    """Whether it was named by its days, and not as whole months or years."""
    year_stated: bool = True
    purpose: str = ""
    """What the asker will do in it, in their words: "leave", "work from home"."""

    def moved(self, years: int) -> Stretch:
        first, last = (
            day if day in (date.min, date.max) else day + relativedelta(years=years) for day in (self.first, self.last)
        )
        return replace(self, first=first, last=last if self.by_day else last + relativedelta(day=31))


@dataclass(frozen=True)
class Periods:
    stretches: tuple[Stretch, ...] = ()
    days: frozenset[str] = frozenset()
    """The words of "on Mondays or at weekends", in lower case and singular."""
    spans: tuple[tuple[int, int], ...] = ()
    """The parts of the text that all this was read from."""

    @property
    def purposes(self) -> list[str]:
        return list(dict.fromkeys(stretch.purpose for stretch in self.stretches if stretch.purpose))

    def used(self, position: int) -> bool:
        return any(start <= position < end for start, end in self.spans)


def read_periods(text: str, today: date) -> Periods:
    values = find_values(_A_LENGTH.sub("1", text), intervals=False)
    dates, spans = _dates(text, values, today)
    stretches = [_purposed(text, each) for each in _with_lengths(text, _ranges(text, dates), values, today, spans)]
    spans += [stretch.span for stretch in stretches]
    limits = [match for match in _ON_DAYS.finditer(text) if not any(a <= match.start() < b for a, b in spans)]
    # "Not at weekends" is "on weekdays". One day that is denied is left for callers to notice.
    limits = [match for match in limits if not match["no"] or match["day"].lower() in _OTHER_DAYS]
    named = [(match["day"].lower(), match["no"]) for match in limits if not (match["also"] or match["too"])]
    days = frozenset(_OTHER_DAYS[day] if denied else day for day, denied in named)
    return Periods(tuple(stretches), days, (*spans, *(match.span() for match in limits)))


def _dates(text: str, values: Sequence[Found], today: date) -> tuple[list[Stretch], list[tuple[int, int]]]:
    """Each date on its own, and the spans of the years that only served to date the others."""
    named = [(found.value, (found.start, found.end)) for found in values if isinstance(found.value, DateSpan)]
    # "To the end of 2030" is "to December 2030".
    for place, (each, (start, end)) in enumerate(named):
        at = start - len(_END_OF)
        if place and text[at:start].lower() == _END_OF and _word_before(text, at)[0] in _THROUGH:
            named[place] = replace(each, month=each.months[-1], quarter=None), (at, end)
    relative = list(_relative(text, today))
    years = [Stretch(each.first, each.last, span) for each, span in named if each == DateSpan(each.year)]
    years += [each for each in relative if (each.last - each.first).days > 360]
    lent = years[0].first.year if len(years) == 1 else None
    dates = [each for each in relative if each not in years]
    parts = [(each, span) for each, span in named if each != DateSpan(each.year)]
    for number, (each, span) in enumerate(parts):
        year = each.year or lent or next((it.year for it, _ in (*parts[number:], *reversed(parts)) if it.year), None)
        placed = each.in_year(year or today.year + (each.in_year(today.year).last < today - LOOK_BACK))
        # A weekday that the date does not fall on is a slip, and either may be the part that was meant.
        if each.weekday in (None, placed.first.weekday()):
            dates.append(Stretch(placed.first, placed.last, span, bool(each.day), bool(year)))
    # Not "the first half of June".
    halves = [match for match in _HALF.finditer(text) if all(each.span[0] != match.end() + 1 for each in dates)]
    for match in halves:
        first = date(lent or today.year, 1 if (match[1] or match[2]).lower() in ("first", "1st", "1") else 7, 1)
        dates.append(Stretch(first, first + relativedelta(months=6) - DAY, match.span(), year_stated=bool(lent)))
    lends = lent and (halves or not all(each.year for each, _ in parts))
    return sorted(dates if lends else dates + years, key=lambda each: each.span), [years[0].span] if lends else []


def _relative(text: str, today: date) -> Iterator[Stretch]:
    monday = today - today.weekday() * DAY
    starts = {
        "week": (monday, relativedelta(weeks=1)),
        "month": (today.replace(day=1), relativedelta(months=1)),
        "quarter": (date(today.year, today.month - (today.month - 1) % 3, 1), relativedelta(months=3)),
        "year": (date(today.year, 1, 1), relativedelta(years=1)),
    }
    for match in _RELATIVE.finditer(text):
        step = _STEPS.get((match["day"] or match["which"] or "").lower(), 0)
        if unit := (match["unit"] or match["of"] or "").lower():
            first, length = starts[unit_named(unit) or unit]
            first += length * step
            yield Stretch(today if match["rest"] else first, first + length - DAY, match.span(), unit == "week")
        elif match["own"]:  # When it starts is not known, but it holds this day of the year.
            yield Stretch(day := today + relativedelta(years=step), day, match.span())
        elif match["day"]:
            yield Stretch(today + step * DAY, today + step * DAY, match.span(), by_day=True)
        else:
            ahead = ((weekday_named(match["weekday"]) or 0) - today.weekday()) % 7
            day = today + (ahead - 7 if step < 0 else ahead or 7 * step) * DAY
            yield Stretch(day, day, match.span(), by_day=True)


def _ranges(text: str, dates: Sequence[Stretch]) -> list[Stretch]:
    """Joins "A to B" and "between A and B"."""
    joined: list[Stretch] = []
    for each in dates:
        link = text[joined[-1].span[1] : each.span[0]].lower().strip().removesuffix(" the") if joined else ""
        opening, at = _word_before(text, joined[-1].span[0]) if joined else ("", 0)
        if link in _THROUGH or (link, opening) == ("and", "between"):
            start = joined.pop()
            over_new_year = start.first.month > each.last.month
            if over_new_year and str(each.last.year) in text[slice(*each.span)] and start.first > each.last:
                start = start.moved(-1)
            elif not each.year_stated or start.first > each.last:
                each = each.moved(start.first.year + over_new_year - each.last.year)
            if start.first > each.last:
                continue
            each = replace(start, last=each.last, span=(at if link == "and" else start.span[0], each.span[1]))
        joined.append(each)
    return joined


def _with_lengths(
    text: str, dates: list[Stretch], values: Sequence[Found], today: date, spans: list[tuple[int, int]]
) -> list[Stretch]:
    """Places "two weeks from A" and "then one of leave"; adds to `spans` the words that it uses."""
    placed: list[Stretch] = []
    unit = ""
    for found in values:
        if not isinstance(number := found.value, Number) or number.ordinal or number.amount % 1:
            continue
        follows = bool(placed) and any(link in text[placed[-1].span[1] : found.start] for link in ("then", "followed"))
        unit = number.unit or (unit if follows else "")
        # "Five days off" may be five of the calendar's or five of work.
        if unit not in ("week", "month") or not 0 < number.amount <= LONGEST_LENGTH:
            continue
        count, span = int(number.amount), (found.start, found.end)
        length = relativedelta(months=count) if unit == "month" else relativedelta(weeks=count)
        start, end = _clause(text, found.start)
        starts = [each for each in dates if each.first == each.last or text[each.span[0] :][:9].lower() == "next week"]
        near = [each for each in starts if start <= each.span[0] < end] or ([] if follows else starts)
        if len(near) == 1 and _word_before(text, near[0].span[0])[0] not in ("before", "after", "until", "ending"):
            dates.remove(near[0])
            spans.append(near[0].span)
            placed.append(replace(near[0], last=near[0].first + length - DAY, span=span))
        elif follows:
            placed.append(replace(placed[-1], first=placed[-1].last + DAY, last=placed[-1].last + length, span=span))
    return sorted([*placed, *(_opened(text, each, today) for each in dates)], key=lambda each: each.span)


def _opened(text: str, stretch: Stretch, today: date) -> Stretch:
    word, at = _word_before(text, stretch.span[0])
    if word == "since" and stretch.first > today and not stretch.year_stated:
        stretch = stretch.moved(-1)
    ends = dict.fromkeys(("until", "till"), (date.min, stretch.last)) | {"before": (date.min, stretch.first - DAY)}
    ends |= {"after": (stretch.last + DAY, date.max), "since": (stretch.first, today)}
    return (
        replace(stretch, first=ends[word][0], last=ends[word][1], span=(at, stretch.span[1]))
        if word in ends
        else stretch
    )


def _purposed(text: str, stretch: Stretch) -> Stretch:
    start, end = _clause(text, stretch.span[0])[0], _clause(text, stretch.span[1])[1]
    purposes = [match[0] for match in _PURPOSE.finditer(text, start, end)]
    return replace(stretch, purpose=purposes[0]) if purposes and stretch.by_day else stretch


def _clause(text: str, position: int) -> tuple[int, int]:
    ends = [match.span() for match in _CLAUSE_END.finditer(text)]
    start = max((end for _, end in ends if end <= position), default=0)
    return start, min((begin for begin, _ in ends if begin >= position), default=len(text))


def _word_before(text: str, position: int) -> tuple[str, int]:
    """The word, in lower case, and where it starts. "The" is passed over."""
    before = text[:position].rstrip().removesuffix(" the")
    word = before.rpartition(" ")[2]
    return word.lower(), len(before) - len(word)
