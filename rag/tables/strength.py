from __future__ import annotations

import re

from rag.retrieval.words import stems
from rag.tables.binding import merge
from rag.tables.plans import Operation


def features(draft, search, passages):
    query, credit, lead = search.query, draft.credit, draft.operands[0]
    own = merge([*(o.own for o in draft.operands), dict.fromkeys(draft.used, 1.0)])
    asked = [i for i in query.asked if i not in query.now and query.terms[i].weight and not (query.terms[i].whole and i not in credit)]
    w = {i: query.terms[i].weight for i in asked}
    total = sum(w.values()) or 1.0
    vocabulary = lead.source.workbook.vocabulary
    got = {i: min(1.0, credit.get(i, 0) / 0.5) for i in asked}
    cov = sum(w[i]*got[i] for i in asked)/total
    rival = 0.0; beyond=0.0
    for p in passages[:5]:
        if p.chunk.type == "table": continue
        head = merge(query.meaning(x) for x in set(stems(p.chunk.heading)))
        for s in re.split(r"(?<=[a-z)][.;])\s+(?=[A-Z])|\n", p.text):
            ws=set(stems(s))
            c = merge([head,*(query.meaning(x) for x in ws), {i:1.0 for i in asked if query.terms[i].value and ws>=set(stems(query.terms[i].text))}])
            if s.rstrip().endswith(":") or s in [l.text for l in lead.sheet.scope]: continue
            r=sum(w[i]*c.get(i,0) for i in asked)/total
            rival=max(rival,r)
            if r>=cov-0.15: beyond=max(beyond,sum(w[i] for i in asked if c.get(i,0)==1 and i not in own and credit.get(i,0)<0.35))
    return {
        "coverage": cov,
        "own": sum(w[i]*min(1,own.get(i,0)) for i in asked) / total,
        "missed": min(3,sum(w[i] for i in asked if i not in credit)),
        "unknown": min(2,sum(w[i] for i in asked if i not in credit and query.terms[i].key not in vocabulary)),
        "row": max((1.0 if m.label.effective else m.complete for m in lead.row_matches), default=0.0),
        "column": max((m.complete for m in lead.binding.of(lead.column.labels)), default=0.0),
        "open_row": lead.open_row and draft.plan.operation==Operation.LOOKUP and len(draft.plan.facts)>1,
        "open_column": lead.open_column and draft.plan.operation==Operation.LOOKUP and len(draft.plan.facts)>1,
        "prior": lead.source.prior,
        "rival": rival, "beyond": min(2,beyond),
        "values": min(2,sum(1 for i in asked if query.terms[i].value and not query.terms[i].whole and credit.get(i,0)>.7)),
        "foreign": bool(search.foreign_names(lead.source)),
    }
LAST=[]
def strength(draft, search, passages) -> float:
    f = features(draft, search, passages); LAST[:]=[f]
    return max(0.0, min(0.98, 0.1 + 0.65 * f["coverage"] + 0.2 * f["row"] + 0.2 * f["prior"] - 0.25 * lead_open(draft) - 0.1 * f["open_column"]))
def lead_open(d): return d.operands[0].open_row
