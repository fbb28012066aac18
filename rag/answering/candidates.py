"""Find the sentence or list item that best answers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rag.answers import Passage
from rag.encoders.base import CrossEncoder
from rag.postprocessors.evidence import is_wanted
from rag.postprocessors.rerank import relevance
from rag.postprocessors.windows import estimated_tokens, glossed, heading_of
from rag.retrieval.asks import Ask
from rag.retrieval.clauses import Clause, clauses_in, context_of, items_under, leads_in
from rag.retrieval.kinds import FIGURE_SHAPES, shapes_in

PASSAGE_MARGIN = 0.3
"""A passage this far behind the best is not quoted from."""
LEADING_PASSAGES = 4
"""Each of these has its likeliest clause read, however few of the question's words it has."""
TOKEN_BUDGET = 600
READ_CHARACTERS = 380
UNREAD_SHARE = 0.5
PROSE_CELL_WORDS = 7
AROUND_CREDIT = 0.6
_CROSS_REFERENCE = re.compile(
    r"(?i)\b(?:for more|find more|more information|refer to|see (?:the|section)"
    r"|(?:accordance with|as per) (?:clause|section|article))\b"
)


class Signals(NamedTuple):
    """What speaks for a clause, each from 0 to 1."""

    passage: float
    semantic: float
    coverage: float
    """Of the question by the clause, with less credit for its headings and the sentence before."""
    wider_coverage: float
    """By its whole passage."""
    heading: float
    """How nearly its own heading is the question's subject."""
    wanted: float
    figure: float
    neighbour: float
    """It is in the passage only by expansion."""
    pointer: float
    """It sends the reader elsewhere."""


WEIGHTS = Signals(
    passage=1.0,
    semantic=0.55,
    coverage=0.42,
    wider_coverage=0.1,
    heading=0.3,
    wanted=0.32,
    figure=0.05,
    neighbour=-0.2,
    pointer=-0.1,
)


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    clauses: tuple[Clause, ...]
    position: int
    statement: str
    """The clause with what it needs to make sense."""
    signals: Signals

    @property
    def clause(self) -> Clause:
        return self.clauses[self.position]

    @property
    def score(self) -> float:
        return sum(weight * signal for weight, signal in zip(WEIGHTS, self.signals, strict=True))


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
    found: dict[tuple[str, str], Candidate] = {}
    for passage in passages:
        if passage.score >= passages[0].score - PASSAGE_MARGIN:
            for candidate in _candidates(ask, passage):
                key = (passage.version_id, candidate.statement)
                if key not in found or found[key].score < candidate.score:
                    found[key] = candidate
    ranked = sorted(found.values(), key=lambda candidate: -candidate.score)
    texts = _to_read(ask, ranked)
    for position, logit in zip(texts, cross_encoder.score(ask.topic, list(texts.values())), strict=True):
        ranked[position] = replace(
            ranked[position], signals=ranked[position].signals._replace(semantic=relevance(logit))
        )
    return sorted(ranked, key=lambda candidate: -candidate.score)


def _to_read(ask: Ask, ranked: Sequence[Candidate]) -> dict[int, str]:
    firsts: dict[tuple[str, int], int] = {}
    for position, candidate in enumerate(ranked):
        firsts.setdefault((candidate.passage.version_id, candidate.passage.chunk.number), position)
    texts: dict[int, str] = {}
    tokens = 0
    for position in dict.fromkeys((*list(firsts.values())[:LEADING_PASSAGES], *range(len(ranked)))):
        candidate = ranked[position]
        if candidate.score < ranked[0].score - WEIGHTS.semantic:
            continue
        text = glossed(f"{heading_of(candidate.passage.chunk)}: {candidate.statement[:READ_CHARACTERS]}", ask)
        tokens += estimated_tokens(text) + estimated_tokens(ask.topic)
        if texts and tokens > TOKEN_BUDGET * ask.share:
            break
        texts[position] = text
    return texts


def _statement(clauses: tuple[Clause, ...], position: int) -> str:
    """An item with its lead-in, a lead-in with its items, a sentence with the one that it points back to."""
    before = " ".join(clauses[other].text for other in context_of(clauses, position))
    items = items_under(clauses, position) if leads_in(clauses[position]) else []
    return " ".join((before[-READ_CHARACTERS // 2 :], *(clauses[each].text for each in (position, *items)))).strip()


def _candidates(ask: Ask, passage: Passage) -> Iterator[Candidate]:
    chunk = passage.chunk
    clauses = clauses_in(chunk, _prose(passage))
    own = " ".join(chunk.text.split())
    wider_coverage = ask.coverage(passage.text, chunk.heading)
    heading = ask.is_about(chunk.path[-1] if chunk.path else chunk.title)
    for position, clause in enumerate(clauses):
        if clause.text.endswith("?") or not any(map(str.isalnum, clause.text)):
            continue
        statement = _statement(clauses, position)
        before = clauses[position - 1].text if position else ""
        figures = shapes_in(clause.text) & FIGURE_SHAPES
        signals = Signals(
            passage=passage.score,
            semantic=UNREAD_SHARE * passage.scores.get("semantic", 0.0),
            coverage=ask.coverage(statement[: 2 * READ_CHARACTERS], f"{chunk.heading}\n{before}", AROUND_CREDIT),
            wider_coverage=wider_coverage,
            heading=heading,
            wanted=is_wanted(clauses, position, ask),
            figure=bool(figures),
            neighbour=" ".join(clause.text.split()) not in own,
            pointer=not figures and bool(_CROSS_REFERENCE.search(clause.text)),
        )
        yield Candidate(passage, clauses, position, statement, signals)


def _prose(passage: Passage) -> str:
    """Of a table, only the lines that hold sentences: its figures are for the table planner to bind."""
    if passage.chunk.type != "table":
        return passage.text
    lines = passage.chunk.text.split("\n")
    return "\n".join(line for line in lines if any(len(cell.split()) >= PROSE_CELL_WORDS for cell in line.split("|")))
