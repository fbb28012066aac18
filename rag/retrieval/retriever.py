"""Search of a view: mostly by meaning, with a little weight on shared words."""

from __future__ import annotations

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.answers import Passage
from rag.library.view import LibraryView
from rag.retrieval.nodes import as_ask_bundle, to_nodes

CANDIDATES = 40


class ViewRetriever(BaseRetriever):
    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        raise NotImplementedError("A view is read asynchronously: use aretrieve.")

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        bundle = as_ask_bundle(query_bundle)
        return to_nodes(await search(bundle.view, bundle.ask.query))


async def search(view: LibraryView, query: str) -> list[Passage]:
    hits = await view.search(query, CANDIDATES)
    floor = min((hit.score for hit in hits.dense), default=0.0)
    dense = {(hit.version_id, hit.chunk.number): hit.score for hit in hits.dense}
    keyword = {(hit.version_id, hit.chunk.number): hit.score / hits.keyword[0].score for hit in hits.keyword}
    found = {(hit.version_id, hit.chunk.number): hit for hit in (*hits.dense, *hits.keyword)}
    passages = [
        Passage(
            version_id=hit.version_id,
            document=view.versions[hit.version_id].name,
            chunk=hit.chunk,
            text=hit.chunk.text,
            score=dense.get(key, floor) + 0.03 * keyword.get(key, 0.0),
        )
        for key, hit in found.items()
    ]
    return sorted(passages, key=lambda passage: -passage.score)[:CANDIDATES]
