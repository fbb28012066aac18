"""The `policybot` command. Commands import what they need when they run, so that `--help` is quick."""

from __future__ import annotations

import io
import logging
import sys

import typer

from bot.cli import ask, docs, doctor, evaluate, faq, ingest, read, report, serve, sources, stores, teams
from bot.cli.common import err, printable
from rag.errors import PolicybotError

app = typer.Typer(
    help="Short, cited answers from policy documents, in Slack, Teams and the terminal.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Typer's tracebacks show local variables, and those hold tokens.
    pretty_exceptions_enable=False,
)
app.command()(ingest.ingest)
app.command()(ask.ask)
app.command()(read.read)
app.add_typer(docs.app, name="docs")
app.add_typer(faq.app, name="faq")
app.add_typer(sources.app, name="sources")
app.command()(sources.sync)
app.command()(report.report)
app.command()(serve.serve)
app.command()(serve.worker)
app.command()(stores.backup)
app.command()(stores.restore)
app.command()(stores.reindex)
app.add_typer(teams.app, name="teams")
app.command()(doctor.doctor)
app.command("eval")(evaluate.evaluate)


def main() -> None:
    # Libraries' warnings can quote a document, and are of no use at a prompt. `serve` sets up its own logs.
    logging.getLogger().addHandler(logging.NullHandler())
    # A pipe on Windows cannot take "→", nor any stream a file name in an unknown encoding.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except PolicybotError as error:
        err.print(printable(str(error)))
        sys.exit(1)
