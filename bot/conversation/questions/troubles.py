"""The private route for a personal report. No turn is stored, so it reaches no page, report, digest or owner."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from bot.conversation.access import Reader
from bot.conversation.desk import Desk, Exchange
from bot.conversation.intake import above_key
from bot.conversation.meaning.troubles import Kind, Trouble
from bot.conversation.messages import Excerpt, Reference, Reply
from bot.conversation.outbox import running_job
from bot.conversation.questions.finding import Finding, Query, find_within
from bot.conversation.questions.replies import by_passage, source_of, sources_of
from bot.conversation.surface import RateLimited
from ingestion.jobs import Job
from ingestion.worker import Later
from rag.errors import Unavailable
from rag.text.words import stems, word_set

SCRUBBING = "scrubbing"
CONFIDING_SECONDS = 1800
SORRY = "I'm sorry you are dealing with this. You don't have to handle it alone."
IF_SO = "If this is about something that is happening to you or a colleague, you don't have to handle it alone."
EMERGENCY = "If a life is in danger, yours or anyone's, call your local emergency services now."
NO_CONTACT = "Please talk to someone in HR, or to a manager whom you trust."
NOT_KEPT = "Only you can see this reply. I have not kept your message or told anyone, so it is not a report."
STILL_POSTED = "Your own message can still be read where you posted it. You may want to delete it."
# The library is asked in our words, not theirs. What it gives must use one of the words beside them.
_PROCEDURES: dict[Kind, tuple[str, str]] = {
    "harassment": ("How do I report harassment or bullying?", "harassment bullying grievance"),
    "discrimination": ("How do I report discrimination?", "discrimination harassment grievance"),
    "violence": ("How do I report violence or a threat at work?", "violence threat assault"),
    "danger": ("Who do I call in an emergency or a crisis?", "emergency crisis"),
    "fraud": ("How do I report fraud or misconduct?", "fraud misconduct whistleblower whistleblowing ethics"),
    "distress": ("What counselling or mental health support is there?", "counselling counseling mental wellbeing eap"),
}


async def console(exchange: Exchange, text: str, trouble: Trouble) -> None:
    desk, was_alone = exchange.desk, exchange.reader.is_alone
    exchange = await exchange.in_private()
    reader, contact = exchange.reader, desk.settings.sensitive_contact
    steps = [f"You can talk to: {contact}" if contact else NO_CONTACT]
    lines = [EMERGENCY, SORRY, *steps] if trouble.is_urgent else [SORRY if trouble.is_sure else IF_SO, *steps]
    own = await _found(desk, reader, text[: desk.settings.max_question_length])
    procedure = await _found(desk, reader, _PROCEDURES[trouble.kind][0])
    reply = Reply(
        text="\n".join(lines),
        bold=[contact, EMERGENCY],
        excerpts=_procedure(procedure, trouble.kind) if procedure else [],
        notes=[*[EMERGENCY] * (not trouble.is_urgent), *[STILL_POSTED] * (not was_alone)],
        small_print=[NOT_KEPT],
    )
    if own:
        reply = _with_answer(reply, own, trouble)
    await exchange.reply(reply, holds=partial(_all_hold, desk, [each for each in (own, procedure) if each]))
    await desk.services.cache.set(_confiding_key(reader), "yes", CONFIDING_SECONDS)
    await desk.services.cache.set(above_key(reader.address), "", 1)
    job = running_job.get()
    await desk.services.jobs.add(
        f"{SCRUBBING}:{exchange.key}", "background", SCRUBBING, {"after": job.key if job else ""}
    )


async def is_confiding(desk: Desk, reader: Reader) -> bool:
    """They have just told of a trouble here, and what they say next may be more of it."""
    return bool(await desk.services.cache.get(_confiding_key(reader)))


async def scrub(desk: Desk, job: Job) -> None:
    """The message goes with its job, but SQLite's log holds it until that is emptied."""
    if await desk.services.jobs.unfinished([job.payload["after"]]):
        raise Later(0.1)
    await desk.services.database.scrub()


def _confiding_key(reader: Reader) -> str:
    return f"confiding:{reader.place_key}:{reader.person.id}"


async def _found(desk: Desk, reader: Reader, question: str) -> Finding | None:
    """The kind words do not wait for a library that is down."""
    try:
        return await find_within(desk, reader, Query(question, is_confidential=True))
    except RateLimited:
        raise
    except Unavailable:
        return None


async def _all_hold(desk: Desk, findings: Sequence[Finding], reader: Reader) -> bool:
    return all([await finding.holds(desk, reader) for finding in findings])


def _procedure(finding: Finding, kind: Kind) -> list[Excerpt]:
    answer = finding.answer
    if finding.verified:
        return [Excerpt(quote=answer.text, source=Reference(document=f"An answer by {finding.verified.verifier}"))]
    wanted = {stem for word in word_set(_PROCEDURES[kind][1]) for stem in stems(word)}
    for group in [*by_passage(answer.citations), *([each] for each in answer.related)]:
        quote = "\n".join(dict.fromkeys(each.quote for each in group))
        if wanted & set(stems(f"{group[0].section} {quote}")):
            return [Excerpt(quote=quote, source=source_of(group, finding.view))]
    return []


def _with_answer(reply: Reply, finding: Finding, trouble: Trouble) -> Reply:
    """A false alarm loses nothing. Someone who is surely in trouble is spared passages that only come close."""
    answer, shown = finding.answer, {each.quote for each in reply.excerpts}
    if answer.status == "not_found" and (trouble.is_sure or not answer.related):
        return reply
    if answer.citations and all(any(each.quote in quote for quote in shown) for each in answer.citations):
        return reply
    related = [Excerpt(quote=each.quote, source=source_of([each], finding.view)) for each in answer.related]
    return reply.model_copy(
        update={
            "text": f"{reply.text}\n\nIf you were asking what the policy says:\n{answer.text}",
            "bold": [*reply.bold, *answer.values],
            "table": answer.table,
            "details": [*answer.working, *(choice.question for choice in answer.choices)],
            "excerpts": [*(each for each in related if each.quote not in shown), *reply.excerpts],
            "notes": [*answer.notes, *finding.notes, *reply.notes],
            "sources": sources_of(answer.citations, finding.view),
        }
    )
