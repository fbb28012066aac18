"""`policybot docs`: the whole library, as its operator sees it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import out, printable, with_services
from rag.errors import PolicybotError

if TYPE_CHECKING:
    from bot.wiring import Services
    from rag.library.records import DocumentInfo

Name = Annotated[str, typer.Argument(help="A document's file name, path, title or id.")]

app = typer.Typer(help="List, inspect, roll back and remove documents.", invoke_without_command=True)


class Switch(StrEnum):
    on = "on"
    off = "off"


@app.callback()
def default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_documents()


@app.command("list")
def list_documents() -> None:
    """Show every document, with where it came from and who sees it."""
    from bot.conversation.documents.names import SHORT_ID, summary

    documents = with_services(_all)
    if not documents:
        out.print("The library is empty. Add files with `policybot ingest`.")
        return
    rows = [
        [each.id[:SHORT_ID], each.name, _origin(each), "public" if each.published else each.visibility, summary(each)]
        for each in documents
    ]
    _print_table(["Id", "Document", "Place", "Audience", "Status"], rows)


@app.command()
def history(name: Name) -> None:
    """Show a document's versions, and what each one changed."""
    with_services(lambda services: _show_history(services, name))


@app.command("roll-back")
def roll_back(
    name: Name, to: Annotated[int | None, typer.Option(help="A version's number. Default: the one before.")] = None
) -> None:
    """Put an earlier version back in use. Later ones stay in the history."""
    from bot.conversation.documents.names import roll_back_target

    async def act(services: Services) -> None:
        document = await _find(services, name)
        if (target := roll_back_target(document, to)) is None:
            missing = "earlier version" if to is None else f"approved version {to}"
            raise PolicybotError(f"{document.name} has no {missing} to go back to.")
        await services.library.roll_back(document.id, target.version.id)
        out.print(printable(f"{document.name} is back at version {target.number}."))

    with_services(act)


app.command("rollback", hidden=True)(roll_back)


@app.command()
def remove(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False) -> None:
    """Delete a document for good, with its versions, vectors and stored answers."""
    document = with_services(lambda services: _find(services, name))
    if not yes:
        typer.confirm(printable(f"Remove {document.name} and all its versions for good?"), abort=True)
    with_services(lambda services: services.library.remove(document.id))
    out.print(printable(f"Removed {document.name}."))
    if document.source:
        out.print(f"Syncs leave it out until you run: policybot sources include {document.source}", soft_wrap=True)


@app.command()
def approve(name: Name) -> None:
    """Approve a document's newest upload that is waiting for an owner."""

    async def act(services: Services) -> None:
        document = await _find(services, name)
        entry = next((entry for entry in document.history if entry.status == "pending"), None)
        if entry is None or not await services.library.approve(entry.version.id):
            raise PolicybotError(f"No version of {document.name} is waiting for approval.")
        out.print(printable(f"Approved version {entry.number} of {document.name}."))

    with_services(act)


@app.command()
def corrections(switch: Annotated[Switch | None, typer.Argument(help="Leave out to see which it is.")] = None) -> None:
    """Whether the bot says so in a thread when a new version changes an answer given there."""
    from bot.conversation.store.ledger import Ledger

    async def act(services: Services) -> bool:
        ledger = Ledger(services.database)
        if switch is not None:
            await ledger.switch_corrections(switch is Switch.on)
        return await ledger.corrections_on()

    out.print(f"Corrections are {'on' if with_services(act) else 'off'}.")


async def _show_history(services: Services, name: str) -> None:
    from itertools import pairwise

    from bot.conversation.documents.names import standing
    from ingestion.changes import describe_changes
    from rag.library.records import OPERATOR

    document = await _find(services, name)
    entries, unnamed = document.history, "sync" if document.source else "ingest"
    rows = [
        [str(each.number), f"{each.version.uploaded_at:%Y-%m-%d %H:%M} UTC", each.uploader or unnamed, standing(each)]
        for each in entries
    ]
    _print_table(["Version", "Uploaded", "By", "Status"], rows)
    for new, old in pairwise(entries):
        before, after = [(await services.library.content(OPERATOR, each.version.id)).document for each in (old, new)]
        out.print(f"\nFrom version {old.number} to {new.number}:")
        for change in describe_changes(before, after) or ["Nothing in its wording or figures."]:
            out.print(printable(f"  {change}"), soft_wrap=True)


async def _all(services: Services) -> list[DocumentInfo]:
    from rag.library.records import OPERATOR

    return await services.library.documents(OPERATOR)


async def _find(services: Services, name: str) -> DocumentInfo:
    from bot.conversation.documents.names import SHORT_ID, named

    documents = await _all(services)
    found = named(documents, name) or named(documents, _resolved(name))
    if not found:
        raise PolicybotError(f"There is no document called {name}. `policybot docs list` shows them all.")
    if len(found) > 1:
        choices = ", ".join(f"{each.id[:SHORT_ID]} ({each.path or _origin(each)})" for each in found)
        raise PolicybotError(f"Several documents are called {name}. Give one's id instead: {choices}.")
    return found[0]


def _origin(document: DocumentInfo) -> str:
    return f"{document.place}, source {document.source}" if document.source else document.place


def _resolved(name: str) -> str:
    return str(Path(name).resolve())


def _print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(title, overflow="fold") for title in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    # In a pipe a name must stay whole, on one line.
    out.print(table, width=None if out.is_terminal else 10_000, crop=False)
