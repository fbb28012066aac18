"""`policybot ingest`."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from bot.cli.common import above_bar, err, out, printable, progress_bar, with_services
from bot.cli.stores import report_rebuild
from rag.errors import Refusal

if TYPE_CHECKING:
    from bot.wiring import Services
    from ingestion.pipeline import Progress, Receipt

OUTCOMES = {
    "added": "added",
    "replaced": "replaced the earlier version",
    "scheduled": "added, and takes effect later",
    "unchanged": "unchanged",
    "outdated": "not used, as a later upload is live",
    "cancelled": "not used, as it was removed meanwhile",
}


def ingest(
    # Typer's own check would stop every file for one that cannot be read.
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", readable=False, help="Files and folders.")],
) -> None:
    """Add files, zips of them, and folders recursively, to the library."""
    if not with_services(lambda services: ingest_paths(services, paths, out)):
        raise typer.Exit(1)


async def ingest_paths(services: Services, paths: Sequence[Path], receipts: Console) -> bool:
    """Whether every file was taken. Refusals go to stderr, and do not stop the other files."""
    files, all_taken = [], True
    for path in paths:
        found, faults = _files_under(path)
        for fault in faults:
            err.print(printable(fault))
            all_taken = False
        files += found
    await services.upkeep.refresh(report_rebuild)
    added = set()
    with progress_bar() as bar:
        whole, step = bar.add_task("files", total=len(files)), bar.add_task("", total=None)
        for file in files:
            name = printable(file.name)
            bar.reset(step, description=name)

            def report(stage: str, done: int, total: int, name: str = name) -> None:
                bar.update(step, description=f"{name}: {stage}", completed=done, total=total)

            async for label, own_name, outcome in _outcomes(services, file, report):
                if isinstance(outcome, Refusal):
                    err.print(printable(f"{label}: {outcome}"))
                    all_taken = False
                else:
                    above_bar(receipts).print(printable(_receipt_text(own_name, outcome)), soft_wrap=True)
                    if outcome.outcome == "added":
                        added.add(own_name)
            bar.advance(whole)
    await _warn_of_namesakes(services, added, files)
    return all_taken


async def _outcomes(
    services: Services, file: Path, report: Progress
) -> AsyncIterator[tuple[str, str, Receipt | Refusal]]:
    """For the file, or each document in a zip: where it is, its name, and what became of it."""
    try:
        async for name, outcome in services.pipeline.ingest_all(await services.pipeline.local_upload(file), report):
            yield str(file) if name == file.name else f"{file}: {name}", name, outcome
    except Refusal as refusal:
        yield str(file), file.name, refusal


def _files_under(path: Path) -> tuple[list[Path], list[str]]:
    """The files, and a line for each folder that gave none. What is no folder is left for the pipeline to judge."""
    from ingestion.sources.base import NOT_DOCUMENTS

    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a path that is out of reach)
        return [path], []
    files: list[Path] = []
    errors: list[OSError] = []
    for folder, inner, names in os.walk(path, onerror=errors.append):
        inner[:] = [name for name in inner if not name.startswith(NOT_DOCUMENTS)]
        files += [Path(folder, name) for name in names if not name.startswith(NOT_DOCUMENTS)]
    faults = [f"{error.filename}: It cannot be opened: {error.strerror}." for error in errors]
    return sorted(files), faults if files or faults else [f"{path}: the folder holds no files."]


async def _warn_of_namesakes(services: Services, added: set[str], files: Sequence[Path]) -> None:
    """A new copy from another folder replaces nothing, and the old one would go on being quoted unnoticed."""
    from bot.conversation.documents.names import SHORT_ID
    from rag.library.records import OPERATOR

    given = {os.path.realpath(file) for file in files}  # noqa: ASYNC240
    for other in await services.library.documents(OPERATOR):
        if other.name in added and other.live and other.path and not given & {other.path, str(Path(other.path).parent)}:
            remedy = f"If it is out of date: policybot docs remove {other.id[:SHORT_ID]}"
            err.print(printable(f"{other.name}: warning: the one from {other.path} is still in use too. {remedy}"))


def _receipt_text(name: str, receipt: Receipt) -> str:
    from rag.text.phrases import counted

    counts = [(receipt.pages, "page"), (receipt.tables, "table"), (receipt.chunks, "passage")]
    size = ", ".join(counted(count, noun) for count, noun in counts if count)
    head = f"{name}: {OUTCOMES.get(receipt.outcome, receipt.outcome)}"
    if receipt.outcome == "unchanged":
        return head
    warnings = [*([f"It is marked {receipt.status}."] if receipt.status else []), *receipt.warnings]
    details = [*(f"warning: {warning}" for warning in warnings), *receipt.changes]
    return "\n  ".join([f"{head} ({size})" if size else head, *details])
