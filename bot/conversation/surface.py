"""What the conversation layer asks of a chat platform."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from bot.conversation.messages import Address, Attachment, Home, Person, Place, Platform, Reply
from rag.errors import Refusal, Unavailable

LONGEST_WAIT_SECONDS = 3600


@dataclass(frozen=True)
class Traits:
    hidden_replies: bool
    """A reply in a channel can be shown to one person alone."""
    channel_files: bool
    """Files posted in channels reach the bot. Where they do not, owners publish from their direct chat."""
    post_limits: tuple[tuple[int, float], ...]
    """So many posts in so many seconds, in one place."""
    private_command: str = ""
    """What to type in order to ask privately, such as "/policy"."""
    has_home: bool = True
    """The home page is a tab of its own. Elsewhere it is a card, sent to whoever asks for it."""
    reads_back: bool = True
    """Earlier messages can be fetched."""
    describes_places: bool = True
    """A channel can be looked up at any time. Where only its events say that it is public, it stays so."""


@dataclass(frozen=True)
class Download:
    name: str
    data: bytes
    link: str | None = None
    revision_id: str | None = None
    """For a page that is edited in place, what stands for the file's id."""


@dataclass(frozen=True)
class Revision:
    id: str
    edited_at: datetime
    editor: str | None


class RateLimited(Unavailable):
    """The platform did nothing, and asks for a wait. The job is put back, and checks all again when it returns."""

    def __init__(self, seconds: float) -> None:
        super().__init__("The chat platform has had too many requests just now (ratelimited).")
        self.seconds = seconds


def retry_after(header: str | None) -> float:
    """The seconds of a `Retry-After` header."""
    return min(int(header), LONGEST_WAIT_SECONDS) if header and header.isdecimal() and len(header) < 10 else 1


class FileRefusal(Refusal):
    """From `Surface.download`, for a file whose event may not have given its name."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(reason)
        self.name = name


class NotADocument(Exception):
    """From `Surface.download`, for what the platform shares by itself, such as a call's notes. It gets no reply."""


class Surface(Protocol):
    """A call raises `Unavailable` where trying again may help, and `Refusal` where it will not.

    None sleeps out a rate limit: it raises `RateLimited`.
    """

    @property
    def platform(self) -> Platform: ...

    @property
    def traits(self) -> Traits: ...

    def address_of(self, place_id: str) -> Address | None:
        """Where to start a new thread in a place; None for an id that is not of this platform."""

    async def direct(self, person_id: str, address: Address) -> Address:
        """The direct chat of a person who was met at `address`."""

    async def person(self, person_id: str, address: Address) -> Person: ...

    async def place(self, address: Address) -> Place:
        """Raises `Refusal` for a place that is gone or hidden from the bot. `address.route` may be empty."""

    async def joined(
        self, person_id: str, place_ids: Collection[str], since: datetime, *, roughly: bool = False
    ) -> set[str]:
        """Those of the places that the person is in, as of `since` or later.

        `roughly` allows an older answer where a fresh one would be dear. It only chooses what to search.
        """

    async def still_public(self, place_ids: Collection[str], since: datetime, *, may_ask: bool) -> set[str]:
        """Those that the platform has listed as public since then. `may_ask` allows one look-up for all of them."""

    async def said_before(self, address: Address, message_id: str) -> list[str]:
        """What people wrote just above a message, nearest first. Nothing without `Traits.reads_back`."""

    async def locate(self, file: Attachment, address: Address) -> Address | None:
        """The thread in which a file was shared in this place; None once it is deleted or unshared.

        A platform that cannot tell returns `address`.
        """

    async def download(self, file: Attachment, max_bytes: int) -> Download: ...

    async def revision(self, file_id: str) -> Revision | None:
        """The present state of a page that is edited in place. None for any other file, and for one that is gone."""

    async def begin(self, address: Address, message_id: str) -> None:
        """Show that work on a message has begun. Never raises."""

    async def end(self, address: Address, message_id: str) -> None:
        """Take back what `begin` showed. Raises `Unavailable` if it may still be showing."""

    async def send(self, address: Address, reply: Reply, *, key: str, only_for: str | None = None) -> str:
        """Post a reply and return its id, which for a post outside any thread is the `thread` of replies to it.

        `key` is the same on each try. `only_for` hides the reply from all but one person: without
        `Traits.hidden_replies` it goes to their direct chat. It must never fall back to a post that others see.
        """

    async def find(self, address: Address, key: str) -> str | None:
        """The id of the reply sent with this key, or None if there is none or the platform cannot tell.

        Asked only after a try whose outcome is unknown.
        """

    async def update(self, address: Address, message_id: str, reply: Reply) -> None:
        """Replace one of the bot's messages, with the address and id that a `Press` gave."""

    async def show_home(self, person_id: str, address: Address, home: Home) -> None:
        """`address` is the person's direct chat."""
