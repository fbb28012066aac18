"""`policybot report`: what needs an owner's attention, as CSV. It names no asker."""

from __future__ import annotations

import csv
import io
import sys
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from bot.cli.common import printable, run
from rag.errors import PolicybotError

# A spreadsheet runs a cell that starts with one of these as a formula; some take the full-width forms too.
FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Row(NamedTuple):
    kind: str
    text: str
    times: int
    last_seen: datetime
    detail: str = ""


def report(
    out: Annotated[Path | None, typer.Option(help="Write to this file. Default: standard output.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36500, help="Questions of only so many last days.")] = None,
) -> None:
    """Export unanswered and down-voted questions, failed uploads, waiting approvals and totals as CSV."""
    text = as_csv(run(_gather(days)))
    if out is None:
        sys.stdout.write(text)
        return
    try:
        # Without the byte order mark, Excel does not take the file for UTF-8.
        out.write_text(text, encoding="utf-8-sig", newline="")
    except OSError as error:
        raise PolicybotError(f"Cannot write {out}: {error.strerror}.") from error


def as_csv(rows: list[Row]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(Row._fields)
    for row in rows:
        writer.writerow([row.kind, _inert(row.text), row.times, f"{row.last_seen:%Y-%m-%d}", _inert(row.detail)])
    return buffer.getvalue()


def _inert(text: str) -> str:
    text = printable(" ".join(text.split())).strip()
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


async def _gather(days: int | None) -> list[Row]:
    from bot.conversation.desk import Desk
    from bot.conversation.owners.gaps import find_gaps
    from bot.conversation.store.usage import misses, totals
    from bot.settings import load_settings
    from bot.wiring import open_services
    from rag.library.records import OPERATOR, now

    settings = load_settings()
    since = now() - timedelta(days=min(days or settings.retention_days, settings.retention_days))
    async with open_services(settings) as services:
        desk = Desk(services, [])
        gaps = await find_gaps(desk, await misses(services.database, since), await desk.verified.all())
        counts = await totals(services.database, since)
        failures = await services.library.failures(OPERATOR)
        documents = await services.library.documents(OPERATOR)
    return [
        *(Row(gap.kind, gap.example.question, len(gap.misses), gap.misses[0].asked_at, gap.detail) for gap in gaps),
        *(Row("failed upload", each.name, 1, each.failed_at, each.reason) for each in failures),
        *(
            Row("waiting for approval", entry.version.name, 1, entry.version.uploaded_at, document.place)
            for document in documents
            for entry in document.history
            if entry.status == "pending"
        ),
        Row("total", "questions asked", counts.asked, now(), f"since {since:%Y-%m-%d}"),
        Row(
            "total", "answered", counts.answered, now(), f"{counts.answered / counts.asked:.0%}" if counts.asked else ""
        ),
        Row("total", "voted helpful", counts.helpful, now()),
        Row("total", "voted not helpful", counts.unhelpful, now()),
    ]
