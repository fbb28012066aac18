"""`policybot ingest`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from bot.cli.common import err, out, printable, run
from bot.cli.stores import report_rebuild
from rag.errors import Refusal

if TYPE_CHECKING:
    from bot.wiring import Services
    from ingestion.pipeline import Receipt

# Hidden files, and the lock files that Office leaves beside an open document.
NOT_DOCUMENTS = (".", "~$")
OUTCOMES = {
    "added": "added",
    "replaced": "replaced the earlier version",
    "scheduled": "added, and takes effect later",
    "unchanged": "unchanged",
    "outdated": "not used, as a later upload is live",
    "cancelled": "not used, as it was removed meanwhile",
}


def ingest(paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")]) -> None:
    """Add files, and folders recursively, to the library."""
    if not run(_ingest(paths)):
        raise typer.Exit(1)


async def _ingest(paths: Sequence[Path]) -> bool:
    from bot.settings import load_settings
    from bot.wiring import open_services

    async with open_services(load_settings()) as services:
        return await ingest_paths(services, paths, out)


async def ingest_paths(services: Services, paths: Sequence[Path], receipts: Console) -> bool:
    """Whether every file was taken. Refusals go to stderr, and do not stop the other files."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    files, all_taken = [], True
    for path in paths:
        if not (found := list(_files_under(path))):
            err.print(printable(f"{path}: the folder holds no files."))
            all_taken = False
        files += found
    await services.upkeep.refresh(report_rebuild)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False) as bar:
        whole, step = bar.add_task("files", total=len(files)), bar.add_task("", total=None)
        for file in files:
            name = printable(file.name)
            bar.reset(step, description=name)

            def report(stage: str, done: int, total: int, name: str = name) -> None:
                bar.update(step, description=f"{name}: {stage}", completed=done, total=total)

            try:
                receipt = await services.pipeline.ingest_path(file, report)
            except Refusal as refusal:
                err.print(printable(f"{file}: {refusal}"))
                all_taken = False
            else:
                # While the bar is drawn, only its own console can print above it.
                console = err if err.is_terminal and receipts.is_terminal else receipts
                console.print(printable(_receipt_text(name, receipt)), soft_wrap=True)
            bar.advance(whole)
    return all_taken


def _files_under(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob("*")):
        if file.is_file() and not any(part.startswith(NOT_DOCUMENTS) for part in file.relative_to(path).parts):
            yield file


def _receipt_text(name: str, receipt: Receipt) -> str:
    counts = [(receipt.pages, "page"), (receipt.tables, "table"), (receipt.chunks, "passage")]
    size = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for count, noun in counts if count)
    head = f"{name}: {OUTCOMES.get(receipt.outcome, receipt.outcome)}"
    if receipt.outcome == "unchanged":
        return head
    details = [*(f"warning: {warning}" for warning in receipt.warnings), *receipt.changes]
    return "\n  ".join([f"{head} ({size})" if size else head, *details])
