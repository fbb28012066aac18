"""Whether a stated figure is the one in a source, and means the same there."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal

from rag.text.values import WEEKDAYS, Code, Contact, DateSpan, Number, as_number, unit_named
from rag.text.words import word_set
from rag.verification.claims import Fault, Kind
from rag.verification.figures import CLOCK, Figure, periods_in
from rag.verification.sources import Origin, Source, vocabulary
from rag.verification.wording import PERIODS, clause_around, denies, words

SHORTEST_PHONE = 7
_CONVERSIONS = {
    ("hour", "minute"): 60,
    ("day", "hour"): 24,
    ("week", "day"): 7,
    ("week", "calendar day"): 7,
    ("week", "working day"): 5,
    ("year", "month"): 12,
    ("year", "week"): 52,
    ("year", "day"): 365,
    ("money", "cent"): 100,
    ("money", "pence"): 100,
}
_SIGNS = {"$": "$ dollar usd", "€": "€ euro eur", "£": "£ pound gbp", "₹": "₹ rupee inr rs", "¥": "¥ yen jpy"}
_DOLLARS = word_set("CAD AUD NZD SGD HKD MXN")
_SCALES = word_set("thousand thousands 000 million millions m billion billions lakh lakhs lacs crore crores")


def same_value(stated: Figure, source: Source) -> bool:
    """Whatever their units."""
    if isinstance(stated.value, Contact):
        return _same_contact(stated, source.figure)
    if isinstance(stated.value, Code):
        return stated.value == source.figure.value
    for one in stated.readings:
        for two in source.figure.readings:
            if isinstance(one, DateSpan) and isinstance(two, DateSpan) and _same_date(one, two):
                return True
            if (said := as_number(one)) and (found := as_number(two)) and _same_amount(said, found, source):
                return True
            if said and isinstance(two, DateSpan) and two.day and said == Number(Decimal(two.day)):
                return True
    return False


def difference(stated: Figure, text: str, source: Source) -> Fault | None:
    """How a figure in `text` departs from a source with the same value."""
    said, found = stated.value, source.figure.number
    if not isinstance(said, Number) or not found:
        return None
    there = f"the source has “{source.figure.text}”"
    if not _same_unit(said, found, source):
        labelled = "" if found.unit or found.currency else ", and does not give it that unit"
        return Fault(Kind.UNIT, f"You wrote “{stated.text}” as {said.currency or said.unit}, but {there}{labelled}.")
    before = words(clause_around(text, stated.start, stated.end)[0])[-5:]
    known = words(" ".join(source.labels))
    period = stated.period or next((PERIODS[word] for word in before if word in PERIODS and word not in known), "")
    nearest = next(filter(None, map(periods_in, source.labels)), []) if period else []
    periods = [source.figure.period] if source.figure.period else nearest
    if period and periods and period not in periods:
        return Fault(Kind.UNIT, f"You gave “{stated.text}” per {period}, but the source gives it per {periods[0]}.")
    if _opposite_bounds(stated, source.figure) and not denies(f"{text} {source.text}"):
        side = "lower" if source.figure.band and source.figure.band.high is None else "upper"
        return Fault(Kind.BOUND, f"“{stated.text}” is the {side} limit in the source, and you wrote the opposite.")
    return None


def wrong_weekday(stated: Figure, source: Source, this_year: int) -> Fault | None:
    said, found = stated.value, source.figure.value
    if not (isinstance(said, DateSpan) and isinstance(found, DateSpan)) or said.weekday in (None, found.weekday):
        return None
    years = [year] if (year := said.year or found.year) else [this_year, this_year + 1]
    years += [] if year else [int(word) for word in words(" ".join(source.labels)) if _is_year(word)]
    days = [said.in_year(each).first.weekday() for each in years]
    return None if said.weekday in days else Fault(Kind.FIGURE, f"“{stated.text}” falls on a {WEEKDAYS[days[0]]}.")


def units_in(text: str) -> set[str]:
    return {unit.split(" ")[-1] for word in words(text) if (unit := unit_named(word))} | ({"%"} & set(text))


def same_currency(one: str, two: str) -> bool:
    """A plain "$" may be any country's dollar."""
    return one == two or ("$" in (one, two) and all(each in _DOLLARS or each[-1] == "$" for each in (one, two)))


def _is_year(word: str) -> bool:
    return len(word) == 4 and word.isdigit() and word[:2] in ("19", "20")


def _same_contact(stated: Figure, source: Figure) -> bool:
    one, two = stated.value, source.value
    assert isinstance(one, Contact)
    if one.kind == "phone":
        said, found = ("".join(filter(str.isdigit, each.text)).lstrip("0") for each in (stated, source))
        key = two.key.lstrip("0") if isinstance(two, Contact) else found
        # It may leave out the country's code or the extension, and add neither.
        return len(said) >= SHORTEST_PHONE and any(
            each == said or (each.endswith(said) and len(each) - len(said) <= 3) for each in (found, key)
        )
    if not isinstance(two, Contact):
        return False
    said, found = (key.removeprefix("www.").rstrip("/") for key in (one.key, two.key))
    path = stated.text.rstrip("/").partition("//")[2].partition("/")[2]
    return (said == found and path in source.text) or said == found.partition("/")[0].rpartition("@")[2]


def _same_date(said: DateSpan, found: DateSpan) -> bool:
    if said.day:
        return (said.month, said.day) == (found.month, found.day) and said.overlaps(found)
    if not (said.month or said.quarter):
        return said.year == found.year
    return bool(found.month or found.quarter) and said.overlaps(found)


def _factor(one: Number, two: Number) -> Decimal | None:
    first, second = ("money" if each.currency else each.unit for each in (one, two))
    if (first, second) in _CONVERSIONS:
        return Decimal(_CONVERSIONS[first, second])
    return 1 / Decimal(_CONVERSIONS[second, first]) if (second, first) in _CONVERSIONS else None


def _converts(said: Number, found: Number) -> bool:
    return bool(factor := _factor(said, found)) and abs(said.total * (factor or 0) - found.total) < Decimal("1e-9")


def _same_amount(said: Number, found: Number, source: Source) -> bool:
    if abs(said.total) == abs(found.total) or _converts(said, found):
        return True
    bare = not (found.unit or found.currency)
    if CLOCK in (said.unit, found.unit):  # "9 to 5 pm" for "9:00 to 17:00"
        time, hour = (said, found) if said.unit == CLOCK else (found, said)
        return (
            not (hour.unit or hour.currency) and 0 < hour.amount <= 24 and (time.amount - hour.amount * 60) % 720 == 0
        )
    if said.amount == found.amount:  # "401k" for "401(k)", or a table in thousands
        return (bare and not said.currency) or bool(found.scale == 1 and _SCALES & set(words(" ".join(source.labels))))
    if bare and source.unit and source.unit.row:  # A spreadsheet's unformatted cell
        return said.total == (found.total * 100 if said.unit == "%" else Decimal(f"{found.total:.2f}"))
    return False


def _same_unit(said: Number, found: Number, source: Source) -> bool:
    if not (said.unit or said.currency) or _converts(said, found) or said.unit == CLOCK:
        return True
    if said.currency and (found.currency or found.unit):
        return bool(found.currency) and same_currency(said.currency, found.currency)
    if found.currency or found.unit:
        return said.unit == found.unit or (
            said.unit.endswith("day") and "day" in (said.unit, found.unit) and found.unit.endswith("day")
        )
    if source.origin is Origin.ASKER:
        return True
    in_cell = bool(source.origin is Origin.CITED and source.unit and source.unit.row)
    if said.currency:
        return _may_be_money(replace(said, unit=""), source, in_cell)
    unit = said.unit.split(" ")[-1]
    labels = [units_in(label) - {*periods_in(label)} or units_in(label) for label in source.labels]
    if nearest := next(filter(None, labels), None):
        return unit in nearest or (in_cell and not labels[0] and any(unit in each for each in labels))
    return in_cell or (source.origin is Origin.CITED and not source.figure.noun)


def _may_be_money(said: Number, source: Source, in_cell: bool) -> bool:
    nearby = " ".join(source.labels).lower()
    marks = {word.removesuffix("s") for word in words(nearby)} | set(words(nearby)) | set(nearby)
    signs = {sign for sign, names in _SIGNS.items() if marks & set(names.split())}
    if not signs and source.unit and source.origin is Origin.CITED:
        signs = _SIGNS.keys() & vocabulary(source.unit.content)
    if said.currency.lower() in marks or any(same_currency(said.currency, sign) for sign in signs):
        return source.origin is Origin.CITED
    return not signs and source.origin is Origin.CITED and (in_cell or not source.figure.noun)


def _opposite_bounds(one: Figure, two: Figure) -> bool:
    """ "At least" against "up to". "Over" against "up to" may be the same rule seen from its other side."""
    if (
        not (one.band and two.band)
        or None not in (one.band.low, one.band.high)
        or None not in (two.band.low, two.band.high)
    ):
        return False
    opens = [band.low_open or band.high_open for band in (one.band, two.band)]
    return (one.band.low is None) != (two.band.low is None) and opens[0] == opens[1]
