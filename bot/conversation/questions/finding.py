"""The answer to a question for one reader: an owner's or the engine's, and checked against the library once more."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from bot.conversation.access import Reader
from bot.conversation.desk import Desk
from bot.conversation.intake import place_of
from bot.conversation.questions.coming_changes import coming_changes
from bot.conversation.store.question_key import question_key
from bot.conversation.store.turns import Turn
from bot.conversation.store.verified import VerifiedAnswer
from rag.answers import Answer, Earlier, Profile, Question
from rag.errors import Unavailable
from rag.library.view import LibraryView
from rag.text.phrases import shortened, spelled

TRIES = 3
LONGEST_EARLIER = 1500
LONGEST_REMINDER = 200
LONGEST_ASIDE = 400
KEEPS_CHANGING = "The documents keep changing while I answer. Please ask again in a moment."


@dataclass(frozen=True)
class Query:
    text: str
    earlier: Sequence[Turn] = ()
    """The asker's last turns in this conversation, oldest first, whoever may see them now."""
    today: date | None = None
    """Where it is not the reader's."""
    is_confidential: bool = False
    """Nothing of it may be cached."""
    documents_only: bool = False
    """The asker has turned an owner's answer down."""


@dataclass(frozen=True)
class Finding:
    reader: Reader
    """Hidden, where the answer used more than the whole place may see."""
    question: str
    """Whole in itself."""
    answer: Answer
    view: LibraryView
    sources: Mapping[str, str]
    """The versions that the answer or its question shows something of, each with its document's id."""
    consulted: frozenset[str] = frozenset()
    """Further versions that may have shaped it, such as all that a model saw."""
    notes: list[str] = field(default_factory=list)
    """On later versions and overdue reviews. They are not stored, so that removing a version leaves nothing behind."""
    verified: VerifiedAnswer | None = None
    similar: VerifiedAnswer | None = None
    """An owner's answer to what may be the same question, which a note shows."""

    async def holds(self, desk: Desk, reader: Reader) -> bool:
        """Whether all that it used is still in use, and still for this reader's eyes."""
        used, then = {*self.sources, *self.consulted}, self.view
        current = await desk.access.view(reader, {then.versions[each].document_id for each in used})
        if (shown := self.verified or self.similar) and not (
            await desk.verified.get(shown.id) == shown and await visible_answers(desk, reader, [shown])
        ):
            return False
        return all(each in current.versions and current.coming.get(each) == then.coming.get(each) for each in used)

    @property
    def is_paraphrase(self) -> bool:
        """It is an owner's answer to a question that was worded otherwise."""
        return self.verified is not None and question_key(self.verified.question) != question_key(self.question)

    def as_turn(self, turn_id: str, created_at: datetime) -> Turn:
        reader, answer = self.reader, self.answer
        nearest = [each.version_id for each in answer.related] + [each.version_id for each in answer.context]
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
            nearest_document=self.view.versions[nearest[0]].document_id if nearest and not answer.citations else None,
            watched_from=created_at if is_watched else None,
        )


async def find_answer(desk: Desk, reader: Reader, query: Query) -> Finding:
    """It is hidden where the place's readers may not see its documents, or the fact about the asker that it needs."""
    if reader.is_among_outsiders:
        wide = await find_within(desk, await desk.access.privately(reader), query)
        local = await desk.library.view(reader.audience, reader.today)
        from_elsewhere = wide.verified is not None and wide.verified.place != reader.place_key
        builds_on_hidden = wide.question != query.text and any(turn.hidden for turn in query.earlier)
        if from_elsewhere or builds_on_hidden or not wide.sources.keys() <= local.versions.keys():
            return wide
        if wide.answer.status == "not_found" and not local.versions:
            return wide
    finding = await find_within(desk, reader, query)
    if not reader.is_alone and (wanted := {choice.about for choice in finding.answer.choices if choice.about}):
        known = await desk.profiles.get(reader.person_key)
        if any(getattr(known, fact) != getattr(_sayable(known, reader), fact) for fact in wanted):
            return await find_within(desk, await desk.access.privately(reader), query)
    return finding


async def find_within(desk: Desk, reader: Reader, query: Query) -> Finding:
    """If a document that it used was replaced, removed or made private meanwhile, the answer is found again."""
    for _ in range(TRIES):
        view = await desk.library.view(reader.audience, reader.today)
        try:
            finding = await _from_owners_or_engine(desk, reader, query, view)
        except KeyError:
            # A document was removed meanwhile. If none was, this is a fault, and must show as one.
            if view.key == (await desk.library.view(reader.audience, reader.today)).key:
                raise
            continue
        reader = await desk.access.afresh(reader)
        if await finding.holds(desk, reader):
            return replace(finding, reader=reader)
    raise Unavailable(KEEPS_CHANGING)


async def visible_answers(desk: Desk, reader: Reader, answers: Sequence[VerifiedAnswer]) -> list[VerifiedAnswer]:
    """By where they were given. Their sources limit them too."""

    def is_published(answer: VerifiedAnswer) -> bool:
        return answer.published and reader.audience.public and desk.access.is_in_reach(reader, answer.place)

    in_channels = {each.place for each in answers if each.visibility != "direct" and not each.published}
    readable = await desk.access.readable(reader, in_channels | {reader.place_key})
    return [each for each in answers if is_published(each) or each.place in readable]


async def _from_owners_or_engine(desk: Desk, reader: Reader, query: Query, view: LibraryView) -> Finding:
    saved, is_sure = await _owners_answer(desk, reader, query, view)
    if saved and is_sure:
        return _as_finding(saved, reader, query.text, view)
    finding = await _from_engine(desk, reader, query, view)
    if saved is None or finding.verified or query.is_confidential:
        return finding
    notes = [*finding.notes, _as_similar(saved)]
    return replace(finding, notes=notes, consulted=finding.consulted | saved.sources, similar=saved)


async def _from_engine(desk: Desk, reader: Reader, query: Query, view: LibraryView) -> Finding:
    engine, live = desk.services.engine, {version.document_id: key for key, version in view.versions.items()}
    # A turn can hold a document's words, which must not outlive the reader's right to see them.
    turns = [
        turn
        for turn in query.earlier
        if (reader.is_alone or not turn.hidden) and all(document in live for document in turn.sources.values())
    ]
    question = Question(
        text=query.text,
        today=query.today or reader.today,
        earlier=[_as_earlier(turn, view) for turn in turns],
        profile=_sayable(await desk.profiles.get(reader.person_key), reader),
        glossary=await desk.glossary.words(reader.audience.platform) if reader.audience.public else [],
    )
    answer = await engine.answer(question, view, use_cache=not query.is_confidential)
    recalled = {live[document] for turn in turns for document in turn.sources.values()}
    seen = {passage.version_id for passage in answer.context}
    shown = {citation.version_id for citation in (*answer.citations, *answer.related)}
    has_model = desk.services.model is not None
    if not answer.citations and (has_model or answer.status != "not_found"):
        # Clarifying choices, and whatever a model says, may be a document's words although they cite none.
        shown |= seen
    if answer.standalone:
        shown |= recalled
        question = question.model_copy(update={"text": answer.standalone, "earlier": []})
        saved, is_sure = await _owners_answer(desk, reader, replace(query, text=answer.standalone), view)
        if saved and is_sure:
            return _as_finding(saved, reader, question.text, view, *recalled)
    coming = [] if query.is_confidential else await coming_changes(engine, question, view, answer)
    notes = [*coming, *await _overdue(desk, answer, view, reader.today)]
    # Without a model, only a note on a coming version draws on a passage that is not shown.
    consulted = seen | recalled if has_model else {passage.version_id for passage in answer.context[:1] if coming}
    return Finding(reader, question.text, answer, view, _with_documents(shown, view), frozenset(consulted), notes)


def _as_earlier(turn: Turn, view: LibraryView) -> Earlier:
    """Without a reply that a new version has overtaken, or an owner's, which has an audience of its own."""
    answer = turn.answer
    is_current = turn.sources.keys() <= view.versions.keys() and (answer.citations or answer.status != "answered")
    return Earlier(question=turn.question, answer=shortened(answer.text, LONGEST_EARLIER) if is_current else "")


def _sayable(profile: Profile, reader: Reader) -> Profile:
    """A reply says which facts it used. Colleagues may learn where someone works, but not on what terms."""
    if reader.is_alone:
        return profile
    return Profile() if reader.place.shared else profile.model_copy(update={"employment": ""})


async def _overdue(desk: Desk, answer: Answer, view: LibraryView, today: date) -> list[str]:
    cited = [view.versions[each] for each in dict.fromkeys(citation.version_id for citation in answer.citations)]
    if not cited:
        return []
    stewardships = await desk.stewardships.of([version.document_id for version in cited])
    return [
        f"{version.name} was due for review on {spelled(due)}, and may be out of date."
        for version in cited
        if (due := stewardships[version.document_id].due(version, desk.settings.review_months)) and due < today
    ]


async def _owners_answer(
    desk: Desk, reader: Reader, query: Query, view: LibraryView
) -> tuple[VerifiedAnswer | None, bool]:
    """With whether it is surely to this question. The platform is asked only about the place of one that matches."""
    saved = [
        each
        for each in ([] if query.documents_only else await desk.verified.all())
        if each.sources <= view.versions.keys()
        and (each.published or each.visibility != "direct" or each.place == reader.place_key)
    ]
    while match := await desk.likeness.match(query.text, [each.question for each in saved]):
        verified = saved.pop(match.number)
        if await visible_answers(desk, reader, [verified]):
            return verified, match.is_sure
    return None, False


def _as_finding(saved: VerifiedAnswer, reader: Reader, text: str, view: LibraryView, *recalled: str) -> Finding:
    sources = _with_documents({*saved.sources, *recalled}, view)
    return Finding(reader, text, as_answer(saved, text), view, sources, verified=saved)


def _as_similar(verified: VerifiedAnswer) -> str:
    """A long answer is not cut, since its end may hold a condition."""
    text = verified.text if len(verified.text) <= LONGEST_ASIDE else "Ask it in those words to see the answer."
    return f"{verified.verifier} answered a similar question, “{verified.question}”: {text}"


def as_answer(verified: VerifiedAnswer, question: str) -> Answer:
    note = f"Verified by {verified.verifier} on {spelled(verified.created_at)}"
    if question_key(verified.question) != question_key(question):
        note += f", as the answer to “{shortened(verified.question, LONGEST_REMINDER)}”"
    return Answer(status="answered", text=verified.text, notes=[f"{note}."], confidence=1.0)


def _with_documents(version_ids: Iterable[str], view: LibraryView) -> dict[str, str]:
    return {version_id: view.versions[version_id].document_id for version_id in version_ids}
