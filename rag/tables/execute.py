"""Arithmetic over cells, for the keyless answer and for the model's look-ups alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from rag.tables.calculator import written
from rag.tables.sheets import Cell
from rag.text.values import DateSpan, Number, unit_named

MOST_NAMED, LEAST_BASE = 5, Decimal("0.0001")
_UNMARKED = ("", "", "")
MOST_SHOWN = 12
_HUNDREDTHS = {"pence": "£", "cent": ""}


@dataclass(frozen=True)
class Result:
    text: str
    """The figure, with its unit."""
    cells: Sequence[Cell]
    """What it was worked out from; for the highest or lowest, the cells that hold it."""
    working: list[str] = field(default_factory=list)
    unused: Sequence[Cell] = ()
    is_fall: bool = False


def aggregate(operation: str, cells: Sequence[Cell]) -> Result | None:
    """The "sum", "average", "min" or "max", or None if no cell has a figure. Dates have a "min" and a "max"."""
    figures = {cell: number for cell in cells if (number := cell.number)}
    marks = Counter(mark for cell in figures if any(mark := _mark(cell)))
    usual = marks.most_common(1)[0][0] if marks else _UNMARKED
    figures = {cell: number for cell, number in figures.items() if _mark(cell) in (usual, _UNMARKED)}
    if operation in ("min", "max"):
        ranks = {cell: number.total for cell, number in figures.items()} or {
            cell: Decimal(day.first.toordinal()) for cell in cells if isinstance(day := cell.value, DateSpan)
        }
        end = (min if operation == "min" else max)(ranks.values(), default=None)
        found = [cell for cell in ranks if ranks[cell] == end]
        return Result(found[0].text, found, [], [cell for cell in cells if cell not in ranks]) if found else None
    if not figures:
        return None
    like = Number(Decimal(0), unit=usual[1], currency=usual[0])
    total = sum((number.total for number in figures.values()), Decimal(0))
    addends = (
        f"The sum of {len(figures):,} rows" if len(figures) > MOST_SHOWN else " + ".join(it.text for it in figures)
    )
    working = [f"{addends} = {spelled(total, like)}"]
    if operation == "average":
        working.append(f"{written(total)} ÷ {len(figures):,} = {written(total / len(figures))}")
        total /= len(figures)
    return Result(spelled(total, like), list(figures), working, [cell for cell in cells if cell not in figures])


def compare(operation: str, first: Cell, second: Cell) -> Result | None:
    """The "difference" or percent "change" from the first to the second."""
    one, two = first.number, second.number
    if (
        not (one and two)
        or (operation == "change" and one.total < LEAST_BASE)
        or len({_mark(first), _mark(second)} - {_UNMARKED}) > 1
    ):
        return None
    like, size = one if any(_mark(first)) else two, abs(two.total - one.total)
    working = [f"{max(one.total, two.total):,f} − {min(one.total, two.total):,f} = {written(size)}"]
    text = spelled(size, like).replace("%", " percentage points")
    if operation == "change":
        text = f"{written(round(100 * size / one.total, 2))}%"
        working.append(f"{written(size)} ÷ {one.total:,f} × 100 = {text}")
    return Result(text, [first, second], working, is_fall=two.total < one.total)


def multiplied(counts: Sequence[Number], rates: Sequence[Number | None]) -> Result | None:
    """Each count times its rate, added up. None where a rate is missing, or the rates differ in kind."""
    pairs = [(count, rate) for count, rate in zip(counts, rates, strict=True) if rate]
    if len(pairs) < len(counts) or len({(rate.currency, rate.unit) for _, rate in pairs}) > 1:
        return None
    amount, like = sum((count.total * rate.total for count, rate in pairs), Decimal(0)), pairs[0][1]
    if "%" in (like.unit, counts[0].unit):
        amount, like = amount / 100, counts[0] if like.unit == "%" else like
    elif like.unit in _HUNDREDTHS:
        amount, like = amount / 100, Number(Decimal("0.00"), currency=_HUNDREDTHS[like.unit])
    total = spelled(amount, like)
    steps = " + ".join(" × ".join(spelled(each.total, each) for each in pair) for pair in pairs)
    return Result(total, [], [f"{steps} = {total}"])


def spelled(amount: Decimal, like: Number) -> str:
    """An amount in the currency and unit of another."""
    figure = written(amount, f"{like.currency} " if like.currency.isalpha() else like.currency)
    figure += "0" * (figure[-2:-1] == "." and like.amount.as_tuple().exponent == -2)
    if like.unit in ("", "%"):
        return figure + like.unit
    return f"{figure} {like.unit}{'' if amount == 1 or like.unit in ('km', 'kg', 'pence') else 's'}"


def left_out(cells: Sequence[Cell]) -> str:
    """Names the rows that could not be used; "" if there are none."""
    named = [f"{cell.evidence.row_label or 'a row'} ({cell.text[:40] or 'empty'})" for cell in cells[:MOST_NAMED]]
    more = f", and {len(cells) - MOST_NAMED:,} more" if len(cells) > MOST_NAMED else ""
    return f"Could not use: {'; '.join(named)}{more}." if cells else ""


def _mark(cell: Cell) -> tuple[str, str, str]:
    """Its currency, its unit and what it is for: "$40 a day" does not compare with "$90 a week"."""
    number = cell.number or Number(Decimal(0))
    per = unit_named(cell.text.replace("/", " ").rpartition(" ")[2])
    return number.currency, number.unit, per if per != number.unit else ""
