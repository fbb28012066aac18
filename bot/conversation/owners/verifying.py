"""Saving an owner's reply as a verified answer, and taking it back."""

from __future__ import annotations

from bot.conversation.actions import Action, button
from bot.conversation.desk import Denied, Exchange
from bot.conversation.intake import place_of
from bot.conversation.messages import Address, Press, Reply
from bot.conversation.questions.finding import visible_answers
from bot.conversation.store.turns import Turn
from bot.conversation.store.verified import VerifiedAnswer
from rag.library.records import OPERATOR, Visibility, now

TOO_LATE = "That question, or the document behind it, is no longer stored, so I cannot save an answer to it."
LAPSES = "It lapses when the document behind the question changes, and goes only to those who may see that document."
QUESTION_SHOWN = "Those who ask in other words see the question too. If it is personal, edit it on the home page."
_FOR: dict[Visibility, str] = {
    "public": "for everyone",
    "private": "for the private channel where it was asked",
    "direct": "for the person who asked",
}


async def verify(exchange: Exchange, press: Press) -> None:
    exchange.require_owner("verify an answer")
    desk, reader = exchange.desk, exchange.reader
    reply = await desk.referrals.reply(press.value)
    if reply is None:
        raise Denied(TOO_LATE)
    referral, turn = await desk.referrals.of_turn(reply.turn_id), await desk.turns.get(reply.turn_id)
    if referral is None or turn is None or referral.owners_place != reader.place_key:
        raise Denied(TOO_LATE)
    address = Address.model_validate(referral.address)
    if referral.visibility == "public":
        published = not desk.surfaces[address.platform].traits.describes_places
    else:
        published = press.action == Action.VERIFY_FOR_ALL and referral.visibility == "direct"
    sources = await live_sources(exchange, turn)
    place = place_of(address)
    # One a question: a later reply in the thread that is saved takes the place of an earlier one.
    verified = VerifiedAnswer(
        turn.id, turn.question, reply.text, reader.person.name, place, referral.visibility, published, now(), sources
    )
    await desk.verified.put(verified)
    audience = _FOR["public" if published else verified.visibility]
    outcome = Reply(
        text=f"{reader.person.name} saved that as a verified answer, {audience}.",
        notes=[*[LAPSES] * bool(sources), *[QUESTION_SHOWN] * (press.action == Action.VERIFY_FOR_ALL)],
        buttons=[button("Withdraw", Action.UNVERIFY, verified.id)],
    )
    await exchange.settle(press, outcome)


async def unverify(exchange: Exchange, press: Press) -> None:
    exchange.require_owner("withdraw a verified answer")
    await exchange.desk.verified.remove(press.value)
    await exchange.settle(press, Reply(text=f"{exchange.reader.person.name} withdrew the verified answer."))


async def standing_answers(exchange: Exchange) -> list[VerifiedAnswer]:
    """Those that the reader may see, and that have not lapsed."""
    desk, reader = exchange.desk, exchange.reader
    view = await desk.library.view(reader.audience, reader.today)
    current = [each for each in await desk.verified.all() if each.sources <= view.versions.keys()]
    return await visible_answers(desk, reader, current)


async def live_sources(exchange: Exchange, turn: Turn) -> frozenset[str]:
    """Today's versions of what the bot's answer cited, or else of the document that came closest to answering."""
    cited = set() if turn.answer.status == "not_found" else set(turn.sources.values())
    document_ids = cited or set(filter(None, [turn.nearest_document]))
    documents = [await exchange.desk.library.document(OPERATOR, each, exchange.reader.today) for each in document_ids]
    live = frozenset(document.live.version.id for document in documents if document and document.live)
    if cited and len(live) < len(document_ids):
        raise Denied(TOO_LATE)
    return live
