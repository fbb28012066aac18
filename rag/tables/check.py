"""The binding check: a plan's cells must be the ones that the question names, whoever made the plan."""

from __future__ import annotations

from collections.abc import Sequence

from rag.tables.binding import SCOPE_CREDIT
from rag.tables.candidates import Search, weigh
from rag.tables.defaults import over_time, start
from rag.tables.english import Cue
from rag.tables.gaps import check_values, check_words
from rag.tables.matcher import merge
from rag.tables.matching import EXACT, LIKELY
from rag.tables.plans import PAIRED, Operation, Plan, Refused
from rag.tables.query import Query
from rag.tables.sheets import Fact
from rag.text.values import Interval, Number

CHECKED_FACTS = 24
"""A long list is checked at its start and its end."""
NEIGHBOUR_CREDIT, NEIGHBOUR_MARGIN = 0.85, 0.15
"""How well a neighbour must explain a term, and how much better than the plan does, to overrule the plan."""


def check(plan: Plan, search: Search) -> None:
    """Raises Refused, or its kind `gaps.NotCovered` where the table lacks what is asked for."""
    if not plan.facts:
        raise Refused("The plan names no cells.")
    facts = list(dict.fromkeys([*plan.facts[:CHECKED_FACTS], *plan.facts[-CHECKED_FACTS:]]))
    check_values(facts, _inputs(plan, search.query), search)
    _check_table(facts, search)
    check_words(facts, search, open_axes=plan.operation not in PAIRED)
    _check_strays(plan, facts, search)
    if plan.operation in (*PAIRED, Operation.LOOKUP, Operation.PRODUCT):
        _check_other_rows(facts, search)
        for fact in facts:
            _check_neighbours(fact, facts, search)
        for fact in facts[-1:] if plan.operation in PAIRED else facts:
            _check_in_force(fact, facts, search)


def _inputs(plan: Plan, query: Query) -> set[int]:
    """The terms that a plan computes or filters with, which need no label."""
    given = {index: term.value for index, term in enumerate(query.terms) if isinstance(term.value, Number | Interval)}
    amounts = given | {index: number for index, number, _ in query.quantities()}
    bands = given | {index: Interval(one.total, one.total) for index, one in given.items() if isinstance(one, Number)}
    quantity = {index for index in amounts if amounts[index] == plan.quantity}
    where = {index for index in bands if bands[index] == plan.where}
    if (plan.quantity and not quantity) or (plan.where and not where):
        raise Refused("The plan uses a number that the question does not give.")
    return quantity | where


def _check_table(facts: Sequence[Fact], search: Search) -> None:
    """Where a word of the question is in the caption of a look-alike table, that table is meant."""
    sheet, explained = facts[0].sheet, search.explained(facts)
    if not sheet.heading:
        return
    own = search.bindings[sheet].hits(sheet.heading)
    for other, binding in search.bindings.items():
        said = binding.hits(other.heading) if other.heading and other.version == sheet.version else {}
        lacking = (index for index in said if said[index] == EXACT and explained.get(index, 0) < SCOPE_CREDIT)
        if (
            own.keys() < said.keys()
            and any(search.query.terms[at].weight >= 1 for at in lacking)
            and other.looks_like(sheet)
        ):
            raise Refused("The question names another table.")


def _check_strays(plan: Plan, facts: Sequence[Fact], search: Search) -> None:
    for fact in facts:
        strays = search.bindings[fact.sheet].strays(fact)
        # A change "in 2024" is measured from the date before, which the question need not name.
        base = plan.operation in (Operation.DIFFERENCE, Operation.PERCENT_CHANGE) and fact is not facts[-1]
        if base and all(label.dates for label in strays) and fact in over_time(facts[-1], facts):
            continue
        if strays:
            raise Refused("The plan reads a cell that the question does not name.")


def _check_other_rows(facts: Sequence[Fact], search: Search) -> None:
    """A question that says the whole name of another row, to no purpose in this plan, is not about this row."""
    binding, explained = search.bindings[facts[0].sheet], search.explained(facts)
    axes = {label.axis for label in facts[0].row_name if label.origin == "row"}
    for label, match in binding.matches.items():
        if label.origin == "row" and label.axis in axes and match.complete >= LIKELY and not label.dates:
            unused = [at for at in match.hits if at in search.query.asked and at not in explained]
            if any(search.query.terms[at].weight >= 1 and at not in search.query.cued(*Cue) for at in unused):
                raise Refused("The question names another row.")


def _check_neighbours(fact: Fact, facts: Sequence[Fact], search: Search) -> None:
    """No cell in its row or column may explain all that this one does and, with a label said in full, more."""
    binding, cued = search.bindings[fact.sheet], search.query.cued(*Cue)
    if fact.effective and Cue.BEFORE in search.query.cues:
        return
    own, covered = search.explained([fact]), search.explained(facts)
    for other in search.candidates:
        if other.sheet is not fact.sheet or other.column.names:
            continue
        if any(other.credit.get(index, 0) < share - 0.01 for index, share in own.items()):
            continue
        whole = [match for match in (*other.row_matches, *binding.of(other.column.labels)) if match.complete >= 1]
        gains = {
            index: max(0.0, share - covered.get(index, 0.0))
            for index, share in merge(match.credit for match in whole).items()
            if index not in cued and share > NEIGHBOUR_CREDIT
        }
        if weigh(search.query, gains) > NEIGHBOUR_MARGIN and (other.column is fact.header or fact.row in other.rows):
            raise Refused("A neighbouring cell fits the question better than the plan's.")


def _check_in_force(fact: Fact, facts: Sequence[Fact], search: Search) -> None:
    """A rate must not have been replaced by the date that is asked about."""
    if not fact.effective or search.query.cued(Cue.HISTORY, Cue.NEXT, Cue.BEFORE):
        return
    own = search.explained([fact])
    for later in over_time(fact, search.family(fact)):
        if later in facts or (start(later), later.row) <= (start(fact), fact.row):
            continue
        theirs = search.explained([later])
        if not search.bindings[later.sheet].strays(later) and all(theirs.get(at, 0) >= own[at] for at in own):
            raise Refused("The plan reads a rate that has been replaced.")
