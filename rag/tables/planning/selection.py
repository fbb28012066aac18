"""The cells that a question fits equally well, and which of them it means."""

from __future__ import annotations

from functools import cached_property

from rag.tables.candidates import Candidate, Search
from rag.tables.defaults import in_force, is_filled, is_total, is_total_column, latest, over_time, prefer
from rag.tables.english import Cue
from rag.tables.sheets import Fact

LONG_SELECTION = 2000
"""More cells than this are a column of an export, with no dates or totals to choose among."""
MOST_CONTACTS = 3


class Selection:
    def __init__(self, search: Search, lead: Candidate) -> None:
        self.search, self.query, self.lead, self.sheet = search, search.query, lead, lead.sheet

    @cached_property
    def tied(self) -> list[Fact]:
        """The cells that fit as well as the lead's, at the date asked about."""
        return self._cells(self.search.ties(self.lead))

    @cached_property
    def alike(self) -> list[Fact]:
        """With them, cells whose labels have the same words and more, as a list of all "managers" needs."""
        return self._cells(self.search.ties(self.lead, loosely=True))

    def _cells(self, ties: list[Candidate]) -> list[Fact]:
        facts = [fact for tie in ties for fact in tie.facts]
        if len(facts) > LONG_SELECTION:
            return facts
        facts.sort(key=lambda fact: (fact.sheet.version.id, fact.sheet.number, fact.row, fact.column))
        facts = prefer(facts, lambda fact: not self.search.bindings[fact.sheet].strays(fact))
        if Cue.HISTORY not in self.query.cues and not self.query.has_range:
            facts = in_force(facts)
        return prefer(prefer(facts, is_filled), lambda fact: not fact.header.derived)

    @cached_property
    def settled(self) -> list[Fact]:
        """The one cell meant, or the few among which the question does not choose.

        An open time axis means the latest year, and another open axis its total, where it has one.
        """
        facts = self.tied
        if len(facts) > LONG_SELECTION:
            return facts
        facts = facts if self.query.has_range else latest(facts, self.query.today)
        if self.lead.column not in self.sheet.amounts:
            return self._with_contacts(facts)
        facts = prefer(prefer(facts, is_total_column), lambda fact: fact.sheet.is_total(fact.row))
        fewest = min(len(fact.row_name) for fact in facts)
        return facts if self.lead.open_row else prefer(facts, lambda fact: len(fact.row_name) == fewest)

    def _with_contacts(self, facts: list[Fact]) -> list[Fact]:
        """Whoever asks whom to go to also wants the way to reach them."""
        if not self.lead.column.names or len(facts) > MOST_CONTACTS or not self.query.says("who|contact|reach"):
            return facts
        ways = [
            Fact(fact.sheet, fact.row, column.index)
            for fact in facts
            for column in fact.sheet.contacts
            if "fax" not in column.words
        ]
        return list(dict.fromkeys(filter(is_filled, ways))) or facts

    @cached_property
    def spread(self) -> list[Fact]:
        """The amounts along the open axis, without its total. That axis is time only where no other is open."""
        facts, sheet = self.tied, self.sheet
        if len(facts) > LONG_SELECTION:
            return [fact for fact in facts if not is_total(fact)] if sheet.has_total else facts
        facts = prefer(prefer(facts, lambda fact: fact.number), lambda fact: fact.header in fact.sheet.steps)
        facts = prefer(prefer(facts, lambda fact: not is_total_column(fact)), lambda fact: not is_total(fact))
        current = latest(facts, self.query.today)
        return current if len(current) > 1 and not self.query.has_range else facts

    def history(self, fact: Fact) -> list[Fact]:
        return over_time(fact, self.search.family(fact))
