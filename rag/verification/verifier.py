"""Checks a model's claims against what they cite. It stops on contradiction, never on ignorance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from rag.evidence import Evidence
from rag.question.ask import Ask
from rag.text.values import Contact, DateSpan, Number
from rag.verification import placing, rivals, sense
from rag.verification.agreement import difference, is_among, reversed_bound, same_value
from rag.verification.arithmetic import compute, follows_rule, wrong_direction
from rag.verification.claims import Claim, Fault, Kind, Support
from rag.verification.figures import Figure, read_figures
from rag.verification.sources import Origin, Source, askers_sources, context_sources, currency_of, own_sources, text_of
from rag.verification.wording import is_foreign

__all__ = ["Claim", "Fault", "Kind", "Support", "verify", "verify_remark"]

LONGEST_CLAIM, MOST_CALCULATIONS = 2000, 12
_TOO_LONG = Fault(Kind.UNRELATED, "This is too long to check. Write one short sentence at a time.")


def verify(claims: Sequence[Claim], ask: Ask, seen: Sequence[Evidence]) -> list[Support | Fault]:
    """One outcome a claim. `seen` is every unit that the model was shown."""
    if not any(claim.evidence for claim in claims):  # A small model may never cite.
        claims = [replace(claim, evidence=sense.likeliest_unit(claim.text, seen)) for claim in claims]
    answer = _Answer(claims, ask, seen)
    return [_TOO_LONG if len(claim.text) > LONGEST_CLAIM else _Check(claim, answer).outcome() for claim in claims]


def verify_remark(text: str, ask: Ask, seen: Sequence[Evidence]) -> Fault | None:
    """For words that cite nothing: each figure, name, contact and link must be in `seen` or the question."""
    if len(text) > LONGEST_CLAIM:
        return _TOO_LONG
    answer = _Answer([Claim(text, ())], ask, seen)
    for figure in read_figures(text, answer.foreign):
        shown = (each for unit in seen for each in (*answer.own(unit), *answer.context(unit)))
        found = (each for group in (answer.askers, shown) for each in group if same_value(figure, each))
        if not figure.is_loose and all(difference(figure, text, each, [answer.shown]) for each in found):
            return _absent(figure, "the passages")
    return None if answer.foreign else sense.invented_name(text, answer.shown)


class _Answer:
    """What the claims of one answer share."""

    def __init__(self, claims: Sequence[Claim], ask: Ask, seen: Sequence[Evidence]) -> None:
        self.ask, self.seen = ask, seen
        said = [ask.question.text, ask.query, *(each.question for each in ask.question.earlier), *ask.profile.facts]
        self.asked = " \n".join(dict.fromkeys(said))
        self.text = "\n".join(claim.text[:LONGEST_CLAIM] for claim in claims)
        self.cited = list(dict.fromkeys(unit for claim in claims for unit in claim.evidence))
        sums = [read_figures(each[:LONGEST_CLAIM]) for claim in claims for each in claim.calculations]
        self.operands = [each for figures in sums if sum(x.text != "1" for x in figures) > 1 for each in figures]
        self.foreign = is_foreign(self.text, text_of(seen))
        self.askers = list(askers_sources(self.asked, ask.today))
        self.stated = (*read_figures(self.text, self.foreign), *self.operands)
        self.results: list[Source] = []
        # A pay table may never name its currency, which the library's other documents do.
        self.currencies = " ".join({currency_of(unit.content) for unit in seen})
        self.own, self.context = cache(lambda unit: list(own_sources(unit))), cache(context_sources)

    @cached_property
    def shown(self) -> str:
        return f"{text_of([*self.cited, *self.seen])}\n{self.asked}"


class _Check:
    def __init__(self, claim: Claim, answer: _Answer) -> None:
        self.claim, self.answer, self.text = claim, answer, claim.text
        self.units = list(dict.fromkeys(claim.evidence)) or answer.cited
        self.figures = read_figures(claim.text, answer.foreign)
        self.cited = [source for unit in self.units for source in answer.own(unit)]
        self.context = [source for unit in self.units for source in answer.context(unit)]
        self.passages = text_of(self.units)
        self.results, self.unsaid = list[Source](), list[Source]()
        self.bound: dict[Figure, Source] = {}

    def outcome(self) -> Support | Fault:
        if not self.answer.cited:
            return Fault(Kind.UNRELATED, "This cites nothing. Put the numbers of its sentences or rows in `cites`.")
        said = " \n".join([self.text, *(unit.text for unit in self.units)])
        miscalculated = None
        for expression in self.claim.calculations[:MOST_CALCULATIONS]:
            if isinstance(results := compute(expression, self._operand, said, self.answer.asked), Fault):
                miscalculated = miscalculated or results
            else:
                self.results[:0] = self.answer.results[:0] = results
                self.unsaid += [each for each in results[:1] if not is_among(each, self.answer.stated)]
        for figure in self.figures:
            if fault := self._bind(figure):
                return miscalculated or fault if fault.kind in (Kind.FIGURE, Kind.ARITHMETIC) else fault
        return self._contradiction() or self._support()

    def _places(self, figure: Figure) -> Iterator[Source]:
        """Where a figure may have come from, the likeliest first."""
        known = (*self.results, *self.cited, *self.context, *self.answer.results, *self.answer.askers)
        return (each for each in known if same_value(figure, each))

    def _operand(self, figure: Figure) -> Source | None:
        known = (*self.cited, *self.answer.askers, *self.answer.results, *self.context)
        return next((each for each in known if same_value(figure, each) and not difference(figure, "", each)), None)

    def _bind(self, figure: Figure) -> Fault | None:
        """Finds where a figure came from, or says what is wrong with the likeliest place."""
        faults, refuted = list[Fault](), False
        for source in self._places(figure):
            if refuted and (source.origin is Origin.CONTEXT or not (source.text or source.working)):
                continue  # A coincidence elsewhere cannot outweigh what is cited.
            fault = difference(figure, self.text, source, (self.passages, self.answer.asked, self.answer.currencies))
            fault = fault or reversed_bound(figure, self.text, source)
            fault = fault or (None if figure.is_loose else self._misused(figure, source))
            refuted |= bool(fault) and not is_among(source, [each for each in self.figures if each != figure])
            if not (fault := fault or self._displaced(figure, source)):
                self.bound[figure] = source
                return None
            faults.append(fault)
        if figure.is_loose:
            phrase = Source(replace(figure, end=0), Origin.CITED)
            return None if figure.text.lower() in ("one", "may") else self._displaced(figure, phrase)
        if faults:
            return faults[0]
        if follows_rule(figure, self.passages, self.answer.ask.today):
            return self._unknown_year(figure)
        if self.results and isinstance(figure.value, Number | DateSpan):
            working = "; ".join(dict.fromkeys(line for each in reversed(self.results) for line in each.working))
            return Fault(Kind.ARITHMETIC, f"“{figure.text}” is neither cited nor a result of yours: {working}.")
        return _absent(figure, "the cited units")

    def _unknown_year(self, figure: Figure) -> Fault | None:
        number = figure.value.year if isinstance(figure.value, DateSpan) else None
        year = Figure(DateSpan(number), str(number))
        return _absent(year, "the cited units") if number and not any(self._places(year)) else None

    def _misused(self, figure: Figure, source: Source) -> Fault | None:
        answer, found = self.answer, source.figure.value
        if isinstance(found, DateSpan) and not found.year and (fault := self._unknown_year(figure)):
            return fault
        if source.origin is Origin.ASKER and source.text and not any(same_value(x, source) for x in answer.operands):
            return placing.echoed(figure, self.text, self.cited, answer.text, answer.foreign)
        is_its_year = figure.family == "year's number" and source.figure.family == "date"
        return None if is_its_year else self._misplaced(figure, source)

    def _displaced(self, figure: Figure, source: Source) -> Fault | None:
        answer = self.answer
        summed = source.working or (is_among(source, answer.operands) and not self.unsaid)
        if summed and sum(same_value(each, source) for each in self.figures) == 1:
            return None  # A calculation vouches for each of its figures, once.
        others = [*self.unsaid, *self.cited, *answer.askers, *self.context]
        if isinstance(figure.value, Contact):  # It may be another's, from the same section.
            near = [x for x in answer.seen if not x.row and any(x.block.path == y.block.path for y in self.units)]
            uncited = [replace(each, origin=Origin.CONTEXT) for unit in near for each in answer.own(unit)]
            others = [each for each in (*self.cited, *uncited) if each.figure.text not in answer.text]
        return placing.displaced(figure, self.text, source, others, answer.stated)

    def _misplaced(self, figure: Figure, source: Source) -> Fault | None:
        answer = self.answer
        cells = {each.unit: each for each in source.operands or [source] if each.unit and each.in_cell}
        stated = [x for x in self.cited if is_among(x, self.figures) and not same_value(figure, x)]
        for cell, own in cells.items():
            # An operand that is stated is checked there, and a figure that says which row is meant, through its value.
            beside = [x for x in stated if own.is_beside(x)]
            if any((x.unit == cell and source.working) or (own.is_label and not x.is_label) for x in beside):
                continue
            figures = [replace(own.figure, start=figure.start, end=figure.end), *(x.figure for x in cells.values())]
            if fault := rivals.misplaced_cell(figures, cell, self.text, answer.ask, answer.text, answer.seen):
                return fault
        return None

    def _sources(self) -> list[Source]:
        """Those of the claim's figures, with a result's operands in its place."""
        bound = [source for figure, source in self.bound.items() if not figure.is_loose or source.working]
        return [each for source in bound for each in source.operands or [source]]

    def _contradiction(self) -> Fault | None:
        answer, text, sources = self.answer, self.text, self._sources()
        if (fault := sense.swapped_name(text, self.units)) or answer.foreign:
            return fault
        return (
            sense.invented_name(text, answer.shown)
            or sense.beside_the_point(answer.text, answer.cited, answer.asked)
            or sense.reversed_denial(text, self.units)
            or wrong_direction(text, sources, answer.text)
            or (None if sources else sense.unrelated(text, text_of(answer.cited), answer.asked))
        )

    def _support(self) -> Support:
        read = {each.unit: each.is_label for each in self._sources() if each.unit and each.origin is Origin.CITED}
        cells = [unit for unit in read if unit.row and not read[unit]] or [unit for unit in read if unit.row]
        rows = {unit.key[:3] for unit in cells}
        evidence = dict.fromkeys([*cells, *(x for x in (*self.units, *read) if not (x.row and x.key[:3] in rows))])
        working = [line for unit in evidence for line in unit.working]
        working += [line for source in self.bound.values() for line in source.working]
        figures = [figure for figure, source in self.bound.items() if source.working]
        figures = figures or [x for x, y in self.bound.items() if y.origin is Origin.CITED and y.unit in evidence]
        values = [each.text for each in figures if not (each.is_loose or each.family in ("link", "channel", "code"))]
        return Support(tuple(evidence), list(dict.fromkeys(working)), list(dict.fromkeys(values)))


def _absent(figure: Figure, where: str) -> Fault:
    missing = f"“{figure.text}” is not in {where} or the question."
    if isinstance(figure.value, Contact):
        return Fault(Kind.CONTACT, f"{missing} Copy it exactly from a unit, and cite that.")
    return Fault(Kind.FIGURE, f"{missing} Cite its unit, or give the calculation for it.")
