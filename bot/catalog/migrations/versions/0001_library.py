"""Documents, their versions and contents, and jobs."""

from secrets import token_hex

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _of_version() -> sa.Column[str]:
    reference = sa.ForeignKey("versions.id", ondelete="CASCADE", onupdate="CASCADE")
    return sa.Column("version_id", sa.Text, reference, primary_key=True)


def upgrade() -> None:
    _documents()
    _contents()
    _work()


def _documents() -> None:
    table = op.create_table(
        "library", sa.Column("id", sa.Text, primary_key=True), sa.Column("token", sa.Text, nullable=False)
    )
    op.bulk_insert(table, [{"id": token_hex(4), "token": "empty"}])
    op.create_table(
        "places",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("visibility", sa.Text, nullable=False),
        sa.Column("known_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "documents",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("place", sa.Text, sa.ForeignKey("places.key"), nullable=False),
        sa.Column("identity", sa.Text, nullable=False),
        sa.Column("uploader", sa.Text, nullable=False),
        sa.Column("published", sa.Boolean, nullable=False),
        sa.Column("superseded_by", sa.Text),
        sa.Column("changed_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("place", "identity", name="documents_identity"),
    )
    op.create_table(
        "versions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column(
            "document_id", sa.Text, sa.ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("uploader", sa.Text, nullable=False),
        sa.Column("uploaded_at", sa.DateTime, nullable=False),
        sa.Column("received_at", sa.DateTime, nullable=False),
        sa.Column("effective", sa.Date),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("pages", sa.Integer),
        sa.Column("chunks", sa.Integer, nullable=False),
        sa.Column("parser", sa.Integer, nullable=False),
    )
    op.create_table(
        "files",
        _of_version(),
        sa.Column("file_id", sa.Text, primary_key=True, index=True),
        sa.Column("link", sa.Text),
    )


def _contents() -> None:
    op.create_table(
        "contents",
        _of_version(),
        sa.Column("document", sa.LargeBinary, nullable=False),
        sa.Column("original", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "chunks",
        _of_version(),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "embeddings",
        _of_version(),
        sa.Column("embedder", sa.Text, primary_key=True),
        sa.Column("digests", sa.LargeBinary, nullable=False),
        sa.Column("vectors", sa.LargeBinary, nullable=False),
    )


def _work() -> None:
    op.create_table(
        "removals", sa.Column("key", sa.Text, primary_key=True), sa.Column("removed_at", sa.DateTime, nullable=False)
    )
    op.create_table(
        "failures",
        sa.Column("place", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("uploader", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("failed_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "jobs",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("lane", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("payload", sa.JSON),
        sa.Column("done", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("due_at", sa.DateTime, nullable=False),
        sa.Column("holder", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("blocked_since", sa.DateTime),
    )
    op.create_index("jobs_queue", "jobs", ["done", "lane", "due_at"])
