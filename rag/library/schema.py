"""The catalog's tables. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)


class Moment(TypeDecorator[datetime]):
    """An aware datetime. It is stored as naive UTC, since SQLite keeps no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def _of_version() -> Column[str]:
    reference = ForeignKey("versions.id", ondelete="CASCADE", onupdate="CASCADE")
    return Column("version_id", Text, reference, primary_key=True)


metadata = MetaData()

# One row. Each change to the library sets a new token first, which also makes such changes take turns.
# The id goes into the index's name, so that two libraries never share an index.
library = Table("library", metadata, Column("id", Text, primary_key=True), Column("token", Text, nullable=False))

places = Table(
    "places",
    metadata,
    Column("key", Text, primary_key=True),
    Column("visibility", Text, nullable=False),
    Column("known_at", Moment, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("place", Text, ForeignKey("places.key"), nullable=False),
    Column("identity", Text, nullable=False),
    Column("uploader", Text, nullable=False),
    Column("published", Boolean, nullable=False),
    Column("superseded_by", Text, index=True),
    Column("changed_at", Moment, nullable=False),
    # These three are for a document that follows a source.
    Column("source", Text, index=True),
    Column("link", Text),
    Column("warning", Text),
    UniqueConstraint("place", "identity", name="documents_identity"),
)

versions = Table(
    "versions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("state", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("uploader", Text, nullable=False),
    Column("uploaded_at", Moment, nullable=False),
    Column("received_at", Moment, nullable=False),
    Column("effective", Date),
    Column("digest", Text, nullable=False, index=True),
    Column("pages", Integer),
    Column("chunks", Integer, nullable=False),
    Column("parser", Integer, nullable=False),
)

# The platform's copies of a version: more than one where the same bytes were uploaded again.
files = Table(
    "files",
    metadata,
    _of_version(),
    Column("file_id", Text, primary_key=True, index=True),
    Column("link", Text),
)

contents = Table(
    "contents",
    metadata,
    _of_version(),
    Column("document", LargeBinary, nullable=False),
    Column("original", LargeBinary, nullable=False),
)

chunks = Table(
    "chunks",
    metadata,
    _of_version(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),
)

# Embedding is by far the dearest step, so its results are kept here: any index can then be filled at little cost.
embeddings = Table(
    "embeddings",
    metadata,
    _of_version(),
    Column("embedder", Text, primary_key=True),
    Column("digests", LargeBinary, nullable=False),
    Column("vectors", LargeBinary, nullable=False),
)

# Recent removals, as digests, so that an upload still under way does not bring back what was removed.
removals = Table(
    "removals", metadata, Column("key", Text, primary_key=True), Column("removed_at", Moment, nullable=False)
)

failures = Table(
    "failures",
    metadata,
    Column("place", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("uploader", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("failed_at", Moment, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("key", Text, primary_key=True),
    Column("lane", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("payload", JSON(none_as_null=True)),
    Column("done", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    # When it may next be claimed. For a running job that is the end of its lease.
    Column("due_at", Moment, nullable=False),
    Column("holder", Text),
    Column("attempts", Integer, nullable=False),
    Column("blocked_since", Moment),
    Index("jobs_queue", "done", "lane", "due_at"),
)
