"""Runs a plan: in Decimal, on whole tables, with its working."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

from rag.answers import Answer
from rag.tables import wording
from rag.tables.defaults import is_filled
from rag.tables.plans import PAIRED, Operation, Plan, Refused
from rag.tables.sheets import Fact
from rag.tables.values import Number, Unreadable
from rag.tables.wording import amount, cite, footing, shared_and_own, value

LONGEST_TEXT = 560
MOST_SPOKEN, MOST_SHOWN_ROWS = 12, 100
SMALLEST_TABLE = 4
"""Fewer cells than this read better as a sentence."""
PERCENT = Number(Decimal(0), "%")


def execute(plan: Plan) -> Answer:
    """Raises Refused where the cells do not suit the operation."""
    if not plan.facts:
        raise Refused("The plan names no cells.")
    if plan.operation in PAIRED and len(plan.facts) != 2:
        raise Refused("The plan does not name exactly two cells to compare.")
    if len(plan.facts) <= 2 and (gap := _gap(plan)):
        return gap
    answer = _RUNNERS[plan.operation](plan)
    return answer if answer.citations else answer.model_copy(update={"citations": cite(plan.facts)})


def _gap(plan: Plan) -> Answer | None:
    """A blank or garbled cell is never read as a figure, nor is its neighbour given for it."""
    needed = plan.operation in PAIRED or not any(map(is_filled, plan.facts)) or len(plan.facts) == 1
    for fact in plan.facts if needed and plan.operation != Operation.COUNT else ():
        row, column = wording.join(fact.row_name), wording.join(fact.column_name)
        name = f"{column} for {row}" if row and column else row or column
        if isinstance(fact.value, Unreadable):
            text = f"{name} could not be read. Please check the document."
        elif not is_filled(fact) and not (plan.operation in PAIRED and _is_nil(fact)):
            text = f"{name} is not listed" + (f": the table shows “{fact.raw}”." if fact.raw else ".")
        else:
            continue
        return Answer(status="not_found", text=text, citations=cite([fact]))
    return None


def _is_nil(fact: Fact) -> bool:
    """Accounts print a dash for nothing, under a year."""
    return bool(fact.raw) and not fact.raw.strip("$£€ -–—") and bool(fact.period) and not fact.effective


def _number(fact: Fact) -> Number:
    if number := fact.number or (Number(Decimal(0)) if _is_nil(fact) else None):
        return number
    raise Refused("The plan computes with a cell that is not a number.")


def _numbers(facts: Sequence[Fact]) -> tuple[list[Decimal], Number]:
    """The amounts, and one to spell the result like."""
    numbers = [_number(fact) for fact in facts]
    currencies, units = {number.currency for number in numbers} - {""}, {number.unit for number in numbers} - {""}
    if len(currencies) > 1 or len(units) > 1:
        raise Refused("The cells are in different units.")
    finest = min(numbers, key=lambda number: (number.scale, number.amount.as_tuple().exponent))
    return [number.total for number in numbers], replace(finest, currency="".join(currencies), unit="".join(units))


def _answered(text: str, working: Sequence[str] = (), table: list[list[str]] | None = None) -> Answer:
    return Answer(status="answered", text=text, working=list(working), table=table)


def _lead(shared: str, text: str) -> str:
    return f"{shared}: {text}" if shared else text[:1].upper() + text[1:]


def _show(plan: Plan) -> Answer:
    facts = _kept(plan)
    if not facts:
        shared = shared_and_own(plan.facts[:MOST_SHOWN_ROWS])[0]
        return _answered(_lead(shared, f"none of the {len(plan.facts):,} is in that range{footing(plan.facts[:1])}."))
    if len(facts) == 1:
        text = (
            _lead(wording.join(wording.place(facts[0])), value(facts[0]))
            if wording.place(facts[0])
            else value(facts[0])
        )
        return _answered(f"{text.removesuffix('.')}{footing(facts)}.").model_copy(update={"citations": cite(facts)})
    shown = facts[: MOST_SHOWN_ROWS * len({fact.column for fact in facts})]
    shared, names = shared_and_own(shown)
    items = "; ".join(
        f"{name}: {value(fact)}" if name else value(fact) for name, fact in zip(names, shown, strict=True)
    )
    table = _table(shown) if len(shown) >= SMALLEST_TABLE else None
    rows = len({(fact.sheet, fact.row) for fact in facts})
    count = f"{rows if rows > 1 else len(facts):,} in all"
    opening = f"{shared}{footing(shown)}".strip()
    text = f"{opening}. {items}" if opening else items
    text += f" ({count})." if plan.operation == Operation.LIST else "."
    if len(facts) > MOST_SPOKEN * 2 or len(text) > LONGEST_TEXT:
        cut = f", of which the first {MOST_SHOWN_ROWS} are shown" if len(shown) < len(facts) else ""
        text, table = f"{shared or wording.title(facts[0].sheet)}{footing(shown)}: {count}{cut}.", _table(shown)
    return _answered(text, table=table).model_copy(update={"citations": cite(shown)})


def _kept(plan: Plan) -> list[Fact]:
    if not (band := plan.where):
        return list(plan.facts)
    return [fact for fact in plan.facts if (number := fact.number) and band.contains(number.total)]


def _table(facts: Sequence[Fact]) -> list[list[str]]:
    """The cells as the document lays them out, under their rows' names."""
    several = len({fact.sheet for fact in facts}) > 1
    columns: dict[str, None] = {}
    rows: dict[object, dict[str, str]] = {}
    names: dict[str, None] = {}
    for fact in facts:
        cells = rows.setdefault((fact.sheet, fact.row), {"Table": wording.title(fact.sheet)} if several else {})
        for label in fact.row_name:
            cells[label.heading] = (
                ", ".join(dict.fromkeys(filter(None, [cells.get(label.heading), label.text])))
                if label.text not in cells.get(label.heading, "")
                else cells[label.heading]
            )
        names |= dict.fromkeys(name for name in cells if name not in columns)
        column = wording.join(fact.column_name) or " " * (fact.column + 1)
        columns[column], cells[column] = None, fact.raw
    header = list(names | columns)
    return [[name.strip() for name in header], *([cells.get(name, "") for name in header] for cells in rows.values())]


def _count(plan: Plan) -> Answer:
    facts = [fact for fact in _kept(plan) if fact.raw]
    shown = facts[:MOST_SHOWN_ROWS]
    shared, names = shared_and_own(shown) if shown else ("", [])
    if shown and not shown[0].sheet.columns[shown[0].column].names:
        things = names
    else:
        shared, things = "", [fact.raw for fact in shown]
    listed = f": {'; '.join(things)}" if 0 < len(facts) <= MOST_SPOKEN and all(things) else ""
    text = (
        f"{shared or wording.title(plan.facts[0].sheet)} lists {len(facts):,}{wording.clip(listed, LONGEST_TEXT // 2)}"
    )
    return _answered(
        f"{text}{footing(shown) if shown else ''}.", table=_table(shown) if len(facts) > MOST_SPOKEN else None
    )


def _extreme(plan: Plan) -> Answer:
    facts = [fact for fact in plan.facts if fact.number]
    if not facts:
        raise Refused("The plan ranks cells that are not numbers.")
    totals, _ = _numbers(facts)
    best = max(totals) if plan.operation == Operation.HIGHEST else min(totals)
    winners = [fact for fact, total in zip(facts, totals, strict=True) if total == best]
    shared, names = shared_and_own([*winners[:MOST_SPOKEN], facts[0], facts[-1]])
    holders = wording.clip("; ".join(names[:-2]), LONGEST_TEXT // 2) + (" and others" * (len(winners) > MOST_SPOKEN))
    text = _lead(
        shared, f"the {plan.operation} is {value(winners[0])}, for {holders}{footing(facts[:MOST_SHOWN_ROWS])}."
    )
    answer = _answered(text, [f"The {plan.operation} of {len(facts):,} values."])
    return answer.model_copy(update={"citations": cite(winners)})


def _aggregate(plan: Plan) -> Answer:
    facts = [fact for fact in plan.facts if is_filled(fact) or _is_nil(fact)]
    if not facts:
        raise Refused("The plan's cells are all blank.")
    totals, like = _numbers(facts)
    total = sum(totals, Decimal(0))
    shown = facts[:MOST_SHOWN_ROWS]
    shared, names = shared_and_own(shown)
    few = len(facts) <= MOST_SPOKEN
    terms = " + ".join(map(value, facts)) if few else f"the sum of {len(facts):,} values"
    working = [*_inputs(facts if few else []), f"{terms} = {amount(total, like)}"]
    result, word = amount(total, like), "total"
    if plan.operation == Operation.AVERAGE:
        result, word = _rounded(total / len(facts), like), "average"
        working.append(f"{amount(total, like)} ÷ {len(facts):,} = {result}")
    if len(facts) < len(plan.facts):
        working.append(f"Left out as blank: {len(plan.facts) - len(facts):,}.")
    over = "; ".join(f"{name}: {value(fact)}" for name, fact in zip(names, shown, strict=True))
    over = over if few and len(over) < LONGEST_TEXT // 2 else f"{len(facts):,} values"
    return _answered(_lead(shared, f"the {word} is {result}{footing(shown)}, from {over}."), working)


def _rounded(total: Decimal, like: Number) -> str:
    return amount(total, like) if total == round(total, 2) else amount(total, like, decimals=2)


def _inputs(facts: Sequence[Fact]) -> list[str]:
    return [f"{wording.join(wording.place(fact))}: {value(fact)}{footing([fact])}" for fact in facts]


def _compare(plan: Plan) -> Answer:
    first, second = plan.facts
    if plan.operation in (Operation.SHARE, Operation.RATIO):
        one, two, like = _number(first).total, _number(second).total, PERCENT
    else:
        (one, two), like = _numbers(plan.facts)
    shared, names = shared_and_own(plan.facts)
    start, end = (
        f"{value(fact)} ({name})" if name else value(fact) for fact, name in zip(plan.facts, names, strict=True)
    )
    if (one if plan.operation == Operation.PERCENT_CHANGE else two) == 0 and plan.operation != Operation.DIFFERENCE:
        return _answered(_lead(shared, f"{start} and {end}. A percentage or ratio of zero is not defined."))
    if plan.operation == Operation.SHARE:
        result = _rounded(one / two * 100, PERCENT)
        text, step = f"{start} is {result} of {end}", f"{value(first)} ÷ {value(second)} = {result}"
    elif plan.operation == Operation.RATIO:
        result = _rounded(one / two, Number(Decimal(0)))
        text, step = f"the ratio of {start} to {end} is {result}", f"{value(first)} ÷ {value(second)} = {result}"
    else:
        change, step = two - one, f"{value(second)} − {value(first)} = {amount(two - one, like)}"
        sizes = [amount(abs(change), like).replace("%", " percentage points")]
        if plan.operation == Operation.PERCENT_CHANGE:
            percent = change / abs(one) * 100
            sizes.insert(0, _rounded(abs(percent), PERCENT))
            step += f"; ÷ {amount(abs(one), like)} = {_rounded(percent, PERCENT)}"
        direction = " ".join([sizes[0], "more" if change > 0 else "less", *(f"({size})" for size in sizes[1:])])
        direction = direction if change else "no difference"
        text = f"{direction}, from {start} to {end}"
    text = _lead(shared, f"{text}{footing(plan.facts)}.{_stated(plan)}")
    return _answered(text, [*_inputs(plan.facts), step])


def _stated(plan: Plan) -> str:
    """The table's own figure for a change, which its authors worked out before rounding."""
    first, second = plan.facts
    one, two = _number(first).total, _number(second).total
    if plan.operation != Operation.PERCENT_CHANGE or (first.sheet, first.row) != (second.sheet, second.row):
        return ""
    change = abs((two - one) / one * 100)
    for column in first.sheet.amounts:
        fact = Fact(first.sheet, first.row, column.index)
        if column.derived and fact.number and abs(abs(fact.number.amount) - change) <= Decimal("0.5"):
            return f" The table gives {value(fact)} ({wording.join(fact.column_name)})."
    return ""


def _product(plan: Plan) -> Answer:
    if len(plan.facts) != 1 or not plan.quantity:
        raise Refused("The plan does not name one rate and one quantity.")
    fact, rate = plan.facts[0], _number(plan.facts[0])
    result = amount(rate.total * plan.quantity.total, rate)
    sum_ = f"{amount(plan.quantity.total, plan.quantity)} × {value(fact)}"
    text = f"{result}: {sum_} ({wording.join(wording.place(fact))}){footing([fact])}."
    return _answered(text, [*_inputs([fact]), f"{sum_} = {result}"])


_RUNNERS: dict[Operation, Callable[[Plan], Answer]] = {
    **dict.fromkeys((Operation.LOOKUP, Operation.LIST), _show),
    **dict.fromkeys((Operation.HIGHEST, Operation.LOWEST), _extreme),
    **dict.fromkeys((Operation.SUM, Operation.AVERAGE), _aggregate),
    **dict.fromkeys(PAIRED, _compare),
    Operation.COUNT: _count,
    Operation.PRODUCT: _product,
}
