"""When a new version changes an answer that was given lately, say so once where it was given.

There is one job at a time, for the oldest such answer, and it stores the next. So corrections go out at a
pace that platforms allow, however many processes run, and never hold up a question.
"""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta

from bot.conversation.access import Reader
from bot.conversation.actions import Action, opaque_id
from bot.conversation.desk import Desk, Exchange
from bot.conversation.messages import Address, Press, Reply
from bot.conversation.questions.asking import post_answer
from bot.conversation.questions.differences import differ
from bot.conversation.questions.finding import Finding, Query, find_within
from bot.conversation.questions.replies import present
from bot.conversation.store.question_key import question_key
from bot.conversation.store.turns import Turn
from ingestion.jobs import Job
from rag.library.records import OPERATOR, now
from rag.text.phrases import shortened

KIND = "correction"
WINDOW = timedelta(days=30)
PAUSE_SECONDS = 1.5
# A version that has taken effect here may not have done so yet in the asker's time zone.
POSTPONEMENT = timedelta(hours=1)
LONGEST_REMINDER = 200
NO_LONGER_ANSWERED = "The documents no longer give a clear answer, so please don't rely on my earlier one."


async def look_for_outdated(desk: Desk, delay: float = 0) -> None:
    live = (await desk.library.view(OPERATOR, desk.access.today())).versions
    if (turn := await desk.turns.first_outdated(live, now() - WINDOW)) and turn.watched_from:
        key = f"{KIND}:{turn.id}:{turn.watched_from.isoformat()}"
        await desk.services.jobs.add(key, "background", KIND, {"turn": turn.id}, delay=delay)


async def correct(desk: Desk, job: Job) -> None:
    turn = await desk.turns.get(job.payload["turn"])
    has_posted = False
    if turn is not None and turn.watched_from is not None:
        has_posted = await _review(desk, turn)
    await look_for_outdated(desk, PAUSE_SECONDS if has_posted else 0)


async def give_up_correction(desk: Desk, job: Job) -> None:
    await desk.turns.watch(job.payload["turn"], None)
    await look_for_outdated(desk)


async def switch(exchange: Exchange, enabled: bool) -> Reply:
    exchange.require_owner("turn corrections on or off")
    await exchange.desk.ledger.switch_corrections(enabled)
    if enabled:
        return Reply(
            text=f"Corrections are on. If a new version changes an answer of the last {WINDOW.days} days, I say so."
        )
    return Reply(text="Corrections are off. I won't follow up on old answers when a document changes.")


async def switch_by_button(exchange: Exchange, press: Press) -> None:
    await exchange.settle(press, await switch(exchange, press.action == Action.CORRECTIONS_ON))


async def _review(desk: Desk, turn: Turn) -> bool:
    """Whether a correction was posted."""
    reader = await _reader(desk, turn) if await desk.ledger.corrections_on() else None
    documents = await desk.access.documents(reader, set(turn.sources.values())) if reader else []
    if reader is None or len(documents) < len(set(turn.sources.values())):
        await desk.turns.watch(turn.id, None)
        return False
    view = await desk.library.view(reader.audience, reader.today)
    changed = {document for version, document in turn.sources.items() if version not in view.versions}
    if not changed:
        await desk.turns.watch(turn.id, now() + POSTPONEMENT)
        return False
    finding = await find_within(desk, reader, Query(turn.question))
    # Asked as of its own day too, so that "the next holiday" is not corrected just because time has passed.
    then = (
        finding
        if reader.today == turn.today
        else await find_within(desk, reader, Query(turn.question, today=turn.today))
    )
    if not differ(turn.answer, then.answer):
        await desk.turns.put(replace(turn, answer=then.answer, sources=then.sources, watched_from=now()))
    elif not differ(turn.answer, finding.answer):
        renewed = replace(turn, answer=finding.answer, sources=finding.sources, today=reader.today)
        await desk.turns.put(replace(renewed, watched_from=now()))
    else:
        names = sorted(document.name for document in documents if document.id in changed)
        await _post(desk, turn, finding, names)
        await desk.turns.watch(turn.id, None)
        return True
    return False


async def _reader(desk: Desk, turn: Turn) -> Reader:
    """The thread's audience as it is now. A hidden answer is long gone from its channel, so its asker is messaged."""
    address = Address.model_validate(turn.address)
    if turn.hidden and turn.visibility != "direct":
        address = await desk.surfaces[address.platform].direct(turn.asker, address)
    return await desk.access.reader(address, turn.asker, now())


async def _post(desk: Desk, turn: Turn, finding: Finding, names: list[str]) -> None:
    reader, answer = finding.reader, finding.answer
    # A question that was asked twice in a thread gets one correction.
    key = opaque_id(
        KIND, reader.place_key, reader.address.thread or "", question_key(turn.question), *_event(turn, finding)
    )
    if await desk.outbox.sent(reader.address, key) is not None:
        return
    await desk.outbox.await_turn(reader.address, key)
    reply = present(finding, key, can_refer=desk.owners_channel(reader) is not None)
    opening = f"Update: {' and '.join(names)} changed after I answered “{shortened(turn.question, LONGEST_REMINDER)}”"
    text = (
        f"{opening}. The answer is now:\n{answer.text}"
        if answer.status == "answered"
        else f"{opening}. {NO_LONGER_ANSWERED}"
    )
    correction = replace(finding.as_turn(key, now()), correction=True)
    await post_answer(Exchange(desk, reader, key, now()), finding, correction, reply.model_copy(update={"text": text}))


def _event(turn: Turn, finding: Finding) -> list[str]:
    """What tells this change from others: from which versions to which, and for a correction, which one it follows."""
    return [*sorted(turn.sources), "to", *sorted(finding.sources), turn.id if turn.correction else ""]
