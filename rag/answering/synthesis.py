"""From passages to one answer: weigh tables against prose for each part, join the parts, then let a model word it."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from rag.answering.candidates import Reading
from rag.answering.columns import column_answer
from rag.answering.joining import join_answers
from rag.answering.prose import quoted_answer, read_prose
from rag.answering.quoting import SHORT_ANSWER
from rag.answering.weighing import BEATS_PROSE, beats, needs_no_prose
from rag.answers import Answer, Passage, Proposal, Question
from rag.documents import Record
from rag.encoders.base import CrossEncoder
from rag.library.view import LibraryView
from rag.metrics import timed
from rag.postprocessors.diversity import CHOSEN
from rag.retrieval.asks import Ask
from rag.retrieval.options import RetrievalOptions

if TYPE_CHECKING:
    from rag.answering.generation import ModelWriter
    from rag.tables.answerer import TableAnswerer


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
        self, question: Question, findings: Sequence[Findings], view: LibraryView, timings: dict[str, float]
    ) -> Synthesis:
        outcomes = [await self._weigh(found, view, timings) for found in findings]
        context = _context(findings)
        unsettled = [n for n, outcome in enumerate(outcomes) if not _is_settled(outcome)]
        fallback = False
        if self._writer and unsettled:
            keyless = await self._keyless([outcomes[n] for n in unsettled], view)
            if len(unsettled) < len(findings):
                question = _together([findings[n].ask.question for n in unsettled])
            with timed("model", timings):
                written = await self._writer.write(question, context, keyless, view, _hints(findings, context))
            parts = [
                self._with_help(each.answer) for each in outcomes if isinstance(each, Proposal) and _is_settled(each)
            ]
            parts.insert(unsettled[0], written.answer)
            answer, fallback = join_answers(parts), written.fallback
        else:
            with timed("quote", timings):
                answer = await self._keyless(outcomes, view)
        return Synthesis(answer=answer.model_copy(update={"context": context, "timings": timings}), fallback=fallback)

    async def _weigh(self, found: Findings, view: LibraryView, timings: dict[str, float]) -> Proposal | Reading:
        with timed("tables", timings):
            proposal = await self._tables.propose(found.ask.question, found.ranked, view)
        if proposal and needs_no_prose(proposal, found.ranked):
            return proposal
        with timed("quote", timings):
            reading = await asyncio.to_thread(read_prose, found.ask, found.chosen, self._cross_encoder)
        if proposal and beats(proposal, reading, found.ranked):
            return proposal
        for first in found.ranked[:1]:
            if column := column_answer(found.ask, first, await view.content(first.version_id)):
                return Proposal(answer=column, strength=column.confidence)
        return reading

    async def _keyless(self, outcomes: Sequence[Proposal | Reading], view: LibraryView) -> Answer:
        """The quoted parts share one draft, so that a clause that answers two of them is given once."""
        readings = [outcome for outcome in outcomes if isinstance(outcome, Reading) and not outcome.lacking]
        parts = []
        for outcome in outcomes:
            if isinstance(outcome, Proposal):
                parts.append(self._with_help(outcome.answer))
            elif outcome.lacking:
                parts.append(self._with_help(Answer(status="not_found", text=f"I found {outcome.lacking}.")))
            elif outcome is readings[0]:
                documents = len({reading.best.passage.version_id for reading in readings})
                parts.append(await quoted_answer(readings, view, SHORT_ANSWER * documents))
        return join_answers(parts)

    def _with_help(self, answer: Answer) -> Answer:
        if answer.status != "not_found":
            return answer
        return answer.model_copy(update={"text": f"{answer.text} Ask {self._help_contact}."})


def _is_settled(outcome: Proposal | Reading) -> bool:
    """A sure table plan needs neither prose nor a model."""
    return isinstance(outcome, Proposal) and outcome.strength >= BEATS_PROSE


def _together(parts: Sequence[Question]) -> Question:
    return parts[0].model_copy(update={"text": " ".join(part.text for part in parts)})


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
