"""`policybot sources` and `policybot sync`."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import err, out, printable, with_services
from rag.errors import PolicybotError
from rag.text.phrases import counted, first_few

if TYPE_CHECKING:
    from bot.wiring import Services
    from ingestion.sources.records import Source, Standing

Id = Annotated[str, typer.Argument(metavar="ID", help="A source's id or location, from `sources list`.")]
MOST_FILES_SHOWN = 20
NO_SOURCES = "There are no sources. Add one with `policybot sources add`."

app = typer.Typer(help="Follow the folders, drives, sites and wikis where policies live.", invoke_without_command=True)


class Kind(StrEnum):
    folder = "folder"
    rclone = "rclone"
    web = "web"
    confluence = "confluence"
    notion = "notion"


@app.callback()
def default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_sources()


@app.command()
def add(
    kind: Kind,
    location: Annotated[str, typer.Argument(help="A folder, REMOTE:FOLDER for rclone, or an address.")],
    channel: Annotated[
        str | None, typer.Option(help="Id of the one channel whose members may see it. Default: all members.")
    ] = None,
    link: Annotated[
        str | None, typer.Option(help="For folder and rclone: the web address of its top folder, for citations.")
    ] = None,
) -> None:
    """Add a source. KIND is folder, rclone, web, confluence or notion."""
    from ingestion.sources.kinds import connect, new_source

    async def act(services: Services) -> tuple[Source, bool]:
        source = new_source(kind.value, location, channel, link)
        await connect(source, services.settings).aclose()
        return await services.sources.add(source)

    source, is_new = with_services(act)
    _say(f"{'Added' if is_new else 'Already following'} source {source.id}: {_described(source)}.")
    _say("A running bot syncs it by itself. To do it now: policybot sync")


@app.command("list")
def list_sources() -> None:
    """Show each source, with its audience, last success and error."""

    async def act(services: Services) -> list[Standing]:
        return [await services.sources.standing(source) for source in await services.sources.all()]

    standings = with_services(act)
    for standing in standings:
        source = standing.source
        _say(f"{source.id}  {_described(source)}")
        lines = [str(standing), *([f"error: {source.error}"] if source.error else [])]
        for label, items in (
            ("not read", standing.faults),
            ("missing", standing.held),
            ("left out", standing.left_out),
        ):
            named = [": ".join(filter(None, (label, each.path or each.name, each.fault))) for each in items]
            lines += first_few(named, MOST_FILES_SHOWN)
        _say("\n".join(f"  {line}" for line in lines))
    if not standings:
        _say(NO_SOURCES)


@app.command()
def remove(source_id: Id) -> None:
    """Stop following a source, and delete its documents from the library. The source itself is not touched."""

    async def act(services: Services) -> str:
        source = await _find(services, source_id)
        await services.syncer.cancel(source)
        return f"Removed source {source.id} and its {counted(await services.sources.remove(source), 'document')}."

    _say(with_services(act))


@app.command()
def confirm(source_id: Id) -> None:
    """Remove the documents that a sync held back because most of the source vanished at once."""

    async def act(services: Services) -> int:
        standing = await services.sources.standing(await _find(services, source_id))
        if not standing.held:
            raise PolicybotError("No removal from that source is being held.")
        return await services.sources.confirm_removals(standing)

    _say(f"Removed {counted(with_services(act), 'document')}.")


@app.command()
def include(source_id: Id) -> None:
    """Let the next sync bring back the source's documents that were removed by hand."""

    async def act(services: Services) -> int:
        standing = await services.sources.standing(await _find(services, source_id))
        await services.sources.drop(standing.source, {each.key for each in standing.left_out})
        return len(standing.left_out)

    _say(f"The next sync fetches {counted(with_services(act), 'document')} again.")


def sync(
    source_ids: Annotated[list[str] | None, typer.Argument(metavar="ID...", help="Default: every source.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Fetch every file, even if it seems unchanged.")] = False,
) -> None:
    """Bring the library in step with its sources, once."""
    if not with_services(lambda services: _sync(services, source_ids or [], full)):
        raise typer.Exit(1)


async def _sync(services: Services, source_ids: Sequence[str], full: bool) -> bool:
    from bot.cli.sync_progress import watching
    from ingestion.sources.records import tally

    sources = [await _find(services, each) for each in source_ids] or await services.sources.all()
    if not sources:
        _say(NO_SOURCES)
    all_well = True
    for source in sources:
        _say(f"{source.id}  {_described(source)}")
        try:
            with watching() as watcher:
                outcome = await services.syncer.sync(source, watcher, full=full)
        except PolicybotError as failure:
            error = str(failure)
        else:
            error = outcome.source.error
            held = counted(len(await services.sources.documents(source)), "document")
            skipped = f"; {counted(outcome.withheld, 'restricted page')} skipped" if outcome.withheld else ""
            if outcome.news or not error:
                _say(f"  {tally(outcome.news) or 'Nothing changed'}; {held} in all{skipped}.")
            await _warn_of_namesakes(services, {each.version_id for each in outcome.news if each.what == "added"})
        if error:
            err.print(printable(f"Source {source.id} failed: {error}"))
            all_well = False
    return all_well


async def _warn_of_namesakes(services: Services, added: set[str | None]) -> None:
    """A copy that was uploaded before the source was added would go stale beside the one that is kept in step."""
    from bot.conversation.documents.names import SHORT_ID
    from rag.library.records import OPERATOR

    documents = [each for each in await services.library.documents(OPERATOR) if each.live] if added else []
    names = {each.name.casefold() for each in documents if each.history[0].version.id in added}
    for other in documents:
        if not other.source and other.visibility != "direct" and other.name.casefold() in names:
            remedy = f"If it is a copy: policybot docs remove {other.id[:SHORT_ID]}"
            err.print(printable(f"  {other.name}: warning: an uploaded one of that name is in use too. {remedy}"))


async def _find(services: Services, name: str) -> Source:
    found = [source for source in await services.sources.all() if name in (source.id, source.location)]
    if len(found) != 1:
        raise PolicybotError(f"There is no one source {name}. `policybot sources list` shows their ids.")
    return found[0]


def _described(source: Source) -> str:
    from rag.library.records import LOCAL

    audience = "all members" if source.place == LOCAL else f"whoever may read channel {source.place}"
    return f"{source.kind} {source.location}, for {audience}"


def _say(text: str) -> None:
    out.print(printable(text), soft_wrap=True)
