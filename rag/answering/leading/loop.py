"""The calls for one question: look-ups, an answer, and at most one repair, all within their bounds."""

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


class _OverBound(Exception):
    pass


@dataclass
class _Calls:
    """The model, within one question's tokens and time."""

    model: LanguageModel
    librarian: Librarian
    shown: list[str]
    room: int
    """The characters that may still be sent."""
    deadline: float
    timings: Timings

    async def ask(self, *after: str) -> Reply:
        message = "\n\n".join(filter(None, [*self.shown, asking(self.librarian.ask), *after]))
        self.room -= FIXED + len(message)
        if self.room < 0:
            raise _OverBound
        try:
            async with asyncio.timeout(self.deadline - time.monotonic()):
                with timed("model", self.timings):
                    return await self.model.ask(Prompt(INSTRUCTIONS, message), Reply)
        except TimeoutError:
            raise ModelFailure(Cause.TIMEOUT) from None

    async def reply(self, most_calls: int) -> Reply:
        """Adds each round's results to `shown`."""
        for _ in range(most_calls - 1):
            size = FIXED + sum(map(len, self.shown)) + len(asking(self.librarian.ask)) + len(LAST_CALL)
            spare = self.room - 2 * size
            if spare < RESULTS // 4:
                break
            reply = await self.ask()
            if reply.outcome != "look_up" or reply.look_up is None:
                return reply
            with timed("look_up", self.timings):
                self.shown.append(await self.librarian.fetch(reply.look_up, min(RESULTS, spare // 2)))
        reply = await self.ask(LAST_CALL)
        if reply.outcome == "look_up":
            raise _OverBound
        return reply

    async def checked(self, reply: Reply) -> Draft:
        with timed("verify", self.timings):
            draft = await asyncio.to_thread(checked, reply, self.librarian.ask, self.librarian.dossier)
        for _, fault in draft.failed:
            VERIFIER_STOPS.inc()
            logger.info("The verifier stopped a claim", extra={"reason": fault.kind})
        return draft


@dataclass(frozen=True)
class Leader:
    options: AnswerOptions
    model: LanguageModel
    finder: Finder
    calendars: CalendarAnswerer
    compare: Compare

    async def answer(self, ask: Ask, view: LibraryView, timings: Timings) -> tuple[Answer | None, str]:
        """What was verified, and why that is nothing or only a part. No fault of the model's raises."""
        await self.model.warm()
        options, dossier = self.options, Dossier(view)
        room = int(options.model_tokens * CHARACTERS_A_TOKEN)
        deadline = time.monotonic() + options.answer_timeout
        librarian = Librarian(self.finder, self.calendars, self.compare, ask, view, dossier)
        found = await self._first_passages(ask, view, timings)
        # Under a low bound on tokens, the first call leaves room for a second.
        share = min(1.0, max(room / 2 - FIXED, 0) / (LIBRARY + PASSAGES))
        shown = [dossier.library(found, int(LIBRARY * share)), dossier.passages(found, int(PASSAGES * share))]
        calls = _Calls(self.model, librarian, shown, room, deadline, timings)
        answer, trouble = None, UNVERIFIED
        try:
            draft = await calls.checked(await calls.reply(options.model_calls))
            answer = draft.answer(options.help_contact)
            if draft.failed and draft.reply.outcome == "answer":
                faults = [f"“{text}”: {fault.message}" for text, fault in draft.failed]
                repair = repairing(draft.reply.model_dump_json(exclude_defaults=True), faults)
                mended = await calls.checked(await calls.ask(repair, LAST_CALL))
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
        return answer, trouble

    async def _first_passages(self, ask: Ask, view: LibraryView, timings: Timings) -> list[Candidate]:
        """For the message, each of its parts, and the last turn: no rule decides what the message refers to."""
        asks = [ask, *ask.parts]
        for turn in ask.question.earlier[-1:]:
            asks.append(ask.about(shortened(f"{turn.question} {turn.answer}", LONGEST_EARLIER)))
        rankings = []
        for each in asks:
            rankings.append(await self.finder.grow(await self.finder.search(each, view, timings), each, view, timings))
        return list(in_turn(rankings))
