"""Block Kit's small parts. Text goes in the fields that take no markup, so that `2 * 3 * 4` keeps its stars."""

from __future__ import annotations

from collections.abc import Sequence

from bot.conversation.messages import Button
from bot.slack.api import Json
from bot.slack.text import clip, inert, link, safe_url

MAX_BUTTON_LABEL = 75
MAX_LINK_LABEL = 200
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


def paragraph(text: str, style: str | None = None) -> Json:
    return {"type": "rich_text_section", "elements": [run(text, style)]}


def rich_text(*elements: Json) -> Json:
    return {"type": "rich_text", "elements": list(elements)}


def bullets(items: Sequence[str]) -> Json:
    return rich_text({"type": "rich_text_list", "style": "bullet", "elements": list(map(paragraph, items))})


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
