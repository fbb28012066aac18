"""What passes between a chat surface and the conversation layer. Every string is plain text."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from rag.documents import Record

Platform = Literal["slack", "teams"]


class Person(Record):
    id: str
    name: str
    member: bool
    """False for guests and people of other organisations."""
    admin: bool = False
    timezone: str | None = None


class Place(Record):
    id: str
    kind: Literal["public", "private", "direct"]
    name: str = ""
    shared: bool = False
    """People of another organisation can read it."""


class Address(Record):
    """Where something was said, and so where its reply goes."""

    platform: Platform
    place: str
    thread: str | None = None
    route: dict[str, str] = {}
    """Whatever else the surface needs in order to reply; only it looks inside."""


class Attachment(Record):
    id: str
    name: str = ""
    route: dict[str, str] = {}


class Message(Record):
    kind: Literal["message"] = "message"
    id: str
    """The same for every delivery of one message."""
    address: Address
    author: str
    sent_at: datetime
    text: str
    """Without the bot's own mention."""
    files: list[Attachment] = []
    addressed: bool
    """It mentions the bot, or is a direct message or a command."""
    mentions_others: bool = False
    private: bool = False
    """Only the author may see the reply."""


class Press(Record):
    """A button was pressed."""

    kind: Literal["press"] = "press"
    id: str
    address: Address
    author: str
    action: str
    value: str
    private: bool = False
    """The button was on a message that only the author sees."""


class Button(Record):
    label: str
    action: str
    value: str
    style: Literal["plain", "primary", "danger"] = "plain"


class Source(Record):
    document: str
    detail: str = ""
    """Page, section, row and column."""
    link: str | None = None


class Reply(Record):
    """Shown in the order of its fields."""

    text: str
    table: list[list[str]] | None = None
    quote: str = ""
    picture: bytes | None = None
    """A PNG."""
    details: list[str] = []
    """Working, changes, or the items of a list."""
    notes: list[str] = []
    sources: list[Source] = []
    buttons: list[Button] = []
