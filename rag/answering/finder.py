"""The retriever and its postprocessors, in order."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import harmonic_mean

from llama_index.core.schema import NodeWithScore

from rag.answering.options import AnswerOptions
from rag.encoders.base import CrossEncoder, SentenceEncoder
from rag.evidence import Evidence
from rag.library.view import LibraryView
from rag.metrics import timed
from rag.postprocessors.base import Stage
from rag.postprocessors.completeness import CompletenessScorer
from rag.postprocessors.diversity import DiversitySelector
from rag.postprocessors.evidence import PASSAGES, EvidenceScorer
from rag.postprocessors.expansion import Expander
from rag.postprocessors.rerank import Reranker
from rag.question.ask import Ask
from rag.question.follow_up import signs_of_following
from rag.retrieval.candidates import Candidate
from rag.retrieval.nodes import AskBundle, to_candidates, to_nodes
from rag.retrieval.retriever import ViewRetriever
from rag.tables.match import Wording
from rag.tables.terms import read_terms
from rag.text.values import Interval, Number, find_values
from rag.text.words import stems
from rag.weights import Signals, Weights, weigh

Timings = dict[str, float]
QUOTABLE = 12
"""Passages further down are neither quoted nor shown, and a node is slow to build."""


class Finder:
    def __init__(
        self, options: AnswerOptions, weights: Weights, sentence_encoder: SentenceEncoder, cross_encoder: CrossEncoder
    ) -> None:
        self._options = options
        self._follows, self._cosine_step = weights.follows, harmonic_mean(options.spreads)
        self._retriever = ViewRetriever(weights.search, self._cosine_step)
        self._evidence = EvidenceScorer(encoder=sentence_encoder, weights=weights.sentence, picker=_picker)
        self._reranker = Reranker(cross_encoder=cross_encoder, weights=weights.sentence)
        self._growing = CompletenessScorer(passages=PASSAGES), Expander()

    async def placed(self, ask: Ask, view: LibraryView) -> Ask:
        """Without its topic where the message starts a new subject."""
        if not ask.topic or weigh(await self.signs_of_following(ask, view), self._follows) >= 0:
            return ask
        return replace(ask, topic="", parts=tuple(replace(part, topic="") for part in ask.parts))

    async def signs_of_following(self, ask: Ask, view: LibraryView) -> Signals:
        """The best sign is that the message finds a much closer passage together with the one before it."""
        alone, together = [(await view.search(query, 1)).dense for query in (ask.query, ask.in_context)]
        gain = (together[0].score - alone[0].score) / self._cosine_step if alone and together else 0.0
        return {"gain": gain, **signs_of_following(ask.text)}

    async def search(self, ask: Ask, view: LibraryView, timings: Timings) -> list[Candidate]:
        with timed("search", timings):
            nodes = await self._retriever.aretrieve(AskBundle(query_str=ask.query, ask=ask, view=view))
        return await self._through([DiversitySelector()], nodes, ask, view, timings)

    async def judge(self, found: list[Candidate], ask: Ask, view: LibraryView, timings: Timings) -> list[Candidate]:
        """For quoting: reordered by their sentences, then grown."""
        nodes = to_nodes(found[:QUOTABLE])
        return await self._through([self._evidence, *self._growing], nodes, ask, view, timings)

    async def rerank(self, judged: list[Candidate], ask: Ask, view: LibraryView, timings: Timings) -> list[Candidate]:
        """A second, slower look at the best sentences."""
        return await self._through([self._reranker], to_nodes(judged), ask, view, timings)

    async def grow(self, found: list[Candidate], ask: Ask, view: LibraryView, timings: Timings) -> list[Candidate]:
        """For a reader that judges for itself."""
        return await self._through(self._growing, to_nodes(found), ask, view, timings)

    async def _through(
        self, stages: Sequence[Stage], found: list[NodeWithScore], ask: Ask, view: LibraryView, timings: Timings
    ) -> list[Candidate]:
        def run(nodes: list[NodeWithScore]) -> list[NodeWithScore]:
            for stage in stages:
                if self._options.runs(stage.name):
                    with timed(stage.name, timings):
                        nodes = stage.postprocess_nodes(nodes, AskBundle(query_str=ask.query, ask=ask, view=view))
            return nodes

        return to_candidates(await asyncio.to_thread(run, found))


def _picker(ask: Ask) -> Callable[[str], bool]:
    # Matching is slow, so it is kept for the figures, each with the word before it: the "step" of "step 3".
    terms = read_terms(ask.text)
    wording = Wording(tuple(a for a, b in zip(terms, terms[1:] + terms[-1:], strict=True) if a.value or b.value))
    own = {place for place, term in enumerate(wording.terms) if term.value}
    are_figures = all(isinstance(wording.terms[place].value, Number | Interval) for place in own)

    def picks(text: str) -> bool:
        is_named = ask.names and not ask.names.isdisjoint(stems(text))
        values = find_values(text) if own and not is_named else []
        # Most sentences' figures are other ones, which is quicker to see from the figures alone.
        may_fit = any(not are_figures or wording.fit(found.text).said for found in values)
        return bool(is_named or (may_fit and own.intersection(wording.fit(text).said)))

    return picks


def in_turn(rankings: Iterable[Sequence[Candidate]]) -> Iterator[Candidate]:
    """One from each ranking in turn, so that none crowds out another. One that adds nothing new is passed over."""
    seen = set[Evidence]()
    for candidate in filter(None, chain.from_iterable(zip_longest(*rankings))):
        if not seen.issuperset(candidate.units):
            seen.update(candidate.units)
            yield candidate
