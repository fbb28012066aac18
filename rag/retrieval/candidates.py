"""A passage on its way through the stages."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rag.answers import Passage
from rag.documents import Chunk
from rag.evidence import Evidence
from rag.library.view import Content
from rag.retrieval.units import in_order, units_of_chunk
from rag.weights import Signals


@dataclass(frozen=True)
class Judged:
    score: float
    signals: Signals
    misses: Sequence[float] = ()
    """For each word of the question, how much of its meaning the unit lacks."""


@dataclass(frozen=True)
class Candidate:
    content: Content = field(repr=False)
    chunk: Chunk
    score: float
    signals: Signals
    """What each stage measured."""
    judged: Mapping[Evidence, Judged] = field(default_factory=dict)
    """Its own units, once the evidence scorer has weighed them."""
    added: tuple[Evidence, ...] = ()
    """Units from around the chunk that belong with it."""

    @cached_property
    def units(self) -> list[Evidence]:
        return in_order([*(self.judged or units_of_chunk(self.content, self.chunk)), *self.added])

    @property
    def section(self) -> tuple[str, int]:
        return self.content.version.id, self.chunk.section

    def with_units(self, units: Iterable[Evidence], stage: str) -> Candidate:
        """Leaves how many of them were new as the stage's signal."""
        new = set(units) - set(self.units)
        return replace(self, added=(*self.added, *new), signals={**self.signals, stage: len(new)})

    def with_judged(self, judged: Mapping[Evidence, Judged], stage: str) -> Candidate:
        """Its score becomes that of its units taken together."""
        score = float(np.logaddexp.reduce([each.score for each in judged.values()])) if judged else 0.0
        return replace(self, score=score, judged=judged, signals={**self.signals, stage: score})

    def passage(self) -> Passage:
        text = self.chunk.text
        if self.added:
            table = self.units[0].block.table if self.chunk.rows else None
            header = [" | ".join(" ".join(labels) for labels in table.column_labels())] if table else []
            lines = (f" {unit.text}" if unit.indent is None else f"\n{unit.text}" for unit in self.units)
            text = "".join([*header, *lines]).strip()
        version = self.content.version
        return Passage(
            version_id=version.id,
            document=version.name,
            chunk=self.chunk,
            text=text,
            score=self.score,
            scores=dict(self.signals),
        )


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Ties are broken the same way on every run."""
    return sorted(candidates, key=lambda each: (-each.score, each.content.version.name, each.chunk.number))
