"""Hybrid search of a view, for one part of a question."""

from __future__ import annotations

import asyncio

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.answers import Passage
from rag.library.view import Hit, LibraryView
from rag.retrieval.asks import CLOSE_KIN, Ask
from rag.retrieval.nodes import as_ask_bundle, to_nodes

CANDIDATES = 50
HITS_A_SEARCH = 30
RANK_DAMPING = 10
"""Reciprocal rank fusion's constant: the smaller, the more a first place counts."""
SYNONYMS_A_TERM = 3
NAMED_FIT = 0.5
WIDE_KINDS = ("list", "comparison")


class ViewRetriever(BaseRetriever):
    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        raise NotImplementedError("A view is read asynchronously: use aretrieve.")

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        bundle = as_ask_bundle(query_bundle)
        ask, view = bundle.ask, bundle.view
        limit = HITS_A_SEARCH * 3 // 2 if ask.kind in WIDE_KINDS else HITS_A_SEARCH
        found = await asyncio.gather(*(view.search(query, limit, within) for query, within in _searches(ask)))
        rankings = [ranking for hits in found for ranking in (hits.dense, hits.keyword)]
        return to_nodes(_fused(rankings, view)[:CANDIDATES])


def _searches(ask: Ask) -> list[tuple[str, frozenset[str] | None]]:
    """The question as asked, then its topic in the documents' own words, within the documents that it names."""
    as_asked = f"{ask.question.background} {ask.question.text}".strip()
    synonyms = [word for term in ask.terms if term.asked for word in list(term.synonyms.values())[:SYNONYMS_A_TERM]]
    synonyms += [key for term in ask.terms if not term.known for key, credit in term.kin.items() if credit > CLOSE_KIN]
    reworded = " ".join((ask.topic, *dict.fromkeys(synonyms)))
    named = frozenset(version for version, fit in ask.scope.items() if fit >= NAMED_FIT)
    return list(dict.fromkeys([(as_asked, None), (reworded, (named if ask.scope_is_own else None) or None)]))


def _fused(rankings: list[list[Hit]], view: LibraryView) -> list[Passage]:
    """Scored from 0 to 1, which is first place in every ranking."""
    hits: dict[tuple[str, int], Hit] = {}
    scores: dict[tuple[str, int], float] = {}
    for ranking in rankings:
        for rank, hit in enumerate(ranking):
            key = (hit.version_id, hit.chunk.number)
            hits[key] = hit
            scores[key] = scores.get(key, 0.0) + RANK_DAMPING / (RANK_DAMPING + rank) / len(rankings)
    return [
        Passage(
            version_id=hits[key].version_id,
            document=view.versions[hits[key].version_id].name,
            chunk=hits[key].chunk,
            text=hits[key].chunk.text,
            score=scores[key],
            scores={"search": scores[key]},
        )
        for key in sorted(scores, key=lambda key: -scores[key])
    ]
