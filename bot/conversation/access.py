"""Who will read a reply, and so which documents it may use. The platform is asked afresh for each turn and button."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.conversation.messages import Address, Person, Place
from bot.conversation.options import ConversationOptions
from bot.conversation.places import Places
from bot.conversation.surface import Surface
from rag.errors import PolicybotError, Refusal, Unavailable
from rag.library.library import Library
from rag.library.records import LOCAL, Audience, DocumentInfo, Visibility, now, place_key, platform_of
from rag.library.view import LibraryView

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
    """When their event arrived. Nothing that the platform said before then counts."""
    audience: Audience

    @property
    def place_key(self) -> str:
        return place_key(self.address.platform, self.address.place)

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
        surface = self._surfaces[address.platform]
        with _establishing():
            person = await surface.person(person_id, address)
            place = await self._place(address, since)
        is_owner = person.member and (person.admin or person.id in self._options.owners)
        reader = Reader(
            surface, address, person, place, hidden, is_owner, self.today(person.timezone), since, Audience()
        )
        return await self._authorised(reader)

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

    async def documents(self, reader: Reader) -> list[DocumentInfo]:
        await self._confirm(reader, None)
        return await self._library.documents(reader.audience, reader.today)

    async def document(self, reader: Reader, document_id: str) -> DocumentInfo | None:
        await self._confirm(reader, [document_id])
        return await self._library.document(reader.audience, document_id, reader.today)

    async def may_read(self, reader: Reader, place: str) -> bool:
        """Whether the reader may see what belongs to a place, which need not hold any document."""
        if place in reader.audience.places:
            return True
        if not reader.audience.public or not self.is_in_reach(reader, place):
            return False
        platform, _, place_id = place.partition(":")
        with _establishing():
            visibility = await self._ask_visibility(place, reader.since)
            if visibility == "private" and reader.is_alone and platform == reader.address.platform:
                return await _is_member(reader, place_id)
        return visibility == "public"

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
            found = await asyncio.gather(*(_is_member(reader, key.partition(":")[2]) for key in doubtful))
        audience = Audience(
            public=reader.person.member and not reader.is_among_outsiders,
            places=frozenset(places | {key for key, is_member in zip(doubtful, found, strict=True) if is_member}),
            platform=None if self._options.share_between_platforms else platform,
        )
        return replace(reader, audience=audience)

    async def _confirm(self, reader: Reader, document_ids: Collection[str] | None) -> None:
        if document_ids is None:
            found = await self._library.documents(reader.audience, reader.today)
        else:
            asked = [await self._library.document(reader.audience, each, reader.today) for each in document_ids]
            found = [document for document in asked if document]
        places = {document.place for document in found if document.visibility == "public"}
        with _establishing():
            await asyncio.gather(*(self.refresh(place, reader.since) for place in places - {LOCAL, reader.place_key}))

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


async def _is_member(reader: Reader, place_id: str) -> bool:
    try:
        return await reader.surface.is_member(reader.person.id, place_id)
    except Refusal:
        return False


@contextmanager
def _establishing() -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        raise Unavailable(f"{UNKNOWN_AUDIENCE} {error}") from error
    except PolicybotError as error:
        raise Refusal(f"{UNKNOWN_AUDIENCE} {error}") from error
