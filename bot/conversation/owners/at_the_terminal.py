"""Owners' answers for `policybot ask`, which asks as a full member would."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.conversation.questions.finding import as_answer
from bot.conversation.store.verified import VerifiedAnswers
from rag.answers import Answer
from rag.library.view import LibraryView

if TYPE_CHECKING:
    from bot.wiring import Services


async def owners_answer(services: Services, question: str, view: LibraryView) -> Answer | None:
    saved = [each for each in await VerifiedAnswers(services.database).all() if each.sources <= view.versions.keys()]
    saved = [each for each in saved if each.published or each.visibility == "public"]
    number = await services.likeness.same_as(question, [each.question for each in saved])
    return None if number is None else as_answer(saved[number], question)
