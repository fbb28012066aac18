"""Which chunks get a dense vector, and how vectors are carried from one version to the next."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence

from rag.documents import Chunk
from rag.encoders.base import Embedder
from rag.library.contents import Embeddings, text_digest

# Later rows of a table mean what its first rows mean. They differ in names and figures, which BM25 finds.
EMBEDDED_ROW_GROUPS = 8
# A question's own embedding waits for at most one batch.
BATCH = 16


def worth_embedding(chunks: Sequence[Chunk]) -> list[Chunk]:
    row_groups: Counter[tuple[int, int]] = Counter()
    chosen = []
    for chunk in chunks:
        row_groups[chunk.blocks] += chunk.type == "table"
        if row_groups[chunk.blocks] <= EMBEDDED_ROW_GROUPS:
            chosen.append(chunk)
    return chosen


async def embed_chunks(
    embedder: Embedder, chunks: Sequence[Chunk], known: Embeddings, progress: Callable[[int, int], None]
) -> Embeddings:
    """Only text that is not `known` goes to the embedder."""
    texts = {text_digest(chunk): chunk.search_text for chunk in worth_embedding(chunks)}
    vectors = {digest: known[digest] for digest in texts if digest in known}
    # Texts of about one length waste less on padding.
    fresh = sorted((digest for digest in texts if digest not in known), key=lambda digest: -len(texts[digest]))
    for start in range(0, len(fresh), BATCH):
        progress(start, len(fresh))
        batch = fresh[start : start + BATCH]
        embedded = await asyncio.to_thread(embedder.embed_passages, [texts[digest] for digest in batch])
        vectors.update(zip(batch, embedded, strict=True))
    progress(len(fresh), len(fresh))
    return vectors
