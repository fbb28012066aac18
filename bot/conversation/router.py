"""A message's job: wait for what it depends on, then hand it to the flow that it asks for."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.conversation import intents
from bot.conversation.desk import REMOVAL_PREFIX, Denied, Desk, Exchange, reply_key
from bot.conversation.documents import news, orders
from bot.conversation.home import show_home
from bot.conversation.intake import above_key, place_of, upload_key
from bot.conversation.messages import Message, Reply
from bot.conversation.questions import asking, corrections, feedback, joining, profiles, referrals, troubles
from bot.conversation.questions.help import greet, say_hello, say_who_can_see
from ingestion.jobs import Job
from ingestion.worker import Later
from rag.library.records import now

SHORTEST_WAIT = 0.1
LONGEST_WAIT = 2.0
WAIT_FOR_REMOVAL_SECONDS = 10
FILES_WITHHELD = (
    "Files posted in channels and group chats do not reach me here. Send it to me in a personal chat; "
    "from there an owner can publish it to everyone."
)
NOTHING_ABOVE = "I can't see a question above that. Please write it out for me."


async def _welcome(exchange: Exchange) -> None:
    await exchange.reply(Reply(text="Any time."))


SMALL_TALK: dict[str | None, Callable[[Exchange], Awaitable[None]]] = {
    "thanks": _welcome,
    "greeting": say_hello,
    "complaint": feedback.hear_complaint,
    "human": referrals.offer_a_person,
    "privacy": say_who_can_see,
    "news": news.show_news,
}


async def hear(desk: Desk, job: Job, message: Message) -> None:
    address = message.address
    if await desk.outbox.sent(address, reply_key(job)) is not None:
        await desk.done_with(address, message.id)
        return
    await wait_for_removals(desk, job)
    if message.files and await desk.services.jobs.unfinished([upload_key(address, file.id) for file in message.files]):
        raise _later(job)
    if address.thread and (referral := await desk.referrals.in_thread(place_of(address), address.thread)):
        exchange = await desk.exchange(job, address, message.author)
        if not message.addressed or (exchange.reader.is_owner and not message.text.endswith("?")):
            await referrals.relay(exchange, message, referral)
            return
    message, joined = await joining.gather(desk, job, message)
    if await is_doubtful(desk, message):
        await _overhear(desk, job, message)
    else:
        async with desk.working_on(address, message.id):
            if not message.private:
                await desk.outbox.await_turn(address, reply_key(job))
            exchange = await desk.exchange(job, address, message.author, hidden=message.private)
            try:
                await _respond(exchange, message)
            except Denied as denial:
                await (await exchange.at_full_reach()).reply(Reply(text=str(denial)))
    await joining.mark_answered(desk, joined)


async def wait_for_removals(desk: Desk, job: Job) -> None:
    """A file deleted before this event arrived must not be used for it, although another lane does the deleting."""
    if _age(job) < WAIT_FOR_REMOVAL_SECONDS and await desk.ledger.is_under_way(REMOVAL_PREFIX, job.created_at):
        raise _later(job)


async def is_doubtful(desk: Desk, message: Message) -> bool:
    """It does not name the bot, and there are others for whom it may be meant."""
    if message.addressed:
        return False
    thread = await desk.threads.get(place_of(message.address), message.address.thread or "")
    return message.overheard or thread is None or thread.attention != "alone"


async def _overhear(desk: Desk, job: Job, message: Message) -> None:
    """Silence, unless the bot is sure. The platform is asked nothing about a mere remark."""
    text = message.text[: desk.settings.max_question_length]
    trouble = await desk.troubles.judge(text, use_model=not message.overheard)
    if trouble and (trouble.is_sure or not message.overheard):
        await troubles.console(await desk.exchange(job, message.address, message.author), text, trouble)
    elif await desk.small_talk.kind_of(text) is None and not message.overheard:
        await asking.ask(await desk.exchange(job, message.address, message.author), message, only_if_sure=True)


async def _respond(exchange: Exchange, message: Message) -> None:
    if message.files_withheld:
        await exchange.reply(Reply(text=FILES_WITHHELD))
    elif intents.points_up(message.text) or (message.quoted and not message.text):
        await _answer(exchange, message.model_copy(update={"text": await _question_above(exchange, message)}))
    elif len(message.text) > exchange.desk.settings.max_question_length or not await _obey(exchange, message):
        await _answer(exchange, message)


async def _obey(exchange: Exchange, message: Message) -> bool:
    """False for a message that is none of the fixed commands."""
    text = message.text
    if intents.wants_help(text):
        await greet(await exchange.at_full_reach())
    elif intents.is_thanks(text):
        await _welcome(exchange)
    elif intents.wants_list(text):
        await orders.show_list(await exchange.at_full_reach())
    elif intents.wants_home(text):
        await _open_home(exchange)
    elif profiles.is_about_profile(text):
        await profiles.talk_about(exchange, text)
    elif (enabled := intents.corrections_switch(text)) is not None:
        await exchange.reply(await corrections.switch(exchange, enabled))
    elif order := intents.order_in(text):
        return await orders.obey(await exchange.at_full_reach(), order, message.mentioned)
    else:
        return False
    return True


async def _answer(exchange: Exchange, message: Message) -> None:
    desk, text = exchange.desk, message.text[: exchange.desk.settings.max_question_length]
    kind = await desk.small_talk.kind_of(text)
    trouble = await desk.troubles.judge(text, use_model=kind is None)
    if trouble and (trouble.is_sure or kind is None):
        await troubles.console(exchange, text, trouble)
    elif kind in SMALL_TALK:
        await SMALL_TALK[kind](await exchange.at_full_reach())
    else:
        await asking.ask(exchange, message)


async def _question_above(exchange: Exchange, message: Message) -> str:
    surface, kept = exchange.reader.surface, await exchange.desk.services.cache.get(above_key(message.address))
    above = [message.quoted] if message.quoted else await surface.said_before(message.address, message.id)
    texts = [text for text in (*above, kept) if text and not intents.is_command(text)]
    if not texts:
        raise Denied(NOTHING_ABOVE)
    return next(filter(intents.is_question, texts), texts[0])


async def _open_home(exchange: Exchange) -> None:
    reader = exchange.reader
    direct = await reader.surface.direct(reader.person.id, reader.address)
    await show_home(replace(exchange, reader=await exchange.desk.access.reader(direct, reader.person.id, reader.since)))
    if reader.surface.traits.has_home:
        await exchange.aside(Reply(text="Your page is on my Home tab: open my name, and choose Home."))


def _age(job: Job) -> float:
    return (now() - job.created_at).total_seconds()


def _later(job: Job) -> Later:
    return Later(min(max(_age(job) / 10, SHORTEST_WAIT), LONGEST_WAIT))
