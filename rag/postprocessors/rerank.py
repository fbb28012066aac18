"""Asks the cross-encoder whether each of the best few sentences answers the question."""

from dataclasses import replace
from typing import Any, ClassVar

from rag.postprocessors.base import Stage
from rag.postprocessors.evidence import under_its_heading
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate, best_first
from rag.weights import weigh

UNITS = 4
LOGIT, FURTHEST = 3.0, 2.0
"""The bound keeps a model with a wider scale from outvoting every other signal."""


class Reranker(Stage):
    name: ClassVar[str] = "rerank"
    cross_encoder: Any
    weights: dict[str, float]

    def process(self, candidates: list[Candidate], ask: Ask) -> list[Candidate]:
        weighed = [(each, unit) for each in candidates for unit in each.judged]
        best = sorted(weighed, key=lambda pair: -pair[0].judged[pair[1]].score)[:UNITS]
        logits = self.cross_encoder.score(ask.in_context.rstrip("?") + "?", [under_its_heading(*pair) for pair in best])
        marks = {}
        for (each, unit), logit in zip(best, logits, strict=True):
            more = {self.name: min(max(logit / LOGIT, -FURTHEST), FURTHEST), "read": 1.0}
            signals = {**each.judged[unit].signals, **more}
            marks[unit] = replace(each.judged[unit], score=weigh(signals, self.weights), signals=signals)
        read = [
            each.with_judged({unit: marks.get(unit, mark) for unit, mark in each.judged.items()}, self.name)
            for each in candidates
            if each.judged
        ]
        return [*best_first(read), *(each for each in candidates if not each.judged)]
