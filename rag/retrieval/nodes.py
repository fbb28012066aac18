"""Passages and questions in the forms that LlamaIndex passes between its parts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from rag.answers import Passage
from rag.library.view import LibraryView
from rag.question.ask import Ask


class PassageNode(TextNode):
    passage: Passage


@dataclass(kw_only=True, repr=False)
class AskBundle(QueryBundle):
    """One part of a question, with the view that it may read."""

    ask: Ask
    view: LibraryView


def to_nodes(passages: Iterable[Passage]) -> list[NodeWithScore]:
    return [
        NodeWithScore(
            node=PassageNode(id_=f"{passage.version_id}/{passage.chunk.number}", text=passage.text, passage=passage),
            score=passage.score,
        )
        for passage in passages
    ]


def to_passages(nodes: Iterable[NodeWithScore]) -> list[Passage]:
    return [scored.node.passage for scored in nodes if isinstance(scored.node, PassageNode)]


def as_ask_bundle(bundle: QueryBundle | str | None) -> AskBundle:
    if not isinstance(bundle, AskBundle):
        raise TypeError("The question must be analysed first: query through PolicyQueryEngine.")
    return bundle
