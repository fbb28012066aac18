"""`policybot ask`."""

from __future__ import annotations

import json
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import err, run
from bot.cli.ingest import ingest_paths
from rag.errors import PolicybotError

if TYPE_CHECKING:
    from bot.wiring import Services
    from rag.answers import Answer


def ask(
    question: Annotated[str | None, typer.Argument(help="The question, in quotes.")] = None,
    docs: Annotated[list[Path] | None, typer.Option(readable=False, help="Ingest this file or folder first.")] = None,
    today: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Answer as on this day.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer object.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show each stage's scores and times on stderr.")] = False,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor fill the answer cache.")] = False,
    batch: Annotated[
        Path | None, typer.Option(help="Answer a file of JSON lines: {id, question, today?, earlier?}.")
    ] = None,
) -> None:
    """Answer a question from the library, as a full member would get it."""
    if (question is None) == (batch is None):
        raise typer.BadParameter("give either a question or --batch FILE")
    day = today.date() if today else None

    async def session() -> None:
        from bot.cli.asking import Asked, answer, get_ready, numbered_lines
        from bot.settings import load_settings
        from bot.wiring import open_services

        lines = list(numbered_lines(batch)) if batch else []
        async with open_services(load_settings()) as services:
            if docs:
                await ingest_paths(services, docs, err)
            await get_ready(services)
            if question is not None:
                asked = Asked.model_construct(question=question, today=day)
                _print(await answer(services, asked, use_cache=not no_cache), None, as_json=as_json, explain=explain)
            for number, line in lines:
                question_id, reply = await _answer_line(services, number, line, day, use_cache=not no_cache)
                _print(reply, question_id, as_json=True, explain=explain)

    run(session())


async def _answer_line(
    services: Services, number: int, line: str, today: date | None, *, use_cache: bool
) -> tuple[object, Answer]:
    """Whatever goes wrong with one line, the rest of the batch goes on."""
    from pydantic import ValidationError

    from bot.cli.asking import Asked, answer, id_in, line_fault
    from rag.answers import Answer

    try:
        asked = Asked.model_validate_json(line)
    except ValidationError as error:
        return id_in(line), Answer(status="error", text=line_fault(number, error))
    asked.today = asked.today or today
    try:
        return asked.id, await answer(services, asked, use_cache=use_cache)
    except Exception as error:
        cause = str(error) if isinstance(error, PolicybotError) else f"An internal error ({type(error).__name__})."
        return asked.id, Answer(status="error", text=f"Line {number}: {cause}")


def _print(answer: Answer, question_id: object, *, as_json: bool, explain: bool) -> None:
    from bot.cli.answer_json import answer_object
    from bot.cli.showing import show_answer, show_explanation

    if explain:
        show_explanation(answer)
    if as_json:
        print(json.dumps(answer_object(answer, question_id)), flush=True)
    else:
        show_answer(answer)
