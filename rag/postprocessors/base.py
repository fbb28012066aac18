"""What the postprocessors share."""

from abc import abstractmethod
from typing import ClassVar

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle

from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate
from rag.retrieval.nodes import as_ask_bundle, to_candidates, to_nodes


class Stage(BaseNodePostprocessor):
    """A node postprocessor that works on candidates. Each leaves what it measured in their signals."""

    name: ClassVar[str]

    @abstractmethod
    def process(self, candidates: list[Candidate], ask: Ask) -> list[Candidate]:
        """Best first, in and out. It may block."""

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        candidates = to_candidates(nodes)
        # A node is slow to build, and a stage leaves most candidates as they were.
        known = dict(zip(map(id, candidates), nodes, strict=True))
        processed = self.process(candidates, as_ask_bundle(query_bundle).ask) if nodes else []
        return [known.get(id(each)) or to_nodes([each])[0] for each in processed]
