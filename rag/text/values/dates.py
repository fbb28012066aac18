"""Days, months, quarters and years."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from rag.text.values.types import LEAP_YEAR, DateSpan, Found
from rag.text.words import RANKS, has_digit

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
CENTURY_PIVOT = 70
"""A two-digit year from this one up is in the 1900s."""

_MONTH_NAME = rf"(?:{'|'.join(MONTHS)}|(?:Sept|{'|'.join(month[:3] for month in MONTHS)}))(?![a-z])"
_MONTH = rf"(?P<month>{_MONTH_NAME})"
_WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}|Tues|Thurs?|{'|'.join(day[:3] for day in WEEKDAYS)})\b"
_NTH = r"(?: ?(?:st|nd|rd|th))?"
_NOT_A_QUANTITY = r"(?![\w%]|[.,:]\d| (?:days?|weeks?|months?|years?|hours?|hrs?)\b)"
_FULL_YEAR = r"(?:19|20)\d\d"
_YEAR = rf"(?:(?:[-/]|\.?,?\s*(?:of )?)(?P<year>{_FULL_YEAR})(?!\d)|(?:-| ?['’])(?P<short>\d\d)(?![\d-]))"
_QUARTERS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_LINK = r"\s?(?:[-–—&]|to|and|through|thru|till|until)\s?"
_DAY, _OTHER_DAY = rf"(?P<day>[0-3]?\d){_NTH}", rf"(?P<other>[0-3]?\d){_NTH}"
_NOT_A_RANK = "(?<![a-z]-)" + "".join(f"(?<!{word} )" for word in (*RANKS, "over"))
_START = r"(?<![\w$£€])(?<!\d[.,/])"

_NUMERIC = re.compile(rf"{_START}(?<!\d-)(\d\d?)([./-]) ?(\d\d?)\2 ?({_FULL_YEAR}|\d\d)(?!\d|[./-]\d\d?\b(?![./]))")
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_START}(?P<year>{_FULL_YEAR})([-/.])(?P<month>\d\d?|{_MONTH_NAME})\2(?P<day>\d\d?)"
        r"(?:T[\d:.+Z]+| 00:00[:0]*)?(?!\d)",
        rf"{_START}{_NOT_A_RANK}(?:{_OTHER_DAY}(?P<link>{_LINK}))?{_DAY}(?: of |[\s./–-]{{0,2}}){_MONTH}"
        rf"(?!\.? [0-3]?\d{_NTH},? {_FULL_YEAR}){_YEAR}?",
        rf"\b{_MONTH}(?:\.?\s?(?:the )?|-(?=\d\d?-{_FULL_YEAR})){_DAY}(?:(?=,{_FULL_YEAR})|{_NOT_A_QUANTITY})"
        rf"(?:(?P<link>{_LINK}){_OTHER_DAY}{_NOT_A_QUANTITY}(?!\s?{_MONTH_NAME}))?{_YEAR}?",
        rf"\b{_MONTH}{_YEAR}",
        rf"\b(?:Q(?P<quarter>[1-4])|(?P<nth>{'|'.join(_QUARTERS)})[ -]quarter)\b(?:(?: (?:of|in|FY))?{_YEAR})?",
        rf"\b{_MONTH}",
        rf"(?:(?:\bFY ?|{_START})(?P<year>{_FULL_YEAR})|\bFY ?(?P<short>\d\d))[/–-](?P<next>\d\d)(?![\w/%-])",
        rf"\b(?:FY|CY)\s?['’]?(?:(?P<year>{_FULL_YEAR})|(?P<short>\d\d))\b",
        rf"{_START}(?P<year>{_FULL_YEAR})(?![\w%]|[.,]\d{{1,3}}\b)",
    )
]
_WEEKDAY_BEFORE = re.compile(rf"\b({_WEEKDAY})(?:(?<!day)\.)?(?:\s*,\s*|\s+)(?:the )?$", re.IGNORECASE)
_WEEKDAY_AFTER = re.compile(rf"\s*\(({_WEEKDAY})\.?\)|,?\s+({_WEEKDAY})\s*$", re.IGNORECASE)
_BEFORE_A_MONTH = re.compile(
    r"(?:\b(?:in|of|for|from|to|until|till|and|during|by|this|next|last|since|between|before|after)\s|[-–])$", re.I
)
_TO_A_MONTH = re.compile(_LINK + _MONTH_NAME, re.IGNORECASE)
_ALSO_WORDS = ("may", "march", "mar")


def infer_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a column's dates put the day before the month, or None where none of them shows it."""
    votes = 0
    for text in texts:
        for match in _NUMERIC.finditer(text):
            votes += (int(match[1]) > len(MONTHS)) - (int(match[3]) > len(MONTHS))
    return votes > 0 if votes else None


def weekday_named(word: str) -> int | None:
    """Monday is 0."""
    if not re.fullmatch(rf"{_WEEKDAY}\.?", word.strip(), re.IGNORECASE):
        return None
    return [day[:3] for day in WEEKDAYS].index(word.strip()[:3].title())


def find_dates(text: str, day_first: bool | None) -> Iterator[Found]:
    """Every reading, the most specific first; they may overlap."""
    for match in _NUMERIC.finditer(text):
        one, two = int(match[1]), int(match[3])
        if match[2] == "." and len(match[4]) == 2 and len(match[1] + match[3]) < 4:
            continue  # a clause number such as 4.2.10
        # Only the slash is commonly written month first.
        in_order = match[2] != "/" if day_first is None else day_first
        day, month = (one, two) if one > len(MONTHS) or (in_order and two <= len(MONTHS)) else (two, one)
        yield from _checked(text, match.start(), match.end(), DateSpan(_year(match[4]), month, day))
    names_a_month = any(month[:3].lower() in text.lower() for month in MONTHS)
    for form in _FORMS:
        # The forms are slow to try, and most sentences could hold none of them.
        if names_a_month if _MONTH in form.pattern else has_digit(text) or "quarter" in text.lower():
            yield from (found for match in form.finditer(text) for found in _dates(text, match))


def _dates(text: str, match: re.Match[str]) -> Iterator[Found]:
    parts = match.groupdict()
    name, year = parts.get("month") or "", _year(parts.get("year") or parts.get("short"))
    if name.lower() in _ALSO_WORDS and not year and not _is_month(text, match):
        return
    if parts.get("next") and year and int(parts["next"]) != (year + 1) % 100:
        return
    month = int(name) if name.isdigit() else [m[:3] for m in MONTHS].index(name[:3].title()) + 1 if name else None
    quarter = _QUARTERS.get((parts.get("nth") or "").lower()) or int(parts.get("quarter") or 0) or None
    days = sorted((key for key in ("day", "other") if parts.get(key)), key=match.start)
    spans = [(match.start(), match.start("link")), (match.end("link"), match.end())] if days[1:] else [match.span()]
    for key, span in zip(days or ["day"], spans, strict=True):
        # In "30 - 2 May" the 30 is not of May.
        if key == "day" or int(parts[days[0]]) < int(parts[days[1]]):
            yield from _checked(text, *span, DateSpan(year, month, int(parts[key]) if days else None, quarter))


def _is_month(text: str, match: re.Match[str]) -> bool:
    """Tells "in may" from "may I"."""
    if match.groupdict().get("day"):
        return not re.match(r" (?:be|not|have|also|only)\b", text[match.end() :])
    if re.match(r" (?:I|we|be|not|an?|the|my|you)\b", text[match.end() :], re.IGNORECASE):
        return False
    after = text[match.end() :]
    alone = not after.strip(" ?.") or match["month"].lower() == "march" or _TO_A_MONTH.match(after) is not None
    return alone or match["month"][0].isupper() or bool(_BEFORE_A_MONTH.search(text[: match.start()]))


def _year(digits: str | None) -> int | None:
    if not digits:
        return None
    year = int(digits)
    return year if year > 99 else year + (1900 if year >= CENTURY_PIVOT else 2000)


def _checked(text: str, start: int, end: int, span: DateSpan) -> Iterator[Found]:
    if span.day is not None:
        try:
            date(span.year or LEAP_YEAR, span.month or 0, span.day)
        except ValueError:
            return
        weekday = ""
        if before := _WEEKDAY_BEFORE.search(text, max(0, start - len("Wednesday, the ")), start):
            start, weekday = before.start(), before[1]
        elif after := _WEEKDAY_AFTER.match(text, end):
            end, weekday = after.end(), after[1] or after[2]
        span = DateSpan(span.year, span.month, span.day, weekday=weekday_named(weekday))
    yield Found(span, start, end, text[start:end])
