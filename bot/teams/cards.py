"""A reply as Adaptive Cards. All text goes in text runs, which Teams never reads as Markdown or mentions."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator, Sequence
from typing import Any

from bot.conversation.messages import Button, Reference, Reply

Element = dict[str, Any]

# Teams refuses a message of about 100 KB, counted as UTF-16 and without its pictures.
CARD_BYTES = 72_000
LONGEST_RUN = 4000
LONGEST_CELL = 500
BUTTONS_A_ROW = 5
LINES_A_QUOTE = 40
WIDEST_TABLE = 6
WIDEST_COLUMN, CELL_PADDING = 20, 4
STYLES = {"plain": "default", "primary": "positive", "danger": "destructive"}


def size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode("utf-16-le", errors="replace"))


def cards_of(reply: Reply) -> list[Element]:
    """One card, or more where the reply is too large for one: nothing is left out."""
    bodies: list[list[Element]] = [[]]
    used = 0
    for element in _elements(reply):
        needed = 0 if element["type"] == "Image" else size(element)
        if used + needed > CARD_BYTES and bodies[-1]:
            bodies.append([])
            used = 0
        bodies[-1].append(element)
        used += needed
    return [{"type": "AdaptiveCard", "version": "1.5", "msteams": {"width": "Full"}, "body": body} for body in bodies]


def _elements(reply: Reply) -> Iterator[Element]:
    yield from _lines([reply.text])
    if reply.table:
        yield from _tables(reply.table)
    quoted = list(_lines([reply.quote]))
    for start in range(0, len(quoted), LINES_A_QUOTE):
        yield {"type": "Container", "style": "emphasis", "items": quoted[start : start + LINES_A_QUOTE]}
    if reply.picture:
        url = "data:image/png;base64," + base64.b64encode(reply.picture).decode()
        yield {
            "type": "Image",
            "url": url,
            "altText": "The page, with the source marked",
            "msTeams": {"allowExpand": True},
        }
    yield from _lines(reply.details)
    yield from _lines(reply.notes, color="Warning")
    for number, source in enumerate(reply.sources):
        yield _source(source) | {"spacing": "None" if number else "Default", "separator": not number}
    for start in range(0, len(reply.buttons), BUTTONS_A_ROW):
        yield {"type": "ActionSet", "actions": list(map(_action, reply.buttons[start : start + BUTTONS_A_ROW]))}


def _run(text: str, **style: object) -> Element:
    # Even in a run, {{DATE(...)}} is a function; a zero-width space keeps it as text.
    return {"type": "TextRun", "text": text.replace("{{", "{\u200b{"), **style}


def _text(*runs: Element) -> Element:
    return {"type": "RichTextBlock", "inlines": list(runs)}


def _lines(texts: Sequence[str], **style: object) -> Iterator[Element]:
    """A run shows no line breaks, so each line is a block."""
    lines = [line for text in texts for line in text.splitlines() if line.strip()]
    pieces = (line[start : start + LONGEST_RUN] for line in lines for start in range(0, len(line), LONGEST_RUN))
    for number, piece in enumerate(pieces):
        yield _text(_run(piece, **style)) | {"spacing": "None" if number else "Default"}


def _tables(rows: list[list[str]]) -> Iterator[Element]:
    """Teams squeezes columns and cannot scroll sideways, so a wide table is turned or cut into bands of columns."""
    if len(rows[0]) > WIDEST_TABLE >= len(rows):
        rows = [list(column) for column in zip(*rows, strict=False)]
    for start in range(1, max(len(rows[0]), 2), WIDEST_TABLE - 1):
        band = [[*row[:1], *row[start : start + WIDEST_TABLE - 1]] for row in rows]
        header, widths = _row(band[0], weight="Bolder"), list(map(_width, zip(*band, strict=False)))
        group: list[Element] = []
        for row in map(_row, band[1:]):
            if group and size([header, *group, row]) > CARD_BYTES // 2:
                yield _table(widths, [header, *group])
                group = []
            group.append(row)
        yield _table(widths, [header, *group])


def _row(cells: list[str], **style: object) -> Element:
    shown = [cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…" for cell in cells]
    return {
        "type": "TableRow",
        "cells": [{"type": "TableCell", "items": [_text(_run(c or " ", **style))]} for c in shown],
    }


def _width(cells: Sequence[str]) -> int:
    """A column's share of the card, so that no figure has to break over lines."""
    return min(max(map(len, cells)), WIDEST_COLUMN) + CELL_PADDING


def _table(widths: list[int], rows: list[Element]) -> Element:
    return {"type": "Table", "firstRowAsHeaders": True, "columns": [{"width": n} for n in widths], "rows": rows}


def _source(source: Reference) -> Element:
    name = _run(source.document, size="Small")
    if source.link and source.link.startswith("https://"):
        name["selectAction"] = {"type": "Action.OpenUrl", "url": source.link}
    detail = [_run(f", {source.detail[:LONGEST_RUN]}", size="Small", isSubtle=True)] if source.detail else []
    return _text(_run("Source: ", size="Small", isSubtle=True), name, *detail)


def _action(button: Button) -> Element:
    data = {"action": button.action, "value": button.value}
    return {"type": "Action.Submit", "title": button.label, "style": STYLES[button.style], "data": data}
