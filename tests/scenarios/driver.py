"""How a scenario acts as people on a chat platform, and what it sees there.

A driver sends each event through the platform's real SDK app and returns once it is acknowledged. It runs no job.
People and places are named by the ids that `add_person`, `add_place` and `direct` return.
"""

from dataclasses import dataclass, field, replace
from typing import Protocol


@dataclass
class Seen:
    """One of the bot's messages, or a home page, as it now stands."""

    id: str
    place: str
    thread: str | None
    only_for: str | None
    text: str
    """All that a reader sees, unescaped: table cells and sources too, but not the buttons."""
    table: list[list[str]] | None = None
    buttons: list[str] = field(default_factory=list)
    """Labels, in order; thumbs are "Helpful" and "Not helpful"."""
    links: list[str] = field(default_factory=list)
    picture: bytes | None = None
    bold: list[str] = field(default_factory=list)


def hurried(surface):
    """The platform's own pace of posting, a thousand times sooner."""
    limits = tuple((posts, seconds / 1000) for posts, seconds in surface.traits.post_limits)
    surface.traits = replace(surface.traits, post_limits=limits)
    return surface


@dataclass
class Said:
    id: str
    thread: str | None
    """Where its reply is expected, and what to pass as `thread` in order to follow it up."""
    files: dict[str, str]
    """Each file's id, by name."""


class Driver(Protocol):
    platform: str
    settings: dict
    """The fields of `Settings` that point the product at the loopback platform."""
    seen: list[Seen]
    """The bot's messages, oldest first; an update changes its entry in place."""

    async def start(self) -> None:
        """Start the loopback platform. People and places can be added, and `settings` read, from now on."""

    async def surface(self, settings): ...

    async def connect(self, accept) -> None:
        """Build the real SDK app, which hands its events to `accept`."""

    async def stop(self) -> None: ...

    def add_person(self, name, *, guest=False, outsider=False, admin=False, timezone=None) -> str: ...

    def add_place(self, name, kind, members, *, shared=False) -> str:
        """`kind` is "public" or "private". The bot is in it."""

    def direct(self, person) -> str: ...

    async def say(self, person, place, text, *, files=None, thread=None, mention=True, mentioning=None) -> Said:
        """`files` maps names to bytes. `mention` names the bot (ignored in a direct chat), `mentioning` a person.

        That mention takes the place of an "@" in the text, or else comes first.
        """

    async def deliver_again(self) -> None:
        """Repeat every delivery of the last `say` or `press`, as the platform does after a slow acknowledgement."""

    async def press(self, person, seen: Seen, label, *, number=0, typed=None) -> None:
        """`number` picks among buttons with the same label. `typed` maps the labels of fields to their new text."""

    async def leave(self, person, place) -> None: ...

    async def join(self, person, place) -> None: ...

    def fail(self, what, times=1) -> None:
        """Make the next calls fail with a server error, the SDK's own retries included.

        `what` is "person", "place", "members", "download", "send", or "send_reply_lost": the post is made, but its
        response is an error.
        """

    def throttle(self, what, times=1) -> None:
        """Answer the next calls with a 429."""

    async def open_home(self, person) -> None: ...

    def home(self, person) -> Seen:
        """The last page shown to this person; `press` takes it too."""


class SlackOnlyDriver(Driver, Protocol):
    """What scenarios marked `slack_only` also use."""

    async def command(self, person, place, text) -> None: ...

    async def share_bare(self, person, place, name, data) -> str:
        """An upload of which only `file_shared` is delivered. Returns the file's id."""

    async def share_again(self, person, place, file_id) -> None: ...

    async def delete_file(self, file_id, *, silently=False) -> None:
        """`silently` delivers no event."""

    async def unshare_file(self, file_id, place) -> None: ...

    async def make_private(self, place, *, silently=False) -> None: ...
