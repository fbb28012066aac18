"""Figures worked out from cells, in Decimal, with their working."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from rag.answers import Answer
from rag.tables.defaults import is_filled, is_nil
from rag.tables.plans import Operation, Plan, Refused
from rag.tables.sheets import Fact
from rag.tables.wording import (
    LONGEST_TEXT,
    MOST_SPOKEN,
    amount,
    answered,
    clip,
    footing,
    itemise,
    join,
    multiplied,
    place,
    scale,
    shared_and_own,
    value,
)
from rag.text.values import Number

PLAIN, PERCENT = Number(Decimal(0)), Number(Decimal(0), "%")
STATED_ROUNDING = Decimal("0.5")
"""How far, in points, a table's own percentage may be from the computed one and still be the same thing."""
SAMPLE = 100
"""Enough cells of a long column to see what they share."""


def _number(fact: Fact) -> Number:
    if number := fact.number or (PLAIN if is_nil(fact) else None):
        return number
    raise Refused("The plan computes with a cell that is not a number.")


def _amounts(facts: Sequence[Fact]) -> tuple[list[Decimal], Number]:
    """The amounts, and one to spell the result like."""
    numbers = list(map(_number, facts))
    currencies, units = {number.currency for number in numbers} - {""}, {number.unit for number in numbers} - {""}
    if len(currencies) > 1 or len(units) > 1 or len(set(map(scale, facts[:SAMPLE])) - {""}) > 1:
        raise Refused("The cells are in different units.")
    finest = min(numbers[:SAMPLE], key=lambda number: (number.scale, number.amount.as_tuple().exponent))
    return [number.total for number in numbers], replace(finest, currency="".join(currencies), unit="".join(units))


def _rounded(total: Decimal, like: Number) -> str:
    return amount(total, like) if total * 100 == (total * 100).to_integral() else amount(total, like, decimals=2)


def _inputs(facts: Sequence[Fact]) -> list[str]:
    return [f"{itemise([fact])}{footing([fact])}" for fact in facts]


def _named_pair(plan: Plan) -> tuple[str, str, str]:
    """What the two cells share, and each with what sets it apart."""
    shared, names = shared_and_own(plan.facts)
    one, two = (value(fact) + f" ({name})" * bool(name) for fact, name in zip(plan.facts, names, strict=True))
    return shared, one, two


def extreme(plan: Plan) -> Answer:
    facts = [fact for fact in plan.facts if fact.number]
    if not facts:
        raise Refused("The plan ranks cells that are not numbers.")
    totals, _ = _amounts(facts)
    best = max(totals) if plan.operation == Operation.HIGHEST else min(totals)
    winners = [fact for fact, total in zip(facts, totals, strict=True) if total == best]
    shared, names = shared_and_own([*winners[:MOST_SPOKEN], facts[0], facts[-1]])
    holders = clip("; ".join(names[:-2]), LONGEST_TEXT // 2) + " and others" * (len(winners) > MOST_SPOKEN)
    text = f"the {plan.operation} is {value(winners[0])}{f', for {holders}' * bool(holders)}{footing(facts[:SAMPLE])}."
    return answered(shared, text, winners, working=[f"The {plan.operation} of {len(facts):,} values."])


def aggregate(plan: Plan) -> Answer:
    facts = [fact for fact in plan.facts if fact.number or is_filled(fact) or is_nil(fact)]
    totals, like = _amounts(facts)
    total, few = sum(totals, Decimal(0)), len(facts) <= MOST_SPOKEN
    word, result = "total", amount(total, like)
    terms = " + ".join(map(value, facts)) if few else f"The sum of {len(facts):,} values"
    working = [*_inputs(facts if few else []), f"{terms} = {result}"]
    if plan.operation == Operation.AVERAGE:
        word, result = "average", _rounded(total / len(facts), like)
        working.append(f"{amount(total, like)} ÷ {len(facts):,} = {result}")
    if len(facts) < len(plan.facts):
        working.append(f"Left out as blank: {len(plan.facts) - len(facts):,}.")
    sample = facts[:SAMPLE]
    parts = itemise(facts) if few and len(itemise(facts)) < LONGEST_TEXT // 2 else f"{len(facts):,} values"
    text = f"the {word} is {result}{footing(sample)}, from {parts}."
    return answered(shared_and_own(sample)[0], text, sample, working=working)


def change(plan: Plan) -> Answer:
    first, second = plan.facts
    (old, new), like = _amounts(plan.facts)
    shared, start, end = _named_pair(plan)
    step = f"{value(second)} − {value(first)} = {amount(new - old, like)}"
    size, direction = amount(abs(new - old), like).replace("%", " percentage points"), "more" if new > old else "less"
    result, aside = f"{size} {direction}", ""
    if plan.operation == Operation.PERCENT_CHANGE and old == 0:
        aside = " A change from zero has no percentage."
    elif plan.operation == Operation.PERCENT_CHANGE:
        percent = (new - old) / abs(old) * 100
        step += f"; ÷ {amount(abs(old), like)} = {_rounded(percent, PERCENT)}"
        result, aside = f"{_rounded(abs(percent), PERCENT)} {direction} ({size})", _stated(first, second, percent)
    text = f"{result if new != old else 'no difference'}, from {start} to {end}{footing(plan.facts)}.{aside}"
    return answered(shared, text, plan.facts, working=[*_inputs(plan.facts), step])


def _stated(first: Fact, second: Fact, percent: Decimal) -> str:
    """The table's own figure for a change, which its authors worked out before rounding."""
    for column in first.sheet.amounts if (first.sheet, first.row) == (second.sheet, second.row) else ():
        fact = Fact(first.sheet, first.row, column.index)
        if column.derived and fact.number and abs(abs(fact.number.amount) - abs(percent)) <= STATED_ROUNDING:
            return f" The table gives {value(fact)} ({join(fact.column_name)})."
    return ""


def quotient(plan: Plan) -> Answer:
    first, second = plan.facts
    part, whole = _number(first).total, _number(second).total
    shared, one, two = _named_pair(plan)
    if len({scale(first), scale(second)} - {""}) > 1:
        raise Refused("The cells are in different units.")
    if whole == 0:
        return answered(shared, f"{one} cannot be divided by {two}.", plan.facts)
    if plan.operation == Operation.SHARE:
        result = _rounded(part / whole * 100, PERCENT)
        text = f"{one} is {result} of {two}"
    else:
        result = _rounded(part / whole, PLAIN)
        text = f"the ratio of {one} to {two} is {result}"
    working = [*_inputs(plan.facts), f"{value(first)} ÷ {value(second)} = {result}"]
    return answered(shared, f"{text}{footing(plan.facts)}.", plan.facts, working=working)


def product(plan: Plan) -> Answer:
    if len(plan.facts) != 1 or not plan.quantity:
        raise Refused("The plan does not name one rate and one quantity.")
    [fact] = plan.facts
    result = multiplied(_number(fact), plan.quantity)
    step = f"{amount(plan.quantity.total, plan.quantity)} × {value(fact)}"
    text = f"{result}, which is {step}{footing([fact])}."
    return answered(join(place(fact)), text, plan.facts, working=[*_inputs([fact]), f"{step} = {result}"])
