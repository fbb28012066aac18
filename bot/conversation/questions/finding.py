"""The answer to a question for one reader: verified or from the engine, and checked against the library once more."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

from bot.conversation.access import Reader
from bot.conversation.desk import Desk
from bot.conversation.intake import place_of
from bot.conversation.questions.coming_changes import coming_changes
from bot.conversation.store.turns import Turn
from bot.conversation.store.verified import VerifiedAnswer
from rag.answers import Answer, Question
from rag.errors import Unavailable
from rag.library.view import LibraryView
from rag.text.phrases import spelled

TRIES = 3
KEEPS_CHANGING = "The documents keep changing while I answer. Please ask again in a moment."


@dataclass(frozen=True)
class Finding:
    reader: Reader
    """Hidden, where the answer used more than the whole place may see."""
    question: str
    answer: Answer
    view: LibraryView
    sources: Mapping[str, str]
    """The versions that the answer shows something of, each with its document's id."""
    coming: list[str] = field(default_factory=list)
    """Notes on later versions. They are not stored, so that removing such a version leaves nothing behind."""
    verified: VerifiedAnswer | None = None

    def as_turn(self, turn_id: str, created_at: datetime) -> Turn:
        reader, answer = self.reader, self.answer
        nearest = self.view.versions[answer.context[0].version_id] if answer.context and not self.sources else None
        is_watched = answer.status == "answered" and self.verified is None
        return Turn(
            id=turn_id,
            place=place_of(reader.address),
            thread=reader.address.thread or "",
            visibility=reader.place.kind,
            address=reader.address.model_dump(mode="json"),
            asker=reader.person.id,
            hidden=reader.hidden,
            question=self.question,
            today=reader.today,
            answer=answer,
            sources=self.sources,
            created_at=created_at,
            nearest_document=nearest.document_id if nearest else None,
            watched_from=created_at if is_watched else None,
        )


async def find_answer(desk: Desk, reader: Reader, question: str) -> Finding:
    """Among outsiders a member's answer is hidden, unless the channel's own documents give it."""
    if reader.is_among_outsiders:
        wide = await find_within(desk, await desk.access.privately(reader), question)
        local = await desk.library.view(reader.audience, reader.today)
        from_elsewhere = wide.verified is not None and wide.verified.place != reader.place_key
        if from_elsewhere or not wide.sources.keys() <= local.versions.keys():
            return wide
        if wide.answer.status == "not_found" and not local.versions:
            return wide
    return await find_within(desk, reader, question)


async def find_within(desk: Desk, reader: Reader, question: str, today: date | None = None) -> Finding:
    """If a document that it used was replaced, removed or made private meanwhile, the answer is found again."""
    for _ in range(TRIES):
        view = await desk.library.view(reader.audience, reader.today)
        finding = await _verified(desk, reader, question, view) or await _from_engine(
            desk, reader, Question(text=question, today=today or reader.today), view
        )
        used = {*finding.sources, *(passage.version_id for passage in finding.answer.context)}
        current = await desk.access.view(reader, {view.versions[version_id].document_id for version_id in used})
        if all(each in current.versions and current.coming.get(each) == view.coming.get(each) for each in used):
            return finding
    raise Unavailable(KEEPS_CHANGING)


async def _from_engine(desk: Desk, reader: Reader, question: Question, view: LibraryView) -> Finding:
    engine = desk.services.engine
    answer = await engine.answer(question, view)
    shown = [citation.version_id for citation in answer.citations]
    if answer.status != "not_found" and not shown:
        # Clarifying choices are a document's words too, though they cite none.
        shown = [passage.version_id for passage in answer.context]
    coming = await coming_changes(engine, question, view, answer)
    return Finding(reader, question.text, answer, view, _with_documents(shown, view), coming)


async def _verified(desk: Desk, reader: Reader, question: str, view: LibraryView) -> Finding | None:
    for verified in await desk.verified.to(question):
        if verified.sources <= view.versions.keys() and await may_see_verified(desk, reader, verified):
            note = f"Verified by {verified.verifier} on {spelled(verified.created_at)}."
            answer = Answer(status="answered", text=verified.text, notes=[note], confidence=1.0)
            return Finding(reader, question, answer, view, _with_documents(verified.sources, view), verified=verified)
    return None


async def may_see_verified(desk: Desk, reader: Reader, verified: VerifiedAnswer) -> bool:
    if verified.published and verified.place != reader.place_key:
        return reader.audience.public and desk.access.is_in_reach(reader, verified.place)
    if verified.visibility == "direct":
        return verified.place == reader.place_key
    return await desk.access.may_read(reader, verified.place)


def _with_documents(version_ids: Iterable[str], view: LibraryView) -> dict[str, str]:
    return {version_id: view.versions[version_id].document_id for version_id in version_ids}
