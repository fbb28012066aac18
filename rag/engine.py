"""Question in, answer out, through the answer cache."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from pydantic import ValidationError

from rag.answers import Answer, Question
from rag.calendars.options import CalendarOptions
from rag.encoders.base import CrossEncoder, Embedder
from rag.library.view import LibraryView
from rag.question.reading import read_question
from rag.retrieval.options import RetrievalOptions

if TYPE_CHECKING:
    from rag.cache import Cache
    from rag.models.base import LanguageModel

NO_DOCUMENTS = "There are no documents that I can use here yet. Upload a policy, then ask again."
NO_QUESTION = "I see no question there. Ask me about a policy, in a sentence."


class Engine:
    def __init__(
        self,
        options: RetrievalOptions,
        calendar_options: CalendarOptions,
        sentence_encoder: Embedder,
        cross_encoder: CrossEncoder,
        cache: Cache,
        model: LanguageModel | None = None,
    ) -> None:
        self._options = options
        self._parts = options, calendar_options, sentence_encoder, cross_encoder, model

    async def warm(self, view: LibraryView) -> None:
        from rag.answering.query_engine import PolicyQueryEngine

        self._query_engine = PolicyQueryEngine(*self._parts)

    async def answer(self, question: Question, view: LibraryView, *, use_cache: bool = True) -> Answer:
        started = time.perf_counter()
        if not hasattr(self, "_query_engine"):
            await self.warm(view)
        answer = await self._query_engine.ask(read_question(question), view)
        return answer.model_copy(update={"seconds": time.perf_counter() - started})


def _stored(text: str | None) -> Answer | None:
    try:
        return Answer.model_validate_json(text) if text else None
    except ValidationError:
        return None
