"""`policybot teams`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bot.cli import common
from rag.errors import PolicybotError

app = typer.Typer(help="Set up Microsoft Teams.", no_args_is_help=True)


@app.command()
def package(
    out: Annotated[Path, typer.Option(help="The zip to write.")] = Path("policybot-teams.zip"),
    website: Annotated[str | None, typer.Option(help="Your page for the app's website, privacy and terms.")] = None,
) -> None:
    """Write the app package for Teams, offline, from POLICYBOT_TEAMS_CLIENT_ID."""
    from bot.settings import load_settings
    from bot.teams.package import PLACEHOLDER_SITE, build_package

    archive = build_package(load_settings().teams_client_id, website or PLACEHOLDER_SITE)
    try:
        out.write_bytes(archive)
    except OSError as error:
        raise PolicybotError(f"{out} cannot be written: {error.strerror}.") from error
    common.out.print(
        f"Wrote {out}. Upload it in the Teams admin centre, under Teams apps > Manage apps.", soft_wrap=True
    )
