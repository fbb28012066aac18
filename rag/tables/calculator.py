"""The one calculator. It parses an expression, and never runs it as code.

"min(18 * 7 / 12, 10)" has the working "the lower of (18 × 7 ÷ 12) and 10 = 10".
"""

import ast
import re
from dataclasses import dataclass, replace
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal

from dateutil.relativedelta import relativedelta

from rag.errors import PolicybotError
from rag.text.phrases import spelled
from rag.text.values import unit_named

LONGEST_EXPRESSION, MOST_PLACES, LARGEST = 600, 6, Decimal(10) ** 15

_LITERAL = re.compile(
    r"""(?P<day>\d{4}-\d\d-\d\d)(?!\d)
    |(?P<symbol>[$€£¥₹]?)(?P<digits>\d{1,3}(?:,\d{2,3}){0,5},\d{3}(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)
     (?:\ ?(?P<unit>%|(?:(?:working|business|calendar)\ )?[a-z]{2,}))?""",
    re.VERBOSE,
)
_SPELLINGS = str.maketrans("×÷−–[]\n", "*/--() ")
_SIGNS = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×", ast.Div: "÷"}
_ROUNDINGS = {"round": (ROUND_HALF_UP, ""), "floor": (ROUND_FLOOR, " down"), "ceil": (ROUND_CEILING, " up")}
_STEPS = {"day": relativedelta(days=1), "week": relativedelta(weeks=1), "month": relativedelta(months=1)}
_STEPS |= {"": _STEPS["day"], "calendar day": _STEPS["day"], "year": relativedelta(months=12)}
_UNREADABLE = "Use only figures, dates such as 2026-03-18, + - * /, brackets, min, max, round, floor, ceil and abs."
_FIGURE, _PRODUCT, _SUM, _WORDS = range(4)
"""How loosely a part holds together, which decides where it needs brackets."""


class CalculationError(PolicybotError):
    """Its message says what is wrong with the expression."""


@dataclass(frozen=True)
class Operand:
    value: Decimal | date
    """15 for "15%"."""
    text: str
    scales: bool = False
    """Whether it multiplies or divides."""


@dataclass(frozen=True)
class Calculation:
    value: Decimal | date
    """Not rounded. A date minus a date is a number of days."""
    expression: str
    operands: tuple[Operand, ...]
    steps: tuple[Decimal | date, ...] = ()
    """The result of each operation, the last being `value`."""
    unit: str = ""
    symbol: str = ""
    looseness: int = _FIGURE

    @property
    def working(self) -> str:
        exact = isinstance(self.value, date) or self.value == round(self.value, 4)
        return f"{self.expression} {'=' if exact else '≈'} {written(self.value, self.symbol)}"


def calculate(expression: str) -> Calculation:
    """Anything after "=" is ignored. Raises CalculationError."""
    if len(expression) > LONGEST_EXPRESSION:
        raise CalculationError(f"An expression may have at most {LONGEST_EXPRESSION} characters.")
    text = expression.partition("=")[0].lower().translate(_SPELLINGS).replace(" x ", " * ")
    literals = {f"N{found.start()}": _literal(found) for found in _LITERAL.finditer(text)}
    try:
        return _walk(
            ast.parse(_LITERAL.sub(lambda found: f" N{found.start()} ", text).strip(), mode="eval").body, literals
        )
    except (SyntaxError, ValueError, RecursionError):
        raise CalculationError(_UNREADABLE) from None


def written(value: Decimal | date, symbol: str = "") -> str:
    """A result as it is shown: "1,250.5", "$1,250.50" or "16 June 2026"."""
    if isinstance(value, date):
        return spelled(value)
    places = 4 if abs(value) < 1 or value == round(value, 4) else 2
    digits = f"{abs(value).quantize(Decimal(10) ** -places, ROUND_HALF_UP).normalize():,f}"
    return f"{'−' * (value < 0 and digits != '0')}{symbol}{digits}{'0' * bool(symbol and digits[-2:-1] == '.')}"


def _walk(node: ast.expr, literals: dict[str, Calculation]) -> Calculation:
    match node:
        case ast.Name(name) if name in literals:
            return literals[name]
        case ast.UnaryOp(ast.USub(), operand):
            inner = _walk(operand, literals)
            return replace(inner, value=-_amount(inner), expression=f"−{_within(inner, _FIGURE)}")
        case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
            return _operate(_walk(left, literals), _SIGNS[type(sign)], _walk(right, literals))
        case ast.Call(ast.Name(name), [_, *_] as arguments, []) if name in ("min", "max", "abs", *_ROUNDINGS):
            return _apply(name, [_walk(argument, literals) for argument in arguments])
    raise CalculationError(_UNREADABLE)


def _literal(found: re.Match[str]) -> Calculation:
    if found["day"]:
        try:
            day = date.fromisoformat(found["day"])
        except ValueError:
            raise CalculationError(f"{found['day']} is not a date.") from None
        return Calculation(day, written(day), (Operand(day, found[0]),))
    amount, unit = _bounded(Decimal(found["digits"].replace(",", ""))), unit_named(found["unit"] or "")
    if found["unit"] and not unit:
        raise CalculationError(_UNREADABLE)
    value = amount / 100 if unit == "%" else amount
    return Calculation(value, found[0], (Operand(amount, found[0]),), unit=unit, symbol=found["symbol"])


def _operate(left: Calculation, sign: str, right: Calculation) -> Calculation:
    sides, way, scales = (left, right), -1 if sign == "−" else 1, sign in "×÷"
    value: Decimal | date
    if scales:
        if sign == "÷" and not _amount(right):
            raise CalculationError("It divides by zero.")
        value = _bounded(_amount(left) * _amount(right) if sign == "×" else _amount(left) / _amount(right))
    elif isinstance(left.value, date) and isinstance(right.value, date) and sign == "−":
        value = Decimal((left.value - right.value).days)
    elif isinstance(left.value, date):
        value = _moved(left.value, _amount(right) * way, right.unit)
    elif right.unit == "%" != left.unit and left.value > 1:
        raise CalculationError("A percentage is added as a factor, as in 200 * (1 + 5%).")
    else:
        value = _bounded(left.value + _amount(right) * way)
    looseness = _PRODUCT if scales else _SUM
    return Calculation(
        value,
        f"{_within(left, looseness)} {sign} {_within(right, looseness - 1)}",
        tuple(
            replace(x, scales=x.scales or (scales and len(side.operands) == 1)) for side in sides for x in side.operands
        ),
        (*left.steps, *right.steps, value),
        next((side.unit for side in sides if side.unit in _STEPS and side.unit), "" if scales else left.unit),
        "" if sign == "÷" and right.symbol else left.symbol or right.symbol,
        looseness,
    )


def _moved(day: date, count: Decimal, unit: str) -> date:
    if unit not in _STEPS or count != count.to_integral_value():
        raise CalculationError("A date moves by whole calendar days, weeks, months or years.")
    try:
        moved: date = day + _STEPS[unit] * int(count)
    except (OverflowError, ValueError):
        raise CalculationError("The date is out of range.") from None
    return moved


def _apply(name: str, parts: list[Calculation]) -> Calculation:
    first, shown = parts[0], [_within(part, _FIGURE) for part in parts]
    if name in ("min", "max"):
        if len(parts) < 2 or len({type(part.value) for part in parts}) > 1:
            raise CalculationError(f"{name} takes two or more figures, or dates, with a space after each comma.")
        value = (min if name == "min" else max)(part.value for part in parts)
        word = (("higher", "lower"), ("later", "earlier"))[isinstance(value, date)][name == "min"]
        expression = f"the {word} of {' and '.join(shown)}"
    elif name == "abs" and len(parts) == 1:
        value, expression = abs(_amount(first)), f"the size of {shown[0]}"
    else:
        places = _amount(parts.pop()) if len(parts) == 2 else Decimal(0)
        if name == "abs" or len(parts) > 1 or places not in range(-MOST_PLACES, MOST_PLACES + 1):
            raise CalculationError(f"{name} takes one figure. A rounding may add up to {MOST_PLACES} decimal places.")
        value = _amount(first).quantize(Decimal(1).scaleb(-int(places)), _ROUNDINGS[name][0])
        expression = f"{shown[0]} rounded{_ROUNDINGS[name][1]}"
    operands = tuple(operand for part in parts for operand in part.operands)
    steps = (*(step for part in parts for step in part.steps), value)
    return Calculation(value, expression, operands, steps, first.unit, max(part.symbol for part in parts), _WORDS)


def _within(part: Calculation, looseness: int) -> str:
    return f"({part.expression})" if part.looseness > looseness else part.expression


def _amount(part: Calculation) -> Decimal:
    if isinstance(part.value, date):
        raise CalculationError("A date can only be moved, compared, or taken from another date.")
    return part.value


def _bounded(amount: Decimal) -> Decimal:
    if abs(amount) >= LARGEST:
        raise CalculationError("A figure is too large.")
    return amount
