"""Block Kit's small parts. Text goes in the fields that take no markup, so that `2 * 3 * 4` keeps its stars."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from bot.conversation.messages import Button, Entry
from bot.conversation.spans import Item, spans
from bot.slack.api import Json
from bot.slack.text import clip, inert, link, safe_url

MAX_BUTTON_LABEL = 75
MAX_LINK_LABEL = 200
MAX_ENTRY = 3000
BUTTONS_A_BLOCK = 25
ACTION_SEPARATOR = "#"


def plain(text: str, limit: int = 3000) -> Json:
    return {"type": "plain_text", "text": clip(inert(text), limit), "emoji": False}


def name_with_link(name: str, url: str | None) -> Json:
    label = clip(name.strip(), MAX_LINK_LABEL) or "Document"
    if target := safe_url(url):
        return {"type": "mrkdwn", "text": link(target, label), "verbatim": True}
    return plain(label)


def run(text: str, style: str | None = None) -> Json:
    return {"type": "text", "text": inert(text), **({"style": {style: True}} if style else {})}


def runs(text: str, style: str | None = None, bold: Sequence[str] = ()) -> list[Json]:
    """With its addresses live."""
    return [
        run(span.text, "bold" if span.bold else style) | ({"type": "link", "url": span.text} if span.is_link else {})
        for span in spans(text, bold)
    ]


def paragraph(text: str, style: str | None = None, bold: Sequence[str] = ()) -> Json:
    return {"type": "rich_text_section", "elements": runs(text, style, bold)}


def rich_text(*elements: Json) -> Json:
    return {"type": "rich_text", "elements": list(elements)}


def bullets(items: Sequence[Item], bold: Sequence[str] = ()) -> Json:
    lists = [
        {"type": "rich_text_list", "style": "bullet", "elements": [paragraph(item.text, bold=bold) for item in group]}
        | ({"indent": 1} if nested else {})
        for nested, group in groupby(items, lambda item: item.nested)
    ]
    return rich_text(*lists)


def field(entry: Entry) -> Json:
    box = {"type": "plain_text_input", "action_id": entry.name, "multiline": entry.multiline}
    box |= {"max_length": min(entry.longest, MAX_ENTRY)}
    box |= {"initial_value": entry.text[: min(entry.longest, MAX_ENTRY)]} if entry.text else {}
    return {"type": "input", "label": plain(entry.label), "optional": entry.optional, "element": box}


def context(*elements: Json) -> Json:
    return {"type": "context", "elements": list(elements)}


def button(source: Button, number: int = 0) -> Json:
    # Slack wants a different action_id for each button of a block.
    return {
        "type": "button",
        "text": plain(source.label.strip() or "…", MAX_BUTTON_LABEL),
        "action_id": f"{source.action}{ACTION_SEPARATOR}{number}",
        **({"value": source.value} if source.value else {}),
        **({} if source.style == "plain" else {"style": source.style}),
    }


def actions(buttons: Sequence[Button]) -> list[Json]:
    elements = [button(source, number) for number, source in enumerate(buttons)]
    starts = range(0, len(elements), BUTTONS_A_BLOCK)
    return [{"type": "actions", "elements": elements[start : start + BUTTONS_A_BLOCK]} for start in starts]
