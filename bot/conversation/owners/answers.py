"""Owners write and edit their own answers on the home page, from nothing or from a question that the library failed."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from bot.conversation.actions import Action, button, two_ids
from bot.conversation.desk import Denied, Exchange
from bot.conversation.messages import Entry, Home, HomeItem, HomeSection, Press
from bot.conversation.owners.verifying import LAPSES, live_sources, standing_answers
from bot.conversation.store.usage import Miss, misses
from bot.conversation.store.verified import VerifiedAnswer
from rag.library.records import LOCAL, now, platform_of
from rag.text.phrases import shortened

LONGEST_QUESTION, LONGEST_ANSWER = 300, 3000
LONGEST_ITEM = 200
A_PAGE = 20
MOST_MISSES = 1000
NEW = "new"
GONE = "That question or answer is no longer there."
BOTH_NEEDED = "Please give both a question and an answer."
ALSO_SHOWN = "Those who ask in other words see this question too, so take anything personal out of it."


async def visible_misses(exchange: Exchange) -> list[Miss]:
    """Without what was asked in a channel, or of a document, that is hidden from this owner."""
    desk, reader = exchange.desk, exchange.reader
    found = await misses(desk.services.database, now() - timedelta(days=desk.settings.retention_days))
    found = [miss for miss in found if desk.access.is_in_reach(reader, miss.place)][:MOST_MISSES]
    readable = await desk.access.readable(reader, {miss.place for miss in found if miss.visibility != "direct"})
    readable |= {miss.place for miss in found if _was_described_public(exchange, miss)}
    used = {each for miss in found for each in miss.documents}
    visible = {document.id for document in await desk.access.documents(reader, used)}
    return [
        miss for miss in found if miss.documents <= visible and (miss.visibility == "direct" or miss.place in readable)
    ]


def as_items(answers: list[VerifiedAnswer]) -> list[HomeItem]:
    return [
        HomeItem(
            text=shortened(each.question, LONGEST_ITEM),
            detail=f"{shortened(each.text, LONGEST_ITEM)} ({each.verifier})",
            buttons=[button("Edit", Action.EDIT_ANSWER, each.id), button("Withdraw", Action.UNVERIFY, each.id)],
        )
        for each in answers
    ]


async def list_all(exchange: Exchange, press: Press) -> Home:
    exchange.require_owner("see all the owners' answers")
    answers, start = await standing_answers(exchange), int(press.value) if press.value.isdecimal() else 0
    more = [button("Next", Action.LIST_ANSWERS, str(start + A_PAGE))] if len(answers) > start + A_PAGE else []
    items = as_items(answers[start : start + A_PAGE])
    return Home(
        sections=[HomeSection(title="Owners' answers", items=items, buttons=[*more, button("Back", Action.CANCEL)])]
    )


async def write(exchange: Exchange, press: Press) -> Home:
    """The new answer's id is settled now, so that saving twice saves one."""
    exchange.require_owner("write an answer")
    return _form(await _draft(exchange, exchange.key, press.value), press.value)


async def edit(exchange: Exchange, press: Press) -> Home:
    exchange.require_owner("edit an answer")
    return _form(await _existing(exchange, press.value), "")


async def save(exchange: Exchange, press: Press) -> Home | None:
    exchange.require_owner("write an answer")
    answer_id, origin = two_ids(press.value)
    is_new = origin and await exchange.desk.verified.get(answer_id) is None
    answer = replace(
        await (_draft(exchange, answer_id, origin) if is_new else _existing(exchange, answer_id)),
        question=" ".join(press.entries.get("question", "").split())[:LONGEST_QUESTION],
        text=press.entries.get("answer", "")[:LONGEST_ANSWER],
        verifier=exchange.reader.person.name,
        created_at=now(),
    )
    if not (answer.question and answer.text):
        return _form(answer, origin, BOTH_NEEDED)
    await exchange.desk.verified.put(answer)
    return None


def for_everyone(answer_id: str, question: str, text: str, author: str, place: str = LOCAL) -> VerifiedAnswer:
    return VerifiedAnswer(answer_id, question, text, author, place, "direct", True, now(), frozenset())


async def _existing(exchange: Exchange, answer_id: str) -> VerifiedAnswer:
    if answer := next((each for each in await standing_answers(exchange) if each.id == answer_id), None):
        return answer
    raise Denied(GONE)


async def _draft(exchange: Exchange, answer_id: str, origin: str) -> VerifiedAnswer:
    """`origin` is the turn that it mends, whose channel and cited documents limit who gets it."""
    draft = for_everyone(answer_id, "", "", "", exchange.reader.place_key)
    if origin == NEW:
        return draft
    miss = next((each for each in await visible_misses(exchange) if each.turn_id == origin), None)
    turn = await exchange.desk.turns.get(origin)
    if miss is None or turn is None:
        raise Denied(GONE)
    sources = await live_sources(exchange, turn) if turn.answer.citations else frozenset()
    draft = replace(draft, question=turn.question, sources=sources)
    if turn.visibility == "direct" or _was_described_public(exchange, miss):
        return draft
    return replace(draft, place=turn.place, visibility=turn.visibility, published=False)


def _was_described_public(exchange: Exchange, miss: Miss) -> bool:
    """On a platform where only a channel's events say that it is public."""
    surface = exchange.desk.surfaces.get(platform_of(miss.place))
    return miss.visibility == "public" and surface is not None and not surface.traits.describes_places


def _form(answer: VerifiedAnswer, origin: str, fault: str = "") -> Home:
    audience = "every full member" if answer.published or answer.visibility == "public" else "where it was asked"
    text = [fault, f"Who gets it: {audience}.", LAPSES if answer.sources else "", ALSO_SHOWN]
    entries = [
        Entry(name="question", label="Question", text=answer.question, longest=LONGEST_QUESTION),
        Entry(name="answer", label="Answer", text=answer.text, longest=LONGEST_ANSWER, multiline=True),
    ]
    buttons = [button("Save", Action.SAVE_ANSWER, answer.id, origin, style="primary"), button("Cancel", Action.CANCEL)]
    section = HomeSection(title="Your answer", text=" ".join(filter(None, text)), entries=entries, buttons=buttons)
    return Home(sections=[section])
