"""Search of a view: mostly by meaning, with keywords for names, codes and figures."""

import math
from functools import lru_cache

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.library.view import Hit
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate, best_first
from rag.retrieval.nodes import as_ask_bundle, to_nodes
from rag.text.words import stems, subject_stems
from rag.weights import Signals, weigh

BY_MEANING, BY_WORDS, CANDIDATES = 50, 20, 30
BM25_STEP = 5
SHORTEST = 20
PROFILE = 1.5
"""Enough to settle two sections that differ only in whom they are for. No labelled question has a profile."""

Address = tuple[str, int]


class ViewRetriever(BaseRetriever):
    def __init__(self, weights: Signals, cosine_step: float) -> None:
        """Scores are counted in steps, so that every signal varies by about one."""
        super().__init__()
        self._weights, self._cosine_step = weights, cosine_step

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        raise NotImplementedError("A view is read asynchronously: use aretrieve.")

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        bundle = as_ask_bundle(query_bundle)
        ask, view = bundle.ask, bundle.view
        hits = await view.search(ask.query, BY_MEANING)
        in_context = (await view.search(ask.in_context, BY_MEANING)).dense if ask.topic else []
        found = {_address(hit): hit for hit in (*hits.dense, *hits.keyword[:BY_WORDS], *in_context[:BY_WORDS])}
        meaning, topic = (_above_floor(each, self._cosine_step) for each in (hits.dense, in_context))
        keywords = {_address(hit): hit.score / BM25_STEP for hit in hits.keyword}
        signals = {
            (version, number): {
                "meaning": meaning.get((version, number), 0.0),
                "keywords": keywords.get((version, number), 0.0),
                "topic": topic.get((version, number), 0.0) - meaning.get((version, number), 0.0) if topic else 0.0,
                "length": math.log(len(hit.chunk.text) + SHORTEST),
                "small": 1 - len(hits.dense) / BY_MEANING,
                **_names(ask, hit),
            }
            for (version, number), hit in found.items()
        }
        scores = {address: weigh(each, self._weights) + PROFILE * each["profile"] for address, each in signals.items()}
        kept = sorted(found, key=lambda address: -scores[address])[:CANDIDATES]
        contents = {version: await view.content(version) for version in {version for version, _ in kept}}
        return to_nodes(best_first(Candidate(contents[a[0]], found[a].chunk, scores[a], signals[a]) for a in kept))


def _address(hit: Hit) -> Address:
    return hit.version_id, hit.chunk.number


def _above_floor(hits: list[Hit], step: float) -> dict[Address, float]:
    """A passage that the search did not reach counts as its last."""
    return {_address(hit): (hit.score - hits[-1].score) / step for hit in hits}


@lru_cache(maxsize=2000)
def _stems_in(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def _names(ask: Ask, hit: Hit) -> dict[str, float]:
    """The share of the question's names that the passage has, and whether its headings name the asker's profile."""
    own = subject_stems(" ".join(ask.profile.facts))
    names = len(ask.names & _stems_in(hit.chunk.search_text)) / len(ask.names) if ask.names else 0.0
    return {
        "names": names,
        # A table's passages all mean much the same, so there a name counts for more.
        "row_names": names * bool(hit.chunk.rows),
        "profile": float(bool(own) and not own.isdisjoint(stems(hit.chunk.heading))),
    }
