"""A question, a follow-up or a clarifying choice, and the reply to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from bot.conversation.access import Reader
from bot.conversation.actions import opaque_id, two_ids
from bot.conversation.desk import Denied, Exchange
from bot.conversation.intake import upload_prefix
from bot.conversation.messages import Message, Press, Reply
from bot.conversation.questions.finding import Finding, find_answer
from bot.conversation.questions.replies import ONLY_FOR_YOU, present
from bot.conversation.recall import recall_with_sources
from bot.conversation.store.turns import Turn
from rag.question.follow_up import resolve_follow_up

# Outside a thread, a question after a longer pause starts a new subject.
MEMORY = timedelta(minutes=30)
MINUTE = 60
STILL_READING = "I am still reading a file that was posted here. If the answer is in it, ask again after its receipt."


async def ask(exchange: Exchange, message: Message, *, only_if_answered: bool = False) -> None:
    """`only_if_answered` is for a question that may have been meant for a colleague."""
    if refusal := await _over_limit(exchange, message.text):
        if not only_if_answered:
            await exchange.reply(Reply(text=refusal))
        return
    reader, question = await _standing_alone(exchange, message.text)
    finding = await find_answer(exchange.desk, reader, question)
    if only_if_answered and finding.answer.status != "answered":
        return
    await _deliver(exchange, finding, await _notes_on_files(exchange, message, finding))


async def choose(exchange: Exchange, press: Press) -> None:
    turn_id, number = two_ids(press.value)
    turn, _ = await recall_with_sources(exchange, turn_id)
    choice = {str(each): choice for each, choice in enumerate(turn.answer.choices)}.get(number)
    if choice is None:
        raise Denied("That choice is no longer there. Please ask again.")
    if refusal := await _over_limit(exchange, ""):
        raise Denied(refusal)
    finding = await find_answer(exchange.desk, exchange.reader, choice.question)
    if not finding.sources:
        # The choice's question holds a document's words, so it must go when that document does.
        inherited = {
            version: document for version, document in turn.sources.items() if version in finding.view.versions
        }
        finding = replace(finding, sources=inherited)
    # A double click is one choice.
    await _deliver(replace(exchange, key=opaque_id(press.value, press.author)), finding)


async def _deliver(exchange: Exchange, finding: Finding, notes: Sequence[str] = ()) -> None:
    desk = exchange.desk
    if finding.reader.hidden and not exchange.reader.hidden:
        notes = [*notes, ONLY_FOR_YOU]
    await desk.turns.put(finding.as_turn(exchange.key, exchange.received_at))
    reply = present(finding, exchange.key, can_refer=desk.owners_channel(finding.reader) is not None, notes=notes)
    await replace(exchange, reader=finding.reader).reply(reply)


async def _over_limit(exchange: Exchange, text: str) -> str | None:
    settings, cache, reader = exchange.desk.settings, exchange.desk.services.cache, exchange.reader
    if len(text) > settings.max_question_length:
        return f"That is too long for me. Please ask in at most {settings.max_question_length:,} characters."
    is_retry = await cache.count(f"counted:{exchange.key}", MINUTE) > 1
    person = f"{reader.address.platform}:{reader.person.id}"
    if not is_retry and await cache.count(f"questions:{person}", MINUTE) > settings.questions_per_minute:
        return "You are asking faster than I can keep up with. Please ask that again in a minute."
    return None


async def _standing_alone(exchange: Exchange, text: str) -> tuple[Reader, str]:
    """The whole question, and who may read its answer: what builds on a hidden turn stays hidden from outsiders."""
    reader = exchange.reader
    thread = reader.address.thread or ""
    previous = await exchange.desk.turns.latest(reader.place_key, thread, reader.person.id, exchange.received_at)
    if previous is None or (not thread and exchange.received_at - previous.created_at > MEMORY):
        return reader, text
    if (resolved := resolve_follow_up(text, previous.question)) == text:
        return reader, text
    continued = await exchange.at_full_reach() if previous.hidden else exchange
    return (continued.reader, resolved) if await _may_build_on(continued, previous) else (reader, text)


async def _may_build_on(exchange: Exchange, previous: Turn) -> bool:
    """A chosen question can hold a document's words, which must not outlive the asker's right to see them."""
    reader, library = exchange.reader, exchange.desk.library
    return all([await library.document(reader.audience, each, reader.today) for each in set(previous.sources.values())])


async def _notes_on_files(exchange: Exchange, message: Message, finding: Finding) -> list[str]:
    desk, reader = exchange.desk, exchange.reader
    if message.files:
        documents = await desk.library.documents(reader.audience, reader.today)
        in_use = {file_id for document in documents if document.live for file_id in document.live.file_ids}
        unused = [file.name or "your file" for file in message.files if file.id not in in_use]
        return [f"This answer does not use {', '.join(unused)}: see its receipt."] if unused else []
    if finding.answer.status == "not_found":
        is_reading = await desk.ledger.is_under_way(upload_prefix(reader.place_key), exchange.received_at)
        return [STILL_READING] if is_reading else []
    return []
