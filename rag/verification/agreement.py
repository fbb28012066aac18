"""Whether a stated figure is the one in a source, and means the same there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from rag.text.values import WEEKDAYS, Contact, DateSpan, Number, unit_named
from rag.text.words import word_set
from rag.verification.claims import Fault, Kind
from rag.verification.figures import CLOCK, Figure, periods_in, read_figures
from rag.verification.sources import Origin, Source
from rag.verification.wording import CURRENCIES, PERIODS, clause_around, denies, words

SHORTEST_PHONE = 7
_CONVERSIONS = {("hour", "minute"): 60, ("day", "hour"): 24, ("week", "day"): 7, ("year", "month"): 12}
_CONVERSIONS |= {("year", "week"): 52, ("year", "day"): 365, ("money", "cent"): 100, ("money", "pence"): 100}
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


def difference(stated: Figure, text: str, source: Source, wider: Sequence[str] = ()) -> Fault | None:
    """How a figure in `text` departs from a source with the same value.

    What the source does not say of itself comes from the nearest of its labels that says it, and then from `wider`.
    """
    said, found, labels = stated.value, source.figure, (*source.labels, *wider)
    if isinstance(said, DateSpan) and isinstance(found.value, DateSpan):
        year = said.year or found.value.year
        if year and said.weekday not in (None, found.value.weekday, day := said.in_year(year).first.weekday()):
            return Fault(Kind.FIGURE, f"“{stated.text}” falls on a {WEEKDAYS[day]}.")
    if not isinstance(said, Number):
        return None
    if not _same_unit(stated, source, labels):
        return Fault(Kind.UNIT, f"“{stated.text}” is in {stated.unit}, but its source, “{found.text}”, is not.")
    before = words(clause_around(text, stated.start, stated.end)[0])[-5:]
    known = words(" ".join(source.labels))
    period = stated.period or next((PERIODS[word] for word in before if word in PERIODS and word not in known), "")
    if period and period not in (periods := periods_of(found, labels)):
        given = f"it per {periods[0]}" if periods else "no period"
        return Fault(Kind.UNIT, f"You gave “{stated.text}” per {period}, but the source gives {given}.")
    # "Over" against "up to" may be the same rule seen from its other side.
    if {stated.bound, found.bound} in ({"at least", "at most"}, {"over", "under"}) and not denies(text + source.text):
        return Fault(Kind.BOUND, f"The source says {found.bound} “{found.text}”, and you wrote the opposite.")
    return None


def is_among(source: Source, figures: Iterable[Figure]) -> bool:
    family = source.figure.family
    return any(
        same_value(x, source) and (source.is_bare or not (family and x.family) or x.family == family) for x in figures
    )


def is_figure_of(stated: Figure, source: Source) -> bool:
    return same_value(stated, source) and not difference(stated, "", source)


@lru_cache(maxsize=4096)
def units_in(text: str, *, money: bool = False) -> frozenset[str]:
    """The currencies that a text names, or else its other units. In "hours a week", the week is only a period."""
    marks = {*text, *(form for word in words(text) for form in (word, word.removesuffix("s")))}
    if money:
        named = {each.unit for each in read_figures(text) if each.family == "money"}
        return frozenset(named | {CURRENCIES[mark] for mark in marks & CURRENCIES.keys()})
    units = frozenset(unit for mark in marks if (len(mark) > 1 or mark == "%") and (unit := unit_named(mark)))
    return units - {*periods_in(text)} or units


def _same_contact(contact: Contact, text: str, source: Figure) -> bool:
    key = source.value.key if isinstance(source.value, Contact) else ""
    if contact.kind == "phone":
        said, *spellings = ("".join(filter(str.isdigit, each)).lstrip("0") for each in (text, source.text, key))
        # It may leave out the country's code or the extension, and add neither.
        return len(said) >= SHORTEST_PHONE and any(x.endswith(said) and len(x) - len(said) <= 3 for x in spellings)
    said, found = (each.removeprefix("www.").rstrip("/") for each in (contact.key, key))
    path = text.rstrip("/").partition("//")[2].partition("/")[2]
    return (said == found and path in source.text) or text.lower() == found.partition("/")[0].rpartition("@")[2]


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
    big, small = (one, two) if (one.family, two.family) in _CONVERSIONS else (two, one)
    factor = _CONVERSIONS.get((big.family, small.family))
    return bool(factor and big.number and small.number and big.number.total * factor == small.number.total)


def _same_amount(stated: Figure, source: Source) -> bool:
    said, found, bare = stated.number, source.figure.number, not source.figure.unit
    assert said and found
    if abs(said.total) == abs(found.total) or _converts(stated, source.figure):
        return True
    if said.amount == found.amount:  # "401k" for "401(k)", or a table in thousands
        return (bare and not said.currency) or bool(found.scale == 1 and _SCALES & set(words(" ".join(source.labels))))
    in_sheet = bare and source.in_cell  # A spreadsheet may store 15% as 0.15, and $1.67 as 1.6667.
    return in_sheet and said.total == (found.total * 100 if said.unit == "%" else Decimal(f"{found.total:.2f}"))


def _same_unit(stated: Figure, source: Source, labels: Sequence[str]) -> bool:
    unit, money = stated.unit, stated.family == "money"
    if unit in ("", CLOCK) or _converts(stated, source.figure) or (source.working and unit == "%"):
        return True
    return any(_alike(unit, each) for each in units_of(source, labels, money=money))


def units_of(source: Source, labels: Sequence[str], *, money: bool) -> Iterable[str]:
    named = (units_in(label, money=money) for label in labels)
    return [source.figure.unit] if source.figure.unit else next(filter(None, named), ())


def periods_of(found: Figure, labels: Sequence[str]) -> list[str]:
    """Where nothing is said to be per anything, a unit that is spoken of will do: "20 days in the holiday year"."""
    spoken: list[str] = []
    for label in labels if not found.period else ():
        if periods := periods_in(label):
            return [*periods, *spoken]
        spoken = spoken or sorted(units_in(label) - {found.family})
    return spoken or [found.period] * bool(found.period)


def _alike(one: str, two: str) -> bool:
    """A plain "day" may be a working day, and a plain "$" any country's dollar."""
    dollars = "$" in (one, two) and all(each in _DOLLARS or each.endswith("$") for each in (one, two))
    return one == two or dollars or ("day" in (one, two) and one.endswith("day") and two.endswith("day"))
