"""The one calculator. It parses an expression, and never runs it as code.

calculate("min(18 * 7 / 12, 10)").working    # "the lower of (18 × 7 ÷ 12) and 10 = 10"
calculate("2026-03-18 + 90 days").working    # "18 March 2026 + 90 days = 16 June 2026"
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal, localcontext

from dateutil.relativedelta import relativedelta

from rag.errors import PolicybotError
from rag.text.values import MONTHS, unit_named

LONGEST_EXPRESSION = 600
DEEPEST_BRACKETS = 12
LARGEST = Decimal(10) ** 15
MOST_PLACES = 6

_TOKEN = re.compile(
    r"""(?P<day>\d{4}-\d\d-\d\d)(?!\d)
    |(?P<figure>(?P<symbol>[$€£¥₹])?(?P<digits>\d{1,3}(?:,\d{2,3}){0,5},\d{3}(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)
       (?:\ ?(?P<unit>%|(?!x\b)(?:(?:working|business|calendar)\ )?[a-z]{2,}))?)
    |[a-z]+|\S""",
    re.IGNORECASE | re.VERBOSE,
)
_SPELLINGS = {"*": "×", "x": "×", "·": "×", "/": "÷", "-": "−", "–": "−", "[": "(", "]": ")", ";": ","}
_ROUNDINGS = {
    "round": (ROUND_HALF_UP, "rounded"),
    "floor": (ROUND_FLOOR, "rounded down"),
    "ceil": (ROUND_CEILING, "rounded up"),
}
_STEPS = {
    "day": relativedelta(days=1),
    "calendar day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(months=12),
}


class CalculationError(PolicybotError):
    """Its message says what is wrong with the expression."""


@dataclass(frozen=True)
class Operand:
    """A figure or date that an expression names. "15%" has the value 15."""

    value: Decimal | date
    text: str
    scales: bool = False
    """Whether it multiplies or divides."""


@dataclass(frozen=True)
class Calculation:
    value: Decimal | date
    """Not rounded. A date minus a date is a number of days."""
    expression: str
    """As a person would write it."""
    operands: tuple[Operand, ...] = ()
    steps: tuple[Decimal | date, ...] = ()
    """The result of each operation, the last being `value`."""
    unit: str = ""
    """As written after a figure, while only its like is added to it."""
    symbol: str = ""
    """The currency sign of a sum of money."""
    compound: bool = False
    worded: bool = False
    """Whether it is a function put in words, which needs brackets beside an operator."""

    @property
    def result(self) -> str:
        return written(self.value, self.symbol)

    @property
    def working(self) -> str:
        exact = isinstance(self.value, date) or self.value == round(self.value, _places(self.value))
        return f"{self.expression} {'=' if exact else '≈'} {self.result}"


def calculate(expression: str) -> Calculation:
    """Takes + - * /, brackets, %, min, max, round, floor, ceil, abs, and ISO dates moved by days to years.

    Anything after "=" is ignored. Raises CalculationError.
    """
    if len(expression) > LONGEST_EXPRESSION:
        raise CalculationError(f"An expression may have at most {LONGEST_EXPRESSION} characters.")
    with localcontext(Context(prec=28)):
        return _Parser(expression.partition("=")[0]).whole()


def written(value: Decimal | date, symbol: str = "") -> str:
    """A result as it is shown: "1,250.5", "$1,250.50" or "16 June 2026"."""
    if isinstance(value, date):
        return f"{value.day} {MONTHS[value.month - 1]} {value.year}"
    digits = f"{abs(value).quantize(Decimal(10) ** -_places(value), ROUND_HALF_UP).normalize():,f}"
    if symbol and digits[-2:-1] == ".":
        digits += "0"
    return f"{'−' if value < 0 and digits != '0' else ''}{symbol}{digits}"


def _places(value: Decimal) -> int:
    return 4 if abs(value) < 1 or value == round(value, 4) else 2


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = list(_TOKEN.finditer(text))[::-1]
        self._depth = 0

    def whole(self) -> Calculation:
        result = self._sum()
        if self._tokens:
            raise CalculationError(f"An operator is missing before “{self._tokens[-1][0]}”.")
        return result

    def _take(self, *signs: str) -> str | None:
        word = self._tokens[-1][0].lower() if self._tokens else ""
        if (sign := _SPELLINGS.get(word, word)) not in signs:
            return None
        self._tokens.pop()
        return sign

    def _chain(self, part: Callable[[], Calculation], *signs: str) -> Calculation:
        result = part()
        while sign := self._take(*signs):
            result = _operate(result, sign, part())
        return result

    def _sum(self) -> Calculation:
        return self._chain(lambda: self._chain(self._signed, "×", "÷"), "+", "−")

    def _signed(self) -> Calculation:
        if self._take("+", "−") != "−":
            return self._atom()
        inner = self._atom()
        return replace(inner, value=-_amount(inner), expression=f"−{inner.expression}")

    def _atom(self) -> Calculation:
        if self._take("("):
            inner = self._arguments()
            if len(inner) > 1:
                raise CalculationError("Write decimals with a point, as in 1.5.")
            unit = unit_named(self._tokens[-1][0]) if self._tokens else ""
            label = f" {self._tokens.pop()[0]}" if unit in _STEPS else ""
            unit = unit if label else inner[0].unit
            return replace(inner[0], expression=_bracketed(inner[0]) + label, unit=unit, compound=False, worded=False)
        if name := self._take("min", "max", "abs", *_ROUNDINGS):
            if not self._take("("):
                raise CalculationError(f"{name} needs brackets.")
            return _apply(name, self._arguments())
        if not self._tokens:
            raise CalculationError("The expression ends where a figure should follow.")
        return _literal(self._tokens.pop())

    def _arguments(self) -> list[Calculation]:
        self._depth += 1
        if self._depth > DEEPEST_BRACKETS:
            raise CalculationError(f"Brackets may be at most {DEEPEST_BRACKETS} deep.")
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        if not self._take(")"):
            raise CalculationError("A closing bracket or an operator is missing.")
        self._depth -= 1
        return arguments


def _literal(token: re.Match[str]) -> Calculation:
    if token["day"]:
        try:
            day = date.fromisoformat(token["day"])
        except ValueError:
            raise CalculationError(f"{token['day']} is not a date.") from None
        return Calculation(day, written(day), (Operand(day, token[0]),))
    unit = unit_named(token["unit"] or "") if token["figure"] else ""
    if not token["figure"] or (token["unit"] and not unit):
        raise CalculationError(
            f"“{token[0]}” cannot be computed. Use figures, dates such as 2026-03-18, + - * / and brackets, "
            "min, max, round, floor, ceil and abs."
        )
    amount = _bounded(Decimal(token["digits"].replace(",", "")))
    value = amount / 100 if unit == "%" else amount
    return Calculation(value, token[0], (Operand(amount, token[0]),), unit=unit, symbol=token["symbol"] or "")


def _operate(left: Calculation, sign: str, right: Calculation) -> Calculation:
    value: Decimal | date
    operands, unit, symbol = left.operands + right.operands, "", left.symbol or right.symbol
    if sign in "×÷":
        if sign == "÷" and not _amount(right):
            raise CalculationError("It divides by zero.")
        value = _bounded(_amount(left) * _amount(right) if sign == "×" else _amount(left) / _amount(right))
        operands = tuple(
            replace(operand, scales=True) if len(side.operands) == 1 else operand
            for side in (left, right)
            for operand in side.operands
        )
        unit = left.unit + right.unit if sign == "×" and "%" not in left.unit + right.unit else ""
        symbol = "" if sign == "÷" and right.symbol else symbol
    elif isinstance(left.value, date) and isinstance(right.value, date) and sign == "−":
        value, unit = Decimal((left.value - right.value).days), "day"
    elif isinstance(left.value, date):
        value = _shifted(left.value, _amount(right) * (1 if sign == "+" else -1), right.unit or "day")
    else:
        value = _bounded(_amount(left) + _amount(right) * (1 if sign == "+" else -1))
        if right.unit == "%" and left.unit != "%" and _amount(left) > 1:
            raise CalculationError("A percentage is added as a factor, as in 200 * (1 + 5%).")
        unit = left.unit if right.unit in ("", left.unit) else ""
    expression = f" {sign} ".join(_bracketed(side) if side.worded else side.expression for side in (left, right))
    return Calculation(value, expression, operands, (*left.steps, *right.steps, value), unit, symbol, compound=True)


def _shifted(day: date, count: Decimal, unit: str) -> date:
    if unit not in _STEPS or count != count.to_integral_value():
        raise CalculationError("A date moves by whole calendar days, weeks, months or years.")
    try:
        moved: date = day + _STEPS[unit] * int(count)
    except (OverflowError, ValueError):
        raise CalculationError("The date is out of range.") from None
    return moved


def _apply(name: str, arguments: list[Calculation]) -> Calculation:
    first, value = arguments[0], arguments[0].value
    if name in ("min", "max"):
        dates = sum(isinstance(argument.value, date) for argument in arguments)
        if len(arguments) < 2 or 0 < dates < len(arguments):
            raise CalculationError(f"{name} takes two or more figures, or dates, with a space after each comma.")
        value = (min if name == "min" else max)(argument.value for argument in arguments)
        word = (("higher", "lower"), ("later", "earlier"))[bool(dates)][name == "min"]
        expression = f"the {word} of {' and '.join(map(_bracketed, arguments))}"
    elif name == "abs" and len(arguments) == 1:
        value, expression = abs(_amount(first)), f"the size of {_bracketed(first)}"
    else:
        places = _amount(arguments[1]) if len(arguments) > 1 else Decimal(0)
        if name == "abs" or len(arguments) > 2 or places not in range(-MOST_PLACES, MOST_PLACES + 1):
            raise CalculationError(f"{name} takes one figure. A rounding may add up to {MOST_PLACES} decimal places.")
        rounding, words = _ROUNDINGS[name]
        value, arguments = _amount(first).quantize(Decimal(1).scaleb(-int(places)), rounding), [first]
        expression = f"{_bracketed(first)} {words}"
    operands = tuple(operand for argument in arguments for operand in argument.operands)
    steps = (*(step for argument in arguments for step in argument.steps), value)
    symbol = max(argument.symbol for argument in arguments)
    return Calculation(value, expression, operands, steps, first.unit, symbol, compound=True, worded=True)


def _bracketed(part: Calculation) -> str:
    return f"({part.expression})" if part.compound else part.expression


def _amount(part: Calculation) -> Decimal:
    if isinstance(part.value, date):
        raise CalculationError("A date can only be moved, compared, or taken from another date.")
    return part.value


def _bounded(amount: Decimal) -> Decimal:
    if abs(amount) >= LARGEST:
        raise CalculationError("A figure is too large.")
    return amount
