"""Who may see what, and what the catalog says about documents and their versions."""

import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from rag.library.view import Version

Visibility = Literal["public", "private", "direct"]
State = Literal["pending", "accepted", "retired"]
"""As stored. Which of the accepted versions is live depends on the day."""
Status = Literal["pending", "live", "scheduled", "replaced", "retired"]
"""On a given day. A retired version was rolled back, or the file that replaced it was deleted."""

LOCAL = "local"
"""The place of files added by `ingest`, and of sources for all members."""


def now() -> datetime:
    return datetime.now(UTC)


def place_key(platform: str, place_id: str) -> str:
    return f"{platform}:{place_id}"


def platform_of(place: str) -> str:
    return place.partition(":")[0]


@dataclass(frozen=True)
class Audience:
    """What all readers of a reply may see. The default is nothing."""

    public: bool = False
    """The documents of public places and of `ingest`, and those that an owner published."""
    places: frozenset[str] = frozenset()
    """The documents of these places too, by `place_key`."""
    platform: str | None = None
    """Where set, `public` leaves out the documents of other platforms."""
    everything: bool = False

    def sees_public(self, place: str) -> bool:
        """May see what is public in this place."""
        return self.public and (self.platform is None or place == LOCAL or platform_of(place) == self.platform)

    def sees_all(self, place: str, visibility: Visibility | None) -> bool:
        """May see whatever is uploaded in this place."""
        return self.everything or place in self.places or (visibility == "public" and self.sees_public(place))


MEMBER = Audience(public=True)
OPERATOR = Audience(everything=True)
"""For the command line, whose user can read the catalog anyway."""


@dataclass(frozen=True)
class Upload:
    """A file and where it came from. The defaults are those of `ingest`."""

    name: str
    data: bytes = field(repr=False)
    place: str = LOCAL
    visibility: Visibility = "public"
    path: str | None = None
    """A local file's resolved path, or a file's key in its source, which identifies it in place of its name."""
    source: str | None = None
    """The id of the source that it was fetched from."""
    uploader: str = ""
    by_owner: bool = False
    """An owner may replace what others uploaded."""
    needs_approval: bool = False
    file_id: str | None = None
    link: str | None = None
    uploaded_at: datetime = field(default_factory=now)
    """By the platform's clock: of two uploads of one name, the later is live."""
    received_at: datetime = field(default_factory=now)
    """By our clock: a removal or change of visibility after this moment overrules the upload."""

    @property
    def identity(self) -> str:
        return self.path or unicodedata.normalize("NFC", self.name).casefold()


@dataclass(frozen=True)
class VersionInfo:
    version: Version
    number: int
    """From 1, in order of upload."""
    status: Status
    uploader: str
    file_ids: tuple[str, ...]


@dataclass(frozen=True)
class DocumentInfo:
    id: str
    name: str
    place: str
    visibility: Visibility
    """Its place's."""
    published: bool
    """An owner made it public although its place is not."""
    uploader: str
    """Of its first version."""
    path: str | None
    superseded_by: str | None
    history: tuple[VersionInfo, ...]
    """Newest first."""
    source: str | None = None
    """The id of the source that it follows."""

    @property
    def live(self) -> VersionInfo | None:
        return next((entry for entry in self.history if entry.status == "live"), None)


@dataclass(frozen=True)
class Withdrawal:
    """What the deletion of a file did to one document."""

    document_id: str
    name: str
    place: str
    version_id: str
    was_live: bool


@dataclass(frozen=True)
class Failure:
    name: str
    place: str
    uploader: str
    reason: str
    failed_at: datetime
