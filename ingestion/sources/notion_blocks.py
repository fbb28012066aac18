"""Notion's blocks and database rows as HTML, which keeps their headings, lists and tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from typing import Any

Json = dict[str, Any]

LISTS = {"bulleted_list_item": "ul", "to_do": "ul", "numbered_list_item": "ol"}
CHILDREN = "children"
"""Where a block's own blocks are put once they have been fetched."""


def blocks_html(blocks: Iterable[Json]) -> str:
    parts = []
    for tag, group in groupby(blocks, lambda block: LISTS.get(block["type"])):
        inner = "".join(map(_block_html, group))
        parts.append(f"<{tag}>{inner}</{tag}>" if tag else inner)
    return "".join(parts)


def rows_html(rows: Sequence[Json]) -> str:
    """A database as one table, with the title's column first."""
    if not rows:
        return ""
    columns = sorted(rows[0]["properties"], key=lambda name: (rows[0]["properties"][name]["type"] != "title", name))
    grid = [[escape(property_text(row["properties"].get(name))) for name in columns] for row in rows]
    used = [number for number in range(len(columns)) if any(row[number] for row in grid)]
    head = _row([escape(columns[number]) for number in used], "th")
    body = "".join(_row([row[number] for number in used], "td") for row in grid)
    return f"<table><thead>{head}</thead>{body}</table>"


def title_of(page: Json) -> str:
    """A page's, a row's or a database's."""
    if "title" in page:
        return plain(page["title"])
    return next((property_text(each) for each in page["properties"].values() if each["type"] == "title"), "")


def plain(rich_text: Iterable[Json]) -> str:
    return "".join(part["plain_text"] for part in rich_text)


def property_text(value: Json | None) -> str:
    """Empty for the kinds that say nothing to a reader, such as relations and edit times."""
    kind = value["type"] if value else ""
    held = value.get(kind) if value else None
    match kind:
        case _ if held is None:
            return ""
        case "title" | "rich_text":
            return plain(held)
        case "select" | "status":
            return str(held["name"])
        case "multi_select" | "people":
            return ", ".join(filter(None, (each.get("name") for each in held)))
        case "date":
            return " to ".join(filter(None, (held["start"], held.get("end"))))
        case "checkbox" | "boolean":
            return "Yes" if held else "No"
        case "number" | "string" | "email" | "phone_number" | "url":
            return str(held)
        case "formula" | "rollup":
            return property_text(held)
        case "array":
            return ", ".join(filter(None, map(property_text, held)))
    return ""


def _block_html(block: Json) -> str:
    kind, children = block["type"], block.get(CHILDREN, [])
    content = block.get(kind) or {}
    text = _rich_html(content.get("rich_text", []))
    if kind == "table":
        rows = [[_rich_html(cell) for cell in row["table_row"]["cells"]] for row in children]
        head = [_row(rows.pop(0), "th")] if rows and content["has_column_header"] else []
        return f"<table>{''.join([*head, *(_row(cells, 'td') for cells in rows)])}</table>"
    if kind in LISTS:
        return f"<li>{text}{blocks_html(children)}</li>"
    if kind.startswith("heading_"):
        return f"<h{kind[-1]}>{text}</h{kind[-1]}>{blocks_html(children)}"
    if kind == "toggle":
        return f"<details><summary>{text}</summary>{blocks_html(children)}</details>"
    if kind == "code":
        return f"<pre><code>{escape(plain(content['rich_text']))}</code></pre>"
    return (f"<p>{text}</p>" if text else "") + blocks_html(children)


def _rich_html(rich_text: Iterable[Json]) -> str:
    parts = []
    for part in rich_text:
        text = escape(part["plain_text"]).replace("\n", "<br>")
        marks = part.get("annotations", {})
        # The reader leaves out what is struck through, as it no longer holds.
        for tag in (tag for mark, tag in (("bold", "b"), ("strikethrough", "s")) if marks.get(mark)):
            text = f"<{tag}>{text}</{tag}>"
        parts.append(f'<a href="{escape(part["href"])}">{text}</a>' if part.get("href") else text)
    return "".join(parts)


def _row(cells: Iterable[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"
