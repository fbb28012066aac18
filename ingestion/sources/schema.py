"""The catalog's tables for sources. A change here needs a migration; a test compares the two."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Table, Text, UniqueConstraint

from rag.library.schema import Moment, metadata

sources = Table(
    "sources",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("location", Text, nullable=False),
    Column("place", Text, nullable=False),
    Column("link", Text, nullable=False),
    Column("added_at", Moment, nullable=False),
    Column("leaving", Boolean, nullable=False),
    Column("cause", Text, nullable=False),
    Column("error", Text, nullable=False),
    Column("tried_at", Moment),
    Column("succeeded_at", Moment),
    Column("failing_since", Moment),
    UniqueConstraint("kind", "location", "place", name="sources_location"),
)

source_items = Table(
    "source_items",
    metadata,
    Column("source_id", Text, ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("stamp", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("memo", JSON, nullable=False),
    Column("taken", Boolean, nullable=False),
    Column("held", Boolean, nullable=False),
    Column("fault", Text, nullable=False),
    Column("refused", Boolean, nullable=False),
    Column("fault_at", Moment),
)

# Kept as they happen, so that a sync which is interrupted still has one whole summary.
source_news = Table(
    "source_news",
    metadata,
    Column("id", Text, primary_key=True),
    Column("source_id", Text, ForeignKey("sources.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("what", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("version_id", Text),
    Column("previous_id", Text),
    # Set when the sync ends.
    Column("summary", Text),
)
