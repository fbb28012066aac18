"""An event becomes a job in the catalog before it is acknowledged. Chatter is dropped here, and never stored."""

from __future__ import annotations

from datetime import timedelta

from bot.conversation import intents
from bot.conversation.desk import REMOVAL_PREFIX, Desk
from bot.conversation.messages import Address, Event, FileChanged, FileRemoved, FileShared, Message, PlaceChanged, Press
from bot.conversation.store.threads import Thread
from ingestion.jobs import Lane
from rag.library.records import now, place_key

# Two messages this close may be one question.
QUICK = timedelta(seconds=10)
POINTING_SECONDS = 4 * 3600


def upload_prefix(place: str) -> str:
    return f"upload:{place}:"


def upload_key(address: Address, file_id: str) -> str:
    return upload_prefix(place_of(address)) + file_id


def message_prefix(address: Address) -> str:
    return _key("message", address, "")


def above_key(address: Address) -> str:
    return f"above:{place_of(address)}:{address.thread}"


def place_of(address: Address) -> str:
    return place_key(address.platform, address.place)


async def take_in(desk: Desk, event: Event) -> None:
    if isinstance(event, Message):
        await _take_message(desk, event)
    elif isinstance(event, FileShared):
        await _store(desk, upload_key(event.address, event.file.id), "uploads", event)
    elif isinstance(event, FileChanged):
        # The look that is waiting serves for every keystroke until it is taken.
        prefix = f"{event.kind}:{event.platform}:{event.file_id}:"
        if not await desk.ledger.is_under_way(prefix, now()):
            await _store(desk, prefix + now().isoformat(), "background", event)
    elif isinstance(event, FileRemoved):
        await _store(desk, f"{REMOVAL_PREFIX}{event.platform}:{event.id}", "removals", event)
    elif isinstance(event, PlaceChanged):
        # Neither lane is ever full, and news that narrows an audience must not be turned away.
        key = _key(event.kind, event.address, event.id)
        if event.closed:
            await _store(desk, REMOVAL_PREFIX + key, "removals", event)
        else:
            await _store(desk, key, "background", event)
    else:
        await _store(desk, _key(event.kind, event.address, event.id), "questions", _storable(event))


async def _take_message(desk: Desk, message: Message) -> None:
    # The files go first, so that a question which came with them finds them under way.
    for file in message.files:
        shared = FileShared(
            address=message.address, author=message.author, sent_at=message.sent_at, file=file, message_id=message.id
        )
        await take_in(desk, shared)
    await _keep_for_pointing(desk, message)
    if not await _is_for_the_bot(desk, message):
        if not await _is_worth_a_look(desk, message):
            return
        message = message.model_copy(update={"overheard": True})
    is_new = await _store(desk, _key(message.kind, message.address, message.id), "questions", _storable(message))
    if is_new and message.addressed and message.address.thread and not message.private:
        await desk.threads.put(place_of(message.address), message.address.thread, Thread(message.author, "alone"))


async def _is_for_the_bot(desk: Desk, message: Message) -> bool:
    place = place_of(message.address)
    thread_id = None if message.address.thread == message.id else message.address.thread
    if thread_id and await desk.referrals.in_thread(place, thread_id):
        return message.addressed or not message.mentions_others
    if message.files and not intents.asks_beside_file(message.text):
        return False
    if message.addressed:
        return True
    if thread_id is not None:
        return await _may_follow_up(desk, message, place, thread_id)
    in_help_channel = message.address.place in desk.settings.help_channels
    return in_help_channel and not message.mentioned and intents.is_question(message.text)


async def _is_worth_a_look(desk: Desk, message: Message) -> bool:
    """A remark where the bot is listened to, or hard on the heels of the same person's question."""
    place, thread_id = place_of(message.address), message.address.thread
    if message.addressed or message.files or message.mentions_others or intents.is_command(message.text):
        return False
    if message.address.place in desk.settings.help_channels:
        return True
    if thread_id not in (None, message.id):
        thread = await desk.threads.get(place, thread_id or "")
        return thread is not None and thread.asker == message.author and thread.attention != "away"
    waiting = await desk.ledger.open_jobs(message_prefix(message.address), message.author, now(), QUICK)
    return any(job.payload["addressed"] for job in waiting)


async def _keep_for_pointing(desk: Desk, message: Message) -> None:
    """Where the bot cannot read back, a thread's last question waits in the cache for someone to point at it."""
    surface = desk.surfaces.get(message.address.platform)
    if surface and not surface.traits.reads_back and not message.addressed and intents.is_question(message.text):
        text = _clean(message.text[: desk.settings.max_question_length])
        await desk.services.cache.set(above_key(message.address), text, POINTING_SECONDS)


async def _may_follow_up(desk: Desk, message: Message, place: str, thread_id: str) -> bool:
    """Also notes who is talking in the thread, since chatter leaves no other trace."""
    thread = await desk.threads.get(place, thread_id)
    if thread is None or thread.attention == "away":
        return False
    if message.mentions_others:
        await desk.threads.put(place, thread_id, Thread(thread.asker, "away"))
        return False
    if message.author != thread.asker and thread.attention == "alone":
        await desk.threads.put(place, thread_id, Thread(thread.asker, "company"))
    if intents.is_for_people(message.text) or intents.is_thanks(message.text):
        return False
    return intents.is_question(message.text) or intents.carries_on(message.text)


def _storable(event: Event) -> Event:
    if isinstance(event, Message):
        return event.model_copy(update={"text": _clean(event.text), "quoted": _clean(event.quoted)})
    if isinstance(event, Press):
        return event.model_copy(
            update={"entries": {_clean(name): _clean(text) for name, text in event.entries.items()}}
        )
    return event


def _clean(text: str) -> str:
    """The catalog can store neither a NUL nor half of a surrogate pair."""
    return text.replace("\0", "").strip().encode(errors="replace").decode()


def _key(kind: str, address: Address, event_id: str) -> str:
    return f"{kind}:{place_of(address)}:{event_id}"


async def _store(desk: Desk, key: str, lane: Lane, event: Event) -> bool:
    return await desk.services.jobs.add(key, lane, event.kind, event.model_dump(mode="json"))
