"""Whether a stated figure is the one in a source, and means the same there."""

from __future__ import annotations

from decimal import Decimal

from rag.text.values import WEEKDAYS, Contact, DateSpan, Number, unit_named
from rag.text.words import word_pairs, word_set
from rag.verification.claims import Fault, Kind
from rag.verification.figures import CLOCK, Figure, periods_in
from rag.verification.sources import Origin, Source, currency_signs
from rag.verification.wording import PERIODS, clause_around, denies, words

SHORTEST_PHONE = 7
_CONVERSIONS = {("hour", "minute"): 60, ("day", "hour"): 24, ("week", "day"): 7, ("year", "month"): 12}
_CONVERSIONS |= {("year", "week"): 52, ("year", "day"): 365, ("money", "cent"): 100, ("money", "pence"): 100}
_SIGNS = word_pairs("$:$, dollar:$, usd:$, cent:$, €:€, euro:€, eur:€, £:£, gbp:£, pence:£, ₹:₹, rupee:₹, inr:₹")
_DOLLARS = word_set("CAD AUD NZD SGD HKD MXN")
_SCALES = word_set("thousand thousands 000 million millions m billion billions lakh lakhs lacs crore crores")


def same_value(stated: Figure, source: Source) -> bool:
    """Whatever their units."""
    one, two = stated.value, source.figure.value
    if isinstance(one, Contact):
        return _same_contact(one, stated.text, source.figure)
    if isinstance(one, DateSpan) and isinstance(two, DateSpan):
        precise = bool(two.day) if one.day else bool(two.month or two.quarter if one.month or one.quarter else two.year)
        return precise and one.overlaps(two)
    if CLOCK in (stated.unit, source.figure.unit):
        return _same_time(stated, source.figure)
    if (said := stated.number) and (found := source.figure.number):
        return _rounds_to(found.total, said) if source.origin is Origin.COMPUTED else _same_amount(stated, source)
    if isinstance(two, DateSpan) and said and not stated.unit:  # "The 17th", or a date that was not read as one
        return said.total in (
            (two.day, two.month, two.year) if stated.foreign else (said.ordinal and two.day,)
        ) and bool(source.text)
    return one == two


def difference(stated: Figure, text: str, source: Source) -> Fault | None:
    """How a figure in `text` departs from a source with the same value."""
    said, found = stated.value, source.figure
    if isinstance(said, DateSpan) and isinstance(found.value, DateSpan):
        year = said.year or found.value.year
        if year and said.weekday not in (None, found.value.weekday, day := said.in_year(year).first.weekday()):
            return Fault(Kind.FIGURE, f"“{stated.text}” falls on a {WEEKDAYS[day]}.")
    if not isinstance(said, Number):
        return None
    if not _same_unit(stated, source):
        return Fault(Kind.UNIT, f"“{stated.text}” is in {stated.unit}, but its source, “{found.text}”, is not.")
    before = words(clause_around(text, stated.start, stated.end)[0])[-5:]
    known = words(" ".join(source.labels))
    period = stated.period or next((PERIODS[word] for word in before if word in PERIODS and word not in known), "")
    periods = [found.period] if found.period else next(filter(None, map(periods_in, source.labels)), [])
    if period and periods and period not in periods:
        return Fault(Kind.UNIT, f"You gave “{stated.text}” per {period}, but the source gives it per {periods[0]}.")
    # "Over" against "up to" may be the same rule seen from its other side.
    if {stated.bound, found.bound} in ({"at least", "at most"}, {"over", "under"}) and not denies(text + source.text):
        return Fault(Kind.BOUND, f"The source says {found.bound} “{found.text}”, and you wrote the opposite.")
    return None


def is_figure_of(stated: Figure, source: Source) -> bool:
    return same_value(stated, source) and not difference(stated, "", source)


def _same_contact(contact: Contact, text: str, source: Figure) -> bool:
    key = source.value.key if isinstance(source.value, Contact) else ""
    if contact.kind == "phone":
        said, *spellings = ("".join(filter(str.isdigit, each)).lstrip("0") for each in (text, source.text, key))
        # It may leave out the country's code or the extension, and add neither.
        return len(said) >= SHORTEST_PHONE and any(x.endswith(said) and len(x) - len(said) <= 3 for x in spellings)
    said, found = (each.removeprefix("www.").rstrip("/") for each in (contact.key, key))
    path = text.rstrip("/").partition("//")[2].partition("/")[2]
    return (said == found and path in source.text) or said == found.partition("/")[0].rpartition("@")[2]


def _same_time(one: Figure, two: Figure) -> bool:
    """A time with no "am", "pm" or leading zero may be either, as may the bare hour in "9 to 5 pm"."""
    if not (one.number and two.number) or {one.unit, two.unit} - {CLOCK, ""}:
        return False
    first, second = (n.amount * (1 if n.unit else 60) for n in (one.number, two.number))
    either = any(each.text[-1].isdigit() and each.text[0] != "0" for each in (one, two))
    return first == second or (either and abs(first - second) == 12 * 60 > min(first, second))


def _rounds_to(exact: Decimal, said: Number) -> bool:
    half = Decimal(5).scaleb(int(said.amount.as_tuple().exponent) - 1)
    readings = [abs(exact), abs(exact) / said.scale, *[abs(exact) * 100] * (said.unit in ("%", "cent"))]
    return any(-half < abs(said.amount) - each <= half for each in readings)


def _converts(one: Figure, two: Figure) -> bool:
    return any(
        big.number.total * _CONVERSIONS[big.family, small.family] == small.number.total
        for big, small in ((one, two), (two, one))
        if big.number and small.number and (big.family, small.family) in _CONVERSIONS
    )


def _same_amount(stated: Figure, source: Source) -> bool:
    said, found, bare = stated.number, source.figure.number, not source.figure.unit
    assert said and found
    if abs(said.total) == abs(found.total) or _converts(stated, source.figure):
        return True
    if said.amount == found.amount:  # "401k" for "401(k)", or a table in thousands
        return (bare and not said.currency) or bool(found.scale == 1 and _SCALES & set(words(" ".join(source.labels))))
    in_sheet = bare and source.in_cell  # A spreadsheet may store 15% as 0.15, and $1.67 as 1.6667.
    return in_sheet and said.total == (found.total * 100 if said.unit == "%" else Decimal(f"{found.total:.2f}"))


def _same_unit(stated: Figure, source: Source) -> bool:
    unit, computed = stated.unit, source.origin is Origin.COMPUTED
    if unit in ("", CLOCK) or _converts(stated, source.figure) or (computed and unit == "%"):
        return True
    if source.figure.unit or source.origin is Origin.CONTEXT:
        return _alike(unit, source.figure.unit)
    if source.origin is Origin.ASKER and stated.family != "money":
        return True
    # A bare number takes the unit of the nearest label that has one, or its document's currency.
    for label in (*source.labels, currency_signs([x.unit for x in source.operands or [source] if x.unit])):
        units = _units_in(label, money=stated.family == "money")
        if units := units if computed else units - {*periods_in(label)} or units:
            return any(_alike(unit, each) for each in units)
    if computed:
        return not all(each.figure.unit for each in source.operands)
    return source.in_cell or source.origin is Origin.ASKER or not source.figure.noun


def _units_in(text: str, *, money: bool) -> set[str]:
    marks = {*text, *(word.removesuffix("s") for word in words(text))}
    if money:
        return {_SIGNS[mark] for mark in marks & _SIGNS.keys()} | {w for w in text.split() if w in _DOLLARS}
    return {unit for mark in marks if (len(mark) > 1 or mark == "%") and (unit := unit_named(mark))}


def _alike(one: str, two: str) -> bool:
    """A plain "day" may be a working day, and a plain "$" any country's dollar."""
    dollars = "$" in (one, two) and all(each in _DOLLARS or each.endswith("$") for each in (one, two))
    return one == two or dollars or ("day" in (one, two) and one.endswith("day") and two.endswith("day"))
