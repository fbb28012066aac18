"""The LlamaIndex query engine."""

from __future__ import annotations

from rag.answers import Answer
from rag.calendars.answerer import CalendarAnswerer
from rag.retrieval.retriever import search
from rag.tables.answerer import TableAnswerer


class PolicyQueryEngine:
    def __init__(self, options, calendar_options, sentence_encoder, cross_encoder, model):
        self._exact = CalendarAnswerer(calendar_options), TableAnswerer(sentence_encoder)

    async def ask(self, ask, view):
        passages = await search(view, ask.query)
        contents = {each.version_id: await view.content(each.version_id) for each in passages}
        for answerer in self._exact:
            if proposal := answerer.propose(ask, passages, contents):
                return proposal.answer.model_copy(update={"context": passages[:6], "confidence": proposal.strength})
        return Answer(status="not_found", text="I am not sure.", context=passages[:6])
