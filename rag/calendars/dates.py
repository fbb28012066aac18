"""How a cell or a line dates a holiday: by days, by a range, or by a rule such as "third Monday in January"."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, pairwise

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

from rag.question.periods import DAY
from rag.text.values import MONTHS, WEEKDAYS, DateSpan, Found, Number, find_values, weekday_named
from rag.text.words import subject_stems

LONGEST_CLOSURE, FURTHEST_MOVE = 100, 14
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "last": -1}
_WEEKDAY = "|".join(WEEKDAYS)
_NEXT = r"(?P<also>,? (?:and|&) (?:the )?(?:following (?:Fri)?day|(?:Fri)?day (?:after|following)))?"
_NTH = re.compile(rf"\b({'|'.join(_ORDINALS)}) ({_WEEKDAY}) (?:in|of) ({'|'.join(MONTHS)})\b{_NEXT}", re.IGNORECASE)
_BESIDE = re.compile(rf"\b({_WEEKDAY}|day) (on or )?(before|preceding|after|following) (?:the )?", re.IGNORECASE)
_RAISED = re.compile(rf"(?:(?<=\d\d)[^\d\s,.&/–-]{{1,2}}|(?<=\d)[dht])(?= ?(?:{'|'.join(MONTHS)}))")
"""A scan makes anything of the small "th" of "16th July". After one digit, what is garbled may be the second."""
_LISTS = re.compile(r"[;&/:+]|,(?! th?r)|^\s*$|\b(?!to|th?r[ou]|until|till?)[a-z]", re.IGNORECASE)
"""Between two days that stand alone. Any other sign, or a word such as "to", makes them the ends of a range."""


@dataclass(frozen=True)
class When:
    days: Callable[[int], list[date]]
    """For a year. It gives none where the days cannot be read, though the month can."""
    span: tuple[int, int]
    """Where the text says it."""
    first: DateSpan
    """What is stated of the first day. A rule states a month at most."""


def days_from(first: date, last: date) -> list[date]:
    return [first + count * DAY for count in range((last - first).days + 1)]


def read_when(text: str, day_first: bool | None = None, earlier: Mapping[str, When] | None = None) -> When | None:
    """`earlier` has the holidays above this one by name, for "the Friday after Thanksgiving"."""
    mended = _RAISED.sub(lambda suffix: "th" if suffix[0][1:] else " ", text)
    mended = "".join(" " if it.isdigit() and not it.isascii() else it for it in mended)  # The same in another script.
    values = find_values(mended, day_first=day_first, intervals=False)
    named = [(found, found.value) for found in values if isinstance(found.value, DateSpan) and found.value.month]
    dates = [(found, value) for found, value in named if value.day]
    beside = [*_BESIDE.finditer(text)][-1:]
    if dates and not (beside and beside[0].end() == dates[0][0].start):
        # In "December 24, 25, 26" only the first is a date as it stands.
        bare = [found for found in values if found.text.isdigit() and isinstance(found.value, Number)]
        more = [(each, replace(dates[0][1], day=int(each.text))) for each in bare if 0 < int(each.text) <= 31]
        when = _stated(text, sorted([*dates, *more], key=lambda pair: pair[0].start))
        is_listed = len(more) == len(bare) and len({day.month for _, day in dates}) == 1
        is_listed &= all(text[one.end : two.start].strip(" ,&") in ("", "and") for one, two in pairwise(values))
        return when if is_listed or not bare else replace(when, days=lambda year: [])
    if beside and (anchor := _anchor(text[beside[0].end() :], earlier or {})):
        return _beside(beside[0], anchor)
    month = (When(lambda year: [], (found.start, found.end), value) for found, value in named if len(named) == 1)
    return next(chain(rules_in(text), month), None)


def rules_in(text: str) -> Iterator[When]:
    """Each date that is given as "the third Monday in January" is."""
    return map(_ruled, _NTH.finditer(text))


def _ruled(nth: re.Match[str]) -> When:
    place, month = _ORDINALS[nth[1].lower()], MONTHS.index(nth[3].title()) + 1
    rule = relativedelta(day=1 if place > 0 else 31, weekday=weekday(weekday_named(nth[2]) or 0, place))
    ahead = (0, 1) if nth["also"] else (0,)
    return When(lambda year: [date(year, month, 1) + rule + n * DAY for n in ahead], nth.span(), DateSpan(month=month))


def _stated(text: str, dates: list[tuple[Found, DateSpan]]) -> When:
    span = dates[0][0].start, dates[-1][0].end
    observed = text.lower().find("observed", dates[0][0].end)
    # A holiday is observed near its date. A later day on the same line is another holiday's.
    moved = [it for it in dates if 0 <= observed < it[0].start and _apart(it[1], dates[0][1]) <= FURTHEST_MOVE]
    outside = [each for each in dates if text.count("(", 0, each[0].start) == text.count(")", 0, each[0].start)]
    dates = moved or outside or dates
    first, last = dates[0][1], dates[-1][1]
    first = first.in_year(last.year - (last.months[0] < first.months[0])) if last.year else first
    runs = [n for n, (one, two) in enumerate(pairwise(dates)) if not _LISTS.search(text[one[0].end : two[0].start])]

    def days(year: int) -> list[date]:
        found = [day.in_year(year + (day.months[0] < first.months[0])).first for _, day in dates]
        closures = [days_from(*sorted(found[n : n + 2])) for n in runs]
        return sorted(set(found).union(*closures)) * all(len(each) <= LONGEST_CLOSURE for each in closures)

    return When(days, span, first)


def _apart(one: DateSpan, two: DateSpan) -> int:
    """In days, whatever their years."""
    days = abs(replace(one, year=None).first - replace(two, year=None).first).days
    return min(days, 366 - days)


def _anchor(text: str, earlier: Mapping[str, When]) -> When | None:
    if text.lower().rstrip(".*) ") in ("easter", "easter sunday"):
        return When(lambda year: [easter(year)], (0, len(text)), DateSpan())
    named = subject_stems(text) - {"day"}
    known = next((when for name, when in earlier.items() if named and named == subject_stems(name) - {"day"}), None)
    when = replace(known, span=(0, len(text))) if known else read_when(text)
    return when if when and not when.span[0] else None


def _beside(match: re.Match[str], anchor: When) -> When:
    way, named = 1 if match[3].lower() in ("after", "following") else -1, weekday_named(match[1])
    rule = relativedelta(days=0 if match[2] else way, weekday=None if named is None else weekday(named, way))
    span, first = (match.start(), match.end() + anchor.span[1]), DateSpan(anchor.first.year, anchor.first.month)
    return When(lambda year: [day + rule for day in anchor.days(year)[:1]], span, first)
