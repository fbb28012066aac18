"""What the conversation layer asks of a chat platform."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from bot.conversation.messages import Address, Attachment, Person, Place, Platform, Reply


@dataclass(frozen=True)
class Download:
    name: str
    data: bytes
    uploader: str
    uploaded_at: datetime
    link: str | None = None


class Surface(Protocol):
    """Each call raises `Unavailable` where the platform cannot be asked."""

    @property
    def platform(self) -> Platform: ...

    async def person(self, person_id: str, address: Address) -> Person: ...

    async def place(self, address: Address) -> Place: ...

    async def is_member(self, person_id: str, place_id: str) -> bool: ...

    async def download(self, file: Attachment, max_bytes: int) -> Download:
        """Raises `Refusal` for a file that cannot be had."""

    async def begin(self, address: Address, message_id: str) -> None:
        """Show that work has begun. Never raises."""

    async def send(self, address: Address, reply: Reply, *, key: str, only_for: str | None = None) -> str:
        """Post a reply and return its id. `key` is the same on each try; `only_for` hides it from all but one person."""
