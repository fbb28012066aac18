"""A model names an operation and its operands; the sum is done here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from rag.answering.replies import Calculation
from rag.text.values import Number
from rag.verification.agreement import periods_in
from rag.verification.figures import Figure, figures_in
from rag.verification.verdict import Fault, Unsupported

MOST_ROUNDING = Decimal("0.01")
"""A result may be rounded, but by no more than this share of it."""

_SIGNS = {"sum": "+", "difference": "−", "product": "×", "quotient": "÷"}


def result_among(
    calculation: Calculation, figures: Sequence[Figure], known: Sequence[Figure], question: str
) -> tuple[Figure, str]:
    """The figure that is the result, and the working. The operands are `known`, or some of them are the asker's."""
    operands = [_operand(text, [*known, *figures_in(question)]) for text in calculation.operands]
    if not any(operand in known for operand in operands):
        raise Unsupported(Fault.ARITHMETIC, " ".join(calculation.operands))
    numbers = [figure.value for figure in operands if isinstance(figure.value, Number)]
    result = _compute(calculation.operation, numbers)
    units = {"%"} if calculation.operation == "percent_change" else {number.unit for number in numbers}
    currencies = {number.currency for number in numbers}
    periods = periods_in(" ".join([question, *(operand.clause for operand in operands)]))
    for figure in figures:
        number = figure.value
        if not isinstance(number, Number) or number.unit not in {*units, ""} or periods_in(figure.clause) - periods:
            continue
        if (number.currency in currencies or not number.currency) and result and _rounds_to(result, number):
            return figure, f"{_written(calculation.operation, [each.text for each in operands])} = {figure.text}"
    raise Unsupported(Fault.ARITHMETIC, " ".join(calculation.operands))


def _operand(text: str, known: Sequence[Figure]) -> Figure:
    totals = [figure.value.total for figure in figures_in(text) if isinstance(figure.value, Number)]
    for figure in known:
        if isinstance(figure.value, Number) and totals[:1] == [figure.value.total]:
            return figure
    raise Unsupported(Fault.ARITHMETIC, text)


def _compute(operation: str, numbers: Sequence[Number]) -> Decimal | None:
    amounts = [number.total for number in numbers]
    alike = len({number.unit for number in numbers} - {""}) <= 1 and len({n.currency for n in numbers} - {""}) <= 1
    match operation, amounts:
        case "sum", [_, _, *_] if alike:
            return sum(amounts, Decimal(0))
        case "product", [_, _, *_]:
            return math.prod((n.total / 100 if n.unit == "%" else n.total for n in numbers), start=Decimal(1))
        case "difference", [first, second] if alike:
            return abs(first - second)
        case "quotient", [first, second] if second:
            return first / second
        case "percent_change", [old, new] if alike and old:
            return abs(new - old) / old * 100
    return None


def _rounds_to(result: Decimal, stated: Number) -> bool:
    if abs(result - stated.total) > abs(result) * MOST_ROUNDING:
        return False
    step = Decimal(1).scaleb(int(stated.amount.as_tuple().exponent)) * stated.scale
    return (result / step).to_integral_value(ROUND_HALF_UP) * step == stated.total


def _written(operation: str, operands: Sequence[str]) -> str:
    if operation == "percent_change":
        return f"({operands[1]} − {operands[0]}) ÷ {operands[0]}"
    return f" {_SIGNS[operation]} ".join(operands)
