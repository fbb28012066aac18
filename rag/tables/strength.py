"""How far a plan can be trusted to be what the question wants, so that it can be weighed against quoted prose."""

from __future__ import annotations

from rag.tables.candidates import Search
from rag.tables.planner import Draft


def features(draft: Draft, search: Search, passages) -> dict[str, float]:
    query, credit, lead = search.query, draft.credit, draft.operands[0]
    own = {index for operand in draft.operands for index in operand.own} | set(draft.used)
    asked = [index for index in query.asked if index not in query.now and query.terms[index].weight]
    total = sum(query.terms[index].weight for index in asked) or 1.0
    vocabulary = lead.source.workbook.vocabulary
    unexplained = [index for index in asked if index not in credit]
    return {
        "coverage": sum(query.terms[i].weight * min(1.0, credit.get(i, 0) / 0.5) for i in asked) / total,
        "own": sum(query.terms[i].weight for i in asked if i in own) / total,
        "unknown": sum(query.terms[i].weight for i in unexplained if query.terms[i].key not in vocabulary),
        "row": max((match.complete for match in lead.row_matches), default=0.0),
        "column": max((match.complete for match in lead.binding.of(lead.column.labels)), default=0.0),
        "open_row": lead.open_row,
        "open_column": lead.open_column,
        "prior": lead.source.prior,
        "facts": min(len(draft.plan.facts), 9),
    }


def strength(draft: Draft, search: Search, passages) -> float:
    f = features(draft, search, passages)
    return max(0.0, min(0.98, 0.1 + 0.65 * f["coverage"] + 0.2 * f["row"] + 0.2 * f["prior"] - 0.25 * f["open_row"] - 0.1 * f["open_column"]))
