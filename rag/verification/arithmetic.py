"""A claim's calculations: each operand traced to a source, the result computed, and a rise told from a fall."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise, permutations

from rag.calendars.dates import rules_in
from rag.tables.calculator import Calculation, CalculationError, Operand, calculate
from rag.text.values import WEEKDAYS, DateSpan, Number, periods_in
from rag.text.words import word_set, words
from rag.verification.agreement import periods_of, same_value, units_of
from rag.verification.claims import Fault, Kind
from rag.verification.figures import CLOCK, Figure, read_figures
from rag.verification.sources import Origin, Source
from rag.verification.wording import clause_around, denies

_PLAIN = frozenset(map(Decimal, ("0.5", "2", "12", "24", "26", "52", "100", "365", "366", "1000")))
_SPANS: dict[object, str] = {60: "minute hour", 8: "hour day", 24: "hour day", 40: "hour week", 2080: "hour year"}
_SPANS |= {7: "day week", 30: "day month", 260: "day year", 365: "day year", 366: "day year", 52: "week year"}
_SPANS |= {5: "day week", 26: "fortnight year", 3: "month quarter", 12: "month year", 4: "quarter year"}
"""How many of one unit make another. Each is a constant where one of the two is spoken of."""
_TIMES = ("minute", "hour", "day", "week", "month", "year")
_RISES = word_set("rise rises rose risen increase increases increased grew grown growth")
_FALLS = word_set("fell fallen decrease decreases decreased dropped decline declined reduced reduction")
_TENSES = dict.fromkeys(("was", "were", "from", "previously"), 1) | dict.fromkeys(("is", "are", "to", "now"), 2)


def compute(expression: str, find: Callable[[Figure], Source | None], said: str, asked: str) -> list[Source] | Fault:
    """The result, then its steps and constants. `find` gives an operand's source, and `said` is the words around it."""
    try:
        calculation = calculate(expression)
    except CalculationError as error:
        return Fault(Kind.ARITHMETIC, f"The calculation “{expression[:100]}” failed. {error}")
    terms = list[tuple[Operand, Source]]()
    for operand in calculation.operands:
        source = next(filter(None, map(find, _readings(operand))), None)
        if (not source or source.origin is Origin.CONTEXT) and _is_constant(operand, calculation, f"{said} {asked}"):
            source = Source(_figure(operand.value), Origin.ASKER, labels=tuple(_span(operand)[:1]))
        if not source:
            where = "the cited units, the question or an earlier result. Cite its unit, or work it out first"
            return Fault(Kind.ARITHMETIC, f"In “{expression}”, {operand.text} is not in {where}.")
        terms.append((operand, source))
    operands = tuple(each for _, source in terms for each in source.operands or [source])
    lines = (*dict.fromkeys(line for _, source in terms for line in source.working), calculation.working)
    # "9000 * 1" does not make the asker's guess a result.
    guesses = [x.figure.number.total for x in operands if x.origin is Origin.ASKER and x.text and x.figure.number]
    steps = [value for value in reversed(calculation.steps) if "min(" in expression or value not in guesses]
    labels = _measures(terms, calculation.expression, asked)
    results = [Source(_figure(x), Origin.COMPUTED, labels=labels, operands=operands, working=lines) for x in steps]
    return results and [*results, *(each for each in operands if not each.text)]


def _span(operand: Operand) -> list[str]:
    return _SPANS.get(operand.value, "").split() if operand.scales else []


def _measures(terms: Sequence[tuple[Operand, Source]], expression: str, asked: str) -> tuple[str, str]:
    """The units that a result may be in, and the periods that it may be per, in words."""
    periods = {period for _, x in terms if x.figure.unit != "%" for period in periods_of(x, x.labels)}
    units = {source.figure.period for _, source in terms if "÷" in expression}
    for operand, source in terms:
        own = {unit for money in (True, False) for unit in units_of(source, source.labels, money=money)}
        units |= {"day"} if isinstance(operand.value, date) else {"hour" if x == CLOCK else x for x in own}
        divides, span = f"÷ {operand.text}" in expression, _span(operand)
        units -= {source.figure.unit} if divides else set()
        if span and span[0] in own:  # A month's pay times 12 months is a year's, and 16 hours over 8 are days.
            periods = {span[not divides] if period == span[divides] else period for period in periods}
            units |= {span[divides]}
    if "×" in expression and "÷" not in expression:  # 3 days of 8 hours are 24 hours, and not 24 days.
        units -= {*[unit for unit in _TIMES if unit in units][1:]}
    return " , ".join(units), " , ".join(f"per {period}" for period in {*periods, *periods_in(asked)})


def follows_rule(stated: Figure, text: str, today: date) -> bool:
    """Whether a date is, say, "the second Monday in May", where the text has that."""
    if not (isinstance(stated.value, DateSpan) and stated.value.day):
        return False
    day = stated.value.in_year(today.year).first
    return stated.value.weekday in (None, day.weekday()) and any(day in it.days(day.year) for it in rules_in(text))


def wrong_direction(text: str, sources: Sequence[Source], answer: str) -> Fault | None:
    """`sources` are those of the claim's figures and operands. `answer` is the text of all the claims."""
    if not (said := _direction(text)) or denies(text):
        return None
    amounts = {each.figure.value.total: each for each in sources if isinstance(each.figure.value, Number)}
    for (before, old), (after, new) in permutations(list(amounts.items())[:6], 2):
        times = zip(_when(old, text, answer), _when(new, text, answer), strict=True)
        if old.figure.family == new.figure.family and next((a < b for a, b in times if a and b and a != b), False):
            message = f"From {old.figure.text} to {new.figure.text} is {'a fall' if said > 0 else 'a rise'}."
            return None if (after > before) == (said > 0) else Fault(Kind.DIRECTION, message)
    if amounts and all(_direction(each.text) == -said for each in amounts.values()):
        return Fault(Kind.DIRECTION, f"The source tells of {'a fall' if said > 0 else 'a rise'}.")
    return None


def _figure(value: Decimal | date) -> Figure:
    return Figure(DateSpan.of(value) if isinstance(value, date) else Number(value), str(value))


def _readings(operand: Operand) -> list[Figure]:
    """0.15 may be 15% or 15p, and 2016 a year. A date may be "the 25th", or a named month's first or last day."""
    value = operand.value
    if not isinstance(value, date):
        years = [each for each in read_figures(operand.text) if isinstance(each.value, DateSpan)]
        return [_figure(value), Figure(Number((value * 100).normalize(), "%" * (value >= 1)), operand.text), *years]
    month = None if (value.month, value.day) in ((1, 1), (12, 31)) else value.month
    at_edge = not month or 1 in (value.day, (value + timedelta(1)).day)
    nth = Figure(Number(Decimal(value.day), ordinal=True), operand.text)
    return [_figure(value), *[Figure(DateSpan(value.year, month), operand.text)] * at_edge, nth]


def _is_constant(operand: Operand, calculation: Calculation, said: str) -> bool:
    spoken = any(unit in said.lower() for unit in _span(operand) if unit not in ("month", "year"))
    if operand.value in (0, 1) or operand.text == "100%" or (operand.scales and operand.value in _PLAIN) or spoken:
        return True
    if isinstance(calculation.value, date):  # The step to a weekday, which is checked where it is stated.
        return operand.value in range(8) and any(day.lower() in said.lower() for day in WEEKDAYS)
    # The months of a part year, counted from a date: the working shows them.
    dated = any(figure.family in ("date", "month") for figure in read_figures(said))
    return dated and operand.value in range(13) and any(each.value == 12 for each in calculation.operands)


def _direction(text: str) -> int:
    """1 for a rise, -1 for a fall, and 0 for neither or both."""
    said = words(text)
    ways = {a if b in ("by", "from") else b for a, b in pairwise(said) if {a, b} & {"by", "from", "went", "gone"}}
    falls = bool(ways & {"down", "fall", "falls"} or _FALLS.intersection(said))
    return bool("up" in ways or _RISES.intersection(said)) - falls


def _when(source: Source, *texts: str) -> list[int]:
    """A figure's tense in each text and in its source, and then the date of its cell. 0 is unknown."""
    times = []
    for text in (*texts, source.text):
        figure = next((each for each in read_figures(text) if same_value(each, source)), None)
        before = words(clause_around(text, figure.start, figure.end)[0])[-2:] if figure else []
        times.append(next((_TENSES[word] for word in reversed(before) if word in _TENSES), 0))
    labels = read_figures(f"{source.unit.column_label}, {source.unit.row_label}") if source.unit else ()
    return [*times, next((each.value.first.toordinal() for each in labels if isinstance(each.value, DateSpan)), 0)]
