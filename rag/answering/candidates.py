"""Find the sentence or list item that best answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rag.answers import Passage
from rag.encoders.base import CrossEncoder
from rag.postprocessors.evidence import is_wanted
from rag.postprocessors.rerank import relevance
from rag.postprocessors.windows import glossed, heading_of
from rag.retrieval.asks import Ask
from rag.retrieval.clauses import Clause, clauses_in, items_under, leads_in

PASSAGES = 4
READ = 8
READ_CHARACTERS = 380
PROSE_CELL_WORDS = 7
AROUND_CREDIT = 0.6
COVERAGE_WEIGHT, WANTED_WEIGHT, SEMANTIC_WEIGHT = 0.3, 0.15, 0.5
NEIGHBOUR_PENALTY = 0.05


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    clauses: tuple[Clause, ...]
    position: int
    coverage: float
    wanted: bool
    score: float
    semantic: float = 0.0

    @property
    def clause(self) -> Clause:
        return self.clauses[self.position]


@dataclass(frozen=True)
class Reading:
    """What the prose has to offer for one part of a question."""

    ask: Ask
    ranked: Sequence[Candidate]
    confidence: float
    lacking: str | None
    """Why it is no answer, worded to follow "I found"."""

    @property
    def best(self) -> Candidate:
        return self.ranked[0]


def rank_clauses(ask: Ask, passages: Sequence[Passage], cross_encoder: CrossEncoder) -> list[Candidate]:
    """Every clause of the best passages, best first. The cross-encoder reads only the likeliest."""
    quotable = [(passage, text) for passage in passages if (text := _prose(passage))][:PASSAGES]
    found: dict[tuple[str, int, str], Candidate] = {}
    for passage, text in quotable:
        for candidate in _candidates(ask, passage, text):
            key = (passage.version_id, passage.chunk.section, candidate.clause.text)
            if key not in found or found[key].score < candidate.score:
                found[key] = candidate
    ranked = sorted(found.values(), key=lambda candidate: -candidate.score)
    texts = [
        glossed(f"{heading_of(each.passage.chunk)}: {statement(each)[:READ_CHARACTERS]}", ask) for each in ranked[:READ]
    ]
    for position, logit in enumerate(cross_encoder.score(ask.topic, texts) if texts else ()):
        semantic = relevance(logit)
        ranked[position] = replace(
            ranked[position], semantic=semantic, score=ranked[position].score + SEMANTIC_WEIGHT * semantic
        )
    return sorted(ranked, key=lambda candidate: -candidate.score)


def statement(candidate: Candidate) -> str:
    return _statement(candidate.clauses, candidate.position)


def _statement(clauses: tuple[Clause, ...], position: int) -> str:
    """A clause with what it needs to make sense: an item with its lead-in, a lead-in with its items."""
    clause = clauses[position]
    parts = [clause.text]
    if clause.lead is not None and leads_in(clauses[clause.lead]):
        parts.insert(0, clauses[clause.lead].text[-READ_CHARACTERS // 2 :])
    if leads_in(clause):
        parts += [clauses[item].text for item in items_under(clauses, position)]
    return " ".join(parts)


def _candidates(ask: Ask, passage: Passage, text: str) -> Iterator[Candidate]:
    clauses = clauses_in(passage.chunk, text)
    own = " ".join(passage.chunk.text.split())
    for position, clause in enumerate(clauses):
        if clause.text.endswith("?"):
            continue
        said = _statement(clauses, position)[: READ_CHARACTERS * 2]
        before = clauses[position - 1].text if position else ""
        coverage = ask.coverage(said, f"{passage.chunk.heading}\n{before}", AROUND_CREDIT)
        wanted = is_wanted(replace(clause, text=said), ask)
        score = passage.score + COVERAGE_WEIGHT * coverage + WANTED_WEIGHT * wanted
        yield Candidate(
            passage,
            clauses,
            position,
            coverage,
            wanted,
            score - NEIGHBOUR_PENALTY * (" ".join(clause.text.split()) not in own),
        )


def _prose(passage: Passage) -> str:
    """Of a table, only the lines that hold sentences: its figures are for the table planner to bind."""
    if passage.chunk.type != "table":
        return passage.text
    lines = passage.chunk.text.split("\n")
    return "\n".join(line for line in lines if any(len(cell.split()) >= PROSE_CELL_WORDS for cell in line.split("|")))
