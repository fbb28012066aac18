"""Threads, answers given, feedback, referrals to owners and verified answers."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _required(**columns: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in columns.items()]


def _key(name: str, parent: str | None = None) -> sa.Column[str]:
    references = [sa.ForeignKey(parent, ondelete="CASCADE")] if parent else []
    return sa.Column(name, sa.Text, *references, primary_key=True)


def _version() -> sa.Column[str]:
    reference = sa.ForeignKey("versions.id", ondelete="CASCADE", onupdate="CASCADE")
    return sa.Column("version_id", sa.Text, reference, primary_key=True, index=True)


def upgrade() -> None:
    _turns()
    _owners()
    _bookkeeping()


def _turns() -> None:
    op.create_table(
        "threads", _key("place"), _key("thread"), *_required(asker=sa.Text, attention=sa.Text, created_at=sa.DateTime)
    )
    op.create_table(
        "turns",
        _key("id"),
        *_required(place=sa.Text, thread=sa.Text, visibility=sa.Text, address=sa.JSON, asker=sa.Text),
        *_required(hidden=sa.Boolean, question=sa.Text, today=sa.Date, status=sa.Text, answer=sa.JSON),
        sa.Column("nearest_document", sa.Text),
        sa.Column("correction", sa.Boolean, nullable=False),
        sa.Column("watched_from", sa.DateTime),
        sa.Column("created_at", sa.DateTime, nullable=False, index=True),
    )
    op.create_index("turns_memory", "turns", ["place", "thread", "asker", "created_at"])
    op.create_table("turn_sources", _key("turn_id", "turns.id"), _version(), *_required(cited_as=sa.Text))
    op.create_table("votes", _key("turn_id", "turns.id"), _key("voter"), *_required(helpful=sa.Boolean))


def _owners() -> None:
    op.create_table(
        "referrals",
        _key("turn_id"),
        *_required(owners_place=sa.Text, owners_thread=sa.Text, asker=sa.Text, question=sa.Text),
        *_required(address=sa.JSON, visibility=sa.Text, created_at=sa.DateTime),
    )
    op.create_index("referrals_thread", "referrals", ["owners_place", "owners_thread"])
    op.create_table(
        "owner_replies",
        _key("id"),
        sa.Column(
            "turn_id", sa.Text, sa.ForeignKey("referrals.turn_id", ondelete="CASCADE"), nullable=False, index=True
        ),
        *_required(text=sa.Text),
    )
    op.create_table(
        "verified_answers",
        _key("id"),
        *_required(question=sa.Text, text=sa.Text, verifier=sa.Text, place=sa.Text, visibility=sa.Text),
        *_required(published=sa.Boolean, created_at=sa.DateTime),
    )
    op.create_table("verified_sources", _key("verified_id", "verified_answers.id"), _version())


def _bookkeeping() -> None:
    op.create_table(
        "replies",
        _key("key"),
        sa.Column("message_id", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table("unshared_files", _key("key"), *_required(created_at=sa.DateTime))
    op.create_table("switches", _key("name"), *_required(enabled=sa.Boolean))
