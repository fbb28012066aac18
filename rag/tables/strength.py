"""How likely a plan is to be what the question wants, so that it can be weighed against quoted prose."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from rag.answers import Passage
from rag.tables.binding import NEARBY_CREDIT, SCOPE_CREDIT
from rag.tables.candidates import Search
from rag.tables.matcher import Credit, merge
from rag.tables.planning.draft import Draft
from rag.tables.plans import PAIRED, Operation
from rag.tables.prose import coverage, said_by, sentences
from rag.tables.query import Query
from rag.tables.terms import VALUE_WEIGHT

RIVAL_PASSAGES = 5
CLOSE_RIVAL = 0.15
"""A sentence whose coverage is within this of the plan's may be the better answer."""
BOUND_CREDIT = 0.7
MOST_COUNTED, SUREST = 2.0, 0.98


@dataclass(frozen=True)
class Signs:
    coverage: float
    """The share of the question that the plan and its table explain."""
    own: float
    """The share that its rows, columns and operation explain."""
    row: float
    column: float
    """How much of the row's label, and of the column's, the question says."""
    values: float
    """How many codes and numbers are bound."""
    prior: float
    computed: float
    """1 for arithmetic, which no quotation can do."""
    missed: float
    """The weight of the words that it does not explain."""
    unknown: float
    """And of those that its document never uses."""
    unsettled: float
    """How many axes a look-up leaves open."""
    rival: float
    """The coverage of the best sentence of prose."""
    beyond: float
    """The weight of the words that a close rival has and the plan lacks."""


# From a logistic regression on model-labelled and public questions, rounded, and adjusted where they were few.
WEIGHTS = Signs(
    coverage=0.8, own=2.3, row=1.5, column=0.6, values=1.2, prior=3.0, computed=0.8,
    missed=-0.3, unknown=-0.8, unsettled=-0.7, rival=-2.2, beyond=-1.5,
)  # fmt: skip
INTERCEPT = -2.7


def strength(draft: Draft, search: Search, passages: Sequence[Passage]) -> float:
    signs = read_signs(draft, search, passages)
    odds = INTERCEPT + sum(weight * sign for weight, sign in zip(astuple(WEIGHTS), astuple(signs), strict=True))
    return min(SUREST, 1 / (1 + math.exp(-odds)))


def read_signs(draft: Draft, search: Search, passages: Sequence[Passage]) -> Signs:
    query, lead, credit, own = search.query, draft.operands[0], draft.credit, draft.own
    terms = {index: query.terms[index] for index in query.asked}
    # A table that states no date is not the worse for being asked about one.
    weights = {at: term.weight for at, term in terms.items() if not term.whole or (term.value and at in credit)}
    # The rest of the message counts where it gives a code or a number that binds.
    given = {
        at: query.terms[at]
        for at in query.values
        if at not in terms and not query.terms[at].whole and credit.get(at, 0) > BOUND_CREDIT
    }
    terms, weights = terms | given, weights | dict.fromkeys(given, VALUE_WEIGHT)
    covered = coverage(weights, {index: share / SCOPE_CREDIT for index, share in credit.items()})
    missed = [index for index in weights if index not in credit]
    rivals = _rival_sentences(query, passages, [label.text for label in lead.sheet.scope])
    close = [said for said in rivals if coverage(weights, said) >= covered - CLOSE_RIVAL]
    weak = [index for index in weights if index not in own and credit.get(index, 0) <= NEARBY_CREDIT]
    several = draft.plan.operation == Operation.LOOKUP and len(draft.plan.facts) > len(draft.operands)
    vocabulary = lead.source.workbook.vocabulary
    return Signs(
        coverage=covered,
        own=coverage(weights, own),
        row=max((1.0 if match.label.effective else match.complete for match in lead.row_matches), default=0.0),
        column=max((match.complete for match in lead.binding.of(lead.column.labels)), default=0.0),
        values=min(
            MOST_COUNTED,
            sum(1 for at in weights if terms[at].value and not terms[at].whole and credit.get(at, 0) > BOUND_CREDIT),
        ),
        prior=lead.source.prior,
        computed=draft.plan.operation in (*PAIRED, Operation.SUM, Operation.AVERAGE, Operation.PRODUCT),
        missed=min(MOST_COUNTED, sum(weights[index] for index in missed)),
        unknown=min(MOST_COUNTED, sum(weights[index] for index in missed if terms[index].key not in vocabulary)),
        unsettled=several * max(1, lead.open_row + lead.open_column),
        rival=max((coverage(weights, said) for said in rivals), default=0.0),
        beyond=min(
            MOST_COUNTED, max((sum(weights[at] for at in weak if said.get(at) == 1) for said in close), default=0.0)
        ),
    )


def _rival_sentences(query: Query, passages: Sequence[Passage], lead_ins: Sequence[str]) -> list[Credit]:
    """What each sentence of the best prose explains. One that only introduces a table is no rival."""
    found = []
    for passage in passages[:RIVAL_PASSAGES]:
        if passage.chunk.type != "table":
            heading = said_by(query, passage.chunk.heading)
            texts = (text for text in sentences(passage.text) if not text.endswith(":") and text not in lead_ins)
            found += [merge([heading, said_by(query, text)]) for text in texts]
    return found
