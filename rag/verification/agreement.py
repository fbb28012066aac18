"""Whether a stated figure is the one in a source, and means the same there."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from rag.text.values import PERIODS, WEEKDAYS, Contact, DateSpan, Number, periods_in, unit_named
from rag.text.words import WORD, word_set, words
from rag.verification.claims import Fault, Kind
from rag.verification.figures import CLOCK, Figure, currency_named, read_figures
from rag.verification.sources import Source
from rag.verification.wording import FOREIGN_UNITS, clause_around, denies

SHORTEST_PHONE = 7
_DOLLARS = word_set("CAD AUD NZD SGD HKD MXN")
_OPPOSITES = ({"at least", "at most"}, {"over", "under"})


def same_value(stated: Figure, source: Source) -> bool:
    """Whatever their units."""
    one, two = stated.value, source.figure.value
    if stated.text == source.figure.text and source.text:  # However each was read
        return True
    if isinstance(one, Contact):
        return _same_contact(one, stated.text, source.figure)
    if isinstance(one, DateSpan) and isinstance(two, DateSpan):
        precise = bool(two.day) if one.day else bool(two.month or two.quarter if one.month or one.quarter else two.year)
        return precise and one.overlaps(two)
    if CLOCK in (stated.unit, source.figure.unit):
        return _same_time(stated, source.figure)
    if (said := stated.number) and (found := source.figure.number):
        named = said.amount == found.amount and not (said.currency or found.currency)  # "401k" for "401(k)"
        return _rounds_to(found.total, said) if source.working else named or abs(said.total) == abs(found.total)
    if isinstance(two, DateSpan) and said and source.text and not stated.unit:  # "The 17th", or a date read in parts
        return said.total in ((two.day, two.month, two.year) if stated.foreign else [two.day] * said.ordinal)
    return one == two


def difference(stated: Figure, text: str, source: Source, wider: Sequence[str] = ()) -> Fault | None:
    """How a figure in `text` departs from a source with the same value.

    What the source does not say of itself comes from the nearest of its labels that says it, and then from `wider`.
    If its labels do not say it and its header was not read, the claim may.
    """
    said, found, labels = stated.value, source.figure, (*source.labels, *wider)
    if isinstance(said, DateSpan) and isinstance(found.value, DateSpan):
        year = said.year or found.value.year
        if year and said.weekday not in (None, found.value.weekday, day := said.in_year(year).first.weekday()):
            return Fault(Kind.FIGURE, f"“{stated.text}” falls on a {WEEKDAYS[day]}.")
    if not isinstance(said, Number):
        return None
    money = stated.family == "money"
    units = units_of(source, labels, money=money) | ({"%"} if source.working else set())
    unknown = source.lacks_header and not units_of(source, source.labels, money=money)
    if stated.unit not in ("", CLOCK) and not (unknown or any(_alike(stated.unit, each) for each in units)):
        return Fault(Kind.UNIT, f"The source does not give “{found.text}” in {stated.unit}. Copy it as it is there.")
    before = words(clause_around(text, stated.start, stated.end)[0])[-5:]
    known = words(" ".join(source.labels))
    period = stated.period or next((PERIODS[word] for word in before if word in PERIODS and word not in known), "")
    unknown = source.lacks_header and not periods_of(source, source.labels)
    periods = periods_of(source, labels) if period else set()
    # Pay that says no period is a year's.
    if period and not unknown and period not in periods and (periods or not (found.foreign or period == "year")):
        return Fault(Kind.UNIT, f"The source does not give “{found.text}” per {period}. Copy it as it is there.")
    return None


def reversed_bound(stated: Figure, text: str, source: Source) -> Fault | None:
    """Only exact opposites: "over" against "up to" may be the same rule seen from its other side."""
    found = source.figure
    if {stated.bound, found.bound} in _OPPOSITES and not denies(f"{text} {source.text}"):
        return Fault(Kind.BOUND, f"The source says {found.bound} “{found.text}”, and you wrote the opposite.")
    return None


def is_among(source: Source, figures: Iterable[Figure]) -> bool:
    family = "" if source.is_bare else source.figure.family
    return any(same_value(each, source) and (not family or each.family in ("", family)) for each in figures)


def units_of(source: Source, labels: Sequence[str], *, money: bool) -> set[str]:
    """A figure's own, or else the currencies or other units of the first label that has any."""
    named = (_units_in(label, money=money) for label in labels)
    return {source.figure.unit} if source.figure.unit else next(filter(None, named), set())


def periods_of(source: Source, labels: Sequence[str]) -> set[str]:
    """A unit that is spoken of nearer than any period will do too: "20 days in the holiday year"."""
    found, spoken = source.figure, set[str]()
    for label in labels[bool(source.working) :]:  # A result's first label is its units.
        if periods := {found.period} if found.period else {*periods_in(label)}:
            # In "Pay per month. It rises by 3% a year", the year is the rise's.
            taken = {each.period for each in read_figures(label) if each.unit == "%" != found.unit}
            return (periods - taken or periods) | spoken
        spoken = spoken or {*periods_in(" ".join(f"per {x}" for x in _units_in(label, money=False) - {found.family}))}
    return spoken


@lru_cache(maxsize=4096)
def _units_in(text: str, *, money: bool) -> set[str]:
    """In "hours a week", the week is only a period."""
    marks = {*(each for each in text if not each.isalpha()), *WORD.findall(text)} - {"p", "P"}
    units = set(filter(None, map(currency_named if money else unit_named, marks)))
    units |= {FOREIGN_UNITS[word] for word in words(text) if len(word) > 3 and word in FOREIGN_UNITS and not money}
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


def _alike(one: str, two: str) -> bool:
    """A plain "day" may be a working day, and a plain "$" any country's dollar."""
    dollars = "$" in (one, two) and all(each in _DOLLARS or each.endswith("$") for each in (one, two))
    return one == two or dollars or ("day" in (one, two) and one.endswith("day") and two.endswith("day"))
