"""A reply as Adaptive Cards. All text goes in text runs, which Teams never reads as Markdown or mentions."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bot.conversation.messages import Button, Entry, Home, Reference, Reply
from bot.conversation.spans import paragraphs_and_lists, pieces, spans, with_bullets

Element = dict[str, Any]

# Teams refuses a message of about 100 KB, counted as UTF-16 and without its pictures.
CARD_BYTES = 72_000
LONGEST_RUN = 4000
LONGEST_CELL = 500
# A row of buttons does not wrap, and a phone shows about this many letters of it.
ROW_LETTERS, BUTTON_PADDING = 36, 5
LINES_A_QUOTE = 40
WIDEST_TABLE = 6
WIDEST_COLUMN, CELL_PADDING = 20, 4
ENTRY_PREFIX = "entry:"
STYLES = {"plain": "default", "primary": "positive", "danger": "destructive"}


def size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode("utf-16-le", errors="replace"))


def cards_of(reply: Reply) -> list[Element]:
    return _cards(_elements(reply))


def home_cards(home: Home) -> list[Element]:
    return _cards(_home_elements(home))


def _cards(elements: Iterable[Element]) -> list[Element]:
    """One card, or more where the reply is too large for one: nothing is left out."""
    bodies: list[list[Element]] = [[]]
    used = 0
    for element in elements:
        needed = 0 if element["type"] == "Image" else size(element)
        if used + needed > CARD_BYTES and bodies[-1]:
            bodies.append([])
            used = 0
        bodies[-1].append(element)
        used += needed
    return [{"type": "AdaptiveCard", "version": "1.5", "msteams": {"width": "Full"}, "body": body} for body in bodies]


def _elements(reply: Reply) -> Iterator[Element]:
    for part in paragraphs_and_lists(reply.text):
        if isinstance(part, str):
            yield from _lines([part], reply.bold)
        else:
            yield from (element for item in part for element in _bullet(item.text, reply.bold, nested=item.nested))
    if reply.table:
        yield from _tables(reply.table)
    yield from _quote(reply.quote)
    if reply.picture:
        url = "data:image/png;base64," + base64.b64encode(reply.picture).decode()
        yield {
            "type": "Image",
            "url": url,
            "altText": "The page, with the source marked",
            "msTeams": {"allowExpand": True},
        }
    yield from (element for line in reply.details for element in _bullet(line))
    for excerpt in reply.excerpts:
        yield from _quote(excerpt.quote)
        yield _source(excerpt.source) | {"spacing": "None"}
    yield from _lines(reply.notes, color="Warning")
    yield from _lines(reply.small_print, size="Small", isSubtle=True)
    for number, source in enumerate(reply.sources):
        yield _source(source) | {"spacing": "None" if number else "Default", "separator": not number}
    yield from map(_field, reply.entries)
    yield from _actions(reply.buttons)


def _home_elements(home: Home) -> Iterator[Element]:
    for number, section in enumerate(home.sections):
        yield _text(_run(section.title, weight="Bolder", size="Medium")) | {"separator": bool(number)}
        yield from _lines([section.text])
        for item in section.items:
            if not (item.detail or item.link or item.buttons):
                yield from _bullet(item.text)
                continue
            yield _text(_linked(_run(item.text[:LONGEST_RUN], weight="Bolder"), item.link))
            yield from (line | {"spacing": "None"} for line in _lines([item.detail], size="Small", isSubtle=True))
            yield from _actions(item.buttons, home=True)
        yield from map(_field, section.entries)
        yield from _actions(section.buttons, home=True)


def _quote(text: str) -> Iterator[Element]:
    quoted = list(_lines([with_bullets(text)]))
    for start in range(0, len(quoted), LINES_A_QUOTE):
        yield {"type": "Container", "style": "emphasis", "items": quoted[start : start + LINES_A_QUOTE]}


def _bullet(text: str, bold: Sequence[str] = (), *, nested: bool = False) -> Iterator[Element]:
    """A card's own lists need Markdown, so the bullet has a column to itself and the text hangs beside it."""
    mark = {"type": "TextBlock", "text": "◦" if nested else "•", "horizontalAlignment": "Right"}
    for line in _lines([" ".join(text.splitlines())], bold):
        columns = [
            {"type": "Column", "width": "28px" if nested else "12px", "items": [mark]},
            {"type": "Column", "width": "stretch", "spacing": "Small", "items": [line]},
        ]
        yield {"type": "ColumnSet", "spacing": "Small", "columns": columns}


def _field(entry: Entry) -> Element:
    box = {"type": "Input.Text", "id": ENTRY_PREFIX + entry.name, "label": entry.label}
    return box | {"value": entry.text, "maxLength": entry.longest, "isMultiline": entry.multiline}


def _runs(text: str, bold: Sequence[str] = (), **style: object) -> list[Element]:
    return [
        _linked(_run(span.text, **style, **({"weight": "Bolder"} if span.bold else {})), span.text * span.is_link)
        for span in spans(text, bold)
    ]


def _linked(run: Element, address: str | None) -> Element:
    if address and address.lower().startswith(("https://", "http://", "mailto:")):
        return run | {"selectAction": {"type": "Action.OpenUrl", "url": address}}
    return run


def _run(text: str, **style: object) -> Element:
    # Even in a run, {{DATE(...)}} is a function; a zero-width space keeps it as text.
    return {"type": "TextRun", "text": text.replace("{{", "{\u200b{"), **style}


def _text(*runs: Element) -> Element:
    return {"type": "RichTextBlock", "inlines": list(runs)}


def _lines(texts: Sequence[str], bold: Sequence[str] = (), **style: object) -> Iterator[Element]:
    """A run shows no line breaks, so each line is a block."""
    lines = [line for text in texts for line in text.splitlines() if line.strip()]
    parts = (piece for line in lines for piece in pieces(line, LONGEST_RUN))
    for number, piece in enumerate(parts):
        yield _text(*_runs(piece, bold, **style)) | {"spacing": "None" if number else "Default"}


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
        "cells": [{"type": "TableCell", "items": [_text(*_runs(c or " ", (), **style))]} for c in shown],
    }


def _width(cells: Sequence[str]) -> int:
    """A column's share of the card, so that no figure has to break over lines."""
    return min(max(map(len, cells)), WIDEST_COLUMN) + CELL_PADDING


def _table(widths: list[int], rows: list[Element]) -> Element:
    return {"type": "Table", "firstRowAsHeaders": True, "columns": [{"width": n} for n in widths], "rows": rows}


def _source(source: Reference) -> Element:
    name = _linked(_run(source.document, size="Small"), source.link)
    detail = [_run(f", {source.detail[:LONGEST_RUN]}", size="Small", isSubtle=True)] if source.detail else []
    return _text(_run("Source: ", size="Small", isSubtle=True), name, *detail)


def _actions(buttons: Sequence[Button], **data: object) -> Iterator[Element]:
    actions: list[Element] = [
        {"type": "Action.Submit", "title": each.label, "style": STYLES[each.style]}
        | {"data": {"action": each.action, "value": each.value, **data}}
        for each in buttons
    ]
    rows: list[list[Element]] = []
    for action in actions:
        if not rows or sum(len(each["title"]) + BUTTON_PADDING for each in (*rows[-1], action)) > ROW_LETTERS:
            rows.append([])
        rows[-1].append(action)
    for number, row in enumerate(rows):
        yield {"type": "ActionSet", "actions": row, "spacing": "Small" if number else "Default"}
