"""What passes between a chat surface and the conversation layer. Every string is plain text.

Events wait in the catalog as JSON, so new fields need defaults.
"""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from rag.documents import Record

Platform = Literal["slack", "teams"]

# A surface may draw the buttons with these two actions as its own thumbs.
HELPFUL = "helpful"
UNHELPFUL = "unhelpful"
REVISION = "#"


class Person(Record):
    id: str
    name: str
    member: bool
    """False for guests, people of other organisations and closed accounts."""
    admin: bool = False
    bot: bool = False
    timezone: str | None = None


class Place(Record):
    id: str
    kind: Literal["public", "private", "direct"]
    """`direct` is one person's chat with the bot; a group chat is `private`."""
    name: str = ""
    shared: bool = False
    """People of another organisation can read it."""


class Address(Record):
    """Where something was said, and so where its reply goes."""

    platform: Platform
    place: str
    thread: str | None = None
    """The id of the thread's first message. In a channel, a message outside any thread starts its own."""
    route: dict[str, str] = {}
    """Whatever else the surface needs in order to reply; only it looks inside."""


class Attachment(Record):
    id: str
    """For one state of a page that is edited in place: the file's id, `REVISION` and a stamp."""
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
    mentioned: list[str] = []
    """The people that it names."""
    quoted: str = ""
    """The message that it was sent in reply to, where the platform includes that."""
    overheard: bool = False
    """It asks the bot nothing, but may finish a question that has just been sent, or tell of a trouble."""
    private: bool = False
    """Only the author may see the reply."""
    files_withheld: bool = False
    """It had a file that the platform does not give to bots."""


class FileShared(Record):
    """A file appeared in a place. The same file may also come in a `Message`, before or after."""

    kind: Literal["file_shared"] = "file_shared"
    address: Address
    author: str
    sent_at: datetime
    file: Attachment
    message_id: str | None = None
    is_edit: bool = False
    """It is a later state of a page that is followed."""
    author_is_known: bool = True


class FileChanged(Record):
    """A file was edited in place, as a canvas can be."""

    kind: Literal["file_changed"] = "file_changed"
    platform: Platform
    file_id: str


class FileRemoved(Record):
    kind: Literal["file_removed"] = "file_removed"
    id: str
    """The same for every delivery of one event."""
    platform: Platform
    file_id: str
    place: str | None = None
    """Where it was unshared; None when it was deleted everywhere."""


class PlaceChanged(Record):
    """A channel turned private or public, was shared, renamed or deleted, or the bot left it."""

    kind: Literal["place_changed"] = "place_changed"
    id: str
    address: Address
    closed: bool = False
    """The event itself says that it is public no more."""


class Press(Record):
    """A button was pressed."""

    kind: Literal["press"] = "press"
    id: str
    """The same for every delivery of one press."""
    address: Address
    """That of the message with the button; for the home page, the person's direct chat."""
    author: str
    action: str
    value: str
    message_id: str | None = None
    """The message with the button, as `Surface.update` takes it."""
    private: bool = False
    """The button was on a message that only the author sees."""
    home: bool = False
    """The button was on the home page."""
    entries: dict[str, str] = {}
    """What was typed into the fields beside the button, by their names."""


class HomeOpened(Record):
    kind: Literal["home_opened"] = "home_opened"
    id: str
    address: Address
    """The person's direct chat."""
    author: str


Event = Annotated[
    Message | FileShared | FileChanged | FileRemoved | PlaceChanged | Press | HomeOpened, Field(discriminator="kind")
]


class Button(Record):
    label: str
    action: str
    value: str
    """An opaque id, never text. Several buttons of one reply may share an action."""
    style: Literal["plain", "primary", "danger"] = "plain"


class Entry(Record):
    """A field to type into. Its text comes back with a press of any button beside it."""

    name: str
    label: str
    text: str = ""
    longest: int = 200
    multiline: bool = False
    optional: bool = False


class Reference(Record):
    document: str
    detail: str = ""
    """Page, section, row and column."""
    link: str | None = None


class Excerpt(Record):
    quote: str
    source: Reference


class Reply(Record):
    """Shown in the order of its fields."""

    text: str
    """A line that starts with a dash or a bullet is drawn as an item of a list."""
    bold: list[str] = []
    """Parts of `text`."""
    table: list[list[str]] | None = None
    """Header first."""
    quote: str = ""
    picture: bytes | None = None
    """A PNG. A surface that cannot show it to just the reply's readers leaves it out."""
    details: list[str] = []
    """Working, changes, or the items of a list."""
    excerpts: list[Excerpt] = []
    notes: list[str] = []
    """Doubts and warnings, which stand out."""
    small_print: list[str] = []
    sources: list[Reference] = []
    entries: list[Entry] = []
    buttons: list[Button] = []


class HomeItem(Record):
    text: str
    detail: str = ""
    link: str | None = None
    buttons: list[Button] = []


class HomeSection(Record):
    title: str
    text: str = ""
    items: list[HomeItem] = []
    entries: list[Entry] = []
    buttons: list[Button] = []


class Home(Record):
    """One person's page about the library. A form is a page too."""

    sections: list[HomeSection]
