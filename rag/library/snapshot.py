"""The catalog's documents at one moment, and the rules for which version is live and who sees it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Row, exists, func, select, true
from sqlalchemy.ext.asyncio import AsyncConnection

from rag.library.records import LOCAL, Audience, DocumentInfo, State, Status, VersionInfo, Visibility
from rag.library.schema import documents, embeddings, files, places, versions
from rag.library.view import Version

KEYWORDS_ONLY = "-keywords"


@dataclass(frozen=True)
class Stored:
    """A version, with all that the catalog knows of it short of its content."""

    version: Version
    state: State
    uploader: str
    digest: str
    """SHA-256 of the file. Unlike the version's id, it stays the same when a newer parser reads the file again."""
    chunks: int
    parser: int
    embedded: bool
    """It has vectors from the embedder now in use."""
    file_ids: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.version.id

    @property
    def entry(self) -> str:
        """Its key in the index. One that awaits a new embedder's vectors can still be found by keyword."""
        return self.id if self.embedded else self.id + KEYWORDS_ONLY

    @property
    def starts(self) -> date:
        return self.version.effective or date.min


@dataclass(frozen=True)
class Lineage:
    """A document and its versions, oldest first."""

    id: str
    place: str
    visibility: Visibility
    identity: str
    uploader: str
    published: bool
    superseded_by: str | None
    changed_at: datetime
    versions: tuple[Stored, ...]
    source: str | None

    @cached_property
    def accepted(self) -> list[Stored]:
        return [stored for stored in self.versions if stored.state == "accepted"]

    def in_effect(self, day: date) -> Stored | None:
        """The latest upload that has taken effect."""
        return next((stored for stored in reversed(self.accepted) if stored.starts <= day), None)

    def first_due(self) -> Stored | None:
        """The version that takes effect before any other."""
        return self.in_effect(min((stored.starts for stored in self.accepted), default=date.min))

    def displaced_by(self, stored: Stored, day: date) -> Stored | None:
        """The earlier version that was in use when this one, uploaded on `day`, took effect."""
        before = replace(self, versions=self.versions[: self.versions.index(stored)])
        return before.in_effect(max(stored.starts, day)) or before.first_due()

    def is_visible(self, audience: Audience) -> bool:
        return audience.sees_all(self.place, self.visibility) or (self.published and audience.sees_public(self.place))


@dataclass(frozen=True)
class Snapshot:
    token: str
    lineages: Mapping[str, Lineage]
    _live: dict[date, dict[str, Stored]] = field(default_factory=dict)

    @cached_property
    def stored(self) -> dict[str, Stored]:
        return {stored.id: stored for lineage in self.lineages.values() for stored in lineage.versions}

    def find(self, place: str, identity: str) -> Lineage | None:
        return next((each for each in self.lineages.values() if (each.place, each.identity) == (place, identity)), None)

    def live(self, day: date) -> Mapping[str, Stored]:
        """By document. One that takes effect later is live early only if it has nothing to displace."""
        if day not in self._live:
            standing = [each for each in self.lineages.values() if not self._is_superseded(each, day)]
            waiting = {heir.id for each in standing if each.accepted for heir in self.successors(each)}
            chosen = {
                each.id: each.in_effect(day) or (None if each.id in waiting else each.first_due()) for each in standing
            }
            self._live[day] = {document_id: stored for document_id, stored in chosen.items() if stored}
        return self._live[day]

    def coming(self, lineage: Lineage, day: date) -> Stored | None:
        """The version that will next replace the document's live one."""
        if len(lineage.accepted) < 2 and not lineage.superseded_by:
            return None
        line = [lineage, *self.successors(lineage)]
        for start in sorted({stored.starts for each in line for stored in each.accepted if stored.starts > day}):
            then = next((self.live(start)[each.id] for each in line if each.id in self.live(start)), None)
            if then is not self.live(day).get(lineage.id):
                return then
        return None

    def previous(self, stored: Stored, audience: Audience) -> Stored | None:
        """What a version replaced: an earlier one of its document, or else the last of one that it superseded."""
        lineage, day = self.lineages[stored.version.document_id], stored.version.uploaded_at.date()
        earlier = lineage.displaced_by(stored, day) if len(lineage.versions) > 1 else None
        if earlier is None and (former := self._superseded.get(lineage.id)):
            lineage, earlier = former, former.in_effect(max(stored.starts, day)) or former.first_due()
        # Publishing a private file does not publish its drafts.
        return earlier if audience.sees_all(lineage.place, lineage.visibility) else None

    def successors(self, lineage: Lineage) -> Iterator[Lineage]:
        while heir := self.lineages.get(lineage.superseded_by or ""):
            yield heir
            lineage = heir

    def status(self, stored: Stored, day: date) -> Status:
        if stored.state != "accepted":
            return stored.state
        document_id = stored.version.document_id
        if self.live(day).get(document_id) is stored:
            return "live"
        is_due = stored.starts > day and self.live(stored.starts).get(document_id) is stored
        return "scheduled" if is_due else "replaced"

    def describe(self, lineage: Lineage, audience: Audience, day: date) -> DocumentInfo | None:
        """None where the audience may see no version of it."""
        if not lineage.is_visible(audience):
            return None
        history = [
            VersionInfo(each.version, number, self.status(each, day), each.uploader, each.file_ids)
            for number, each in enumerate(lineage.versions, 1)
        ]
        if not audience.sees_all(lineage.place, lineage.visibility):
            # Publishing a private file does not publish its drafts.
            history = [entry for entry in history if entry.status in ("live", "scheduled")]
        if not history:
            return None
        return DocumentInfo(
            id=lineage.id,
            name=(self.live(day).get(lineage.id) or lineage.versions[-1]).version.name,
            place=lineage.place,
            visibility=lineage.visibility,
            published=lineage.published,
            uploader=lineage.uploader,
            path=lineage.identity if lineage.place == LOCAL and not lineage.source else None,
            superseded_by=lineage.superseded_by,
            history=tuple(reversed(history)),
            source=lineage.source,
        )

    @cached_property
    def _superseded(self) -> dict[str, Lineage]:
        """By its heir's id. Of several with one heir, the last to be superseded."""
        former = sorted(
            (each for each in self.lineages.values() if each.superseded_by), key=lambda each: each.changed_at
        )
        return {each.superseded_by or "": each for each in former}

    def _is_superseded(self, lineage: Lineage, day: date) -> bool:
        return any(heir.in_effect(day) for heir in self.successors(lineage))


async def load_lineages(
    connection: AsyncConnection, embedder: str, which: ColumnElement[bool] | None = None
) -> dict[str, Lineage]:
    """One statement, so that it sees one moment."""
    embedded = exists().where(embeddings.c.version_id == versions.c.id, embeddings.c.embedder == embedder)
    of_document = documents.c["place", "identity", "published", "superseded_by", "changed_at", "source", "warning"]
    link = func.coalesce(documents.c.link, files.c.link).label("link")
    query = (
        select(versions, *of_document, documents.c.uploader.label("first_uploader"), places.c.visibility)
        .add_columns(files.c.file_id, link, embedded.label("embedded"))
        .select_from(versions.join(documents).join(places).outerjoin(files))
        .where(true() if which is None else which)
        .order_by(versions.c.document_id, versions.c.uploaded_at, versions.c.received_at, versions.c.id)
    )
    rows = (await connection.execute(query)).all()
    return {key: _lineage(list(group)) for key, group in groupby(rows, lambda row: row.document_id)}


def _lineage(rows: Sequence[Row[Any]]) -> Lineage:
    row = rows[0]
    return Lineage(
        id=row.document_id,
        place=row.place,
        visibility=row.visibility,
        identity=row.identity,
        uploader=row.first_uploader,
        published=row.published,
        superseded_by=row.superseded_by,
        changed_at=row.changed_at,
        versions=tuple(_stored(list(group)) for _, group in groupby(rows, lambda row: row.id)),
        source=row.source,
    )


def _stored(rows: Sequence[Row[Any]]) -> Stored:
    row = rows[0]
    return Stored(
        version=Version(
            row.id, row.document_id, row.name, row.title, row.uploaded_at, row.effective, row.link, row.warning or ""
        ),
        state=row.state,
        uploader=row.uploader,
        digest=row.digest,
        chunks=row.chunks,
        parser=row.parser,
        embedded=bool(row.embedded),
        file_ids=tuple(sorted(each.file_id for each in rows if each.file_id)),
    )
