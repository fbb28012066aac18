"""Whether a term of a question means a term of a label. Words match loosely; values match exactly or by containment."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from rag.tables.english import CUES, Cue
from rag.tables.labels import Label
from rag.tables.sheets import Sheet
from rag.tables.terms import LETTERS, Term, split_code
from rag.text.values import Code, DateSpan, Interval, Number
from rag.text.values.types import LEAP_YEAR
from rag.text.words import stem

EXACT, WITHIN, LIKELY, WEAK = 1.0, 0.9, 0.8, 0.5
RATE_LIFETIME = timedelta(days=366)
"""How long a rate is taken to last, for a date that has not come yet."""

_SPLIT_YEAR = re.compile(r"\d{4}[/–-]\d\d$")
_MONTHS_IN = {"month": Decimal(1), "year": Decimal(12)}


def match_value(asked: Term, term: Term, label: Label, sheet: Sheet, today: date) -> float:
    """From 0, for no match, to 1."""
    if isinstance(term.value, DateSpan):
        # A date in passing, in a cell of words, is not what "in 2024" means.
        passing = not label.names and len(label.terms) > 1 and not (label.effective or term.until)
        return _match_date(asked, term, label, today) if asked.whole and (asked.whole.day or not passing) else 0.0
    if term.kind == "number":
        return _match_number(asked, term, label, sheet)
    if term.kind.startswith("code"):
        return _match_code(asked, term, label)
    return EXACT if asked.value == term.value else 0.0


def aims_at(asked: Term, label: Label) -> bool:
    """Whether the term names a place on this label's axis, be it this label or another."""
    if asked.kind == "number":
        return any(term.kind == "number" and _counts_the_same(asked, term, label) for term in label.terms)
    if asked.whole and label.effective:
        return True
    return asked.kind in label.kinds


def _counts_the_same(asked: Term, term: Term, label: Label) -> bool:
    if asked.anchor and (asked.anchor == term.anchor or (not term.anchor and asked.anchor in label.heading_words)):
        return True
    band = term.value
    if not isinstance(band, Interval) or len(label.terms) > 1 or not isinstance(asked.value, Number | Interval):
        return False
    return bool(asked.value.currency and band.currency) or (isinstance(asked.value, Interval) and not band.unit)


def _match_date(asked: Term, term: Term, label: Label, today: date) -> float:
    span, whole = term.value, asked.whole
    assert isinstance(span, DateSpan) and whole
    if label.effective:
        return _match_effective(asked, label.effective, today)
    if asked.value is None:
        return WITHIN if asked.weight and label.names and span.year and span.first <= today else 0.0
    if not asked.until and not (span.year if asked.kind == "year" else span.month or span.quarter):
        return 0.0
    if asked.until and not (span.month or span.quarter or whole.year or asked.until.year):
        return 0.0
    year = (
        span.year or (term.until and term.until.year) or whole.year or (asked.until and asked.until.year) or LEAP_YEAR
    )
    (first, last), (start, end) = _bounds(span, term.until, year), _bounds(whole, asked.until, year)
    if end < first and not (span.year or (term.until and term.until.year)):
        # January is in the season "November to April" that began the year before.
        first, last = _bounds(span, term.until, year - 1)
    if first <= end and start <= last:
        if not label.names and not (whole.month or whole.quarter):
            return WEAK
        return EXACT if asked.until or span in (asked.value, whole) else WITHIN
    if asked.kind == "year" and start.year == first.year + 1 and _SPLIT_YEAR.search(term.text):
        return 0.0 if _SPLIT_YEAR.search(asked.text) else LIKELY
    # "Change from 2023" is also about 2024, and "2024 change" about 2023.
    beside = (
        asked.kind == "year"
        and len(label.dates) == 1
        and start.year - first.year == (1 if "from" in label.words else -1)
    )
    return WEAK if beside and label.origin == "column" and CUES[Cue.CHANGE].search(label.text) else 0.0


def _bounds(span: DateSpan, until: DateSpan | None, year: int) -> tuple[date, date]:
    until = until or span
    first, last = span.in_year(until.year or year).first, until.in_year(span.year or year).last
    return first, last if first <= last else replace(until, year=first.year + 1).last


def _match_effective(asked: Term, effective: DateSpan, today: date) -> float:
    """Any date that had come by then matches; the planner takes the latest."""
    assert asked.whole
    if not asked.whole.year and asked.whole.overlaps(effective):
        return EXACT if asked.whole.in_year(today.year).last >= effective.first else 0.0
    first, last = _bounds(asked.whole, asked.until, today.year)
    if effective.first > last:
        return 0.0
    if asked.value and first <= effective.last:
        return EXACT
    if asked.until:
        return 0.0
    if first > today:
        return WEAK if last - effective.first < RATE_LIFETIME else 0.0
    return WITHIN if asked.whole.month or last >= today or first - effective.first < RATE_LIFETIME else 0.0


def _match_number(asked: Term, term: Term, label: Label, sheet: Sheet) -> float:
    theirs, mine = asked.value, term.value
    if isinstance(theirs, Code):
        return _match_code_to_number(theirs, term, label, sheet)
    if not isinstance(theirs, Number | Interval) or asked.key or not isinstance(mine, Number | Interval):
        return 0.0
    agreed = _counts_the_same(asked, term, label)
    if not agreed and asked.anchor in sheet.anchors and not (theirs.unit in _MONTHS_IN and mine.unit in _MONTHS_IN):
        return 0.0
    if isinstance(mine, Interval):
        return _match_band(theirs, mine, stray=bool(asked.anchor) and not agreed) if label.names else 0.0
    if not isinstance(theirs, Number) or theirs.total != mine.total or len({theirs.unit, mine.unit} - {""}) > 1:
        return 0.0
    spelled = not any(map(str.isdigit, asked.text))
    if not agreed and (theirs.unit != mine.unit or (spelled and not mine.ordinal and any(map(str.isdigit, term.text)))):
        return 0.0 if theirs.unit or spelled else WEAK
    otherwise_named = asked.anchor and (term.anchor or label.heading_words & sheet.anchors)
    return EXACT if agreed else LIKELY if label.names and not otherwise_named else WEAK


def _match_code_to_number(code: Code, term: Term, label: Label, sheet: Sheet) -> float:
    """A table of one series may print only the numbers: "GX-7" is "7" under "Grade", or in a table titled "GX"."""
    series, place = split_code(code.key)
    if not isinstance(term.value, Number) or term.value.amount != place or term.anchor not in ("", stem(series)):
        return 0.0
    if stem(series) in {term.anchor, *label.heading_words, *sheet.scope_words}:
        return WITHIN
    return LIKELY if label.origin == "row" and label.names and label.heading[:1].upper() == series[0] else 0.0


def _match_band(asked: Number | Interval, band: Interval, stray: bool) -> float:
    factor = Decimal(1)
    if asked.unit in _MONTHS_IN and band.unit in _MONTHS_IN:
        factor = _MONTHS_IN[asked.unit] / _MONTHS_IN[band.unit]
    elif band.unit and asked.unit != band.unit and (asked.unit or asked.currency or stray):
        return 0.0
    if asked.unit and not band.unit and (band.currency or asked.unit not in _MONTHS_IN):
        return 0.0
    if isinstance(asked, Number):
        amount = asked.total * factor
        if band.contains(amount):
            return WITHIN
        # Service of exactly 8 years counts as "over 8" once no band holds it outright.
        return LIKELY if amount == band.low and band.high is None else 0.0
    if factor == 1 and (asked.low, asked.high) == (band.low, band.high):
        return EXACT
    if asked.low is not None and asked.high is not None:
        return WITHIN if band.contains(asked.low * factor) and band.contains(asked.high * factor) else 0.0
    edge = asked.low + Decimal("0.01") if asked.low is not None else (asked.high or Decimal(0)) - Decimal("0.01")
    return WITHIN if band.contains(edge * factor) and not asked.currency else 0.0


def _match_code(asked: Term, term: Term, label: Label) -> float:
    if asked.value == term.value:
        return EXACT
    if isinstance(term.value, Code):
        series, place = split_code(term.value.key)
    else:
        series, place = term.key, None
    theirs: Decimal | None = None
    if isinstance(asked.value, Code):
        other, theirs = split_code(asked.value.key)
        theirs = theirs if other == series else None
    elif isinstance(asked.value, Number) and asked.anchor:
        named = asked.anchor in (series.lower(), series, *label.heading_words) or asked.anchor[0] == series.lower()
        theirs = asked.value.amount if named and not asked.value.unit else None
    elif series == LETTERS and len(asked.text) == 1 and (asked.weight or asked.anchor):
        theirs = Decimal(ord(asked.text.upper())) if asked.anchor or asked.text.isupper() else None
    if theirs is None:
        return 0.0
    return WITHIN if theirs == place or (isinstance(term.value, Interval) and term.value.contains(theirs)) else 0.0
