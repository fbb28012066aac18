"""A rate in a quoted sentence, such as "$40 a day" or "5%", applied to the asker's own figure."""

from dataclasses import replace
from itertools import takewhile

from rag.question.ask import Ask
from rag.tables.execute import Result, multiplied
from rag.tables.terms import read_terms
from rag.text.values import PER, Found, Number, find_values, unit_named
from rag.text.words import is_plural, is_stop, stem, stems, tokenize

REACH, NEAR = 7, 100
"""How far after a figure its unit may stand, in words and in characters."""
_TOTALS = frozenset(stems("total altogether"))


def apply_rate(ask: Ask, text: str) -> Result | None:
    """Only where one rate in the text fits one figure in the question, and nothing caps it or shuts the asker out."""
    if ask.wants not in ("money", "amount", "count", "length", None):
        return None
    counts = [(at, _with_noun(ask.text, at, own)) for at, own in _numbers(ask.text)]
    figures = _numbers(text) if any(count.unit or count.currency for _, count in counts) else []
    rates = [(_with_noun(text, at, rate), _per(text, at)) for at, rate in figures]
    pairs = {(count, rate) for _, count in counts for rate, per in rates if _fits(count, rate, per, ask)}
    if len(pairs) != 1 or any(term.denied and term.stem in stems(ask.text) for term in read_terms(text)):
        return None
    [(count, rate)] = pairs
    # A bare figure, as in "on point 16", names a rate of its own.
    alone = {word.strip(",.?:;") for word in ask.text.split()}
    bare = {it.total for own, it in counts if own.text.isdigit() and own.text in alone} - {count.total}
    if bare - {other.total for _, other in figures} or any(_may_cap(other, count, rate) for _, other in figures):
        return None
    return multiplied([count], [rate])


def _may_cap(other: Number, count: Number, rate: Number) -> bool:
    """Whether another figure is less than the result, or than the asker's count, and of its kind."""
    kind, amount = (count, count.total * rate.total / 100) if count.currency else (rate, count.total * rate.total)
    is_alike = (other.currency, other.unit) == (kind.currency, "" if kind.currency else kind.unit)
    is_fewer = other.unit == count.unit != "" and 0 < other.total < count.total
    return is_fewer or (is_alike and rate.total < other.total < amount)


def _fits(count: Number, rate: Number, per: set[str], ask: Ask) -> bool:
    if count.currency:
        return rate.unit == "%"
    is_money = rate.currency or rate.unit in ("cent", "pence")
    is_named = rate.unit in stems(ask.text) or (ask.wants in ("amount", "count") and unit_named(rate.unit) == rate.unit)
    # "Three prizes in total" counts a sum that names no unit.
    is_each = is_money and not any(map(unit_named, [count.unit, *per])) and not _TOTALS.isdisjoint(stems(ask.text))
    is_asked = ask.wants != "length" if is_money else is_named and rate.unit not in ("", "%")
    return is_asked and count.total > 1 and bool(count.unit) and (is_each or count.unit in per)


def _numbers(text: str) -> list[tuple[Found, Number]]:
    values = find_values(text, intervals=False)
    return [(found, found.value) for found in values if isinstance(found.value, Number) and not found.value.ordinal]


def _with_noun(text: str, found: Found, number: Number) -> Number:
    """A figure with no unit counts the plural after it: the "bags" of "3 heavy bags"."""
    after = () if number.unit or number.currency else tokenize(text[found.end :][:NEAR])[:3]
    return next((replace(number, unit=unit_named(it.text) or it.stem) for it in after if is_plural(it.text)), number)


def _per(text: str, found: Found) -> set[str]:
    """The "day" of "$40/day" and of "$40 for meals each working day"."""
    after = tokenize(text[found.end :][:NEAR].replace("/-", "").replace("/", " per ", 1))[:REACH]
    words = [token.text.lower() for token in takewhile(lambda token: token.text.isalpha(), after)]
    at = next((place for place, word in enumerate(words, 1) if word in PER), len(words))
    return {unit_named(word) or stem(word) for word in takewhile(lambda word: not is_stop(word), words[at : at + 2])}
