"""People's profiles, the owners' glossary, documents' owners and review dates, and the reason for a vote."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("votes", sa.Column("reason", sa.Text))
    op.create_table(
        "profiles",
        sa.Column("person", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("office", "country", "employment")),
    )
    op.create_table(
        "glossary",
        sa.Column("platform", sa.Text, primary_key=True),
        sa.Column("word", sa.Text, primary_key=True),
        sa.Column("meaning", sa.Text, nullable=False),
    )
    op.create_table(
        "stewardships",
        sa.Column("document_id", sa.Text, sa.ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("owner", sa.Text),
        sa.Column("owner_name", sa.Text),
        sa.Column("owner_address", sa.JSON),
        sa.Column("review_on", sa.Date),
        sa.Column("review_set_at", sa.DateTime),
        sa.Column("reminded_of", sa.Date),
    )
