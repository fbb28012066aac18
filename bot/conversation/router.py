"""A message's job: wait for what it depends on, then hand it to the flow that it asks for."""

from __future__ import annotations

from bot.conversation import intents
from bot.conversation.desk import REMOVAL_PREFIX, Denied, Desk, Exchange, reply_key
from bot.conversation.documents import orders
from bot.conversation.intake import place_of, upload_key
from bot.conversation.messages import Message, Reply
from bot.conversation.questions import asking, corrections, referrals
from bot.conversation.questions.help import greet
from ingestion.worker import Later
from rag.library.jobs import Job
from rag.library.records import now

SHORTEST_WAIT = 0.1
LONGEST_WAIT = 2.0
WAIT_FOR_REMOVAL_SECONDS = 10
FILES_WITHHELD = (
    "Files posted in channels and group chats do not reach me here. Send it to me in a personal chat; "
    "from there an owner can publish it to everyone."
)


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
    if await is_doubtful(desk, message):
        await asking.ask(await desk.exchange(job, address, message.author), message, only_if_answered=True)
        return
    async with desk.working_on(address, message.id):
        if not message.private:
            await desk.outbox.await_turn(address, reply_key(job))
        exchange = await desk.exchange(job, address, message.author, hidden=message.private)
        try:
            await _respond(exchange, message)
        except Denied as denial:
            await (await exchange.at_full_reach()).reply(Reply(text=str(denial)))


async def wait_for_removals(desk: Desk, job: Job) -> None:
    """A file deleted before this event arrived must not be used for it, although another lane does the deleting."""
    if _age(job) < WAIT_FOR_REMOVAL_SECONDS and await desk.ledger.is_under_way(REMOVAL_PREFIX, job.created_at):
        raise _later(job)


async def is_doubtful(desk: Desk, message: Message) -> bool:
    """It does not name the bot, and there are others in the thread for whom it may be meant."""
    if message.addressed:
        return False
    thread = await desk.threads.get(place_of(message.address), message.address.thread or "")
    return thread is not None and thread.attention != "alone"


async def _respond(exchange: Exchange, message: Message) -> None:
    text = message.text
    if message.files_withheld:
        await exchange.reply(Reply(text=FILES_WITHHELD))
    elif len(text) > exchange.desk.settings.max_question_length:
        await asking.ask(exchange, message)
    elif intents.wants_help(text):
        await greet(await exchange.at_full_reach())
    elif intents.is_thanks(text):
        await exchange.reply(Reply(text="Any time."))
    elif intents.wants_list(text):
        await orders.show_list(await exchange.at_full_reach())
    elif (enabled := intents.corrections_switch(text)) is not None:
        await exchange.reply(await corrections.switch(exchange, enabled))
    elif not ((order := intents.order_in(text)) and await orders.obey(await exchange.at_full_reach(), order)):
        await asking.ask(exchange, message)


def _age(job: Job) -> float:
    return (now() - job.created_at).total_seconds()


def _later(job: Job) -> Later:
    return Later(min(max(_age(job) / 10, SHORTEST_WAIT), LONGEST_WAIT))
