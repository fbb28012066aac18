"""Checks a model's claims against what they cite. It stops on contradiction, never on ignorance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise

from rag.evidence import Evidence
from rag.question.ask import Ask
from rag.text.values import WEEKDAYS, Code, Contact, DateSpan, Number
from rag.text.words import subject_stems
from rag.verification import rivals, sense
from rag.verification.agreement import difference, same_value, wrong_weekday
from rag.verification.arithmetic import MOST_CALCULATIONS, Result, compute, unwritten, wrong_direction
from rag.verification.claims import Claim, Fault, Kind, Support
from rag.verification.echoes import echoed
from rag.verification.figures import Figure, read_figures
from rag.verification.sources import (
    Origin,
    Source,
    askers_sources,
    askers_words,
    context_of,
    context_sources,
    neighbours,
    own_sources,
)
from rag.verification.wording import is_foreign, words

__all__ = ["Claim", "Fault", "Kind", "Support", "verify", "verify_remark"]

LONGEST_CLAIM = 2000
_TOO_LONG = Fault(Kind.UNRELATED, "This is too long to check. Write one short sentence at a time.")


def verify(claims: Sequence[Claim], ask: Ask, seen: Sequence[Evidence]) -> list[Support | Fault]:
    """One outcome a claim. `seen` is every unit that the model was shown."""
    answer = _Answer(claims, ask, seen)
    return [_TOO_LONG if len(claim.text) > LONGEST_CLAIM else _Check(claim, answer).outcome() for claim in claims]


def verify_remark(text: str, ask: Ask, seen: Sequence[Evidence]) -> Fault | None:
    """For words that cite nothing: each figure, name, contact and link must be in `seen` or the question."""
    if len(text) > LONGEST_CLAIM:
        return _TOO_LONG
    answer = _Answer([Claim(text, ())], ask, seen)
    for figure in read_figures(text, answer.foreign):
        sources = (each for unit in seen for each in (*answer.own(unit), *answer.context(unit)))
        found = (each for group in (answer.askers, sources) for each in group if same_value(figure, each))
        known = figure.is_loose or any(not difference(figure, text, each) for each in found)
        if not (known or _is_spelled_in(figure, answer.shown)):
            return _absent(figure, "the passages or the question")
    return None if answer.foreign else sense.invented_name(text, answer.shown, seen)


class _Answer:
    """What the claims of one answer share."""

    def __init__(self, claims: Sequence[Claim], ask: Ask, seen: Sequence[Evidence]) -> None:
        self.ask, self.seen = ask, seen
        self.text = "\n".join(claim.text[:LONGEST_CLAIM] for claim in claims)
        self.cited = list(dict.fromkeys(unit for claim in claims for unit in claim.evidence))
        self.calculations = " ; ".join(each for claim in claims for each in claim.calculations[:MOST_CALCULATIONS])
        self.foreign = is_foreign(self.text) and (len(words(self.text)) > 8 or is_foreign(ask.question.text))
        self.askers = list(askers_sources(ask))
        self.results: list[Result] = []
        self.own = cache(lambda unit: list(own_sources(unit)))
        self.context = cache(lambda unit: list(context_sources(unit)))

    @cached_property
    def shown(self) -> str:
        return f"{_text_of([*self.cited, *self.seen])}\n{' '.join(askers_words(self.ask))}"


class _Check:
    def __init__(self, claim: Claim, answer: _Answer) -> None:
        self.claim, self.answer, self.text = claim, answer, claim.text
        self.units = list(dict.fromkeys(claim.evidence))
        self.figures = read_figures(claim.text, answer.foreign)
        self.cited = [source for unit in self.units for source in answer.own(unit)]
        self.context = [source for unit in self.units for source in answer.context(unit)]
        self.bound: list[tuple[Figure, Source]] = []
        self.computed: list[tuple[Figure, Result]] = []
        self.miscalculated: list[Fault] = []
        self.results: list[Result] = []

    def outcome(self) -> Support | Fault:
        self._calculate()
        # A figure that is found nowhere gets a second try, as a sum of those that were.
        for figure in [figure for figure in self.figures if self._bind(figure)]:
            if result := next(unwritten(figure, self.bound), None):
                self.answer.results.append(result)
            if fault := self._bind(figure):
                return fault
        return self._contradiction() or self._support()

    @cached_property
    def nearby(self) -> list[Source]:
        """From units that the claim could have cited, those that share most of its words first."""
        units = [*self.answer.cited, *neighbours(self.units or self.answer.cited, self.answer.seen)]
        said = subject_stems(self.text)
        ranked = sorted(dict.fromkeys(units), key=lambda unit: -len(said & subject_stems(unit.text)))
        return [source for unit in ranked if unit not in self.units for source in self.answer.own(unit)]

    def _calculate(self) -> None:
        def find(operand: Figure) -> Source | None:
            groups = (self.cited, self.answer.askers, self.context, self.nearby)
            found = [each for group in groups for each in group if same_value(operand, each)]
            found = [each for each in found if not difference(operand, "", each)]
            return min(found, key=lambda each: not (each.figure.end and each.figure.family), default=None)

        said = " \n".join([self.text, *askers_words(self.answer.ask), *(unit.text for unit in self.units)])
        for expression in self.claim.calculations[:MOST_CALCULATIONS]:
            if isinstance(result := compute(expression, find, self.answer.results, said), Fault):
                self.miscalculated.append(result)
            elif result.calculation.steps:
                self.results.append(result)
                self.answer.results.append(result)

    def _bind(self, figure: Figure) -> Fault | None:
        """Finds where a figure came from, or says what is wrong with the likeliest place."""
        faults: list[Fault] = []
        for place in self._places(figure):
            if isinstance(place, Result):
                fault = place.difference(figure)
            elif faults and place.origin is not Origin.CITED and not place.figure.family:
                continue  # A bare number elsewhere cannot outweigh a cited one.
            else:
                fault = self._source_fault(figure, place)
            if not fault:
                self.computed += [(figure, place)] if isinstance(place, Result) else []
                self.bound += [(figure, place)] if isinstance(place, Source) else []
                return None
            faults.append(fault)
        if figure.is_loose:
            return self._miscounted(figure)
        return faults[0] if faults else None if self._is_derived(figure) else self._not_found(figure)

    def _places(self, figure: Figure) -> Iterator[Result | Source]:
        yield from (each for each in reversed(self.results) if each.gives(figure, self.text))
        yield from (each for each in (*self.cited, *self.context) if same_value(figure, each))
        yield from (each for each in reversed(self.answer.results) if each.gives(figure, self.text))
        yield from (each for each in self.answer.askers if same_value(figure, each))
        if not figure.is_loose:
            yield from (each for each in self.nearby if same_value(figure, each) and self._may_borrow(figure, each))

    def _source_fault(self, figure: Figure, source: Source) -> Fault | None:
        answer = self.answer
        fault = difference(figure, self.text, source) or wrong_weekday(figure, source, answer.ask.today.year)
        fault = fault or self._wrong_year(figure, source)
        if not fault and source.origin is Origin.ASKER and source.text and not figure.is_loose:
            if not any(same_value(each, source) for each in read_figures(answer.calculations)):
                fault = echoed(figure, self.text, self.cited, answer.text, answer.foreign)
        elif not fault and source.origin is Origin.CITED and source.unit and not figure.is_loose:
            about = rivals.words_about(figure, self.text, self.figures)
            if source.unit.row and not self._only_names(figure, source.unit):
                fault = rivals.misplaced_cell(figure, source.unit, about, answer.ask.query, answer.text, answer.seen)
            elif figure.family and not (source.unit.basis or source.unit.row):
                others = self.nearby if isinstance(figure.value, Contact) else []
                fault = rivals.misplaced_in_prose(figure, source, about, [*self.cited, *others])
        return fault

    def _only_names(self, figure: Figure, cell: Evidence) -> bool:
        """Whether a figure says which row is meant, while another is the row's value."""
        values = [each for each in self.cited if each.unit and each.unit.key[:3] == cell.key[:3] and each.unit != cell]
        others = [other for other in self.figures if other != figure]
        return _is_label(cell) and any(same_value(other, each) for other in others for each in values)

    def _wrong_year(self, figure: Figure, source: Source) -> Fault | None:
        """A year that is added to a date must come from somewhere too."""
        said, found = figure.value, source.figure.value
        if isinstance(said, DateSpan) and isinstance(found, DateSpan) and said.year and not found.year:
            year = Figure(DateSpan(said.year), str(said.year))
            if not any(same_value(year, each) for each in (*self.cited, *self.context, *self.answer.askers)):
                return _absent(year, "the cited units or the question")
        return None

    def _may_borrow(self, figure: Figure, source: Source) -> bool:
        """Not where a cited unit has a figure of that sort which the answer leaves out, and fits the claim as well."""
        assert source.unit
        if not source.figure.end or (figure.family and not source.figure.family and not source.unit.row):
            return False
        said = subject_stems(self.text) - subject_stems(figure.text)
        fit = len(said & subject_stems(" ".join(source.unit.row.cells) if source.unit.row else source.text))
        alike = [each for each in self.cited if each.figure.end and each.figure.family == source.figure.family]
        passed_over = [each for each in alike if not any(same_value(other, each) for other in self.figures)]
        return all(each.unit and fit > len(said & subject_stems(each.unit.citation().quote)) for each in passed_over)

    def _is_derived(self, figure: Figure) -> bool:
        """A constant of a calculation, a count of what is cited, or the date of "the second Monday in May"."""
        value, text = figure.value, _text_of(self.units)
        if isinstance(value, Number) and not value.currency:
            counts = (
                []
                if figure.family not in ("", "day") or len(self.answer.cited) < 3
                else [len(self.units), len(self.answer.cited)]
            )
            constants = [each for result in self.answer.results for each in result.constants]
            return value.total in (*constants, *counts) or _is_spelled_in(figure, text)
        if isinstance(value, DateSpan) and value.day:
            day = value.in_year(self.answer.ask.today.year).first
            places = [("first", "1st"), ("second", "2nd"), ("third", "3rd"), ("fourth", "4th"), ()][(day.day - 1) // 7]
            last = ("last",) if DateSpan(day.year, day.month).last.day - day.day < 7 else ()
            rules = (
                f"{nth} {WEEKDAYS[day.weekday()]} {link} {day:%b}" for nth in (*places, *last) for link in ("in", "of")
            )
            return value.weekday in (None, day.weekday()) and any(rule.lower() in text.lower() for rule in rules)
        return _is_spelled_in(figure, text)

    def _miscounted(self, figure: Figure) -> Fault | None:
        """A number in words is wrong only where the source counts the same thing otherwise."""
        one = figure.number
        for source in self.cited:
            other, two = source.figure, source.figure.number
            if not (one and two and other.end and one.ordinal == two.ordinal):
                continue
            counts_it = figure.noun == other.noun != "" and (one.amount > 1 or one.ordinal) and one.unit == two.unit
            retimed = one.unit and two.unit and one.amount == two.amount and not one.ordinal
            if (counts_it or retimed) and not any(each.figure == other for _, each in self.bound):
                return Fault(Kind.FIGURE, f"You wrote “{figure.text}”, but the source has “{other.text}”.")
        return None

    def _not_found(self, figure: Figure) -> Fault:
        if isinstance(figure.value, Number | DateSpan) and self.miscalculated:
            return self.miscalculated[0]
        if isinstance(figure.value, Number | DateSpan) and self.results:
            working = "; ".join(result.calculation.working for result in self.results)
            return Fault(Kind.ARITHMETIC, f"“{figure.text}” is neither cited nor a result of yours: {working}.")
        return _absent(figure, "the cited units or the question")

    def _contradiction(self) -> Fault | None:
        answer, text = self.answer, self.text
        units = list(dict.fromkeys([*self.units, *self._read()]))
        if fault := sense.swapped_name(text, units, _text_of(units), answer.foreign):
            return fault
        if answer.foreign:
            return None
        operands = [(each.figure, each) for _, result in self.computed for each in result.sources]
        fault = (
            sense.invented_name(text, answer.shown, units)
            or sense.reversed_denial(text, self.units)
            or wrong_direction(text, [*operands, *self.bound], answer.text)
        )
        anchored = self.computed or any(not figure.is_loose for figure, _ in self.bound)
        if not fault and not anchored:
            related = [*units, *answer.cited, *neighbours(units, answer.seen)]
            if sense.is_unrelated(text, _text_of(related), " ".join(askers_words(answer.ask))):
                return Fault(Kind.UNRELATED, "The cited units do not say this. Keep to their words, or leave it out.")
        return fault

    def _read(self) -> list[Evidence]:
        """The units and cells that figures were taken from."""
        sources = [source for figure, source in self.bound if not figure.is_loose]
        sources += [source for _, result in self.computed for source in result.sources]
        return [source.unit for source in sources if source.unit and source.origin is Origin.CITED]

    def _support(self) -> Support:
        read = self._read()
        cells = [unit for unit in read if unit.row and not _is_label(unit)] or [unit for unit in read if unit.row]
        rows = {unit.key[:3] for unit in cells}
        whole = [unit for unit in (*self.units, *read) if not (unit.row and unit.key[:3] in rows)]
        evidence = dict.fromkeys([*cells, *(unit for unit in whole if unit.column is None or unit in self.units)])
        working = [line for unit in evidence for line in unit.working]
        working += [line for _, result in self.computed for line in result.working]
        figures = [figure for figure, _ in self.computed] or [
            figure
            for figure, source in self.bound
            if source.origin is Origin.CITED and source.unit in evidence and not isinstance(figure.value, Code)
        ]
        values = [figure.text for figure in figures if not figure.is_loose and figure.family != "link"]
        return Support(tuple(evidence), list(dict.fromkeys(working)), list(dict.fromkeys(values)))


def _is_label(cell: Evidence) -> bool:
    return bool(cell.block.table and cell.column in (cell.block.table.naming_columns or [0]))


def _text_of(units: Sequence[Evidence]) -> str:
    blocks = {(unit.key[:2], tuple(unit.row.sections) if unit.row else unit.basis[:1]): unit for unit in units}
    lines = [line for unit in units for line in (unit.text, *unit.working)]
    return "\n".join(dict.fromkeys([*lines, *(line for unit in blocks.values() for line in context_of(unit))]))


def _is_spelled_in(figure: Figure, text: str) -> bool:
    """For a code that is read differently in two places: "W2" and "W-2", "G5" and "Grade 5"."""
    if not isinstance(figure.value, Code):
        return False
    said, source = words(figure.text), words(text)
    return any(a.startswith(said[0]) and b.lstrip("0") == said[1].lstrip("0") for a, b in pairwise(source))


def _absent(figure: Figure, where: str) -> Fault:
    if isinstance(figure.value, Contact):
        return Fault(Kind.CONTACT, f"“{figure.text}” is not in {where}. Copy it exactly from a unit, and cite that.")
    return Fault(Kind.FIGURE, f"“{figure.text}” is not in {where}. Cite its unit, or give the calculation for it.")
