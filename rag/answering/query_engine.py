"""The LlamaIndex query engine: the model leads if there is one, and the arbiter answers if it does not."""

from typing import Any

from llama_index.core.base.base_query_engine import BaseQueryEngine
from llama_index.core.base.response.schema import PydanticResponse
from llama_index.core.schema import QueryBundle

from rag.answering.arbiter import Arbiter
from rag.answering.finder import Finder, Timings
from rag.answering.leading.lookups import Compare
from rag.answering.leading.loop import Leader
from rag.answering.options import AnswerOptions
from rag.answers import Answer
from rag.calendars.answerer import CalendarAnswerer
from rag.encoders.base import CrossEncoder, SentenceEncoder
from rag.library.view import LibraryView
from rag.models.base import LanguageModel
from rag.question.ask import Ask
from rag.question.follow_up import with_subject
from rag.retrieval.nodes import AskBundle, as_ask_bundle
from rag.weights import Weights

OCR_NOTE = "This was read from a scan: check any figure against the page."


class PolicyQueryEngine(BaseQueryEngine):
    def __init__(
        self,
        options: AnswerOptions,
        weights: Weights,
        sentence_encoder: SentenceEncoder,
        cross_encoder: CrossEncoder,
        compare: Compare,
        model: LanguageModel | None,
    ) -> None:
        super().__init__(callback_manager=None)
        finder, calendars = Finder(options, weights, sentence_encoder, cross_encoder), CalendarAnswerer(options)
        self.finder = finder
        self.arbiter = Arbiter(finder, weights, calendars, options.help_contact)
        self._leader = Leader(options, model, finder, calendars, compare) if model else None

    async def ask(self, ask: Ask, view: LibraryView) -> Answer:
        response = await self.aquery(AskBundle(query_str=ask.text, ask=ask, view=view))
        assert isinstance(response, PydanticResponse) and isinstance(response.response, Answer)
        return response.response

    async def _aquery(self, query_bundle: QueryBundle) -> PydanticResponse:
        bundle = as_ask_bundle(query_bundle)
        ask, view = await self.finder.placed(bundle.ask, bundle.view), bundle.view
        timings: Timings = {}
        answer, trouble = await self._leader.answer(ask, view, timings) if self._leader else (None, "")
        if answer is None:
            answer = await self.arbiter.answer(ask, view, timings)
            notes = [*answer.notes, f"{trouble}, so this reply was made without it."] if trouble else answer.notes
            standalone = with_subject(ask.text, ask.topic) if ask.follows or ask.topic else ""
            answer = answer.model_copy(update={"notes": notes, "standalone": standalone})
        notes = list(dict.fromkeys([*answer.notes, *await _cautions(answer, view)]))
        added = {"notes": notes, "timings": timings, "is_fallback": bool(trouble)}
        return PydanticResponse(answer.model_copy(update=added))

    def _query(self, query_bundle: QueryBundle) -> PydanticResponse:
        raise NotImplementedError("A view is read asynchronously: use aquery.")

    def _get_prompt_modules(self) -> dict[str, Any]:
        return {}


async def _cautions(answer: Answer, view: LibraryView) -> list[str]:
    """What a reader should know about the documents shown, however the answer was made."""
    shown = [*answer.citations, *answer.related]
    cautions = [OCR_NOTE] if any(citation.ocr for citation in shown) else []
    for version_id in dict.fromkeys(citation.version_id for citation in shown):
        version, status = view.versions[version_id], (await view.content(version_id)).document.status
        cautions += filter(None, [status and f"{version.name} is marked {status}.", version.warning])
    return cautions
