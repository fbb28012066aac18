"""Each shared document has an owner and a review date. The owner is reminded once when that day comes."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from dateutil.relativedelta import relativedelta

from bot.conversation.actions import Action, button, opaque_id
from bot.conversation.desk import Denied, Desk, Exchange
from bot.conversation.intents import Order
from bot.conversation.messages import Address, Button, HomeItem, Press, Reply
from bot.conversation.owners.notices import tell_owners
from bot.conversation.recall import recall_document, require_manager
from bot.conversation.store.stewardships import Stewardship
from ingestion.jobs import Job
from rag.errors import Refusal
from rag.library.records import LOCAL, OPERATOR, DocumentInfo, now, platform_of
from rag.text.phrases import first_few, shortened, spelled
from rag.text.values import DateSpan, find_values

log = logging.getLogger(__name__)
KIND = "reviews"
USUAL_MONTHS = 12
MOST_NAMED, MOST_BUTTONS, LONGEST_NAME = 20, 5, 40
HOW = "Post a new version, or tell me “reviewed NAME” if it is still right."
Due = tuple[DocumentInfo, date]


def due_date(desk: Desk, document: DocumentInfo, stewardship: Stewardship) -> date | None:
    is_shared = document.visibility != "direct" or document.published
    return stewardship.due(document.live.version, desk.settings.review_months) if document.live and is_shared else None


async def obey(exchange: Exchange, order: Order, document: DocumentInfo, mentioned: Sequence[str]) -> Reply:
    await _require_steward(exchange, document)
    if order.verb == "assign":
        return await _assign(exchange, document, order.argument, mentioned)
    if order.verb == "reviewed":
        return await _reviewed(exchange, document)
    days = [each.value for each in find_values(order.argument) if isinstance(each.value, DateSpan) and each.value.year]
    if len(days) != 1:
        raise Denied(f"By when? Give the year too: “review {document.name} by 1 March {now().year + 1}”.")
    await exchange.desk.stewardships.update(document.id, review_on=days[0].first, review_set_at=now())
    return Reply(text=f"{document.name} is due for review on {spelled(days[0].first)}.")


async def reviewed_by_button(exchange: Exchange, press: Press) -> None:
    """The reminder stays, since it may name other documents."""
    document = await recall_document(exchange, press.value)
    await _require_steward(exchange, document)
    outcome = await _reviewed(exchange, document)
    if not press.home:
        await exchange.reply(outcome)


async def overdue_items(exchange: Exchange, documents: Sequence[DocumentInfo]) -> list[HomeItem]:
    return [
        HomeItem(
            text=each.name, detail=f"Due {spelled(due)}", buttons=[button("Still right", Action.REVIEWED, each.id)]
        )
        for each, due, _ in await _due(exchange.desk, documents, exchange.reader.today)
    ]


async def schedule(desk: Desk) -> None:
    key = f"{KIND}:{'+'.join(sorted(desk.surfaces))}:{desk.access.today()}"
    await desk.services.jobs.add(key, "background", KIND, {})


async def remind(desk: Desk, job: Job) -> None:
    """One message a person. A public document that has nobody to remind goes to the library's owners."""
    today = desk.access.today()
    theirs: dict[str, list[Due]] = defaultdict(list)
    addresses = {}
    for document, due, stewardship in await _due(desk, await desk.library.documents(OPERATOR, today), today):
        if stewardship.reminded_of != due:
            owner = stewardship.owner or f"{platform_of(document.place)}:{document.uploader}"
            theirs[owner].append((document, due))
            addresses[owner] = stewardship.owner_address or _where_posted(document)
    orphans: list[Due] = []
    for owner, dues in theirs.items():
        if platform_of(owner) == LOCAL or addresses[owner] is None:
            orphans += dues
        elif platform_of(owner) in desk.surfaces:
            orphans += await _remind_person(desk, owner, Address.model_validate(addresses[owner]), dues)
    public = await desk.access.public_among({each.place for each, _ in orphans if each.visibility == "public"})
    for platform in {platform_of(each.place) for each, _ in orphans}:
        dues = [
            (each, due)
            for each, due in orphans
            if platform_of(each.place) == platform and (each.published or each.place in public)
        ]
        if dues and await tell_owners(
            desk, _reminder(dues), _key(dues), platform=None if platform == LOCAL else platform
        ):
            await _note_reminded(desk, dues)


async def _remind_person(desk: Desk, owner: str, met_at: Address, dues: list[Due]) -> list[Due]:
    """Those that they could not be told of, having left or lost sight of them."""
    person_id = owner.partition(":")[2]
    try:
        address = await desk.surfaces[met_at.platform].direct(person_id, met_at)
        reader = await desk.access.reader(address, person_id, now())
        visible = {each.id for each in await desk.access.documents(reader, [document.id for document, _ in dues])}
        if told := [pair for pair in dues if pair[0].id in visible and reader.person.member]:
            await desk.outbox.send(address, _reminder(told), _key(told))
    except Refusal as refusal:
        log.warning("Cannot remind a document's owner: %s", refusal)
        return dues
    await _note_reminded(desk, told)
    return [pair for pair in dues if pair not in told]


def _where_posted(document: DocumentInfo) -> dict[str, str] | None:
    platform, _, place_id = document.place.partition(":")
    return {"platform": platform, "place": place_id} if place_id and document.uploader and not document.path else None


async def _due(
    desk: Desk, documents: Sequence[DocumentInfo], today: date
) -> list[tuple[DocumentInfo, date, Stewardship]]:
    stewardships = await desk.stewardships.of()
    dated = [(each, due_date(desk, each, stewardships[each.id])) for each in documents]
    return [(each, due, stewardships[each.id]) for each, due in dated if due and due <= today]


async def _note_reminded(desk: Desk, dues: Sequence[Due]) -> None:
    for document, due in dues:
        if await desk.library.document(OPERATOR, document.id):
            await desk.stewardships.update(document.id, reminded_of=due)


def _reminder(dues: Sequence[Due]) -> Reply:
    lines = first_few([f"- {document.name}, due {spelled(due)}" for document, due in dues], MOST_NAMED)
    buttons: list[Button] = [
        button("Still right" + f": {shortened(each.name, LONGEST_NAME)}" * (len(dues) > 1), Action.REVIEWED, each.id)
        for each, _ in dues[:MOST_BUTTONS]
    ]
    text = "\n".join(["Time for a review. Until it is done, my answers say that it is overdue.", *lines])
    return Reply(text=text, notes=[HOW], buttons=buttons)


def _key(dues: Sequence[Due]) -> str:
    return opaque_id(KIND, *sorted(f"{document.id} {due}" for document, due in dues))


async def _require_steward(exchange: Exchange, document: DocumentInfo) -> None:
    reader = exchange.reader
    stewardship = (await exchange.desk.stewardships.of([document.id]))[document.id]
    if not (reader.person.member and stewardship.owner == reader.person_key):
        require_manager(exchange, document, "set its owner or review date")


async def _reviewed(exchange: Exchange, document: DocumentInfo) -> Reply:
    due = exchange.reader.today + relativedelta(months=exchange.desk.settings.review_months or USUAL_MONTHS)
    await exchange.desk.stewardships.update(document.id, review_on=due, review_set_at=now())
    return Reply(text=f"{exchange.reader.person.name} reviewed {document.name}. It is next due on {spelled(due)}.")


async def _assign(exchange: Exchange, document: DocumentInfo, whom: str, mentioned: Sequence[str]) -> Reply:
    reader = exchange.reader
    people = [reader.person.id] if whom.casefold() == "me" else mentioned
    if len(people) != 1:
        raise Denied(f"To whom? Mention one person, or say “assign {document.name} to me”.")
    person = await reader.surface.person(people[0], reader.address)
    if not person.member:
        raise Denied("Only a full member of the organisation can own a document.")
    address = await reader.surface.direct(person.id, reader.address)
    await exchange.desk.stewardships.update(
        document.id,
        owner=f"{address.platform}:{person.id}",
        owner_name=person.name,
        owner_address=address.model_dump(mode="json"),
        reminded_of=None,
    )
    return Reply(text=f"{person.name} now owns {document.name}, and will be reminded when it is due for review.")
