"""Whether a stated value is the one in a source, however each is spelled."""

from __future__ import annotations

import re
from dataclasses import replace
from decimal import Decimal

from rag.tables.english import RATE_WORDS
from rag.text.values import Contact, DateSpan, Interval, Number, as_number, find_values, unit_named
from rag.text.words import WORD, is_stop, stem
from rag.verification.figures import SMALL_CHANGE, Clock, Figure

LOCAL_PHONE_DIGITS = 9
HALF_DAY_MINUTES = 12 * 60

_IN_SMALLER_UNITS = {("hour", "minute"): 60, ("week", "day"): 7, ("year", "month"): 12}
_DOLLARS = re.compile(r"[A-Z]*\$|(?:CA|AU|NZ|SG|HK)D")
_CURRENCY = re.compile(r"[$£€₹¥]|\b(?:dollar|pound|euro|rupee)s?\b|\b(?:Rs|USD|GBP|EUR|INR)\b", re.IGNORECASE)
_PERIOD = re.compile(
    r"(?:\b(?:per|an?|each|every)\s+(?:[a-z-]+ )?|/\s?)(?P<unit>hour|hr|day|night|week|month|year|yr|annum|mile|km)\b"
    r"|\b(?P<word>hourly|daily|nightly|weekly|monthly|yearly|annual(?:ly)?)\b(?! (?:leave|holiday|vacation))",
    re.IGNORECASE,
)
_AT_MOST = re.compile(r"(?i)(?:up to|maximum(?: of)?|at most|capped at|no[t]? (?:\w+ )?(?:more than|exceed\w*))\W*$")
_AT_LEAST = re.compile(r"(?i)(?:at least|minimum(?: of)?|no[t]? (?:\w+ )?(?:less|fewer) than)\W*$")


def same_value(stated: Figure, source: Figure, labels: str, around: str) -> bool:
    """`labels` may give the source a unit that it lacks, and `around` a year."""
    one, two = stated.value, source.value
    if isinstance(one, Clock):
        return _same_time(one, source)
    if isinstance(one, Contact):
        return isinstance(two, Contact) and _same_contact(one, two) and _extension(stated) in ("", _extension(source))
    if isinstance(one, DateSpan) and isinstance(two, DateSpan):
        return stated.text == source.text or _same_date(one, two, around)
    if isinstance(one, Number | DateSpan) and isinstance(two, Number | DateSpan):
        first, second = as_number(one), as_number(two)
        return first is not None and second is not None and _same_number(first, second, labels)
    return one == two


def _same_time(clock: Clock, source: Figure) -> bool:
    other = source.value
    if dotted := re.fullmatch(r"([012]?\d)\.([0-5]\d)", source.text):
        other = Clock(int(dotted[1]) * 60 + int(dotted[2]), certain=int(dotted[1]) > 12)
    if not isinstance(other, Clock):
        return False
    gap = clock.minutes - other.minutes
    return not (gap if clock.certain and other.certain else gap % HALF_DAY_MINUTES)


def _same_contact(one: Contact, two: Contact) -> bool:
    """A country code may be left out, but never added."""
    return one == two or (one.kind == two.kind == "phone" and _is_local(one.key.lstrip("0"), two.key))


def _is_local(digits: str, whole: str) -> bool:
    return len(digits) >= LOCAL_PHONE_DIGITS and whole.endswith(digits)


def _extension(figure: Figure) -> str:
    found = re.search(r"(?i)(?:ext\w*\.?|x) ?(\d+)$", figure.text) if figure.kind == "phone" else None
    return found[1] if found else ""


def _same_date(stated: DateSpan, source: DateSpan, around: str) -> bool:
    if stated.year and not source.year and str(stated.year) in around:
        source = source.in_year(stated.year)
    parts = ((stated.year, source.year), (stated.month, source.month), (stated.day, source.day))
    if any(mine and mine != theirs for mine, theirs in (*parts, (stated.quarter, source.quarter))):
        return False
    weekdays = {source.weekday, source.first.weekday() if source.year else None} - {None}
    return stated.weekday is None or not weekdays or stated.weekday in weekdays


def _same_number(stated: Number, source: Number, labels: str) -> bool:
    stated, source = _in_whole_money(stated), _in_whole_money(source)
    if stated.unit and source.unit and stated.unit != source.unit:
        return _same_amount_in_other_unit(stated, source, labels)
    scale = stated.scale > source.scale and re.search(r"(?i)thousand|illion|lakh|crore|000s", labels)
    if (stated.amount if scale else stated.total) != source.total:
        return False
    if stated.currency:
        return not source.unit and _currency_fits(stated.currency, source.currency, labels)
    return not stated.unit or stated.unit == source.unit or (not source.currency and _names_unit(labels, stated.unit))


def _in_whole_money(number: Number) -> Number:
    if number.unit not in SMALL_CHANGE:
        return number
    return replace(number, amount=number.amount / 100, unit="", currency="£" if number.unit == "pence" else "$")


def _same_amount_in_other_unit(stated: Number, source: Number, labels: str) -> bool:
    if stated.unit.endswith("day") and source.unit.endswith("day"):
        named = stated.unit == "day" or (source.unit == "day" and stated.unit in map(unit_named, _pairs(labels)))
        return named and stated.total == source.total
    up, down = _IN_SMALLER_UNITS.get((stated.unit, source.unit)), _IN_SMALLER_UNITS.get((source.unit, stated.unit))
    return bool(up or down) and stated.total * (up or 1) == source.total * (down or 1)


def _pairs(text: str) -> list[str]:
    return re.findall(r"(?=\b(\w+ \w+))", text)


def _names_unit(labels: str, unit: str) -> bool:
    """In "days a year" the unit is the day: the year is its period."""
    words = _PERIOD.sub(" ", labels)
    return unit in map(unit_named, (*WORD.findall(words), *_pairs(words))) or (unit == "%" and "%" in labels)


def _currency_fits(stated: str, source: str, labels: str) -> bool:
    if source:
        return stated == source or ("$" in (stated, source) and all(map(_DOLLARS.fullmatch, (stated, source))))
    named = [found.value for sign in _CURRENCY.findall(labels) for found in find_values(f"{sign} 1 {sign}")]
    currencies = {number.currency for number in named if isinstance(number, Number)} - {""}
    return any(_currency_fits(stated, currency, "") for currency in currencies)


def periods_in(text: str) -> set[str]:
    """What rates are reckoned by: "month" for "a month", "per month" and "monthly"."""
    words = ((match["unit"] or match["word"]).lower() for match in _PERIOD.finditer(text))
    return {RATE_WORDS.get(word) or unit_named(word) for word in words}


def same_terms(stated: Figure, source: Figure, near: str, far: str) -> bool:
    """Whether the figure keeps its period and its bound. `near` is its sentence or labels, and `far` its passage."""
    if {_bound(stated), _bound(source)} == {"most", "least"}:
        return False
    said = periods_in(stated.clause) if isinstance(stated.value, Number) and stated.kind != "number" else set()
    if not said:
        return True
    if (own := _period_after(stated)) and (theirs := _period_after(source)):
        return own == theirs
    if given := periods_in(near):
        return bool(said & (given | {unit_named(word) for word in WORD.findall(source.clause)}))
    return bool(said & (periods_in(far) | {unit_named(word) for word in WORD.findall(far)}))


def _period_after(figure: Figure) -> set[str]:
    """The period that follows it directly, as in "5 days of leave a year"."""
    match = _PERIOD.search(figure.after)
    is_direct = match and re.fullmatch(r"\)?(?: [a-z]+){0,3} ?", figure.after[: match.start()])
    return periods_in(match[0]) if match and is_direct else set()


def setting(figure: Figure) -> set[tuple[str, str]]:
    """What touches a figure: its bound, its period, and the word on each side."""
    before, after = (
        [stem(word) for word in WORD.findall(side) if not is_stop(word)] for side in (figure.before, figure.after)
    )
    marks = {"bound": [_bound(figure)], "period": _period_after(figure), "before": before[-1:], "after": after[:1]}
    return {(place, mark) for place, found in marks.items() for mark in found if mark}


def _bound(figure: Figure) -> str:
    return "most" if _AT_MOST.search(figure.before) else "least" if _AT_LEAST.search(figure.before) else ""


def admits(source: Figure, amount: Decimal) -> bool:
    """Whether the source is a limit or a band that this amount is within."""
    if not isinstance(source.value, Number):
        return False
    if bound := _bound(source):
        return amount <= source.value.total if bound == "most" else amount >= source.value.total
    bands = [found.value for found in find_values(source.before[-30:] + source.text + source.after[:30])]
    return any(isinstance(band, Interval) and band.contains(amount) for band in bands)
