"""`policybot eval`."""

from __future__ import annotations

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import err, out, run
from bot.cli.ingest import ingest_paths
from rag.errors import PolicybotError

if TYPE_CHECKING:
    from bot.evaluation import Case, Mark


def evaluate(
    folder: Annotated[Path, typer.Argument(help="Holds questions.jsonl, and optionally docs/.")],
    docs: Annotated[Path | None, typer.Option(help="Use these documents in place of FOLDER/docs.")] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Use no language model, even if one is set.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures and misses as JSON.")] = False,
) -> None:
    """Run your own questions, and show how many were right, helped or wrong, the latency and each miss."""
    cases = _read_cases(folder / "questions.jsonl")
    if docs is None and (folder / "docs").is_dir():
        docs = folder / "docs"
    marks = run(_run_cases(cases, docs, no_model=no_model))
    if as_json:
        _print_json(marks)
    else:
        _print_report(marks)


def _read_cases(path: Path) -> list[Case]:
    from pydantic import ValidationError

    from bot.cli.asking import line_fault, numbered_lines
    from bot.evaluation import Case

    cases = []
    for number, line in numbered_lines(path):
        try:
            cases.append(Case.model_validate_json(line))
        except ValidationError as error:
            raise PolicybotError(f"{path}: {line_fault(number, error)}") from None
    if not cases:
        raise PolicybotError(f"{path} holds no questions.")
    return cases


async def _run_cases(cases: list[Case], docs: Path | None, *, no_model: bool) -> list[Mark]:
    from rich.progress import track

    from bot.cli.asking import Asked, answer, get_ready
    from bot.evaluation import mark
    from bot.settings import load_settings
    from bot.wiring import open_services

    settings = load_settings().without_model() if no_model else load_settings()
    with tempfile.TemporaryDirectory() as scratch:
        if docs:
            # Trial documents must never reach the library that people are asking.
            apart = {"data_dir": Path(scratch), "database_url": None, "qdrant_url": None, "redis_url": None}
            settings = settings.model_copy(update=apart)
        async with open_services(settings) as services:
            if docs:
                await ingest_paths(services, [docs], err)
            await get_ready(services)
            marks = []
            for case in track(cases, "questions", console=err, transient=True, disable=not err.is_terminal):
                asked = Asked(question=case.question, today=case.today, earlier=case.earlier)
                marks.append(mark(case, await answer(services, asked, use_cache=False)))
            return marks


def _misses(marks: list[Mark]) -> list[tuple[Mark, str]]:
    missed = [mark for mark in marks if mark.fault or mark.retrieved is False]
    return [(mark, mark.fault or "its evidence was not retrieved") for mark in missed]


def _print_json(marks: list[Mark]) -> None:
    from bot.evaluation import summarise

    misses = [
        {"id": mark.case.id, "question": mark.case.question, "fault": fault, "answer": mark.answer.text}
        | {"helped": mark.helped, "wrong": mark.wrong}
        for mark, fault in _misses(marks)
    ]
    print(json.dumps(asdict(summarise(marks)) | {"misses": misses}))


def _print_report(marks: list[Mark]) -> None:
    from bot.cli.showing import grid, plain
    from bot.evaluation import summarise

    for mark, fault in _misses(marks):
        out.print(plain(f"Miss: {mark.case.question}", "bold"))
        outcome = (
            " (wrong)" if mark.wrong else " (but the reply shows the evidence)" if mark.fault and mark.helped else ""
        )
        out.print(plain(f"  Why: {fault}{outcome}\n  Got: {' '.join(mark.answer.text.split())}"))
    kinds = sorted({mark.case.kind for mark in marks})
    groups = [(kind, [mark for mark in marks if mark.case.kind == kind]) for kind in kinds if len(kinds) > 1]
    rows = [
        [name, *("-" if figure is None else str(figure) for figure in asdict(summarise(group)).values())]
        for name, group in (*groups, ("all", marks))
    ]
    out.print(grid(["Kind", "Asked", "Accuracy", "Precision", "Recall", "Helped", "Wrong", "p50 s", "p95 s"], rows))
