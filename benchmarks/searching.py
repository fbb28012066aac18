"""Filtered hybrid search, beside stock LlamaIndex on qdrant-client's local mode with the same vectors."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from uuid import uuid4

from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import FilterOperator, MetadataFilter, MetadataFilters, VectorStoreQuery
from llama_index.core.vector_stores.types import VectorStoreQueryMode
from llama_index.vector_stores.qdrant import QdrantVectorStore
from qdrant_client import QdrantClient
from qdrant_edge import SparseVector

from benchmarks.corpus import contents
from benchmarks.measure import Cost, Row, measured, percentile
from bot.wiring import Services
from rag.library.contents import text_digest
from rag.library.index.keywords import passage_keywords, query_keywords
from rag.library.records import MEMBER

LIMIT = 30
STOCK_QUERIES = 3


async def beside_stock(services: Services, queries: Sequence[str]) -> list[Row]:
    view = await services.library.view(MEMBER)
    ours: list[Cost] = []
    for query in queries:
        # This embeds the query and keeps its vector: neither side is timed on that.
        await view.search(query, 1)
        with measured(ours):
            await (await services.library.view(MEMBER)).search(query, LIMIT)

    store, stock = await _stock_store(services), list[Cost]()
    visible = MetadataFilter(key="version", value=list(view.versions), operator=FilterOperator.IN)
    for query in queries[:STOCK_QUERIES]:
        request = VectorStoreQuery(
            query_str=query,
            query_embedding=services.embedder.embed_queries([query])[0].tolist(),
            mode=VectorStoreQueryMode.HYBRID,
            similarity_top_k=LIMIT,
            sparse_top_k=LIMIT,
            filters=MetadataFilters(filters=[visible]),
        )
        with measured(stock):
            assert store.query(request).nodes
    median, baseline = percentile(ours, 50), percentile(stock, 50)
    ratio = baseline.over(median)
    what = "Filtered hybrid search at 20,000 chunks, median"
    return [Row(what, median, f"stock LlamaIndex: {baseline}", ratio, "30× faster", ratio.wall >= 30)]


async def _stock_store(services: Services) -> QdrantVectorStore:
    warnings.filterwarnings("ignore", ".*[Ll]ocal")
    store = QdrantVectorStore(
        "stock",
        client=QdrantClient(location=":memory:"),
        enable_hybrid=True,
        sparse_doc_fn=partial(_sparse, passage_keywords),
        sparse_query_fn=partial(_sparse, query_keywords),
    )
    nodes = []
    async for content in contents(services):
        vectors = await services.library.contents.embeddings(content.version.id)
        metadata = {"version": content.version.id}
        nodes += [
            TextNode(id_=str(uuid4()), text=chunk.search_text, metadata=metadata, embedding=vector.tolist())
            for chunk in content.chunks
            if (vector := vectors.get(text_digest(chunk))) is not None
        ]
    store.add(list(nodes))
    return store


def _sparse(encode: Callable[[str], SparseVector], texts: list[str]) -> tuple[list[list[int]], list[list[float]]]:
    vectors = [encode(text) for text in texts]
    return [vector.indices for vector in vectors], [vector.values for vector in vectors]
