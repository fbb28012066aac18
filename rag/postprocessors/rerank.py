"""Lets the cross-encoder choose among the passages that search could not tell apart."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, ClassVar

from rag.postprocessors.base import Stage
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate

MOST_RIVALS = 5
REACH = 2.0
"""A passage that trails the first by more than this is all but never lifted over it."""
CHARACTERS = 800
LOGIT = 3.0


class Reranker(Stage):
    name: ClassVar[str] = "rerank"
    cross_encoder: Any

    def process(self, candidates: list[Candidate], ask: Ask) -> list[Candidate]:
        """Leaves each passage's distance behind the cross-encoder's favourite. One that it did not read comes last."""
        rivals = [each for each in candidates[:MOST_RIVALS] if each.score >= candidates[0].score - REACH]
        logits = [0.0]
        if len(rivals) > 1:
            logits = self.cross_encoder.score(ask.in_context, [each.chunk.search_text[:CHARACTERS] for each in rivals])
        logits += [min(logits)] * (len(candidates) - len(logits))
        return [
            replace(each, signals={**each.signals, self.name: (logit - max(logits)) / LOGIT})
            for each, logit in zip(candidates, logits, strict=True)
        ]
