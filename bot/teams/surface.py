"""Teams as the conversation layer sees it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from functools import partial
from http import HTTPStatus

from cachetools import TTLCache
from microsoft_teams.api import Account, TeamsChannelAccount, TypingActivityInput
from microsoft_teams.api.activities.message.message import MessageActivityInput
from microsoft_teams.api.clients import ConversationClient
from microsoft_teams.api.clients.conversation.params import CreateConversationParams
from microsoft_teams.api.models.attachment.attachment import Attachment as CardAttachment
from microsoft_teams.api.models.conversation.paged_members_result import PagedMembersResult

from bot.conversation.messages import Address, Attachment, Home, Person, Place, Platform, Reply
from bot.conversation.surface import Download, Revision, Traits
from bot.teams import files
from bot.teams.activities import CHANNEL, GROUP_CHAT, HOME_CARD, PERSONAL, THREAD
from bot.teams.cards import Element, cards_of, home_cards
from bot.teams.connector import Connector, TeamsRefusal
from bot.teams.identity import Identity
from rag.errors import PolicybotError

logger = logging.getLogger(__name__)
POST_LIMITS = ((7, 1.0), (8, 2.0), (60, 30.0), (1800, 3600.0))
CARD = "application/vnd.microsoft.card.adaptive"
MEMBERS_A_PAGE = 500
SUMMARY_LENGTH = 120
HOME_SUMMARY = "Your home page"
UNFIT = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


class TeamsSurface:
    platform: Platform = "teams"
    traits = Traits(
        hidden_replies=False,
        channel_files=False,
        post_limits=POST_LIMITS,
        has_home=False,
        reads_back=False,
        describes_places=False,
    )

    def __init__(self, identity: Identity, connector: Connector, test_url: str | None) -> None:
        self._identity = identity
        self._connector = connector
        self._test_url = test_url
        # The cards of a long reply that have arrived, for when a later one has to wait.
        self._posted: TTLCache[tuple[str, str], str] = TTLCache(1000, 3600)

    def address_of(self, place_id: str) -> Address | None:
        return Address(platform="teams", place=place_id) if place_id.startswith("19:") else None

    async def direct(self, person_id: str, address: Address) -> Address:
        if _kind(address) == PERSONAL:
            return address
        member = await self._member(person_id, address)
        tenant = self._identity.tenant
        chat = CreateConversationParams(
            members=[Account(id=member.id if member else person_id)],
            tenant_id=tenant,
            channel_data={"tenant": {"id": tenant}},
        )
        created = await self._connector.call(address, lambda client: client.create(chat))
        return Address(platform="teams", place=created.id, route=address.route | {"kind": PERSONAL, "name": ""})

    async def person(self, person_id: str, address: Address) -> Person:
        """Only the roster tells a guest from a member. Whoever it does not vouch for is no member."""
        member = await self._member(person_id, address)
        return Person(
            id=person_id,
            name=(member and member.name) or "Someone",
            member=bool(member and self._is_ours(member) and member.user_role == "user" and not _is_invited(member)),
            timezone=address.route.get(f"timezone of {person_id}") or None,
        )

    async def place(self, address: Address) -> Place:
        kind, channel_type = _kind(address), address.route.get("channel_type")
        if kind == PERSONAL:
            return Place(id=address.place, kind="direct")
        # A channel that no activity has described is taken for private.
        is_public = kind == CHANNEL and channel_type in ("", "standard")
        shared = channel_type == "shared" or (kind == GROUP_CHAT and await self._has_outsiders(address))
        name = address.route.get("name", "")
        return Place(id=address.place, kind="public" if is_public else "private", name=name, shared=shared)

    async def joined(
        self, person_id: str, place_ids: Collection[str], since: datetime, *, roughly: bool = False
    ) -> set[str]:
        return {each for each in place_ids if await self._member(person_id, Address(platform="teams", place=each))}

    async def still_public(self, place_ids: Collection[str], since: datetime, *, may_ask: bool) -> set[str]:
        return set()

    async def said_before(self, address: Address, message_id: str) -> list[str]:
        return []

    async def locate(self, file: Attachment, address: Address) -> Address | None:
        return address

    async def download(self, file: Attachment, max_bytes: int) -> Download:
        return await files.download(file, max_bytes, self._test_url)

    async def revision(self, file_id: str) -> Revision | None:
        return None

    async def begin(self, address: Address, message_id: str) -> None:
        if _kind(address) != CHANNEL:
            with suppress(PolicybotError):
                await self._post(address, TypingActivityInput())

    async def end(self, address: Address, message_id: str) -> None:
        """The typing sign goes by itself."""

    async def send(self, address: Address, reply: Reply, *, key: str, only_for: str | None = None) -> str:
        if only_for:
            address = await self.direct(only_for, address)
        if reply.picture:
            from bot.teams.pictures import fitted

            reply = reply.model_copy(update={"picture": await asyncio.to_thread(fitted, reply.picture)})
        while True:
            try:
                return await self._send_cards(address, cards_of(reply), reply.text, key)
            except TeamsRefusal as refusal:
                if refusal.status not in UNFIT or not (plainer := _plainer(reply)):
                    raise
                left_out = "picture" if reply.picture else "table"
                logger.warning("Teams refused a card, so it goes without its %s (HTTP %d)", left_out, refusal.status)
                reply = plainer

    async def find(self, address: Address, key: str) -> str | None:
        """A bot cannot read a conversation back."""
        return None

    async def update(self, address: Address, message_id: str, reply: Reply) -> None:
        await self._replace(address, message_id, _activity(cards_of(reply)[0], reply.text))

    async def show_home(self, person_id: str, address: Address, home: Home) -> None:
        """Teams gives a bot no page, so it is a card in the personal chat, which its own buttons redraw."""
        cards = home_cards(home)
        if shown := address.route.get(HOME_CARD):
            await self._replace(address, shown, _activity(cards.pop(0), HOME_SUMMARY))
        for card in cards:
            await self._post(address, _activity(card, HOME_SUMMARY))

    async def _send_cards(self, address: Address, cards: list[Element], summary: str, key: str) -> str:
        marks = [(key, f"{number}:{hash(str(card))}") for number, card in enumerate(cards)]
        for mark, card in zip(marks, cards, strict=True):
            if mark not in self._posted:
                self._posted[mark] = await self._post(address, _activity(card, summary))
            if _kind(address) == CHANNEL:
                address = address.model_copy(update={"thread": address.thread or self._posted[mark]})
        return [self._posted.pop(mark, "") for mark in marks][0]  # noqa: RUF015 (each mark must go)

    async def _replace(self, address: Address, message_id: str, activity: MessageActivityInput) -> None:
        await self._connector.call(address, lambda client: client.update_activity(_id(address), message_id, activity))

    async def _post(self, address: Address, activity: MessageActivityInput | TypingActivityInput) -> str:
        return (await self._connector.call(address, lambda client: client.create_activity(_id(address), activity))).id

    async def _member(self, person_id: str, address: Address) -> TeamsChannelAccount | None:
        # The roster is documented to take an object id too, but a sender's own account id is the surer key.
        account = address.route.get(f"account of {person_id}") or person_id
        try:
            member: TeamsChannelAccount = await self._connector.call(
                address, lambda client: client.get_member_by_id(address.place, account)
            )
        except TeamsRefusal as refusal:
            if refusal.status == HTTPStatus.NOT_FOUND:
                return None
            raise
        return member

    async def _has_outsiders(self, address: Address) -> bool:
        async def roster(token: str | None, client: ConversationClient) -> PagedMembersResult:
            page: PagedMembersResult = await client.get_paged_members(address.place, MEMBERS_A_PAGE, token)
            return page

        token = None
        while True:
            page = await self._connector.call(address, partial(roster, token))
            if not all(map(self._is_ours, page.members)):
                return True
            if not (token := page.continuation_token):
                return False

    def _is_ours(self, member: TeamsChannelAccount) -> bool:
        return (member.tenant_id or "").lower() == self._identity.tenant


def _is_invited(member: TeamsChannelAccount) -> bool:
    return "#EXT#" in (member.user_principal_name or "").upper()


def _kind(address: Address) -> str:
    """With no activity to tell, the form of the id does."""
    if kind := address.route.get("kind"):
        return kind
    if address.place.startswith("a:"):
        return PERSONAL
    return CHANNEL if address.place.endswith(("@thread.tacv2", "@thread.skype")) else GROUP_CHAT


def _id(address: Address) -> str:
    return f"{address.place}{THREAD}{address.thread}" if address.thread else address.place


def _activity(card: Element, text: str) -> MessageActivityInput:
    """The summary is what a notification shows."""
    summary = " ".join(text.split())[:SUMMARY_LENGTH].translate(str.maketrans("<>", "‹›"))
    return MessageActivityInput(summary=summary, attachments=[CardAttachment(content_type=CARD, content=card)])


def _plainer(reply: Reply) -> Reply | None:
    """What to try when Teams will not take a card: first no picture, then the table as lines."""
    if reply.picture:
        return reply.model_copy(update={"picture": None})
    if reply.table:
        return reply.model_copy(update={"table": None, "details": [*map(" | ".join, reply.table), *reply.details]})
    return None
