"""How likely a quotation is to be the right answer."""

from __future__ import annotations

from collections.abc import Sequence

from rag.answering.candidates import Candidate
from rag.retrieval.asks import Ask

ANSWER_FROM = 0.3


def confidence(ask: Ask, ranked: Sequence[Candidate]) -> float:
    best = ranked[0]
    return min(0.95, (best.signals.semantic + best.signals.coverage) / 2 * (1.0 if best.signals.wanted else 0.7))
