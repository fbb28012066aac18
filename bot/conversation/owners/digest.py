"""Each Monday the owners hear how last week went."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.conversation.actions import opaque_id
from bot.conversation.desk import Desk
from bot.conversation.messages import Address, Place, Reply
from bot.conversation.owners.gaps import find_gaps, in_words
from bot.conversation.owners.notices import ways_to_owners
from bot.conversation.store.usage import Miss, misses, totals
from ingestion.jobs import Job
from ingestion.worker import Later
from rag.library.records import Audience, now, platform_of
from rag.text.phrases import shortened, spelled

KIND = "digest"
WEEK = timedelta(days=7)
NOT_BEFORE = timedelta(hours=9)
MOST_GAPS, LONGEST_QUESTION = 5, 150
_TITLES = {"unanswered": "Most asked without an answer:", "down-voted": "Voted down:"}


async def schedule(desk: Desk) -> None:
    """The job's key is its week, so there is one digest however many processes run, and a late one after an outage."""
    if desk.settings.weekly_digest:
        day = (now().astimezone(ZoneInfo(desk.settings.timezone)) - NOT_BEFORE).date()
        monday = (day - timedelta(days=day.weekday())).isoformat()
        for platform in desk.surfaces:
            payload = {"monday": monday, "platform": platform}
            await desk.services.jobs.add(f"{KIND}:{platform}:{monday}", "background", KIND, payload)


async def send(desk: Desk, job: Job) -> None:
    if job.payload["platform"] not in desk.surfaces:
        if now() - job.created_at < timedelta(hours=1):
            raise Later(60)
        return
    end = datetime.combine(date.fromisoformat(job.payload["monday"]), time(), ZoneInfo(desk.settings.timezone))
    counts = await totals(desk.services.database, end - WEEK, end)
    for address, place in await ways_to_owners(desk, job.payload["platform"]) if counts.asked else []:
        found = await _fit_for(desk, address, place, await misses(desk.services.database, end - WEEK, end))
        gaps = await find_gaps(desk, found, await desk.verified.all())
        lines = [f"The week of {spelled(end - WEEK)}: {in_words(counts)}"]
        for kind, title in _TITLES.items():
            if top := [gap for gap in gaps if gap.kind == kind][:MOST_GAPS]:
                lines += [
                    title,
                    *(f"- {shortened(gap.example.question, LONGEST_QUESTION)} ({gap.summary})" for gap in top),
                ]
        where = "on my Home tab" if desk.surfaces[address.platform].traits.has_home else "by telling me “home”"
        notes = [f"Owners can write an answer to any of these {where}."] if gaps else []
        reply = Reply(text="\n".join(lines), bold=list(_TITLES.values()), notes=notes)
        await desk.outbox.send(address, reply, opaque_id(job.key, address.place))


async def _fit_for(desk: Desk, address: Address, place: Place, found: list[Miss]) -> list[Miss]:
    """Nothing from a private channel or document; and what was asked in private, only where the digest is private."""
    platform = None if desk.settings.share_between_platforms else address.platform
    found = [miss for miss in found if platform in (None, platform_of(miss.place))]
    everyone = Audience(public=True, platform=platform)
    documents = await desk.library.documents(everyone)
    used = {each for miss in found for each in miss.documents}
    asked_in = {miss.place for miss in found if miss.visibility == "public"}
    holding = {each.place for each in documents if each.id in used and not each.published}
    public = await desk.access.public_among(asked_in | holding)
    visible = {each.id for each in documents if each.published or each.place in public}
    return [
        miss
        for miss in found
        if miss.documents <= visible
        and (miss.visibility == "direct" or (miss.visibility == "public" and miss.place in public))
        and (place.kind != "public" or not (miss.hidden or miss.visibility == "direct"))
    ]
