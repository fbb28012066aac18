"""The LlamaIndex query engine: analyse, then retrieve, postprocess and synthesize for each part of a question."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from llama_index.core.base.base_query_engine import BaseQueryEngine
from llama_index.core.base.response.schema import PydanticResponse
from llama_index.core.schema import QueryBundle

from rag.answering.synthesis import AnswerSynthesizer, Findings, Synthesis
from rag.answers import Question
from rag.encoders.base import CrossEncoder
from rag.library.view import LibraryView
from rag.metrics import timed
from rag.postprocessors.base import Stage
from rag.postprocessors.completeness import CompletenessScorer
from rag.postprocessors.diversity import CHOSEN, DiversitySelector
from rag.postprocessors.evidence import EvidenceScorer
from rag.postprocessors.expansion import Expander
from rag.postprocessors.rerank import Reranker
from rag.retrieval.analysis import Analyst
from rag.retrieval.asks import Ask
from rag.retrieval.nodes import AskBundle, to_nodes, to_passages
from rag.retrieval.options import RetrievalOptions
from rag.retrieval.retriever import ViewRetriever
from rag.retrieval.thesaurus import both_ways
from rag.retrieval.vocabulary import Vocabularies

if TYPE_CHECKING:
    from rag.answering.generation import ModelWriter
    from rag.tables.answerer import TableAnswerer


@dataclass(kw_only=True, repr=False)
class QuestionBundle(QueryBundle):
    question: Question
    view: LibraryView


class PolicyQueryEngine(BaseQueryEngine):
    def __init__(
        self, options: RetrievalOptions, tables: TableAnswerer, cross_encoder: CrossEncoder, writer: ModelWriter | None
    ) -> None:
        super().__init__(callback_manager=None)
        self._vocabularies = Vocabularies()
        self._tables = tables
        self._glossary = both_ways(options.glossary_entries)
        self._cross_encoder = cross_encoder
        self._retriever = ViewRetriever()
        judge = writer.rerank if writer and options.reranker == "model" else None
        scoring = (
            Reranker(options=options, cross_encoder=cross_encoder, model_judge=judge),
            EvidenceScorer(weight=options.evidence_weight),
            CompletenessScorer(),
        )
        self._scoring: Sequence[Stage] = [stage for stage in scoring if options.runs(stage.name)]
        self._choosing: Sequence[Stage] = [
            stage for stage in (DiversitySelector(), Expander()) if options.runs(stage.name)
        ]
        self._synthesizer = AnswerSynthesizer(options, tables, cross_encoder, writer)

    async def warm(self, view: LibraryView) -> None:
        question = Question(text="How many days of annual leave were there in 2020?", today=date.today())
        analyst = Analyst(await self._vocabularies.of(view), self._glossary, self._cross_encoder)
        await asyncio.to_thread(analyst.analyse, question)
        await self._tables.warm(question, view)

    async def ask(self, question: Question, view: LibraryView) -> Synthesis:
        response = await self.aquery(QuestionBundle(query_str=question.text, question=question, view=view))
        assert isinstance(response, PydanticResponse) and isinstance(response.response, Synthesis)
        return response.response

    async def _aquery(self, query_bundle: QueryBundle) -> PydanticResponse:
        if not isinstance(query_bundle, QuestionBundle):
            raise TypeError("A question needs its date and view: pass a QuestionBundle.")
        view = query_bundle.view
        timings: dict[str, float] = {}
        with timed("analyse", timings):
            analyst = Analyst(await self._vocabularies.of(view), self._glossary, self._cross_encoder)
            question, asks = await asyncio.to_thread(analyst.analyse, query_bundle.question)
        findings = [await self._find(ask, view, timings) for ask in asks]
        synthesis = await self._synthesizer.answer(question, findings, view, timings)
        return PydanticResponse(synthesis, source_nodes=to_nodes(synthesis.answer.context))

    async def _find(self, ask: Ask, view: LibraryView, timings: dict[str, float]) -> Findings:
        bundle = AskBundle(query_str=ask.question.text, ask=ask, view=view)
        with timed("search", timings):
            nodes = await self._retriever.aretrieve(bundle)
        for stage in self._scoring:
            with timed(stage.name, timings):
                nodes = await stage.apostprocess_nodes(nodes, bundle)
        ranked = to_passages(nodes)
        for stage in self._choosing:
            with timed(stage.name, timings):
                nodes = await stage.apostprocess_nodes(nodes, bundle)
        return Findings(ask, ranked, to_passages(nodes[:CHOSEN]))

    def _query(self, query_bundle: QueryBundle) -> PydanticResponse:
        raise NotImplementedError("A view is read asynchronously: use aquery.")

    def _get_prompt_modules(self) -> dict[str, Any]:
        return {}
