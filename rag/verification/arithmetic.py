"""A claim's calculations: each operand traced to a source, the result computed, and a rise told from a fall."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise, permutations

from rag.tables.calculator import Calculation, CalculationError, Operand, calculate
from rag.text.values import DateSpan, Number
from rag.text.words import word_set
from rag.verification.agreement import same_currency, same_value, units_in
from rag.verification.claims import Fault, Kind
from rag.verification.figures import Figure, periods_in, read_figures
from rag.verification.sources import Origin, Source
from rag.verification.wording import clause_around, denies, words

MOST_CALCULATIONS = 12
_FACTORS = {Decimal(each) for each in ("0.5", "2", "12", "24", "26", "52", "100", "365", "366", "1000")}
_FACTORS_OF = {"week": (5, 7, 40), "day": (5, 7, 8, 30, 260), "hour": (8, 40, 60, 2080), "minute": (60,)}
_FACTORS_OF |= {"quarter": (3, 4), "year": (12,), "month": (12,)}
"""Constants that are plain only where their unit is spoken of."""
_ROUGHLY = word_set("about around roughly approximately nearly almost")
_RISES = word_set("rise rises rose risen increase increases increased grew grown growth")
_FALLS = word_set("fall falls fell fallen decrease decreases decreased dropped decline declined reduced reduction")
_OLD, _NEW = word_set("was were from previously formerly old"), word_set("is are to now new currently")


@dataclass(frozen=True)
class Result:
    calculation: Calculation
    sources: tuple[Source, ...]
    """Of its operands, through any earlier results."""
    working: tuple[str, ...]
    constants: tuple[Decimal, ...] = ()

    def gives(self, stated: Figure, text: str = "") -> bool:
        """Whether a figure is its result or one of its steps, perhaps rounded."""
        if isinstance(stated.value, DateSpan) and stated.value.month:
            days = (DateSpan.of(step) for step in self.calculation.steps if isinstance(step, date))
            return any(stated.value.overlaps(day) for day in days)
        rough = bool(_ROUGHLY & set(words(text[: stated.start])[-2:]))
        numbers = [each for each in (stated.number, *stated.others) if isinstance(each, Number)]
        return any(_rounds_to(step, number, rough) for step in self.calculation.steps for number in numbers)

    def difference(self, stated: Figure) -> Fault | None:
        """A result is in the units of what it was computed from."""
        said, numbers = stated.value, [each.figure.number for each in self.sources if each.figure.number]
        if not isinstance(said, Number) or said.unit == "%":
            return None
        currencies = {number.currency for number in numbers if number.currency}
        units = {number.unit.split(" ")[-1] for number in numbers} - {"", "%"}
        unknown = [each for each in self.sources if each.figure.number and not each.figure.family]
        units |= {unit for each in unknown for unit in units_in(" ".join(each.labels))}
        units |= {"day"} if any(isinstance(each.value, date) for each in self.calculation.operands) else set()
        unit, factors = said.unit.split(" ")[-1], {each.value for each in self.calculation.operands if each.scales}
        converted = bool(factors & set(_FACTORS_OF.get(unit, ()))) or any(x.figure.period == unit for x in self.sources)
        if said.currency and currencies:
            fits = any(same_currency(said.currency, each) for each in currencies)
        elif said.currency:
            fits = bool(unknown or not units or units & {"cent", "pence"})
        else:
            fits = not unit or unit in units or converted or not (units or currencies)
        message = f"“{stated.text}” is not in the unit of the figures in {self.calculation.expression}."
        return None if fits else Fault(Kind.UNIT, message)


def compute(
    expression: str, find: Callable[[Figure], Source | None], earlier: Sequence[Result], said: str
) -> Result | Fault:
    """`find` gives an operand's source. `said` is the claim with its question and units, for telling constants."""
    try:
        calculation = calculate(expression)
    except CalculationError as error:
        return Fault(Kind.ARITHMETIC, f"The calculation “{expression[:100]}” failed. {error}")
    sources, working, constants = list[Source](), list[str](), list[Decimal]()
    for operand in calculation.operands:
        value = operand.value
        figure = Figure(DateSpan.of(value) if isinstance(value, date) else Number(value), operand.text)
        percent = isinstance(value, Decimal) and Figure(Number(value * 100, "%"), operand.text)
        if source := find(figure) or (percent and find(percent)) or _edge_of_month(value, find):
            sources.append(source)
        elif result := next((each for each in reversed(earlier) if each.gives(figure)), None):
            sources, working = [*sources, *result.sources], [*working, *result.working]
            constants += result.constants
        elif isinstance(value, Decimal) and _is_constant(operand, calculation, said):
            constants.append(value)
        else:
            where = "the cited units, the question or an earlier result. Cite its unit, or work it out first"
            return Fault(Kind.ARITHMETIC, f"In “{expression}”, {operand.text} is not in {where}.")
    return Result(calculation, tuple(sources), (*dict.fromkeys(working), calculation.working), tuple(constants))


def unwritten(stated: Figure, known: Sequence[tuple[Figure, Source]]) -> Iterator[Result]:
    """One step on two of the claim's other figures, for a sum too plain for the model to have written out."""
    amounts = [(figure, figure.value, source) for figure, source in known if isinstance(figure.value, Number)]
    for (one, left, first), (two, right, second) in permutations(amounts[:6], 2):
        signs = "+-" if one.family == two.family == stated.family else "*" if one.family == stated.family else ""
        for sign in signs if stated.family else "":
            terms = [
                f"{each.currency * (len(each.currency) == 1)}{each.total:f}{'%' * (each.unit == '%')}"
                for each in (left, right)
            ]
            try:
                calculation = calculate(f" {sign} ".join(terms))
            except CalculationError:
                continue
            if stated.number and calculation.value == stated.number.total:
                yield Result(calculation, (first, second), (calculation.working,))


def wrong_direction(text: str, bound: Sequence[tuple[Figure, Source]], answer: str) -> Fault | None:
    """`bound` has the claim's figures from documents, and its operands. `answer` is all that was claimed so far."""
    if not (said := _direction(text)) or denies(text):
        return None
    sources = {
        each.figure.number.total: each
        for _, each in bound
        if each.figure.number and each.figure.family != "year's number"
    }
    for old, new in permutations(list(sources.values())[:6], 2):
        if old.figure.family == new.figure.family and _is_before(old, new, (text, answer)):
            assert old.figure.number and new.figure.number
            if (new.figure.number.total > old.figure.number.total) != (said > 0):
                change = "a fall" if said > 0 else "a rise"
                return Fault(Kind.DIRECTION, f"From {old.figure.text} to {new.figure.text} is {change}.")
            return None
    if sources and all(_direction(each.text) == -said for each in sources.values()):
        return Fault(Kind.DIRECTION, f"The source tells of {'a fall' if said > 0 else 'a rise'}.")
    return None


def _rounds_to(step: Decimal | date, number: Number, rough: bool) -> bool:
    if isinstance(step, date):
        return number.total == step.year
    places = number.amount.normalize() if rough else number.amount
    exact = [abs(step), abs(step) / number.scale, *([abs(step) * 100] if number.unit in ("%", "cent") else [])]
    half = Decimal(5).scaleb(int(places.as_tuple().exponent) - 1)
    return any(-half < abs(number.amount) - each <= half for each in exact)


def _edge_of_month(value: Decimal | date, find: Callable[[Figure], Source | None]) -> Source | None:
    """The first or last day of a month or year that is spoken of."""
    if not isinstance(value, date) or value == date.max or 1 not in (value.day, (value + timedelta(1)).day):
        return None
    whole_year = (value.month, value.day) in ((1, 1), (12, 31))
    return find(Figure(DateSpan(value.year, None if whole_year else value.month), str(value)))


def _is_constant(operand: Operand, calculation: Calculation, said: str) -> bool:
    if operand.value in (0, 1, 12, 100) or (operand.scales and operand.value in _FACTORS):
        return operand.scales or operand.value in (0, 1) or operand.text == "100%" or "month" in units_in(said)
    units = units_in(said) | set(periods_in(said)) | {word.removesuffix("s") for word in words(said)}
    if operand.scales and any(operand.value in _FACTORS_OF.get(unit, ()) for unit in units):
        return True
    # The months of a part year, counted from a date: the working shows them.
    dated = any(figure.family == "date" for figure in read_figures(said))
    return dated and operand.value in range(12) and any(each.value == 12 for each in calculation.operands)


def _direction(text: str) -> int:
    said = words(text)
    pairs = set(pairwise(said))
    rises, falls = (
        any({(way, "by"), (way, "from"), ("went", way), ("goes", way), ("gone", way)} & pairs)
        or bool(verbs & set(said))
        for way, verbs in (("up", _RISES), ("down", _FALLS))
    )
    falls = falls and not {"under", "within", "on", "in", "into", "between"} & {b for a, b in pairs if a[:4] == "fall"}
    return rises - falls


def _is_before(old: Source, new: Source, texts: Sequence[str]) -> bool:
    """By the dates or tenses beside each figure in the answer, or else in the documents."""
    places = [[_era(text, _stated(text, each)) for each in (old, new)] for text in texts]
    places.append([_era(each.text, each.figure) for each in (old, new)])
    for one, two in places:
        for first, second in zip(one, two, strict=True):
            if first and second and first != second:
                return first < second
    labels = [f"{each.unit.column_label}, {each.unit.row_label}" if each.unit else "" for each in (old, new)]
    days = [[f.value.first for f in read_figures(label) if isinstance(f.value, DateSpan)] for label in labels]
    return all(days) and days[0] < days[1] and Origin.ASKER not in (old.origin, new.origin)


def _stated(text: str, source: Source) -> Figure | None:
    return next((figure for figure in read_figures(text) if same_value(figure, source)), None)


def _era(text: str, figure: Figure | None) -> tuple[int, int]:
    """The day that follows a figure, and 1 for the past or 2 for the present; 0 where its clause shows none."""
    if not figure:
        return 0, 0
    before, after = clause_around(text, figure.start, figure.end)
    day = next((each.value for each in read_figures(after)[:1] if isinstance(each.value, DateSpan)), None)
    near = [word for word in words(before)[-2:] if word in _OLD | _NEW]
    return day.first.toordinal() if day and day.year else 0, (1 if near[-1] in _OLD else 2) if near else 0
