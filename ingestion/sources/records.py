"""What the catalog knows of sources."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from rag.library.catalog import digest_of
from rag.library.records import LOCAL, now
from rag.text.phrases import counted

Happening = Literal["added", "changed", "removed", "refused", "held"]
LABELS = {"added": "added", "changed": "changed", "removed": "removed", "refused": "not read", "held": "missing"}


@dataclass(frozen=True)
class Source:
    id: str
    kind: str
    location: str
    place: str = LOCAL
    """Its audience: that of this channel, or all members."""
    link: str = ""
    """The web address of its top folder, where the source itself gives none."""
    added_at: datetime = field(default_factory=now)
    leaving: bool = False
    """Its documents are being removed, and then it will be."""
    cause: str = ""
    error: str = ""
    """Why the last sync failed, if it did. `cause` is one word for it."""
    tried_at: datetime | None = None
    succeeded_at: datetime | None = None
    failing_since: datetime | None = None

    def identity_of(self, key: str) -> str:
        return f"source:{self.id}:{key}"

    def key_of(self, identity: str) -> str:
        return identity.removeprefix(self.identity_of(""))

    @property
    def last_success(self) -> str:
        return f"last synced {self.succeeded_at:%Y-%m-%d %H:%M} UTC" if self.succeeded_at else "never synced"


@dataclass(frozen=True)
class Known:
    """A file or page as the last sync left it."""

    key: str
    name: str = ""
    path: str = ""
    stamp: str = ""
    """The source's mark of the state that was fetched. Empty where it must be fetched again."""
    digest: str = ""
    """Of the bytes last fetched."""
    memo: dict[str, Any] = field(default_factory=dict)
    """What a listing needs in order to pass it unread, such as its links."""
    taken: bool = False
    """It became a document. If that is gone, someone removed it, and it stays out."""
    held: bool = False
    """It vanished with most of the others, and its removal waits for an owner."""
    fault: str = ""
    refused: bool = False
    """The fault is in the file, not in getting it."""
    fault_at: datetime | None = None


@dataclass(frozen=True)
class News:
    what: Happening
    name: str
    detail: str = ""
    version_id: str | None = None
    previous_id: str | None = None


@dataclass(frozen=True)
class Summary:
    """All that one sync changed, until the owners have been told."""

    id: str
    source: Source
    news: list[News]


@dataclass(frozen=True)
class Standing:
    source: Source
    documents: int
    faults: list[Known]
    held: list[Known]
    left_out: list[Known]

    @property
    def held_token(self) -> str:
        """Names this very set of removals, so that an old button cannot confirm a later one."""
        return digest_of(*sorted(each.key for each in self.held))[:16]

    def __str__(self) -> str:
        facts = [counted(self.documents, "document"), self.source.last_success]
        if self.faults:
            facts.append(f"{counted(len(self.faults), 'file')} not read")
        if self.left_out:
            facts.append(f"{len(self.left_out):,} removed by hand")
        return ", ".join(facts)


def tally(news: list[News]) -> str:
    """Such as "2 added, 1 changed"."""
    counts = {label: sum(each.what == what for each in news) for what, label in LABELS.items()}
    return ", ".join(f"{count:,} {label}" for label, count in counts.items() if count)
