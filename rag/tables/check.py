"""The binding check: a plan's cells must be the ones that the question names, whoever made the plan."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rag.retrieval.thesaurus import everyday
from rag.tables.binding import SCOPE_CREDIT, Binding, Credit, merge
from rag.tables.candidates import Search, weigh
from rag.tables.defaults import over_time, start
from rag.tables.english import Cue
from rag.tables.labels import Label
from rag.tables.matching import aims_at
from rag.tables.plans import PAIRED, Operation, Plan, Refused
from rag.tables.query import Query
from rag.tables.sheets import Fact
from rag.tables.terms import Term
from rag.tables.values import Code, Contact, DateSpan, Interval, Number, find_values
from rag.tables.wording import join

CHECKED_FACTS = 24
"""A long list is checked at its start and its end."""
NEIGHBOUR_MARGIN = 0.15
_CONTACT = re.compile(r"\b(?:e-?mail|fax|(?:tele)?phone)\b", re.IGNORECASE)
_TITLES = frozenset(("mr", "mrs", "ms", "dr", "prof", "miss", "sir"))


class NotCovered(Refused):
    """The question names a grade, a date or a person that the table does not have."""

    def __init__(self, asked: str, fact: Fact, term: Term | None = None, rivals: Sequence[Label] = ()) -> None:
        super().__init__(f"The table has nothing for {asked}.")
        self.asked, self.fact, self.term, self.rivals = asked, fact, term, rivals


def check(plan: Plan, search: Search) -> None:
    """Raises Refused."""
    if not plan.facts:
        raise Refused("The plan names no cells.")
    facts = list(dict.fromkeys([*plan.facts[:CHECKED_FACTS], *plan.facts[-CHECKED_FACTS:]]))
    inputs = _inputs(plan, search.query)
    for index in search.query.values:
        if index in search.query.asked and search.query.terms[index].value and index not in inputs:
            _check_value(index, facts, search)
    _check_table(facts, search)
    unknown = _unknown_words(facts, search)
    _check_names(facts[0], unknown, search)
    if plan.operation == Operation.LOOKUP:
        _check_open_axis(facts, unknown, search)
    _check_contact(facts, search)
    _check_strays(plan, facts, search)
    if plan.operation in PAIRED or plan.operation in (Operation.LOOKUP, Operation.PRODUCT):
        for fact in facts:
            _check_neighbours(fact, facts, search)
        _check_date(plan, facts, search)


def _inputs(plan: Plan, query: Query) -> set[int]:
    """The terms that a plan computes or filters with, which need no label."""
    numbers = {
        index: value for index, term in enumerate(query.terms) if isinstance(value := term.value, Number | Interval)
    }
    counted = numbers | {index: number for index, number, _ in query.quantities()}
    quantity = {index for index, value in counted.items() if value == plan.quantity}
    where = {
        index
        for index, value in numbers.items()
        if plan.where == (Interval(value.total, value.total) if isinstance(value, Number) else value)
    }
    if (plan.quantity and not quantity) or (plan.where and not where):
        raise Refused("The plan uses a number that the question does not give.")
    return quantity | where


def _check_value(index: int, facts: Sequence[Fact], search: Search) -> None:
    term = search.query.terms[index]
    if any(_binds(index, fact, search.bindings[fact.sheet]) for fact in facts):
        return
    fact = facts[0]
    binding = search.bindings[fact.sheet]
    in_table = any(index in match.hits for match in binding.matches.values())
    rivals = binding.placing(fact) if in_table else [*binding.placing(fact), *fact.sheet.axis_labels]
    if term.kind == "season":
        # "31 December" over every column says when the year ends, and rules out no month.
        rivals = [label for label in rivals if label.effective or label.dates[:1] != [_common_season(fact)]]
    aimed = any(aims_at(term, label) for label in rivals)
    if in_table and aimed and not any(label in binding.strays(fact) for label in rivals if aims_at(term, label)):
        raise Refused(f"The plan leaves out {term.text}.")
    if term.whole and isinstance(fact.value, DateSpan) and not search.query.says("as of|as at"):
        aimed = aimed or term.kind == "season" or bool(fact.value.year)
    if aimed or (isinstance(term.value, Code) and any(kind.startswith("code") for l in rivals for kind in l.kinds)):
        before = search.query.terms[index - 1] if index else term
        spoken = term.anchor and before.key == term.anchor
        raise NotCovered(search.query.text[before.start if spoken else term.start : term.end], fact, term)
    if isinstance(term.value, Code) and not in_table and not search.sources[fact.sheet].workbook.mentions(term.text):
        raise Refused(f"The table does not mention {term.text}.")


def _common_season(fact: Fact) -> DateSpan | None:
    dates = {span for label in fact.sheet.axis_labels for span in label.dates if not span.year}
    return dates.pop() if len(dates) == 1 else None


def _binds(index: int, fact: Fact, binding: Binding) -> bool:
    labels = [*fact.sheet.labels_of(fact.row), *binding.placing(fact)]
    return any(index in binding.hits(label) for label in labels)


def _check_table(facts: Sequence[Fact], search: Search) -> None:
    """Where a word of the question is in the caption of a look-alike table, that table is meant."""
    sheet, explained = facts[0].sheet, _explained(facts, search)
    own = search.bindings[sheet].hits(sheet.heading) if sheet.heading else {}
    for other, binding in search.bindings.items():
        if sheet.heading and other.heading and other.version == sheet.version and other.looks_like(sheet):
            said = binding.hits(other.heading)
            lacking = (index for index, share in said.items() if share == 1 and explained.get(index, 0) < SCOPE_CREDIT)
            if own.keys() < said.keys() and any(search.query.terms[index].weight >= 1 for index in lacking):
                raise Refused("The question names another table.")


def _unknown_words(facts: Sequence[Fact], search: Search) -> set[int]:
    """The question's words that neither the cells, nor their document, nor everyday English account for."""
    sheet, query = facts[0].sheet, search.query
    binding, known = search.bindings[sheet], search.sources[sheet].workbook.vocabulary
    explained = merge([_explained(facts, search), *map(binding.hits, sheet.labels_of(facts[0].row))])
    cues = {index for indexes in query.cues.values() for index in indexes}
    return {
        index
        for index in query.asked
        if (term := query.terms[index]).weight >= 1
        and term.key
        and not (term.whole or index in explained or index in cues)
        and not (term.key in known or term.key in _TITLES or term.key in everyday())
    }


def _check_names(fact: Fact, unknown: set[int], search: Search) -> None:
    """Half a name is somebody, or somewhere, else."""
    query, binding, sheet = search.query, search.bindings[fact.sheet], fact.sheet
    people = [
        label
        for label in sheet.row_name(fact.row)
        if label.origin == "row" and sheet.columns[label.axis] in sheet.people
    ]
    names = people or [label for label in sheet.row_name(fact.row) if label.origin == "row"]
    partial = [label for label in names if label not in binding.matches or binding.matches[label].complete < 1]
    named = {
        index
        for label in (people if partial and people else partial)
        for index, share in binding.hits(label).items()
        if share == 1
    }
    for index in query.asked[1:]:
        first, last, both = query.terms[index - 1], query.terms[index], {index - 1, index}
        proper = first.text.istitle() and last.text.removesuffix("'s").istitle()
        halved = both & unknown and both & named and (people or proper)
        stranger = both <= unknown and proper and people and not any(map(binding.hits, people))
        if (halved or stranger) and not query.text[first.end : last.start].strip():
            raise NotCovered(query.text[first.start : last.end].removesuffix("'s"), fact)


def _check_open_axis(facts: Sequence[Fact], unknown: set[int], search: Search) -> None:
    """Where no row or no column is named, one word that is unaccounted for is the one that the table lacks."""
    fact, sheet = facts[0], facts[0].sheet
    if len(unknown) != 1 or len({other.sheet for other in facts}) > 1 or Cue.LIST in search.query.cues:
        return
    rivals: list[Label] = []
    if len({other.row for other in facts}) > 1 and not any(map(search.bindings[sheet].hits, sheet.labels_of(fact.row))):
        rivals = [label for row in sheet.rows[:CHECKED_FACTS] for label in sheet.row_name(row)[-1:]]
    elif len({other.column for other in facts}) == len(sheet.amounts) > 2 and not sheet.contacts:
        rivals = [label for column in sheet.amounts for label in column.labels[:1]]
    if rivals and not any(label.kinds for label in rivals):
        raise NotCovered(
            search.query.terms[min(unknown)].text, fact, rivals=rivals if len(sheet.rows) <= CHECKED_FACTS else ()
        )


def _check_contact(facts: Sequence[Fact], search: Search) -> None:
    """An address or a salary is never given for an email or a phone number."""
    asked = _CONTACT.findall(search.query.text)
    sheet = facts[0].sheet
    if not asked or any(isinstance(found.value, Contact) for fact in facts for found in find_values(fact.raw)):
        return
    wanted = {index for index in search.query.asked if search.query.terms[index].text in asked}
    if not any(_explained(facts, search).get(index, 0) >= SCOPE_CREDIT for index in wanted):
        if sheet.contacts and len({fact.row for fact in facts}) == 1:
            raise NotCovered(f"the {asked[0]} of {join(sheet.row_name(facts[0].row))}", facts[0])
        raise Refused(f"The plan's cells are not a {asked[0]}.")


def _check_strays(plan: Plan, facts: Sequence[Fact], search: Search) -> None:
    strays = [fact for fact in facts if _strays(fact, search)]
    # A change "in 2024" is measured from the date before, which the question need not name.
    if plan.operation in (Operation.DIFFERENCE, Operation.PERCENT_CHANGE) and strays == facts[:1]:
        strays = (
            []
            if facts[0] in over_time(facts[-1], facts) and all(label.dates for label in _strays(facts[0], search))
            else strays
        )
    if strays:
        label = _strays(strays[0], search)[0]
        if label.effective and label.effective.first > search.query.today:
            raise Refused("The plan reads a rate that is not in force.")
        raise Refused("The plan reads a cell that the question does not name.")


def _strays(fact: Fact, search: Search) -> list[Label]:
    return search.bindings[fact.sheet].strays(fact)


def _check_neighbours(fact: Fact, facts: Sequence[Fact], search: Search) -> None:
    """No other cell of the table may explain all that this one does and, with a label said in full, more."""
    binding = search.bindings[fact.sheet]
    own = merge([binding.own(fact), binding.scope])
    cues = {index for indexes in search.query.cues.values() for index in indexes}
    covered = _explained(facts, search)
    for other in search.candidates:
        if other.sheet is not fact.sheet or (fact.row not in other.rows and other.column.index != fact.column):
            continue
        if other.column.names or any(other.credit.get(index, 0) < share - 0.01 for index, share in own.items()):
            continue
        whole = [match for match in (*other.row_matches, *binding.of(other.column.labels)) if match.complete >= 1]
        gains = {
            index: share - covered.get(index, 0.0)
            for index, share in merge(match.credit for match in whole).items()
            if index not in cues and share > max(covered.get(index, 0.0), 0.85)
        }
        if weigh(search.query, gains) > NEIGHBOUR_MARGIN:
            raise Refused("A neighbouring cell fits the question better than the plan's.")


def _explained(facts: Iterable[Fact], search: Search) -> Credit:
    bindings = search.bindings
    return merge(credit for fact in facts for credit in (bindings[fact.sheet].own(fact), bindings[fact.sheet].scope))


def _check_date(plan: Plan, facts: Sequence[Fact], search: Search) -> None:
    """A rate must not have been replaced by the date that is asked about."""
    if Cue.HISTORY in search.query.cues or Cue.NEXT in search.query.cues:
        return
    for fact in facts if plan.operation not in PAIRED else facts[-1:]:
        if not fact.effective:
            continue
        own = _explained([fact], search)
        for later in over_time(fact, search.family(fact)):
            theirs = _explained([later], search)
            newer = (start(later), later.row) > (start(fact), fact.row) and later not in facts
            if (
                newer
                and not _strays(later, search)
                and all(theirs.get(index, 0) >= share for index, share in own.items())
            ):
                raise Refused("The plan reads a rate that has been replaced.")
