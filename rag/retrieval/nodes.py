"""Candidates and questions in the forms that LlamaIndex passes between its parts."""

from collections.abc import Iterable
from dataclasses import dataclass

from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode
from pydantic import InstanceOf

from rag.library.view import LibraryView
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate


class CandidateNode(TextNode):
    candidate: InstanceOf[Candidate]


@dataclass(kw_only=True, repr=False)
class AskBundle(QueryBundle):
    """A question, with the view that it may read."""

    ask: Ask
    view: LibraryView


def to_nodes(candidates: Iterable[Candidate]) -> list[NodeWithScore]:
    return [
        NodeWithScore(
            node=CandidateNode(
                id_=f"{each.content.version.id}/{each.chunk.number}", text=each.chunk.text, candidate=each
            ),
            score=each.score,
        )
        for each in candidates
    ]


def to_candidates(nodes: Iterable[NodeWithScore]) -> list[Candidate]:
    return [scored.node.candidate for scored in nodes if isinstance(scored.node, CandidateNode)]


def as_ask_bundle(bundle: QueryBundle | str | None) -> AskBundle:
    if not isinstance(bundle, AskBundle):
        raise TypeError("A question needs its date and view: pass an AskBundle.")
    return bundle
