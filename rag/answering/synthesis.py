"""From passages to one answer: weigh tables against prose for each part, join the parts, then let a model word it."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, TypeVar

from rag.answering.prose import Reading, quoted_answer, read_prose
from rag.answering.quoting import SHORT_ANSWER
from rag.answers import Answer, Passage, Proposal, Question
from rag.documents import Record
from rag.encoders.base import CrossEncoder
from rag.library.view import LibraryView
from rag.metrics import timed
from rag.postprocessors.diversity import CHOSEN
from rag.retrieval.asks import Ask
from rag.retrieval.options import RetrievalOptions
from rag.retrieval.vocabulary import Vocabulary

if TYPE_CHECKING:
    from rag.answering.generation import ModelWriter
    from rag.tables.answerer import TableAnswerer

STANDS_ALONE, BEATS_PROSE = 0.5, 0.8
T = TypeVar("T")


@dataclass(frozen=True)
class Findings:
    """What was found for one part of a question."""

    ask: Ask
    ranked: list[Passage]
    chosen: list[Passage]


class Synthesis(Record):
    answer: Answer
    fallback: bool = False
    """Whether the model's answer was wanted and could not be had."""


class AnswerSynthesizer:
    def __init__(
        self, options: RetrievalOptions, tables: TableAnswerer, cross_encoder: CrossEncoder, writer: ModelWriter | None
    ) -> None:
        self._help_contact = options.help_contact
        self._tables = tables
        self._cross_encoder = cross_encoder
        self._writer = writer

    async def answer(
        self,
        question: Question,
        findings: Sequence[Findings],
        view: LibraryView,
        vocabulary: Vocabulary,
        timings: dict[str, float],
    ) -> Synthesis:
        outcomes = [await self._weigh(found, view, timings) for found in findings]
        with timed("quote", timings):
            answer = await self._joined(outcomes, view)
        context = _context(findings)
        fallback = False
        if self._writer:
            with timed("model", timings):
                written = await self._writer.write(question, context, answer, view, _hints(findings, context))
            answer, fallback = written.answer, written.fallback
        return Synthesis(answer=answer.model_copy(update={"context": context, "timings": timings}), fallback=fallback)

    async def _weigh(self, found: Findings, view: LibraryView, timings: dict[str, float]) -> Answer | Reading:
        with timed("tables", timings):
            proposal = await self._tables.propose(found.ask.question, found.ranked, view)
        if proposal and proposal.strength >= BEATS_PROSE:
            return proposal.answer
        with timed("quote", timings):
            reading = await asyncio.to_thread(read_prose, found.ask, found.chosen, self._cross_encoder)
        return proposal.answer if proposal and _prefers(proposal, reading) else reading

    async def _joined(self, outcomes: Sequence[Answer | Reading], view: LibraryView) -> Answer:
        sources = {
            outcome.ranked[0].passage.version_id if isinstance(outcome, Reading) and outcome.ranked else None
            for outcome in outcomes
        }
        room = SHORT_ANSWER // len(outcomes) - 1 if len(outcomes) > 1 and len(sources) == 1 else SHORT_ANSWER - 1
        parts = [each if isinstance(each, Answer) else await self._from_prose(each, view, room) for each in outcomes]
        if len(parts) == 1:
            return parts[0]
        answered = [part for part in parts if part.status == "answered"]
        if not answered:
            return next((part for part in parts if part.status == "clarify"), parts[0])
        texts = _distinct(part.text for part in parts)
        return Answer(
            status="answered",
            text="\n\n".join(text for text in texts if not any(text != other and text in other for other in texts)),
            table=next((part.table for part in parts if part.table), None),
            working=_distinct(step for part in parts for step in part.working),
            notes=_distinct(note for part in parts for note in part.notes),
            confidence=min(part.confidence for part in answered) * len(answered) / len(parts),
            citations=_distinct(citation for part in answered for citation in part.citations),
            choices=[choice for part in parts for choice in part.choices],
        )

    async def _from_prose(self, reading: Reading, view: LibraryView, room: int) -> Answer:
        if reading.lacking:
            return Answer(
                status="not_found", text=f"I found {reading.lacking} in the documents. Ask {self._help_contact}."
            )
        return await quoted_answer(reading, view, room)


def _prefers(proposal: Proposal, reading: Reading) -> bool:
    return proposal.strength >= STANDS_ALONE and (bool(reading.lacking) or proposal.strength >= reading.confidence)


def _context(findings: Sequence[Findings]) -> list[Passage]:
    """Each part's passages in turn, so that no part crowds out another."""
    context: dict[tuple[str, str], Passage] = {}
    for passage in chain.from_iterable(zip_longest(*(found.chosen for found in findings))):
        if passage:
            context.setdefault((passage.version_id, passage.text), passage)
    return list(context.values())[:CHOSEN]


def _hints(findings: Sequence[Findings], context: Sequence[Passage]) -> list[str]:
    """What the model should know about how its passages were chosen."""
    hints = []
    for found in findings:
        ask = found.ask
        if ask.scope and not any(ask.fit(passage.version_id) > 0 for passage in context):
            hints.append(f"No passage is from a document that mentions {' '.join(ask.scope_names)}.")
        if len(findings) > 1 and found.chosen:
            needed = found.chosen[0].version_id
            if sum(passage.version_id == needed for passage in context) <= 1:
                hints.append(
                    f"The part “{ask.question.text}” has only one passage from its document; do not overlook it."
                )
    return hints


def _distinct(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))
