"""The calls for one question: look-ups, an answer, and at most one repair, all within their bounds."""

from __future__ import annotations

import asyncio
import json
import logging
import time
from dataclasses import dataclass, replace

from rag.answering.finder import Finder, Timings, in_turn
from rag.answering.leading.dossier import Dossier
from rag.answering.leading.drafts import Draft, checked
from rag.answering.leading.lookups import Compare, Librarian
from rag.answering.leading.prompts import INSTRUCTIONS, LAST_CALL, asking, repairing
from rag.answering.leading.replies import Reply
from rag.answering.options import AnswerOptions
from rag.answers import Answer
from rag.calendars.answerer import CalendarAnswerer
from rag.errors import Unavailable
from rag.library.view import LibraryView
from rag.metrics import VERIFIER_STOPS, timed
from rag.models.base import LanguageModel, Prompt
from rag.models.failures import Cause, ModelFailure
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate
from rag.text.phrases import shortened

logger = logging.getLogger(__name__)

LIBRARY, PASSAGES, RESULTS = 2800, 16_000, 8000
"""The characters for the library's contents, for the first passages, and for each round of look-ups."""
CHARACTERS_A_TOKEN = 3.5
"""Servers count tokens only after a call, so bounds use this cautious estimate."""
FIXED = len(INSTRUCTIONS) + len(json.dumps(Reply.model_json_schema()))
LONGEST_EARLIER = 400
UNVERIFIED = "The language model's answer could not be verified"
OVER_BOUND = "The language model reached the limit for one question"


@dataclass(frozen=True)
class Led:
    answer: Answer | None
    trouble: str = ""
    """Why there is no answer, or only a part of one that another try might complete."""


class _OverBound(Exception):
    pass


@dataclass
class _Calls:
    """The model, within one question's tokens and time."""

    model: LanguageModel
    room: int
    """The characters that may still be sent."""
    deadline: float
    timings: Timings

    async def ask(self, *parts: str) -> Reply:
        message = "\n\n".join(filter(None, parts))
        self.room -= FIXED + len(message)
        if self.room < 0:
            raise _OverBound
        try:
            async with asyncio.timeout(self.deadline - time.monotonic()):
                with timed("model", self.timings):
                    return await self.model.ask(Prompt(INSTRUCTIONS, message), Reply)
        except TimeoutError:
            raise ModelFailure(Cause.TIMEOUT) from None


class Leader:
    def __init__(
        self,
        options: AnswerOptions,
        model: LanguageModel,
        finder: Finder,
        calendars: CalendarAnswerer,
        compare: Compare,
    ) -> None:
        self._options, self._model = options, model
        self._finder, self._calendars, self._compare = finder, calendars, compare

    async def answer(self, ask: Ask, view: LibraryView, timings: Timings) -> Led:
        """No fault of the model's raises: it gives what was verified so far, or no answer and the reason."""
        await self._model.warm()
        options, dossier = self._options, Dossier(view)
        room = int(options.model_tokens * CHARACTERS_A_TOKEN)
        calls = _Calls(self._model, room, time.monotonic() + options.answer_timeout, timings)
        librarian = Librarian(self._finder, self._calendars, self._compare, ask, view, dossier)
        found = await self._first_passages(ask, view, timings)
        # Under a low bound on tokens, the first call leaves room for a second.
        share = min(1.0, max(room / 2 - FIXED, 0) / (LIBRARY + PASSAGES))
        shown = [dossier.library(found, int(LIBRARY * share)), dossier.passages(found, int(PASSAGES * share))]
        answer, trouble = None, UNVERIFIED
        try:
            draft = await self._checked(await self._reply(calls, shown, librarian), librarian, timings)
            answer = draft.answer(options.help_contact)
            if draft.failed and draft.reply.outcome == "answer":
                faults = [f"“{text}”: {fault.message}" for text, fault in draft.failed]
                repair = repairing(draft.reply.model_dump_json(exclude_defaults=True), faults)
                mended = await self._checked(
                    await calls.ask(*shown, asking(ask), repair, LAST_CALL), librarian, timings
                )
                if len(mended.reply.claims) < len(draft.reply.claims):
                    mended = replace(mended, is_whole=False)
                if answer is None or mended.reply.outcome == "answer":
                    answer = mended.answer(options.help_contact) or answer
            trouble = "" if answer else UNVERIFIED
        except ModelFailure as failure:
            trouble = failure.summary
        except _OverBound:
            trouble = OVER_BOUND
        except Unavailable:
            raise
        except Exception:
            logger.exception("A model's reply could not be followed")
        if answer:
            said = " ".join([answer.text, *(choice.label + choice.question for choice in answer.choices)])
            answer = answer.model_copy(update={"context": await dossier.context(said)})
        return Led(answer, trouble)

    async def _first_passages(self, ask: Ask, view: LibraryView, timings: Timings) -> list[Candidate]:
        """For the message, each of its parts, and the last turn: no rule decides what the message refers to."""
        asks = [ask, *ask.parts]
        for turn in ask.question.earlier[-1:]:
            asks.append(ask.about(shortened(f"{turn.question} {turn.answer}", LONGEST_EARLIER)))
        rankings = []
        for each in asks:
            rankings.append(
                await self._finder.grow(await self._finder.search(each, view, timings), each, view, timings)
            )
        return in_turn(rankings)

    async def _reply(self, calls: _Calls, shown: list[str], librarian: Librarian) -> Reply:
        """Adds each round's results to `shown`."""
        question = asking(librarian.ask)
        for _ in range(self._options.model_calls - 1):
            size = FIXED + sum(map(len, shown)) + len(question) + len(LAST_CALL)
            spare = calls.room - 2 * size
            if spare < RESULTS // 4:
                break
            reply = await calls.ask(*shown, question)
            if reply.outcome != "look_up" or reply.look_up is None:
                return reply
            with timed("look_up", calls.timings):
                shown.append(await librarian.fetch(reply.look_up, min(RESULTS, spare // 2)))
        reply = await calls.ask(*shown, question, LAST_CALL)
        if reply.outcome == "look_up":
            raise _OverBound
        return reply

    @staticmethod
    async def _checked(reply: Reply, librarian: Librarian, timings: Timings) -> Draft:
        with timed("verify", timings):
            draft = await asyncio.to_thread(checked, reply, librarian.ask, librarian.dossier)
        for _, fault in draft.failed:
            VERIFIER_STOPS.inc()
            logger.info("The verifier stopped a claim", extra={"reason": fault.kind})
        return draft
