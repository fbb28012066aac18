"""Plain arithmetic, for the formulas of a workbook that a program wrote and Excel never calculated.

Whatever is not known here has no value, so that no guess is ever shown as a figure.
"""

from __future__ import annotations

import io
import operator
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import cached_property, partial
from typing import Any

import openpyxl
from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils.cell import range_boundaries

MAX_CELLS_VISITED = 2_000_000
MAX_SHEET_CELLS = 500_000


def _rounded(way: str, amount: float, places: float = 0) -> float:
    return float(Decimal(f"{amount:.15g}").quantize(Decimal(1).scaleb(-int(places)), way))


OPERATORS: dict[str, tuple[int, Callable[[Any, Any], Any]]] = {
    **{sign: (1, how) for sign, how in (("=", operator.eq), ("<>", operator.ne), ("<", operator.lt))},
    **{sign: (1, how) for sign, how in (("<=", operator.le), (">", operator.gt), (">=", operator.ge))},
    "+": (2, operator.add),
    "-": (2, operator.sub),
    "*": (3, operator.mul),
    "/": (3, operator.truediv),
    "^": (4, operator.pow),
}
OF_NUMBERS: dict[str, Callable[[list[float]], float]] = {
    "SUM": sum,
    "MIN": min,
    "MAX": max,
    "COUNT": len,
    "AVERAGE": lambda numbers: sum(numbers) / len(numbers),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ROUND": partial(_rounded, ROUND_HALF_UP),
    "ROUNDUP": partial(_rounded, ROUND_UP),
    "ROUNDDOWN": partial(_rounded, ROUND_DOWN),
    "ABS": abs,
    "IF": lambda test, then, otherwise=False: then if _number(test) else otherwise,
    "HYPERLINK": lambda address, label=None: label or address,
}
UNKNOWN = (ArithmeticError, LookupError, TypeError, ValueError, RecursionError, TokenizerError)


class Calculator:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._sheets: dict[str, dict[tuple[int, int], Any]] = {}
        self._visited = 0

    def value(self, sheet: str, row: int, column: int) -> float | str | None:
        """Rows and columns are counted from 0."""
        try:
            value = self._cell(sheet, row + 1, column + 1)
        except UNKNOWN:
            return None
        return value if isinstance(value, int | float | str) else None

    @cached_property
    def _book(self) -> Any:
        return openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, keep_links=False)

    def _cell(self, sheet: str, row: int, column: int) -> Any:
        self._visited += 1
        if self._visited > MAX_CELLS_VISITED:
            raise OverflowError
        if sheet not in self._sheets:
            self._sheets[sheet] = self._load(sheet)
        cells = self._sheets[sheet]
        value = cells.get((row, column))
        if isinstance(value, _Formula):
            # It stays so if it fails, or refers to itself.
            cells[row, column] = ValueError
            tokens = [token for token in Tokenizer(value).items if token.type != Token.WSPACE][::-1]
            value = self._expression(tokens, sheet)
            if tokens:
                raise ValueError
            cells[row, column] = value = 0 if value is None else value
        if not (value is None or isinstance(value, int | float | str)):
            raise TypeError
        return value

    def _load(self, sheet: str) -> dict[tuple[int, int], Any]:
        source, cells = self._book[sheet], {}
        source.reset_dimensions()
        for cell in (cell for row in source.iter_rows() for cell in row if cell.value is not None):
            is_formula = cell.data_type == "f" and isinstance(cell.value, str)
            cells[cell.row, cell.column] = (
                _Formula(cell.value) if is_formula else ValueError if cell.data_type == "e" else cell.value
            )
            if len(cells) > MAX_SHEET_CELLS:
                self._visited = MAX_CELLS_VISITED
                raise OverflowError
        return cells

    def _expression(self, tokens: list[Token], sheet: str, binding: int = 0) -> Any:
        """`tokens` are last first, and are used up."""
        value = self._operand(tokens, sheet)
        while tokens and tokens[-1].type == Token.OP_IN and OPERATORS[tokens[-1].value][0] > binding:
            strength, how = OPERATORS[tokens.pop().value]
            other = self._expression(tokens, sheet, strength)
            are_words = strength == 1 and isinstance(value, str) and isinstance(other, str)
            value = how(value.casefold(), other.casefold()) if are_words else how(_number(value), _number(other))
        return value

    def _operand(self, tokens: list[Token], sheet: str) -> Any:
        token = tokens.pop()
        if token.type == Token.OP_PRE:
            return _number(self._operand(tokens, sheet)) * (-1 if token.value == "-" else 1)
        value: Any
        if token.subtype == Token.OPEN:
            arguments = [self._expression(tokens, sheet)]
            while (closing := tokens.pop()).type == Token.SEP:
                arguments.append(self._expression(tokens, sheet))
            if closing.subtype != Token.CLOSE:
                raise ValueError
            value = _call(token.value[:-1].upper(), arguments)
        elif token.subtype == Token.RANGE:
            value = self._range(token.value, sheet)
        elif token.subtype == Token.TEXT:
            value = token.value[1:-1].replace('""', '"')
        else:
            value = float(token.value)
        while tokens and tokens[-1].type == Token.OP_POST:
            value = _number(value) / 100
            tokens.pop()
        return value

    def _range(self, reference: str, sheet: str) -> Any:
        named, _, area = reference.rpartition("!")
        left, top, right, bottom = range_boundaries(area.replace("$", ""))
        sheet = named.strip("'").replace("''", "'") or sheet
        values = [self._cell(sheet, row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)]
        return values if ":" in area else values[0]


class _Formula(str):
    pass


def _call(name: str, arguments: list[Any]) -> Any:
    if not name:
        (inner,) = arguments
        return inner
    if name in FUNCTIONS:
        return FUNCTIONS[name](*arguments)
    values = (value for argument in arguments for value in (argument if isinstance(argument, list) else [argument]))
    return OF_NUMBERS[name](
        [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
    )


def _number(value: Any) -> float:
    if value is not None and not isinstance(value, int | float):
        raise TypeError
    return float(value or 0)
