"""Two places named on one axis mean two cells: "step 4 against step 3", "phone and email"."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from rag.tables.candidates import Candidate, Search, weigh
from rag.tables.english import Cue
from rag.tables.matcher import Credit, merge
from rag.tables.query import Query

SEEDS, PARTNERS, MOST_OPERANDS = 10, 160, 6
DISTINCT = 0.2
"""How much better one cell must explain a term than the other, for the term to be its own."""
LEAST_GAIN, CROSSING_COST = 0.25, 0.1
SHARING = 0.3
"""What the operands both explain counts again by this much, so that "sales in 2023 and 2024" is sales twice."""

_LINK = re.compile(r"[,&+/]|\b(?:and|or|vs|versus|plus|against|compared|to)\b", re.IGNORECASE)


def find_operands(search: Search, lead: Candidate, ignoring: Collection[int], *, pair: bool) -> list[Candidate]:
    """Cells of the lead's table or family that together explain more than any one does, in the order named.

    A `pair` is two amounts to compute with; otherwise they are any number of cells joined by "and" or the like.
    """
    query = search.query
    if not pair and not _LINK.search(query.text):
        return []
    pool = [
        other
        for other in search.candidates
        if other.sheet.block is lead.sheet.block or (other.sheet.schema == lead.sheet.schema and other.sheet.amounts)
        if not pair or other.column in other.sheet.amounts
    ][:PARTNERS]
    credits = {other: {at: share for at, share in other.credit.items() if at not in ignoring} for other in pool}
    weights = [term.weight for term in query.terms]
    worth = {other: weigh(query, credits[other]) for other in pool}
    alone = {other: SHARING * worth[other] + other.bias for other in pool}
    pool.sort(key=lambda other: -round(worth[other] + other.bias, 6))
    seeds = [other for other in pool[: 3 * SEEDS] if not other.stray][:SEEDS]
    best: list[Candidate] = []
    best_score = 0.0
    for seed in seeds:
        mine = credits[seed]
        for other in pool:
            gain = sum(
                weights[at] * (share - mine.get(at, 0.0))
                for at, share in credits[other].items()
                if share > mine.get(at, 0.0)
            )
            score = worth[seed] + gain + (alone[seed] + alone[other]) / 2
            if score > best_score + 1e-6 and _go_together(query, seed, other, credits, pair):
                score -= CROSSING_COST * (not _apart(query, seed, other, credits))
                if score > best_score + 1e-6:
                    best, best_score = [seed, other], score
    if not best:
        return []
    if not pair:
        best = _extended(query, best, pool, credits)
    return sorted(best, key=lambda one: mention(query, one, best[0] if one is not best[0] else best[1]))


def _go_together(query: Query, one: Candidate, two: Candidate, credits: dict[Candidate, Credit], pair: bool) -> bool:
    mine, theirs = _own_terms(query, credits[one], credits[two]), _own_terms(query, credits[two], credits[one])
    if not mine or not theirs or two.stray or min(weigh(query, mine), weigh(query, theirs)) < LEAST_GAIN:
        return False
    cued = set(query.cued(Cue.SUM))
    if not pair and (mine.keys() <= cued or theirs.keys() <= cued):
        return False
    if one.sheet is two.sheet and one.rows is not two.rows and not (_names_row(one, mine) and _names_row(two, theirs)):
        return False
    if one.open_row != two.open_row or (one.open_column != two.open_column and not pair):
        return False
    apart = _apart(query, one, two, credits)
    in_line = one.column.name == two.column.name or one.rows is two.rows
    if pair:
        percents = {number.unit == "%" for operand in (one, two) if (number := operand.first.number)}
        stated = one.column is not two.column and one.column.derived != two.column.derived
        return (apart or in_line) and len(percents) < 2 and not stated
    ends = sorted((min(mine), min(theirs)))
    linked = _LINK.search(query.text, query.terms[ends[0]].end, query.terms[ends[1]].start)
    return bool(linked and (in_line or (one.column in one.sheet.amounts and two.column in two.sheet.amounts)))


def _names_row(operand: Candidate, own: Credit) -> bool:
    return any(index in match.hits for match in operand.row_matches for index in own)


def _apart(query: Query, one: Candidate, two: Candidate, credits: dict[Candidate, Credit]) -> bool:
    """Whether one is named and then the other, as "A step 8 and B step 1" names A's eighth and B's first."""
    mine, theirs = _own_terms(query, credits[one], credits[two]), _own_terms(query, credits[two], credits[one])
    return max(mine) < min(theirs) or max(theirs) < min(mine)


def _own_terms(query: Query, mine: Credit, theirs: Credit) -> Credit:
    gains = ((index, share - theirs.get(index, 0.0)) for index, share in mine.items() if index in query.asked)
    return {index: gain for index, gain in gains if gain >= DISTINCT and query.terms[index].weight}


def _extended(
    query: Query, operands: list[Candidate], pool: Sequence[Candidate], credits: dict[Candidate, Credit]
) -> list[Candidate]:
    """With any third and later cells, and with the other corners of "A and B in 2023 and 2024"."""
    one, two = operands
    crossed = not _apart(query, one, two, credits)
    while len(operands) < MOST_OPERANDS:
        covered = merge(credits[operand] for operand in operands)
        more = [
            other
            for other in pool
            if weigh(query, _own_terms(query, credits[other], covered)) >= 2 * LEAST_GAIN
            and any(other.rows is known.rows or other.column is known.column for known in operands)
            and not other.stray
            and any(_go_together(query, known, other, credits, pair=False) for known in operands)
        ]
        if not more:
            break
        operands = [
            *operands,
            max(more, key=lambda other: other.score + weigh(query, merge([covered, credits[other]]))),
        ]
    if not crossed:
        return operands
    return [
        other
        for other in pool
        if any(other.rows is known.rows for known in operands)
        and any(other.column is known.column for known in operands)
    ]


def mention(query: Query, one: Candidate, other: Candidate) -> tuple[int, int]:
    """Where the question names what sets one cell apart from the other."""
    own = _own_terms(query, one.credit, other.credit)
    return (query.terms[min(own)].start, query.terms[max(own)].end) if own else (0, 0)
