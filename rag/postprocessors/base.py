"""What the postprocessors share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.answers import Passage
from rag.library.view import LibraryView
from rag.question.ask import Ask
from rag.retrieval.nodes import as_ask_bundle, to_nodes, to_passages


class Stage(BaseNodePostprocessor):
    """A node postprocessor that works on passages. Each leaves its own score in `Passage.scores`."""

    name: ClassVar[str]

    @abstractmethod
    async def process(self, passages: list[Passage], ask: Ask, view: LibraryView) -> list[Passage]:
        """Best first, in and out."""

    async def _apostprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        bundle = as_ask_bundle(query_bundle)
        return to_nodes(await self.process(to_passages(nodes), bundle.ask, bundle.view)) if nodes else []

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        raise NotImplementedError("A view is read asynchronously: use apostprocess_nodes.")


def rescored(passage: Passage, score: float, **scores: float) -> Passage:
    return passage.model_copy(update={"score": score, "scores": passage.scores | scores})


def best_first(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: -passage.score)
