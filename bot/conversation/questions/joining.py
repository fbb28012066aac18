"""Two quick messages are one question. The first one's job answers both, and the second's waits to see that it did."""

from __future__ import annotations

from collections.abc import Sequence

from bot.conversation import intents
from bot.conversation.desk import Desk, reply_key
from bot.conversation.intake import QUICK, message_prefix
from bot.conversation.messages import Message
from bot.conversation.questions.profiles import is_about_profile
from ingestion.jobs import Job
from ingestion.worker import Later
from rag.library.records import now

# How long a message without a question mark waits for more: if it is worded as a question, and if it is not.
PAUSE_SECONDS = (1.5, 3.0)
LOOK_AGAIN_SECONDS = 0.3


async def gather(desk: Desk, job: Job, message: Message) -> tuple[Message, list[Job]]:
    """The message with those that finish it, and their jobs."""
    if not _may_join(message):
        return message, []
    nearby = await desk.ledger.open_jobs(message_prefix(message.address), message.author, job.created_at, QUICK)
    others = [(Message.model_validate(each.payload), each) for each in nearby if each.key != job.key]
    others.sort(key=lambda pair: _order(pair[0]))
    if any(_order(other) < _order(message) and _continues(other, message) for other, _ in others):
        raise Later(LOOK_AGAIN_SECONDS)
    parts, jobs = [message], []
    for other, its_job in others:
        if _order(other) > _order(message) and _continues(parts[-1], other):
            parts.append(other)
            jobs.append(its_job)
    if "?" not in parts[-1].text and not message.overheard:
        pause = PAUSE_SECONDS[not any(intents.is_question(part.text) for part in parts)]
        if (left := pause - (now() - [job, *jobs][-1].created_at).total_seconds()) > 0:
            raise Later(left)
    return message.model_copy(update={"text": " ".join(part.text for part in parts)}), jobs


async def mark_answered(desk: Desk, jobs: Sequence[Job]) -> None:
    for job in jobs:
        await desk.ledger.begin_reply(reply_key(job))
        await desk.ledger.end_reply(reply_key(job), "")


def _may_join(message: Message) -> bool:
    is_plain = not (message.private or message.files or message.files_withheld or message.quoted)
    return is_plain and not (intents.is_command(message.text) or is_about_profile(message.text))


def _continues(first: Message, second: Message) -> bool:
    at_the_top = all(each.address.thread in (None, each.id) for each in (first, second))
    if not (_may_join(first) and _may_join(second) and (at_the_top or first.address.thread == second.address.thread)):
        return False
    if second.addressed and not first.addressed:
        return False
    if intents.adds_to_a_question(second.text):
        return True
    if "?" in first.text:
        # Among people, a remark after a whole question is as likely meant for them.
        return second.addressed and not intents.is_question(second.text)
    return not first.overheard and not all(intents.is_worded_as_question(each.text) for each in (first, second))


def _order(message: Message) -> tuple[float, str]:
    return message.sent_at.timestamp(), message.id
