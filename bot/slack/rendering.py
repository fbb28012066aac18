"""A reply as one or more Slack messages, each within Slack's limits."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from bot.conversation.messages import Reference, Reply
from bot.conversation.spans import Item, paragraphs_and_lists, pieces, spans, with_bullets
from bot.slack.api import Json
from bot.slack.elements import actions, bullets, context, field, name_with_link, paragraph, plain, rich_text, run, runs
from bot.slack.text import clip, escape

# Slack fails near 13,200 characters and does not say what it counts, so the whole JSON is counted.
MESSAGE_BUDGET = 12_000
MAX_BLOCKS = 50
# Escaping can make text five times as long, and a piece must still fit in a message.
PIECE = 1800
TABLE_BUDGET = 9_500
MAX_TABLE_ROWS = 100
MAX_TABLE_COLUMNS = 20
MAX_SOURCE_DETAIL = 500
_FIGURE = re.compile(r"\W{0,3}\d[\d,. ]*%?")
Part = TypeVar("Part")


@dataclass(frozen=True)
class Piece:
    """A block, and the same in plain text."""

    block: Json
    text: str

    @property
    def size(self) -> int:
        return max(_size(self.block), len(escape(self.text)) + 1)


@dataclass(frozen=True)
class SlackMessage:
    blocks: list[Json]
    plain_text: str

    @property
    def text(self) -> str:
        """For notifications and screen readers, and in place of blocks that Slack rejects."""
        return escape(self.plain_text) or "…"

    @property
    def layouts(self) -> list[list[Json]]:
        """The blocks, then a stand-in for when Slack rejects them: bare sections, with the buttons."""
        sections: list[Json] = [{"type": "section", "text": plain(text)} for text in pieces(self.plain_text, PIECE)]
        return [self.blocks, sections + [block for block in self.blocks if block["type"] in ("input", "actions")]]


def render_reply(reply: Reply, picture_id: str | None = None) -> list[SlackMessage]:
    parts = [
        *_text(reply.text, reply.bold),
        *_table(reply.table or []),
        *map(_quote, pieces(reply.quote, PIECE)),
        *([_picture(picture_id)] if picture_id else []),
        *_bullets(map(Item, reply.details)),
        *(part for each in reply.excerpts for part in (*map(_quote, pieces(each.quote, PIECE)), _source(each.source))),
        *(Piece(rich_text(paragraph(text, "italic")), text) for note in reply.notes for text in pieces(note, PIECE)),
        *(Piece(context(plain(text)), text) for line in reply.small_print for text in pieces(line, PIECE)),
        *map(_source, reply.sources),
        *(Piece(field(entry), "") for entry in reply.entries),
        *(Piece(block, "") for block in actions(reply.buttons)),
    ]
    return _pack(parts)


def _pack(parts: Sequence[Piece]) -> list[SlackMessage]:
    messages: list[list[Piece]] = [[]]
    for piece in parts:
        together = [*messages[-1], piece]
        tables = sum(part.block["type"] == "table" for part in together)
        fits = sum(part.size for part in together) <= MESSAGE_BUDGET and len(together) <= MAX_BLOCKS and tables <= 1
        if messages[-1] and not fits:
            messages.append([])
        messages[-1].append(piece)
    return [
        SlackMessage([part.block for part in message], "\n".join(part.text for part in message if part.text))
        for message in messages
    ]


def _text(text: str, bold: Sequence[str]) -> Iterator[Piece]:
    for part in paragraphs_and_lists(text):
        if isinstance(part, str):
            yield from (Piece(rich_text(paragraph(piece, bold=bold)), piece) for piece in pieces(part, PIECE))
        else:
            yield from _bullets(part, bold)


def _quote(text: str) -> Piece:
    return Piece(rich_text({"type": "rich_text_quote", "elements": runs(with_bullets(text))}), f"“{text}”")


def _picture(file_id: str) -> Piece:
    return Piece({"type": "image", "slack_file": {"id": file_id}, "alt_text": "The page, with the source marked"}, "")


def _bullets(lines: Iterable[Item], bold: Sequence[str] = ()) -> Iterator[Piece]:
    items = [Item(text, line.nested) for line in lines for text in pieces(line.text, PIECE)]
    for group in _groups(items, lambda item: _size(bullets([Item(escape(item.text))], bold)), MESSAGE_BUDGET // 2):
        yield Piece(bullets(group, bold), "\n".join(f"• {item.text}" for item in group))


def _source(source: Reference) -> Piece:
    detail = clip(source.detail.strip(), MAX_SOURCE_DETAIL)
    block = context(name_with_link(source.document, source.link), *([plain(detail)] if detail else []))
    return Piece(block, "Source: " + ", ".join(filter(None, (clip(source.document, MAX_SOURCE_DETAIL), detail))))


def _table(grid: Sequence[Sequence[str]]) -> Iterator[Piece]:
    width = max(map(len, grid), default=0)
    if not width:
        return
    header, *rows = [[*row, *[""] * (width - len(row))] for row in grid]
    head = [rich_text(paragraph(cell.strip() or " ", "bold")) for cell in header]
    columns = [_column_settings([row[column] for row in rows]) for column in range(width)]
    room = TABLE_BUDGET - _size(columns) - max(_size(head), _row_size(header))
    if width > MAX_TABLE_COLUMNS or max(map(_row_size, rows), default=0) > room:
        yield from _bullets(map(Item, [_labelled(header, row) for row in rows] or header))
        return
    for group in _groups(rows, _row_size, room, MAX_TABLE_ROWS - 1) or [[]]:
        block = {"type": "table", "column_settings": columns, "rows": [head, *map(_cells, group)]}
        yield Piece(block, "\n".join(" | ".join(row) for row in [header, *group]))


def _cells(row: Sequence[str]) -> list[Json]:
    # Slack rejects an empty cell.
    return [
        rich_text(paragraph(cell.strip()))
        if any(span.is_link for span in spans(cell))
        else run(cell.strip() or " ") | {"type": "raw_text"}
        for cell in row
    ]


def _row_size(row: Sequence[str]) -> int:
    return max(_size(_cells(row)) + 1, len(escape(" | ".join(row))) + 1)


def _column_settings(cells: Sequence[str]) -> Json:
    filled = [cell for cell in cells if cell.strip()]
    figures = filled and all(_FIGURE.fullmatch(cell) for cell in filled)
    return {"align": "right"} if figures else {"is_wrapped": True}


def _labelled(header: Sequence[str], row: Sequence[str]) -> str:
    return "; ".join(f"{label}: {cell}" if label else cell for label, cell in zip(header, row, strict=True) if cell)


def _groups(
    items: Iterable[Part], size: Callable[[Part], int], budget: int, most: int | None = None
) -> list[list[Part]]:
    groups: list[list[Part]] = []
    used = 0
    for item in items:
        if not groups or used + size(item) > budget or len(groups[-1]) == most:
            groups.append([])
            used = 0
        groups[-1].append(item)
        used += size(item)
    return groups


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
