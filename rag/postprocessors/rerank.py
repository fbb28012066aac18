"""Order the candidates by meaning, words and structure."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar

from pydantic import SkipValidation

from rag.answers import Passage
from rag.documents import ChunkType
from rag.encoders.base import CrossEncoder
from rag.library.view import LibraryView
from rag.postprocessors.base import Stage, best_first, rescored
from rag.postprocessors.windows import estimated_tokens, window
from rag.retrieval.asks import Ask
from rag.retrieval.kinds import Kind
from rag.retrieval.options import RetrievalOptions

ModelJudge = Callable[[str, Sequence[str]], Awaitable[list[float] | None]]

RERANKED = 20
TOKEN_BUDGET = 950
OUT_OF_REACH = 0.17
"""A passage this far behind on words and structure is not worth the cross-encoder's time."""
LOGIT_CENTRE, LOGIT_SPREAD = -1.0, 4.0
UNREAD_LOGIT = -11.0
"""The cross-encoder's score for an unrelated passage."""

_SUITING: dict[Kind, tuple[ChunkType, ...]] = {
    "contact": ("contact",),
    "list": ("list", "table"),
    "process": ("list",),
    "comparison": ("table",),
    "definition": ("paragraph",),
}


def relevance(logit: float) -> float:
    """From 0 to 1, and flat enough to keep the order of middling passages."""
    return 1 / (1 + math.exp((LOGIT_CENTRE - logit) / LOGIT_SPREAD))


class Reranker(Stage):
    name: ClassVar[str] = "rerank"
    options: SkipValidation[RetrievalOptions]
    cross_encoder: SkipValidation[CrossEncoder]
    model_judge: ModelJudge | None = None

    async def process(self, passages: list[Passage], ask: Ask, view: LibraryView) -> list[Passage]:
        shortlist = await asyncio.to_thread(self._shortlist, passages, ask)
        semantic = None
        if self.model_judge:
            semantic = await self.model_judge(ask.topic, [passage.chunk.search_text for passage in shortlist])
        if semantic is None:
            semantic = await asyncio.to_thread(self._read, shortlist, ask)
        return best_first(
            rescored(passage, passage.score + self.options.semantic_weight * score, semantic=score)
            for passage, score in zip(shortlist, semantic, strict=True)
        )

    def _shortlist(self, passages: list[Passage], ask: Ask) -> list[Passage]:
        scored = []
        for passage in passages:
            chunk = passage.chunk
            lexical = (ask.coverage(chunk.text, chunk.heading) + passage.scores["search"]) / 2
            suits = chunk.type in _SUITING.get(ask.kind, ())
            structure = 0.7 * ask.fit(passage.version_id) + 0.25 * ask.coverage(chunk.heading) + 0.05 * suits
            score = self.options.lexical_weight * lexical + self.options.structure_weight * structure
            scored.append(rescored(passage, score, lexical=lexical, structure=structure))
        return best_first(scored)[:RERANKED]

    def _read(self, passages: list[Passage], ask: Ask) -> list[float]:
        windows: list[str] = []
        tokens = 0
        for passage in passages:
            text = window(passage.chunk, ask)
            tokens += 0 if text in windows else estimated_tokens(text) + estimated_tokens(ask.topic)
            if windows and (tokens > TOKEN_BUDGET * ask.share or passage.score < passages[0].score - OUT_OF_REACH):
                break
            windows.append(text)
        distinct = list(dict.fromkeys(windows))
        logits = dict(zip(distinct, self.cross_encoder.score(ask.topic, distinct), strict=True))
        return [relevance(logits[text]) for text in windows] + [relevance(UNREAD_LOGIT)] * (
            len(passages) - len(windows)
        )
