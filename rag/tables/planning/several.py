"""Plans over cells that the question names one after another."""

from __future__ import annotations

from rag.tables.candidates import Candidate, Search
from rag.tables.defaults import start
from rag.tables.english import Cue
from rag.tables.planning.draft import EXTREMES, Draft, change, live
from rag.tables.planning.operands import find_operands, mention
from rag.tables.planning.selection import Selection
from rag.tables.plans import Operation, Plan
from rag.tables.sheets import Fact

PAIR_COST, JOINING_COST = 0.1, 0.15
"""One cell that explains as much is the better reading."""

_AS_A_SHARE = r"as (?:a )?(?:percent\w*|proportion|share|fraction|% of)"
_WORKED = (Cue.CHANGE, Cue.PERCENT, Cue.RATIO)


def plan_pair(search: Search, lead: Candidate) -> Draft | None:
    """A change, a share or a ratio."""
    query = search.query
    cued = query.cued(*_WORKED)
    if not cued or not (operands := find_operands(search, lead, ignoring=cued, pair=True)):
        return None
    one, two = operands
    first = Selection(search, one).settled[0]
    second = max(Selection(search, two).settled, key=lambda other: _in_common(first, other))
    between = set(query.text[mention(query, one, two)[1] : mention(query, two, one)[0]].lower().split())
    same_time = start(first) == start(second)
    if first == second:
        return None
    if live(Cue.RATIO, one, two) or query.cued(*_WORKED) == query.cued(Cue.RATIO):
        operation, backwards = Operation.RATIO, False
    elif Cue.CHANGE in query.cues and (live(Cue.CHANGE, one, two) or Cue.PERCENT not in query.cues or not same_time):
        operation = change(query) if live(Cue.PERCENT, one, two) else Operation.DIFFERENCE
        backwards = bool({"than", "compared", "over", "minus"} & between) if same_time else start(first) > start(second)
    elif same_time and first.number and second.number and first.number.unit != "%":
        operation = Operation.SHARE
        backwards = abs(first.number.total) > abs(second.number.total) and not query.says(_AS_A_SHARE)
    else:
        return None
    cued += query.cued(Cue.SUM) if query.says("total (?:raise|increase|rise|change)") else []
    return Draft(Plan(operation, (second, first) if backwards else (first, second)), operands, cued, -PAIR_COST)


def _in_common(one: Fact, two: Fact) -> int:
    return len({label.text for label in one.labels} & {label.text for label in two.labels})


def plan_joined(search: Search, lead: Candidate) -> Draft | None:
    """Cells joined by "and" or the like: each of them, or their sum, average, extreme or difference."""
    query = search.query
    if not (operands := find_operands(search, lead, ignoring=query.cued(Cue.AVERAGE), pair=False)):
        return None
    facts = tuple(dict.fromkeys(fact for operand in operands for fact in Selection(search, operand).settled))
    operation, cue = Operation.LOOKUP, Cue.LIST
    if all(fact.number for fact in facts) and not query.says(r"respective\w*"):
        folds = {**EXTREMES, Cue.AVERAGE: Operation.AVERAGE}
        if cues := [word for word in folds if live(word, *operands)]:
            operation, cue = folds[cues[0]], cues[0]
        elif Cue.SUM in query.cues and not live(Cue.CHANGE, *operands):
            operation, cue = Operation.SUM, Cue.SUM
        elif len(facts) == 2 and query.says(r"vs|versus|against|compared?|from\b.*\bto"):
            operation, facts = Operation.DIFFERENCE, tuple(sorted(facts, key=start))
    return Draft(Plan(operation, facts), operands, query.cued(cue), -JOINING_COST)
