"""Who will read a reply, and so which documents it may use. The platform is asked afresh for each turn and button."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.conversation.messages import Address, Person, Place
from bot.conversation.options import ConversationOptions
from bot.conversation.places import Places
from bot.conversation.surface import RateLimited, Surface
from ingestion.worker import Later
from rag.errors import PolicybotError, Refusal, Unavailable
from rag.library.library import Library
from rag.library.records import LOCAL, Audience, DocumentInfo, Visibility, now, place_key, platform_of
from rag.library.view import LibraryView

# What the platform said longer ago than this is asked again before a reply is posted.
FRESH = timedelta(seconds=5)
AGAIN_SECONDS = 0.1
NOBODY = Audience()
UNKNOWN_AUDIENCE = "I couldn't check who may see what here, so I haven't used any document."


@dataclass(frozen=True)
class Reader:
    """A person in a place, and what a reply to them there may use."""

    surface: Surface
    address: Address
    person: Person
    place: Place
    hidden: bool
    """Others in the place will not see the reply."""
    is_owner: bool
    today: date
    since: datetime
    """Nothing that the platform said before then counts. It is never before their event arrived."""
    checked_at: datetime
    audience: Audience = NOBODY
    joined: frozenset[str] = frozenset()
    """The places that are in the audience because they are in them, which is confirmed for those that are used."""

    @property
    def place_key(self) -> str:
        return place_key(self.address.platform, self.address.place)

    @property
    def person_key(self) -> str:
        return f"{self.address.platform}:{self.person.id}"

    @property
    def is_alone(self) -> bool:
        return self.hidden or self.place.kind == "direct"

    @property
    def is_among_outsiders(self) -> bool:
        """A member who may see more than the others who would read the reply."""
        return self.person.member and self.place.shared and not self.is_alone

    def may_manage(self, document: DocumentInfo) -> bool:
        return self.is_owner or (self.person.member and self.person.id == document.uploader)


class Access:
    def __init__(self, library: Library, surfaces: Mapping[str, Surface], options: ConversationOptions) -> None:
        self._library = library
        self._surfaces = surfaces
        self._options = options
        self._places = Places(surfaces)

    async def reader(self, address: Address, person_id: str, since: datetime, *, hidden: bool = False) -> Reader:
        surface, checked_at = self._surfaces[address.platform], now()
        since = max(since, checked_at - FRESH)
        with _establishing():
            place = await self._place(address, since)
            person = await surface.person(person_id, address)
        is_owner = person.member and (person.admin or person.id in self._options.owners)
        today = self.today(person.timezone)
        return await self._authorised(
            Reader(surface, address, person, place, hidden, is_owner, today, since, checked_at)
        )

    async def afresh(self, reader: Reader) -> Reader:
        """The reader as they are now, if a slow answer or a pause has let that go out of date."""
        if now() - reader.checked_at < FRESH:
            return reader
        again = await self.reader(reader.address, reader.person.id, reader.since, hidden=reader.hidden)
        return replace(again, today=reader.today)

    async def privately(self, reader: Reader) -> Reader:
        """The same person in the same place, for a reply that only they will see."""
        return await self._authorised(replace(reader, hidden=True))

    def today(self, timezone: str | None = None) -> date:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return datetime.now(ZoneInfo(timezone or self._options.timezone)).date()
        return self.today()

    async def view(self, reader: Reader, document_ids: Collection[str] | None = None) -> LibraryView:
        """What the reader may see, once the places of these documents (or of all) have been found public still.

        A platform may not announce that a channel turned private, so nothing is shown on the catalog's word alone.
        """
        await self._confirm(reader, document_ids)
        return await self._library.view(reader.audience, reader.today)

    async def documents(self, reader: Reader, document_ids: Collection[str] | None = None) -> list[DocumentInfo]:
        await self._confirm(reader, document_ids)
        return await self._described(reader, document_ids)

    async def document(self, reader: Reader, document_id: str) -> DocumentInfo | None:
        await self._confirm(reader, [document_id])
        return await self._library.document(reader.audience, document_id, reader.today)

    async def readable(self, reader: Reader, places: Collection[str]) -> set[str]:
        """Those whose things the reader may see. They need not hold any document."""
        certain = set(places) & (reader.audience.places - reader.joined)
        others = {each for each in set(places) - certain if reader.audience.public and self.is_in_reach(reader, each)}
        with _establishing():
            kinds = await self._visibilities(others - {LOCAL}, reader.since)
            closed = {each for each, kind in kinds.items() if kind == "private" and reader.is_alone}
            joined = await _joined(reader, closed | (set(places) & reader.joined))
        return certain | joined | (others & {LOCAL}) | {each for each, kind in kinds.items() if kind == "public"}

    async def public_among(self, places: Collection[str]) -> set[str]:
        """Where only a channel's events can say that it is public, the caller's word for it stands."""
        unasked = {LOCAL, *(name for name, surface in self._surfaces.items() if not surface.traits.describes_places)}
        certain = {place for place in places if platform_of(place) in unasked}
        with _establishing():
            kinds = await self._visibilities(set(places) - certain, now())
        return certain | {place for place, kind in kinds.items() if kind == "public"}

    def is_in_reach(self, reader: Reader, place: str) -> bool:
        return self._options.share_between_platforms or platform_of(place) in (LOCAL, reader.address.platform)

    async def refresh(self, place: str, since: datetime, *, even_if_empty: bool = False) -> None:
        """Bring the catalog's word on a place up to date."""
        visibility = await self._ask_visibility(place, since)
        known = (await self._library.places()).get(place)
        if visibility and visibility != known and (known or even_if_empty):
            await self._library.set_visibility(place, visibility)

    async def _authorised(self, reader: Reader) -> Reader:
        known = await self._library.places()
        if known.get(reader.place_key, reader.place.kind) != reader.place.kind:
            await self._library.set_visibility(reader.place_key, reader.place.kind)
        platform = reader.address.platform
        # A hidden reply can outlast its reader's membership, since its buttons stay on their screen.
        is_open = reader.place.kind == "direct" or (reader.place.kind == "public" and reader.person.member)
        places = {reader.place_key} if is_open or not reader.hidden else set()
        doubtful = ({reader.place_key} - places) & known.keys()
        if reader.person.member and reader.is_alone:
            doubtful |= {key for key, kind in known.items() if kind == "private" and platform_of(key) == platform}
        with _establishing():
            joined = frozenset(await _joined(reader, doubtful, roughly=True))
        audience = Audience(
            public=reader.person.member and not reader.is_among_outsiders,
            places=joined | places,
            platform=None if self._options.share_between_platforms else platform,
        )
        return replace(reader, audience=audience, joined=joined)

    async def _described(self, reader: Reader, document_ids: Collection[str] | None) -> list[DocumentInfo]:
        if document_ids is None:
            return await self._library.documents(reader.audience, reader.today)
        asked = [await self._library.document(reader.audience, each, reader.today) for each in document_ids]
        return [document for document in asked if document]

    async def _confirm(self, reader: Reader, document_ids: Collection[str] | None) -> None:
        found = await self._described(reader, document_ids)
        public = {document.place for document in found if document.visibility == "public"} - {LOCAL, reader.place_key}
        joined = {document.place for document in found} & reader.joined
        with _establishing():
            for place, kind in (await self._visibilities(public, reader.since)).items():
                if kind and kind != "public":
                    await self._library.set_visibility(place, kind)
            if await _joined(reader, joined) != joined:
                raise Later(AGAIN_SECONDS)

    async def _visibilities(self, places: Collection[str], since: datetime) -> dict[str, Visibility | None]:
        """One list of a platform's public places stands in for many look-ups."""
        kinds: dict[str, Visibility | None] = {}
        for platform, surface in self._surfaces.items():
            if ids := _ids_on(platform, places):
                listed = await surface.still_public(ids, since, may_ask=len(ids) > 1 or self._places.is_busy)
                kinds |= {place_key(platform, each): "public" for each in listed}
        rest = [place for place in places if place not in kinds]
        asked = await asyncio.gather(*(self._ask_visibility(place, since) for place in rest))
        return kinds | dict(zip(rest, asked, strict=True))

    async def _ask_visibility(self, place: str, since: datetime) -> Visibility | None:
        """None where this process does not serve the place's platform."""
        platform, _, place_id = place.partition(":")
        surface = self._surfaces.get(platform)
        if surface is None:
            return None
        try:
            return (await self._place(Address(platform=surface.platform, place=place_id), since)).kind
        except Refusal:
            return "private"

    async def _place(self, address: Address, since: datetime) -> Place:
        """A shared answer that contradicts the catalog may be the older of the two, so it is asked for again."""
        place = await self._places.as_of(address, since)
        known = (await self._library.places()).get(place_key(address.platform, address.place), place.kind)
        return place if known == place.kind else await self._places.as_of(address, now())


async def _joined(reader: Reader, places: Collection[str], *, roughly: bool = False) -> set[str]:
    platform = reader.address.platform
    if not (ids := _ids_on(platform, places)):
        return set()
    try:
        found = await reader.surface.joined(reader.person.id, ids, reader.since, roughly=roughly)
    except Refusal:
        return set()
    return {place_key(platform, each) for each in found}


def _ids_on(platform: str, places: Collection[str]) -> list[str]:
    return sorted(place.partition(":")[2] for place in places if platform_of(place) == platform)


@contextmanager
def _establishing() -> Iterator[None]:
    try:
        yield
    except RateLimited:
        raise
    except Unavailable as error:
        raise Unavailable(f"{UNKNOWN_AUDIENCE} {error}") from error
    except PolicybotError as error:
        raise Refusal(f"{UNKNOWN_AUDIENCE} {error}") from error
