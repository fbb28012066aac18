"""A model words the answer or plans it. What cannot be verified gives way to the keyless answer."""

from __future__ import annotations

import asyncio
import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rag.answering.cleaning import clean
from rag.answering.prompts import ANSWERING, RANKING, answering_prompt, has_tables, ranking_prompt
from rag.answering.prose import OCR_NOTE
from rag.answering.replies import Claim, Draft, DraftOrPlan, Ranking
from rag.answers import Answer, Passage, Question
from rag.library.view import LibraryView
from rag.metrics import VERIFIER_STOPS, timed
from rag.models.base import LanguageModel
from rag.models.failures import ModelFailure
from rag.tables.answerer import TableAnswerer
from rag.tables.model_planner import PLANNING, run_plan
from rag.tables.plans import Refused
from rag.text.words import WORD, is_stop, stem
from rag.verification.evidence import Source
from rag.verification.verdict import Fault, Unsupported
from rag.verification.verifier import verify
from rag.verification.wording import subjects

logger = logging.getLogger(__name__)

STOPPED = "The language model's answer could not be verified"
VERIFIED_CONFIDENCE, AGREED_CONFIDENCE = 0.75, 0.9
"""For a verified answer, and for one that rests on a sentence or cell which the keyless answer also chose."""
MOST_CLAIMS, LONGEST_ANSWER = 60, 4000
TOP_SCORE = 10


@dataclass(frozen=True)
class Written:
    answer: Answer
    fallback: bool = False
    """Whether it is the keyless answer, standing in for one that the model failed to give."""


class ModelWriter:
    def __init__(self, model: LanguageModel, tables: TableAnswerer, help_contact: str) -> None:
        self._model, self._tables, self._help_contact = model, tables, help_contact
        identity = [type(model).__name__, model.name, ANSWERING, PLANNING, RANKING, DraftOrPlan.model_json_schema()]
        self.key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()

    async def write(
        self, question: Question, passages: Sequence[Passage], keyless: Answer, view: LibraryView, hints: Sequence[str]
    ) -> Written:
        """Never raises."""
        if not passages or keyless.status == "clarify":
            return Written(keyless)
        try:
            return Written(await self._write(question, passages, keyless, view, hints))
        except ModelFailure as failure:
            return _fallback(keyless, failure.summary)
        except (Unsupported, Refused) as stop:
            VERIFIER_STOPS.inc()
            reason = stop.fault.name.lower() if isinstance(stop, Unsupported) else "plan"
            logger.info("The verifier set a model's answer aside", extra={"reason": reason})
        except Exception:
            logger.exception("A model's answer could not be checked")
        return _fallback(keyless, STOPPED)

    async def rerank(self, question_text: str, passages: Sequence[str]) -> list[float] | None:
        """Each passage's relevance from 0 to 1, or None unless the model scored them all."""
        try:
            ranking = await self._model.ask(ranking_prompt(question_text, passages), Ranking)
        except ModelFailure:
            return None
        scores = {each.passage: min(max(each.score, 0), TOP_SCORE) / TOP_SCORE for each in ranking.scores}
        numbers = range(1, len(passages) + 1)
        return [scores[number] for number in numbers] if scores.keys() >= set(numbers) else None

    async def _write(
        self, question: Question, passages: Sequence[Passage], keyless: Answer, view: LibraryView, hints: Sequence[str]
    ) -> Answer:
        sources = []
        for passage in passages:
            workbook = await asyncio.to_thread(self._tables.workbook, await view.content(passage.version_id))
            sources.append(Source(passage, workbook))
        reply_type = DraftOrPlan if has_tables(sources) else Draft
        draft = await self._model.ask(answering_prompt(question, sources, hints), reply_type)
        with timed("verify"):
            if isinstance(draft, DraftOrPlan) and draft.plan and draft.plan.cells:
                search = await self._tables.search(question, passages, view)
                planned = await asyncio.to_thread(run_plan, draft.plan, passages, search)
                return _with_confidence(planned, keyless) if planned.status == "answered" else planned
            # A model cannot count working days, so its silence is no reason to drop what code worked out.
            if keyless.working and (draft.missing or not draft.claims):
                return keyless
            if not draft.claims:
                return self._not_found(draft, question, keyless)
            return await asyncio.to_thread(self._verified, draft, question, sources, keyless)

    def _verified(self, draft: Draft, question: Question, sources: Sequence[Source], keyless: Answer) -> Answer:
        claims = _cleaned(draft.claims, question)
        support = verify(question, claims, sources)
        text = _joined([claim.statement for claim in claims])
        missing = _words_of(question, draft.missing)
        if subjects(missing) - subjects(text):
            text += f"\n\n{self._nothing_on(missing)}"
        notes = [OCR_NOTE] if any(citation.ocr for citation in support.citations) else []
        answer = Answer(status="answered", text=text, working=support.working, notes=notes, citations=support.citations)
        return _with_confidence(answer, keyless)

    def _not_found(self, draft: Draft, question: Question, keyless: Answer) -> Answer:
        if keyless.status == "not_found":
            return keyless
        return Answer(status="not_found", text=self._nothing_on(_words_of(question, draft.missing)))

    def _nothing_on(self, subject: str) -> str:
        lacking = f"nothing on “{subject}”" if subject else "nothing that answers this"
        return f"I found {lacking} in the documents. Ask {self._help_contact}."


def _fallback(keyless: Answer, reason: str) -> Written:
    note = f"{reason}, so this reply was made without it."
    return Written(keyless.model_copy(update={"notes": [*keyless.notes, note]}), fallback=True)


def _cleaned(claims: Sequence[Claim], question: Question) -> list[Claim]:
    distinct = {clean(claim.statement, question.text): claim for claim in claims}
    kept = [claim.model_copy(update={"statement": text}) for text, claim in distinct.items() if text]
    if not kept or len(kept) > MOST_CLAIMS or sum(map(len, distinct)) > LONGEST_ANSWER:
        raise Unsupported(Fault.WORDING, "")
    return kept


def _joined(statements: Sequence[str]) -> str:
    """Sentences run on; a list has a line an item."""
    text = statements[0]
    for previous, statement in pairwise(statements):
        runs_on = previous.endswith((".", "!")) and not any(each.startswith("- ") for each in (previous, statement))
        text += (" " if runs_on and "\n" not in previous else "\n") + statement
    return text


def _words_of(question: Question, missing: str) -> str:
    """The stretch of the question that the model says is unanswered. Its own words are unchecked, so never shown."""
    wanted = {stem(word) for word in WORD.findall(missing) if not is_stop(word)}
    places = [match.span() for match in WORD.finditer(question.text) if stem(match[0]) in wanted]
    return question.text[places[0][0] : places[-1][1]] if places else ""


def _with_confidence(answer: Answer, keyless: Answer) -> Answer:
    agreed = any(
        ours.version_id == theirs.version_id and (ours.quote in theirs.quote or theirs.quote in ours.quote)
        for ours in answer.citations
        for theirs in keyless.citations
    )
    confidence = max(AGREED_CONFIDENCE, keyless.confidence) if agreed else VERIFIED_CONFIDENCE
    return answer.model_copy(update={"confidence": confidence})
