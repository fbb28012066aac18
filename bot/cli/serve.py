"""`policybot serve` and `policybot worker`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import run
from bot.memory import share_arenas

if TYPE_CHECKING:
    from bot.settings import Settings


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 3000,
) -> None:
    """Run the bot for Slack, Teams or both."""
    share_arenas()
    from bot import server

    run(server.serve(_settings_with_logs(), host, port))


def worker(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Serve probes and metrics on this port.")] = None,
) -> None:
    """Take jobs from the shared catalog, beside one or more `serve` processes."""
    share_arenas()
    from bot import server

    run(server.work(_settings_with_logs(), host, port))


def _settings_with_logs() -> Settings:
    from bot.logs import configure_logging
    from bot.settings import load_settings

    settings = load_settings()
    configure_logging(settings.log_level)
    return settings
