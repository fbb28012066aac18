"""Brings a catalog up to this version's schema. Each file in `versions` starts with its four-digit revision."""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from rag.errors import PolicybotError
from rag.library.database import Database

FOLDER = Path(__file__).parent
ADVISORY_LOCK = 0x706F6C696379


async def migrate(database: Database) -> None:
    """Safe when several processes start at once: one migrates, and the others wait for it."""
    known = sorted(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))
    async with database.read() as connection:
        current = await connection.run_sync(stored_revision)
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise PolicybotError("This library was written by a newer policybot. Upgrade policybot to open it.")
    async with database.write() as connection:
        if not database.is_sqlite:
            await connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": ADVISORY_LOCK})
        await connection.run_sync(_upgrade)


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
