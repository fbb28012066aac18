"""`policybot backup`, `restore` and `reindex`. All three work while the bot is running."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import err, out, printable, run
from rag.text.phrases import counted


def backup(file: Annotated[Path, typer.Argument(help="The file to write. It must not exist yet.")]) -> None:
    """Copy the whole library into one file."""
    out.print(printable(f"Backed up {_documents(run(_backup(file)))} to {file}."), soft_wrap=True)


def restore(
    file: Annotated[Path, typer.Argument(help="A file written by `backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Discard what the library holds now.")] = False,
) -> None:
    """Load a backup into this library, on SQLite or PostgreSQL."""
    out.print(f"Restored {_documents(run(_restore(file, replace)))}.")


def reindex(
    reread: Annotated[bool, typer.Option("--reread", help="Also read every file again, from its bytes.")] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Then delete other embedders' and formats' indexes.")] = False,
) -> None:
    """Rebuild the search index from the catalog. The bot keeps answering meanwhile."""
    out.print(f"Indexed {_documents(run(_reindex(reread, prune)))}.")


def report_rebuild(name: str, done: int, total: int) -> None:
    err.print(printable(f"Indexing {done + 1} of {total}: {name}"))


async def _backup(file: Path) -> int:
    from bot.catalog.backup import back_up
    from bot.settings import load_settings
    from bot.wiring import open_database

    async with open_database(load_settings()) as database:
        return await back_up(database, file)


async def _restore(file: Path, replace: bool) -> int:
    from bot.catalog import backup
    from bot.settings import load_settings
    from bot.wiring import catalog_url, open_services

    settings = load_settings()
    url = catalog_url(settings)
    is_file = url.get_backend_name() == "sqlite"
    if replace and is_file and (kept := await backup.set_aside_if_damaged(Path(url.database or ""), file)):
        err.print(printable(f"The catalog was damaged, and is kept as {kept}. Restart the bot if it is running."))
    async with open_services(settings) as services:
        count = await backup.restore(file, services.database, services.settings.data_dir, replace=replace)
        await services.cache.clear()
        return count


async def _reindex(reread: bool, prune: bool) -> int:
    from bot.settings import load_settings
    from bot.wiring import open_services

    async with open_services(load_settings()) as services:
        count = await services.upkeep.reindex(reread=reread, progress=report_rebuild)
        if prune:
            await services.library.indexer.index.discard_unused()
        return count


def _documents(count: int) -> str:
    return counted(count, "document")
