"""Sources that the library follows, and indexes that keep the cost of one upload apart from the library's size."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _columns(nullable: bool, **columns: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=nullable) for name, kind in columns.items()]


def _of_source(**how: Any) -> sa.Column[str]:
    return sa.Column("source_id", sa.Text, sa.ForeignKey("sources.id", ondelete="CASCADE"), **how)


def upgrade() -> None:
    for column in _columns(True, source=sa.Text, link=sa.Text, warning=sa.Text):
        op.add_column("documents", column)
    for table, name in (("documents", "source"), ("documents", "superseded_by"), ("versions", "digest")):
        op.create_index(f"ix_{table}_{name}", table, [name])
    op.create_table(
        "sources",
        sa.Column("id", sa.Text, primary_key=True),
        *_columns(False, kind=sa.Text, location=sa.Text, place=sa.Text, link=sa.Text, added_at=sa.DateTime),
        *_columns(False, leaving=sa.Boolean, cause=sa.Text, error=sa.Text),
        *_columns(True, tried_at=sa.DateTime, succeeded_at=sa.DateTime, failing_since=sa.DateTime),
        sa.UniqueConstraint("kind", "location", "place", name="sources_location"),
    )
    op.create_table(
        "source_items",
        _of_source(primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        *_columns(False, name=sa.Text, path=sa.Text, stamp=sa.Text, digest=sa.Text, memo=sa.JSON),
        *_columns(False, taken=sa.Boolean, held=sa.Boolean, fault=sa.Text, refused=sa.Boolean),
        *_columns(True, fault_at=sa.DateTime),
    )
    op.create_table(
        "source_news",
        sa.Column("id", sa.Text, primary_key=True),
        _of_source(nullable=False, index=True),
        *_columns(False, what=sa.Text, name=sa.Text, detail=sa.Text, created_at=sa.DateTime),
        *_columns(True, version_id=sa.Text, previous_id=sa.Text, summary=sa.Text),
    )
