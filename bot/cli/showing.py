"""An answer, and how it was reached, drawn for the terminal."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import indent

from rich import box
from rich.table import Table
from rich.text import Text

from bot.cli.common import err, out, printable
from rag.answers import Answer, Citation

PREVIEW_LENGTH = 100


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Cells fold and are never cut short: half a figure is a wrong figure."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name in header:
        table.add_column(plain(name), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return table


def show_answer(answer: Answer) -> None:
    out.print(plain(answer.text), soft_wrap=True)
    if answer.table:
        out.print(_fitting(answer.table))
    for passage in answer.related:
        out.print(plain(f"\n{_source_line(passage)}", "bold"), soft_wrap=True)
        out.print(plain(indent(passage.quote, "  ")), soft_wrap=True)
    for choice in answer.choices:
        out.print(plain(f"  - {choice.question}"), soft_wrap=True)
    for line in answer.working:
        out.print(plain(f"  {line}", "dim"), soft_wrap=True)
    for note in answer.notes:
        out.print(plain(f"Note: {note}", "yellow"), soft_wrap=True)
    for source in dict.fromkeys(map(_source_line, answer.citations)):
        out.print(plain(f"Source: {source}", "dim"), soft_wrap=True)
    if answer.status == "answered":
        out.print(plain(f"Confidence: {answer.confidence:.0%}", "dim"))


def _fitting(rows: list[list[str]]) -> Table:
    """A table that is too wide for the terminal, and wider than it is long, is turned on its side."""
    columns = list(zip(*rows, strict=False))
    width = sum(max(map(len, column)) + len(" | ") for column in columns)
    header, *body = columns if width > out.width and len(columns) > len(rows) else rows
    return grid(header, body)


def _source_line(citation: Citation) -> str:
    parts = [
        citation.document,
        citation.page and f"page {citation.page}",
        citation.section,
        citation.row and f"row {citation.row}",
        citation.column and f"column {citation.column}",
    ]
    return ", ".join(str(part) for part in parts if part)


def show_explanation(answer: Answer) -> None:
    for rank, passage in enumerate(answer.context, 1):
        scores = "  ".join(f"{stage} {score:.2f}" for stage, score in passage.scores.items())
        err.print(plain(f"{rank}. {passage.score:.2f}  {passage.document}: {passage.chunk.heading}", "bold"))
        err.print(plain(f"   {passage.chunk.type}: {' '.join(passage.text.split())[:PREVIEW_LENGTH]}"))
        err.print(plain(f"   {scores}", "dim"))
    times = [f"{stage} {seconds * 1000:.0f} ms" for stage, seconds in answer.timings.items()]
    err.print(", ".join([*times, f"{'from the cache' if answer.cached else 'in all'} {answer.seconds * 1000:.0f} ms"]))
