"""The local planner: the plans that a question's own words suggest, each with how much of it they explain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rag.retrieval.words import stems
from rag.tables.binding import Credit, merge
from rag.tables.candidates import HOPELESS, OPEN_COLUMN_COST, OPEN_ROW_COST, Candidate, Search, weigh
from rag.tables.defaults import (
    in_force,
    is_derived,
    is_filled,
    is_total,
    is_total_column,
    latest,
    over_time,
    prefer,
    start,
)
from rag.tables.english import Cue
from rag.tables.operands import find_operands, mention
from rag.tables.plans import Operation, Plan
from rag.tables.rates import rate_units
from rag.tables.sheets import Fact
from rag.tables.values import DateSpan, Interval, Number

LEADS = 5
"""How many families of tables get a plan of their own."""
CUE_CREDIT = 0.8
"""For a word that an operation explains. A label that says it earns more, so a stated figure beats a computed one."""
STATED_BONUS = 0.4
LONG_SELECTION = 2000
"""More cells than this are one column of an export, with no dates or totals to choose among."""

_EXTREMES = {Cue.HIGHEST: Operation.HIGHEST, Cue.LOWEST: Operation.LOWEST}


@dataclass
class Draft:
    plan: Plan
    operands: list[Candidate]
    used: list[int] = field(default_factory=list)
    """The terms that the operation explains."""
    score: float = 0.0
    lacking: list[int] = field(default_factory=list)
    """The terms that name what its table does not have."""

    @property
    def credit(self) -> Credit:
        return merge([*(operand.credit for operand in self.operands), dict.fromkeys(self.used + self.lacking, CUE_CREDIT)])


class Planner:
    def __init__(self, search: Search) -> None:
        self.search, self.query = search, search.query
        self._selections: dict[tuple[Candidate, bool], list[Fact]] = {}

    def drafts(self) -> list[Draft]:
        """Best first."""
        leads: dict[object, Candidate] = {}
        for candidate in self.search.candidates:
            if candidate.score < self.search.candidates[0].score - HOPELESS:
                break
            named = frozenset(index for index in candidate.binding.scope if not self.query.terms[index].whole)
            leads.setdefault((candidate.sheet.version.id, candidate.sheet.schema, named), candidate)
        drafts = [draft for lead in list(leads.values())[:LEADS] for draft in (self._from_one(lead), *self._from_several(lead))]
        for draft in drafts:
            bias = sum(operand.bias for operand in draft.operands) / len(draft.operands)
            draft.score += weigh(self.query, draft.credit) + bias
        return sorted(drafts, key=lambda draft: -round(draft.score, 6))

    def _cued(self, *cues: Cue) -> list[int]:
        return [index for cue in cues for index in self.query.cues.get(cue, ())]

    def _live(self, cue: Cue, *operands: Candidate) -> list[int]:
        """A cue's terms, but for those that are only words of a label, as in "Average age"."""
        return [index for index in self._cued(cue) if not any(operand.own.get(index, 0) >= 0.45 for operand in operands)]

    def _selection(self, lead: Candidate, *, loosely: bool = False) -> list[Fact]:
        """The cells that the question fits as well as the lead's, at the date that it asks about."""
        if (lead, loosely) not in self._selections:
            self._selections[lead, loosely] = self._select(lead, loosely)
        return self._selections[lead, loosely]

    def _select(self, lead: Candidate, loosely: bool) -> list[Fact]:
        facts = [fact for tie in self.search.ties(lead, loosely=loosely) for fact in tie.facts]
        if len(facts) > LONG_SELECTION:
            return facts
        facts.sort(key=lambda fact: (fact.sheet.version.id, fact.sheet.number, fact.row, fact.column))
        bindings = self.search.bindings
        facts = prefer(facts, lambda fact: not bindings[fact.sheet].strays(fact))
        if Cue.HISTORY not in self.query.cues and not self.query.has_range:
            facts = in_force(facts)
        return prefer(prefer(facts, is_filled), lambda fact: not is_derived(fact))

    def _settled(self, lead: Candidate) -> list[Fact]:
        """The one cell meant, or the few among which the question does not choose."""
        facts = self._selection(lead)
        if len(facts) > LONG_SELECTION:
            return facts
        facts = facts if self.query.has_range else latest(facts, self.query.today)
        if lead.column in lead.sheet.amounts:
            facts = prefer(prefer(facts, is_total_column), lambda fact: fact.sheet.is_total(fact.row))
            if not lead.open_row:
                fewest = min(len(fact.row_name) for fact in facts)
                facts = prefer(facts, lambda fact: len(fact.row_name) == fewest)
        elif self.query.says(r"\b(?:who|contact|reach)\b") and lead.column not in lead.sheet.contacts and len(facts) <= 3:
            ways = [column for column in lead.sheet.contacts if "fax" not in column.words]
            reach = [Fact(fact.sheet, fact.row, column.index) for fact in facts for column in ways if fact.sheet is lead.sheet]
            facts = list(filter(is_filled, reach)) if lead.column.names and any(map(is_filled, reach)) else facts
        return facts

    def _spread(self, lead: Candidate) -> list[Fact]:
        """The cells along the open axis, which is time only where no other is open."""
        facts = prefer(self._selection(lead), lambda fact: fact.number)
        facts = prefer(facts, lambda fact: fact.sheet.columns[fact.column] in fact.sheet.steps) if lead.sheet.steps else facts
        if len(facts) > LONG_SELECTION:
            return [fact for fact in facts if not fact.sheet.is_total(fact.row)] if lead.sheet.has_total else facts
        if len({fact.column for fact in facts}) > 1:
            facts = prefer(facts, lambda fact: not is_total_column(fact))
        facts = prefer(facts, lambda fact: not fact.sheet.is_total(fact.row))
        current = latest(facts, self.query.today)
        return current if len(current) > 1 and not self.query.has_range else facts

    def _from_one(self, lead: Candidate) -> Draft:
        for attempt in (self._next, self._filtered, self._counted, self._aggregated, self._compared, self._multiplied):
            if draft := attempt(lead):
                return draft
        if self._live(Cue.LIST, lead) or Cue.HISTORY in self.query.cues:
            facts = self._selection(lead, loosely=not self.query.says(r"\b(?:table|scale|range|respective)"))
            draft = Draft(Plan(Operation.LIST, tuple(facts)), [lead], self._cued(Cue.LIST, Cue.HISTORY))
            if len(facts) > 1:
                return draft
        worked = [cue for cue in (Cue.CHANGE, Cue.PERCENT, Cue.RATIO) if cue in self.query.cues]
        stated = bool(worked) and not any(self._live(cue, lead) for cue in worked)
        return Draft(Plan(Operation.LOOKUP, tuple(self._settled(lead))), [lead], score=STATED_BONUS * stated)

    def _across(self, operation: Operation, facts: Sequence[Fact], lead: Candidate, *cues: Cue) -> Draft:
        """An operation that runs along an open axis is not the worse for it."""
        refund = OPEN_ROW_COST if lead.open_row else OPEN_COLUMN_COST * lead.open_column
        return Draft(Plan(operation, tuple(facts)), [lead], self._cued(*cues), refund / 2)

    def _filtered(self, lead: Candidate) -> Draft | None:
        if not self.query.says(r"\b(?:which|who|how many|list|any|all|what (?!was|is|does)\w+s)\b") or not lead.first.number:
            return None
        for index in self.query.values:
            band = self.query.terms[index].value
            if isinstance(band, Number) and any(fact.number and fact.number.total == band.total for fact in self._spread(lead)):
                band = Interval(band.total, band.total)
            if isinstance(band, Interval) and index not in lead.own and len(facts := self._spread(lead)) > 1:
                operation = Operation.COUNT if Cue.COUNT in self.query.cues else Operation.LIST
                plan = Plan(operation, tuple(facts), where=band)
                return Draft(plan, [lead], [index, *self._cued(Cue.LIST, Cue.COUNT)], OPEN_ROW_COST * lead.open_row)
        return None

    def _counted(self, lead: Candidate) -> Draft | None:
        """ "How many steps" counts labels; "how many days" reads a cell."""
        if not (cue := self._cued(Cue.COUNT)):
            return None
        noun = next((index for index in self.query.asked if index > cue[-1] and self.query.terms[index].weight), None)
        if noun is None:
            return None
        sheet, binding, key = lead.sheet, lead.binding, self.query.terms[noun].key
        columns = [column for column in sheet.amounts if noun in binding.columns[column.index]]
        numbered = key in sheet.anchors and not any(self.query.terms[index].anchor == key for index in self.query.values)
        facts = self._selection(lead, loosely=True)
        if numbered and lead.open_column and len(columns) > 1:
            facts = [fact for fact in facts if (fact.sheet, fact.row) == (facts[-1].sheet, facts[-1].row)]
        elif columns or (sheet.has_total and lead.open_row):
            return None
        elif any(key in stems(column.name) for column in sheet.columns if column.cells) or not sheet.amounts or sheet.is_export:
            rows = sorted({row for tie in self.search.ties(lead, loosely=True) if tie.sheet is sheet for row in tie.rows})
            name = next((column for column in sheet.columns if key in stems(column.name)), None)
            column = name or next(column for column in sheet.columns if column.names)
            facts = [Fact(sheet, row, column.index) for row in rows]
            if name and column.cells:
                facts = list({fact.raw: fact for fact in facts if fact.raw}.values()) or facts
            if len(facts) == 1 and (lead.sheet.amounts and not lead.sheet.is_export):
                return None
        else:
            return None
        draft = self._across(Operation.COUNT, facts, lead, Cue.COUNT)
        draft.used.append(noun)
        return draft

    def _aggregated(self, lead: Candidate) -> Draft | None:
        cues = self.query.cues
        if not any(cue in cues for cue in (*_EXTREMES, Cue.AVERAGE, Cue.SUM)):
            return None
        facts = self._spread(lead)
        if len(facts) < 2 or not facts[0].number:
            return None
        extremes = [cue for cue in _EXTREMES if cue in cues]
        if len(extremes) == 2 and Cue.CHANGE in cues:
            ends = sorted(facts, key=lambda fact: fact.number.total if fact.number else 0)
            return self._across(self._change(), (ends[0], ends[-1]), lead, *extremes, Cue.CHANGE, Cue.PERCENT)
        seasonal = len({fact.period for fact in latest(facts, self.query.today)}) > 1
        if len(extremes) == 1 and (self._live(extremes[0], lead) or seasonal):
            return self._across(_EXTREMES[extremes[0]], facts, lead, extremes[0])
        if self._live(Cue.AVERAGE, lead) and not (lead.open_row and lead.sheet.has_total):
            return self._across(Operation.AVERAGE, facts, lead, Cue.AVERAGE)
        if self._live(Cue.AVERAGE, lead) and len(totals := prefer(self._selection(lead), is_total)) > 1:
            return self._across(Operation.AVERAGE, totals, lead, Cue.AVERAGE)
        several = len(settled := self._settled(lead)) > 1
        if several and (self._live(Cue.SUM, lead) or (Cue.SUM in cues and self.query.has_range)):
            return self._across(Operation.SUM, settled, lead, Cue.SUM)
        return None

    def _family(self, lead: Candidate) -> list[Fact]:
        return self.search.family(lead.first)

    def _change(self) -> Operation:
        return Operation.PERCENT_CHANGE if Cue.PERCENT in self.query.cues else Operation.DIFFERENCE

    def _compared(self, lead: Candidate) -> Draft | None:
        """With one cell named, a change is from its previous date and a percentage is of its total."""
        fact, *others = self._settled(lead)
        if not fact.number or (others and (lead.open_row or lead.open_column)):
            return None
        if self._live(Cue.CHANGE, lead) and not is_derived(fact):
            earlier = [other for other in over_time(fact, self._family(lead)) if start(other) < start(fact)]
            if earlier:
                return Draft(Plan(self._change(), (earlier[-1], fact)), [lead], self._cued(Cue.CHANGE, Cue.PERCENT))
        elif self._live(Cue.PERCENT, lead) and fact.number.unit != "%" and not is_derived(fact) and not is_total(fact):
            below = (Fact(fact.sheet, row, fact.column) for row in fact.sheet.rows if row > fact.row)
            if lead.sheet.has_total and (total := next((other for other in below if is_total(other)), None)):
                return Draft(Plan(Operation.SHARE, (fact, total)), [lead], self._cued(Cue.PERCENT, Cue.SUM), -0.2)
        return None

    def _multiplied(self, lead: Candidate) -> Draft | None:
        for index, quantity, unit in self.query.quantities():
            if index in lead.own:
                continue
            rated = [fact for fact in self._settled(lead)[:LONG_SELECTION] if fact.number and unit in rate_units(fact)]
            if len(rated) == 1:
                plan = Plan(Operation.PRODUCT, tuple(rated), quantity=quantity)
                return Draft(plan, [lead], [index, *self._cued(Cue.SUM)])
        return None

    def _next(self, lead: Candidate) -> Draft | None:
        if Cue.NEXT not in self.query.cues:
            return None
        if lead.first.effective and lead.first.number:
            dated = over_time(self._settled(lead)[0], self._family(lead))
            later = [fact for fact in dated if start(fact) > self.query.today][:1]
            return self._across(Operation.LOOKUP, later, lead, Cue.NEXT, Cue.CHANGE) if later and not lead.open_column else None
        days = {fact: day for fact in self._selection(lead) if isinstance(day := fact.value, DateSpan) and day.year}
        coming = [fact for fact, day in days.items() if day.last >= self.query.today]
        if not coming:
            return None
        return self._across(Operation.LOOKUP, [min(coming, key=lambda fact: days[fact].first)], lead, Cue.NEXT)

    def _from_several(self, lead: Candidate) -> Iterator[Draft]:
        cues = self.query.cues
        if paired := self._cued(Cue.CHANGE, Cue.PERCENT, Cue.RATIO):
            operands = find_operands(self.search, lead, ignoring=paired, pair=True)
            if operands and (draft := self._paired(operands)):
                yield draft
        if not (operands := find_operands(self.search, lead, ignoring=self._cued(Cue.AVERAGE), pair=False)):
            return
        facts = tuple(dict.fromkeys(fact for operand in operands for fact in self._settled(operand)))
        operation, used = Operation.LOOKUP, self._cued(Cue.LIST)
        if all(fact.number for fact in facts) and not self.query.says(r"\brespective"):
            if self._live(Cue.AVERAGE, *operands):
                operation, used = Operation.AVERAGE, cues[Cue.AVERAGE]
            elif Cue.SUM in cues:
                operation, used = Operation.SUM, self._cued(Cue.SUM)
            elif len(facts) == 2 and self.query.says(r"\b(?:vs|versus|against|compared?|from\b.*\bto)\b"):
                operation, facts = Operation.DIFFERENCE, tuple(sorted(facts, key=start))
            for cue, extreme in _EXTREMES.items():
                if self._live(cue, *operands):
                    operation, used = extreme, cues[cue]
        yield Draft(Plan(operation, facts), operands, used, -0.15)

    def _paired(self, operands: list[Candidate]) -> Draft | None:
        one, two = operands
        others = self._settled(two)
        first = self._settled(one)[0]
        second = max(others, key=lambda other: len({label.text for label in other.labels} & {label.text for label in first.labels}))
        if first == second:
            return None
        between = self.query.text[mention(self.query, one, two)[1] : mention(self.query, two, one)[0]].lower().split()
        if Cue.RATIO in self.query.cues and (self._live(Cue.RATIO, one, two) or Cue.CHANGE not in self.query.cues):
            operation = Operation.RATIO
        elif Cue.CHANGE in self.query.cues and (self._live(Cue.CHANGE, one, two) or Cue.PERCENT not in self.query.cues or start(first) != start(second)):
            operation = self._change() if self._live(Cue.PERCENT, one, two) else Operation.DIFFERENCE
            if start(first) > start(second) or (start(first) == start(second) and {"than", "compared", "over"} & {*between}):
                first, second = second, first
        elif start(first) != start(second) or not first.number or not second.number or first.number.unit == "%":
            return None
        else:
            operation = Operation.SHARE
            if abs(first.number.total) > abs(second.number.total) and "as" not in between:
                first, second = second, first
        return Draft(Plan(operation, (first, second)), operands, self._cued(Cue.CHANGE, Cue.PERCENT, Cue.RATIO), -0.1)
