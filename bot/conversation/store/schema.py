"""The tables of chat. A change here needs a migration; a test compares the two."""

from __future__ import annotations

from sqlalchemy import JSON, Boolean, Column, Date, ForeignKey, Index, Table, Text

from rag.library.schema import Moment, metadata


def _version() -> Column[str]:
    reference = ForeignKey("versions.id", ondelete="CASCADE", onupdate="CASCADE")
    return Column("version_id", Text, reference, primary_key=True, index=True)


threads = Table(
    "threads",
    metadata,
    Column("place", Text, primary_key=True),
    Column("thread", Text, primary_key=True),
    Column("asker", Text, nullable=False),
    Column("attention", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

turns = Table(
    "turns",
    metadata,
    Column("id", Text, primary_key=True),
    Column("place", Text, nullable=False),
    Column("thread", Text, nullable=False),
    Column("visibility", Text, nullable=False),
    Column("address", JSON, nullable=False),
    Column("asker", Text, nullable=False),
    Column("hidden", Boolean, nullable=False),
    Column("question", Text, nullable=False),
    Column("today", Date, nullable=False),
    Column("status", Text, nullable=False),
    Column("answer", JSON, nullable=False),
    Column("nearest_document", Text),
    Column("correction", Boolean, nullable=False),
    # From when a change of its sources may be looked into; NULL for an answer that will never be corrected.
    Column("watched_from", Moment),
    Column("created_at", Moment, nullable=False, index=True),
    Index("turns_memory", "place", "thread", "asker", "created_at"),
)

turn_sources = Table(
    "turn_sources",
    metadata,
    Column("turn_id", Text, ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
    _version(),
    # The version's id inside the stored answer. `version_id` moves on when a newer parser reads the file again.
    Column("cited_as", Text, nullable=False),
)

votes = Table(
    "votes",
    metadata,
    Column("turn_id", Text, ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
    Column("voter", Text, primary_key=True),
    Column("helpful", Boolean, nullable=False),
    Column("reason", Text),
)

# A question sent to the owners. It outlives its turn, so that a reply reaches the asker whatever was removed since.
referrals = Table(
    "referrals",
    metadata,
    Column("turn_id", Text, primary_key=True),
    Column("owners_place", Text, nullable=False),
    Column("owners_thread", Text, nullable=False),
    Column("asker", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("address", JSON, nullable=False),
    Column("visibility", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("referrals_thread", "owners_place", "owners_thread"),
)

owner_replies = Table(
    "owner_replies",
    metadata,
    Column("id", Text, primary_key=True),
    Column("turn_id", Text, ForeignKey("referrals.turn_id", ondelete="CASCADE"), nullable=False, index=True),
    Column("text", Text, nullable=False),
)

verified_answers = Table(
    "verified_answers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("question", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("verifier", Text, nullable=False),
    Column("place", Text, nullable=False),
    Column("visibility", Text, nullable=False),
    Column("published", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
)

verified_sources = Table(
    "verified_sources",
    metadata,
    Column("verified_id", Text, ForeignKey("verified_answers.id", ondelete="CASCADE"), primary_key=True),
    _version(),
)

# A reply is entered before it is sent, and gets its `message_id` after.
replies = Table(
    "replies",
    metadata,
    Column("key", Text, primary_key=True),
    Column("message_id", Text),
    Column("created_at", Moment, nullable=False, index=True),
)

unshared_files = Table(
    "unshared_files", metadata, Column("key", Text, primary_key=True), Column("created_at", Moment, nullable=False)
)

switches = Table(
    "switches", metadata, Column("name", Text, primary_key=True), Column("enabled", Boolean, nullable=False)
)

profiles = Table(
    "profiles",
    metadata,
    Column("person", Text, primary_key=True),
    Column("office", Text, nullable=False),
    Column("country", Text, nullable=False),
    Column("employment", Text, nullable=False),
)

glossary = Table(
    "glossary",
    metadata,
    Column("platform", Text, primary_key=True),
    Column("word", Text, primary_key=True),
    Column("meaning", Text, nullable=False),
)

# Only what differs from the usual: that a document is its uploader's, and is due some months after its last version.
stewardships = Table(
    "stewardships",
    metadata,
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("owner", Text),
    Column("owner_name", Text),
    Column("owner_address", JSON),
    Column("review_on", Date),
    Column("review_set_at", Moment),
    Column("reminded_of", Date),
)
