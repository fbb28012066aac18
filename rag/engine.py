"""Question in, answer out, through the answer cache."""

from __future__ import annotations

import asyncio
import hashlib
import json
import time
from importlib.metadata import version
from typing import TYPE_CHECKING

from pydantic import ValidationError

from rag.answers import Answer, Question
from rag.encoders.base import CrossEncoder
from rag.library.view import LibraryView
from rag.metrics import ANSWERS, CACHE_LOOKUPS
from rag.question.follow_up import resolve_follow_up
from rag.retrieval.options import RetrievalOptions

if TYPE_CHECKING:
    from rag.answering.generation import ModelWriter
    from rag.answering.query_engine import PolicyQueryEngine
    from rag.cache import Cache
    from rag.tables.answerer import TableAnswerer

NO_DOCUMENTS = "There are no documents that I can use here yet. Upload a policy, then ask again."
NO_QUESTION = "I see no question there. Ask me about a policy, in a sentence."


class Engine:
    def __init__(
        self,
        options: RetrievalOptions,
        tables: TableAnswerer,
        cross_encoder: CrossEncoder,
        cache: Cache,
        writer: ModelWriter | None = None,
    ) -> None:
        self._options = options
        self._tables = tables
        self._cross_encoder = cross_encoder
        self._cache = cache
        self._writer = writer
        self._query_engine: PolicyQueryEngine | None = None
        self._loading = asyncio.Lock()
        self._running: dict[str, asyncio.Task[Answer]] = {}
        settings = options.model_dump(mode="json", include={*RetrievalOptions.model_fields, "weekend", "embedder"})
        self._identity = [version("policybot"), settings, cross_encoder.name, writer.key if writer else None]

    async def warm(self, view: LibraryView) -> None:
        """Do now what would slow the first question."""
        query_engine = await self._loaded()
        await query_engine.warm(view)

    async def answer(self, question: Question, view: LibraryView, *, use_cache: bool = True) -> Answer:
        started = time.perf_counter()
        standalone = resolve_follow_up(question.text, question.earlier[-1].question if question.earlier else "")
        follows = standalone != question.text
        question = question.model_copy(update={"text": standalone, "earlier": []})
        if not view.versions:
            answer = Answer(status="not_found", text=NO_DOCUMENTS)
        elif not any(map(str.isalnum, question.text)):
            answer = Answer(status="not_found", text=NO_QUESTION)
        elif use_cache:
            answer = await self._shared(question, view)
        else:
            answer = (await (await self._loaded()).ask(question, view)).answer
        ANSWERS.labels(answer.status).inc()
        return answer.model_copy(
            update={"seconds": time.perf_counter() - started, "standalone": standalone if follows else ""}
        )

    async def _shared(self, question: Question, view: LibraryView) -> Answer:
        """All who ask the same at once wait for one computation, which outlives any of them that gives up."""
        key = self._key(question, view)
        task = self._running.get(key)
        if task is None:
            task = self._running[key] = asyncio.create_task(self._cached(key, question, view))
            task.add_done_callback(lambda _: self._running.pop(key))
        return await asyncio.shield(task)

    async def _cached(self, key: str, question: Question, view: LibraryView) -> Answer:
        answer = _stored(await self._cache.get(key))
        CACHE_LOOKUPS.labels("hit" if answer else "miss").inc()
        if answer:
            return answer
        synthesis = await (await self._loaded()).ask(question, view)
        if not synthesis.fallback and self._options.answer_cache_seconds:
            stored = synthesis.answer.model_copy(update={"cached": True, "timings": {}})
            await self._cache.set(key, stored.model_dump_json(), self._options.answer_cache_seconds)
        return synthesis.answer

    def _key(self, question: Question, view: LibraryView) -> str:
        parts = [question.text.strip(), question.background, question.today.isoformat(), view.key, self._identity]
        return "answer:" + hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    async def _loaded(self) -> PolicyQueryEngine:
        async with self._loading:
            if self._query_engine is None:
                self._query_engine = await asyncio.to_thread(self._load)
            return self._query_engine

    def _load(self) -> PolicyQueryEngine:
        # LlamaIndex takes seconds to import, which a cached answer or an ingest need not wait for.
        from rag.answering.query_engine import PolicyQueryEngine

        return PolicyQueryEngine(self._options, self._tables, self._cross_encoder, self._writer)


def _stored(text: str | None) -> Answer | None:
    try:
        return Answer.model_validate_json(text) if text else None
    except ValidationError:
        return None
