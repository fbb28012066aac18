"""Without a model, each part of a question ends in one of three ways: exact, quoted, or the closest passages."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from rag.answering.clauses import numbered_clause
from rag.answering.finder import Finder, Timings, in_turn
from rag.answering.quoting import Quotation, quote
from rag.answering.related import closest
from rag.answers import Answer
from rag.calendars.answerer import CalendarAnswerer, wants_calendar
from rag.library.view import Content, LibraryView
from rag.metrics import timed
from rag.question.ask import Ask
from rag.question.wants import asks_whether
from rag.retrieval.candidates import Candidate
from rag.tables.answerer import look_up
from rag.text.words import stems, subject_stems
from rag.weights import Weights

logger = logging.getLogger(__name__)

CONTEXT = 6
DOUBTFUL = 0.54, 0.78
"""Outside these chances the cross-encoder, which takes longer than all the rest, seldom changes the outcome."""
CLAUSE_CONFIDENCE, SURE_OF_A_RATE = 0.95, 0.5
NOT_SURE = "I am not sure; these come closest."
NOTHING_NEAR = "I found nothing on this in the documents."
CALENDAR_SEARCH = "holiday calendar: public holidays and the dates on which the office is closed"


@dataclass(frozen=True)
class Outcome:
    """What became of one part."""

    ask: Ask
    candidates: Sequence[Candidate]
    answer: Answer | None
    """None where nothing is sure."""
    quotation: Quotation | None = None


class Arbiter:
    def __init__(self, finder: Finder, weights: Weights, calendars: CalendarAnswerer, help_contact: str) -> None:
        self._finder, self._weights, self._calendars = finder, weights, calendars
        self._ask_someone = f"If that does not settle it, ask {help_contact}."
        self._ask_instead = f"Ask {help_contact}."

    async def answer(self, ask: Ask, view: LibraryView, timings: Timings) -> Answer:
        outcomes = await self._planned_leave(ask, view, timings)
        outcomes = outcomes or [await self.settle(part, view, timings) for part in ask.parts or [ask]]
        candidates = in_turn(outcome.candidates for outcome in outcomes)
        context = [candidate.passage() for candidate in islice(candidates, CONTEXT)]
        return (await asyncio.to_thread(self._joined, outcomes)).model_copy(update={"context": context})

    async def settle(self, ask: Ask, view: LibraryView, timings: Timings) -> Outcome:
        found = await self._finder.search(ask, view, timings)
        with timed("tables", timings):
            exact = await self._from_calendar(ask, found, view) or await _guarded(lambda: look_up(ask, found))
        if exact:
            read = self._finder.judge if _may_be_misread(exact) else self._finder.grow
            return Outcome(ask, await read(found, ask, view, timings), exact)
        return await self._quoted(ask, found, view, timings)

    async def _quoted(self, ask: Ask, found: list[Candidate], view: LibraryView, timings: Timings) -> Outcome:
        candidates = await self._finder.judge(found, ask, view, timings)
        with timed("quote", timings):
            if clause := await asyncio.to_thread(numbered_clause, ask, candidates):
                return Outcome(ask, candidates, clause.answer(ask, CLAUSE_CONFIDENCE))
            quotation = await asyncio.to_thread(quote, ask, candidates)
        # A rate that fits the asker's own figure settles a doubt. The cross-encoder would see no answer in it.
        is_worked = bool(quotation and quotation.product and not quotation.signals["lacks_name"])
        if quotation and not is_worked and DOUBTFUL[0] <= quotation.chance(self._weights) <= DOUBTFUL[1]:
            candidates = await self._finder.rerank(candidates, ask, view, timings)
            quotation = await asyncio.to_thread(quote, ask, candidates)
        least = SURE_OF_A_RATE if is_worked else self._weights.sure
        if quotation is None or quotation.cannot_answer(ask) or (chance := quotation.chance(self._weights)) < least:
            return Outcome(ask, candidates, None, quotation)
        return Outcome(ask, candidates, _saying_whose(quotation.answer(ask, chance), ask), quotation)

    async def _from_calendar(self, ask: Ask, found: Sequence[Candidate], view: LibraryView) -> Answer | None:
        contents = {candidate.content.version.id: candidate.content for candidate in found}
        if wants_calendar(ask):
            contents |= await calendar_contents(self._finder, ask, view)
        return await _guarded(lambda: self._calendars.propose(ask, contents))

    async def _planned_leave(self, ask: Ask, view: LibraryView, timings: Timings) -> list[Outcome]:
        """Stretches of leave are counted together, however many sentences ask, and each purpose gets its rule."""
        if not ask.periods.purposes or not wants_calendar(ask):
            return []
        found = await self._finder.search(ask, view, timings)
        with timed("tables", timings):
            counted = await self._from_calendar(ask, found, view)
        if counted is None:
            return []
        outcomes = [Outcome(ask, found, counted)]
        asks_leave = len(ask.periods.purposes) > 1 or asks_whether(ask.text)
        for purpose in ask.periods.purposes if counted.status == "answered" and asks_leave else ():
            rule = ask.about(f"how many days of {purpose} a year can I take, and with what notice?")
            outcomes.append(await self._quoted(rule, await self._finder.search(rule, view, timings), view, timings))
        return outcomes

    def _joined(self, outcomes: Sequence[Outcome]) -> Answer:
        answers = [outcome.answer for outcome in outcomes if outcome.answer]
        if unclear := next((answer for answer in answers if answer.status == "clarify"), None):
            return unclear
        if not any(answer.status == "answered" for answer in answers):
            unsure = [each for each in outcomes if each.answer is None or _may_be_misread(each.answer)]
            related = closest([each.candidates for each in unsure], self._weights)
            said = [answer.text for answer in answers]
            if related:
                said += [NOT_SURE, self._ask_someone]
            else:
                said += [NOTHING_NEAR] * (not said) + [self._ask_instead]
            return Answer(status="not_found", text=" ".join(dict.fromkeys(said)), related=related)
        if len(outcomes) == 1:
            return answers[0]
        parts = [outcome.answer or self._unsure(outcome) for outcome in outcomes]
        return Answer(
            status="answered",
            text="\n\n".join(dict.fromkeys(part.text for part in parts)),
            values=[value for part in parts for value in part.values],
            table=next((part.table for part in parts if part.table), None),
            working=[step for part in parts for step in part.working],
            notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
            citations=list(dict.fromkeys(citation for part in parts for citation in part.citations)),
            confidence=min(part.confidence for part in parts),
        )

    def _unsure(self, outcome: Outcome) -> Answer:
        """Beside a part that is answered, the closest excerpt stands in the text, offered as no more than that."""
        opening = f"On “{outcome.ask.text.rstrip('?')}”"
        if outcome.quotation is None or not closest([outcome.candidates], self._weights):
            return Answer(status="not_found", text=f"{opening} I found nothing. {self._ask_instead}")
        near = outcome.quotation.answer(outcome.ask, outcome.quotation.chance(self._weights))
        text = f"{opening} I am not sure; this comes closest.\n{near.text}"
        return near.model_copy(update={"text": text, "values": []})


def _may_be_misread(answer: Answer) -> bool:
    """A table that seems to lack a row cites it, and is shown. A calendar for another year would only mislead."""
    return answer.status == "not_found" and bool(answer.citations)


async def _guarded(work: Callable[[], Answer | None]) -> Answer | None:
    """One odd table must not cost the asker the passages too."""
    try:
        return await asyncio.to_thread(work)
    except Exception:
        logger.exception("A table could not be worked through")
        return None


async def calendar_contents(finder: Finder, ask: Ask, view: LibraryView) -> dict[str, Content]:
    """A question about leave seldom has a calendar's words, so calendars get a search of their own."""
    found = await finder.search(ask.about(CALENDAR_SEARCH), view, {})
    return {candidate.content.version.id: candidate.content for candidate in found}


def _saying_whose(answer: Answer, ask: Ask) -> Answer:
    source = set(stems(" ".join(f"{citation.document} {citation.section}" for citation in answer.citations[:1])))
    used = [fact for fact in ask.profile.facts if (subject_stems(fact) - subject_stems(ask.query)) & source]
    return (
        answer.model_copy(update={"notes": [f"I chose this for your profile: {', '.join(used)}."]}) if used else answer
    )
