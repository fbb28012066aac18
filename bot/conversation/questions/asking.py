"""A question, a follow-up or a clarifying choice, and the reply to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot.conversation.actions import opaque_id, two_ids
from bot.conversation.desk import Denied, Exchange
from bot.conversation.intake import upload_prefix
from bot.conversation.meaning.language import is_foreign
from bot.conversation.messages import REVISION, Message, Press, Reply
from bot.conversation.outbox import LeaseLost
from bot.conversation.questions.finding import Finding, Query, find_answer
from bot.conversation.questions.profiles import fact_from
from bot.conversation.questions.replies import CERTAIN, ONLY_FOR_YOU, ONLY_FOR_YOUR_DETAILS, present
from bot.conversation.questions.troubles import is_confiding
from bot.conversation.recall import recall_with_sources
from bot.conversation.store.threads import Thread
from bot.conversation.store.turns import Turn
from bot.conversation.surface import RateLimited
from ingestion.worker import Later
from rag.answers import Answer

# Outside a thread, a question after a longer pause starts a new subject.
MEMORY = timedelta(minutes=30)
MOST_EARLIER = 3
ONLY_ENGLISH = "I can only read questions in English. Please ask that again in English."
REMEMBERED = "I will remember that, and not ask again. Say “forget my profile” to clear it."
MINUTE, HOUR = 60, 3600
STILL_READING = "I am still reading a file that was posted here. If the answer is in it, ask again after its receipt."


async def ask(exchange: Exchange, message: Message, *, only_if_sure: bool = False) -> None:
    """`only_if_sure` is for a question that may have been meant for a colleague."""
    if refusal := await _over_limit(exchange, message.text):
        if not only_if_sure:
            await exchange.reply(Reply(text=refusal))
        return
    finding = await find_answer(exchange.desk, exchange.reader, Query(message.text, await earlier_turns(exchange)))
    if exchange.desk.services.model is None and finding.verified is None and is_foreign(message.text):
        # Without a model, whatever the engine found for it was found by chance.
        answer = Answer(status="not_found", text=ONLY_ENGLISH)
        finding = Finding(finding.reader, message.text, answer, finding.view, {})
    if only_if_sure:
        if finding.answer.status != "answered" or finding.answer.confidence < CERTAIN:
            return
        await exchange.desk.outbox.await_turn(message.address, exchange.key)
    await _deliver(exchange, finding, await _notes_on_files(exchange, message, finding))
    threads, reader = exchange.desk.threads, exchange.reader
    if only_if_sure and (thread := reader.address.thread) and await threads.get(reader.place_key, thread) is None:
        await threads.put(reader.place_key, thread, Thread(reader.person.id, "company"))


async def search_documents(exchange: Exchange, press: Press) -> None:
    """An owner's answer was given to a question that it was not written for."""
    turn, _ = await recall_with_sources(exchange, press.value)
    finding = await find_answer(exchange.desk, exchange.reader, Query(turn.question, documents_only=True))
    await _deliver(replace(exchange, key=opaque_id(press.action, press.value, press.author)), finding)


async def choose(exchange: Exchange, press: Press) -> None:
    turn_id, number = two_ids(press.value)
    turn, _ = await recall_with_sources(exchange, turn_id)
    choice = {str(each): choice for each, choice in enumerate(turn.answer.choices)}.get(number)
    if choice is None:
        raise Denied("That choice is no longer there. Please ask again.")
    if refusal := await _over_limit(exchange, ""):
        raise Denied(refusal)
    notes = []
    if choice.about and turn.asker == exchange.reader.person.id and (fact := fact_from(choice.label)):
        await exchange.desk.profiles.update(exchange.reader.person_key, {choice.about: fact})
        notes.append(REMEMBERED)
    finding = await find_answer(exchange.desk, exchange.reader, Query(choice.question))
    if not finding.answer.citations:
        # The choice's question holds a document's words, so it must go when that document does.
        inherited = {
            version: document for version, document in turn.sources.items() if version in finding.view.versions
        }
        finding = replace(finding, sources={**finding.sources, **inherited})
    # A double click is one choice.
    await _deliver(replace(exchange, key=opaque_id(press.value, press.author)), finding, notes)


async def _deliver(exchange: Exchange, finding: Finding, notes: Sequence[str] = ()) -> None:
    desk = exchange.desk
    if finding.reader.hidden and not exchange.reader.hidden:
        notes = [*notes, ONLY_FOR_YOU if exchange.reader.is_among_outsiders else ONLY_FOR_YOUR_DETAILS]
    reply = present(finding, exchange.key, can_refer=desk.owners_channel(finding.reader) is not None, notes=notes)
    if finding.answer.status == "not_found" and await is_confiding(desk, finding.reader):
        unstored = reply.model_copy(update={"buttons": []})
        await replace(exchange, reader=finding.reader).reply(unstored, holds=partial(finding.holds, desk))
        return
    await post_answer(exchange, finding, finding.as_turn(exchange.key, exchange.received_at), reply)


async def post_answer(exchange: Exchange, finding: Finding, turn: Turn, reply: Reply) -> None:
    """The turn is stored first, for its buttons. One whose reply has to wait is neither built on nor corrected."""
    desk = exchange.desk
    if await desk.outbox.sent(finding.reader.address, turn.id) is not None:
        return
    await desk.turns.put(turn)
    try:
        await replace(exchange, reader=finding.reader).reply(reply, turn.id, holds=partial(finding.holds, desk))
    except LeaseLost:
        raise
    except (RateLimited, Later):
        await desk.turns.forget(turn.id)
        raise


async def _over_limit(exchange: Exchange, text: str) -> str | None:
    settings, cache, reader = exchange.desk.settings, exchange.desk.services.cache, exchange.reader
    if len(text) > settings.max_question_length:
        return f"That is too long for me. Please ask in at most {settings.max_question_length:,} characters."
    is_retry = await cache.count(f"counted:{exchange.key}", HOUR) > 1
    if not is_retry and await cache.count(f"questions:{reader.person_key}", MINUTE) > settings.questions_per_minute:
        return "You are asking faster than I can keep up with. Please ask that again in a minute."
    return None


async def earlier_turns(exchange: Exchange) -> list[Turn]:
    """Oldest first. Outside a thread, only those since the last long pause."""
    reader, moment = exchange.reader, exchange.received_at
    thread, turns = reader.address.thread or "", list[Turn]()
    for turn in await exchange.desk.turns.latest(reader.place_key, thread, reader.person.id, moment, MOST_EARLIER):
        if not thread and moment - turn.created_at > MEMORY:
            break
        turns.insert(0, turn)
        moment = turn.created_at
    return turns


async def _notes_on_files(exchange: Exchange, message: Message, finding: Finding) -> list[str]:
    desk, reader = exchange.desk, exchange.reader
    if message.files:
        documents = await desk.library.documents(reader.audience, reader.today)
        in_use = {
            file_id.partition(REVISION)[0]
            for document in documents
            if document.live
            for file_id in document.live.file_ids
        }
        unused = [file.name or "your file" for file in message.files if file.id not in in_use]
        return [f"This answer does not use {', '.join(unused)}: see its receipt."] if unused else []
    if finding.answer.status == "not_found":
        is_reading = await desk.ledger.is_under_way(upload_prefix(reader.place_key), exchange.received_at)
        return [STILL_READING] if is_reading else []
    return []
