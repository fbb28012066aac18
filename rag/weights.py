"""Every fitted weight. scripts/fit_weights.py writes weights.json, and docs/answers.md explains each signal."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from rag.documents import Record

FILE = Path(__file__).with_suffix(".json")
Signals = Mapping[str, float]


class Weights(Record):
    follows: dict[str, float]
    """Give the log-odds that a message leans on the one before it."""
    search: dict[str, float]
    """Order the passages that a search found."""
    sentence: dict[str, float]
    """Order the sentences and rows of the best passages."""
    confidence: dict[str, float]
    """Give the log-odds that a quotation answers the question."""
    tables: dict[str, float]
    """Give the log-odds that a table's answer is right. scripts/fit_table_weights.py writes these."""
    sure: float
    """The chance from which a quotation is given as the answer."""
    surest: float
    """The most confidence that a quotation is shown with: how often the likeliest helped, in a poor library."""
    near: float
    """The likeness to the question under which a passage is not worth showing."""

    @classmethod
    def fitted(cls) -> Weights:
        return cls.model_validate_json(FILE.read_bytes())

    def scaled(self, factors: Signals) -> Weights:
        """With some signals of the two rankings made stronger or weaker."""

        def scale(weights: Signals) -> dict[str, float]:
            return {name: weight * factors.get(name, 1.0) for name, weight in weights.items()}

        return self.model_copy(update={"search": scale(self.search), "sentence": scale(self.sentence)})


def weigh(signals: Signals, weights: Signals) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in signals.items())
